"""What the protocol's score is worth: the whole protocol on unseen samples, and on shuffled labels."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from panelwise.analyses.published.protocol import PanelOnFold, Selectors, best_cell
from panelwise.analyses.published.scoring import papers_scoring
from panelwise.analyses.published.summary import Audit
from panelwise.execution.workers import Arrays, Workers
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.study.study import Study
from panelwise.validation.fold import Fitted, Predictor, Training, run_fold
from panelwise.validation.models import model_without_inputs


def audit(
    study: Study, table: Study, selectors: Selectors, n_shuffles: int, workers: Workers
) -> tuple[Audit, pd.DataFrame]:
    """`table` is the study as the papers prepare it, all at once. Also returns each fold's and shuffle's score."""
    unseen = unseen_scores(study, selectors, workers)
    shuffled = shuffled_scores(table, selectors, n_shuffles, workers)
    summary = Audit(
        nested=unseen.mean(),
        shuffled_median=np.median(shuffled) if n_shuffles else None,
        majority=papers_scoring(study.task).score_of_guessing(study.y),
        shuffles=n_shuffles,
    )
    checks = ["unseen samples"] * len(unseen) + ["shuffled labels"] * n_shuffles
    return summary, pd.DataFrame({"check": checks, "score": np.concatenate([unseen, shuffled])})


def _fit_winner(training: Training, selectors: Selectors) -> Fitted:
    X, y = training.X[:, training.kept], training.y
    features, name, _ = best_cell(replace(training, X=X), selectors)
    if not features:
        return Fitted([Predictor(training.kept[:0], model_without_inputs(training.task, y))])
    model = PanelOnFold(papers_scoring(training.task), X, y, features, (np.arange(len(y)), np.arange(0))).model(name)
    return Fitted([Predictor(training.kept[list(features)], model)])


def _unseen_score(study: Study, unit: tuple[np.ndarray, np.ndarray, Selectors]) -> Arrays:
    train, test, selectors = unit
    fold = run_fold(study, train, test, partial(_fit_winner, selectors=selectors))
    return {"score": np.array(papers_scoring(study.task).score(study.y[test], fold.scores[:, 0]))}


def _shuffled_score(table: Study, unit: tuple[int, Selectors]) -> Arrays:
    number, selectors = unit
    y = table.shuffled(generator(table.seed, Stream.AUDIT, number))
    return {"score": np.array(best_cell(replace(table, y=y), selectors)[2])}


def unseen_scores(study: Study, selectors: Selectors, workers: Workers) -> np.ndarray:
    """The whole protocol, preparation included, run on four fifths of the patients and scored on the rest."""
    folds = study.folds(5, 1, generator(study.seed, Stream.AUDIT))
    units = [(*split, selectors) for split in as_splits(folds)]
    return np.array([each["score"] for each in workers.map(_unseen_score, study, units, "Audit: unseen samples")])


def shuffled_scores(table: Study, selectors: Selectors, count: int, workers: Workers) -> np.ndarray:
    units = [(number, selectors) for number in range(1, count + 1)]
    return np.array([each["score"] for each in workers.map(_shuffled_score, table, units, "Audit: shuffled labels")])
