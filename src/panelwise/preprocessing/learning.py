"""Decide and fit the preprocessing on training samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelwise.kernels.scaling import extremes, moments, z_scores
from panelwise.preprocessing import gaps, loading, scales
from panelwise.preprocessing.frozen import PER_FEATURE, Preprocessor
from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation

_PROBE = 400  # features that stand for their layer when its shape is judged
_BLOCK = 2**17  # values handled at once, so that they stay in the cache
_MOST_MISSING = 0.3
_LEAST_DETECTED = 0.2  # of the samples, or less where a class is smaller
_MARGIN = 3.0  # standard deviations that the limits leave beyond any training value
# A count's scale bends from straight to logarithmic only at this many reads in a shallow sample. Below that, the mean
# of a log depends on the depth.
_STRAIGHT_READS = 20


@dataclass(frozen=True)
class _Plan:
    """What is done to one layer."""

    logs: bool
    normaliser: Normaliser | None = None
    sizes: np.ndarray | None = None  # log2 of each training sample's loading
    shallow: float | None = None  # that of a faint sample, if loading goes with the outcome
    counts: bool = False
    gaps: str = "average"  # or "undetected", or "by feature"


def _plan(columns: np.ndarray, rows: np.ndarray, layer: Layer, asked: Preparation, outcomes: Outcomes | None) -> _Plan:
    if asked.transform != "auto" and asked.normalize == "none" and asked.gaps != "auto":
        return _Plan(asked.transform == "log2", gaps=asked.gaps)
    probed = np.unique(np.linspace(layer.start, layer.stop - 1, _PROBE).astype(int))
    probe = loading.finite(columns[np.ix_(probed, rows)])
    counts = layer.scale == "counts"
    if layer.scale is None and scales.could_be_counts(probe):
        counts = scales.are_counts(probe) or loading.depth_is_tied(probe, outcomes)
    raw = counts or layer.scale == "linear" or asked.transform == "log2"
    raw = raw or (layer.scale is None and scales.wants_logs(scales.continuous(probe)))

    if asked.normalize == "none":
        found = loading.Loading(None)
    elif counts:
        found = loading.depth_of_counts(columns, rows, layer, probed, asked.normalize, outcomes)
    else:
        found = loading.loading_of_intensities(columns, rows, layer, probed, asked.normalize, raw, outcomes)
    normaliser = found.normaliser
    sizes = normaliser.log_sizes(columns[np.ix_(normaliser.features, rows)]) if normaliser else None
    shallow = float(np.quantile(sizes, 0.1)) if sizes is not None and found.is_tied else None

    kind = asked.gaps
    if kind == "auto":
        is_gap = np.isnan(columns[np.ix_(probed, rows)])
        if is_gap.any() and (
            gaps.follow_plexes(is_gap) or (shallow is None and gaps.follow_sample_quality(is_gap, outcomes))
        ):
            kind = "average"
        elif is_gap.any() and gaps.are_non_detects(_amounts(probe, raw, layer)):
            kind = "undetected"
        else:
            # In a table of a few tests, one that a group lacks was more likely not ordered.
            kind = "by feature" if len(probed) >= 20 else "average"
    return _Plan(raw and asked.transform != "none", normaliser, sizes, shallow, counts, kind)


def _amounts(probe: np.ndarray, raw: bool, layer: Layer) -> np.ndarray:
    """Logs that rise with the amount."""
    if raw:
        return np.log2(np.where(probe > 0, probe, np.nan))
    return -probe if layer.is_ct else probe


def learn(
    X: np.ndarray,
    rows: np.ndarray,
    asked: Preparation,
    layers: Sequence[Layer] | None = None,
    outcomes: Outcomes | None = None,
) -> tuple[Preprocessor, np.ndarray]:
    """Fit on `rows` alone. Also returns those rows prepared, column-major, with dropped features set to zero."""
    columns, p = X.T, X.shape[1]
    layers = layers or ([Layer(0, p)] if p else [])
    plans = [_plan(columns, rows, layer, asked, outcomes) for layer in layers]
    arrays: dict = {name: np.zeros(p, kind) for name, kind in PER_FEATURE.items()}
    fitted = Preprocessor(**arrays, normalisers=tuple(plan.normaliser for plan in plans), standardise=asked.standardise)
    prepared = np.empty((p, len(rows)), asked.precision)
    width = max(_BLOCK // len(rows), 1)
    for number, (layer, plan) in enumerate(zip(layers, plans, strict=True)):
        fitted.layers[layer.start : layer.stop] = number
        for start in range(layer.start, layer.stop, width):
            part = slice(start, min(start + width, layer.stop))
            block = columns[part].take(rows, axis=1)
            _learn_block(block, fitted, part, layer, plan, asked, outcomes)
            if asked.standardise:
                z_scores(block, fitted.means[part], fitted.spreads[part], asked.clip)
            else:
                np.copyto(block, fitted.means[part, None], where=np.isnan(block))
            prepared[part] = block
    prepared[~fitted.kept] = 0
    return fitted, prepared.T


def _learn_block(
    block: np.ndarray,
    fitted: Preprocessor,
    part: slice,
    layer: Layer,
    plan: _Plan,
    asked: Preparation,
    outcomes: Outcomes | None,
) -> None:
    """Fill in `fitted` for some features (rows), and put them on the model's scale in place."""
    n, sides = block.shape[1], None
    if layer.limits is not None:
        sides = np.where(np.isinf(block), np.sign(block), 0)
        block[sides != 0] = np.nan
    fitted.cofactors[part] = _rescale(block, plan)
    detected, means, spreads = moments(block)
    lowest, highest = extremes(block)
    floors, ceilings = (_beyond(*each, means, 1 - detected / n) for each in ((lowest, -spreads), (highest, spreads)))
    if layer.limits is not None:
        limits = layer.limits[:, part.start - layer.start : part.stop - layer.start].T.copy()
        limits[(limits <= 0) & (fitted.cofactors[part, None] == 0)] = np.nan
        lower, upper = scales.log_scale(limits, fitted.cofactors[part]).T
        floors, ceilings = np.fmin(floors, lower), np.fmax(ceilings, upper)
    # A feature that was never detected has no floor or ceiling but its stated limits.
    floors, ceilings = (np.where(np.isfinite(each), each, means) for each in (floors, ceilings))

    gap_sides = np.full(len(block), plan.gaps == "undetected", int)
    known, common_floors = detected, np.full(len(block), -np.inf)
    if (detected < n).any():
        is_gap = np.isnan(block) if sides is None else np.isnan(block) & (sides == 0)
        if plan.gaps == "by feature" and outcomes is not None:
            gap_sides[:] = gaps.are_switched_off(is_gap, outcomes, layer.stop - layer.start)
        sides = (0 if sides is None else sides) + is_gap * (gap_sides[:, None] * (1 if layer.is_ct else -1))
        if plan.shallow is not None and not layer.is_ct:
            # Faint samples have more non-detects. Give all samples the detection limit of a faint one.
            has_non_detects = (sides < 0).any(axis=1) & (detected > 0)
            common_floors[has_non_detects] = (extremes(block + plan.sizes)[0] - plan.shallow)[has_non_detects]
            floors = np.maximum(floors, common_floors)
            np.maximum(block, common_floors[:, None], out=block)
        np.copyto(block, floors[:, None], where=sides < 0)
        np.copyto(block, ceilings[:, None], where=sides > 0)
        known, means, spreads = moments(block)

    if asked.max_missing is not None:
        kept = (n - detected <= asked.max_missing * n) & (detected > 0)
    else:
        least = min(_LEAST_DETECTED, 0.7 * outcomes.smallest_share if outcomes else 1) * n
        above = 0 if sides is None else (sides > 0).sum(axis=1) * (not layer.is_ct)
        kept = (n - known <= _MOST_MISSING * n) & (detected + above >= max(least, 2))
    fitted.kept[part], fitted.gap_sides[part] = kept, gap_sides * (1 if layer.is_ct else -1)
    fitted.floors[part], fitted.ceilings[part] = floors, ceilings
    fitted.means[part], fitted.spreads[part] = means, spreads * kept
    reach = asked.clip * spreads if np.isfinite(asked.clip) else np.inf
    lows = np.minimum(means - reach, floors - _MARGIN * spreads)
    fitted.lows[part] = np.where(np.isfinite(common_floors), floors, lows)
    fitted.highs[part] = np.maximum(means + reach, ceilings + _MARGIN * spreads)


def _beyond(extremes: np.ndarray, spreads: np.ndarray, means: np.ndarray, unseen_shares: np.ndarray) -> np.ndarray:
    """About the mean of the cut-off tail of a normal distribution, from the extreme and the spread of the rest.

    It is rounded, so that a saved panel does not give away the value of the patient at the extreme.
    """
    distances = np.divide(extremes - means, spreads, out=np.zeros(len(means)), where=spreads != 0)
    return means + np.round(distances + 0.4 + 2 * unseen_shares, 1) * spreads


def _rescale(block: np.ndarray, plan: _Plan) -> np.ndarray | float:
    """Normalise and log the features in place. Returns their cofactors."""
    if plan.normaliser and plan.sizes is not None:
        block[:] = plan.normaliser.remove(block, plan.sizes)
    if not plan.logs:
        return np.nan
    cofactors = scales.cofactors_for(block)
    if plan.counts and plan.shallow is not None:
        cofactors = np.maximum(cofactors, _STRAIGHT_READS / 2**plan.shallow)
    scales.log_scale(block, cofactors)
    return cofactors
