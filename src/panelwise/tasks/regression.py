"""A continuous target."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from panelwise.models import fitting
from panelwise.models.forest import regression_forest
from panelwise.statistics.intervals import Resampled
from panelwise.statistics.main_metrics import RSquared
from panelwise.tasks.base import ModelKind, Task
from panelwise.tasks.links import Link, Predictions

_MEDIAN_ERROR_TO_SD = 1.4826


class Regression(Task):
    name = "regression"
    effect_name = "correlation"
    models: ClassVar[Mapping[str, ModelKind]] = {
        "Shrunk ridge": ModelKind(
            "strongly penalised ridge regression", partial(fitting.ridge_regression, penalty=50.0), is_linear=True
        ),
        "Ridge": ModelKind("ridge regression", partial(fitting.ridge_regression, penalty=3.0), is_linear=True),
        "SVR": ModelKind("support vector regression", partial(fitting.svr, standardise=True)),
        "RF": ModelKind("a random forest", regression_forest),
    }
    default_models = ("Shrunk ridge", "Ridge")
    metric = RSquared()
    link = Link(["prediction"])

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)

    def mix(self, y: np.ndarray, home_y: np.ndarray) -> np.ndarray:
        """Each sample counts for the stratum of the next training outcome up."""
        ordered = np.sort(home_y)
        strata = np.unique(self.strata(ordered), return_inverse=True)[1]
        nearest = np.searchsorted(ordered, y).clip(max=len(ordered) - 1)
        return np.bincount(strata[nearest], minlength=strata.max() + 1) / len(y)

    def responses(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def other_metrics(self, y: np.ndarray, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
        errors = predictions.outputs[:, 0] - y
        shares = weights / weights.sum(axis=1, keepdims=True)
        return {
            "RMSE": Resampled(np.sqrt(shares @ errors**2), "positive"),
            "MAE": Resampled(shares @ abs(errors), "positive"),
        }

    def prediction_columns(self, predictions: Predictions) -> dict[str, np.ndarray]:
        return {"prediction": predictions.outputs[:, 0]}

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"observed": y}

    def effect(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        r = float(np.corrcoef(values, y)[0, 1]) if np.ptp(values) and np.ptp(y) else 0.0
        return r, f"{'rises' if r > 0 else 'falls'} with the target"

    def describe(self, y: np.ndarray) -> dict[str, Any]:
        return {"mean": y.mean(), "sd": y.std(ddof=1) if len(y) > 1 else None, "min": y.min(), "max": y.max()}

    def suspects(self, y: np.ndarray, predictions: Predictions) -> np.ndarray:
        errors = np.abs(predictions.outputs[:, 0] - y)
        return errors > 4 * _MEDIAN_ERROR_TO_SD * np.median(errors)
