"""Features that say little alone, but clearly add to the strongest ones, as a ratio's denominator does."""

import numpy as np
from scipy.special import fdtri

from panelwise.kernels.relevance import explained_ratios, top
from panelwise.kernels.ridge import residuals
from panelwise.selection.base import best_first

_FEWEST_PATIENTS = 20
_MOST_PARTNERS = 32


def hidden_partners(
    X: np.ndarray, responses: np.ndarray, n_patients: int, has_effect: np.ndarray | bool = True
) -> np.ndarray:
    """Those that explain what the strongest three leave, beyond chance in a table of this width. The clearest first.

    Only a feature that `has_effect` counts among the strongest. In a narrow table a partner is often second or third
    by luck, and would hide itself.
    """
    p = X.shape[1]
    if n_patients < _FEWEST_PATIENTS:
        return np.zeros(0, np.int64)
    strongest = top(explained_ratios(X, responses)[0] * has_effect, min(3, p // 4 + 1))
    rest = residuals(responses, X[:, strongest])
    ratios, k = explained_ratios(X, rest)[0], responses.shape[1]
    freedom = max(n_patients - k - 1, 1)
    beyond_chance = fdtri(k, freedom, 1 - 0.05 / p) * k / freedom
    return best_first(ratios * (ratios > beyond_chance))[:_MOST_PARTNERS]
