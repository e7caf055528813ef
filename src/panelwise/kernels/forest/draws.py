"""Which features a node tries, in scikit-learn's order."""

from typing import NamedTuple, Self

import numpy as np

from panelwise.kernels._jit import exact_step
from panelwise.kernels.forest.ordering import Ranked, is_constant
from panelwise.kernels.forest.tied_sort import swap


class Urn(NamedTuple):
    """The features. Their order carries over from each node of a tree to the next."""

    features: np.ndarray  # the constant ones come first, and those that were tried last
    constants: np.ndarray  # in the order in which they were found, from the root down to this node
    drawn: np.ndarray
    state: np.ndarray  # one number, of a 32-bit xorshift generator (Marsaglia 2003)

    @classmethod
    def of(cls, n_features: int) -> Self:
        features, constants, drawn = np.empty((3, n_features), np.uint32)
        return cls(features, constants, drawn, np.empty(1, np.uint32))


@exact_step
def refill(urn: Urn, seed: int) -> None:
    urn.state[0] = max(seed, 1)
    for feature in range(len(urn.features)):
        urn.features[feature] = feature


@exact_step
def _next_state(state: np.uint32) -> np.uint32:
    state = np.uint32(state ^ state << np.uint32(13))
    state = np.uint32(state ^ state >> np.uint32(17))
    return np.uint32(state ^ state << np.uint32(5))


@exact_step
def draw_features(urn: Urn, table: Ranked, members: np.ndarray, wanted: int, n_inherited: int) -> tuple[int, int]:
    """Fill `urn.drawn`. Returns how many it holds, and how many features are now known to be constant.

    `n_inherited` were constant in the node's parent. A constant feature uses up a draw, but drawing goes on until one
    that varies is found.
    """
    features, state = urn.features, urn.state[0]
    n_redrawn = n_new = n_varying = 0  # inherited constants, new constants, and the others
    while n_inherited + n_new + n_varying < len(features):
        n_used = n_redrawn + n_new + n_varying
        if n_varying and n_used >= wanted:
            break
        state = _next_state(state)
        place = n_redrawn + np.int64(np.uint32(state & np.uint32(2**31 - 1)) % np.uint32(len(features) - n_used))
        if place < n_inherited:
            swap(features, place, n_redrawn)
            n_redrawn += 1
            continue
        place += n_new
        urn.drawn[n_new + n_varying] = feature = features[place]
        if is_constant(table, feature, members):
            urn.constants[n_inherited + n_new] = feature
            swap(features, place, n_inherited + n_new)
            n_new += 1
        else:
            n_varying += 1
            swap(features, place, len(features) - n_varying)
    for i in range(n_inherited):
        features[i] = urn.constants[i]
    urn.state[0] = state
    return n_new + n_varying, n_inherited + n_new
