"""Forward selection from each feature's effect and the correlations between features."""

import numpy as np

from panelwise.kernels._jit import jit


@jit
def forward_search(
    unit_rows: np.ndarray, effects: np.ndarray, trust: float, count: int, copy_correlation: float
) -> tuple[np.ndarray, np.ndarray]:
    """Add, one at a time, the feature that most raises d' C⁻¹ d. Returns the picks and what each added.

    `unit_rows` is (features, samples), with each row centred and of length 1, so that the product of two rows is their
    correlation. `effects` (d) is (responses, features). C is the features' correlation matrix, with all but its
    diagonal multiplied by `trust`.

    A feature adds nothing to a response if its weight would oppose its own effect. One that correlates
    `copy_correlation` or more with a pick is never picked, so there may be fewer than `count` picks.
    """
    n_features = len(unit_rows)
    count = min(count, n_features)
    # What the picks so far leave of each feature's effect and variance.
    effects_left, variances_left = effects.copy(), np.ones(n_features)
    cholesky = np.zeros((count, n_features))
    is_available = np.ones(n_features, np.bool_)
    picks, gains = np.zeros(count, np.int64), np.zeros(count)
    tie_breaks = 1e-9 * (effects**2).sum(axis=0)  # among features that add nothing, the strongest goes first
    for step in range(count):
        keeps_its_sign = effects_left * effects > 0
        possible_gains = (effects_left**2 * keeps_its_sign).sum(axis=0) / variances_left
        pick = np.argmax(np.where(is_available, possible_gains + tie_breaks, -1.0))
        if not is_available[pick]:
            return picks[:step], gains[:step]
        picks[step], gains[step] = pick, possible_gains[pick]

        correlations = unit_rows @ unit_rows[pick]
        is_available &= np.abs(correlations) < copy_correlation
        is_available[pick] = False

        # One more row of C's Cholesky factor takes the pick out of every feature, with no matrix to invert.
        covariances_left = trust * correlations
        for earlier in range(step):
            covariances_left -= cholesky[earlier, pick] * cholesky[earlier]
        pick_sd = np.sqrt(variances_left[pick])
        cholesky[step] = covariances_left / pick_sd
        effects_left -= np.outer(effects_left[:, pick] / pick_sd, cholesky[step])
        variances_left -= cholesky[step] ** 2
    return picks, gains
