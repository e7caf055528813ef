"""How alike the panels of different folds are."""

from collections.abc import Sequence

import numpy as np


def selection_frequencies(panels: Sequence[np.ndarray], p: int) -> np.ndarray:
    return np.bincount(np.concatenate(panels), minlength=p) / len(panels)


def nogueira_stability(panels: Sequence[np.ndarray], p: int) -> float:
    """1 for identical panels and about 0 for random ones (Nogueira et al. 2018). `p` counts all features."""
    frequencies = selection_frequencies(panels, p)
    count = len(panels)
    share = frequencies.sum() / p
    if not 0 < share < 1:
        return float(share > 0)
    return float(1 - count / (count - 1) * (frequencies * (1 - frequencies)).sum() / p / (share * (1 - share)))
