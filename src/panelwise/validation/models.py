"""Fitting one model to some markers of a training part."""

from dataclasses import dataclass

import numpy as np

from panelwise.models import fitting
from panelwise.models.frozen import Model
from panelwise.tasks import Task
from panelwise.validation.fold import Training

BARELY_SHRUNK = 5.0  # the penalty weight of an input that was not selected, such as a covariate


@dataclass(frozen=True)
class Markers:
    features: np.ndarray
    penalty_weights: np.ndarray

    def first(self, count: int) -> Markers:
        return Markers(self.features[:count], self.penalty_weights[:count])


def input_weights(training: Training, marker_weights: np.ndarray) -> np.ndarray:
    """The penalty weights of the markers, then of the covariates."""
    return np.concatenate([marker_weights, np.full(training.covariates.shape[1], BARELY_SHRUNK)])


def for_plain_inputs(model: Model, weights: np.ndarray) -> Model:
    """A linear model that was fitted to inputs times their weights, rewritten for the inputs themselves."""
    return fitting.linear(model.arrays["coef"] * weights, model.arrays["intercept"])


def model_without_inputs(task: Task, y: np.ndarray) -> Model:
    responses = task.responses(y)
    return task.from_least_squares(fitting.ridge_regression(np.zeros((len(y), 0)), responses, 1.0), responses)


def fit_model(
    training: Training,
    name: str,
    markers: Markers,
    rows: np.ndarray | slice = slice(None),
    earlier: dict[tuple, Model] | None = None,
) -> Model:
    """Fit to `rows` of the training part. `earlier` keeps the fits: equal panels recur, and a soft vote reuses them."""
    earlier = {} if earlier is None else earlier
    key = name, markers.features.tobytes(), markers.penalty_weights.tobytes()
    if key in earlier:
        return earlier[key]
    kind = training.task.models[name]
    X = training.of(rows).within_batches(training.inputs(markers.features)[rows])
    y = training.y[rows]
    if not X.size:
        model = model_without_inputs(training.task, y)
    elif kind.fit is None:
        model = fitting.soft_voter((fit_model(training, each, markers, rows, earlier) for each in kind.members), X, y)
    elif kind.is_linear:
        weights = input_weights(training, markers.penalty_weights)
        model = for_plain_inputs(kind.fit(X * weights, y), weights)
    else:
        model = kind.fit(X, y)
    earlier[key] = model
    return model
