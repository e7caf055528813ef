"""Turn values into z-scores, with bounds so that one wild reading cannot decide a score."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelwise.kernels.scaling import moments, z_scores
from panelwise.preprocessing.step import Block, Samples, Step

_MARGIN = 3.0  # standard deviations that the bounds leave beyond any training value


@dataclass(frozen=True)
class Standardise(Step):
    """An unknown value gets the mean."""

    means: np.ndarray
    spreads: np.ndarray  # 0 for a feature that is constant or was dropped
    lows: np.ndarray
    highs: np.ndarray
    takes_z_scores: bool = True  # the papers' protocol leaves the values as they are

    @classmethod
    def learn(cls, block: Block) -> Self:
        filled, clip = block.learned["gaps"], block.asked.clip
        _, means, spreads = moments(block.values)
        reach = clip * spreads if np.isfinite(clip) else np.inf
        lows = np.minimum(means - reach, filled.floors - _MARGIN * spreads)
        highs = np.maximum(means + reach, filled.ceilings + _MARGIN * spreads)
        if block.common_limits is not None:
            lower, upper = block.common_limits
            lows, highs = np.where(np.isinf(lower), lows, lower), np.where(np.isinf(upper), highs, upper)
        spreads = spreads * filled.kept
        if block.asked.standardise:
            z_scores(block.values, means, spreads, clip)
        else:
            np.copyto(block.values, means[:, None], where=np.isnan(block.values))
            block.values[~filled.kept] = 0
        return cls(means, spreads, lows, highs, block.asked.standardise)

    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        means, spreads = self.means[features, None], self.spreads[features, None]
        values = values.clip(self.lows[features, None], self.highs[features, None])
        values = np.where(np.isnan(values), means, values)
        return (values - means) / np.where(spreads > 0, spreads, np.inf) if self.takes_z_scores else values

    def term(self, inner: str, feature: int) -> str:
        """The means and spreads go into the formula's coefficients."""
        return inner
