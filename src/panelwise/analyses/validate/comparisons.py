"""A validation beside its training: each marker's effect in both cohorts, and the covariates alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from panelwise.analyses.common import performance
from panelwise.dataset import Dataset
from panelwise.models.calibration import Calibration
from panelwise.panel.panel import Panel
from panelwise.preprocessing import Samples
from panelwise.statistics.effects import cohens_d
from panelwise.statistics.intervals import Interval, Range, Resampled, summarise
from panelwise.statistics.ratios import divide
from panelwise.study.columns import encode_all
from panelwise.study.study import Design
from panelwise.tasks import Predictions
from panelwise.tasks.classes import Binary

_RESAMPLES = 100  # enough for a standard error
_MOST_MARKERS = 50
_KINDS: dict[str, Range] = {"correlation": "correlation", "hazard ratio per SD": "positive"}


def effects_table(
    panels: Sequence[Panel], earlier: pd.DataFrame | None, data: Dataset, design: Design
) -> dict[str, pd.DataFrame]:
    """With several classes, an effect is that of the class in which the marker stood out in training."""
    panel, task = panels[0], design.task
    if len(panels) > 1 or design.shortfall(2):
        return {}
    places = data.features.index.get_indexer(list(panel.markers))
    amounts = panel.on_model_scale(data) * np.where(data.is_ct()[places], -1, 1)
    known = pd.DataFrame({"feature": panel.markers})
    if earlier is not None and "effect" in earlier and "stratum" not in earlier:
        known = known.merge(earlier.filter(["feature", "gene", "name", "direction", "effect"]), how="left")
    resamples = [
        np.repeat(design.everyone, row.astype(int)) for row in performance.resampling(design)[: _RESAMPLES + 1]
    ]
    rows = []
    for place, marker in enumerate(known[:_MOST_MARKERS].to_dict("records")):
        values = np.where(places[place] >= 0, amounts[:, place], np.nan)
        seen = ~np.isnan(values)
        if seen.sum() > 2:
            values[seen] = design.of(seen).without_batch_effects(values[seen, None])[:, 0]
        y = _as_in_training(design, marker.get("direction"))
        effects = [_effect(design, values[own[seen[own]]], y[own[seen[own]]]) for own in resamples]
        kind = _KINDS.get(task.effect_name, "real")
        here = summarise({"": Resampled(np.array(effects), kind, seen.sum())}, 1.0)[""]
        trained = marker.pop("effect", np.nan)
        null = 1.0 if kind == "positive" else 0.0
        finding = _finding(np.sign(trained - null), here.low - null, here.value - null, here.high - null)
        rows.append(marker | {"effect_in_training": trained, "effect": here.value, "low": here.low, "high": here.high})
        rows[-1]["finding"] = finding
    return {"marker_effects": pd.DataFrame(rows)}


def _as_in_training(design: Design, direction: object) -> np.ndarray:
    levels = design.task.levels
    named = [code for code, level in enumerate(levels) if direction in (f"higher in {level}", f"lower in {level}")]
    return (design.y == named[0]).astype(int) if len(levels) > 2 and named else design.y


def _effect(design: Design, values: np.ndarray, y: np.ndarray) -> float:
    if len(values) < 3 or not np.ptp(values) or not np.ptp(y, axis=0).any():
        return np.nan
    is_one_against_rest = len(design.task.levels) > 2 and y.max() == 1
    effect = cohens_d(values, y == 1) if is_one_against_rest else design.task.effect(values, y)[0]
    return effect if np.isfinite(effect) else np.nan


def _finding(trained: float, low: float, value: float, high: float) -> str:
    if np.isnan(value):
        return "not measured"
    if np.isnan(trained):
        return ""
    if low > 0 or high < 0:
        return "confirmed" if value * trained > 0 else "reversed"
    return "same direction" if value * trained > 0 else "not seen"


def baselines_table(
    panels: Sequence[Panel], data: Dataset, design: Design, predictions: Predictions
) -> dict[str, pd.DataFrame]:
    """The model of the covariates was fitted to the training samples too, and is as frozen as the panel."""
    panel = panels[0]
    if len(panels) > 1 or panel.covariates_alone is None or design.shortfall(2):
        return {}
    inputs = panel.covariate_preprocessor.apply(Samples(encode_all(panel.covariates, data)))
    alone = replace(predictions, outputs=design.task.link.outputs(panel.covariates_alone.scores(inputs), Calibration()))
    weights = performance.resampling(design)
    gains = performance.main_metric(design, predictions, weights) - performance.main_metric(design, alone, weights)
    gain = summarise({"": Resampled(gains, "real")}, 1.0)[""]
    row = {"baseline": "covariates alone"} | performance.main_metric_interval(design, alone, 1.0)._asdict()
    row |= {"difference": gain.value, "difference_low": gain.low, "difference_high": gain.high}
    return {"baselines": pd.DataFrame([row])}


def ranking_metric(design: Design, predictions: Predictions) -> dict[str, Interval]:
    """The task's own metric, or where that depends on the scores' level, one that does not."""
    task, outputs, weights = design.task, predictions.outputs, performance.resampling(design)
    if task.name == "regression":
        covariances = (np.cov(outputs[:, 0], design.y, aweights=row, bias=True) for row in weights)
        values = np.array([divide(each[0, 1], np.sqrt(each[0, 0] * each[1, 1])) for each in covariances])
        return summarise({"correlation": Resampled(values, "correlation", len(outputs))}, 1.0)
    if task.name != "multiclass" or len(present := np.unique(design.y)) < 2:
        return {task.metric.name: performance.main_metric_interval(design, predictions, 1.0)}
    # A shift adds a constant to each class's score, and so leaves the order of any two classes' difference alone.
    logs, areas = np.log(outputs.clip(1e-300)), []
    for first, second in combinations(present, 2):
        own = np.isin(design.y, (first, second))
        pair = replace(design.of(own), y=(design.y[own] == second).astype(int), task=Binary(("", "")))
        scores = Predictions((logs[:, [second]] - logs[:, [first]])[own], np.zeros(own.sum()))
        areas.append(performance.main_metric(pair, scores, weights[:, own]))
    return summarise({"pairwise AUC": Resampled(np.mean(areas, axis=0), "share", len(outputs))}, 1.0)
