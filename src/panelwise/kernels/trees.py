"""Trees that are stored as plain arrays."""

import numpy as np

from panelwise.kernels._jit import jit


@jit
def forest_means(
    X: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    """The mean leaf value over the trees. A node's children count from its tree's root; a leaf has -1."""
    means = np.zeros((len(X), values.shape[1]))
    for root in roots:
        for i in range(len(X)):
            node = root
            while children[node, 0] >= 0:
                node = root + children[node, 1 if X[i, features[node]] > thresholds[node] else 0]
            for k in range(values.shape[1]):
                means[i, k] += values[node, k]
    return means / len(roots)
