"""scikit-learn's default forest with seed 0, grown through its tree classes to spare the checks on every tree."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from panelwise.kernels.trees import splits_are_untied
from panelwise.models.frozen import Model

_FEW_SAMPLES, _FEW_FEATURES = 200, 500  # up to here, checking a tree's input costs more than growing it


@lru_cache(maxsize=16)
def _bootstraps(n: int) -> list[tuple[int, np.ndarray]]:
    """The seed and the rows of each tree."""
    seeds = np.random.RandomState(0).randint(np.iinfo(np.int32).max, size=100)
    return [(seed, np.random.RandomState(seed).randint(0, n, n)) for seed in seeds]


def _grown(grower: Any, X: np.ndarray, y: np.ndarray, seed: int, rows: np.ndarray, repeat: bool = False) -> Any:
    """For classes, repeated rows grow the same tree as weights do, and are not validated."""
    grower.random_state.seed(seed)
    drawn = (X.take(rows, axis=0), y[rows]) if repeat else (X, y, np.bincount(rows, minlength=len(y)).astype(float))
    return grower.fit(*drawn, check_input=False).tree_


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
    X, grower = np.asfortranarray(X, dtype=np.float32), DecisionTreeRegressor(random_state=np.random.RandomState())
    trees = [_grown(grower, X, y, *bootstrap) for bootstrap in _bootstraps(len(y))]
    return _joined(trees, [tree.value[:, 0] for tree in trees])


def forest(X: np.ndarray, labels: np.ndarray) -> Model:
    """For two classes the Gini impurity is a variance, so the regressor, which checks no labels, grows the same tree.

    Only a tie between splits could be rounded another way. A tree that may have met one is left to the classifier.
    """
    width, is_small = labels.max() + 1, len(X) <= _FEW_SAMPLES and X.shape[1] <= _FEW_FEATURES
    X = np.asarray(X, np.float32, order="C" if is_small else "F")
    settings = {"max_features": max(1, int(np.sqrt(X.shape[1]))), "random_state": np.random.RandomState()}
    classifier, regressor = DecisionTreeClassifier(**settings), DecisionTreeRegressor(**settings)
    signs, trees, values = 2.0 * labels - 1, [], []
    for bootstrap in _bootstraps(len(labels)):
        if is_small and width == 2:
            tree = _grown(regressor, X, signs, *bootstrap, repeat=True)
            shares = np.empty((tree.node_count, 2))
            if splits_are_untied(tree.children_left, tree.n_node_samples, tree.value[:, 0, 0], shares):
                trees.append(tree)
                values.append(shares)
                continue
        trees.append(tree := _grown(classifier, X, labels, *bootstrap, repeat=is_small))
        values.append(np.zeros((tree.node_count, width)))
        values[-1][:, classifier.classes_] = tree.value[:, 0]
    return _joined(trees, values)
