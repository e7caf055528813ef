"""Samples whose recorded sex disagrees with the features that tell the sexes apart."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from panelwise.analyses.common.markers import feature_names, labels
from panelwise.analyses.common.performance import SEX
from panelwise.analyses.common.quality_summary import SexCheck
from panelwise.dataset import Dataset, as_levels
from panelwise.kernels.blocks import in_blocks
from panelwise.lazy import rankdata
from panelwise.study.columns import columns_like
from panelwise.study.sample_checks import Finding, robust_spread

_FEWEST_OF_EACH = 5
_SHORTLIST, _MOST_FEATURES = 100, 7
_LEAST_AUC = 0.9
_FAR, _NEAR = 4.0, 2.5  # robust standard deviations from the recorded sex, and from the other


def check_sex(data: Dataset, rows: np.ndarray) -> tuple[SexCheck | None, list[Finding]]:
    """Among the samples in `rows`. The features are found by their values, so they need no gene names."""
    for column in columns_like(data, SEX):
        levels = as_levels(column)[0].iloc[rows]
        counts = levels.value_counts()[:2]
        if len(counts) == 2 and counts.min() >= _FEWEST_OF_EACH:
            is_known = levels.isin(counts.index).to_numpy()
            return _check(data, rows[is_known], levels[is_known])
    return None, []


def _check(data: Dataset, rows: np.ndarray, recorded: pd.Series) -> tuple[SexCheck, list[Finding]]:
    codes, names = pd.factorize(recorded, sort=True)
    features, values = _sex_linked(data, rows, codes == 1)
    unchecked = SexCheck(str(recorded.name), [], []), list[Finding]()
    if not len(features):
        return unchecked
    # Each feature places a sample between the sexes' medians, at 0 and 1.
    first, second = (np.median(values[codes == code], axis=0) for code in (0, 1))
    places = np.median((values - first) / (second - first), axis=1)
    spreads = np.array([robust_spread(places[None, codes == code])[0] for code in (0, 1)]).clip(0.08)
    if 1 / spreads.mean() < _FAR:  # the sexes overlap
        return unchecked
    towards_other = np.where(codes == 1, 1 - places, places)
    disagrees = towards_other > np.maximum(np.maximum(_FAR * spreads[codes], 1 - _NEAR * spreads[1 - codes]), 0.5)
    found = [
        Finding(row, "sex mismatch", f"it is recorded as {names[code]}, but its values are those of {names[1 - code]}")
        for row, code in zip(rows[disagrees].tolist(), codes[disagrees], strict=True)
    ]
    mismatched = list(data.samples.index[rows[disagrees]])
    return SexCheck(str(recorded.name), labels(feature_names(data, features)), mismatched), found


def _sex_linked(data: Dataset, rows: np.ndarray, is_second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features that all but separate the sexes, beyond chance, with their values."""
    blocks = in_blocks(np.arange(data.n_features), len(rows))
    contrast = is_second - is_second.mean()
    strengths = np.concatenate([_agreement(_gaps_as_low(data.values[np.ix_(rows, part)]), contrast) for part in blocks])
    shortlist = np.argsort(-strengths, kind="stable")[:_SHORTLIST]
    values = _gaps_as_low(data.values[np.ix_(rows, shortlist)])
    ranks, pairs = rankdata(values, axis=0), is_second.sum() * (~is_second).sum()
    beyond_chance = abs(ranks[is_second].mean(axis=0) - ranks[~is_second].mean(axis=0)) / len(rows)  # |AUC - 0.5|
    p_values = 2 * ndtr(-beyond_chance / np.sqrt((len(rows) + 1) / (12 * pairs)))
    is_linked = (beyond_chance >= _LEAST_AUC - 0.5) & (p_values * data.n_features < 0.05)
    best = np.argsort(-beyond_chance, kind="stable")
    best = best[is_linked[best]][:_MOST_FEATURES]
    values = values[:, best]
    is_skewed = (values.min(axis=0) >= 0) & (values.max(axis=0) > 50)
    return shortlist[best], np.where(is_skewed, np.log1p(abs(values)), values)


def _gaps_as_low(values: np.ndarray) -> np.ndarray:
    """A product of the Y chromosome is simply not detected in women."""
    return np.where(np.isnan(values), np.nan_to_num(np.fmin.reduce(values, axis=0)), values)


def _agreement(values: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """In proportion to each feature's correlation with the contrast."""
    return abs(contrast @ values) / np.maximum(values.std(axis=0), 1e-9 * abs(values[0]) + 1e-300)
