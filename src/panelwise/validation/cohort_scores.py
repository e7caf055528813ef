"""Scores of held-out cohorts, among which a large cohort does not outvote the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelwise.statistics.ratios import Ratio
from panelwise.study.study import Design
from panelwise.validation.choice import HeldOutScores

# At about this size, chance moves a cohort's result as much as cohorts differ. Beyond it, more patients add little.
_HALF_WEIGHT_SIZE = 20


def cohort_weights(design: Design, cohorts: np.ndarray) -> np.ndarray:
    """Each cohort's share of the estimate. One with no outcomes to compare has none."""
    parts = [design.of(design.comparable_within_batches() & (cohorts == code)) for code in np.unique(cohorts)]
    sizes = np.array([_size(part) for part in parts])
    weights = sizes / (sizes + _HALF_WEIGHT_SIZE)
    return weights / weights.sum()


def _size(part: Design) -> float:
    """In patients, and less where a class is rare."""
    if not len(part.y):
        return 0.0
    return part.task.metric.effective_size(part.y) * part.n_patients / len(part.y)


@dataclass(frozen=True)
class HeldOutCohorts(HeldOutScores):
    """The folds are cohorts, and the metric is the weighted mean of theirs."""

    def ratios(self, weights: np.ndarray) -> Ratio:
        parts = [(factor, self._of_cohort(code, weights)) for code, factor in enumerate(self._factors) if factor]
        numerators, denominators = (sum(factor * part[side] for factor, part in parts) for side in (0, 1))
        return np.asarray(numerators), np.asarray(denominators)

    def _of_cohort(self, code: int, weights: np.ndarray) -> Ratio:
        return HeldOutScores.ratios(self, weights * (self.folds == code))

    @cached_property
    def _factors(self) -> np.ndarray:
        shares, everyone = cohort_weights(self.design, self.folds[0]), np.ones(self.folds.shape)
        totals = np.array([self._of_cohort(code, everyone)[1].item() for code in range(len(shares))])
        return np.divide(shares, totals, out=np.zeros(len(shares)), where=totals > 1e-12)
