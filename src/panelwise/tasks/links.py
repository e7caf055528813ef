"""From a model's scores to what is reported: a probability, a value or a risk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panelwise.kernels.groups import minus_group_means
from panelwise.models.calibration import Calibration, fit_sigmoid
from panelwise.statistics.thresholds import class_quantiles, clear_of_ties, prevalence_shift, shifted

# Gives standardised scores of samples that the model did not see, with their outcomes and weights.
UnseenScores = Callable[[], tuple[np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Predictions:
    """Calibrated predictions for samples that the model never saw."""

    outputs: np.ndarray  # (samples, k): probabilities, values or risks
    thresholds: np.ndarray  # (samples,): the threshold of the model that scored each sample
    # The rest is for two classes.
    rule_outs: np.ndarray | None = None  # (samples,): from here up to the threshold lies the grey zone
    prevalences: np.ndarray | None = None  # (samples,): at which each probability holds
    class_quantiles: np.ndarray | None = None  # (samples, 2, levels): of the log odds, to set other thresholds from
    stated_prevalence: float | None = None  # where the test will be used, and so where it is to be judged

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def of(self, rows: np.ndarray) -> Predictions:
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    @staticmethod
    def joined(parts: Sequence[Predictions]) -> Predictions:
        names = parts[0]._arrays()
        arrays: dict[str, Any] = {name: np.concatenate([getattr(each, name) for each in parts]) for name in names}
        return replace(parts[0], **arrays)

    def with_log_odds_added(self, shifts: np.ndarray) -> Predictions:
        """The thresholds are left to the caller."""
        quantiles = None if self.class_quantiles is None else self.class_quantiles + shifts[:, None, None]
        return replace(self, outputs=shifted(self.outputs, shifts[:, None]), class_quantiles=quantiles)

    @property
    def in_grey_zone(self) -> np.ndarray:
        rule_outs = self.thresholds if self.rule_outs is None else self.rule_outs
        return (self.outputs[:, 0] >= rule_outs) & (self.outputs[:, 0] < self.thresholds)


class Link:
    """Turns scores into predictions. This base class leaves them unchanged, as regression needs."""

    def __init__(self, score_names: Sequence[str]) -> None:
        self.score_names = list(score_names)

    def calibrate(self, training_scores: np.ndarray, unseen: UnseenScores) -> Calibration:
        return Calibration()

    def threshold_details(self, training_scores: np.ndarray, y: np.ndarray, unseen: UnseenScores) -> dict[str, Any]:
        """What a fit must keep so that a threshold can be set later, from its training samples alone."""
        return {}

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

    def threshold_details(self, training_scores: np.ndarray, y: np.ndarray, unseen: UnseenScores) -> dict[str, Any]:
        """From unseen scores: a model parts its own training samples too well."""
        scores, unseen_y, weights = unseen()
        centre, spread = self._centre_and_spread(training_scores)
        quantiles = centre + spread * class_quantiles(scores[:, 0], unseen_y, weights)
        return {"class_quantiles": clear_of_ties(quantiles, training_scores[:, 0], y)}

    def pooled(self, predictions: Predictions, batches: np.ndarray) -> Predictions:
        """Each fold's threshold is its training prevalence. Shift the log odds so that all share the mean one."""
        common = np.full(len(predictions.thresholds), predictions.thresholds.mean())
        pooled = predictions.with_log_odds_added(prevalence_shift(predictions.thresholds, common[0]))
        return replace(pooled, thresholds=common, prevalences=common)
