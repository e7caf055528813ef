"""95% intervals that stay inside a metric's range."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

Z = 1.96
# The values that a metric can take. "share": 0 to 1. "correlation": -1 to 1. "positive": above 0.
# "explained": up to 1, as R² is. "real": any number.
Range = Literal["share", "correlation", "positive", "explained", "real"]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Resampled:
    """A metric on the samples as they are, and then on each bootstrap of them."""

    values: np.ndarray
    kind: Range
    count: float = np.inf  # the number of samples that it is computed from


def bootstrap_error(resampled: np.ndarray) -> float:
    """The standard deviation over resamples (last axis), averaged over repeats. Undefined resamples do not count."""
    rows = [row[np.isfinite(row)] for row in np.atleast_2d(resampled)]
    variances = [row.var() for row in rows if len(row) > 1]
    return float(np.sqrt(np.mean(variances))) if variances else np.nan


def interval(value: float, error: float, kind: Range, count: float = np.inf) -> Interval:
    """From a standard error. A share gets Wilson's interval, which has some width even at 0 or 1."""
    if not (np.isfinite(value) and np.isfinite(error)) or count == 0:
        return Interval(value, np.nan, np.nan)
    if kind == "correlation":
        _, low, high = interval((value + 1) / 2, error / 2, "share", count)
        return Interval(value, 2 * low - 1, 2 * high - 1)
    if kind == "explained":
        _, low, high = interval(1 - value, error, "positive")
        return Interval(value, 1 - high, 1 - low)
    if kind == "positive":
        factor = np.exp(min(Z * error / value, 50)) if value > 0 else 1.0
        return Interval(value, value / factor, value * factor)
    if kind == "real":
        return Interval(value, value - Z * error, value + Z * error)
    variance = value * (1 - value)
    size = min(variance / error**2, count) if error > 0 and variance > 1e-9 else count
    centre = value + Z**2 / (2 * size)
    half = Z * np.sqrt(max(variance, 0) / size + Z**2 / (4 * size**2))
    low, high = (np.array([centre - half, centre + half]) / (1 + Z**2 / size)).clip(0, 1)
    return Interval(value, min(low, value), max(high, value))


def summarise(metrics: Mapping[str, Resampled], inflation: float) -> dict[str, Interval]:
    """An interval for each metric. Its bootstrap variance is multiplied by `inflation`."""
    intervals = {}
    for name, metric in metrics.items():
        value = float(metric.values[0])
        resampled = metric.values[1:]
        if metric.kind == "real" and len(finite := resampled[np.isfinite(resampled)]):
            # A slope is infinite in a resample whose classes do not overlap, so outliers are clipped to Tukey's fences.
            low, high = np.quantile(finite, [0.25, 0.75])
            resampled = resampled.clip(2.5 * low - 1.5 * high, 2.5 * high - 1.5 * low)
        # On the log scale, where a few wild resamples of a ratio do not swamp the rest.
        error = (
            value * bootstrap_error(np.log(resampled.clip(1e-300)))
            if metric.kind == "positive"
            else bootstrap_error(resampled)
        )
        intervals[name] = interval(value, np.sqrt(inflation) * error, metric.kind, metric.count)
    return intervals
