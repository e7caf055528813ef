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


@jit
def _could_be_tied(n: int, ones: int, left: int, left_ones: int) -> bool:
    """Whether a different split of this node could lower the impurity by exactly as much.

    The node has `n` samples, `ones` of them of class 1, and `left` and `left_ones` of those go left. The mirror image
    of the split does not count, since it is rounded in the same way.
    """
    excess = abs(left_ones * n - left * ones)
    product = left * (n - left)
    if excess == 0:
        return True
    if 2 * left > n:
        left = n - left
        left_ones = ones - left_ones
    for size in range(1, n // 2 + 1):
        # The gain is excess² / product, so at each size only one excess ties.
        tied_excess = round(excess * np.sqrt(size * (n - size) / product))
        if tied_excess * tied_excess * product == excess * excess * size * (n - size):
            for scaled in (size * ones + tied_excess, size * ones - tied_excess):
                possible = scaled % n == 0 and max(0, size + ones - n) <= scaled // n <= min(size, ones)
                mirrored = size == left and (scaled == left_ones * n or n in (2 * ones, 2 * size))
                if possible and not mirrored:
                    return True
    return False


@jit
def splits_are_untied(lefts: np.ndarray, sizes: np.ndarray, means: np.ndarray, shares: np.ndarray) -> bool:
    """Whether no split of a regression tree, fitted to classes coded -1 and 1, could have been tied with another.

    Also fills in `shares`, each node's share of the two classes.
    """
    for node in range(len(lefts)):
        n = sizes[node]
        left = lefts[node]
        ones = round(n * (1 + means[node]) / 2)
        shares[node, 0] = (n - ones) / n
        shares[node, 1] = ones / n
        if left >= 0 and _could_be_tied(n, ones, sizes[left], round(sizes[left] * (1 + means[left]) / 2)):
            return False
    return True
