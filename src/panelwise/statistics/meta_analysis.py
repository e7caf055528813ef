"""Random-effects meta-analysis (DerSimonian and Laird 1986)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc


@dataclass(frozen=True)
class Pooled:
    mean: float
    variance: float  # of the mean
    between: float  # τ²: the variance of the studies' true values
    i_squared: float  # the share of the studies' differences that is more than chance
    p_value: float  # of Cochran's Q, which tests whether all share one true value


def pool(values: np.ndarray, variances: np.ndarray) -> Pooled:
    """From each study's value and its sampling variance. One study has no heterogeneity to measure."""
    if len(values) == 1:
        return Pooled(float(values[0]), float(variances[0]), 0.0, np.nan, np.nan)
    weights, freedom = 1 / variances, len(values) - 1
    q = float(weights @ (values - np.average(values, weights=weights)) ** 2)
    between = max(q - freedom, 0) / float(weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (variances + between)
    return Pooled(
        mean=float(np.average(values, weights=weights)),
        variance=float(1 / weights.sum()),
        between=between,
        i_squared=max(q - freedom, 0) / max(q, 1e-300),
        p_value=float(chdtrc(freedom, q)),
    )
