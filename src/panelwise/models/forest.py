"""scikit-learn's default forest with seed 0, grown through its tree classes to spare the checks on every tree."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from panelwise.kernels.trees import splits_are_untied
from panelwise.models.frozen import Model

_FEW = 200  # samples up to which the classifier's check of its labels costs more than growing a tree


@lru_cache(maxsize=16)
def _bootstraps(n: int) -> list[tuple[int, np.ndarray]]:
    """The seed and the rows of each tree."""
    seeds = np.random.RandomState(0).randint(np.iinfo(np.int32).max, size=100)
    return [(seed, np.random.RandomState(seed).randint(0, n, n)) for seed in seeds]


def _grown(grower: Any, seed: int, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> Any:
    grower.random_state.seed(seed)
    return grower.fit(X, y, weights, check_input=False).tree_


def _joined(trees: Sequence[Any], values: Sequence[np.ndarray]) -> Model:
    def joined(attribute: str) -> np.ndarray:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    arrays = {
        "roots": np.cumsum([0] + [len(value) for value in values[:-1]]),
        "children": np.column_stack([joined("children_left"), joined("children_right")]),
        "features": joined("feature"),
        "thresholds": joined("threshold"),
        "values": np.concatenate(values),
    }
    return Model("forest", arrays)


def regression_forest(X: np.ndarray, y: np.ndarray) -> Model:
    X, grower = np.ascontiguousarray(X, dtype=np.float32), DecisionTreeRegressor(random_state=np.random.RandomState())
    trees = [
        _grown(grower, seed, X, y, np.bincount(rows, minlength=len(y)).astype(float))
        for seed, rows in _bootstraps(len(y))
    ]
    return _joined(trees, [tree.value[:, 0] for tree in trees])


def forest(X: np.ndarray, labels: np.ndarray) -> Model:
    """For two classes the Gini impurity is a variance, so the regressor, which checks no labels, grows the same tree.

    Only a tie between splits could be rounded another way. A tree that may have met one is left to the classifier.
    """
    X, width = np.ascontiguousarray(X, dtype=np.float32), labels.max() + 1
    settings = {"max_features": max(1, int(np.sqrt(X.shape[1]))), "random_state": np.random.RandomState()}
    classifier, regressor = DecisionTreeClassifier(**settings), DecisionTreeRegressor(**settings)
    signs, trees, values = 2.0 * labels - 1, [], []
    # Repeated rows grow the same tree as weights do, and are not validated.
    for seed, rows in _bootstraps(len(labels)):
        drawn = X.take(rows, axis=0)
        if width == 2 and len(labels) <= _FEW:
            tree = _grown(regressor, seed, drawn, signs[rows])
            shares = np.empty((tree.node_count, 2))
            if splits_are_untied(tree.children_left, tree.n_node_samples, tree.value[:, 0, 0], shares):
                trees.append(tree)
                values.append(shares)
                continue
        trees.append(tree := _grown(classifier, seed, drawn, labels[rows]))
        values.append(np.zeros((tree.node_count, width)))
        values[-1][:, classifier.classes_] = tree.value[:, 0]
    return _joined(trees, values)
