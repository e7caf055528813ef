"""Metrics are kept as a numerator and a denominator, so that folds and repeats can be pooled."""

import numpy as np

Ratio = tuple[np.ndarray, np.ndarray]


def divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
