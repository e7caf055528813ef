"""Ridge regression in closed form, for the thousands of small fits of a permutation test."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def ridge_path(
    X: np.ndarray, responses: np.ndarray, penalties: Iterable[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Coefficients (k, p) and intercepts (k,) for each penalty, through the smaller of the two Gram matrices."""
    n, p = X.shape
    centre = X.mean(axis=0)
    mean = responses.mean(axis=0)
    if p <= n:
        centred = X - centre
        gram = centred.T @ centred
        targets = centred.T @ (responses - mean).astype(X.dtype)
        del centred
    else:
        gram = (X @ X.T).astype(float)
        targets = responses - mean
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    for penalty in penalties:
        penalised = gram.copy()
        penalised.flat[:: len(gram) + 1] += penalty
        solution = cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), targets, check_finite=False)
        coef = solution if p <= n else X.T @ solution.astype(X.dtype)
        yield coef.T, mean - centre @ coef


def ridge(X: np.ndarray, responses: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    return next(ridge_path(X, responses, [penalty]))


def residuals(values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """What a least-squares fit on the covariates and a constant leaves of each column."""
    design = np.column_stack([np.ones(len(values)), covariates])
    vectors, lengths, _ = np.linalg.svd(design, full_matrices=False)
    basis = vectors[:, lengths > 1e-8 * lengths[0]].astype(values.dtype)
    fitted = (values.T @ basis) @ basis.T
    return np.subtract(values.T, fitted, out=fitted).T
