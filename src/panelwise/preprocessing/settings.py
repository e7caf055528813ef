"""What the preprocessing is told: the user's choices, the assays, and the training samples' outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from panelwise.kernels.relevance import explained_ratios

CLIP = 8.0  # standard deviations; one wild value must not decide a fit
# Numbers of features. Most of a targeted panel may truly rise in one group, but not most of a large table.
SMALL_TABLE, LARGE_TABLE = 20, 50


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
    # If new samples will have only some of its features, their places in the layer. Only they can measure loading.
    assayed: np.ndarray | None = None

    @property
    def width(self) -> int:
        return self.stop - self.start

    @property
    def possible_references(self) -> np.ndarray:
        """Their columns in the table."""
        return self.start + (np.arange(self.width) if self.assayed is None else self.assayed)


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

    def contrast(self, level: np.ndarray) -> np.ndarray:
        """The outcomes as one centred number a sample, which is high in the groups where `level` is."""
        centred = self.responses - self.responses.mean(axis=0)
        return centred @ (centred.T @ level)

    def leaning(self, rows: np.ndarray, level: np.ndarray) -> float:
        """The share of the rows that are higher in the groups where `level` is, less the share that are lower."""
        contrast = self.contrast(level)
        signs = np.sign((rows @ contrast / (np.abs(contrast).max() or 1)).round(6))
        return float(signs.mean())
