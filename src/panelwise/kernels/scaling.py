"""Means, spreads and z-scores of features (rows) with missing values, in as few passes as can be."""

import numpy as np

from panelwise.kernels._jit import jit


@jit
def moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and standard deviation of each row's observed values. A constant's is exactly 0."""
    p, n = columns.shape
    counts = np.zeros(p)
    means = np.zeros(p)
    spreads = np.zeros(p)
    for j in range(p):
        count = 0.0
        total = 0.0
        squares = 0.0
        for i in range(n):
            value = columns[j, i]
            count += 0.0 if np.isnan(value) else 1.0
            total += 0.0 if np.isnan(value) else value
        mean = total / max(count, 1.0)
        for i in range(n):
            gap = columns[j, i] - mean
            squares += 0.0 if np.isnan(gap) else gap * gap
        spread = np.sqrt(squares / max(count, 1.0))
        counts[j] = count
        means[j] = mean
        spreads[j] = spread if spread > 1e-12 * abs(mean) else 0.0
    return counts, means, spreads


@jit
def z_scores(columns: np.ndarray, means: np.ndarray, spreads: np.ndarray, clip: float) -> None:
    """In place, limited to ``±clip``, with 0 for a missing value and for a feature without spread."""
    for j in range(len(columns)):
        mean = means[j]
        scale = 1 / spreads[j] if spreads[j] > 0 else 0.0
        for i in range(columns.shape[1]):
            z = (columns[j, i] - mean) * scale
            z = clip if z > clip else z
            z = -clip if z < -clip else z
            columns[j, i] = 0.0 if np.isnan(z) else z


@jit
def extremes(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest observed value of each row; inf and -inf where it has none."""
    lows = np.empty(len(columns))
    highs = np.empty(len(columns))
    for j in range(len(columns)):
        low = np.inf
        high = -np.inf
        for value in columns[j]:
            low = value if value < low else low
            high = value if value > high else high
        lows[j] = low
        highs[j] = high
    return lows, highs
