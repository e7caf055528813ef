"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from panelwise.kernels.subsample_lasso import SubsampleLasso, least_squares_lasso
from panelwise.models.frozen import Model
from panelwise.statistics.intervals import Resampled
from panelwise.statistics.main_metrics import MainMetric
from panelwise.tasks.links import Link, Predictions

Fit = Callable[[np.ndarray, np.ndarray], Model]


@dataclass(frozen=True)
class ModelKind:
    """How to fit one kind of model to a panel: by `fit`, or as the soft vote of the kinds named in `members`."""

    description: str
    fit: Fit | None = None
    is_linear: bool = False
    members: tuple[str, ...] = ()


class Task(ABC):
    """A kind of outcome: how its samples are split, fitted and reported.

    The outcome `y` is class codes, numbers, or rows of (time, event).
    """

    name: ClassVar[str]
    effect_name: ClassVar[str]
    models: ClassVar[Mapping[str, ModelKind]]  # simplest first
    default_models: ClassVar[tuple[str, ...]]
    has_classes: ClassVar[bool] = False
    metric: MainMetric
    link: Link
    positive: str | None = None  # the positive class, if there are two

    def __init__(self, levels: Sequence[str] = ()) -> None:
        self.levels = tuple(levels)

    # For splitting the samples.

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """A code for each sample. Folds are stratified by it."""

    def mix(self, y: np.ndarray, home_y: np.ndarray) -> np.ndarray:
        """A cohort's shares of the strata that the training outcomes `home_y` have."""
        counts = (self.strata(y)[:, None] == np.unique(self.strata(home_y))).sum(axis=0) + 1e-12
        return counts / counts.sum()

    def shortfall(self, y: np.ndarray, patients: np.ndarray, least: int) -> str:
        """For an error message: which class, if any, has fewer than `least` patients. Empty if there are enough."""
        count = len(np.unique(patients))
        return "" if count >= least else f"there are only {count}"

    def most_folds(self, y: np.ndarray, patients: np.ndarray) -> int:
        """The most folds that can each be scored."""
        return len(np.unique(patients)) // 2

    # For fitting.

    @abstractmethod
    def responses(self, y: np.ndarray) -> np.ndarray:
        """Shape (samples, k): the outcome as numbers that least squares can be fitted to."""

    def subsample_lasso(self, outcomes: np.ndarray, responses: np.ndarray, masks: np.ndarray) -> SubsampleLasso:
        """The LASSO that suits this outcome, for many subsamples. Each argument has a row for each subsample."""
        return least_squares_lasso(responses, masks)

    def from_least_squares(self, model: Model, responses: np.ndarray) -> Model:
        """A least-squares fit to the responses, as a model of the outcome."""
        return model

    # For reporting.

    @abstractmethod
    def other_metrics(self, y: np.ndarray, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
        """The metrics besides the main one, for each bootstrap (row of `weights`)."""

    @abstractmethod
    def prediction_columns(self, predictions: Predictions) -> dict[str, np.ndarray]:
        """The predictions, as columns of predictions.csv."""

    @abstractmethod
    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        """The outcomes, as columns of predictions.csv."""

    @abstractmethod
    def effect(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        """One marker's effect size and its direction in words, from values that rise with its amount."""

    @abstractmethod
    def describe(self, y: np.ndarray) -> dict[str, Any]:
        """The outcome's counts or spread."""

    def tables(self, y: np.ndarray, predictions: Predictions) -> dict[str, pd.DataFrame]:
        """Tables that only this task has."""
        return {}

    def suspects(self, y: np.ndarray, predictions: Predictions) -> np.ndarray:
        """Which samples' predictions confidently contradict their outcome."""
        return np.zeros(len(y), bool)
