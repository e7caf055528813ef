"""The exact LASSO path of a small dense problem, followed from kink to kink (Osborne et al. 2000)."""

import numpy as np

from panelwise.kernels._jit import dot, jit

_DEPENDENT = 1e-11  # share of a column's squared norm outside the active span, below which it adds nothing
_PARALLEL = 1e-9  # a correlation that falls as fast as the penalty never catches up with it
_MANY_SAMPLES = 300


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
def _shrink_cholesky(factor: np.ndarray, size: int, gone: int) -> None:
    """Remove row `gone`, and restore the triangle by Givens rotations."""
    cosines, sines = np.zeros(size), np.zeros(size)
    for i in range(gone, size - 1):
        row, below = factor[i], factor[i + 1]
        for j in range(gone):
            row[j] = below[j]
        left = below[gone]
        for j in range(gone, i):
            right = below[j + 1]
            row[j], left = cosines[j] * left + sines[j] * right, cosines[j] * right - sines[j] * left
        row[i] = np.sqrt(left**2 + below[i + 1] ** 2)
        cosines[i], sines[i] = left / row[i], below[i + 1] / row[i]


@jit
def _solve(factor: np.ndarray, signs: np.ndarray, half: np.ndarray, known: int, size: int, out: np.ndarray) -> None:
    """`half` keeps the result of the forward substitution, whose first `known` entries still hold."""
    for i in range(known, size):
        half[i] = (signs[i] - dot(factor[i], half, i)) / factor[i, i]
    for i in range(size):
        out[i] = half[i]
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
    barred: np.ndarray,
    out: np.ndarray,
) -> None:
    """How fast each inactive feature's correlation falls along `direction`, by the route that reads least memory."""
    from_active = not len(gram) or 2 * len(active) < len(gram)
    rows = gram if len(gram) else columns
    combined = np.zeros(rows.shape[1])
    for a in range(len(active)):
        row, rate = rows[active[a]], direction[a]
        if from_active:
            for i in range(len(combined)):
                combined[i] += rate * row[i]
        else:
            combined[active[a]] = rate
    for j in range(len(columns)):
        if barred[j] != 1:
            out[j] = combined[j] if len(gram) and from_active else dot(rows[j], combined, len(combined))


def follow_path(
    columns: np.ndarray, y: np.ndarray, beta: np.ndarray, penalties: np.ndarray, max_active: int
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ``|y - X b|² / 2 + penalty |b|₁`` at each of the falling `penalties`, for centred data.

    `beta` is a solution at some larger penalty (zeros will do) and is advanced in place. The path stops early when
    one feature more than `max_active` would enter. Of identical columns the first is taken.

    Returns the solutions, one a row, and the penalty at which each feature last entered.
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
    signs, half, direction = np.zeros(capacity), np.zeros(capacity), np.zeros(capacity)
    barred = np.zeros(m, np.int64)  # 1 for active, 2 for dependent on the active ones
    entered, correlation, slope = np.zeros(m), np.zeros(m), np.zeros(m)
    solutions = np.zeros((len(penalties), m))
    fit = y.copy()

    size = 0
    for j in range(m):
        if beta[j] != 0 and _extend_cholesky(factor, columns, gram, active, size, j):
            active[size], signs[size], barred[j] = j, np.sign(beta[j]), 1
            size += 1
            for i in range(n):
                fit[i] -= beta[j] * columns[j, i]
    penalty = 0.0
    for j in range(m):
        correlation[j] = dot(columns[j], fit, n)
        penalty = max(penalty, abs(correlation[j]))

    done = known = 0
    for _ in range(100 * capacity + 1000):
        _solve(factor, signs, half, known, size, direction)
        _slopes(columns, gram, active[:size], direction, barred, slope)
        known = size

        step, entering, leaving, sign = penalty, -1, -1, 0.0
        for j in range(m):
            if barred[j] == 0:
                for side in (1.0, -1.0):
                    closing, gap = 1 - side * slope[j], max(penalty - side * correlation[j], 0.0)
                    if gap < step * closing * (1 - 1e-12) and closing > _PARALLEL:
                        step, entering, sign = gap / closing, j, side
        for a in range(size):
            if direction[a] * signs[a] < 0 and abs(beta[active[a]] / direction[a]) < step:
                step, entering, leaving = abs(beta[active[a]] / direction[a]), -1, a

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

        penalty -= step
        for a in range(size):
            beta[active[a]] += step * direction[a]
        for j in range(m):
            correlation[j] -= step * slope[j]
        if leaving >= 0:
            j = active[leaving]
            beta[j], barred[j], correlation[j] = 0.0, 0, signs[leaving] * penalty
            _shrink_cholesky(factor, size, leaving)
            size, known = size - 1, leaving
            for a in range(leaving, size):
                active[a], signs[a] = active[a + 1], signs[a + 1]
            for j in range(m):
                barred[j] &= 1
        elif size == max_active:
            break
        elif size < capacity - 1 and _extend_cholesky(factor, columns, gram, active, size, entering):
            active[size], signs[size], barred[entering], entered[entering] = entering, sign, 1, penalty
            size += 1
        else:
            barred[entering] = 2
    else:
        raise ArithmeticError("The LASSO path did not end.")
    return solutions, entered


def entry_order(columns: np.ndarray, y: np.ndarray, picks: int) -> np.ndarray:
    """The features that are active where the path first holds `picks` of them, longest on the path first."""
    beta = np.zeros(len(columns))
    floor = np.array([1e-6 * np.abs(columns @ y).max(initial=0.0)])
    _, entered = follow_path(columns, y, beta, floor, picks)
    active = np.flatnonzero(beta)
    return active[np.argsort(-entered[active], kind="stable")]
