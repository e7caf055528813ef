"""What the protocol's score is worth: the whole protocol on unseen samples, and on shuffled labels."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from panelwise.analyses.published.protocol import PanelOnFold, Selectors, best_cell
from panelwise.analyses.published.scoring import papers_scoring
from panelwise.analyses.published.summary import Audit
from panelwise.execution.workers import Arrays, Workers
from panelwise.statistics.intervals import Interval, bootstrap_error, interval
from panelwise.study.splits import Stream, as_splits, gather, generator
from panelwise.study.study import Study
from panelwise.validation.fold import Fitted, Predictor, Training, run_fold
from panelwise.validation.intervals import CROSS_VALIDATION_INFLATION
from panelwise.validation.models import model_without_inputs


def audit(
    study: Study, table: Study, selectors: Selectors, n_shuffles: int, workers: Workers
) -> tuple[Audit, pd.DataFrame]:
    """`table` is the study as the papers prepare it, all at once. Also returns each fold's and shuffle's score."""
    unseen, by_sample = unseen_scores(study, selectors, workers)
    _, low, high = _interval(study, float(unseen.mean()), by_sample)
    shuffled = shuffled_scores(table, selectors, n_shuffles, workers)
    summary = Audit(
        nested=unseen.mean(),
        nested_low=low,
        nested_high=high,
        shuffled_median=np.median(shuffled) if n_shuffles else None,
        majority=papers_scoring(study.task).score_of_guessing(study.y),
        shuffles=n_shuffles,
    )
    checks = ["unseen samples"] * len(unseen) + ["shuffled labels"] * n_shuffles
    return summary, pd.DataFrame({"check": checks, "score": np.concatenate([unseen, shuffled])})


def _interval(study: Study, value: float, by_sample: np.ndarray) -> Interval:
    """From a bootstrap of patients, widened as for any cross-validation. An accuracy is in percent."""
    weights = study.bootstraps()
    error = np.sqrt(CROSS_VALIDATION_INFLATION) * bootstrap_error(weights @ by_sample / weights.sum(axis=1))
    if not study.task.has_classes:
        return interval(value, error, "positive")
    return Interval(*np.multiply(100, interval(value / 100, error / 100, "share", study.n_patients)))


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
    score = papers_scoring(study.task).score
    return {"by_sample": np.array([score(study.y[[row]], own) for row, own in zip(test, fold.scores, strict=True)])}


def _shuffled_score(table: Study, unit: tuple[int, Selectors]) -> Arrays:
    number, selectors = unit
    y = table.shuffled(generator(table.seed, Stream.AUDIT, number))
    return {"score": np.array(best_cell(replace(table, y=y), selectors)[2])}


def unseen_scores(study: Study, selectors: Selectors, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's and each sample's, when the whole protocol, preparation included, is run on the other four folds."""
    folds = study.folds(5, 1, generator(study.seed, Stream.AUDIT))
    units = [(*split, selectors) for split in as_splits(folds)]
    scores = [each["by_sample"] for each in workers.map(_unseen_score, study, units, "Audit: unseen samples")]
    return np.array([each.mean() for each in scores]), gather(folds, scores)[0]


def shuffled_scores(table: Study, selectors: Selectors, count: int, workers: Workers) -> np.ndarray:
    units = [(number, selectors) for number in range(1, count + 1)]
    return np.array([each["score"] for each in workers.map(_shuffled_score, table, units, "Audit: shuffled labels")])
