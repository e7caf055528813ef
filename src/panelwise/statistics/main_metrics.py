"""The metric that each task is judged by. None of them gives credit for telling batches apart."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from panelwise.kernels.concordance import concordance
from panelwise.kernels.groups import crossed, minus_group_means
from panelwise.statistics.classes import balanced_size, indicators
from panelwise.statistics.intervals import Range
from panelwise.statistics.ratios import Ratio


class MainMetric(ABC):
    name: ClassVar[str]
    kind: ClassVar[Range] = "share"
    chance: float  # its value with no information

    @abstractmethod
    def ratio(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        """The numerator (resamples, candidates) and the denominator (resamples, 1).

        `scores` is (samples, candidates, k), and `weights` (resamples, samples). Scores from different folds share no
        scale, so they are never ranked against each other.
        """

    def effective_size(self, y: np.ndarray) -> float:
        """The size of a balanced cohort that would be as informative."""
        return len(y)

    def size_at_chance(self, y: np.ndarray) -> float:
        """The n for which a binomial share, with variance v (1 - v) / n, varies as the metric does without signal."""
        return self.effective_size(y)

    def strength(self, value: float) -> float:
        """A value of the metric as a correlation: 0 at chance or below, and 1 when perfect."""
        return max((value - self.chance) / (1 - self.chance), 0)


class AUC(MainMetric):
    name = "AUC"
    chance = 0.5

    def ratio(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        # It is the C-index of cases that have an event at time 0, and controls that are censored at time 1.
        return _concordance_within(crossed(folds, batches), scores[:, :, 0], 1.0 - y, y, weights)

    def effective_size(self, y: np.ndarray) -> float:
        return balanced_size(y, 2)

    def size_at_chance(self, y: np.ndarray) -> float:
        """Without signal, the AUC of m cases and k controls has the variance (1/m + 1/k) / 12."""
        return 0.75 * self.effective_size(y)


class ConcordanceIndex(MainMetric):
    name = "C-index"
    chance = 0.5

    def ratio(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        return _concordance_within(crossed(folds, batches), scores[:, :, 0], y[:, 0], y[:, 1], weights)

    def effective_size(self, y: np.ndarray) -> float:
        return min(len(y), 4 * float(y[:, 1].sum()))


class BalancedAccuracy(MainMetric):
    name = "balanced accuracy"

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes
        self.chance = 1 / n_classes

    def ratio(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        classes = indicators(y, self.n_classes)
        called = scores.argmax(axis=2)
        if not np.ptp(batches):
            class_sizes = weights @ classes
            shares_of_class = weights / np.maximum(class_sizes, 1e-9)[:, y]
            n_present = (class_sizes > 0).sum(axis=1, keepdims=True)
            return shares_of_class @ (called == y[:, None]), n_present.astype(float)
        # As in Cohen's kappa, a prediction gets credit only beyond what guessing within the sample's batch would get.
        credit = minus_group_means(classes, batches) / np.maximum(classes.sum(axis=0), 1)
        earned = weights @ np.take_along_axis(credit, called, axis=1)
        possible = weights @ np.take_along_axis(credit, y[:, None], axis=1)
        return self.chance * possible + (1 - self.chance) * earned, possible

    def effective_size(self, y: np.ndarray) -> float:
        return balanced_size(y, self.n_classes)


class RSquared(MainMetric):
    name = "R²"
    kind = "explained"
    chance = 0.0

    def ratio(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        deviations = y[:, None] - y.mean()
        errors = scores[:, :, 0] - y[:, None]
        if np.ptp(batches):
            cells = crossed(folds, batches)
            deviations = minus_group_means(deviations, cells)
            errors = minus_group_means(errors, cells)
        total = weights @ deviations**2
        return total - weights @ errors**2, total

    def strength(self, value: float) -> float:
        return max(value, 0) ** 0.5


def _concordance_within(
    cells: np.ndarray, risks: np.ndarray, times: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> Ratio:
    """Concordant and comparable pairs, counting only pairs from one cell (a fold and a batch)."""
    members = (cells == cell for cell in np.unique(cells))
    parts = [concordance(risks[rows], times[rows], events[rows], weights[:, rows]) for rows in members]
    return np.sum([part[0] for part in parts], axis=0), np.sum([part[1] for part in parts], axis=0)
