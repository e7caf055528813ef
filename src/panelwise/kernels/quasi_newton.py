"""Logistic regression by L-BFGS (Liu and Nocedal 1989), with the line search of Moré and Thuente (1994).

The papers stop scikit-learn's solver early, by its default rules. So their model is not the optimum but a point on the
solver's path, and this follows that path.
"""

import numpy as np

from panelwise.kernels._jit import dot, jit

_EPS = float(np.finfo(float).eps)
_MEMORY, _MOST_STEPS, _MOST_TRIALS = 10, 100, 50
_FLAT, _NO_PROGRESS = 1e-4, 64 * _EPS  # of the gradient, and of the loss
_DECREASE, _CURVATURE, _NARROW = 1e-3, 0.9, 0.1  # the line search's three reasons to stop

Trial = tuple[float, float, float]  # a step's length, and the loss and its slope there


@jit
def _loss(X: np.ndarray, targets: np.ndarray, point: np.ndarray, gradient: np.ndarray) -> float:
    """The mean loss with the penalty C = 1; fills in its gradient. `point` has each score's weights, then intercept."""
    (n, p), width = X.shape, targets.shape[1]
    weights, slopes, scores = point.reshape(width, p + 1), gradient.reshape(width, p + 1), np.empty(width)
    total = 0.0
    for k in range(width):
        total += dot(weights[k], weights[k], p) / 2
        for j in range(p + 1):
            slopes[k, j] = weights[k, j] / n if j < p else 0.0
    for i in range(n):
        top = 0.0 if width == 1 else -np.inf  # of two classes, the first has the score 0
        for k in range(width):
            scores[k] = dot(X[i], weights[k], p) + weights[k, p]
            top = max(top, scores[k])
        mass = np.exp(-top) if width == 1 else 0.0
        for k in range(width):
            total += targets[i, k] * (top - scores[k])
            scores[k] = np.exp(scores[k] - top)
            mass += scores[k]
        total += np.log(mass) + (top * (1 - targets[i, 0]) if width == 1 else 0.0)
        for k in range(width):
            error = (scores[k] / mass - targets[i, k]) / n
            slopes[k, p] += error
            for j in range(p):
                slopes[k, j] += error * X[i, j]
    return total / n


@jit
def _cubic_minimum(start: Trial, other: Trial) -> tuple[float, bool]:
    """The minimum of the cubic through two trials, and whether it has one on the far side of `start`."""
    span = other[0] - start[0]
    bend = 3 * (start[1] - other[1]) / span + start[2] + other[2]
    root = np.sign(span) * np.sqrt(max(bend * bend - start[2] * other[2], 0.0))
    share = (root - start[2] + bend) / (2 * root - start[2] + other[2])
    return start[0] + share * span, share < 0 and root != 0


@jit
def _next_length(best: Trial, far: Trial, new: Trial, is_bracketed: bool, limit: float) -> float:
    """Moré and Thuente's four cases. `limit` is the farthest that a step may go on from `new`."""
    length, span = new[0], new[0] - best[0]
    if new[1] > best[1]:
        cubic = _cubic_minimum(best, new)[0]
        quadratic = best[0] + best[2] / ((best[1] - new[1]) / span + best[2]) / 2 * span
        return cubic if abs(cubic - best[0]) < abs(quadratic - best[0]) else (cubic + quadratic) / 2
    (cubic, is_beyond), secant = _cubic_minimum(new, best), length - new[2] / (new[2] - best[2]) * span
    if new[2] * best[2] < 0:
        return cubic if abs(cubic - length) > abs(secant - length) else secant
    if abs(new[2]) >= abs(best[2]):
        return _cubic_minimum(new, far)[0] if is_bracketed else limit
    cubic = cubic if is_beyond else limit
    if not is_bracketed:
        return max(min(max(cubic, secant), limit), length + 1.1 * span if best[0] else 0.0)
    nearer, most = cubic if abs(cubic - length) < abs(secant - length) else secant, length + 0.66 * (far[0] - length)
    return min(nearer, most) if span > 0 else max(nearer, most)


@jit
def _tilted(trial: Trial, slope: float) -> Trial:
    return trial[0], trial[1] - slope * trial[0], trial[2] - slope


@jit
def _search(
    X: np.ndarray,
    targets: np.ndarray,
    start: np.ndarray,
    direction: np.ndarray,
    loss: float,
    length: float,
    point: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Move `point` and `gradient` on from `start`, and return the loss there; NaN if no step is found."""
    slope = dot(gradient, direction, len(point))
    best = far = (0.0, loss, slope)
    is_bracketed = has_turned = is_last = False
    width, earlier_width = np.inf, np.inf
    for _ in range(_MOST_TRIALS if slope < 0 else 0):
        for j in range(len(point)):
            point[j] = start[j] + length * direction[j]
        value = _loss(X, targets, point, gradient)
        new = (length, value, dot(gradient, direction, len(point)))
        is_lower = value <= loss + _DECREASE * slope * length
        if is_last or (is_lower and abs(new[2]) <= -_CURVATURE * slope):
            return value
        has_turned |= is_lower and new[2] >= 0
        # Until the loss has turned upwards, a step is judged against the decrease that is asked of it.
        tilt = _DECREASE * slope if not has_turned and not is_lower and value <= best[1] else 0.0
        seen_best, seen_new = _tilted(best, tilt), _tilted(new, tilt)
        limit = far[0] if is_bracketed else length + 4 * (length - best[0])
        length = _next_length(seen_best, _tilted(far, tilt), seen_new, is_bracketed, limit)
        if seen_new[1] > seen_best[1]:
            far, is_bracketed = new, True
        elif seen_new[2] * seen_best[2] < 0:
            far, best, is_bracketed = best, new, True
        else:
            best = new
        if is_bracketed:
            low, high = min(best[0], far[0]), max(best[0], far[0])
            if high - low >= 0.66 * earlier_width:
                length = (low + high) / 2
            width, earlier_width = high - low, width
            if not low < length < high or width <= _NARROW * high:
                length, is_last = best[0], True
    return np.nan


@jit
def _descent(gradient: np.ndarray, moves: np.ndarray, changes: np.ndarray, count: int) -> np.ndarray:
    """The quasi-Newton direction. The last of `count` moves, and of the gradient's changes, are kept in a ring."""
    size, shares = len(gradient), np.empty(_MEMORY)
    direction, oldest = -gradient, max(count - _MEMORY, 0)
    for step in range(count - 1, oldest - 1, -1):
        move, change = moves[step % _MEMORY], changes[step % _MEMORY]
        shares[step % _MEMORY] = share = dot(move, direction, size) / dot(move, change, size)
        for j in range(size):
            direction[j] -= share * change[j]
    if count:
        move, change = moves[(count - 1) % _MEMORY], changes[(count - 1) % _MEMORY]
        scale = dot(move, change, size) / dot(change, change, size)
        for j in range(size):
            direction[j] *= scale
    for step in range(oldest, count):
        move, change = moves[step % _MEMORY], changes[step % _MEMORY]
        share = shares[step % _MEMORY] - dot(change, direction, size) / dot(move, change, size)
        for j in range(size):
            direction[j] += share * move[j]
    return direction


@jit
def early_stopped_logistic(X: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A row of weights for each column of `targets`, with its intercept last. Two classes have one column."""
    size = targets.shape[1] * (X.shape[1] + 1)
    point, gradient = np.zeros(size), np.zeros(size)
    moves, changes = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    loss, n_steps, n_remembered = _loss(X, targets, point, gradient), 0, 0
    while n_steps < _MOST_STEPS:
        steepest = 0.0
        for slope in gradient:
            steepest = max(steepest, abs(slope))
        if steepest <= _FLAT:
            break
        start, start_gradient = point.copy(), gradient.copy()
        direction = _descent(gradient, moves, changes, n_remembered)
        length = 1.0 if n_steps else 1 / np.sqrt(dot(direction, direction, size))
        lower = _search(X, targets, start, direction, loss, length, point, gradient)
        if np.isnan(lower):  # try once more, straight downhill
            point, gradient = start, start_gradient
            if not n_remembered:
                break
            n_remembered = 0
            continue
        if loss - lower <= _NO_PROGRESS * max(loss, 1.0):
            break
        loss, n_steps = lower, n_steps + 1
        if dot(gradient, direction, size) > (1 - _EPS) * dot(start_gradient, direction, size):
            for j in range(size):
                moves[n_remembered % _MEMORY, j] = point[j] - start[j]
                changes[n_remembered % _MEMORY, j] = gradient[j] - start_gradient[j]
            n_remembered += 1
    return point.reshape(targets.shape[1], -1)
