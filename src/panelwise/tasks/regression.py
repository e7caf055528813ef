"""A continuous target."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np

from panelwise.kernels.groups import crossed, less_group_means
from panelwise.kernels.lasso import Folds
from panelwise.models import fitting
from panelwise.models.forest import regression_forest
from panelwise.selection.papers_vote import plain_folds
from panelwise.tasks.base import Fit, Held, Metric, Ratio, Recipe, Task


class Regression(Task):
    name = "regression"
    metric = "R²"
    metric_kind = "explained"
    models: ClassVar[Mapping[str, Recipe]] = {
        "Shrunk ridge": Recipe(partial(fitting.ridge_regression, penalty=50.0), linear=True),
        "Ridge": Recipe(partial(fitting.ridge_regression, penalty=3.0), linear=True),
        "SVR": Recipe(partial(fitting.svr, standardise=True)),
        "RF": Recipe(regression_forest),
    }
    default_models = ("Shrunk ridge", "Ridge")
    papers_models: ClassVar[Mapping[str, Fit]] = {"SVR": fitting.svr, "RF": regression_forest}
    papers_exhaustive = ("RF",)
    papers_metric = "mean squared error"
    papers_sign = -1
    papers_perfect = 0.0
    effect_name = "correlation"

    @property
    def chance(self) -> float:
        return 0.0

    def as_correlation(self, value: float) -> float:
        return max(value, 0) ** 0.5

    def responses(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def score_names(self) -> list[str]:
        return ["prediction"]

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)

    def score(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        deviations, errors = y[:, None] - y.mean(), scores[:, :, 0] - y[:, None]
        if np.ptp(batches):
            deviations, errors = (less_group_means(each, crossed(folds, batches)) for each in (deviations, errors))
        total = weights @ deviations**2
        return total - weights @ errors**2, total

    def metrics(self, y: np.ndarray, held: Held, weights: np.ndarray) -> dict[str, Metric]:
        errors, shares = held.outputs[:, 0] - y, weights / weights.sum(axis=1, keepdims=True)
        return {
            "RMSE": Metric(np.sqrt(shares @ errors**2), "positive"),
            "MAE": Metric(shares @ abs(errors), "positive"),
        }

    def prediction_columns(self, held: Held) -> dict[str, np.ndarray]:
        return {"prediction": held.outputs[:, 0]}

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"observed": y}

    def surprise(self, y: np.ndarray, held: Held) -> np.ndarray:
        errors = np.abs(held.outputs[:, 0] - y)
        return errors > 4 * 1.4826 * np.median(errors)

    def effects(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        r = float(np.corrcoef(values, y)[0, 1]) if np.ptp(values) and np.ptp(y) else 0.0
        return r, f"{'rises' if r > 0 else 'falls'} with the target"

    def describe(self, y: np.ndarray) -> dict[str, object]:
        return {"mean": y.mean(), "sd": y.std(ddof=1) if len(y) > 1 else None, "min": y.min(), "max": y.max()}

    def papers_folds(self, y: np.ndarray) -> Folds:
        return plain_folds(len(y), 5)

    def papers_score(self, y: np.ndarray, scores: np.ndarray) -> float:
        return float(((scores[:, 0] - y) ** 2).mean())

    def papers_null(self, y: np.ndarray) -> float:
        return float(y.var())
