"""Cox's proportional hazards model, with Breslow's handling of tied times."""

import numpy as np

from panelwise.kernels._jit import dot, jit


class RiskSets:
    """Samples in order of falling time, so that those still at risk at any time are the first ones."""

    def __init__(self, times: np.ndarray, events: np.ndarray) -> None:
        self.order = np.argsort(-times, kind="stable")
        falling = -times[self.order]
        self.events = events[self.order].astype(float)
        self.last = np.searchsorted(falling, falling, side="right") - 1  # where each sample's risk set ends


@jit
def _expected_events(
    log_hazards: np.ndarray, events: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's relative hazard, the total of its risk set, and its expected number of events."""
    n = len(log_hazards)
    hazard = np.zeros(n)
    totals = np.zeros(n)
    expected = np.zeros(n)
    highest = -np.inf
    running = 0.0
    for i in range(n):
        highest = max(highest, log_hazards[i])
    for i in range(n):
        hazard[i] = np.exp(max(log_hazards[i] - highest, -300.0))
        running += hazard[i]
        totals[i] = running
    for i in range(n):
        totals[i] = totals[last[i]]
        expected[last[i]] += events[i] / totals[i]
    running = 0.0
    for i in range(n - 1, -1, -1):
        running += expected[i]
        expected[i] = running * hazard[i]
    return hazard, totals, expected


def martingale_residuals(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Observed minus expected events under no effect. A feature's product with them is its Cox score."""
    return _null_residuals(RiskSets(times, events))


def _null_residuals(sets: RiskSets) -> np.ndarray:
    residuals = np.empty(len(sets.order))
    residuals[sets.order] = sets.events - _expected_events(np.zeros(len(residuals)), sets.events, sets.last)[2]
    return residuals


@jit
def _risk_means(
    columns: np.ndarray, hazard: np.ndarray, ends: np.ndarray, totals: np.ndarray, means: np.ndarray
) -> None:
    """Each feature's mean, weighted by the hazard, in the risk sets that end at `ends`."""
    sums = np.zeros(len(hazard))
    for j in range(len(columns)):
        running = 0.0
        for i in range(len(hazard)):
            running += columns[j, i] * hazard[i]
            sums[i] = running
        for k in range(len(ends)):
            means[j, k] = sums[ends[k]] / totals[k]


def _derivatives(
    columns: np.ndarray, log_hazards: np.ndarray, sets: RiskSets
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradient, and the two parts of the information: ``(columns * expected) @ columns.T - means @ means.T``."""
    hazard, totals, expected = _expected_events(log_hazards, sets.events, sets.last)
    died = sets.events > 0
    means = np.empty((len(columns), died.sum()))
    _risk_means(columns, hazard, sets.last[died], totals[died], means)
    return columns @ (sets.events - expected), expected, means


def _log_likelihood(log_hazards: np.ndarray, sets: RiskSets) -> float:
    hazard, totals, _ = _expected_events(log_hazards, sets.events, sets.last)
    return float(sets.events @ np.log(hazard / totals))


def cox_scores(columns: np.ndarray, sets: RiskSets) -> np.ndarray:
    """Each feature's score (log-rank) chi-squared statistic."""
    columns = columns.take(sets.order, axis=1)
    gradient, expected, means = _derivatives(columns, np.zeros(len(sets.order)), sets)
    squares = columns**2 @ expected
    information = squares - np.einsum("ij,ij->i", means, means)
    return np.divide(gradient**2, information, out=np.zeros(len(columns)), where=information > 1e-10 * squares)


def cox_ridge(X: np.ndarray, sets: RiskSets, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients that maximise the log partial likelihood minus ``penalty |b|² / 2``, and their covariance."""
    columns = (X - X.mean(axis=0)).T.take(sets.order, axis=1)
    beta = np.zeros(len(columns))

    def objective(coef: np.ndarray) -> float:
        return _log_likelihood(coef @ columns, sets) - penalty * coef @ coef / 2

    for _ in range(50):
        gradient, expected, means = _derivatives(columns, beta @ columns, sets)
        information = (columns * expected) @ columns.T - means @ means.T + penalty * np.eye(len(beta))
        step = np.linalg.solve(information, gradient - penalty * beta)
        if np.abs(step).max(initial=0) < 1e-7:
            break
        reached = objective(beta)
        while objective(beta + step) < reached - 1e-9:
            step /= 2
        beta += step
    return beta, np.linalg.inv(information)


@jit
def _coordinate_descent(
    columns: np.ndarray,
    events: np.ndarray,
    last: np.ndarray,
    beta: np.ndarray,
    log_hazards: np.ndarray,
    penalty: float,
    tolerance: float,
) -> None:
    """Coordinate descent at one penalty. The curvature is replaced by an upper bound, to avoid overshooting."""
    m, n = columns.shape
    curvature = np.zeros(m)
    for _ in range(10_000):
        expected = _expected_events(log_hazards, events, last)[2]
        residual = events - expected
        first_change = 0.0
        for sweep in range(6):
            change = 0.0
            for j in range(m):
                if sweep and beta[j] == 0:
                    continue
                column = columns[j]
                gradient = dot(column, residual, n)
                if beta[j] == 0 and abs(gradient) <= penalty:
                    continue
                if not sweep:
                    curvature[j] = 1e-300
                    for i in range(n):
                        curvature[j] += expected[i] * column[i] ** 2
                target = gradient + curvature[j] * beta[j]
                step = np.sign(target) * max(abs(target) - penalty, 0.0) / curvature[j] - beta[j]
                beta[j] += step
                change = max(change, abs(step) * curvature[j])
                for i in range(n):
                    residual[i] -= step * expected[i] * column[i]
                    log_hazards[i] += step * column[i]
            if not sweep:
                first_change = change
        if first_change <= tolerance * penalty:
            return


def cox_lasso_path(
    columns: np.ndarray, sets: RiskSets, penalties: np.ndarray, max_active: int, tolerance: float
) -> np.ndarray:
    """Maximise the log partial likelihood minus ``penalty |b|₁`` at falling penalties, for centred features.

    Returns a row of coefficients for each penalty, and stops once `max_active` of them are not zero.
    """
    columns = columns.take(sets.order, axis=1)
    beta = np.zeros(len(columns))
    log_hazards = np.zeros(columns.shape[1])
    path = []
    for penalty in penalties:
        _coordinate_descent(columns, sets.events, sets.last, beta, log_hazards, penalty, tolerance)
        path.append(beta.copy())
        if np.count_nonzero(beta) >= max_active:
            break
    return np.array(path)


def cox_entry_order(columns: np.ndarray, sets: RiskSets, picks: int) -> np.ndarray:
    """The first `picks` features to enter the Cox LASSO path, earliest first. Ties go to the larger coefficient."""
    largest = np.abs(columns @ _null_residuals(sets)).max(initial=0)
    if largest == 0:
        return np.zeros(0, np.int64)
    path = cox_lasso_path(columns, sets, largest * 0.88 ** np.arange(1, 19), picks, tolerance=0.01)
    active = np.flatnonzero(path[-1])
    return active[np.lexsort((-np.abs(path[-1, active]), -np.count_nonzero(path[:, active], axis=0)))][:picks]
