"""What every task provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from panelwise.errors import InputError
from panelwise.kernels.concordance import concordance
from panelwise.kernels.groups import crossed
from panelwise.kernels.lasso import Folds
from panelwise.models.calibration import Calibration
from panelwise.models.fitting import ridge_regression
from panelwise.models.frozen import Model
from panelwise.selection.smooth_vote import Ranker, least_squares_ranker

Fit = Callable[[np.ndarray, np.ndarray], Model]
Ratio = tuple[np.ndarray, np.ndarray]
Unseen = Callable[[], tuple[np.ndarray, np.ndarray, np.ndarray]]  # standardised scores, outcomes and weights
VOTING = "Voting"


@dataclass(frozen=True)
class Recipe:
    """How to fit one kind of model to a panel."""

    fit: Fit
    linear: bool = False  # a formula; where it is penalised, scaling a marker sets how much that is trusted


@dataclass(frozen=True)
class Metric:
    """A metric on each resample, its range, and the number of samples behind it."""

    values: np.ndarray
    kind: Literal["share", "correlation", "positive", "explained", "real"]
    count: float = np.inf


@dataclass(frozen=True)
class Held:
    """Predictions for samples that the model never saw."""

    outputs: np.ndarray  # (n, k) probabilities, values or risks
    thresholds: np.ndarray  # (n,) of the model that scored each sample

    def of(self, rows: np.ndarray) -> "Held":
        return Held(self.outputs[rows], self.thresholds[rows])


@dataclass(frozen=True)
class Task(ABC):
    """The outcome `y` is class codes, numbers, or rows of (time, event)."""

    levels: tuple[str, ...] = ()

    name: ClassVar[str]
    metric: ClassVar[str]
    metric_kind: ClassVar[Literal["share", "explained"]] = "share"
    models: ClassVar[Mapping[str, Recipe]]  # simplest first
    default_models: ClassVar[tuple[str, ...]]
    papers_models: ClassVar[Mapping[str, Fit]] = {}
    papers_exhaustive: ClassVar[tuple[str, ...]] = ()  # those that try every feature at every split
    papers_metric: ClassVar[str] = ""
    papers_sign: ClassVar[int] = 1  # -1 where lower is better
    papers_perfect: ClassVar[float] = 100.0
    has_soft_vote: ClassVar[bool] = False
    effect_name: ClassVar[str]

    @property
    @abstractmethod
    def chance(self) -> float:
        """The metric with no information."""

    @abstractmethod
    def responses(self, y: np.ndarray) -> np.ndarray:
        """Shape (n, k): what least squares is fitted to."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Codes that folds share out evenly."""

    @abstractmethod
    def score(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        """The metric's numerator (resamples, candidates) and denominator (resamples, 1), for scores (n, candidates, k).

        Scores from different folds share no scale, so they are never ranked against each other. What tells
        only the batches apart earns nothing.
        """

    @abstractmethod
    def metrics(self, y: np.ndarray, held: Held, weights: np.ndarray) -> dict[str, Metric]:
        """The other metrics, on each row of sample weights."""

    @abstractmethod
    def prediction_columns(self, held: Held) -> dict[str, np.ndarray]: ...

    @abstractmethod
    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]: ...

    @abstractmethod
    def effects(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        """One marker's effect size and its direction in words, from values that rise with its amount."""

    @abstractmethod
    def describe(self, y: np.ndarray) -> dict[str, object]:
        """The outcome's counts or spread."""

    def as_correlation(self, value: float) -> float:
        """A value of the metric, from 0 at chance or below to 1 when perfect."""
        return max((value - self.chance) / (1 - self.chance), 0)

    def shortfall(self, y: np.ndarray, groups: np.ndarray, least: int) -> str:
        """What has fewer than `least` patients, if anything."""
        return "" if len(np.unique(groups)) >= least else f"there are only {len(np.unique(groups))}"

    def most_folds(self, y: np.ndarray, groups: np.ndarray) -> int:
        """The most folds that can each be scored."""
        return len(np.unique(groups)) // 2

    def effective_size(self, y: np.ndarray) -> float:
        return len(y)

    def size_at_chance(self, y: np.ndarray) -> float:
        """The number of coin tosses whose share of heads varies as much as the metric does without signal."""
        return self.effective_size(y)

    def ranker(self, outcomes: np.ndarray, responses: np.ndarray, masks: np.ndarray) -> Ranker:
        """Relevance and LASSO for subsamples that each have their own outcome and responses."""
        return least_squares_ranker(responses, masks)

    def cheap_model(self, X: np.ndarray, responses: np.ndarray, penalty: float) -> Model:
        return self.levelled(ridge_regression(X, responses, penalty), responses)

    def levelled(self, least_squares: Model, responses: np.ndarray) -> Model:
        """A least-squares fit to the responses, as a model of the outcome."""
        return least_squares

    @abstractmethod
    def score_names(self) -> list[str]:
        """What each calibrated score is."""

    def on_one_scale(self, held: Held, batches: np.ndarray) -> Held:
        """Predictions from different folds, made comparable without changing any call."""
        return held

    def calibrate(self, fitted: np.ndarray, y: np.ndarray, unseen: Unseen) -> Calibration:
        """From a model's scores on its own training samples and, if asked for, standardised scores on unseen ones."""
        return Calibration()

    def threshold(self, y: np.ndarray) -> float:
        """Where calibrated outputs are cut in two, given the training outcomes."""
        return 0.0

    def standardised(self, scores: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        centre, spread = self.score_scale(fitted)
        return (scores - centre) / spread

    def score_scale(self, fitted: np.ndarray) -> tuple[float, float]:
        return float(fitted.mean()), float(fitted.std()) or 1.0

    def outputs(self, scores: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.slope * scores + calibration.offset

    def tables(self, y: np.ndarray, held: Held) -> dict[str, pd.DataFrame]:
        """Tables that only this task has."""
        return {}

    def surprise(self, y: np.ndarray, held: Held) -> np.ndarray:
        """Which samples' predictions confidently contradict their outcome."""
        return np.zeros(len(y), bool)

    def papers_folds(self, y: np.ndarray) -> Folds:
        raise InputError(f"The papers' protocol has no form for {self.name}. Use `discover` with its default vote.")

    def papers_score(self, y: np.ndarray, scores: np.ndarray) -> float:
        raise NotImplementedError

    def papers_null(self, y: np.ndarray) -> float:
        """The papers' score with no markers."""
        raise NotImplementedError


def concordance_within_folds(
    risks: np.ndarray,
    times: np.ndarray,
    events: np.ndarray,
    folds: np.ndarray,
    batches: np.ndarray,
    weights: np.ndarray,
) -> Ratio:
    cells = crossed(folds, batches)
    parts = [
        concordance(risks[inside], times[inside], events[inside], weights[:, inside])
        for inside in (cells == cell for cell in np.unique(cells))
    ]
    return np.sum([part[0] for part in parts], axis=0), np.sum([part[1] for part in parts], axis=0)


def divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
