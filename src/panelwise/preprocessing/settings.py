"""What the preprocessing is told: the user's choices, the assays, and the training samples' outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from panelwise.kernels.relevance import explained_ratios

CLIP = 8.0  # standard deviations; one wild value must not decide a fit


@dataclass(frozen=True)
class Preparation:
    """What the user asked for."""

    max_missing: float | None = None
    transform: str = "auto"  # or "log2", "none"
    normalize: str = "auto"  # or "median", "total", "none"
    gaps: str = "auto"  # or "undetected", "average"
    standardise: bool = True
    clip: float = CLIP
    precision: str = "float32"


@dataclass(frozen=True)
class Layer:
    """A run of neighbouring columns from one assay, with the scale that its format states, if any."""

    start: int
    stop: int
    scale: str | None = None
    is_ct: bool = False  # so that an undetected value is high
    # Shape (2, width): each feature's stated lower and upper limit. None if no value lies beyond one.
    limits: np.ndarray | None = None

    @property
    def width(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Outcomes:
    """The outcomes of the training samples, less their batches' means."""

    responses: np.ndarray
    n_patients: int
    smallest_share: float  # of the samples, in the smallest class

    def p_values(self, rows: np.ndarray) -> np.ndarray:
        """For each row of values, the test of no tie to the outcome."""
        ratios = explained_ratios(np.asarray(rows, float).T, self.responses)[0]
        return chdtrc(max(self.responses.shape[1] - 1, 1), self.n_patients * ratios / (1 + ratios))
