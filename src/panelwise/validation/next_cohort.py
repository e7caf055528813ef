"""The range that a panel's metric is expected to fall in at another centre, after it is adapted there.

The sums are done on angles: the arcsine of the metric's gain over chance, whose variance hardly depends on its value.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelwise.statistics.intervals import Interval, Z
from panelwise.statistics.main_metrics import MainMetric
from panelwise.statistics.meta_analysis import Pooled, pool

_PRIOR_COHORTS = 3  # what the public families count for, beside a study's own cohorts, in how much cohorts differ


@dataclass(frozen=True)
class Allowance:
    """What moving to another centre did in the public families. `benchmarks/transfer.py` learns and judges it."""

    least_kept: float  # of the angle that one centre's cross-validation found
    below: float  # the margin under what is kept, in standard errors of that angle
    above: float  # and that over the whole angle
    between: float  # standard deviation of the true angles of a family's cohorts


ALLOWANCE = Allowance(least_kept=0.2, below=1.5, above=2.0, between=0.3)
SOURCE = "what happened between 17 public cohorts, in five families of two-class questions"


def as_angle(metric: MainMetric, values: float | Sequence[float]) -> np.ndarray:
    gains = ((np.asarray(values) - metric.chance) / (1 - metric.chance)).clip(-1, 1)
    # R² is a squared correlation, where the other metrics rise with the correlation itself.
    return np.arcsin(np.sign(gains) * np.sqrt(abs(gains)) if metric.kind == "explained" else gains)


def _from_angles(metric: MainMetric, low: float, high: float) -> tuple[float, float]:
    gains = np.sin(np.clip([low, high], -np.pi / 2, np.pi / 2))
    values = gains * abs(gains) if metric.kind == "explained" else (metric.chance + gains * (1 - metric.chance)).clip(0)
    return float(values[0]), float(values[1])


def _angle_and_variance(metric: MainMetric, result: Interval) -> tuple[float, float]:
    angle, low, high = as_angle(metric, result)
    return angle, max((high - low) / (2 * Z), 0.01) ** 2


def heterogeneity(metric: MainMetric, results: Sequence[Interval]) -> Pooled:
    """Of the held-out cohorts' angles."""
    angles, variances = np.array([_angle_and_variance(metric, each) for each in results]).T
    return pool(angles, variances)


def widened(metric: MainMetric, estimate: Interval, results: Sequence[Interval]) -> Interval:
    """The interval of the cohorts' mean, which is less sure the more they differ."""
    angle, low, high = as_angle(metric, estimate)
    more = Z * np.sqrt(heterogeneity(metric, results).between / len(results))
    ends = _from_angles(metric, angle - np.hypot(angle - low, more), angle + np.hypot(high - angle, more))
    return Interval(estimate.value, min(ends[0], estimate.low), max(ends[1], estimate.high))


def from_one_cohort(metric: MainMetric, estimate: Interval, allowance: Allowance = ALLOWANCE) -> tuple[float, float]:
    angle, variance = _angle_and_variance(metric, estimate)
    angle, error = max(angle, 0), np.sqrt(variance)
    return _from_angles(metric, allowance.least_kept * angle - allowance.below * error, angle + allowance.above * error)


def from_several_cohorts(
    metric: MainMetric, results: Sequence[Interval], allowance: Allowance = ALLOWANCE
) -> tuple[float, float]:
    """A prediction interval for the result of one more cohort, of the size that these have.

    A few cohorts say little of how much cohorts differ, so their variance is averaged with the public families'.
    """
    angles, variances = np.array([_angle_and_variance(metric, each) for each in results]).T
    own = pool(angles, variances).between
    between = np.average([own, allowance.between**2], weights=[len(results) - 1, _PRIOR_COHORTS])
    weights = 1 / (variances + between)
    mean, reach = np.average(angles, weights=weights), Z * np.sqrt(1 / weights.sum() + 1 / weights.mean())
    low, high = _from_angles(metric, mean - reach, mean + reach)
    # Where cohorts are far from normally spread, as when one fails outright, what has happened can happen again.
    seen = np.quantile([each.value for each in results], [0.025, 0.975], method="nearest")
    return min(low, float(seen[0])), max(high, float(seen[1]))
