"""The one function that runs a training fold. A procedure sees only what it is handed here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from panelwise.errors import InputError
from panelwise.kernels.ridge import residuals
from panelwise.models.calibration import Calibration
from panelwise.models.frozen import Model
from panelwise.preprocessing import Layer, Outcomes, Preparation, Preprocessor, learn
from panelwise.study.study import Design, Study

_COVARIATES = Preparation(max_missing=1.0, transform="none", normalize="none", gaps="average", precision="float64")


@dataclass(frozen=True)
class Training(Design):
    """The prepared training part of a fold."""

    X: np.ndarray
    covariates: np.ndarray
    kept: np.ndarray  # features with few enough missing values
    layers: tuple[Layer, ...]
    alternatives: np.ndarray | None = None  # other outcomes for the same samples, one a row

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The features less what batches and covariates explain, so that selection looks for what adds to them."""
        rest = self._adjusted(self.X)
        if rest is not self.X:
            # A feature that they determine leaves only rounding, which must not be picked.
            rest[:, np.einsum("ij,ij->j", rest, rest) <= 1e-8 * np.einsum("ij,ij->j", self.X, self.X)] = 0
        return rest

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


def _outcomes(design: Design) -> Outcomes:
    smallest = np.unique(design.task.strata(design.y), return_counts=True)[1].min() / len(design.y)
    return Outcomes(design.within_batches(design.task.responses(design.y)), design.n_patients, smallest)


def run_fold(
    study: Study,
    train: np.ndarray,
    test: np.ndarray,
    procedure: Callable[[Training], Fitted],
    alternatives: np.ndarray | None = None,
) -> Fold:
    """Fit the preprocessing and the procedure on `train` alone, then score `test` with each predictor."""
    design = study.of(train)
    preprocessor, X = learn(study.X, train, study.preparation, study.layers, _outcomes(design))
    covariate_preprocessor, covariates = learn(study.covariates, train, _COVARIATES)
    fitted = procedure(
        Training(
            design.y,
            design.task,
            design.patients,
            design.batches,
            design.seed,
            X,
            covariates,
            np.flatnonzero(preprocessor.kept),
            study.layers,
            None if alternatives is None else alternatives[:, train],
        )
    )
    scores = np.zeros((len(test), 0, 1))
    if len(test) and fitted.predictors:
        used = np.zeros(X.shape[1], bool)
        used[np.concatenate([predictor.features for predictor in fitted.predictors])] = True
        markers, places = preprocessor.apply(study.X, np.flatnonzero(used), test), used.cumsum() - 1
        others = covariate_preprocessor.apply(study.covariates, np.arange(covariates.shape[1]), test)
        inputs = (np.concatenate([markers[:, places[each.features]], others], axis=1) for each in fitted.predictors)
        scores = np.stack([each.model.scores(own) for each, own in zip(fitted.predictors, inputs, strict=True)], axis=1)
    return Fold(fitted, preprocessor, covariate_preprocessor, scores)


def fit_everyone(study: Study, procedure: Callable[[Training], Fitted]) -> Fold:
    """The fit that ships. It scores nobody."""
    return run_fold(study, study.everyone, study.everyone[:0], procedure)


def usable_features(study: Study) -> Preprocessor:
    """The preprocessing of all samples; an error if it leaves nothing to choose from."""
    preprocessor = fit_everyone(study, lambda _: Fitted([])).preprocessor
    if not preprocessor.spreads.any():
        cause = "is constant" if preprocessor.kept.any() else "has too many missing values; raise --max-missing"
        raise InputError(f"There is nothing to select from: every feature {cause}.")
    return preprocessor
