"""The papers' exact vote, as a selector for `discover`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from panelwise.selection.base import Ranking, SelectionData, Selector
from panelwise.selection.papers_picks import both_selectors, mrmr_picks
from panelwise.selection.votes import F_QUOTIENT, describe_vote, vote_ranking
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.tasks import Task

_FOLDS = 5


@dataclass(frozen=True)
class PapersVote(Selector):
    weights: tuple[int, int]  # LASSO, mRMR
    alpha: float | None = None
    criterion: str = "quotient"

    def rank(self, data: SelectionData, size: int) -> Ranking:
        key = PapersVote, self.alpha, self.criterion
        if key not in data.cache:  # the picks serve every pair of weights
            rng = generator(data.seed, Stream.VOTE)
            parts = (data.take(rows) for rows, _ in as_splits(data.folds(_FOLDS, 1, rng)))
            data.cache[key] = np.sum([self._picks(part, part.responses, rng) for part in parts], axis=0)
        return vote_ranking(data.cache[key], self.weights)

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterator[Ranking]:
        """One round of picks on the whole training part, in place of five."""
        for own in responses:
            yield vote_ranking(self._picks(data, own, generator(data.seed, Stream.VOTE), blind=True), self.weights)

    def _picks(
        self, data: SelectionData, responses: np.ndarray, rng: np.random.Generator, blind: bool = False
    ) -> np.ndarray:
        """`blind` tunes the penalty on folds that ignore the real outcome, so that all shuffles are treated alike."""
        tuning = as_splits(data.scoring_folds(10, 1, rng, blind=True) if blind else data.folds(10, 1, rng))
        count = mrmr_picks(max(data.n_kept, 1))
        return 1.0 * both_selectors(data.X, responses, count, self.alpha, self.criterion, tuning)

    @property
    def variant(self) -> dict[str, int]:
        return {"lasso_weight": self.weights[0], "mrmr_weight": self.weights[1]}

    def describe(self, task: Task) -> str:
        criterion = "the mutual-information difference (MID)" if self.criterion == "difference" else F_QUOTIENT
        return f"{describe_vote(self.weights, 'the LASSO', criterion)}, counting their picks over {_FOLDS} folds"
