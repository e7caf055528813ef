"""Choose among candidates from their held-out scores, and estimate performance free of that choice.

The correction is the bootstrap of Tsamardinos et al. (2018): choose on each resample, score on the samples left out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelwise.statistics.intervals import Interval, bootstrap_error, interval
from panelwise.statistics.ratios import Ratio, divide
from panelwise.study.study import Design
from panelwise.validation.intervals import CROSS_VALIDATION_INFLATION, main_interval

# In simulation a factor of 2 then covered 98% of the time, and one of 1.5 only 91% for a weak signal.
_INFLATION_WITHOUT_A_CHOICE = 1.75
# With eight cases, each is a large part of every training set, and 1.75 covered only 86% of the time.
_FEW_PATIENTS = 15
_INFLATION_WITH_A_RARE_CLASS = 2.5
_MOST_TOLERATED = 0.01  # and at most one standard error of the paired difference


@dataclass(frozen=True)
class HeldOutScores:
    """Scores of shape (repeats, samples, candidates, k), each from a model that never saw that sample."""

    design: Design
    folds: np.ndarray
    scores: np.ndarray

    def ratios(self, weights: np.ndarray) -> Ratio:
        """Numerators (repeats, resamples, candidates) and denominators."""
        design = self.design
        repeats = zip(self.scores, self.folds, strict=True)
        parts = [
            design.task.metric.ratio(design.y, scores, folds, design.batches, weights) for scores, folds in repeats
        ]
        return np.array([part[0] for part in parts]), np.array([part[1] for part in parts])

    def values(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The metric over all repeats, shape (resamples, candidates)."""
        return pooled(self.ratios(np.ones((1, len(self.design.y))) if weights is None else weights))


def pooled(ratios: Ratio) -> np.ndarray:
    return divide(ratios[0].sum(axis=0), ratios[1].sum(axis=0))


class Choice:
    """Picks the simplest candidate that is close to the best. Candidates must be in order, simplest first.

    `bootstraps` is (resamples, samples): how often each sample was drawn. A candidate must win by its handicap.
    """

    def __init__(self, held_out: HeldOutScores, bootstraps: np.ndarray, handicaps: np.ndarray | float = 0) -> None:
        self.held_out = held_out
        self.bootstraps = bootstraps
        self.handicaps = handicaps
        self.in_bag = held_out.ratios(bootstraps)
        resampled = pooled(self.in_bag)
        self.is_defined = ~np.isnan(resampled).any(axis=1)  # a resample may lack a class
        covariance = np.atleast_2d(np.cov(resampled[self.is_defined].T))
        variances = np.diag(covariance)
        paired_errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0))
        self.tolerances = np.minimum(paired_errors, _MOST_TOLERATED) + 1e-9
        self.winners = self.choose(resampled)  # of each resample
        self.values = held_out.values()[0]
        self.best = int(self.choose(self.values[None])[0])

    def choose(self, values: np.ndarray) -> np.ndarray:
        """For each row of the candidates' metrics, the first candidate within tolerance of the best."""
        values = np.nan_to_num(values) - self.handicaps
        leader = values.argmax(axis=1)
        return (values >= values.max(axis=1, keepdims=True) - self.tolerances[leader]).argmax(axis=1)

    def among(self, masks: np.ndarray) -> np.ndarray:
        """The choice made from the predictions of each mask's samples alone."""
        return self.choose(self.held_out.values(masks.astype(float)))

    @cached_property
    def value(self) -> float:
        """The out-of-bag score minus the remaining optimism.

            optimism = the winners' score on all samples - their out-of-bag score
            value = out-of-bag score - (inflation - 1) * (1 - strength of the signal) * optimism

        The bootstrap alone leaves some optimism, since out-of-bag samples still trained the models that won. Without
        signal it leaves as much again as it removed; with a perfect signal, none.
        """
        metric = self.held_out.design.task.metric
        numerators, denominators = self.held_out.ratios(1.0 * (self.bootstraps == 0))
        of_winners = np.take_along_axis(numerators, self.winners[None, :, None], axis=2)
        out_of_bag = float(of_winners.sum() / denominators.sum())
        optimism = max(self.values[self.winners].mean() - out_of_bag, 0)
        value = out_of_bag - (CROSS_VALIDATION_INFLATION - 1) * (1 - metric.strength(out_of_bag)) * optimism
        return float(max(value, 0) if metric.kind == "share" else value)

    @cached_property
    def resampled(self) -> np.ndarray:
        """Shape (repeats, resamples): the chosen candidate's metric. Repeats stay apart, as they add no patients."""
        return divide(self.in_bag[0][:, :, self.best], self.in_bag[1][:, :, 0])

    @property
    def _inflation(self) -> float:
        design = self.held_out.design
        if design.task.shortfall(design.y, design.patients, _FEW_PATIENTS) and design.task.has_classes:
            return _INFLATION_WITH_A_RARE_CLASS
        n_contenders = np.isfinite(np.broadcast_to(self.handicaps, self.values.shape)).sum()
        return CROSS_VALIDATION_INFLATION if n_contenders > 1 else _INFLATION_WITHOUT_A_CHOICE

    def _standard_error(self, resampled: np.ndarray) -> float:
        variance_of_choice = self.values[self.winners[self.is_defined]].var()
        return float(np.sqrt(self._inflation * bootstrap_error(resampled) ** 2 + variance_of_choice))

    def estimate(self) -> Interval:
        error = self._standard_error(self.resampled)
        return main_interval(self.held_out.design, self.value, error, self._inflation)

    def gain_over(self, value: float, resampled: np.ndarray) -> Interval:
        """The paired difference from an alternative that was scored on the same folds and resamples."""
        # The correction for the choice is itself uncertain. Without this, equal predictions could differ significantly.
        error = np.hypot(self._standard_error(self.resampled - resampled), self.values[self.best] - self.value)
        return interval(self.value - value, error, "real")
