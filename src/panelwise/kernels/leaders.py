"""How often each feature is among the best by the between-to-within (BW) ratio, in subsamples of two classes."""

import numpy as np

from panelwise.kernels._jit import jit
from panelwise.kernels.relevance import bw_ratios

_WIDTH = 256  # features in a block, which stays in the processor's cache


@jit
def _best_in_each_subsample(
    columns: np.ndarray, order: np.ndarray, labels: np.ndarray, masks: np.ndarray, places: np.ndarray, best: np.ndarray
) -> None:
    """Fill each row of `places` with its subsample's best features, and `best` with their explained shares.

    For speed, a subsample's sums are the sums over all samples minus those of the few that it leaves out.
    """
    n = len(labels)
    zero = np.float32(0)
    block = np.zeros((n, _WIDTH), np.float32)
    whole = np.zeros((3, _WIDTH), np.float32)
    sums = np.zeros((3, _WIDTH), np.float32)
    shares = np.zeros(_WIDTH, np.float32)
    sums_0 = sums[0]
    sums_1 = sums[1]
    squares = sums[2]
    for start in range(0, len(order), _WIDTH):
        width = min(_WIDTH, len(order) - start)
        for j in range(width):
            column = columns[order[start + j]]
            for i in range(n):
                block[i, j] = column[i] - column[0]
        for j in range(width):
            whole[0, j] = whole[1, j] = whole[2, j] = zero
        for i in range(n):
            for j in range(width):
                whole[labels[i], j] += block[i, j]
                whole[2, j] += block[i, j] ** 2
        for b in range(len(masks)):
            for k in range(3):
                for j in range(_WIDTH):
                    sums[k, j] = whole[k, j]
            n_0 = n_1 = zero
            for i in range(n):
                if masks[b, i]:
                    n_0 = n_0 + np.float32(1 - labels[i])
                    n_1 = n_1 + np.float32(labels[i])
                    continue
                own = sums[labels[i]]
                values = block[i]
                for j in range(_WIDTH):
                    own[j] -= values[j]
                for j in range(_WIDTH):
                    squares[j] -= values[j] * values[j]
            per_0 = np.float32(1 / n_0)
            per_1 = np.float32(1 / n_1)
            per_all = np.float32(1 / (n_0 + n_1))
            weight = n_0 * n_1 * per_all
            least = best[b, -1]
            hits = 0
            for j in range(width):
                gap = sums_1[j] * per_1 - sums_0[j] * per_0
                total = squares[j] - (sums_0[j] + sums_1[j]) ** 2 * per_all
                share = weight * gap * gap / total
                shares[j] = share if total > np.float32(2e-5) * whole[2, j] else zero
                hits += shares[j] > least
            for j in range(width if hits else 0):
                if shares[j] > best[b, -1]:
                    place = best.shape[1] - 1
                    while place and best[b, place - 1] < shares[j]:
                        best[b, place] = best[b, place - 1]
                        places[b, place] = places[b, place - 1]
                        place -= 1
                    best[b, place] = shares[j]
                    places[b, place] = order[start + j]


def times_in_top(X: np.ndarray, labels: np.ndarray, masks: np.ndarray, count: int) -> np.ndarray:
    """For each feature, the number of subsamples (rows of `masks`) in which it is among the `count` best."""
    # With the likeliest features first, the rest seldom enter a list.
    overall = bw_ratios(X, labels)[0]
    order = np.argsort(overall < np.quantile(overall, 0.96), kind="stable")
    places = np.zeros((len(masks), count), np.int64)
    best = np.zeros((len(masks), count), np.float32)
    _best_in_each_subsample(
        np.ascontiguousarray(X.T, dtype=np.float32), order, labels.astype(np.int64), masks, places, best
    )
    return np.bincount(places[best > 0], minlength=X.shape[1])
