"""The exact LASSO path of a small dense problem, by the homotopy method (Osborne et al. 2000).

The solution is piecewise linear in the penalty. It bends only at a kink, where a feature enters or leaves the active
set (the features whose coefficient is not zero), so the path is followed from one kink to the next.
"""

import numpy as np

from panelwise.kernels._jit import dot, jit

_DEPENDENT = 1e-11  # share of a column's squared norm outside the active span, below which it adds nothing
_PARALLEL = 1e-9  # a correlation that falls as fast as the penalty never catches up with it
_MANY_SAMPLES = 300
_FREE, _ACTIVE, _REDUNDANT = 0, 1, 2  # a feature's state; a redundant one is a combination of the active ones


@jit
def _extend_cholesky(
    factor: np.ndarray, columns: np.ndarray, gram: np.ndarray, active: np.ndarray, size: int, new: int
) -> bool:
    """Add a row for column `new` to the Cholesky factor of the active Gram matrix, unless it is dependent."""
    n = columns.shape[1]
    row = factor[size]
    for i in range(size):
        product = gram[new, active[i]] if len(gram) else dot(columns[active[i]], columns[new], n)
        row[i] = (product - dot(factor[i], row, i)) / factor[i, i]
    norm = dot(columns[new], columns[new], n)
    rest = norm - dot(row, row, size)
    if rest <= _DEPENDENT * norm:
        return False
    row[size] = np.sqrt(rest)
    return True


@jit
def _shrink_cholesky(factor: np.ndarray, size: int, removed: int) -> None:
    """Remove row `removed`, and restore the triangle by Givens rotations."""
    cosines = np.zeros(size)
    sines = np.zeros(size)
    for i in range(removed, size - 1):
        row = factor[i]
        below = factor[i + 1]
        for j in range(removed):
            row[j] = below[j]
        left = below[removed]
        for j in range(removed, i):
            right = below[j + 1]
            row[j] = cosines[j] * left + sines[j] * right
            left = cosines[j] * right - sines[j] * left
        row[i] = np.sqrt(left**2 + below[i + 1] ** 2)
        cosines[i] = left / row[i]
        sines[i] = below[i + 1] / row[i]


@jit
def _solve(factor: np.ndarray, signs: np.ndarray, forward: np.ndarray, known: int, size: int, out: np.ndarray) -> None:
    """Solve for the direction of the path. The first `known` entries of the forward substitution are reused."""
    for i in range(known, size):
        forward[i] = (signs[i] - dot(factor[i], forward, i)) / factor[i, i]
    for i in range(size):
        out[i] = forward[i]
    for i in range(size - 1, -1, -1):
        value = out[i] / factor[i, i]
        out[i] = value
        row = factor[i]
        for j in range(i):
            out[j] -= value * row[j]


@jit
def _slopes(
    columns: np.ndarray,
    gram: np.ndarray,
    active: np.ndarray,
    direction: np.ndarray,
    state: np.ndarray,
    out: np.ndarray,
) -> None:
    """How fast each inactive feature's correlation falls along `direction`, by the route that reads least memory."""
    from_active = not len(gram) or 2 * len(active) < len(gram)
    rows = gram if len(gram) else columns
    combined = np.zeros(rows.shape[1])
    for a in range(len(active)):
        row = rows[active[a]]
        rate = direction[a]
        if from_active:
            for i in range(len(combined)):
                combined[i] += rate * row[i]
        else:
            combined[active[a]] = rate
    for j in range(len(columns)):
        if state[j] != _ACTIVE:
            out[j] = combined[j] if len(gram) and from_active else dot(rows[j], combined, len(combined))


def follow_path(
    columns: np.ndarray, y: np.ndarray, beta: np.ndarray, penalties: np.ndarray, max_active: int
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ``|y - X b|² / 2 + penalty |b|₁`` at each of the falling `penalties`, for centred data.

    `beta` is a solution at some larger penalty (zeros will do) and is advanced in place. The path stops early when
    one feature more than `max_active` would enter. Of identical columns the first is taken.

    Returns a row of coefficients for each penalty, and the penalty at which each feature last entered.
    """
    m, n = columns.shape
    # In a long path through many samples, one matrix product is cheaper than reading them all at every kink.
    gram = columns @ columns.T if n >= max(m, _MANY_SAMPLES) and max_active >= m else np.zeros((0, 0))
    return _follow(columns, gram, y, beta, penalties, max_active)


@jit
def _follow(
    columns: np.ndarray, gram: np.ndarray, y: np.ndarray, beta: np.ndarray, penalties: np.ndarray, max_active: int
) -> tuple[np.ndarray, np.ndarray]:
    m, n = columns.shape
    capacity = min(m, n) + 1
    factor = np.empty((capacity, capacity))  # the upper half is never touched, so it takes no memory
    active = np.zeros(capacity, np.int64)
    signs = np.zeros(capacity)
    forward = np.zeros(capacity)
    direction = np.zeros(capacity)
    state = np.full(m, _FREE, np.int64)
    entered = np.zeros(m)
    correlation = np.zeros(m)
    slope = np.zeros(m)
    solutions = np.zeros((len(penalties), m))
    residual = y.copy()

    size = 0
    for j in range(m):
        if beta[j] != 0 and _extend_cholesky(factor, columns, gram, active, size, j):
            active[size] = j
            signs[size] = np.sign(beta[j])
            state[j] = _ACTIVE
            size += 1
            for i in range(n):
                residual[i] -= beta[j] * columns[j, i]
    penalty = 0.0
    for j in range(m):
        correlation[j] = dot(columns[j], residual, n)
        penalty = max(penalty, abs(correlation[j]))

    done = known = 0
    for _ in range(100 * capacity + 1000):
        _solve(factor, signs, forward, known, size, direction)
        _slopes(columns, gram, active[:size], direction, state, slope)
        known = size

        # The next kink: how far the penalty can fall before a feature enters or leaves.
        step = penalty
        entering = -1
        leaving = -1
        sign = 0.0
        for j in range(m):
            if state[j] == _FREE:
                for side in (1.0, -1.0):
                    closing = 1 - side * slope[j]
                    gap = max(penalty - side * correlation[j], 0.0)
                    if gap < step * closing * (1 - 1e-12) and closing > _PARALLEL:
                        step = gap / closing
                        entering = j
                        sign = side
        for a in range(size):
            if direction[a] * signs[a] < 0 and abs(beta[active[a]] / direction[a]) < step:
                step = abs(beta[active[a]] / direction[a])
                entering = -1
                leaving = a

        # Record the solutions at the penalties that lie before that kink.
        while done < len(penalties) and penalties[done] >= penalty - step:
            for a in range(size):
                value = beta[active[a]] + max(penalty - penalties[done], 0.0) * direction[a]
                # A feature that enters or leaves exactly here is zero, whatever rounding says.
                if value * signs[a] > 1e-11 * penalty * abs(direction[a]):
                    solutions[done, active[a]] = value
            done += 1
        if done == len(penalties):
            for j in range(m):
                beta[j] = solutions[done - 1, j]
            break

        # Move to the kink, and update the active set.
        penalty -= step
        for a in range(size):
            beta[active[a]] += step * direction[a]
        for j in range(m):
            correlation[j] -= step * slope[j]
        if leaving >= 0:
            j = active[leaving]
            beta[j] = 0.0
            state[j] = _FREE
            correlation[j] = signs[leaving] * penalty
            _shrink_cholesky(factor, size, leaving)
            size -= 1
            known = leaving
            for a in range(leaving, size):
                active[a] = active[a + 1]
                signs[a] = signs[a + 1]
            for j in range(m):
                if state[j] == _REDUNDANT:
                    state[j] = _FREE
        elif size == max_active:
            break
        elif size < capacity - 1 and _extend_cholesky(factor, columns, gram, active, size, entering):
            active[size] = entering
            signs[size] = sign
            state[entering] = _ACTIVE
            entered[entering] = penalty
            size += 1
        else:
            state[entering] = _REDUNDANT
    else:
        raise ArithmeticError("The LASSO path did not end.")
    return solutions, entered


def entry_order(columns: np.ndarray, y: np.ndarray, picks: int) -> np.ndarray:
    """The features that are active where the path first holds `picks` of them, earliest to enter first."""
    beta = np.zeros(len(columns))
    floor = np.array([1e-6 * np.abs(columns @ y).max(initial=0.0)])
    _, entered = follow_path(columns, y, beta, floor, picks)
    active = np.flatnonzero(beta)
    return active[np.argsort(-entered[active], kind="stable")]
