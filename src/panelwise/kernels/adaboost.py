"""Real AdaBoost on decision stumps, SAMME.R (Zhu et al. 2009), which scikit-learn no longer has."""

from typing import Any

import numpy as np

from panelwise.kernels._jit import jit
from panelwise.kernels.forest.ordering import sorted_columns

_EPS = float(np.finfo(float).eps)


@jit
def _may_gain(order: np.ndarray, centred: np.ndarray, weights: np.ndarray, total: float, gain: float) -> bool:
    """A quick screen: whether any split along `order` could lower the impurity by `gain`. It has no branches.

    The gain is a sum over the classes, so at least one class must contribute `gain / classes`. With two classes the
    contributions are equal, so only one is checked.
    """
    share = 0.999 * gain / len(centred) / total
    hits = 0
    for k in range(1 if len(centred) == 2 else len(centred)):
        own = centred[k]
        excess = 0.0
        left = 0.0
        for i in range(len(order) - 1):
            excess += own[order[i]]
            left += weights[order[i]]
            hits += excess * excess >= share * left * (total - left)
    return hits > 0


@jit
def _best_split(
    values: np.ndarray, order: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> tuple[int, int]:
    """The feature, and the last position on the left, of the split with the least weighted Gini impurity."""
    best = -1.0
    feature = -1
    position = 0
    left = np.zeros(len(totals))
    total = 0.0
    for k in range(len(totals)):
        total += totals[k]
    centred = np.zeros((len(totals), len(labels)))
    unsplit = 0.0
    for k in range(len(totals)):
        unsplit += totals[k] ** 2 / total
        for i in range(len(labels)):
            centred[k, i] = weights[i] * ((labels[i] == k) - totals[k] / total)
    for j in range(len(values)):
        if not _may_gain(order[j], centred, weights, total, best - unsplit):
            continue
        left_weight = 0.0
        for k in range(len(totals)):
            left[k] = 0.0
        for i in range(values.shape[1] - 1):
            sample = order[j, i]
            left[labels[sample]] += weights[sample]
            left_weight += weights[sample]
            # Between two samples of one class the impurity is concave, so it has no minimum there.
            if values[j, i + 1] <= values[j, i] + 1e-7 or (
                labels[order[j, i + 1]] == labels[sample]
                and 0 < i < values.shape[1] - 2
                and values[j, i] > values[j, i - 1] + 1e-7
                and values[j, i + 2] > values[j, i + 1] + 1e-7
            ):
                continue
            left_squares = 0.0
            right_squares = 0.0
            for k in range(len(totals)):
                left_squares += left[k] ** 2
                right_squares += (totals[k] - left[k]) ** 2
            purity = left_squares / left_weight + right_squares / max(total - left_weight, _EPS)
            if purity > best * (1 + 1e-13):
                best = purity
                feature = j
                position = i
    return feature, position


@jit
def _boost(
    values: np.ndarray, order: np.ndarray, labels: np.ndarray, n_classes: int, rounds: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`values` has each feature's values sorted, and `order` the samples that they belong to."""
    n = len(labels)
    features = np.zeros(rounds, np.int64)
    thresholds = np.zeros(rounds)
    leaves = np.zeros((rounds, 2, n_classes))
    weights = np.zeros(n) + 1 / n
    for stump in range(rounds):
        totals = np.zeros(n_classes)
        for i in range(n):
            weights[i] = max(weights[i], _EPS)
            totals[labels[i]] += weights[i]
        feature, position = _best_split(values, order, labels, weights, totals)
        if feature < 0:
            feature = 0
            position = n - 1
            thresholds[stump] = 1e300
        else:
            thresholds[stump] = (
                np.float64(values[feature, position]) / 2 + np.float64(values[feature, position + 1]) / 2
            )
        features[stump] = feature

        mistakes = 0.0
        total = 0.0
        for side in range(2):
            samples: Any = order[feature, : position + 1] if side == 0 else order[feature, position + 1 :]
            leaf = leaves[stump, side]
            mass = _EPS**2
            heaviest = 0.0
            mean_log = 0.0
            for sample in samples:
                leaf[labels[sample]] += weights[sample]
                mass += weights[sample]
            for k in range(n_classes):
                mistakes += leaf[k]
                heaviest = max(heaviest, leaf[k])
                leaf[k] = np.log(max(leaf[k] / mass, _EPS))
                mean_log += leaf[k] / n_classes
            mistakes -= heaviest
            for k in range(n_classes):
                leaf[k] -= mean_log
            for sample in samples:
                weights[sample] *= np.exp(-leaf[labels[sample]])
                total += weights[sample]
        if mistakes <= 0:
            return features[: stump + 1], thresholds[: stump + 1], leaves[: stump + 1]
        for i in range(n):
            weights[i] /= total
    return features, thresholds, leaves


def samme_r(
    X: np.ndarray, labels: np.ndarray, n_classes: int, rounds: int = 50
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each stump's feature and threshold, and the centred log probabilities of its two leaves."""
    values, order = sorted_columns(X)
    return _boost(values, order, labels.astype(np.int64), n_classes, rounds)


def stump_scores(X: np.ndarray, features: np.ndarray, thresholds: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """Class scores whose softmax is the ensemble's probability."""
    sides = (X[:, features].astype(np.float32) > thresholds).astype(int)
    return leaves[np.arange(len(features)), sides].mean(axis=1)
