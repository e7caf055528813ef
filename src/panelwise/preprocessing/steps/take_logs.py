"""Take logs of a layer that is on a linear scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelwise.preprocessing import scales
from panelwise.preprocessing.step import Block, Samples, Step

# A count's scale bends from straight to logarithmic only at this many reads in a shallow sample. Below that, the mean
# of a log depends on the depth.
_STRAIGHT_READS = 20


@dataclass(frozen=True)
class TakeLogs(Step):
    cofactors: np.ndarray  # 0 for log2, positive for the arcsinh, NaN for neither; see `scales.log_scale`

    @classmethod
    def learn(cls, block: Block) -> Self:
        plan = block.plan
        if not plan.logs:
            return cls(np.full(len(block.values), np.nan))
        cofactors = scales.cofactors_for(block.values)
        if plan.is_tied and plan.shallow_read:
            cofactors = np.maximum(cofactors, _STRAIGHT_READS * plan.shallow_read)
        scales.log_scale(block.values, cofactors)
        return cls(cofactors)

    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        cofactors = self.cofactors[features]
        if np.isnan(cofactors).all():
            return values
        # A zero where training saw none was not detected.
        is_undetected = (values <= 0) & (cofactors[:, None] == 0)
        return np.where(is_undetected, -np.inf, scales.log_scale(values, cofactors))

    def term(self, inner: str, feature: int) -> str:
        cofactor = self.cofactors[feature]
        if np.isnan(cofactor):
            return inner
        if cofactor > 0:
            return f"asinh({inner} / {cofactor:.8g}) / ln 2"
        return f"log2{inner}" if inner.startswith("(") and inner.endswith(")") else f"log2({inner})"
