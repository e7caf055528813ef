"""Censored time to an event."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf

from panelwise.kernels.cox import RiskSets, cox_entry_order, cox_ridge, cox_scores, martingale_residuals
from panelwise.kernels.groups import less_group_means
from panelwise.models import fitting
from panelwise.models.calibration import Calibration
from panelwise.selection.smooth_vote import Ranker
from panelwise.tasks.base import Held, Metric, Ratio, Recipe, Task, Unseen, concordance_within_folds


def hazard_ratio(values: np.ndarray, y: np.ndarray) -> float:
    """For a unit more of `values`; NaN where it cannot be estimated."""
    if not np.ptp(values) or not y[:, 1].any():
        return np.nan
    (coef,), ((variance,),) = cox_ridge(values[:, None].astype(float), RiskSets(*y.T), 1e-4)
    # Where one side has no events before the other's, the estimate runs away with its variance.
    return float(np.exp(coef)) if variance * values.var() < 25 else np.nan


class Survival(Task):
    name = "survival"
    metric = "C-index"
    models: ClassVar[Mapping[str, Recipe]] = {"Cox": Recipe(partial(fitting.cox_regression, penalty=20.0), linear=True)}
    default_models = ("Cox",)
    effect_name = "hazard ratio per SD"

    @property
    def chance(self) -> float:
        return 0.5

    def responses(self, y: np.ndarray) -> np.ndarray:
        return martingale_residuals(*y.T)[:, None]

    def score_names(self) -> list[str]:
        return ["risk"]

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y[:, 1].astype(int)

    def most_folds(self, y: np.ndarray, groups: np.ndarray) -> int:
        return min(len(np.unique(groups[y[:, 1] > 0])), super().most_folds(y, groups))

    def shortfall(self, y: np.ndarray, groups: np.ndarray, least: int) -> str:
        events = len(np.unique(groups[y[:, 1] > 0]))
        return "" if events >= least else f"only {events} had the event"

    def effective_size(self, y: np.ndarray) -> float:
        return min(len(y), 4 * float(y[:, 1].sum()))

    def ranker(self, outcomes: np.ndarray, responses: np.ndarray, masks: np.ndarray) -> Ranker:
        def rank(index: int, rows: np.ndarray, columns: np.ndarray, picks: int) -> tuple[np.ndarray, list[np.ndarray]]:
            sets = RiskSets(*outcomes[index][rows].T)
            return cox_scores(columns, sets), [cox_entry_order(columns, sets, picks)]

        return rank

    def score(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        return concordance_within_folds(scores[:, :, 0], y[:, 0], y[:, 1], folds, batches, weights)

    def calibrate(self, fitted: np.ndarray, y: np.ndarray, unseen: Unseen) -> Calibration:
        """Risk is measured in training standard deviations from the training median, which also splits the groups."""
        _, spread = self.score_scale(fitted)
        return Calibration(1 / spread, -float(np.median(fitted)) / spread)

    def on_one_scale(self, held: Held, batches: np.ndarray) -> Held:
        """Risks are relative, so each is measured from the mean of its own batch."""
        return Held(less_group_means(held.outputs, batches), held.thresholds) if np.ptp(batches) else held

    def metrics(self, y: np.ndarray, held: Held, weights: np.ndarray) -> dict[str, Metric]:
        # Each resample is a Cox fit, and a hundred settle a standard deviation well enough.
        resamples = [np.repeat(np.arange(len(y)), row.astype(int)) for row in weights[:101]]
        risks = held.outputs[:, 0]
        return {
            name: Metric(np.array([hazard_ratio(values[rows], y[rows]) for rows in resamples]), "positive")
            for name, values in (
                ("hazard ratio, high against low risk", 1.0 * (risks > 0)),
                ("hazard ratio per unit of risk", risks),
            )
        }

    def prediction_columns(self, held: Held) -> dict[str, np.ndarray]:
        return {"prediction": held.outputs[:, 0], "risk_group": np.where(held.outputs[:, 0] > 0, "high", "low")}

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"time": y[:, 0], "event": y[:, 1].astype(int)}

    def tables(self, y: np.ndarray, held: Held) -> dict[str, pd.DataFrame]:
        groups, curves = self.prediction_columns(held)["risk_group"], []
        for group in np.unique(groups):
            times, events = y[groups == group].T
            curve = ecdf(CensoredData.right_censored(times, events == 0)).sf
            at = curve.quantiles[:, None]
            counts = {"at_risk": (times >= at).sum(axis=1), "censored": ((times == at) & (events == 0)).sum(axis=1)}
            curves.append(
                pd.DataFrame({"risk_group": group, "time": at[:, 0], "survival": curve.probabilities} | counts)
            )
        return {"kaplan_meier": pd.concat(curves, ignore_index=True)}

    def effects(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        ratio = hazard_ratio(values / (values.std() or 1.0), y)
        return ratio, f"higher means {'earlier' if values @ self.responses(y)[:, 0] > 0 else 'later'} events"

    def describe(self, y: np.ndarray) -> dict[str, object]:
        events = int(y[:, 1].sum())
        return {"counts": {"event": events, "censored": len(y) - events}, "median_time": np.median(y[:, 0])}
