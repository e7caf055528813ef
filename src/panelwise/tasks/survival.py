"""Censored time to an event."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from panelwise.kernels.cox import martingale_residuals
from panelwise.kernels.subsample_lasso import SubsampleLasso, cox_lasso
from panelwise.lazy import CensoredData, ecdf
from panelwise.models import fitting
from panelwise.statistics.effects import hazard_ratio
from panelwise.statistics.intervals import Resampled
from panelwise.statistics.main_metrics import ConcordanceIndex
from panelwise.tasks.base import ModelKind, Task
from panelwise.tasks.links import Predictions, RelativeRisk


class Survival(Task):
    name = "survival"
    effect_name = "hazard ratio per SD"
    models: ClassVar[Mapping[str, ModelKind]] = {
        "Cox": ModelKind("penalised Cox regression", partial(fitting.cox_regression, penalty=20.0), is_linear=True)
    }
    default_models = ("Cox",)
    metric = ConcordanceIndex()
    link = RelativeRisk(["risk"])

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y[:, 1].astype(int)

    def shortfall(self, y: np.ndarray, patients: np.ndarray, least: int) -> str:
        n_events = len(np.unique(patients[y[:, 1] > 0]))
        return "" if n_events >= least else f"only {n_events} had the event"

    def most_folds(self, y: np.ndarray, patients: np.ndarray) -> int:
        return min(len(np.unique(patients[y[:, 1] > 0])), super().most_folds(y, patients))

    def responses(self, y: np.ndarray) -> np.ndarray:
        return martingale_residuals(*y.T)[:, None]

    def subsample_lasso(self, outcomes: np.ndarray, responses: np.ndarray, masks: np.ndarray) -> SubsampleLasso:
        return cox_lasso(outcomes)

    def other_metrics(self, y: np.ndarray, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
        # Each resample needs a Cox fit, so only 100 are used. That is enough for a standard error.
        resamples = [np.repeat(np.arange(len(y)), row.astype(int)) for row in weights[:101]]
        risks = predictions.outputs[:, 0]
        return {
            name: Resampled(np.array([hazard_ratio(values[rows], y[rows]) for rows in resamples]), "positive")
            for name, values in (
                ("hazard ratio, high against low risk", 1.0 * (risks > 0)),
                ("hazard ratio per unit of risk", risks),
            )
        }

    def prediction_columns(self, predictions: Predictions) -> dict[str, np.ndarray]:
        return {
            "prediction": predictions.outputs[:, 0],
            "risk_group": np.where(predictions.outputs[:, 0] > 0, "high", "low"),
            "threshold": np.zeros(len(predictions.outputs)),
        }

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"time": y[:, 0], "event": y[:, 1].astype(int)}

    def tables(self, y: np.ndarray, predictions: Predictions) -> dict[str, pd.DataFrame]:
        groups = self.prediction_columns(predictions)["risk_group"]
        curves = []
        for group in np.unique(groups):
            times, events = y[groups == group].T
            curve = ecdf(CensoredData.right_censored(times, events == 0)).sf
            at = curve.quantiles[:, None]
            counts = {"at_risk": (times >= at).sum(axis=1), "censored": ((times == at) & (events == 0)).sum(axis=1)}
            curves.append(
                pd.DataFrame({"risk_group": group, "time": at[:, 0], "survival": curve.probabilities} | counts)
            )
        return {"kaplan_meier": pd.concat(curves, ignore_index=True)}

    def effect(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        ratio = hazard_ratio(values / (values.std() or 1.0), y)
        return ratio, f"higher means {'earlier' if values @ self.responses(y)[:, 0] > 0 else 'later'} events"

    def describe(self, y: np.ndarray) -> dict[str, Any]:
        events = int(y[:, 1].sum())
        return {"counts": {"event": events, "censored": len(y) - events}, "median_time": np.median(y[:, 0])}
