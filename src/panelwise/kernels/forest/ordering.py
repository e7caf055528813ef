"""A node's samples in the order of a feature. Features are ranked once, so that a node need not sort."""

from typing import Any, NamedTuple, Self

import numpy as np
from numba.cpython.unsafe import numbers

from panelwise.kernels._jit import exact_step
from panelwise.kernels.forest.tied_sort import sort_with_ties

CLOSE = np.float32(1e-7)  # no split falls between values that differ by this or less
_BLOCK = 256  # features that are sorted at a time
_ONE = np.uint64(1)
_trailing_zeros: Any = numbers.trailing_zeros


def sorted_columns(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each feature: its values from low to high, and the samples that they belong to."""
    # Single precision, as in scikit-learn's trees, so that the same values count as tied.
    values = np.array(X.T, dtype=np.float32, order="C")
    samples = np.empty(values.shape, np.uint16 if len(X) < 2**16 else np.uint32)
    for start in range(0, len(values), _BLOCK):
        samples[start : start + _BLOCK] = np.argsort(values[start : start + _BLOCK], axis=1)
    values.sort(axis=1)
    return values, samples


class Ranked(NamedTuple):
    """The first four arrays have a row for each feature. The others are scratch."""

    values: np.ndarray  # by rank
    samples: np.ndarray  # by rank
    ranks: np.ndarray  # by sample; tied values get different ranks
    has_ties: np.ndarray
    bits: np.ndarray  # all zero between uses: a bit for each rank, then a bit for each word of those
    keys: np.ndarray
    runs: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        values, samples = sorted_columns(X)
        ranks, has_ties = np.empty_like(samples), np.empty(len(values), bool)
        for start in range(0, len(values), _BLOCK):
            block = slice(start, start + _BLOCK)
            np.put_along_axis(ranks[block], samples[block], np.arange(len(X)), axis=1)
            has_ties[block] = (values[block, 1:] <= values[block, :-1] + CLOSE).any(axis=1)
        scratch = np.zeros((2, len(X) // 64 + 1), np.uint64), np.empty(len(X), np.float32), np.empty((len(X), 2), int)
        return cls(values, samples, ranks, has_ties, *scratch)


@exact_step
def value_of(table: Ranked, feature: int, sample: int) -> float:
    return table.values[feature, table.ranks[feature, sample]]


@exact_step
def is_constant(table: Ranked, feature: int, members: np.ndarray) -> bool:
    if not table.has_ties[feature]:
        return False
    low = high = value_of(table, feature, members[0])
    for i in range(1, len(members)):
        value = value_of(table, feature, members[i])
        low, high = min(low, value), max(high, value)
        if high > low + CLOSE:
            return False
    return True


@exact_step
def rising_ranks(ranks: np.ndarray, members: np.ndarray, bits: np.ndarray, found: np.ndarray) -> None:
    """Fill `found` with the members' ranks, from low to high: set a bit for each, then walk the set bits."""
    if len(ranks) <= 128:  # two registers hold them all
        low = high = np.uint64(0)
        for i in range(len(members)):
            rank = np.uint64(ranks[members[i]])
            upper = rank >> np.uint64(6)
            low |= (upper ^ _ONE) << (rank & np.uint64(63))
            high |= upper << (rank & np.uint64(63))
        for i in range(len(members)):
            found[i] = _trailing_zeros(low) if low else np.uint64(64) + _trailing_zeros(high)
            high &= high - np.uint64(low == 0)
            low &= low - _ONE
        return
    for i in range(len(members)):
        rank = np.uint64(ranks[members[i]])
        bits[0, rank >> np.uint64(6)] |= _ONE << (rank & np.uint64(63))
        bits[1, rank >> np.uint64(12)] |= _ONE << (rank >> np.uint64(6) & np.uint64(63))
    count = 0
    for group in range(len(ranks) // 4096 + 1):
        words, bits[1, group] = bits[1, group], 0
        while words:
            place = 64 * group + np.int64(_trailing_zeros(words))
            word, bits[0, place] = bits[0, place], 0
            while word:
                found[count] = 64 * place + np.int64(_trailing_zeros(word))
                count += 1
                word &= word - _ONE
            words &= words - _ONE


@exact_step
def sort_by_each(table: Ranked, features: np.ndarray, members: np.ndarray, scratch: np.ndarray) -> None:
    """Sort by each feature in turn. One without ties in this node undoes all before it, so those are skipped."""
    start = len(features)
    while start:
        feature = features[start - 1]
        rising_ranks(table.ranks[feature], members, table.bits, scratch)
        is_tied = False
        for i in range(1, len(members) if table.has_ties[feature] else 0):
            is_tied |= table.values[feature, scratch[i]] == table.values[feature, scratch[i - 1]]
        if not is_tied:
            for i in range(len(members)):
                members[i] = table.samples[feature, scratch[i]]
            break
        start -= 1
    for place in range(start, len(features)):
        for i in range(len(members)):
            table.keys[i] = value_of(table, features[place], members[i])
        sort_with_ties(table.keys[: len(members)], members, table.runs)
