"""Repeated cross-validation of every candidate."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from panelwise.errors import InputError
from panelwise.execution.workers import Arrays, Workers
from panelwise.study.splits import Stream, as_splits, gather, generator, training_masks
from panelwise.study.study import Study
from panelwise.tasks import Predictions, Task
from panelwise.validation.baselines import Rivals, fit_baselines
from panelwise.validation.choice import Choice, HeldOutScores
from panelwise.validation.cohort_scores import HeldOutCohorts
from panelwise.validation.fold import Fitted, Training, run_fold
from panelwise.validation.method import Candidate, Method, fit_calibrated, fit_candidates, markers_in
from panelwise.validation.models import Markers

_NONLINEAR_HANDICAP = 0.01  # an SVM is chosen only if it beats the linear model by this much


@dataclass(frozen=True)
class CrossValidation:
    method: Method
    folds: np.ndarray  # (repeats, samples)
    choice: Choice
    baselines: HeldOutScores | None
    details: list[Arrays]  # of each split

    @property
    def chosen(self) -> Candidate:
        return self.method.candidates[self.choice.best]

    @property
    def fold_panels(self) -> list[np.ndarray]:
        """The chosen candidate's markers in each split."""
        return [markers_in(details, self.chosen).features for details in self.details]

    @property
    def is_above_chance(self) -> bool:
        return bool(self.choice.estimate().low > self.choice.held_out.design.task.metric.chance)


def outer_folds(study: Study, method: Method, repeats: int | None = None) -> np.ndarray:
    """Up to ten folds three times for a small cohort, where each training sample counts; fewer as it grows."""
    if study.cohorts is not None and study.holds_out_cohorts:
        return study.cohorts[None]
    n, task = len(study.y), study.task
    # Small folds leave more patients to train on, which makes the estimate less pessimistic. But those of under eight
    # have so few pairs to compare that a choice among many candidates cannot be corrected.
    patients_in_fold = 5 if method.size_follows_gains else 8
    wanted = min(max(study.n_patients // patients_in_fold, 5), 10) if n <= 500 else 5
    n_folds = max(min(wanted, task.most_folds(study.y, study.patients)), 2)
    repeats = repeats or (3 if n <= 200 else 2 if n <= 1000 else 1)
    folds = study.scoring_folds(n_folds, repeats, generator(study.seed, Stream.OUTER))
    for train, _ in as_splits(folds):
        if lacking := study.of(train).shortfall(2):
            raise InputError(
                f"Too few patients to cross-validate: in one training fold {lacking}. Add patients or merge classes."
            )
    everyone, ties = np.ones((1, n)), np.zeros((n, 1, task.responses(study.y).shape[1]))
    if not HeldOutScores(study, folds, np.array([ties] * repeats)).ratios(everyone)[1].any():
        raise InputError(f"No two outcomes in a fold can be compared, so there is no {task.metric.name}. Add patients.")
    return folds


def _score_candidates(study: Study, unit: tuple[np.ndarray, np.ndarray, Method, Rivals | None]) -> Arrays:
    train, test, method, baselines = unit

    def fit(training: Training) -> Fitted:
        fitted = fit_candidates(training, method)
        return Fitted([*fitted.predictors, *(fit_baselines(training, baselines) if baselines else [])], fitted.details)

    fold = run_fold(study, train, test, fit)
    return {"scores": fold.scores} | fold.fitted.details


def cross_validate(
    study: Study,
    method: Method,
    folds: np.ndarray,
    workers: Workers,
    stage: str,
    baselines: Rivals | None = None,
    splits: list[tuple[np.ndarray, np.ndarray]] | None = None,
) -> CrossValidation:
    """`splits` may train on fewer samples than `folds` leave for it."""
    splits = splits or as_splits(folds)
    results = workers.map(_score_candidates, study, [(*split, method, baselines) for split in splits], stage)
    scores = gather(folds, [result.pop("scores") for result in results])
    held_out = HeldOutCohorts if study.holds_out_cohorts else HeldOutScores
    own, others = (held_out(study, folds, part) for part in np.split(scores, [len(method.candidates)], 2))
    handicaps = np.array([_handicap(candidate, method, study.task) for candidate in method.candidates])
    choice = Choice(own, study.bootstraps(), handicaps)
    return CrossValidation(method, folds, choice, others if baselines else None, results)


def _handicap(candidate: Candidate, method: Method, task: Task) -> float:
    if candidate not in method.contenders:
        return np.inf
    return 0.0 if task.models[candidate.model].is_linear else _NONLINEAR_HANDICAP


def _predict(study: Study, unit: tuple[np.ndarray, np.ndarray, Method, Candidate, Markers]) -> Arrays:
    train, test, method, candidate, markers = unit
    fold = run_fold(study, train, test, partial(fit_calibrated, method=method, candidate=candidate, markers=markers))
    calibration = fold.fitted.predictors[0].calibration
    outputs = study.task.link.outputs(fold.scores[:, 0], calibration)
    found = {"outputs": outputs, "thresholds": np.full(len(test), study.task.link.threshold(study.y[train]))}
    if (quantiles := fold.fitted.details.get("class_quantiles")) is not None:
        found["class_quantiles"] = np.tile(calibration.slope * quantiles + calibration.offset, (len(test), 1, 1))
    return found


def held_out_predictions(study: Study, validation: CrossValidation, workers: Workers) -> Predictions:
    """One calibrated prediction a sample, from the first repeat.

    Each fold uses the candidate that the other folds' samples favour, so a sample has no say in its own.
    """
    method, first = validation.method, validation.folds[:1]
    favoured = validation.choice.among(training_masks(first))
    units = [
        (*split, method, method.candidates[index], markers_in(details, method.candidates[index]))
        for split, index, details in zip(as_splits(first), favoured, validation.details, strict=False)
    ]
    results = workers.map(_predict, study, units, "Calibrating")
    found: dict[str, Any] = {key: gather(first, [result[key] for result in results])[0] for key in results[0]}
    return study.task.link.pooled(Predictions(**found), study.batches)
