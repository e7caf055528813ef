"""Empirical Bayes: how much of a feature's observed effect is real, judged from the effects of all features."""

import numpy as np

from panelwise.kernels._jit import jit

_BINS = 64  # the fit sees a histogram of the z-scores, so its cost does not grow with the table
_SURELY_REAL = 12.0  # a larger z-score is not luck in a table of any size, so all such share the last bin
_EM_STEPS = 60  # short of convergence, which keeps some weight on every variance and so steadies a narrow table
# The true effects are a mixture of zero-centred normal distributions with these variances (Stephens 2017).
_TRUE_VARIANCES = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128])


@jit
def real_shares(z_scores: np.ndarray) -> np.ndarray:
    """The factor, from 0 to 1, that shrinks each z-score to the posterior mean of its true effect.

    A z-score of exactly 0 is that of a constant or dropped feature, so it is left out of the fit.
    """
    magnitudes = np.minimum(np.abs(z_scores), _SURELY_REAL)
    bin_width = max(magnitudes.max(), 1e-9) / _BINS
    counts = np.zeros(_BINS)
    for magnitude in magnitudes:
        counts[min(int(magnitude / bin_width), _BINS - 1)] += magnitude > 0

    # An observed z-score is the true effect plus noise of variance 1. EM fits the share of each variance.
    centres, variances = (np.arange(_BINS) + 0.5) * bin_width, 1 + _TRUE_VARIANCES
    likelihoods = np.exp(-np.outer(centres**2 / 2, 1 / variances)) / np.sqrt(variances)
    mixture = np.full(len(variances), 1 / len(variances))
    for _ in range(_EM_STEPS if counts.any() else 0):
        mixture *= (counts / (likelihoods @ mixture)) @ likelihoods / counts.sum()
    bin_shares = likelihoods @ (mixture * _TRUE_VARIANCES / variances) / (likelihoods @ mixture)

    # Interpolate between the centres of the bins.
    shares = np.empty(len(magnitudes))
    for feature, magnitude in enumerate(magnitudes):
        place = max(magnitude / bin_width - 0.5, 0.0)
        below = min(int(place), _BINS - 2)
        shares[feature] = bin_shares[below] + min(place - below, 1.0) * (bin_shares[below + 1] - bin_shares[below])
    return shares
