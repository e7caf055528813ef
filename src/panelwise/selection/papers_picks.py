"""LASSO and mRMR as GLIO-Select and ProFWise run them on one training part."""

import math

import numpy as np

from panelwise.kernels.lasso import Folds, lasso, lasso_cv
from panelwise.kernels.mrmr import PAPERS_FLOOR, mrmr_difference, mrmr_quotient, three_levels
from panelwise.kernels.relevance import explained_ratios
from panelwise.lazy import KFold

WEIGHTS = ((1, 2), (2, 1))  # (LASSO, mRMR)


def mrmr_picks(n_features: int) -> int:
    return max(1, math.ceil(math.log2(n_features)))


def plain_folds(n: int, count: int) -> Folds:
    return list(KFold(min(count, n)).split(np.arange(n)))


def lasso_coefficients(
    X: np.ndarray, responses: np.ndarray, alpha: float | None, folds: Folds | None = None
) -> np.ndarray:
    """One row of least-squares LASSO coefficients for each response; the penalty is tuned if `alpha` is None."""
    X = np.asfortranarray(X)
    if alpha is not None:
        return np.array([lasso(X, response, alpha).coef for response in responses.T])
    return np.array([lasso_cv(X, response, folds or plain_folds(len(X), 10)).coef for response in responses.T])


def mrmr_order(X: np.ndarray, responses: np.ndarray, picks: int, criterion: str) -> np.ndarray:
    if criterion == "difference":
        labels = responses.argmax(axis=1) if responses.shape[1] > 1 else three_levels(responses)[:, 0]
        return mrmr_difference(X, labels, picks)
    columns = np.ascontiguousarray(X.T, dtype=float)
    return mrmr_quotient(columns, explained_ratios(columns.T, responses)[0], picks, PAPERS_FLOOR)


def both_selectors(
    X: np.ndarray,
    responses: np.ndarray,
    picks: int,
    alpha: float | None,
    criterion: str,
    folds: Folds | None = None,
) -> np.ndarray:
    """Shape (2, p): which features the LASSO picks, and which mRMR picks."""
    X = np.asfortranarray(X, dtype=float)
    picked = np.zeros((2, X.shape[1]), bool)
    picked[0] = lasso_coefficients(X, responses, alpha, folds).any(axis=0)
    picked[1, mrmr_order(X, responses, picks, criterion)] = True
    return picked
