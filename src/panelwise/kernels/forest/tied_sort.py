"""A sort that leaves tied samples in the order that scikit-learn's trees do.

It is an introsort (Musser 1997): a three-way quicksort around the median of three, a stable sort for short runs, and a
heapsort for a run that has been divided too often.
"""

import numpy as np

from panelwise.kernels._jit import exact_step

_SHORT_RUN = 15


@exact_step
def swap(items: np.ndarray, a: int, b: int) -> None:
    i, j = np.uint64(a), np.uint64(b)  # spares the check for an index from the end
    items[i], items[j] = items[j], items[i]


@exact_step
def _swap_both(keys: np.ndarray, items: np.ndarray, a: int, b: int) -> None:
    swap(keys, a, b)
    swap(items, a, b)


@exact_step
def _insertion_sort(keys: np.ndarray, items: np.ndarray) -> None:
    for newest in range(1, len(keys)):
        place, key, item = newest, keys[newest], items[newest]
        while place > 0 and keys[place - 1] > key:
            keys[place], items[place] = keys[place - 1], items[place - 1]
            place -= 1
        keys[place], items[place] = key, item


@exact_step
def _heapsort(keys: np.ndarray, items: np.ndarray) -> None:
    n = len(keys)
    for step in range(n + n // 2 - 1, 0, -1):  # the first n // 2 steps build the heap, and the others empty it
        parent, size = max(step - n, 0), min(step, n)
        if step < n:
            _swap_both(keys, items, 0, size)
        while 2 * parent + 1 < size:
            left = 2 * parent + 1
            child = left + 1 if left + 1 < size and keys[left + 1] > keys[left] else left
            if keys[child] <= keys[parent]:
                break
            _swap_both(keys, items, parent, child)
            parent = child


@exact_step
def _divide(keys: np.ndarray, items: np.ndarray) -> tuple[int, int]:
    """Move the keys below the pivot to the front and those above it to the back, and count both."""
    pivot = max(min(keys[0], keys[-1]), min(max(keys[0], keys[-1]), keys[len(keys) // 2]))
    n_below = n_above = 0
    for n_seen in range(len(keys)):
        place = n_seen - n_above
        is_below, is_above = keys[place] < pivot, keys[place] > pivot
        _swap_both(keys, items, place, n_below if is_below else len(keys) - 1 - n_above if is_above else place)
        n_below += is_below
        n_above += is_above
    return n_below, n_above


@exact_step
def sort_with_ties(keys: np.ndarray, items: np.ndarray, runs: np.ndarray) -> None:
    """`runs` is scratch. Where a run starts, it holds the run's end and how often it may still be divided."""
    start, runs[0, 0], runs[0, 1] = 0, len(keys), 2 * int(np.log2(len(keys)))
    while start < len(keys):
        end, divisions = runs[start, 0], runs[start, 1]
        if end - start <= _SHORT_RUN or divisions < 0:  # -1 marks a run of equal keys
            _insertion_sort(keys[start:end], items[start:end])
            start = end
        elif divisions == 0:
            _heapsort(keys[start:end], items[start:end])
            start = end
        else:
            n_below, n_above = _divide(keys[start:end], items[start:end])
            runs[start + n_below, 0], runs[start + n_below, 1] = end - n_above, -1
            if n_below:
                runs[start, 0], runs[start, 1] = start + n_below, divisions - 1
            if n_above:
                runs[end - n_above, 0], runs[end - n_above, 1] = end, divisions - 1
