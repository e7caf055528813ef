"""Choose among candidates from their held-out scores, and estimate performance free of that choice.

The correction is the bootstrap of Tsamardinos et al. (2018): choose on each resample, score on the samples left out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelwise.evaluation.intervals import TRAINING_VARIANCE, Interval, interval, main_interval, spread
from panelwise.study.study import Design
from panelwise.tasks.base import Ratio, divide

_MOST_TOLERATED = 0.01  # and at most one standard error of the paired difference
_FORMULA_WORTH = 0.01  # what a model must gain to be preferred to one that can be written down


@dataclass(frozen=True)
class HeldOut:
    """Scores of shape (repeats, samples, candidates, k), each from a model that never saw that sample."""

    design: Design
    folds: np.ndarray
    scores: np.ndarray

    def ratios(self, weights: np.ndarray) -> Ratio:
        """Numerators (repeats, resamples, candidates) and denominators."""
        design = self.design
        repeats = zip(self.scores, self.folds, strict=True)
        parts = [design.task.score(design.y, scores, folds, design.batches, weights) for scores, folds in repeats]
        return np.array([part[0] for part in parts]), np.array([part[1] for part in parts])

    def values(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The metric over all repeats, shape (resamples, candidates)."""
        return pooled(self.ratios(np.ones((1, len(self.design.y))) if weights is None else weights))


def pooled(ratios: Ratio) -> np.ndarray:
    return divide(ratios[0].sum(axis=0), ratios[1].sum(axis=0))


class Choice:
    """The rule, with its tolerances measured once. Candidates must be in order, simplest first.

    `opaque` marks those whose model is no formula.
    """

    def __init__(self, held: HeldOut, weights: np.ndarray, opaque: np.ndarray | float = 0) -> None:
        self.held, self.weights, self.handicaps = held, weights, _FORMULA_WORTH * opaque
        self.in_bag = held.ratios(weights)
        resampled = pooled(self.in_bag)
        self.usable = ~np.isnan(resampled).any(axis=1)
        covariance = np.atleast_2d(np.cov(resampled[self.usable].T))
        variances = np.diag(covariance)
        errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0))
        self.tolerances = np.minimum(errors, _MOST_TOLERATED) + 1e-9
        self.winners = self.choose(resampled)
        self.values = held.values()[0]
        self.best = int(self.choose(self.values[None])[0])

    def choose(self, values: np.ndarray) -> np.ndarray:
        """For each row, the first candidate within tolerance of the best."""
        values = np.nan_to_num(values) - self.handicaps
        leader = values.argmax(axis=1)
        return (values >= values.max(axis=1, keepdims=True) - self.tolerances[leader]).argmax(axis=1)

    def without(self, masks: np.ndarray) -> np.ndarray:
        """The choice made from the predictions of each mask's samples alone."""
        return self.choose(self.held.values(masks.astype(float)))

    def _of_winners(self, numerators: np.ndarray) -> np.ndarray:
        return np.take_along_axis(numerators, self.winners[None, :, None], axis=2)

    @cached_property
    def value(self) -> float:
        """The winners' metric on the samples that each bootstrap left out, less the luck that those still share.

        Left-out samples did train the models that won. Without signal that doubles the variance (see
        `TRAINING_VARIANCE`), and so the optimism; the effect fades as the signal grows.
        """
        numerators, denominators = self.held.ratios(1.0 * (self.weights == 0))
        left_out = float(self._of_winners(numerators).sum() / denominators.sum())
        optimism = max(self.values[self.winners].mean() - left_out, 0)
        shared = (TRAINING_VARIANCE - 1) * (1 - self.held.design.task.as_correlation(left_out)) * optimism
        return float(max(left_out - shared, 0) if self.held.design.task.metric_kind == "share" else left_out - shared)

    @cached_property
    def resampled(self) -> np.ndarray:
        """Shape (repeats, resamples): the chosen candidate's metric in single repeats, which more cannot steady."""
        return divide(self.in_bag[0][:, :, self.best], self.in_bag[1][:, :, 0])

    def _error(self, resampled: np.ndarray) -> float:
        choosing = self.values[self.winners[self.usable]].var()
        return float(np.sqrt(TRAINING_VARIANCE * spread(resampled) ** 2 + choosing))

    def estimate(self) -> Interval:
        return main_interval(self.held.design, self.value, self._error(self.resampled), TRAINING_VARIANCE)

    def gain_over(self, value: float, resampled: np.ndarray) -> Interval:
        """The paired difference from an alternative that was scored on the same folds and resamples."""
        # The correction for the choice is an estimate too, and all that parts two equal sets of predictions.
        error = np.hypot(self._error(self.resampled - resampled), self.values[self.best] - self.value)
        return interval(self.value - value, error, "real")
