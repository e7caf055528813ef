"""How much of each feature's variation the outcome explains, on many subsamples at once."""

import numpy as np
from scipy.special import chdtrc

from panelwise.kernels._jit import jit

_CHUNK = 2048


def class_indicators(labels: np.ndarray) -> np.ndarray:
    return (labels[:, None] == np.unique(labels)).astype(float)


def centred_responses(responses: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Shape (subsamples, k, n): the responses centred within each subsample, with zeros on the other samples."""
    inside = masks[:, None, :]
    by_row = np.swapaxes(responses, -1, -2)
    return (by_row - (by_row * inside).sum(axis=2, keepdims=True) / inside.sum(axis=2, keepdims=True)) * inside


def response_bases(responses: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """For each subsample, orthonormal rows that span its centred responses."""
    centred = centred_responses(responses, masks)
    values, vectors = np.linalg.eigh(centred @ centred.transpose(0, 2, 1))
    real = values > np.maximum(1e-10 * values[:, -1:], 1e-24 * (responses**2).max())
    scale = real / np.sqrt(np.where(real, values, 1))
    bases = (vectors.transpose(0, 2, 1) * scale[:, :, None]) @ centred
    return bases[:, -max(real.sum(axis=1).max(), 1) :]


@jit
def _shift(columns: np.ndarray, shifted: np.ndarray, squared: np.ndarray) -> None:
    # A large mean would cost the sums of squares their precision, so the first sample's value is subtracted.
    for j in range(len(columns)):
        first = columns[j, 0]
        for i in range(columns.shape[1]):
            value = columns[j, i] - first
            shifted[j, i] = value
            squared[j, i] = value * value


@jit
def _ratios(sums: np.ndarray, squares: np.ndarray, counts: np.ndarray, rounding: float, out: np.ndarray) -> None:
    """`sums` holds, for each subsample, the plain sum of each feature and then its projections on the basis."""
    for b in range(len(counts)):
        ratio = out[b]
        for k in range(1, sums.shape[1]):
            projection = sums[b, k]
            for j in range(len(ratio)):
                ratio[j] += projection[j] ** 2
        plain = sums[b, 0]
        square = squares[b]
        share = 1 / counts[b]
        for j in range(len(ratio)):
            total = square[j] - plain[j] ** 2 * share
            noise = rounding * square[j]
            ratio[j] = ratio[j] / max(total - ratio[j], rounding * total) if total > noise else 0.0


def explained_ratios(X: np.ndarray, responses: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
    """Explained over residual sum of squares, when each feature is regressed on the responses.

    With class indicators as the responses this is the BW ratio (between over within classes). In every case it is
    the F statistic up to a factor that all features share. A constant scores 0; a perfect marker scores the most
    that the precision allows, never infinity.

    Parameters
    ----------
    X : array of shape (n, p)
    responses : array of shape (n, k), or (subsamples, n, k) where each subsample has its own
    masks : boolean array of shape (subsamples, n), optional
        Which samples each subsample holds; by default one that holds all.

    Returns
    -------
    array of shape (subsamples, p)
    """
    n, p = X.shape
    weights = np.ones((1, n)) if masks is None else masks.astype(float)
    stacked = np.concatenate([weights[:, None], response_bases(responses, weights)], axis=1).astype(X.dtype)
    weights = weights.astype(X.dtype)
    ratios = np.empty((len(weights), p), X.dtype)
    width = min(p, _CHUNK, max(64, 2**16 // n))
    shifted, squared = np.empty((2, width, n), X.dtype)
    rounding = 200 * float(np.finfo(X.dtype).eps)
    for start in range(0, p, width):
        columns = np.ascontiguousarray(X[:, start : start + width].T)
        m = len(columns)
        _shift(columns, shifted, squared)
        sums = (stacked.reshape(-1, n) @ shifted[:m].T).reshape(len(weights), -1, m)
        part = np.zeros((len(weights), m), X.dtype)
        _ratios(sums, weights @ squared[:m].T, weights.sum(axis=1), rounding, part)
        ratios[:, start : start + m] = part
    return ratios


def bw_ratios(X: np.ndarray, labels: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
    """Between-class over within-class sums of squares (Dudoit et al. 2002), with a row for each subsample."""
    return explained_ratios(X, class_indicators(labels), masks)


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the `count` highest positive scores, in order of position; ties go to the first."""
    if count >= len(scores):
        return np.flatnonzero(scores > 0)
    cut = np.partition(scores, -count)[-count]
    chosen = np.flatnonzero(scores >= cut if cut > 0 else scores > 0)
    if len(chosen) > count:
        chosen = np.sort(chosen[np.argsort(-scores[chosen], kind="stable")[:count]])
    return chosen


def dependence(first: np.ndarray, second: np.ndarray, patients: int) -> tuple[float, float]:
    """Cramér's V and the p-value of Pearson's chi-squared test, in the form that also takes numbers."""
    a, b = (response_bases(each, np.ones((1, len(each))))[0] for each in (first, second))
    shared = float(((a @ b.T) ** 2).sum())
    return float(np.sqrt(shared / min(len(a), len(b)))), float(chdtrc(len(a) * len(b), patients * shared))
