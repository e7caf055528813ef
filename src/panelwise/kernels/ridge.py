"""Ridge regression in closed form, for the thousands of small fits of a permutation test."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def ridge_path(
    X: np.ndarray, responses: np.ndarray, penalties: Iterable[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each penalty, the coefficients (responses, features) and the intercepts (responses,).

    A table with more features than samples is solved through X X', which is then smaller than X' X.
    """
    is_tall = X.shape[1] <= len(X)
    feature_means = X.mean(axis=0)
    response_means = responses.mean(axis=0)
    if is_tall:
        centred = X - feature_means
        gram = centred.T @ centred
        right_side = centred.T @ (responses - response_means).astype(X.dtype)
        del centred  # a copy of the table, which a generator would hold until its last penalty
    else:
        gram = (X @ X.T).astype(float)
        right_side = responses - response_means
        # This equals centring X first, without a copy of it.
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    for penalty in penalties:
        penalised = gram.copy()
        penalised.flat[:: len(gram) + 1] += penalty  # the diagonal
        solution = cho_solve(
            cho_factor(penalised.T, overwrite_a=True, check_finite=False), right_side, check_finite=False
        )
        coef = solution if is_tall else X.T @ solution.astype(X.dtype)
        yield coef.T, response_means - feature_means @ coef


def ridge(X: np.ndarray, responses: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    return next(ridge_path(X, responses, [penalty]))


def residuals(values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """What a least-squares fit on the covariates and a constant leaves of each column."""
    design = np.column_stack([np.ones(len(values)), covariates])
    vectors, singular_values, _ = np.linalg.svd(design, full_matrices=False)
    is_independent = singular_values > 1e-8 * singular_values[0]  # covariates may repeat each other
    basis = vectors[:, is_independent].astype(values.dtype)
    fitted = (values.T @ basis) @ basis.T
    return np.subtract(values.T, fitted, out=fitted).T


def without_rounding(left: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Zero, in place, the columns of which only rounding is `left`, so that no selector can pick them."""
    left[:, np.einsum("ij,ij->j", left, left) <= 1e-8 * np.einsum("ij,ij->j", values, values)] = 0
    return left
