"""Empirical Bayes: how much of a feature's observed effect is real, judged from the effects of all features."""

import numpy as np

from panelwise.kernels._jit import jit

_BINS = 64  # the fit sees a histogram of the z-scores, so its cost does not grow with the table
_SURE = 12.0  # a z-score beyond this is not luck in a table of any size, so all such share the last bin
_EM_STEPS = 60  # short of convergence, which keeps some weight on every variance and so steadies a narrow table
# The true effects are a mixture of zero-centred normal distributions with these variances (Stephens 2017).
_TRUE_VARIANCES = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128])


@jit
def real_shares(z_scores: np.ndarray) -> np.ndarray:
    """For each z-score, the posterior mean of the true effect over the observed one. A z-score of 0 is not counted."""
    sizes = np.minimum(np.abs(z_scores), _SURE)
    width = max(sizes.max(), 1e-9) / _BINS
    counts = np.zeros(_BINS)
    for size in sizes:
        counts[min(int(size / width), _BINS - 1)] += size > 0

    centres, variances = (np.arange(_BINS) + 0.5) * width, 1 + _TRUE_VARIANCES
    likelihoods = np.exp(-np.outer(centres**2 / 2, 1 / variances)) / np.sqrt(variances)
    mixture = np.full(len(variances), 1 / len(variances))
    for _ in range(_EM_STEPS if counts.any() else 0):
        mixture *= (counts / (likelihoods @ mixture)) @ likelihoods / counts.sum()
    by_bin = likelihoods @ (mixture * _TRUE_VARIANCES / variances) / (likelihoods @ mixture)

    shares = np.empty(len(sizes))
    for feature, size in enumerate(sizes):
        place = max(size / width - 0.5, 0.0)
        below = min(int(place), _BINS - 2)
        shares[feature] = by_bin[below] + min(place - below, 1.0) * (by_bin[below + 1] - by_bin[below])
    return shares
