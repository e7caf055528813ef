"""Whether a layer's gaps are values too low to detect, or say nothing of the value."""

import numpy as np

from panelwise.kernels.scaling import extremes, moments
from panelwise.lazy import spearmanr
from panelwise.preprocessing.scales import skews
from panelwise.preprocessing.settings import LARGE_TABLE, Outcomes

_CUT_OFF_SKEW = 0.3  # a normal distribution that lacks its lowest tenth has 0.5
_MOST_FEATURES = 0.3  # the share of features that lean one way, less those that lean the other
_FALSE_ALARM = 0.01  # the chance that random gaps make some feature of a layer look switched off in one group
_HEAP = 3  # samples


def heaps(columns: np.ndarray) -> np.ndarray:
    """-1 or 1 where several samples share a feature's lowest or highest value, else 0.

    Such a value was not measured: it fills a gap, or is a cap such as a Ct of 40.
    """
    sides = np.zeros(columns.shape, int)
    for side, ends in zip((-1, 1), extremes(columns), strict=True):
        at_end = columns == ends[:, None]
        sides[at_end & (at_end.sum(axis=1, keepdims=True) >= _HEAP)] = side
    return sides


def follow_plexes(is_gap: np.ndarray) -> bool:
    """In labelled (TMT) data, the samples of one plex lack exactly the same features."""
    patterns = np.packbits(is_gap[:, is_gap.sum(axis=0) >= 10], axis=0).T
    counts = np.unique(patterns, axis=0, return_counts=True)[1] if len(patterns) else np.zeros(0)
    return bool(counts[counts > 1].sum() > is_gap.shape[1] / 2)


def are_non_detects(logs: np.ndarray) -> bool:
    """Gaps are non-detects if the faintest features have most of them, or if features with gaps lack a lower tail."""
    counts, means, _ = moments(logs)
    logs, means, shares = logs[counts >= 3], means[counts >= 3], 1 - counts[counts >= 3] / logs.shape[1]
    if (shares > 0).sum() < 3 or not np.ptp(means):
        return False
    if np.ptp(shares):
        trend = spearmanr(means, shares)
        if trend.statistic < -0.25 and trend.pvalue < 0.001:
            return True
    skew, is_cut = skews(logs), shares >= 0.1
    if is_cut.sum() < 3:
        return False
    usual = max(np.median(skew[shares < 0.03]), 0) if (shares < 0.03).sum() >= 3 else 0
    return bool(np.median(skew[is_cut]) - usual > max(_CUT_OFF_SKEW, 3 * np.sqrt(6 / counts.mean() / is_cut.sum())))


def follow_sample_quality(is_gap: np.ndarray, outcomes: Outcomes | None) -> bool:
    """Whether one group's samples lack more of most features. As low values, such gaps would all pass for markers."""
    totals = is_gap.sum(axis=0)
    if outcomes is None or len(is_gap) < LARGE_TABLE or not np.ptp(totals) or outcomes.p_values(totals[None])[0] > 0.01:
        return False
    return outcomes.leaning(is_gap, totals) >= _MOST_FEATURES


def are_switched_off(is_gap: np.ndarray, outcomes: Outcomes, width: int) -> np.ndarray:
    """The features (rows) that are missing in one group of outcomes far more than random gaps allow."""
    found = is_gap.sum(axis=1) >= 3
    if found.any():
        found[found] = outcomes.p_values(is_gap[found]) < _FALSE_ALARM / width
    return found
