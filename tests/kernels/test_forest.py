"""Every node of every tree equals scikit-learn's, to the last bit."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from panelwise.models import forest

TABLES = {
    "no ties": lambda rng: rng.normal(size=(70, 12)),
    "a few ties": lambda rng: rng.normal(size=(100, 30)).round(2),
    "mutations": lambda rng: 1.0 * (rng.random((60, 20)) < 0.1),
    "constant features": lambda rng: rng.normal(size=(40, 16)).round(1) * (np.arange(16) % 4 == 1),
    "only constants": lambda rng: np.ones((12, 3)),
    "values too close to split": lambda rng: 2e-7 * rng.normal(size=(40, 6)),
    "repeated rows": lambda rng: rng.normal(size=(8, 5)).repeat(3, axis=0),
    "three samples": lambda rng: rng.normal(size=(3, 4)),
    "one feature": lambda rng: rng.normal(size=(30, 1)).round(1),
    "tall": lambda rng: rng.normal(size=(1000, 4)).round(2),
    "over 4,096 samples": lambda rng: rng.normal(size=(4200, 2)),
}
OUTCOMES = {
    "two classes": lambda rng, n: rng.permutation(n) % 2,
    "a rare third class": lambda rng, n: np.append(2, np.arange(n - 1) % 2),
    "a number": lambda rng, n: rng.normal(size=n),
    "a number with ties, far from zero": lambda rng, n: 1000 + 1.1 * rng.integers(4, size=n),
}


def assert_same_trees(X, y, count):
    has_classes = y.dtype.kind == "i"
    ours = (forest.forest if has_classes else forest.regression_forest)(X, y)
    theirs = (RandomForestClassifier if has_classes else RandomForestRegressor)(count, random_state=0).fit(X, y)
    for root, tree in zip(ours.arrays["roots"], (each.tree_ for each in theirs), strict=False):
        children = np.column_stack([tree.children_left, tree.children_right])
        expected = {"children": children, "features": tree.feature, "thresholds": tree.threshold}
        for name, array in (expected | {"values": tree.value[:, 0]}).items():
            np.testing.assert_array_equal(ours.arrays[name][root : root + tree.node_count], array)


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("table", TABLES)
def test_each_tree_is_scikit_learns(table, outcome):
    rng = np.random.default_rng(0)
    X = TABLES[table](rng)
    assert_same_trees(X, OUTCOMES[outcome](rng, len(X)), 100 if len(X) <= 100 else 20)
