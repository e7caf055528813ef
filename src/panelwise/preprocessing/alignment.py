"""Markers' levels and spreads in another laboratory, learned so that its mix of cases does not pass for a shift."""

from dataclasses import dataclass

import numpy as np

from panelwise.kernels.scaling import moments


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

    def mixed(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each marker's mean and spread in a cohort at home that has these shares of the strata."""
        mean = shares @ self.means
        return mean, np.sqrt(shares @ (self.spreads**2 + (self.means - mean) ** 2))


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


def align_to_mix(values: np.ndarray, home: Profile, shares: np.ndarray) -> Alignment:
    """Give a new cohort the means and spreads that a cohort with the same mix of strata would have at home.

    `values` has a row for each new sample and a column for each marker, on any scale that is linear in the model's,
    with NaN for a gap. `shares` is each stratum's share of them: ``[1 - prevalence, prevalence]`` for two classes.
    No sample's own outcome is used.
    """
    _, means, spreads = moments(np.ascontiguousarray(values.T, float))
    home_means, home_spreads = home.mixed(np.asarray(shares, float))
    units = np.divide(spreads, home_spreads, out=np.zeros(len(means)), where=home_spreads > 0)
    unbounded = np.full(len(means), np.inf)
    return Alignment(means - home_means * units, units, -unbounded, unbounded)
