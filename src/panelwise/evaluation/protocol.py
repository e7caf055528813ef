"""The protocol of GLIO-Select and ProFWise: vote on five folds, then score every panel on the same five."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from panelwise.evaluation.fold import Fitted, Predictor, Training, fit_everyone, run_fold
from panelwise.evaluation.workers import Arrays, Workers
from panelwise.models.fitting import soft_voter
from panelwise.models.frozen import Model, soft_vote
from panelwise.preprocessing import Preprocessor
from panelwise.selection.papers_vote import WEIGHTS, both_selectors, by_votes, papers_picks
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.study.study import Study
from panelwise.tasks import Task
from panelwise.tasks.base import VOTING

SELECTIONS = ("no selection", "LASSO", "mRMR")
_SLOW = ("RF", VOTING)
_ROUNDING = 1e-9

Split = tuple[np.ndarray, np.ndarray]


class Selectors(NamedTuple):
    alpha: float | None
    criterion: str


class Row(NamedTuple):
    weights: tuple[int, int]
    threshold: int
    features: tuple[int, ...]


@dataclass(frozen=True)
class Sweep:
    picks: np.ndarray  # (folds, 2, p): what the LASSO and mRMR picked
    rows: list[Row]
    scores: np.ndarray  # (rows, models)
    alone: np.ndarray  # (SELECTIONS, models)


def model_names(task: Task) -> list[str]:
    return [*task.papers_models, *([VOTING] if task.has_soft_vote else [])]


def sweep_rows(picks: np.ndarray) -> list[Row]:
    rows = []
    for weights in WEIGHTS:
        votes = weights @ picks.sum(axis=0)
        ranking = by_votes(votes)
        rows += [Row(weights, k, tuple(ranking[votes[ranking] >= k].tolist())) for k in range(1, votes.max() + 1)]
    return rows


def winner(task: Task, rows: list[Row], scores: np.ndarray) -> tuple[int, int]:
    """The best cell's row and model. Ties go to the smaller panel; cells that are NaN do not compete."""
    signed = task.papers_sign * scores
    best = np.nanmax(signed)
    cells = np.argwhere(signed >= best - _ROUNDING * abs(best))
    row, model = min(cells.tolist(), key=lambda cell: len(rows[cell[0]].features))
    return row, model


class _Trial:
    """The papers' models on one panel and one fold. Each is fitted once, and the soft vote reuses the others."""

    def __init__(self, task: Task, X: np.ndarray, y: np.ndarray, features: ArrayLike, split: Split) -> None:
        self.task = task
        (self.X, self.y), (self.unseen, self.truth) = (
            (X[np.ix_(rows, np.asarray(features, int))], y[rows]) for rows in split
        )
        self.models: dict[str, Model] = {}
        self.outputs: dict[str, np.ndarray] = {}

    def model(self, name: str) -> Model:
        if name not in self.models:
            if name == VOTING:
                self.models[name] = soft_voter(map(self.model, self.task.papers_models), self.X, self.y)
            else:
                self.models[name] = self.task.papers_models[name](self.X, self.y)
        return self.models[name]

    def output(self, name: str) -> np.ndarray:
        if name == VOTING:
            return soft_vote(self.model(name).members, [self.output(each) for each in self.task.papers_models])
        if name not in self.outputs:
            self.outputs[name] = self.model(name).scores(self.unseen)
        return self.outputs[name]

    def score(self, name: str) -> float:
        return self.task.papers_score(self.truth, self.output(name))


def _select(study: Study | Training, unit: tuple[np.ndarray, Selectors]) -> Arrays:
    train, selectors = unit
    X, responses = study.X.T.take(train, axis=1).T, study.task.responses(study.y[train])
    return {"picked": both_selectors(X, responses, papers_picks(X.shape[1]), *selectors)}


def _score(study: Study, unit: tuple[np.ndarray, Split, list[str]]) -> Arrays:
    """A score for each of the task's models; NaN for one that is not named, and for an empty panel."""
    features, split, named = unit
    trial, names = _Trial(study.task, study.X, study.y, features, split), model_names(study.task)
    scores = np.full(len(names), np.nan)
    for name in named if len(features) else ():
        scores[names.index(name)] = trial.score(name)
        if VOTING not in named:
            trial.models.clear()  # an SVM on all features is as large as the table
    return {"scores": scores}


def prepared(study: Study) -> tuple[Study, Preprocessor]:
    """The whole table prepared at once, as the papers do, with only the features that were kept."""
    fold = fit_everyone(study, lambda training: Fitted([], {"X": training.X}))
    X, kept = fold.fitted.details["X"], fold.preprocessor.kept
    if np.array_equal(X, study.X):
        return study, fold.preprocessor  # so that workers need not be sent it twice
    return replace(study, X=X if kept.all() else X.T[kept].T), fold.preprocessor


def full_sweep(table: Study, selectors: Selectors, workers: Workers, skipped: tuple[str, ...] = ()) -> Sweep:
    """Every cell, on a prepared table. Each selector alone is scored with each fold's own picks, as in ProFWise.

    The `skipped` models are not fitted to all features.
    """
    task, splits = table.task, table.task.papers_folds(table.y)
    selected = workers.map(_select, table, [(train, selectors) for train, _ in splits], "Selecting")
    picks = np.array([each["picked"] for each in selected])
    rows, everything = sweep_rows(picks), np.arange(table.X.shape[1])
    panels = sorted({row.features for row in rows}, key=lambda panel: (-len(panel), panel))
    singly = list(task.papers_models)
    units = [(everything, split, [name for name in singly if name not in skipped]) for split in splits]
    units += [(np.flatnonzero(own[s]), split, singly) for s in (0, 1) for own, split in zip(picks, splits, strict=True)]
    units += [(np.array(panel), split, model_names(task)) for panel in panels for split in splits]
    scores = [each["scores"] for each in workers.map(_score, table, units, "Scoring panels")]
    alone, means = np.split(np.reshape(scores, (-1, len(splits), len(scores[0]))).mean(axis=1), [len(SELECTIONS)])
    return Sweep(picks, rows, np.array([means[panels.index(row.features)] for row in rows]), alone[:, : len(singly)])


def best_cell(table: Study | Training, selectors: Selectors) -> tuple[tuple[int, ...], str, float]:
    """The protocol's panel, model and score, without finishing the cells that can no longer win."""
    task, splits, names = table.task, table.task.papers_folds(table.y), model_names(table.task)
    rows = sweep_rows(np.array([_select(table, (train, selectors))["picked"] for train, _ in splits]))
    if not rows:
        return (), names[0], task.papers_null(table.y)
    trials = {row.features: [_Trial(task, table.X, table.y, row.features, split) for split in splits] for row in rows}
    cells: dict[tuple[tuple[int, ...], str], float] = {}
    best, smallest, sign = -np.inf, 0, task.papers_sign
    for name in sorted(names, key=_SLOW.__contains__):
        for panel, own in sorted(trials.items(), key=lambda item: len(item[0])):
            hoped = np.full(len(splits), task.papers_perfect)
            # A panel that is larger than the leader must beat it; any other need only tie.
            needed = best + _ROUNDING * abs(best) * (1 if len(panel) > smallest else -1) if cells else best
            # The hardest folds go first, since they end the hope soonest.
            for fold in np.argsort([sign * trial.score(names[0]) for trial in own]):
                if sign * hoped.mean() >= needed:
                    hoped[fold] = own[fold].score(name)
            if sign * hoped.mean() >= needed:
                cells[panel, name], best, smallest = hoped.mean(), sign * hoped.mean(), len(panel)
    scores = np.array([[cells.get((row.features, name), np.nan) for name in names] for row in rows])
    row, model = winner(task, rows, scores)
    return rows[row].features, names[model], scores[row, model]


def _fit_winner(training: Training, selectors: Selectors) -> Fitted:
    X, y = training.X[:, training.kept], training.y
    features, name, _ = best_cell(replace(training, X=X), selectors)
    if not features:
        nothing = training.task.cheap_model(X[:, :0], training.task.responses(y), 1.0)
        return Fitted([Predictor(training.kept[:0], nothing)])
    model = _Trial(training.task, X, y, features, (np.arange(len(y)), np.arange(0))).model(name)
    return Fitted([Predictor(training.kept[list(features)], model)])


def _unseen_score(study: Study, unit: tuple[np.ndarray, np.ndarray, Selectors]) -> Arrays:
    train, test, selectors = unit
    fold = run_fold(study, train, test, partial(_fit_winner, selectors=selectors))
    return {"score": np.array(study.task.papers_score(study.y[test], fold.scores[:, 0]))}


def _shuffled_score(table: Study, unit: tuple[int, Selectors]) -> Arrays:
    number, selectors = unit
    y = table.shuffled(generator(table.seed, Stream.AUDIT, number))
    return {"score": np.array(best_cell(replace(table, y=y), selectors)[2])}


def nested_scores(study: Study, selectors: Selectors, workers: Workers) -> np.ndarray:
    """The whole protocol, preparation included, run on four fifths of the patients and scored on the rest."""
    folds = study.folds(5, 1, generator(study.seed, Stream.AUDIT))
    units = [(*split, selectors) for split in as_splits(folds)]
    return np.array([each["score"] for each in workers.map(_unseen_score, study, units, "Audit: unseen samples")])


def shuffled_scores(table: Study, selectors: Selectors, count: int, workers: Workers) -> np.ndarray:
    units = [(number, selectors) for number in range(1, count + 1)]
    return np.array([each["score"] for each in workers.map(_shuffled_score, table, units, "Audit: shuffled labels")])
