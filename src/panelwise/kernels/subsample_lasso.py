"""For each of many subsamples: the relevance of some features, and the order in which they enter the LASSO."""

from collections.abc import Callable

import numpy as np

from panelwise.kernels.cox import RiskSets, cox_entry_order, cox_scores
from panelwise.kernels.homotopy import entry_order
from panelwise.kernels.relevance import response_bases

# Takes a subsample's number, its rows, centred features of unit length (one a row), and the number to pick.
# Gives each feature's relevance, and an order of entry for each response.
SubsampleLasso = Callable[[int, np.ndarray, np.ndarray, int], tuple[np.ndarray, list[np.ndarray]]]


def least_squares_lasso(responses: np.ndarray, masks: np.ndarray) -> SubsampleLasso:
    """Relevance is the F statistic. `responses` is (subsamples, samples, k), and `masks` (subsamples, samples)."""
    bases = response_bases(responses, masks)

    def fit(number: int, rows: np.ndarray, columns: np.ndarray, picks: int) -> tuple[np.ndarray, list[np.ndarray]]:
        explained = ((bases[number][:, rows] @ columns.T) ** 2).sum(axis=0)
        own = responses[number][rows]
        picks_each = max(3, -(-picks // own.shape[1])) if own.shape[1] > 1 else picks
        orders = [entry_order(columns, response - response.mean(), picks_each) for response in own.T]
        return explained / np.maximum(1 - explained, 1e-9), orders

    return fit


def cox_lasso(outcomes: np.ndarray) -> SubsampleLasso:
    """Relevance is the score statistic. `outcomes` is (subsamples, samples, 2), with the time and the event."""

    def fit(number: int, rows: np.ndarray, columns: np.ndarray, picks: int) -> tuple[np.ndarray, list[np.ndarray]]:
        risk_sets = RiskSets(*outcomes[number][rows].T)
        return cox_scores(columns, risk_sets), [cox_entry_order(columns, risk_sets, picks)]

    return fit
