"""Repeated cross-validation of every candidate."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from panelwise.errors import InputError
from panelwise.evaluation.baselines import fit_baselines
from panelwise.evaluation.choice import Choice, HeldOut
from panelwise.evaluation.fold import Fitted, Training, run_fold
from panelwise.evaluation.method import Candidate, Method, dense_votes, fit_calibrated, fit_candidates
from panelwise.evaluation.workers import Arrays, Workers
from panelwise.study.splits import Stream, as_splits, gather, generator, training_masks
from panelwise.study.study import Study
from panelwise.tasks import Held


@dataclass(frozen=True)
class CrossValidation:
    folds: np.ndarray  # (repeats, n)
    choice: Choice
    baselines: HeldOut | None
    details: list[Arrays]  # of each split

    def panels(self, candidate: Candidate) -> list[np.ndarray]:
        """The candidate's markers in each split."""
        return [details[f"panel {candidate.weights}"][: candidate.size] for details in self.details]


def outer_folds(study: Study, repeats: int | None = None) -> np.ndarray:
    """Up to ten folds three times for a small cohort, where each training sample counts; fewer as it grows."""
    n, task = len(study.y), study.task
    # Folds of under eight patients have so few pairs to compare that the choice of a candidate cannot be corrected.
    wanted = min(max(study.n_patients // 8, 5), 10) if n <= 500 else 5
    n_folds = max(min(wanted, task.most_folds(study.y, study.patients)), 2)
    repeats = repeats or (3 if n <= 200 else 2 if n <= 1000 else 1)
    folds = study.scoring_folds(n_folds, repeats, generator(study.seed, Stream.OUTER))
    for train, _ in as_splits(folds):
        if lacking := study.of(train).shortfall(2):
            raise InputError(
                f"Too few patients to cross-validate: in one training fold {lacking}. Add patients or merge classes."
            )
    everyone, ties = np.ones((1, n)), np.zeros((n, 1, task.responses(study.y).shape[1]))
    if not HeldOut(study, folds, np.array([ties] * repeats)).ratios(everyone)[1].any():
        raise InputError(f"No two outcomes in a fold can be compared, so there is no {task.metric}. Add patients.")
    return folds


def _score_candidates(study: Study, unit: tuple[np.ndarray, np.ndarray, Method, bool]) -> Arrays:
    train, test, method, baselines = unit

    def fit(training: Training) -> Fitted:
        fitted = fit_candidates(training, method)
        return Fitted([*fitted.predictors, *(fit_baselines(training) if baselines else [])], fitted.details)

    fold = run_fold(study, train, test, fit)
    return {"scores": fold.scores} | fold.fitted.details


def cross_validate(
    study: Study, method: Method, folds: np.ndarray, workers: Workers, label: str, baselines: bool = False
) -> CrossValidation:
    results = workers.map(_score_candidates, study, [(*split, method, baselines) for split in as_splits(folds)], label)
    scores = gather(folds, [result.pop("scores") for result in results])
    own, others = (HeldOut(study, folds, part) for part in np.split(scores, [len(method.candidates)], 2))
    formulas = [name for name, recipe in study.task.models.items() if recipe.linear]
    opaque = np.array([candidate.model not in formulas for candidate in method.candidates])
    return CrossValidation(folds, Choice(own, study.bootstraps(), opaque), others if baselines else None, results)


def _predict(study: Study, unit: tuple[np.ndarray, np.ndarray, Method, Candidate, Arrays]) -> Arrays:
    train, test, method, candidate, details = unit
    votes = dense_votes(details, study.X.shape[1])
    fold = run_fold(study, train, test, partial(fit_calibrated, method=method, candidate=candidate, votes=votes))
    calibration = fold.fitted.predictors[0].calibration
    outputs = study.task.outputs(fold.scores[:, 0], calibration)
    return {"outputs": outputs, "thresholds": np.full(len(test), study.task.threshold(study.y[train]))}


def held_out_predictions(study: Study, method: Method, validation: CrossValidation, workers: Workers) -> Held:
    """One calibrated prediction a sample, from the first repeat.

    Each fold uses the candidate that the other folds' samples favour, so no sample is scored by a choice it won.
    """
    first = validation.folds[:1]
    favoured = validation.choice.without(training_masks(first))
    units = [
        (*split, method, method.candidates[index], details)
        for split, index, details in zip(as_splits(first), favoured, validation.details, strict=False)
    ]
    results = workers.map(_predict, study, units, "Calibrating")
    outputs, thresholds = (gather(first, [result[key] for result in results])[0] for key in ("outputs", "thresholds"))
    return study.task.on_one_scale(Held(outputs, thresholds), study.batches)
