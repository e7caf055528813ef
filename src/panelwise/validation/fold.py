"""The one function that runs a training fold. A procedure sees only what it is handed here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from panelwise.errors import InputError
from panelwise.kernels.ridge import residuals, without_rounding
from panelwise.models.calibration import Calibration
from panelwise.models.frozen import Model
from panelwise.preprocessing import Layer, Preparation, Preprocessor, Samples, learn
from panelwise.selection.base import SelectionData
from panelwise.spelling import option
from panelwise.study.study import Design, Study
from panelwise.validation.across_cohorts import learn_cohorts, learn_cohorts_for_shuffles
from panelwise.validation.home import Home

_LARGEST_PANEL = 200  # a model of more features is a baseline
_FOR_COVARIATES = Preparation(max_missing=1.0, transform="none", normalize="none", gaps="average", precision="float64")


@dataclass(frozen=True)
class Training(Design):
    """The prepared training part of a fold."""

    X: np.ndarray
    covariates: np.ndarray
    kept: np.ndarray  # features with few enough missing values
    layers: tuple[Layer, ...]
    shuffled_outcomes: np.ndarray | None = None  # for the test for signal, one a row
    cohorts: np.ndarray | None = None
    inconsistent: np.ndarray | None = None  # which features the cohorts disagree on. A selector does not see them

    @cached_property
    def for_selection(self) -> SelectionData:
        """Less what batches and covariates explain, so that a selector looks for what adds to them."""
        X = self._adjusted(self.X)
        if X is not self.X:
            X = without_rounding(X, self.X)
        if self.inconsistent is not None:
            X = X * ~self.inconsistent
        responses = self.adjusted_responses(self.y)
        return SelectionData(
            **self.design_fields(), X=X, responses=responses, layers=self.layers, n_kept=len(self.kept)
        )

    def adjusted_responses(self, y: np.ndarray) -> np.ndarray:
        return self._adjusted(self.task.responses(y))

    def _adjusted(self, values: np.ndarray) -> np.ndarray:
        values = self.within_batches(values)
        return residuals(values, self.within_batches(self.covariates)) if self.covariates.size else values

    def inputs(self, features: np.ndarray) -> np.ndarray:
        """What a model scores: the markers, then the covariates."""
        return np.concatenate([self.X[:, features], self.covariates], axis=1)


@dataclass(frozen=True)
class Predictor:
    features: np.ndarray
    model: Model
    calibration: Calibration = field(default_factory=Calibration)


@dataclass(frozen=True)
class Fitted:
    """What a procedure returns: predictors to be scored, and any arrays that it wants kept."""

    predictors: Sequence[Predictor]
    details: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Fold:
    fitted: Fitted
    preprocessor: Preprocessor
    covariate_preprocessor: Preprocessor
    scores: np.ndarray  # (held-out samples, predictors, k)


def run_fold(
    study: Study,
    train: np.ndarray,
    test: np.ndarray,
    procedure: Callable[[Training], Fitted],
    shuffled_outcomes: np.ndarray | None = None,
) -> Fold:
    """Fit the preprocessing and the procedure on the rows `train` alone, then score `test` with each predictor."""
    design = study.of(train)
    inconsistent = None
    if study.cohorts is None:
        preprocessor, X = learn(study.samples(train), study.preparation, study.layers, design.outcomes())
    elif shuffled_outcomes is not None:
        preprocessor, X = learn_cohorts_for_shuffles(study, train, test)
    else:
        preprocessor, X, inconsistent = learn_cohorts(study, train, test)
    covariate_preprocessor, covariates = learn(Samples(study.covariates, train), _FOR_COVARIATES)
    training = Training(
        **design.design_fields(),
        X=X,
        covariates=covariates,
        kept=np.flatnonzero(preprocessor.gaps.kept),
        layers=study.layers,
        shuffled_outcomes=None if shuffled_outcomes is None else shuffled_outcomes[:, train],
        cohorts=None if study.cohorts is None else study.cohorts[train],
        inconsistent=inconsistent,
    )
    fitted = procedure(training)
    if not len(test) or not fitted.predictors:
        return Fold(fitted, preprocessor, covariate_preprocessor, np.zeros((len(test), 0, 1)))

    is_used = np.zeros(X.shape[1], bool)
    is_used[np.concatenate([predictor.features for predictor in fitted.predictors])] = True
    places = is_used.cumsum() - 1
    test_markers = preprocessor.apply(study.samples(test), np.flatnonzero(is_used))
    test_covariates = covariate_preprocessor.apply(Samples(study.covariates, test))
    scores, is_adapted = [], study.cohorts is not None and shuffled_outcomes is None
    for predictor in fitted.predictors:
        markers = test_markers[:, places[predictor.features]]
        model = _for_markers_present(training, predictor, markers) if is_adapted else predictor.model
        scores.append(model.scores(np.concatenate([markers, test_covariates], axis=1)))
    return Fold(fitted, preprocessor, covariate_preprocessor, np.stack(scores, axis=1))


def _for_markers_present(training: Training, predictor: Predictor, test_markers: np.ndarray) -> Model:
    """As `adapt` does for a new cohort, give the weight of a marker that it lacks to the others."""
    is_present, model = test_markers.any(axis=0), predictor.model
    if is_present.all() or not is_present.any() or model.kind != "linear" or len(is_present) > _LARGEST_PANEL:
        return model
    inputs = training.without_batch_effects(training.X[:, predictor.features])
    return Home.of(inputs, training.task.strata(training.y)).refitted(model, is_present, training.task)


def fit_everyone(study: Study, procedure: Callable[[Training], Fitted]) -> Fold:
    """A fit to all samples, as for the panel that is saved. It scores nobody."""
    return run_fold(study, study.everyone, study.everyone[:0], procedure)


def preprocess_everyone(study: Study) -> Preprocessor:
    """For describing the features. It is an error if none is left to choose from."""
    preprocessor = fit_everyone(study, lambda _: Fitted([])).preprocessor
    if not preprocessor.gaps.kept.any():
        raise InputError(
            f"There is nothing to select from: every feature has too many gaps. Raise {option('max_missing')}."
        )
    if not len(preprocessor.usable):
        raise InputError("There is nothing to select from: every feature is constant.")
    return preprocessor
