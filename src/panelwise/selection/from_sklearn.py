"""A user's scikit-learn selector, as one of ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from panelwise.lazy import clone
from panelwise.selection.base import Ranking, SelectionData, Selector
from panelwise.tasks import Task


@dataclass(frozen=True)
class FromSklearn(Selector):
    estimator: Any

    def _fitted(self, data: SelectionData) -> Any:
        return clone(self.estimator).fit(data.X, data.y if data.task.has_classes else data.responses[:, 0])

    def rank(self, data: SelectionData, size: int) -> Ranking:
        """Its chosen features: by its `scores_` if it has those, and otherwise by their own link to the outcome."""
        fitted = self._fitted(data)
        centred = data.responses - data.responses.mean(axis=0)
        scores = getattr(fitted, "scores_", None)
        scores = np.linalg.norm(data.X.T @ centred, axis=1) if scores is None else np.nan_to_num(scores)
        return Ranking.from_scores(np.maximum(scores, 1e-12) * fitted.get_support())

    def shares_chosen(self, data: SelectionData, masks: np.ndarray, size: int) -> np.ndarray:
        """The estimator's own settings say how many it chooses."""
        return np.mean([self._fitted(data.take(mask)).get_support() for mask in masks], axis=0)

    def describe(self, task: Task) -> str:
        return f"scikit-learn's selector {' '.join(repr(self.estimator).split())}"

    def describe_shares(self, task: Task, size: int, repeats: int, folds: int) -> str:
        return f"how often, over {repeats} × {folds} training folds, they were chosen by {self.describe(task)}"
