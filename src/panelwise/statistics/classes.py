"""Metrics of predicted classes and their probabilities, computed once for each row of `weights`.

A row of `weights` is one bootstrap: how often each sample was drawn.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from panelwise.kernels.logistic import logistic_line
from panelwise.statistics.intervals import Resampled
from panelwise.statistics.ratios import divide


def indicators(y: np.ndarray, n_classes: int) -> np.ndarray:
    return (y[:, None] == np.arange(n_classes)).astype(float)


def balanced_size(y: np.ndarray, n_classes: int) -> float:
    """The size of an equally informative balanced cohort: the number of classes times their harmonic mean size."""
    return n_classes**2 / float((1 / np.maximum(np.bincount(y, minlength=n_classes), 1)).sum())


def confusion_counts(y: np.ndarray, called: np.ndarray, n_classes: int, weights: np.ndarray) -> np.ndarray:
    """Shape (resamples, observed, called)."""
    return (weights @ indicators(y * n_classes + called, n_classes**2)).reshape(-1, n_classes, n_classes)


def call_metrics(y: np.ndarray, called: np.ndarray, levels: Sequence[str], weights: np.ndarray) -> dict[str, Resampled]:
    """The metrics that need only the predicted classes."""
    table = confusion_counts(y, called, len(levels), weights)
    n_observed = table.sum(axis=2)
    n_called = table.sum(axis=1)
    n_right = np.einsum("bkk->bk", table)
    total = table.sum(axis=(1, 2))
    covariance = n_right.sum(axis=1) * total - (n_observed * n_called).sum(axis=1)
    variances = (total**2 - (n_observed**2).sum(axis=1)) * (total**2 - (n_called**2).sum(axis=1))
    recalls = divide(n_right, n_observed)
    precisions = divide(n_right, n_called)
    size = balanced_size(y, len(levels))
    metrics = {
        "accuracy": Resampled(n_right.sum(axis=1) / total, "share", len(y)),
        "balanced accuracy": Resampled(np.nansum(recalls, axis=1) / (n_observed > 0).sum(axis=1), "share", size),
        "MCC": Resampled(np.nan_to_num(divide(covariance, np.sqrt(variances))), "correlation", size),
    }
    if len(levels) == 2:
        names = [(1, "sensitivity", "PPV"), (0, "specificity", "NPV")]
    else:
        names = [(code, f"sensitivity: {level}", f"PPV: {level}") for code, level in enumerate(levels)]
    metrics |= {name: Resampled(recalls[:, code], "share", (y == code).sum()) for code, name, _ in names}
    return metrics | {name: Resampled(precisions[:, code], "share", (called == code).sum()) for code, _, name in names}


def brier_score(observed: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> Resampled:
    """`observed` has a 0 or 1 for each probability."""
    errors = ((probabilities - observed) ** 2).sum(axis=1)
    return Resampled(weights @ errors / weights.sum(axis=1), "positive")


def average_precision(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> Resampled:
    order = np.argsort(-probabilities)
    cuts = np.flatnonzero(np.diff(probabilities[order], append=-1))
    n_found = (weights * y)[:, order].cumsum(axis=1)[:, cuts]
    n_flagged = weights[:, order].cumsum(axis=1)[:, cuts]
    summed = (np.diff(n_found, prepend=0) * n_found / np.maximum(n_flagged, 1e-9)).sum(axis=1)
    return Resampled(divide(summed, n_found[:, -1]), "share", y.sum())


def calibration_metrics(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, Resampled]:
    log_odds = logit(probabilities.clip(1e-6, 1 - 1e-6))
    # If the classes do not overlap, the fitted slope is infinite.
    do_overlap = 0 < y.mean() < 1 and log_odds[y == 0].max() > log_odds[y == 1].min()
    slopes = logistic_line(log_odds, y, weights)[0] if do_overlap else np.full(len(weights), np.nan)
    return {
        "calibration slope": Resampled(slopes, "real"),
        "observed less predicted rate": Resampled(weights @ (y - probabilities) / weights.sum(axis=1), "real"),
    }
