"""A vote: the LASSO and mRMR rank the features of many subsamples, and each rank earns points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from panelwise.kernels.lasso import centred_block
from panelwise.kernels.mrmr import mrmr_quotient
from panelwise.kernels.relevance import explained_ratios, top
from panelwise.kernels.subsample_lasso import SubsampleLasso
from panelwise.preprocessing import Layer
from panelwise.selection.base import Ranking, SelectionData, Selector, best_first
from panelwise.selection.partners import hidden_partners
from panelwise.selection.votes import F_QUOTIENT, describe_vote, vote_ranking
from panelwise.study.splits import Stream, generator, training_masks
from panelwise.tasks import Survival, Task

_FOLDS = 4  # a subsample is all but one of them
_FEWEST_PICKS = 20
_POOL = 128  # features that a subsample chooses among
_LARGE_COHORT = 500  # samples, from which a few subsamples are steady enough
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class SmoothVote(Selector):
    weights: tuple[int, int] = (1, 2)  # LASSO, mRMR
    repeats: int = 10

    def rank(self, data: SelectionData, size: int) -> Ranking:
        return vote_ranking(self._points(data, size), self.weights)

    def _points(self, data: SelectionData, size: int) -> np.ndarray:
        masks = training_masks(data.folds(_FOLDS, self.repeats, generator(data.seed, Stream.VOTE)))
        outcomes = np.broadcast_to(data.y, (len(masks), *data.y.shape))
        responses = np.broadcast_to(data.responses, (len(masks), *data.responses.shape))
        lasso = data.task.subsample_lasso(outcomes, responses, masks)
        partners = hidden_partners(data.X, data.responses, data.n_patients)
        totals = np.zeros((2, data.X.shape[1]))
        for pool, points in _subsample_points(
            data.X, responses, masks, lasso, max(_FEWEST_PICKS, size), _layer_handicaps(data.layers), partners
        ):
            totals[:, pool] += points
        return totals

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterator[Ranking]:
        """One vote on the whole training part, in place of one on each subsample."""
        masks = np.ones(responses.shape[:2], bool)
        lasso = data.task.subsample_lasso(outcomes, responses, masks)
        for pool, points in _subsample_points(data.X, responses, masks, lasso, size, _layer_handicaps(data.layers)):
            votes = self.weights @ points
            order = best_first(votes)
            yield Ranking(pool[order], votes[order], np.sqrt(votes[order] / sum(self.weights)))

    def shares_chosen(self, data: SelectionData, masks: np.ndarray, size: int) -> np.ndarray:
        """The vote draws subsamples of its own, so this is each feature's share of the points that it could earn."""
        return self.weights @ self._points(data, size) / (sum(self.weights) * _FOLDS * self.repeats)

    def for_cohort(self, n_samples: int) -> Selector:
        return self if n_samples <= _LARGE_COHORT else replace(self, repeats=3)

    def quicker(self) -> Selector:
        return replace(self, repeats=2)

    @property
    def variant(self) -> dict[str, int]:
        return {"lasso_weight": self.weights[0], "mrmr_weight": self.weights[1]}

    def describe(self, task: Task) -> str:
        if isinstance(task, Survival):
            criterion = "the Cox score statistic over the mean absolute correlation with earlier picks"
            vote = describe_vote(self.weights, "the Cox LASSO", criterion)
        else:
            vote = describe_vote(self.weights, "the LASSO", F_QUOTIENT)
        return (
            f"{vote}, with points by rank (for mRMR, also by relevance) in each of {_FOLDS * self.repeats} subsamples"
        )

    def describe_shares(self, task: Task, size: int, repeats: int, folds: int) -> str:
        return self.describe(task)


def _layer_handicaps(layers: tuple[Layer, ...]) -> np.ndarray | None:
    """The best of p noise features scores about sqrt(2 log p), so this gives each layer's noise the same chance."""
    if len(layers) < 2:
        return None
    sizes = np.array([layer.width for layer in layers])
    noise = np.sqrt(np.log(sizes + 2))
    return np.repeat(noise.min() / noise, sizes).astype(np.float32)


def _pools(X: np.ndarray, responses: np.ndarray, masks: np.ndarray, size: int, handicaps: np.ndarray | None) -> list:
    """For each subsample, the features most related to each response."""
    pools: list[list[np.ndarray]] = [[] for _ in masks]
    for response in range(responses.shape[2]):
        ratios = explained_ratios(X, responses[:, :, response, None], masks)
        if handicaps is not None:
            ratios *= handicaps**2
        for pool, ratio in zip(pools, ratios, strict=True):
            pool.append(top(ratio, max(size // responses.shape[2], 32)))
    return [parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts)) for parts in pools]


def _subsample_points(
    X: np.ndarray,
    responses: np.ndarray,
    masks: np.ndarray,
    lasso: SubsampleLasso,
    picks: int,
    handicaps: np.ndarray | None = None,
    partners: np.ndarray = _NONE,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each subsample, its pool of features and their points, (2, pool), from the LASSO and from mRMR.

    A first pick earns 1 and the last ``1 / picks``; from mRMR, times the root of its share of the top relevance.
    `handicaps` scale down the features of large layers, and `partners` join every pool.
    """
    columns = np.ascontiguousarray(X.T)
    for index, pool in enumerate(_pools(X, responses, masks, max(_POOL, 4 * picks), handicaps)):
        if len(partners):
            pool = np.union1d(pool, partners)
        points, rows = np.zeros((2, len(pool))), np.flatnonzero(masks[index])
        if len(pool):
            block = centred_block(columns, pool, rows)
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
            block /= np.maximum(lengths, 1e-30)[:, None]
            relevance, orders = lasso(index, rows, block, picks)
            if handicaps is not None:
                relevance = relevance * handicaps[pool] ** 2
                orders = lasso(index, rows, block * handicaps[pool, None], picks)[1]
            for order in orders:
                points[0, order] = np.maximum(
                    points[0, order], 1 - np.arange(len(order)) * len(orders) / (picks + len(orders) - 1)
                )
            # Unrelated features correlate this much on average. Dividing by less, as the papers do, rewards luck.
            order = mrmr_quotient(block, relevance, picks, np.sqrt(2 / np.pi / len(rows)))
            # Correlated markers take turns at the top, and noise that is always second would otherwise outvote them.
            points[1, order] = (1 - np.arange(len(order)) / picks) * np.sqrt(relevance[order] / relevance[order[:1]])
        yield pool, points
