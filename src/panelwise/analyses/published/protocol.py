"""The protocol of GLIO-Select and ProFWise: vote on five folds, then score every panel on the same five."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from panelwise.analyses.published.scoring import VOTING, Scoring, papers_scoring
from panelwise.execution.workers import Arrays, Workers
from panelwise.models.fitting import soft_voter
from panelwise.models.frozen import Model, soft_vote
from panelwise.preprocessing import Preprocessor
from panelwise.selection.base import best_first
from panelwise.selection.papers_picks import WEIGHTS, both_selectors, mrmr_picks
from panelwise.study.study import Study
from panelwise.validation.fold import Fitted, Training, fit_everyone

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

    @property
    def settings(self) -> dict[str, int]:
        """Under the names that the papers' tables have."""
        lasso, mrmr = self.weights
        return {"lasso_weight": lasso, "mrmr_weight": mrmr, "k": self.threshold, "n_features": len(self.features)}


@dataclass(frozen=True)
class Sweep:
    picks: np.ndarray  # (folds, 2, p): what the LASSO and mRMR picked
    rows: list[Row]
    scores: np.ndarray  # (rows, models)
    alone: np.ndarray  # (SELECTIONS, models)


def sweep_rows(picks: np.ndarray) -> list[Row]:
    rows = []
    for weights in WEIGHTS:
        votes = weights @ picks.sum(axis=0)
        ranking = best_first(votes)
        rows += [Row(weights, k, tuple(ranking[votes[ranking] >= k].tolist())) for k in range(1, int(votes.max()) + 1)]
    return rows


def winner(scoring: Scoring, rows: list[Row], scores: np.ndarray) -> tuple[int, int]:
    """The best cell's row and model. Ties go to the smaller panel; cells that are NaN do not compete."""
    signed = scoring.sign * scores
    best = np.nanmax(signed)
    cells = np.argwhere(signed >= best - _ROUNDING * abs(best))
    row, model = min(cells.tolist(), key=lambda cell: len(rows[cell[0]].features))
    return row, model


class PanelOnFold:
    """The papers' models on one panel and one fold. Each is fitted once, and the soft vote reuses the others."""

    def __init__(self, scoring: Scoring, X: np.ndarray, y: np.ndarray, features: ArrayLike, split: Split) -> None:
        self.scoring = scoring
        (self.X, self.y), (self.unseen, self.truth) = (
            (X[np.ix_(rows, np.asarray(features, int))], y[rows]) for rows in split
        )
        self.models: dict[str, Model] = {}
        self.outputs: dict[str, np.ndarray] = {}

    def model(self, name: str) -> Model:
        if name not in self.models:
            if name == VOTING:
                self.models[name] = soft_voter(map(self.model, self.scoring.fits), self.X, self.y)
            else:
                self.models[name] = self.scoring.fits[name](self.X, self.y)
        return self.models[name]

    def output(self, name: str) -> np.ndarray:
        if name == VOTING:
            return soft_vote(self.model(name).members, [self.output(each) for each in self.scoring.fits])
        if name not in self.outputs:
            self.outputs[name] = self.model(name).scores(self.unseen)
        return self.outputs[name]

    def score(self, name: str) -> float:
        return self.scoring.score(self.truth, self.output(name))


def _select(study: Study | Training, unit: tuple[np.ndarray, Selectors]) -> Arrays:
    train, selectors = unit
    X, responses = study.X.T.take(train, axis=1).T, study.task.responses(study.y[train])
    return {"picked": both_selectors(X, responses, mrmr_picks(X.shape[1]), *selectors)}


def _score(study: Study, unit: tuple[np.ndarray, Split, list[str]]) -> Arrays:
    """A score for each of the task's models; NaN for one that is not named, and for an empty panel."""
    features, split, named = unit
    scoring = papers_scoring(study.task)
    on_fold, names = PanelOnFold(scoring, study.X, study.y, features, split), scoring.model_names
    scores = np.full(len(names), np.nan)
    for name in named if len(features) else ():
        scores[names.index(name)] = on_fold.score(name)
        if VOTING not in named:
            on_fold.models.clear()  # an SVM on all features is as large as the table
    return {"scores": scores}


def prepared(study: Study) -> tuple[Study, Preprocessor]:
    """The whole table prepared at once, as the papers do, with only the features that were kept."""
    fold = fit_everyone(study, lambda training: Fitted([], {"X": training.X}))
    X, kept = fold.fitted.details["X"], fold.preprocessor.gaps.kept
    if np.array_equal(X, study.X):
        return study, fold.preprocessor  # so that workers need not be sent it twice
    return replace(study, X=X if kept.all() else X.T[kept].T), fold.preprocessor


def full_sweep(table: Study, selectors: Selectors, workers: Workers, skipped: tuple[str, ...] = ()) -> Sweep:
    """Every cell, on a prepared table. Each selector alone is scored with each fold's own picks, as in ProFWise.

    The `skipped` models are not fitted to all features.
    """
    scoring = papers_scoring(table.task)
    splits = scoring.folds(table.y)
    selected = workers.map(_select, table, [(train, selectors) for train, _ in splits], "Selecting")
    picks = np.array([each["picked"] for each in selected])
    rows, everything = sweep_rows(picks), np.arange(table.X.shape[1])
    panels = sorted({row.features for row in rows}, key=lambda panel: (-len(panel), panel))
    singly = list(scoring.fits)
    units = [(everything, split, [name for name in singly if name not in skipped]) for split in splits]
    units += [(np.flatnonzero(own[s]), split, singly) for s in (0, 1) for own, split in zip(picks, splits, strict=True)]
    units += [(np.array(panel), split, list(scoring.model_names)) for panel in panels for split in splits]
    scores = [each["scores"] for each in workers.map(_score, table, units, "Scoring panels")]
    alone, means = np.split(np.reshape(scores, (-1, len(splits), len(scores[0]))).mean(axis=1), [len(SELECTIONS)])
    return Sweep(picks, rows, np.array([means[panels.index(row.features)] for row in rows]), alone[:, : len(singly)])


def best_cell(table: Study | Training, selectors: Selectors) -> tuple[tuple[int, ...], str, float]:
    """The protocol's panel, model and score, without finishing the cells that can no longer win."""
    scoring = papers_scoring(table.task)
    splits, names = scoring.folds(table.y), scoring.model_names
    rows = sweep_rows(np.array([_select(table, (train, selectors))["picked"] for train, _ in splits]))
    if not rows:
        return (), names[0], scoring.score_of_guessing(table.y)
    on_folds = {
        row.features: [PanelOnFold(scoring, table.X, table.y, row.features, split) for split in splits] for row in rows
    }
    cells: dict[tuple[tuple[int, ...], str], float] = {}
    best, smallest, sign = -np.inf, 0, scoring.sign
    for name in sorted(names, key=_SLOW.__contains__):
        for panel, own in sorted(on_folds.items(), key=lambda item: len(item[0])):
            best_case = np.full(len(splits), scoring.perfect)  # a fold that is not yet scored counts as perfect
            # A panel that is larger than the leader must beat it; any other need only tie.
            needed = best + _ROUNDING * abs(best) * (1 if len(panel) > smallest else -1) if cells else best
            # Score the worst folds first, to prune early.
            for fold in np.argsort([sign * on_fold.score(names[0]) for on_fold in own]):
                if sign * best_case.mean() >= needed:
                    best_case[fold] = own[fold].score(name)
            if sign * best_case.mean() >= needed:
                cells[panel, name], best, smallest = best_case.mean(), sign * best_case.mean(), len(panel)
    scores = np.array([[cells.get((row.features, name), np.nan) for name in names] for row in rows])
    row, model = winner(scoring, rows, scores)
    return rows[row].features, names[model], scores[row, model]
