"""Forward selection from each feature's effect and the correlations between features."""

import numpy as np

from panelwise.kernels._jit import jit


@jit
def forward_search(
    units: np.ndarray, effects: np.ndarray, trust: float, count: int, same: float
) -> tuple[np.ndarray, np.ndarray]:
    """Add, one at a time, the feature that most raises d' C⁻¹ d. Returns the picks and what each added.

    `units` has a centred row of length 1 for each feature, and `effects` (d) a row for each response. C is the
    features' correlation matrix, with all but its diagonal multiplied by `trust`. A feature adds nothing to a response
    if its weight would oppose its own effect, and is passed over if it correlates `same` or more with a pick.
    """
    n_features = len(units)
    count = min(count, n_features)
    unexplained, own_variances = effects.copy(), np.ones(n_features)
    cholesky = np.zeros((count, n_features))
    is_open = np.ones(n_features, np.bool_)
    picks, gains = np.zeros(count, np.int64), np.zeros(count)
    tie_breaks = 1e-9 * (effects**2).sum(axis=0)
    for step in range(count):
        offers = (unexplained**2 * (unexplained * effects > 0)).sum(axis=0) / own_variances
        pick = np.argmax(np.where(is_open, offers + tie_breaks, -1.0))
        if not is_open[pick]:
            return picks[:step], gains[:step]
        picks[step], gains[step] = pick, offers[pick]

        correlations = units @ units[pick]
        is_open &= np.abs(correlations) < same
        is_open[pick] = False
        shared = trust * correlations
        for earlier in range(step):
            shared -= cholesky[earlier, pick] * cholesky[earlier]
        spread = np.sqrt(own_variances[pick])
        cholesky[step] = shared / spread
        unexplained -= np.outer(unexplained[:, pick] / spread, cholesky[step])
        own_variances -= cholesky[step] ** 2
    return picks, gains
