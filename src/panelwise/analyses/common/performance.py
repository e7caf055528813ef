"""Tables of performance from calibrated predictions: metrics, subgroups and suspect samples."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common.summary import MetricInterval
from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import InputError
from panelwise.spelling import option
from panelwise.statistics.classes import call_metrics
from panelwise.statistics.intervals import Interval, Resampled, bootstrap_error, summarise
from panelwise.statistics.ratios import divide
from panelwise.statistics.thresholds import predictive_values
from panelwise.study.columns import columns_like, named_columns
from panelwise.study.study import Design
from panelwise.tasks import Predictions, Task
from panelwise.validation.intervals import main_interval

SEX = re.compile(r"(.*[\W_])?(sex|gender)([\W_].*)?", re.IGNORECASE)
_MOST_SUBGROUPS = 20
_FEWEST_IN_SUBGROUP = 3
_WEIGHTS_AT_ONCE = 2_000_000


def resampling(design: Design) -> np.ndarray:
    """The samples as they are, then bootstraps of the patients."""
    return np.vstack([np.ones(len(design.y)), design.bootstraps()])


def main_metric(design: Design, predictions: Predictions, weights: np.ndarray) -> np.ndarray:
    """On each resample. Calibrated predictions share a scale, so they are scored as one fold."""
    one_fold = np.zeros(len(design.y), int)
    return divide(*design.task.metric.ratio(design.y, predictions.outputs[:, None], one_fold, design.batches, weights))[
        :, 0
    ]


def main_metric_interval(design: Design, predictions: Predictions, inflation: float) -> Interval:
    values = main_metric(design, predictions, resampling(design))
    return main_interval(design, float(values[0]), np.sqrt(inflation) * bootstrap_error(values[1:]), inflation)


def _other_metrics(design: Design, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
    """For classes a few resamples at a time, since their metrics make several copies of the weights."""
    if not design.task.has_classes:
        return design.task.other_metrics(design.y, predictions, weights)
    blocks = np.array_split(weights[1:], min(weights.size // _WEIGHTS_AT_ONCE + 1, len(weights) - 1))
    first, *others = (
        design.task.other_metrics(design.y, predictions, np.vstack([weights[0], each])) for each in blocks
    )
    return {
        name: replace(metric, values=np.concatenate([metric.values, *(each[name].values[1:] for each in others)]))
        for name, metric in first.items()
    }


def metric_intervals(design: Design, predictions: Predictions, inflation: float) -> dict[str, Interval]:
    """All metrics, the task's own first. Samples are weighted so that telling the batches apart earns nothing."""
    weights = resampling(design) * design.balancing_weights()
    others = summarise(_other_metrics(design, predictions, weights), inflation)
    if predictions.stated_prevalence is not None:
        others |= call_intervals(design, predictions, weights, inflation)
    main = {design.task.metric.name: main_metric_interval(design, predictions, inflation)}
    return main | others | main


def call_intervals(
    design: Design, predictions: Predictions, weights: np.ndarray, inflation: float
) -> dict[str, Interval]:
    """For two classes: the sensitivity and specificity, and the PPV and NPV at any stated prevalence."""
    called = (predictions.outputs[:, 0] >= predictions.thresholds).astype(int)
    metrics = call_metrics(design.y, called, design.task.levels, weights)
    found = summarise({name: metrics[name] for name in ("sensitivity", "specificity", "PPV", "NPV")}, inflation)
    if (prevalence := predictions.stated_prevalence) is not None:
        found["PPV"], found["NPV"] = predictive_values(found["sensitivity"], found["specificity"], prevalence)
    return found


def metric_fields(metrics: dict[str, Interval]) -> dict[str, MetricInterval]:
    return {name: MetricInterval(*interval) for name, interval in metrics.items()}


def metrics_table(metrics: dict[str, Interval]) -> pd.DataFrame:
    return pd.DataFrame([{"metric": name} | interval._asdict() for name, interval in metrics.items()])


def subgroup_columns(data: Dataset, asked: Sequence[str], target: str) -> list[pd.Series]:
    """Text levels of each column; a number with many values is cut at its median."""
    found = named_columns(data, asked) if asked else [each for each in columns_like(data, SEX) if each.name != target]
    columns = []
    for column in found:
        levels, numbers = as_levels(column)[0], as_numbers(column)
        if numbers is not None and levels.nunique() > 6:
            middle = numbers.median()
            levels = (
                (numbers > middle).map({False: f"up to {middle:g}", True: f"over {middle:g}"}).where(numbers.notna())
            )
        if levels.nunique() <= _MOST_SUBGROUPS:
            columns.append(levels)
        elif asked:
            raise InputError(
                f"{column.name!r} has more than {_MOST_SUBGROUPS} levels, too many for {option('subgroups')}."
            )
    return columns


def subgroups_table(
    columns: list[pd.Series], design: Design, predictions: Predictions, inflation: float
) -> pd.DataFrame:
    """The main metric within each level; NaN where a level has too few patients of some class."""
    rows = []
    for column in columns:
        for level in sorted(column.dropna().unique()):
            own = (column == level).to_numpy()
            part, interval = design.of(own), Interval(np.nan, np.nan, np.nan)
            if not part.shortfall(_FEWEST_IN_SUBGROUP):
                interval = main_metric_interval(part, predictions.of(own), inflation)
            about = {"column": column.name, "level": level, "n": own.sum(), "metric": design.task.metric.name}
            rows.append(about | interval._asdict())
    return pd.DataFrame(rows, columns=["column", "level", "n", "metric", "value", "low", "high"])


def predictions_table(
    data: Dataset, task: Task, predictions: Predictions, design: Design | None = None
) -> pd.DataFrame:
    """With the outcomes of a `design`, and the weights that its curves need if it has batches."""
    columns = {"sample_id": data.samples.index.to_numpy()} | task.prediction_columns(predictions)
    if design is not None:
        columns |= task.observed_columns(design.y) | {"suspect": task.suspects(design.y, predictions)}
        if design.has_batches and task.has_classes:
            columns["weight"] = design.balancing_weights()
    return pd.DataFrame(columns)
