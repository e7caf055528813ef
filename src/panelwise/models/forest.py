"""The forest that scikit-learn grows with its defaults and the seed 0."""

from functools import lru_cache
from math import isqrt

import numpy as np

from panelwise.kernels.forest.growth import grow_forest
from panelwise.models.frozen import Model

_TREES = 100
_SEED_LIMIT = 2**31 - 1


@lru_cache(maxsize=16)
def _bootstraps(n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each tree, how often it draws each sample, and the seed of its draws of features."""
    draws, seeds = np.empty((_TREES, n), np.uint8), np.empty(_TREES, np.int64)
    rng = np.random.RandomState(0)
    for tree, seed in enumerate(rng.randint(_SEED_LIMIT, size=_TREES)):
        rng.seed(seed)
        draws[tree] = np.bincount(rng.randint(n, size=n), minlength=n)
        rng.seed(seed)
        seeds[tree] = rng.randint(_SEED_LIMIT)
    return draws, seeds


def regression_forest(X: np.ndarray, y: np.ndarray) -> Model:
    return Model("forest", grow_forest(X, y, False, X.shape[1], *_bootstraps(len(y))))


def forest(X: np.ndarray, labels: np.ndarray) -> Model:
    return Model("forest", grow_forest(X, labels, True, isqrt(X.shape[1]), *_bootstraps(len(labels))))
