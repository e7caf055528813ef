"""Each feature alone, by the ratio of its between-class to its within-class sum of squares."""

from dataclasses import dataclass

import numpy as np

from panelwise.kernels.leaders import times_in_top
from panelwise.kernels.relevance import explained_ratios, top
from panelwise.selection.base import Ranking, SelectionData, Selector
from panelwise.tasks import Task

_MOST_RANKED = 200


@dataclass(frozen=True)
class BetweenWithin(Selector):
    def rank(self, data: SelectionData, size: int) -> Ranking:
        (ratios,) = explained_ratios(data.X, data.responses)
        scores = np.zeros(len(ratios))
        best = top(ratios, _MOST_RANKED)
        scores[best] = ratios[best]
        return Ranking.from_scores(scores)

    def shares_chosen(self, data: SelectionData, masks: np.ndarray, size: int) -> np.ndarray:
        return times_in_top(data.X, data.y, masks, size) / len(masks)

    def describe(self, task: Task) -> str:
        return "the ratio of the sum of squares that the outcome explains to the rest (between to within classes)"
