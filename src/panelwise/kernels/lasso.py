"""The exact LASSO for wide data, with a fixed or cross-validated penalty, on scikit-learn's scale.

Each path is followed on a small working set of features. One matrix product then checks the optimality of all other
features, for a stretch of penalties and for all folds at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelwise.kernels._jit import dot, jit
from panelwise.kernels.homotopy import follow_path

Folds = Sequence[tuple[np.ndarray, np.ndarray]]

_ROUNDING = 2e-5  # bounds the error of a single-precision cosine, so that no violation is missed
_CHUNK = 2048


@dataclass(frozen=True)
class LassoFit:
    coef: np.ndarray
    intercept: float
    alpha: float


@jit
def _unit_columns(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature centred and scaled to length one, in single precision, and its length before."""
    p, n = columns.shape
    unit = np.zeros((p, n), np.float32)
    norms = np.zeros(p)
    centred = np.zeros(n)
    for j in range(p):
        _centre(columns[j], centred)
        norms[j] = np.sqrt(dot(centred, centred, n))
        scale = 1 / norms[j] if norms[j] > 0 else 0.0
        for i in range(n):
            unit[j, i] = centred[i] * scale
    return unit, norms


@jit
def _centre(values: np.ndarray, out: np.ndarray) -> None:
    # Subtracting the first value makes a constant exactly zero, which subtracting its mean does not.
    first = np.float64(values[0])
    total = 0.0
    for i in range(len(values)):
        total += values[i] - first
    for i in range(len(values)):
        out[i] = values[i] - first
    for i in range(len(values)):
        out[i] -= total / len(values)


@jit
def centred_block(columns: np.ndarray, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The chosen features on the chosen samples, centred, in double precision."""
    block = np.zeros((len(features), len(rows)))
    values = np.zeros(len(rows))
    for j in range(len(features)):
        column = columns[features[j]]
        for i in range(len(rows)):
            values[i] = column[rows[i]]
        _centre(values, block[j])
    return block


class _Path:
    """One training part's progress down the penalties."""

    def __init__(self, columns: np.ndarray, y: np.ndarray, rows: np.ndarray, alphas: np.ndarray) -> None:
        self.columns = columns
        self.rows = rows
        self.y = y[rows] - y[rows].mean()
        self.penalties = alphas * len(rows)
        self.width = min(3 * len(rows), 300) + 32
        self.working = np.arange(len(columns) if len(columns) <= 2 * self.width else 0)
        self.beta = np.zeros(len(self.working))
        self.stride = len(alphas) if len(self.working) else 1
        self.stretches: list[tuple[np.ndarray, np.ndarray]] = []
        self.done = 0

    def propose(self) -> np.ndarray:
        """Solve the next stretch on the working set. Returns the residuals divided by their penalty."""
        penalties = self.penalties[self.done : self.done + self.stride]
        block = centred_block(self.columns, self.working, self.rows)
        self.proposal, _ = follow_path(block, self.y, self.beta.copy(), penalties, len(block))
        duals = np.zeros((len(penalties), self.columns.shape[1]))
        duals[:, self.rows] = (self.y - self.proposal @ block) / penalties[:, None]
        return duals

    def accept(self, valid: int, nearness: np.ndarray) -> None:
        """Keep the first `valid` solutions, and refill the working set with the features nearest to entering."""
        if valid:
            self.stretches.append((self.working, self.proposal[:valid]))
            self.beta = self.proposal[valid - 1]
            self.done += valid
        if self.done == len(self.penalties):
            return
        self.stride = max(2 * valid, 6) if valid == len(self.proposal) else max(valid, 3)
        support = self.beta != 0
        # Without progress the set only grows, so the search ends.
        kept = self.working[support] if valid else self.working
        nearness[kept] = np.inf
        count = min(max(self.width, len(kept) * 3 // 2 + 32), len(nearness))
        if len(self.rows) >= len(nearness) and 3 * count > len(nearness):
            # With more samples than features, nearly all will enter, and one long stretch is factorised only once.
            count = len(nearness)
            self.stride = len(self.penalties)
        working = np.flatnonzero(nearness >= np.partition(nearness, -count)[-count])
        beta = np.zeros(len(working))
        beta[np.searchsorted(working, self.working[support])] = self.beta[support]
        self.working = working
        self.beta = beta

    def predictions(self, rows: np.ndarray) -> np.ndarray:
        """Centred predictions for `rows` at every penalty."""
        parts = []
        for working, solutions in self.stretches:
            used = solutions.any(axis=0)
            values = self.columns[working[used]]
            parts.append(solutions[:, used] @ (values[:, rows] - values[:, self.rows].mean(axis=1, keepdims=True)))
        return np.concatenate(parts)


@jit
def _first_violation(
    cosines: np.ndarray, lengths: np.ndarray, norms: np.ndarray, outside: np.ndarray, nearness: np.ndarray
) -> int:
    """Return the first penalty (row) at which a feature outside the working set should have entered.

    Each feature's `nearness` is raised to its correlation divided by the penalty. At 1, a feature enters.
    """
    first = len(cosines)
    for row in range(len(cosines)):
        violations = 0
        cosine = cosines[row]
        length = lengths[row]
        for j in range(len(norms)):
            ratio = (abs(cosine[j]) + np.float32(_ROUNDING)) * length * norms[j]
            nearness[j] = max(nearness[j], ratio)
            violations += (ratio >= 1) & outside[j]
        if violations:
            first = min(first, row)
    return first


def _solve(paths: list[_Path], unit: np.ndarray, norms: np.ndarray) -> None:
    """Advance every path to its last penalty: solve on the working set, check all other features, and repeat."""
    p = len(unit)
    largest = norms.max() or 1.0
    norms = (norms / largest).astype(np.float32)
    while paths := [path for path in paths if path.done < len(path.penalties)]:
        duals = [path.propose() for path in paths]
        valid = [len(dual) for dual in duals]
        nearness = np.zeros((len(paths), p), np.float32)
        if any(len(path.working) < p for path in paths):
            bounds = np.cumsum([0, *valid])
            stacked = np.concatenate(duals)
            lengths = np.linalg.norm(stacked, axis=1)
            directions = (stacked / np.maximum(lengths, 1e-300)[:, None]).astype(np.float32)
            lengths = (lengths * largest).astype(np.float32)
            outside = np.ones((len(paths), p), bool)
            for index, path in enumerate(paths):
                outside[index, path.working] = False
            for start in range(0, p, _CHUNK):
                chunk = slice(start, start + _CHUNK)
                cosines = directions @ unit[chunk].T
                for index in range(len(paths)):
                    own = slice(bounds[index], bounds[index + 1])
                    first = _first_violation(
                        cosines[own], lengths[own], norms[chunk], outside[index, chunk], nearness[index, chunk]
                    )
                    valid[index] = min(valid[index], first)
        for path, count, own_nearness in zip(paths, valid, nearness, strict=True):
            path.accept(count, own_nearness)


def _largest_alpha(columns: np.ndarray, y: np.ndarray) -> float:
    """The penalty at and above which nothing is selected."""
    return float(np.abs(columns @ (y - y.mean()).astype(columns.dtype)).max()) / len(y)


def _fit_at(columns: np.ndarray, y: np.ndarray, alphas: np.ndarray, units: tuple[np.ndarray, np.ndarray]) -> LassoFit:
    """On all samples, at the last of `alphas`."""
    path = _Path(columns, y, np.arange(len(y)), alphas)
    coef = np.zeros(len(columns))
    _solve([path], *units)
    coef[path.working] = path.beta
    used = np.flatnonzero(coef)
    intercept = y.mean() - coef[used] @ columns[used].mean(axis=1)
    return LassoFit(coef, float(intercept), float(path.penalties[-1] / len(y)))


def lasso(X: np.ndarray, y: np.ndarray, alpha: float) -> LassoFit:
    """Minimise ``|y - X b - c|² / (2 n) + alpha |b|₁``."""
    columns = np.ascontiguousarray(X.T)
    largest = max(_largest_alpha(columns, y), alpha)
    alphas = np.geomspace(largest, alpha, 2 + int(10 * np.log10(largest / alpha)))
    return _fit_at(columns, y, alphas, _unit_columns(columns))


def lasso_cv(
    X: np.ndarray, y: np.ndarray, folds: Folds, n_alphas: int = 100, depth: float = 1e-3, stage: int | None = None
) -> LassoFit:
    """The LASSO at the penalty of least mean squared error over `folds`, by the rule of scikit-learn's `LassoCV`.

    With `stage`, penalties are tried that many at a time, and the search ends once the error has turned upwards.
    """
    columns = np.ascontiguousarray(X.T)
    largest = _largest_alpha(columns, y)
    if largest == 0:
        return LassoFit(np.zeros(len(columns)), float(y.mean()), 0.0)
    alphas = np.geomspace(largest, largest * depth, n_alphas)
    units = _unit_columns(columns)
    paths = [_Path(columns, y, train, alphas) for train, _ in folds]
    for start in range(0, n_alphas, stage or n_alphas):
        for path in paths:
            path.penalties = alphas[: start + (stage or n_alphas)] * len(path.rows)
        _solve(paths, *units)
        errors = [
            ((path.predictions(test) + y[train].mean() - y[test]) ** 2).mean(axis=1)
            for path, (train, test) in zip(paths, folds, strict=True)
        ]
        best = int(np.argmin(np.mean(errors, axis=0)))
        if best < paths[0].done - 3:
            break
    return _fit_at(columns, y, alphas[: best + 1], units)
