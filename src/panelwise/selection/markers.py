"""From a ranking to the markers of a panel."""

import numpy as np

from panelwise.kernels.lasso import centred_block
from panelwise.selection.base import Ranking, best_first

SAME_MARKER = 0.95  # correlation

# A marker must add this share of what the first 20 add together. On the cohorts that the method was designed on, that
# gives about 11 markers, and 2 or 3 where only two are real.
_PRICE = 0.0175
_PRICED_AGAINST = 20


def size_worth_its_cost(gains: np.ndarray, sizes: tuple[int, ...]) -> int:
    """Of the allowed `sizes`, the one whose markers' gains most exceed their price."""
    price = _PRICE * gains[:_PRICED_AGAINST].sum()
    return max(sizes, key=lambda size: gains[:size].sum() - price * size)


def shared_among_classes(X: np.ndarray, responses: np.ndarray, ranking: Ranking) -> np.ndarray:
    """The ranking's places, shared among classes as seats are among parties, or easy classes would take them all.

    A marker serves the class that it best tells from the rest. That class's nth marker has its score divided by n.
    """
    centred = responses - responses.mean(axis=0)
    served = abs(X[:, ranking.features].T @ (centred / np.maximum(centred.std(axis=0), 1e-9))).argmax(axis=1)
    counts_so_far = (served[:, None] == np.arange(responses.shape[1])).cumsum(axis=0)
    return best_first(ranking.scores / counts_so_far[np.arange(len(served)), served])


def without_copies(X: np.ndarray, features: np.ndarray, count: int) -> list[int]:
    """The places of the first `count` features, passing over each that nearly copies an earlier one."""
    features = features[: 4 * count + 50]
    block = centred_block(np.ascontiguousarray(X.T), features, np.arange(len(X)))
    block /= np.maximum(np.linalg.norm(block, axis=1), 1e-30)[:, None]
    is_copy = np.abs(block @ block.T) >= SAME_MARKER
    kept: list[int] = []
    for place in range(len(features)):
        if len(kept) < count and not is_copy[place, kept].any():
            kept.append(place)
    return kept
