"""Markers' levels and spreads in another laboratory, learned so that its mix of cases does not pass for a shift."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from panelwise.kernels.scaling import moments

# Platforms agree on who is high or low far better than on how extreme the extremes are. So a value counts only up to
# this many standard deviations beyond the outermost class's mean. That transfers as well as ranks, and is a formula.
REACH = 0.5
_NARROWEST = 0.1  # standard deviations between the bounds
_THINNEST_TAIL = 0.03  # share of the samples; a bound further out than this is not placed by their order


@dataclass(frozen=True)
class Profile:
    """The markers at home, as the model takes them. Strata are the classes, or their like in other tasks."""

    means: np.ndarray  # (strata, markers)
    spreads: np.ndarray  # (strata, markers)

    @classmethod
    def of(cls, inputs: np.ndarray, strata: np.ndarray) -> Profile:
        """From the training samples' inputs, with a row for each sample. Strata are taken in sorted order."""
        members = [inputs[strata == stratum] for stratum in np.unique(strata)]
        return cls(np.array([own.mean(axis=0) for own in members]), np.array([own.std(axis=0) for own in members]))

    @property
    def within(self) -> np.ndarray:
        """One spread for all strata. That of a marker which one class nearly lacks says little of the assay."""
        return np.sqrt((self.spreads**2).mean(axis=0))

    @property
    def even_shares(self) -> np.ndarray:
        return np.full(len(self.means), 1 / len(self.means))

    def pooled(self) -> Profile:
        return Profile(self.means, np.broadcast_to(np.maximum(self.within, 1e-9), self.means.shape))

    def mixed(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each marker's mean and spread in a cohort at home that has these shares of the strata."""
        mean = shares @ self.means
        return mean, np.sqrt(shares @ (self.spreads**2 + (self.means - mean) ** 2))

    def share_below(self, bounds: np.ndarray) -> np.ndarray:
        return ndtr((bounds - self.means) / self.spreads)

    def held_within(self, lows: np.ndarray, highs: np.ndarray) -> Profile:
        """Of normal values held within these bounds, then stretched to their former spread in an even mix."""
        ends = (np.array([lows, highs])[:, None] - self.means) / self.spreads
        low, high = ends
        below, above = ndtr(low), ndtr(-high)
        at_low, at_high = np.exp(-(ends**2) / 2) / np.sqrt(2 * np.pi)
        mean = low * below + high * above + at_low - at_high
        square = low**2 * below + high**2 * above + (1 - below - above) + low * at_low - high * at_high
        held = Profile(self.means + self.spreads * mean, self.spreads * np.sqrt((square - mean**2).clip(0)))
        former_mean, former_spread = self.mixed(self.even_shares)
        held_mean, held_spread = held.mixed(self.even_shares)
        stretch = former_spread / held_spread
        return Profile(former_mean + (held.means - held_mean) * stretch, held.spreads * stretch)


@dataclass(frozen=True)
class Alignment:
    """A new value, held within its bounds, less the mean and over the spread, is the model's input."""

    means: np.ndarray
    spreads: np.ndarray  # 0 for a marker that does not vary in the new cohort, and so counts as average
    lows: np.ndarray
    highs: np.ndarray

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Shape (samples, markers), like `values`. An unknown value counts as average."""
        inputs = (values.clip(self.lows, self.highs) - self.means) / np.where(self.spreads > 0, self.spreads, np.inf)
        return np.where(np.isnan(inputs), 0, inputs)


def align_to_mix(values: np.ndarray, home: Profile, shares: np.ndarray, bounded: bool = True) -> Alignment:
    """Give a new cohort the means and spreads that a cohort with the same mix of strata would have at home.

    `values` has a row for each new sample and a column for each marker, on any scale that is linear in the model's,
    with NaN for a gap. `shares` is each stratum's share of them: ``[1 - prevalence, prevalence]`` for two classes.
    No sample's own outcome is used. Bounds suit classes; they would flatten the prediction of a number.
    """
    varies = home.mixed(home.even_shares)[1] > 0
    home = home.pooled()
    plain = _matching(values, *home.mixed(shares), varies)
    if not bounded:
        return plain
    at_home = home.means.min(axis=0) - REACH * home.within, home.means.max(axis=0) + REACH * home.within
    lows, highs = (_bound(values, shares @ home.share_below(end), plain.means + end * plain.spreads) for end in at_home)
    # Where most values are one and the same, as zeros are, the bounds must still leave room for the rest to differ.
    margin = np.maximum(_NARROWEST * plain.spreads - (highs - lows), 0) / 2
    lows, highs = lows - margin, highs + margin
    held = _matching(values.clip(lows, highs), *home.held_within(*at_home).mixed(shares), varies)
    return Alignment(held.means, held.spreads, lows, highs)


def align_to_pairs(values: np.ndarray, at_home: np.ndarray) -> Alignment:
    """From samples that were measured in both places. `at_home` has their inputs there, with NaN for a gap.

    Both measurements have errors, so their spreads are matched. A regression would draw every patient to the middle.
    """
    is_lost = np.isnan(values) | np.isnan(at_home)
    means, spreads = _moments(np.where(is_lost, np.nan, at_home))
    return _matching(np.where(is_lost, np.nan, values), means, spreads, spreads > 0)


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return moments(np.ascontiguousarray(values.T, float))[1:]


def _matching(values: np.ndarray, home_means: np.ndarray, home_spreads: np.ndarray, varies: np.ndarray) -> Alignment:
    means, spreads = _moments(values)
    units = np.divide(spreads, home_spreads, out=np.zeros(len(means)), where=varies & (home_spreads > 0))
    unbounded = np.full(len(means), np.inf)
    return Alignment(means - home_means * units, units, -unbounded, unbounded)


def _bound(values: np.ndarray, share_below: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """Each marker's quantile, as a weighted mean of the values near it, which is steadier and is no patient's value."""
    ordered, counts = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0), 1)
    share = share_below.clip(_THINNEST_TAIL, 1 - _THINNEST_TAIL)
    places = np.minimum(np.arange(len(values) + 1)[:, None] / counts, 1)
    weights = np.diff(ndtr((places - share) / np.sqrt(share * (1 - share) / counts)), axis=0)
    quantiles = (weights * np.nan_to_num(ordered)).sum(axis=0) / weights.sum(axis=0)
    return np.where(share == share_below, quantiles, otherwise)
