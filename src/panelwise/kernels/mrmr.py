"""Minimum redundancy, maximum relevance (Ding and Peng 2005)."""

import numpy as np

from panelwise.kernels._jit import dot, jit

PAPERS_FLOOR = 0.001
_TIE = 1 + 1e-11  # scores that differ by rounding alone go to the first column


@jit
def _mean_and_norm(column: np.ndarray) -> tuple[float, float]:
    """The mean, and the root of the sum of squared deviations from it."""
    mean = 0.0
    squares = 0.0
    for i in range(len(column)):
        mean += column[i]
    mean /= len(column)
    for i in range(len(column)):
        squares += (column[i] - mean) ** 2
    return mean, np.sqrt(squares)


@jit
def mrmr_quotient(columns: np.ndarray, relevance: np.ndarray, picks: int, floor: float) -> np.ndarray:
    """Pick by relevance over the mean absolute correlation with earlier picks, each raised to at least `floor`.

    Only features of positive relevance are eligible. For speed, a feature's correlations are computed only while
    it could still win if the rest of them were at the floor. After two or three picks, few features can.
    """
    p, n = columns.shape
    picked = np.zeros(picks, np.int64)
    units = np.zeros((picks, n))
    redundancy = np.zeros(p)
    norms = np.zeros(p)
    compared = np.zeros(p, np.int64)  # with how many picks; -1 once picked
    for count in range(picks):
        best = -1
        best_score = -1.0
        for j in range(p):
            if compared[j] < 0 or not relevance[j] > 0:
                continue
            score = relevance[j]
            if count:
                while score * count > best_score * (redundancy[j] + floor * (count - compared[j])):
                    if compared[j] == count:
                        break
                    if norms[j] == 0:
                        norms[j] = _mean_and_norm(columns[j])[1]
                    redundancy[j] += max(abs(dot(columns[j], units[compared[j]], n)) / norms[j], floor)
                    compared[j] += 1
                if compared[j] < count:
                    continue
                is_copy = redundancy[j] * _TIE > count
                score = 0.0 if is_copy else score * count / redundancy[j]
            if score > best_score * _TIE:
                best = j
                best_score = score
        if best < 0:
            return picked[:count]
        picked[count] = best
        compared[best] = -1
        mean, norm = _mean_and_norm(columns[best])
        for i in range(n):
            units[count, i] = (columns[best, i] - mean) / norm
    return picked


def three_levels(X: np.ndarray) -> np.ndarray:
    """Code each value as low, middle or high: beyond half a standard deviation from its feature's mean, or not."""
    centred = X - X.mean(axis=0)
    half = X.std(axis=0) / 2
    return (centred > half).astype(np.int8) - (centred < -half) + 1


def mutual_information(levels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """In nats, between each column of `levels` (coded 0, 1, 2) and `labels`."""
    information = np.zeros(levels.shape[1])
    for level in range(3):
        at_level = levels == level
        marginal = at_level.mean(axis=0)
        for label in np.unique(labels):
            in_class = labels == label
            joint = at_level[in_class].sum(axis=0) / len(labels)
            seen = joint > 0
            information[seen] += joint[seen] * np.log(joint[seen] / (marginal[seen] * in_class.mean()))
    return information


def mrmr_difference(X: np.ndarray, labels: np.ndarray, picks: int) -> np.ndarray:
    """Pick by mutual information with the labels, minus the mean mutual information with earlier picks."""
    levels = three_levels(X)
    relevance = mutual_information(levels, labels)
    relevance[np.ptp(levels, axis=0) == 0] = -np.inf
    redundancy = np.zeros(X.shape[1])
    picked: list[int] = []
    while len(picked) < picks and np.isfinite(relevance).any():
        picked.append(int(np.argmax(np.round(relevance - redundancy / max(len(picked), 1), 12))))
        relevance[picked[-1]] = -np.inf
        redundancy += mutual_information(levels, levels[:, picked[-1]])
    return np.array(picked, dtype=np.int64)
