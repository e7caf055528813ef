"""Simpler alternatives to the panel, fitted on the same training parts."""

from dataclasses import dataclass, field, replace

import numpy as np

from panelwise.kernels.lasso import Folds, lasso_cv
from panelwise.kernels.relevance import explained_ratios, top
from panelwise.kernels.ridge import ridge, ridge_path
from panelwise.models.fitting import linear, ridge_regression
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.validation.fold import Predictor, Training
from panelwise.validation.models import BARELY_SHRUNK, Markers, fit_model, for_plain_inputs, input_weights

COVARIATES_ALONE = "covariates alone"
BASELINES = ("best single marker", "plain LASSO", "all features", COVARIATES_ALONE)
_LARGE = 500  # samples from which one tuning split is precise enough


@dataclass(frozen=True)
class Rivals:
    """What the user adds to the usual baselines."""

    among: tuple[int, ...] | None = None  # the only features that those may use
    signatures: dict[str, tuple[int, ...]] = field(default_factory=dict)  # lists of features, by name

    def names(self, has_covariates: bool) -> list[str]:
        """In the order of `fit_baselines`."""
        return [*(BASELINES if has_covariates else BASELINES[:-1]), *self.signatures]


def fit_baselines(training: Training, rivals: Rivals) -> list[Predictor]:
    """A signature gets the task's usual model, with weights learned from this training part, as a fixed panel would."""
    if rivals.among is None:
        predictors = _usual_baselines(training)
    else:
        among = np.array(rivals.among)
        inconsistent = None if training.inconsistent is None else training.inconsistent[among]
        narrow = replace(training, X=training.X.T[among].T, inconsistent=inconsistent)
        predictors = [replace(each, features=among[each.features]) for each in _usual_baselines(narrow)]
    for features in rivals.signatures.values():
        markers = Markers(np.array(features), np.ones(len(features)))
        predictors.append(Predictor(markers.features, fit_model(training, training.task.default_models[0], markers)))
    return predictors


def _usual_baselines(training: Training) -> list[Predictor]:
    """One predictor for each of `BASELINES`; the last only where there are covariates."""
    n = len(training.y)
    responses = training.for_selection.responses
    rng = generator(training.seed, Stream.BASELINE)
    tuning = as_splits(training.folds(5, 1, rng))[: 5 if n < _LARGE else 1]
    best = top(explained_ratios(training.for_selection.X, responses)[0], 1)
    predictors = [_simplest(training, best), _plain_lasso(training, responses, tuning), _all_features(training, tuning)]
    return predictors + covariates_alone(training)


def covariates_alone(training: Training) -> list[Predictor]:
    """Empty if there are no covariates."""
    return [_simplest(training, np.zeros(0, int))] if training.covariates.size else []


def _simplest(training: Training, features: np.ndarray) -> Predictor:
    markers = Markers(features, np.full(len(features), BARELY_SHRUNK))
    return Predictor(features, fit_model(training, training.task.default_models[0], markers))


def _plain_lasso(training: Training, responses: np.ndarray, tuning: Folds) -> Predictor:
    """Least squares on the task's responses, with the covariates unpenalised."""
    # In a large cohort the far end of the path costs nearly all the time, and seldom holds the best penalty.
    task, stage = training.task, 4 if len(responses) > 150 else None
    fits = [lasso_cv(training.for_selection.X, response, tuning, 24, 0.02, stage) for response in responses.T]
    features = np.flatnonzero(np.any([fit.coef for fit in fits], axis=0))
    coef, plain = np.array([fit.coef[features] for fit in fits]), task.responses(training.y)
    others, intercept = ridge(training.covariates, plain - training.X[:, features] @ coef.T, 1e-6)
    return Predictor(features, task.from_least_squares(linear(np.hstack([coef, others]), intercept), plain))


def _all_features(training: Training, tuning: Folds) -> Predictor:
    """Tuned ridge. Several tuning splits share a factor with the features' inner products but only n columns."""
    (n, p), task = training.X.shape, training.task
    responses, features = task.responses(training.y), np.arange(p)
    weights = input_weights(training, np.ones(p)).astype(training.X.dtype)
    weights[p:] *= np.sqrt(p)
    X = training.inputs(features).astype(training.X.dtype) * weights if training.covariates.size else training.X
    X = training.within_batches(X)
    factor, penalties = X, p * np.array([30, 3, 0.3, 0.03])
    if p > n and len(tuning) > 1:
        values, vectors = np.linalg.eigh((X @ X.T).astype(float))
        factor = vectors * np.sqrt(values.clip(0))
    errors = np.zeros(len(penalties))
    for train, test in tuning:
        fits, unseen = ridge_path(factor[train], responses[train], penalties), factor[test]
        errors += [((unseen @ coef.T + level - responses[test]) ** 2).sum() for coef, level in fits]
    penalty = penalties[errors.argmin()]
    return Predictor(
        features, for_plain_inputs(task.from_least_squares(ridge_regression(X, responses, penalty), responses), weights)
    )
