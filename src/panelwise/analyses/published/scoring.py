"""The papers' folds, models and score: GLIO-Select's for classes, and ProFWise's for a number."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from panelwise.errors import InputError
from panelwise.kernels.lasso import Folds
from panelwise.lazy import StratifiedKFold
from panelwise.models import fitting
from panelwise.models.forest import forest, regression_forest
from panelwise.selection.papers_picks import plain_folds
from panelwise.spelling import option
from panelwise.tasks import Regression, Task
from panelwise.tasks.base import Fit

VOTING = "Voting"


class Scoring(ABC):
    metric: ClassVar[str]
    sign: ClassVar[int]  # -1 where lower is better
    perfect: ClassVar[float]
    fits: ClassVar[Mapping[str, Fit]]
    model_names: ClassVar[tuple[str, ...]]  # those of `fits`, then their soft vote if there is one
    slow_on_all_features: ClassVar[tuple[str, ...]] = ()

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def folds(self, y: np.ndarray) -> Folds:
        """Five, in the order of the file."""

    @abstractmethod
    def score(self, y: np.ndarray, scores: np.ndarray) -> float: ...

    @abstractmethod
    def score_of_guessing(self, y: np.ndarray) -> float: ...


class Accuracy(Scoring):
    metric = "accuracy (%)"
    sign = 1
    perfect = 100.0
    fits: ClassVar[Mapping[str, Fit]] = {
        "SVM": fitting.svm,
        "LR": fitting.papers_logistic,
        "KNN": fitting.neighbours,
        "RF": forest,
        "AdaBoost": fitting.adaboost,
    }
    model_names = (*fits, VOTING)

    def folds(self, y: np.ndarray) -> Folds:
        counts = np.bincount(y, minlength=len(self.task.levels))
        if counts.min() < 2:
            rarest = self.task.levels[counts.argmin()]
            raise InputError(f"Too few samples of {rarest!r} for five folds. Leave it out with {option('where')}.")
        if counts.min() >= 5:
            return list(StratifiedKFold(5).split(y, y))
        folds = np.argsort(np.argsort(y, kind="stable")) % 5
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]

    def score(self, y: np.ndarray, scores: np.ndarray) -> float:
        called = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        return 100 * float((called == y).mean())

    def score_of_guessing(self, y: np.ndarray) -> float:
        return 100 * float(np.bincount(y).max()) / len(y)


class SquaredError(Scoring):
    metric = "mean squared error"
    sign = -1
    perfect = 0.0
    fits: ClassVar[Mapping[str, Fit]] = {"SVR": fitting.svr, "RF": regression_forest}
    model_names = tuple(fits)
    slow_on_all_features = ("RF",)  # a regression forest tries every feature at every split

    def folds(self, y: np.ndarray) -> Folds:
        return plain_folds(len(y), 5)

    def score(self, y: np.ndarray, scores: np.ndarray) -> float:
        return float(((scores[:, 0] - y) ** 2).mean())

    def score_of_guessing(self, y: np.ndarray) -> float:
        return float(y.var())


def papers_scoring(task: Task) -> Scoring:
    if task.has_classes:
        return Accuracy(task)
    if isinstance(task, Regression):
        return SquaredError(task)
    raise InputError(f"The papers' protocol has no form for {task.name}. Use `discover` with its default vote.")
