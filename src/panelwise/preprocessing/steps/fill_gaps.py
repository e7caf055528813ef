"""Give undetected values a number, and drop the features that have too few values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelwise.kernels.scaling import extremes, moments
from panelwise.preprocessing import gaps, scales
from panelwise.preprocessing.loading import finite
from panelwise.preprocessing.step import Block, Samples, Step

_MOST_MISSING = 0.3
_LEAST_DETECTED = 0.2  # of the samples, or less where a class is smaller


@dataclass(frozen=True)
class FillGaps(Step):
    """A gap that says nothing of its value stays NaN here."""

    kept: np.ndarray
    floors: np.ndarray  # what a value below the detection limit counts as
    ceilings: np.ndarray  # and one above the upper limit
    gap_sides: np.ndarray  # an empty cell counts as the floor (-1), as unknown (0) or as the ceiling (1)

    @classmethod
    def learn(cls, block: Block) -> Self:
        values, plan = block.values, block.plan
        n_detected, floors, ceilings = _floors_and_ceilings(block)
        undetected_side = 1 if block.layer.is_ct else -1
        gap_sides = np.full(len(values), undetected_side if plan.gaps == "undetected" else 0)
        if (n_detected == values.shape[1]).all() and not plan.is_tied:
            kept = _have_enough_values(block, n_detected, n_known=n_detected, n_above=0)
            return cls(kept, floors, ceilings, gap_sides)

        stated_sides = 0 if block.sides is None else block.sides
        is_gap = np.isnan(values) & (stated_sides == 0)
        if plan.gaps == "by feature" and block.outcomes is not None:
            gap_sides[gaps.are_switched_off(is_gap, block.outcomes, block.layer.width)] = undetected_side
        sides = stated_sides + is_gap * gap_sides[:, None]
        if plan.is_tied:
            lower, upper = block.common_limits = _common_limits(block, sides)
            floors, ceilings = np.where(np.isinf(lower), floors, lower), np.where(np.isinf(upper), ceilings, upper)
            np.clip(values, lower[:, None], upper[:, None], out=values)
        np.copyto(values, floors[:, None], where=sides < 0)
        np.copyto(values, ceilings[:, None], where=sides > 0)
        n_above = 0 if block.layer.is_ct else (sides > 0).sum(axis=1)
        kept = _have_enough_values(block, n_detected, (~np.isnan(values)).sum(axis=1), n_above)
        return cls(kept, floors, ceilings, gap_sides)

    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        if not np.isfinite(values).all():
            sides = np.where(np.isnan(values), self.gap_sides[features, None], np.sign(values) * np.isinf(values))
            np.copyto(values, self.floors[features, None], where=sides < 0)
            np.copyto(values, self.ceilings[features, None], where=sides > 0)
        return values

    def term(self, inner: str, feature: int) -> str:
        """The formula's table of rules says what gaps count as."""
        return inner


def _common_limits(block: Block, sides: np.ndarray) -> np.ndarray:
    """A faint sample has more values beyond a limit, so every sample gets the limits that a faint one has.

    Likewise for the upper limit and a heavily loaded sample. With Ct values the two change places.
    """
    plan = block.plan
    assert plan.normaliser is not None and plan.log_sizes is not None
    as_read = finite(block.samples.values(np.arange(block.features.start, block.features.stop)))
    if not plan.shallow_read:  # a zero among counts is a measurement
        sides = np.where(sides == 0, gaps.heaps(as_read), sides)
    ends = np.column_stack(extremes(np.where(sides == 0, as_read, np.nan)))
    ends[block.learned["loading"].is_exempt] = np.nan
    has_limit = np.column_stack([(sides < 0).any(axis=1), (sides > 0).any(axis=1)]) & np.isfinite(ends)
    limits = plan.normaliser.remove(np.where(has_limit, ends, np.nan), _outermost(plan.log_sizes))
    lower, upper = scales.log_scale(limits, block.learned["logs"].cofactors).T
    lower = np.where(has_limit[:, 0], lower, -np.inf)
    return np.array([lower, np.where(has_limit[:, 1], np.maximum(upper, lower), np.inf)])


def _outermost(log_sizes: np.ndarray) -> np.ndarray:
    """The least and the greatest loading, but not that of a failed sample, whose limits would leave no values."""
    low, high = np.quantile(log_sizes, [0.1, 0.9])
    return np.clip([log_sizes.min(), log_sizes.max()], low - (high - low) / 3, high + (high - low) / 3)


def _floors_and_ceilings(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's count of measured values, and the numbers that stand for values beyond its two limits."""
    n_detected, means, spreads = moments(block.values)
    lowest, highest = extremes(block.values)
    undetected_shares = 1 - n_detected / block.values.shape[1]
    floors = _tail_mean(lowest, means, -spreads, undetected_shares)
    ceilings = _tail_mean(highest, means, spreads, undetected_shares)
    if block.layer.limits is not None:
        start, cofactors = block.features.start - block.layer.start, block.learned["logs"].cofactors
        stated = block.layer.limits[:, start : start + len(means)].T.copy()
        stated[(stated <= 0) & (cofactors[:, None] == 0)] = np.nan
        lower, upper = scales.log_scale(stated, cofactors).T
        floors = np.fmin(floors, lower)
        ceilings = np.fmax(ceilings, upper)
    # A feature that was never detected has no floor or ceiling but its stated limits.
    return n_detected, np.where(np.isfinite(floors), floors, means), np.where(np.isfinite(ceilings), ceilings, means)


def _tail_mean(extreme: np.ndarray, mean: np.ndarray, spread: np.ndarray, share: np.ndarray) -> np.ndarray:
    """About the mean of the `share` of a normal distribution that lies beyond its most extreme measured value.

    `spread` is negative for the lower tail. The distance is rounded, so that a saved panel does not give away the
    value of the patient at the extreme.
    """
    distance = np.divide(extreme - mean, spread, out=np.zeros(len(mean)), where=spread != 0)
    return mean + np.round(distance + 0.4 + 2 * share, 1) * spread


def _have_enough_values(
    block: Block, n_detected: np.ndarray, n_known: np.ndarray, n_above: np.ndarray | int
) -> np.ndarray:
    """A value is known if it was measured, or lies beyond a limit. One above the upper limit was also detected."""
    n_samples = block.values.shape[1]
    if block.asked.max_missing is not None:
        return (n_samples - n_detected <= block.asked.max_missing * n_samples) & (n_detected > 0)
    least_share = min(_LEAST_DETECTED, 0.7 * block.outcomes.smallest_share if block.outcomes else 1)
    is_often_detected = n_detected + n_above >= max(least_share * n_samples, 2)
    return is_often_detected & (n_samples - n_known <= _MOST_MISSING * n_samples)
