"""Trees grown depth first, until each leaf is pure or cannot be split."""

from typing import NamedTuple

import numpy as np

from panelwise.kernels._jit import exact_jit, exact_step
from panelwise.kernels.forest.draws import Urn, draw_features, refill
from panelwise.kernels.forest.ordering import Ranked, value_of
from panelwise.kernels.forest.splits import Bag, gini, split_classes, split_numbers, sum_before
from panelwise.kernels.forest.tied_sort import swap

_EPS = float(np.finfo(float).eps)
_NO_CHILD, _NO_SPLIT = -1, -2
_WAITING = np.dtype(
    [(name, np.int64) for name in ("start", "end", "parent", "side", "n_constant")] + [("impurity", float)]
)


class Nodes(NamedTuple):
    children: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray


@exact_step
def _sums(bag: Bag, y: np.ndarray, members: np.ndarray, totals: np.ndarray) -> tuple[float, float]:
    """Fill in `totals`, and return the members' weight and their outcomes' sum of squares."""
    weight = squares = 0.0
    for k in range(len(totals)):
        totals[k] = 0
    for sample in members:
        totals[bag.columns[sample]] += bag.amounts[sample]
        weight += bag.weights[sample]
        squares += bag.amounts[sample] * y[sample]
    return weight, squares


@exact_step
def _variance(total: float, squares: float, weight: float) -> float:
    return squares / weight - (total / weight) * (total / weight)


@exact_step
def _partition(table: Ranked, feature: int, threshold: float, members: np.ndarray) -> int:
    """Move those above the threshold to the back, and count the others."""
    n_left = 0
    for n_seen in range(len(members)):
        if value_of(table, feature, members[n_left]) > threshold:
            swap(members, n_left, len(members) - 1 - (n_seen - n_left))
        else:
            n_left += 1
    return n_left


@exact_step
def _wait(entry: np.void, start: int, end: int, parent: int, side: int, n_constant: int, impurity: float) -> None:
    entry["start"], entry["end"], entry["parent"], entry["side"] = start, end, parent, side
    entry["n_constant"], entry["impurity"] = n_constant, impurity


@exact_jit
def _grow(
    table: Ranked,
    y: np.ndarray,
    has_classes: bool,
    n_tried: int,
    draws: np.ndarray,
    seeds: np.ndarray,
    scratch: tuple[Bag, Urn, np.ndarray, np.ndarray],
    nodes: Nodes,
    roots: np.ndarray,
) -> int:
    """Fill in `nodes` and `roots`, and return the number of nodes."""
    bag, urn, in_bag, waiting = scratch
    n_nodes = 0
    for tree in range(len(seeds)):
        refill(urn, seeds[tree])
        roots[tree], n_in_bag = n_nodes, 0
        for sample in range(len(y)):
            bag.weights[sample], bag.amounts[sample] = draws[tree, sample], draws[tree, sample] * y[sample]
            in_bag[n_in_bag] = sample
            n_in_bag += draws[tree, sample] > 0
        weight, squares = _sums(bag, y, in_bag[:n_in_bag], bag.left)
        impurity = gini(bag, weight, weight)[0] if has_classes else _variance(bag.left[0], squares, weight)
        _wait(waiting[0], 0, n_in_bag, -1, 0, 0, impurity)
        n_waiting = 1
        while n_waiting:
            n_waiting, node, n_nodes = n_waiting - 1, n_nodes, n_nodes + 1
            own = waiting[n_waiting]
            start, end, impurity = own["start"], own["end"], own["impurity"]
            if own["parent"] >= 0:
                nodes.children[own["parent"], own["side"]] = node - roots[tree]
            members = in_bag[start:end]
            weight, squares = _sums(bag, y, members, bag.totals)
            for k in range(len(bag.totals)):
                nodes.values[node, k] = bag.totals[k] / weight
            nodes.children[node, 0] = nodes.children[node, 1] = _NO_CHILD
            nodes.features[node] = nodes.thresholds[node] = _NO_SPLIT
            if len(members) < 2 or impurity <= _EPS:
                continue

            n_drawn, n_constant = draw_features(urn, table, members, n_tried, own["n_constant"])
            if has_classes:
                feature, threshold = split_classes(table, bag, urn.drawn[:n_drawn], members, weight)
            else:
                feature, threshold = split_numbers(table, bag, urn.drawn[:n_drawn], members, weight, squares)
            if feature < 0:
                continue

            n_left = _partition(table, feature, threshold, members)
            left_weight, left_squares = _sums(bag, y, members[:n_left], bag.left)
            if has_classes:
                left, right = gini(bag, weight, left_weight)
            else:
                left_total = sum_before(bag, members, n_left, 0, 0.0)
                left = _variance(left_total, left_squares, left_weight)
                right = _variance(bag.totals[0] - left_total, squares - left_squares, weight - left_weight)
            gain = impurity - (weight - left_weight) / weight * right - left_weight / weight * left
            if weight / len(y) * gain + _EPS < 0:  # a useless split, which rounding made look harmful
                continue
            nodes.features[node], nodes.thresholds[node] = feature, threshold
            _wait(waiting[n_waiting], start + n_left, end, node, 1, n_constant, right)
            _wait(waiting[n_waiting + 1], start, start + n_left, node, 0, n_constant, left)
            n_waiting += 2
    return n_nodes


def grow_forest(
    X: np.ndarray, y: np.ndarray, has_classes: bool, n_tried: int, draws: np.ndarray, seeds: np.ndarray
) -> dict[str, np.ndarray]:
    """The arrays that `forest_means` scores. Each node tries `n_tried` features.

    `draws` has a row for each tree, with how often it drew each sample. `seeds` start the trees' draws of features.
    """
    n, table = len(y), Ranked.of(X)
    # A class counts as the number 1 in a column of its own.
    outcomes, columns = (np.ones(n), y.astype(np.uint32)) if has_classes else (y.astype(float), np.zeros(n, np.uint32))
    width, most = int(columns.max()) + 1, 2 * np.count_nonzero(draws)
    (weights, amounts, excess), (totals, left) = np.zeros((3, n)), np.zeros((2, width))
    bag = Bag(weights, amounts, columns, totals, left, excess, np.empty(n, np.uint32))
    scratch = bag, Urn.of(X.shape[1]), np.empty(n, np.uint32), np.empty(n + 1, _WAITING)
    nodes = Nodes(np.empty((most, 2), np.int64), np.empty(most, np.int64), np.empty(most), np.empty((most, width)))
    roots = np.empty(len(seeds), np.int64)
    n_nodes = _grow(table, outcomes, has_classes, n_tried, draws, seeds, scratch, nodes, roots)
    return {"roots": roots} | {name: array[:n_nodes].copy() for name, array in nodes._asdict().items()}
