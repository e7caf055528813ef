"""Each sample's depth or loading: whether it must be removed, and the few reference features that measure it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from panelwise.errors import InputError
from panelwise.kernels.scaling import moments
from panelwise.lazy import rankdata
from panelwise.preprocessing.gaps import heaps
from panelwise.preprocessing.reads import Reads
from panelwise.preprocessing.scales import are_continuous, undo_log1p
from panelwise.preprocessing.settings import LARGE_TABLE, SMALL_TABLE, Layer, Outcomes
from panelwise.spelling import option

_FEWEST_REFERENCES, _MOST_REFERENCES = 5, 20
_REFERENCE_NOISE = 0.02  # the share of a typical feature's variance that the references' own noise may add
_FEWEST_REFERENCE_READS = 200  # in a shallow sample
_FEWEST_STEADY = 20
_TIED = 0.05  # p-value
_SHARED = 0.45  # correlation between the loadings of two halves of the features
_NEARLY_ALL = 0.7  # the share of features that lean one way, less those that lean the other
_FALLS_SHORT = 2.5  # standard errors
_FEW = 0.1  # of the features


def row_medians(values: np.ndarray) -> np.ndarray:
    """The median of each row's observed values, or 0 where it has none."""
    ordered, counts = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1)
    rows = np.arange(len(values))
    return np.nan_to_num((ordered[rows, np.maximum(counts - 1, 0) // 2] + ordered[rows, counts // 2]) / 2)


def finite(columns: np.ndarray) -> np.ndarray:
    """With NaN for the values beyond a limit."""
    return np.where(np.isinf(columns), np.nan, columns)


@dataclass(frozen=True)
class Normaliser:
    """Removes each sample's depth or loading, measured on reference features against their training levels.

    `method` is the "mean" or "median" of the log ratios, the mean "ratio" of counts, or the ratio of the "total".
    """

    method: str
    logged: bool  # whether the values arrive as logs
    features: np.ndarray
    levels: np.ndarray  # typical log2 value of each reference feature, or of their total
    base: float = 0.0  # if counts arrive as log(1 + count), which is undone first

    def log_sizes(self, reference_columns: np.ndarray) -> np.ndarray:
        columns = undo_log1p(finite(reference_columns), self.base)
        if self.method in ("total", "ratio"):
            ratios = columns.T / np.exp2(self.levels)
            sizes = np.nansum(ratios, axis=1) if self.method == "total" else moments(np.ascontiguousarray(ratios))[1]
            return np.log2(sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        logs = columns if self.logged else np.log2(np.where(columns > 0, columns, np.nan))
        ratios = np.ascontiguousarray(logs.T - self.levels)
        return row_medians(ratios) if self.method == "median" else moments(ratios)[1]

    def remove(self, columns: np.ndarray, log_sizes: np.ndarray) -> np.ndarray:
        return columns - log_sizes if self.logged else undo_log1p(columns, self.base) / np.exp2(log_sizes)


class Loading(NamedTuple):
    normaliser: Normaliser | None
    is_tied: bool = False  # to the outcome, so that what is left of it after normalising would pass for signal


def centred_ranks(probe: np.ndarray) -> np.ndarray:
    """0 for a gap."""
    ranks = rankdata(probe, axis=1, nan_policy="omit") if np.isnan(probe).any() else rankdata(probe, axis=1)
    return np.nan_to_num(ranks - moments(ranks)[1][:, None])


def depth_is_tied(counts: np.ndarray, outcomes: Outcomes | None) -> bool:
    if len(counts) < LARGE_TABLE:
        return _all_move_alike(counts, counts / np.maximum(moments(counts)[1], 1e-300)[:, None], outcomes)
    return _is_tied([half.mean(axis=0) for half in np.array_split(centred_ranks(counts), 2)], outcomes)


def _all_move_alike(probe: np.ndarray, relative: np.ndarray, outcomes: Outcomes | None) -> bool:
    """Loading moves every feature by the same factor. Biology that raises most of a targeted panel leaves some behind.

    `relative` has the well measured features, on a scale on which that factor is the same step for all.
    """
    if outcomes is None or len(probe) < SMALL_TABLE:
        return False
    ranks = centred_ranks(probe)
    level = ranks.mean(axis=0)
    if not np.ptp(level) or outcomes.p_values(level[None])[0] >= _TIED or outcomes.leaning(ranks, level) < _NEARLY_ALL:
        return False
    if not len(relative):
        return True
    deviations = relative - moments(relative)[1][:, None]
    deviations = np.nan_to_num(deviations - row_medians(deviations.T))
    contrast = outcomes.contrast(level)
    errors = np.sqrt(deviations**2 @ contrast**2)
    return bool((deviations @ contrast < -_FALLS_SHORT * errors).sum() <= _FEW * len(probe))


def _is_tied(halves: list[np.ndarray], outcomes: Outcomes | None) -> bool:
    """Whether a level that all features share goes with the outcome. A few markers alone give no shared level."""
    by_chance = np.tanh(3 / np.sqrt(max(len(halves[0]) - 3, 1)))  # three standard errors of a correlation
    if outcomes is None or not all(map(np.ptp, halves)) or np.corrcoef(halves)[0, 1] < max(_SHARED, by_chance):
        return False
    return bool(outcomes.p_values(rankdata(halves[0] + halves[1])[None])[0] < _TIED)


def _total(columns: np.ndarray, rows: np.ndarray, layer: Layer, base: float = 0.0) -> Normaliser:
    features = layer.possible_references
    # A slice spares a copy of the whole layer.
    own = undo_log1p(columns[slice(layer.start, layer.stop) if layer.assayed is None else features], base)
    totals = np.sum(own, axis=0, where=np.isfinite(own))[rows]
    return Normaliser("total", False, features, np.log2([totals.mean() or 1.0]), base)


def _steadiest(deviations: np.ndarray) -> np.ndarray:
    """The fewest features, of those that vary least beside the loading, whose mean adds little noise."""
    variances = moments(deviations)[2] ** 2
    order = np.argsort(variances + variances.max() * np.isnan(deviations).any(axis=1), kind="stable")[:_MOST_REFERENCES]
    noise = variances[order].cumsum() / np.arange(1, len(order) + 1) ** 2
    count = (noise > _REFERENCE_NOISE * np.median(variances)).sum() + 1
    return np.sort(order[: max(count, _FEWEST_REFERENCES)])


def depth_of_counts(
    columns: np.ndarray,
    rows: np.ndarray,
    layer: Layer,
    probed: np.ndarray,
    method: str,
    reads: Reads,
    outcomes: Outcomes | None,
) -> Loading:
    """Depth is a mean of counts, never of their logs, which would be biased in shallow samples."""
    probe = undo_log1p(finite(columns[np.ix_(probed, rows)]), reads.base)
    normaliser = _total(columns, rows, layer, reads.base)
    steady = np.flatnonzero((probe > 0).mean(axis=1) >= 0.9)
    if method != "total" and len(steady) >= _FEWEST_STEADY:
        levels = moments(probe[steady])[1]
        ratios = probe[steady] / levels[:, None]
        sizes = np.maximum(moments(np.ascontiguousarray(ratios.T))[1], 1e-9)
        chosen = _steadiest(ratios / sizes)
        if levels[chosen].sum() * np.quantile(sizes / reads.units, 0.1) >= _FEWEST_REFERENCE_READS:
            normaliser = Normaliser("ratio", False, probed[steady[chosen]], np.log2(levels[chosen]), reads.base)
    sizes = normaliser.log_sizes(columns[np.ix_(normaliser.features, rows)])
    depths = sizes - np.log2(reads.units)
    return Loading(normaliser, _is_tied([depths, depths], outcomes))


def loading_of_intensities(
    columns: np.ndarray,
    rows: np.ndarray,
    layer: Layer,
    probed: np.ndarray,
    method: str,
    is_linear: bool,
    outcomes: Outcomes | None,
) -> Loading:
    """Unasked, loading is removed only where it is large or goes with the outcome: references cost assays and noise."""
    probe = finite(columns[np.ix_(probed, rows)])
    if method == "total" and (probe < 0).any():
        raise InputError(
            f"{option('normalize', 'total')} needs raw amounts, but there are negative values. Use median."
        )
    logs = np.log2(np.where(probe > 0, probe, np.nan)) if is_linear else probe
    is_measured = are_continuous(logs)
    if method == "auto" and is_measured.sum() < SMALL_TABLE:
        return Loading(None)
    logs = np.where(heaps(logs) == 0, logs, np.nan)
    seen, levels, spreads = moments(logs)
    steady = np.flatnonzero((seen >= 0.9 * len(rows)) & is_measured)
    gaps_as_low = np.where(np.isnan(probe), np.inf if layer.is_ct else -np.inf, probe)
    is_even = _all_move_alike(gaps_as_low[is_measured], logs[steady], outcomes)
    if len(steady) < _FEWEST_STEADY:
        best_seen = np.argsort(-seen * is_measured, kind="stable")
        steady = np.sort(best_seen[: max(len(steady), min(len(probed) // 5, _FEWEST_STEADY), _FEWEST_REFERENCES)])
    deviations = logs[steady] - levels[steady, None]
    sizes = row_medians(deviations.T)
    is_tied = is_even or (
        len(steady) > 1 and _is_tied([row_medians(half.T) for half in np.array_split(deviations, 2)], outcomes)
    )
    if method == "total":
        return Loading(_total(columns, rows, layer), is_tied)
    is_large = sizes.var() >= max(0.25**2, 0.1 * np.median(spreads[steady]) ** 2)
    # In a small table, the markers themselves make up the level.
    is_needed = (is_tied if is_measured.sum() >= LARGE_TABLE else is_even) or (
        is_large and is_linear and len(probed) >= 100 and not (probe < 0).any()
    )
    if method == "auto" and not is_needed:
        return Loading(None)
    chosen = steady[_steadiest(deviations - sizes)]
    return Loading(Normaliser("mean", not is_linear, probed[chosen], levels[chosen]), is_tied)
