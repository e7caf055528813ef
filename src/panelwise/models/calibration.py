"""From scores to probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, softmax

from panelwise.kernels.logistic import logistic_line
from panelwise.lazy import minimize_scalar

_LEAST_SLOPE = 0.01  # a higher score never means a lower probability, even where the scores are noise


def fit_sigmoid(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """Platt's slope and offset for two classes; for more, one slope, with the classes weighted equally."""
    counts, weights = np.bincount(labels, minlength=2), np.ones(len(labels)) if weights is None else weights
    # Platt's softened targets keep the slope finite when the classes separate.
    sure = (counts[labels] + 1) / (counts[labels] + 2)
    if scores.shape[1] == 1:
        targets = np.where(labels == 1, sure, 1 - sure)
        (slope,), (offset,) = logistic_line(scores[:, 0], targets, weights[None])
        if slope < _LEAST_SLOPE:
            return _LEAST_SLOPE, float(np.log(max(counts[1], 1) / max(counts[0], 1)))
        return float(slope), float(offset)
    own = labels[:, None] == np.arange(scores.shape[1])
    shares = np.where(own, sure[:, None], (1 - sure[:, None]) / (scores.shape[1] - 1)) / counts[labels, None]
    shares *= weights[:, None]
    best = minimize_scalar(
        lambda slope: -(shares * log_softmax(slope * scores, axis=1)).sum(), bounds=(_LEAST_SLOPE, 30)
    )
    return float(best.x), 0.0


@dataclass(frozen=True)
class Calibration:
    """``slope * score + offset`` is the log odds."""

    slope: float = 1.0
    offset: float = 0.0

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = self.slope * scores + self.offset
        return expit(logits) if scores.shape[1] == 1 else softmax(logits, axis=1)
