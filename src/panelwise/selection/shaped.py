"""Selectors that follow the user's wishes: a fixed list, and three that wrap another selector.

They work on the training part alone, so the estimate and the test for signal pay for whatever search is left.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from panelwise.kernels.ridge import residuals, without_rounding
from panelwise.selection.base import Ranking, SelectionData, Selector, Swaps
from panelwise.tasks import Task


@dataclass(frozen=True)
class Fixed(Selector):
    """These features in this order, whatever the data say."""

    features: tuple[int, ...]

    def rank(self, data: SelectionData, size: int) -> Ranking:
        count = len(self.features)
        return Ranking(np.array(self.features), np.ones(count), np.ones(count), n_forced=count)

    def describe(self, task: Task) -> str:
        return "the order in which they were named"


@dataclass(frozen=True)
class _Wrapper(Selector):
    """Changes what another selector sees, or what it returns."""

    inner: Selector

    @property
    def estimates_gains(self) -> bool:
        return self.inner.estimates_gains

    @property
    def variant(self) -> dict[str, int]:
        return self.inner.variant

    def describe(self, task: Task) -> str:
        return self.inner.describe(task)

    def quicker(self) -> Selector:
        return replace(self, inner=self.inner.quicker())


@dataclass(frozen=True)
class Among(_Wrapper):
    """Searches these features only."""

    features: tuple[int, ...]  # in the table's order

    def rank(self, data: SelectionData, size: int) -> Ranking:
        return self._in_whole_table(self.inner.rank(self._narrowed(data), size))

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterable[Ranking]:
        return map(self._in_whole_table, self.inner.rank_shuffles(self._narrowed(data), outcomes, responses, size))

    def _narrowed(self, data: SelectionData) -> SelectionData:
        if (key := (Among, self.features)) not in data.cache:
            X = data.X.T[list(self.features)].T
            edges = np.searchsorted(self.features, [(layer.start, layer.stop) for layer in data.layers]).tolist()
            layers = tuple(
                replace(layer, start=start, stop=stop)
                for layer, (start, stop) in zip(data.layers, edges, strict=True)
                if stop > start
            )
            data.cache[key] = replace(data, X=X, layers=layers, n_kept=int(X.any(axis=0).sum()))
        return data.cache[key]

    def _in_whole_table(self, ranking: Ranking) -> Ranking:
        return replace(ranking, features=np.array(self.features)[ranking.features])


@dataclass(frozen=True)
class Including(_Wrapper):
    """These features first, then the others by what they add to them."""

    features: tuple[int, ...]

    def rank(self, data: SelectionData, size: int) -> Ranking:
        rest = self._rest(data)
        has_rest = rest.X.any() and rest.responses.any()
        others = self.inner.rank(rest, size) if has_rest else Ranking.from_scores(np.zeros(0))
        return self._before(others, data, data.responses)

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterator[Ranking]:
        left = np.array([residuals(own, self._values(data)) for own in responses])
        others = self.inner.rank_shuffles(self._rest(data), outcomes, left, size)
        return (self._before(ranking, data, own) for ranking, own in zip(others, responses, strict=True))

    def _values(self, data: SelectionData) -> np.ndarray:
        return data.X[:, list(self.features)]

    def _rest(self, data: SelectionData) -> SelectionData:
        if (key := (Including, self.features)) not in data.cache:
            X, responses = (
                without_rounding(residuals(each, self._values(data)), each) for each in (data.X, data.responses)
            )
            data.cache[key] = replace(data, X=X, responses=responses)
        return data.cache[key]

    def _before(self, others: Ranking, data: SelectionData, responses: np.ndarray) -> Ranking:
        count = len(self.features)
        others = others.take(np.flatnonzero(~np.isin(others.features, self.features)))
        scores = np.concatenate([np.full(count, others.scores.max(initial=1.0)), others.scores])
        weights = others.penalty_weights
        columns = {name: np.concatenate([np.full(count, np.nan), each]) for name, each in others.columns.items()}
        if self.estimates_gains:
            # On one scale, so that a marker which adds little beside a strong forced one is cut, or else shrunk.
            own = _shares_explained(self._values(data), responses)
            added = others.scores * max(1 - own.sum() / responses.shape[1], 1e-12)
            scores = np.concatenate([own, added])
            weights = weights * min(added.max(initial=0) / own.max(), 1) ** 0.25
            columns["gain"] = scores / scores.sum()
        features = np.concatenate([self.features, others.features]).astype(np.int64)
        return Ranking(features, scores, np.concatenate([np.ones(count), weights]), columns, n_forced=count)


def _shares_explained(markers: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """What each marker explains beyond those before it: its share of each response's variance, summed."""
    variances = np.maximum(responses.var(axis=0), 1e-300)
    left = [
        (residuals(responses, markers[:, :count]).var(axis=0) / variances).sum()
        for count in range(markers.shape[1] + 1)
    ]
    return np.maximum(-np.diff(left), 1e-12)


@dataclass(frozen=True)
class Swapping(_Wrapper):
    """The search is the same. Wherever it chooses a marker that is swapped, the panel gets the replacement."""

    swaps: Swaps

    def rank(self, data: SelectionData, size: int) -> Ranking:
        return replace(self.inner.rank(data, size), swaps=self.swaps)

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterator[Ranking]:
        return (replace(each, swaps=self.swaps) for each in self.inner.rank_shuffles(data, outcomes, responses, size))
