"""From a model's scores to what is reported: a probability, a value or a risk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from panelwise.kernels.groups import minus_group_means
from panelwise.models.calibration import Calibration, fit_sigmoid

# Gives standardised scores of samples that the model did not see, with their outcomes and weights.
UnseenScores = Callable[[], tuple[np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Predictions:
    """Calibrated predictions for samples that the model never saw."""

    outputs: np.ndarray  # (samples, k): probabilities, values or risks
    thresholds: np.ndarray  # (samples,): the threshold of the model that scored each sample

    def of(self, rows: np.ndarray) -> Predictions:
        return Predictions(self.outputs[rows], self.thresholds[rows])


class Link:
    """Turns scores into predictions. This base class leaves them unchanged, as regression needs."""

    def __init__(self, score_names: Sequence[str]) -> None:
        self.score_names = list(score_names)

    def calibrate(self, training_scores: np.ndarray, unseen: UnseenScores) -> Calibration:
        return Calibration()

    def outputs(self, scores: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.slope * scores + calibration.offset

    def threshold(self, y: np.ndarray) -> float:
        """The output from which a sample counts as positive, given the training outcomes."""
        return 0.0

    def pooled(self, predictions: Predictions, batches: np.ndarray) -> Predictions:
        """Predictions from different folds, made comparable."""
        return predictions

    def standardised(self, scores: np.ndarray, training_scores: np.ndarray) -> np.ndarray:
        centre, spread = self._centre_and_spread(training_scores)
        return (scores - centre) / spread

    def _centre_and_spread(self, scores: np.ndarray) -> tuple[float, float]:
        return float(scores.mean()), float(scores.std()) or 1.0


class RelativeRisk(Link):
    def calibrate(self, training_scores: np.ndarray, unseen: UnseenScores) -> Calibration:
        """Risk is measured in training standard deviations from the training median, which also splits the groups."""
        _, spread = self._centre_and_spread(training_scores)
        return Calibration(1 / spread, -float(np.median(training_scores)) / spread)

    def pooled(self, predictions: Predictions, batches: np.ndarray) -> Predictions:
        """Each risk is measured from the mean of its own batch."""
        if not np.ptp(batches):
            return predictions
        return Predictions(minus_group_means(predictions.outputs, batches), predictions.thresholds)


class Probabilities(Link):
    def calibrate(self, training_scores: np.ndarray, unseen: UnseenScores) -> Calibration:
        slope, offset = fit_sigmoid(*unseen())
        centre, spread = self._centre_and_spread(training_scores)
        return Calibration(slope / spread, offset - slope * centre / spread)

    def outputs(self, scores: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.probabilities(scores)


class Softmax(Probabilities):
    def _centre_and_spread(self, scores: np.ndarray) -> tuple[float, float]:
        """Only the differences between a sample's scores count."""
        return 0.0, float(scores.std(axis=1).mean()) or 1.0


class Logistic(Probabilities):
    def threshold(self, y: np.ndarray) -> float:
        """With calibrated probabilities, cutting at the prevalence gives the best balanced accuracy."""
        return float(y.mean())

    def pooled(self, predictions: Predictions, batches: np.ndarray) -> Predictions:
        """Each fold's threshold is its training prevalence. Shift the log odds so that all share the mean one."""
        common = np.full(len(predictions.thresholds), predictions.thresholds.mean())
        shifts = logit(common) - logit(predictions.thresholds)
        return Predictions(expit(logit(predictions.outputs) + shifts[:, None]), common)
