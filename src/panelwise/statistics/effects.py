"""The size of one marker's effect."""

import numpy as np

from panelwise.kernels.cox import RiskSets, cox_ridge


def cohens_d(values: np.ndarray, in_class: np.ndarray) -> float:
    """The standardised difference of one class from the rest."""
    if in_class.all() or not in_class.any():
        return 0.0
    own = values[in_class]
    rest = values[~in_class]
    difference = own.mean() - rest.mean()
    pooled_spread = np.sqrt((own.var() * len(own) + rest.var() * len(rest)) / max(len(values) - 2, 1))
    return float(difference / pooled_spread) if pooled_spread > 0 else np.copysign(np.inf, difference)


def hazard_ratio(values: np.ndarray, y: np.ndarray) -> float:
    """For an increase of one unit in `values`; NaN where it cannot be estimated."""
    if not np.ptp(values) or not y[:, 1].any():
        return np.nan
    (coef,), ((variance,),) = cox_ridge(values[:, None].astype(float), RiskSets(*y.T), 1e-4)
    # If all of one group's events come before the other's, the estimate is infinite. A huge variance shows that.
    return float(np.exp(coef)) if variance * values.var() < 25 else np.nan
