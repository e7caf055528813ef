"""The best split of a node: by the Gini impurity for classes, and by the squared error for a number.

A split is a feature and a threshold, and the feature is -1 where there is none. Of equal splits the first is taken.
"""

from typing import NamedTuple

import numpy as np

from panelwise.kernels._jit import exact_step
from panelwise.kernels.forest.ordering import CLOSE, Ranked, rising_ranks, sort_by_each, value_of

_ROUNDING = 1e-11  # of a node's sum of squares: far more than another order of adding can change a merit by


class Bag(NamedTuple):
    """One tree's bootstrap sample."""

    weights: np.ndarray  # how often each sample was drawn
    amounts: np.ndarray  # what a sample adds to its column of `totals`: its weight, times its outcome if a number
    columns: np.ndarray  # each sample's class; 0 for a number
    totals: np.ndarray  # of the node that is being split
    left: np.ndarray  # scratch, like `totals`
    excess: np.ndarray  # scratch, like `amounts`
    found: np.ndarray  # scratch, for ranks


@exact_step
def _halfway(low: float, high: float) -> float:
    return np.float64(low) / 2 + np.float64(high) / 2


@exact_step
def gini(bag: Bag, weight: float, left_weight: float) -> tuple[float, float]:
    """The impurity of each side, where `bag.left` holds the weight of each class on the left."""
    left = right = 0.0
    for k in range(len(bag.totals)):
        left += bag.left[k] * bag.left[k]
        right += (bag.totals[k] - bag.left[k]) * (bag.totals[k] - bag.left[k])
    return 1 - left / (left_weight * left_weight), 1 - right / ((weight - left_weight) * (weight - left_weight))


@exact_step
def split_classes(
    table: Ranked, bag: Bag, features: np.ndarray, members: np.ndarray, weight: float
) -> tuple[int, float]:
    """Weights are whole numbers, so the order of tied samples changes no sum."""
    least, chosen, threshold = np.inf, -1, 0.0
    for feature in features:
        values, samples = table.values[feature], table.samples[feature]
        rising_ranks(table.ranks[feature], members, table.bits, bag.found)
        left_weight = 0.0
        for k in range(len(bag.left)):
            bag.left[k] = 0
        for i in range(len(members) - 1):
            sample, low, high = samples[bag.found[i]], values[bag.found[i]], values[bag.found[i + 1]]
            bag.left[bag.columns[sample]] += bag.weights[sample]
            left_weight += bag.weights[sample]
            if high > low + CLOSE:
                left, right = gini(bag, weight, left_weight)
                impurity = (weight - left_weight) * right + left_weight * left
                if impurity < least:
                    least, chosen, threshold = impurity, int(feature), _halfway(low, high)
        if least == 0:
            break
    return chosen, threshold


@exact_step
def sum_before(bag: Bag, members: np.ndarray, end: int, start: int, sum_before_start: float) -> float:
    """The amounts of `members[:end]`: added on from `start`, or taken off the total if that needs fewer steps."""
    if end - start <= len(members) - end:
        total = sum_before_start
        for i in range(start, end):
            total += bag.amounts[members[i]]
    else:
        total = bag.totals[0]
        for i in range(len(members) - 1, end - 1, -1):
            total -= bag.amounts[members[i]]
    return total


@exact_step
def _merit(left: float, left_weight: float, total: float, weight: float) -> float:
    """The node's sum of squares less the squared error that the split leaves."""
    return left * left / left_weight + (total - left) * (total - left) / (weight - left_weight)


@exact_step
def _ceiling(bag: Bag, members: np.ndarray, weight: float) -> float:
    """The most merit that any feature can reach, however it is rounded. Half of all nodes are small enough to tell."""
    if len(members) > 3:
        return np.inf
    best, total = -np.inf, bag.totals[0]
    for i in range(len(members)):
        amount, own_weight = bag.amounts[members[i]], bag.weights[members[i]]
        best = max(best, _merit(amount, own_weight, total, weight))
        if len(members) == 3:
            for others in (total - amount, bag.amounts[members[i - 1]] + bag.amounts[members[i - 2]]):
                best = max(best, _merit(others, weight - own_weight, total, weight))
    return best


@exact_step
def _may_gain(table: Ranked, bag: Bag, feature: int, members: np.ndarray, weight: float, gain: float) -> bool:
    """A quick screen, with no division: whether a split by this feature could lower the squared error by `gain`."""
    rising_ranks(table.ranks[feature], members, table.bits, bag.found)
    samples, bar = table.samples[feature], gain / weight
    excess = left_weight = 0.0
    may = False
    for i in range(len(members) - 1):
        sample = samples[bag.found[i]]
        excess += bag.excess[sample]
        left_weight += bag.weights[sample]
        may |= excess * excess >= bar * left_weight * (weight - left_weight)
    return may


@exact_step
def split_numbers(
    table: Ranked, bag: Bag, features: np.ndarray, members: np.ndarray, weight: float, squares: float
) -> tuple[int, float]:
    """Also leaves `members` as if they had been sorted by each feature in turn, which the children's sums follow."""
    total, ceiling = bag.totals[0], _ceiling(bag, members, weight)
    for sample in members:
        bag.excess[sample] = bag.amounts[sample] - bag.weights[sample] * total / weight
    unsplit = total * total / weight + _ROUNDING * squares
    best, chosen, threshold, n_sorted = -np.inf, -1, 0.0, 0
    for place in range(len(features)):
        feature = features[place]
        if not _may_gain(table, bag, feature, members, weight, best - unsplit):
            continue
        sort_by_each(table, features[n_sorted : place + 1], members, bag.found)
        n_sorted, start, left, left_weight = place + 1, 0, 0.0, 0.0
        for end in range(1, len(members)):
            low, high = value_of(table, feature, members[end - 1]), value_of(table, feature, members[end])
            left_weight += bag.weights[members[end - 1]]
            if high > low + CLOSE:
                left, start = sum_before(bag, members, end, start, left), end
                merit = _merit(left, left_weight, total, weight)
                if merit > best:
                    best, chosen, threshold = merit, int(feature), _halfway(low, high)
        if best >= ceiling:
            break
    sort_by_each(table, features[n_sorted:], members, bag.found)
    return chosen, threshold
