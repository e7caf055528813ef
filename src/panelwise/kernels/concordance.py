"""Weighted concordance, for many resamples at once. The AUC is a special case of it."""

import numpy as np

from panelwise.kernels._jit import jit


@jit
def _count_concordant(
    ranks: np.ndarray, times: np.ndarray, events: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Add the weight of the concordant pairs to `out`, for each resample.

    Samples come longest time first. A Fenwick tree, indexed by the rank of the score, sums the weights of those seen
    so far, who all outlive the current one.
    """
    n, resamples = weights.shape
    tree = np.zeros((n + 1, resamples), np.float32)
    start = 0
    while start < n:
        end = start
        while end < n and times[end] == times[start] and events[end] == events[start]:
            end += 1
        for i in range(start, end if events[start] and start else start):
            # A tie counts one half, so average the weight of lower scores and that of lower or equal scores.
            for node in (ranks[i] - 1, ranks[i]):
                while node > 0:
                    below = tree[node]
                    weight = weights[i]
                    for b in range(resamples):
                        out[b] += 0.5 * weight[b] * below[b]
                    node -= node & -node
        for i in range(start, end if end < n else start):
            node = ranks[i]
            while node < len(tree):
                sums = tree[node]
                weight = weights[i]
                for b in range(resamples):
                    sums[b] += weight[b]
                node += node & -node
        start = end


def concordance(
    risks: np.ndarray, times: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the pairs in which the earlier event has the higher risk, and of all comparable pairs.

    As in Harrell's C, two events at one time are not comparable, and a sample censored at the time of an event
    outlives it.

    Parameters
    ----------
    risks : array of shape (n, candidates)
    times, events : arrays of shape (n,)
    weights : array of shape (resamples, n)

    Returns
    -------
    Arrays of shapes (resamples, candidates) and (resamples, 1).
    """
    order = np.lexsort((events, -times))
    times = times[order].astype(float)
    events = events[order].astype(bool)
    weights = np.ascontiguousarray(weights.T[order], dtype=np.float32)
    # An extra candidate with all scores tied counts every comparable pair as one half, which gives the denominator.
    scores = np.vstack([risks[order].T, np.zeros(len(order))])
    counts = np.zeros((len(scores), weights.shape[1]))
    for score, count in zip(scores, counts, strict=True):
        _count_concordant(np.searchsorted(np.sort(score), score) + 1, times, events, weights, count)
    return counts[:-1].T, 2 * counts[-1:].T
