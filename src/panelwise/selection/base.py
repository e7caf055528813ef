"""What a selector is: it ranks the features of a training part."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from panelwise.preprocessing import Layer
from panelwise.study.study import Design
from panelwise.tasks import Task

Swaps = tuple[tuple[int, int], ...]  # each a feature and its replacement, applied in turn


@dataclass(frozen=True)
class SelectionData(Design):
    """A training part, as a selector sees it. It has no held-out sample, so a selector cannot leak.

    What batches and covariates explain is already removed from `X` and `responses`. The outcome itself is `y`.
    """

    X: np.ndarray  # (samples, features): z-scores with no gaps. A dropped feature is all zeros. Do not write to it
    responses: np.ndarray  # (samples, k): the outcome as numbers. k is 1, or the number of classes if that is over 2
    layers: tuple[Layer, ...]
    n_kept: int  # features that were not dropped
    cache: dict[Any, Any] = field(default_factory=dict, init=False)  # for work that several selectors share

    def take(self, rows: np.ndarray) -> SelectionData:
        X = self.X.T.compress(rows, axis=1) if rows.dtype == bool else self.X.T.take(rows, axis=1)
        return replace(self, **self.of(rows).design_fields(), X=X.T, responses=self.responses[rows])


@dataclass(frozen=True)
class Ranking:
    """Features, best first. The other arrays have an entry for each of them."""

    features: np.ndarray  # their columns in the table
    scores: np.ndarray  # positive, and higher is better
    # A linear model multiplies each marker by this before its ridge penalty, so a smaller one is shrunk more.
    penalty_weights: np.ndarray
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # for ranking.csv
    n_forced: int = 0  # the first so many are in every panel
    swaps: Swaps = ()  # still to be made, once the markers are chosen

    @classmethod
    def from_scores(cls, scores: np.ndarray) -> Ranking:
        """From a score for every feature of the table. Higher is better, and those that score 0 or NaN are left out."""
        if (scores < 0).any():  # leaving these out would silently lose every marker that falls with the outcome
            raise ValueError("A selector's scores must not be negative. Take a signed statistic's absolute value.")
        features = best_first(scores)
        return cls(features, scores[features], np.ones(len(features)), {"score": scores[features]})

    def take(self, places: np.ndarray) -> Ranking:
        return replace(
            self,
            features=self.features[places],
            scores=self.scores[places],
            penalty_weights=self.penalty_weights[places],
            columns={name: column[places] for name, column in self.columns.items()},
        )

    def after_swaps(self) -> Ranking:
        if not self.swaps:
            return self
        places, features = swapped(self.features, self.swaps)
        return replace(self.take(places), features=features, swaps=())


class Selector(ABC):
    """Subclass it as a frozen dataclass, whose fields are its settings. Only `rank` and `describe` must be written."""

    @property
    def estimates_gains(self) -> bool:
        """Whether a ranking's scores say how much each feature adds to those before it.

        The panel's size then follows from them. Otherwise cross-validation chooses it.
        """
        return False

    @abstractmethod
    def rank(self, data: SelectionData, size: int) -> Ranking:
        """`size` is the largest panel that will be taken from the ranking. Ranking more features does no harm."""

    @abstractmethod
    def describe(self, task: Task) -> str:
        """For the report's methods, to follow "Features were ranked by"."""

    @property
    def variant(self) -> dict[str, int]:
        """The settings that tell it from the other selectors of a run, as columns of sweep.csv."""
        return {}

    def for_cohort(self, n_samples: int) -> Selector:
        """With the settings that suit a cohort of this size."""
        return self

    def quicker(self) -> Selector:
        """A cheaper version, for the inner folds that only calibrate probabilities."""
        return self

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterable[Ranking]:
        """For the test for signal: a ranking for each row of `outcomes` and `responses`."""
        return (self.rank(replace(data, y=y, responses=own), size) for y, own in zip(outcomes, responses, strict=True))

    def shares_chosen(self, data: SelectionData, masks: np.ndarray, size: int) -> np.ndarray:
        """For `stratify`: for every feature, the share of the subsamples in `masks` that rank it in the top `size`."""
        chosen = [self.rank(data.take(mask), size).features[:size] for mask in masks]
        return np.bincount(np.concatenate(chosen), minlength=data.X.shape[1]) / len(masks)

    def describe_shares(self, task: Task, size: int, repeats: int, folds: int) -> str:
        """`describe`, for `shares_chosen`."""
        over = f"over {repeats} × {folds} training folds"
        return f"how often, {over}, they were among the best {size} by {self.describe(task)}"


def swapped(features: np.ndarray, swaps: Swaps) -> tuple[np.ndarray, np.ndarray]:
    """The places that remain, and their features after the swaps. One that then stands twice keeps its first place."""
    for old, new in swaps:
        features = np.where(features == old, new, features)
    places = np.sort(np.unique(features, return_index=True)[1])
    return places, features[places]


def best_first(scores: np.ndarray) -> np.ndarray:
    """The places of the positive scores, highest first. Ties go to the first place."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")]
