"""The sex-specific procedure: rank within each stratum, keep what is not shared, and test on left-out patients."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from panelwise.execution.workers import Arrays, Workers
from panelwise.models.fitting import diagonal_lda
from panelwise.selection.base import Selector, best_first
from panelwise.study.splits import Stream, assign_folds, generator, training_masks
from panelwise.study.study import Study
from panelwise.validation.fold import Fitted, Predictor, Training, run_fold

_NOBODY = np.zeros(0, int)


@dataclass(frozen=True)
class Procedure:
    selector: Selector
    top: int
    keep: int
    folds: int
    repeats: int
    keep_shared: bool


class Round(NamedTuple):
    number: int
    test: np.ndarray
    withheld: np.ndarray  # the test samples, and any that rebalancing sets aside


def inner_masks(y: np.ndarray, groups: np.ndarray, procedure: Procedure, seed: int, number: int) -> np.ndarray:
    """The training folds that round `number` ranks on."""
    rng = generator(seed, Stream.STRATIFY, number)
    return training_masks(assign_folds(y, groups, procedure.folds, procedure.repeats, rng))


def _ranking(training: Training, procedure: Procedure, number: int) -> Arrays:
    """The features that are kept, best first, and the share of the possible points that each earned."""
    masks = inner_masks(training.y, training.patients, procedure, training.seed, number)
    shares = procedure.selector.shares_chosen(training.for_selection, masks, procedure.top)
    kept = best_first(shares)[: procedure.keep or None]
    return {"kept": kept, "shares": shares[kept]}


def rank(study: Study, unit: tuple[np.ndarray, Procedure, int]) -> Arrays:
    rows, procedure, number = unit
    return run_fold(
        study, rows, _NOBODY, lambda training: Fitted([], _ranking(training, procedure, number))
    ).fitted.details


def shared(lists: list[np.ndarray], procedure: Procedure) -> np.ndarray:
    """The features that are removed for being in several lists."""
    features, counts = np.unique(np.concatenate(lists), return_counts=True)
    return features[(counts > 1) & (not procedure.keep_shared)]


def exclusive(lists: list[np.ndarray], procedure: Procedure) -> list[np.ndarray]:
    return [own[~np.isin(own, shared(lists, procedure))] for own in lists]


def fit_lists(training: Training, lists: list[np.ndarray]) -> Fitted:
    inputs = (training.without_batch_effects(training.inputs(features)) for features in lists)
    return Fitted([Predictor(features, diagonal_lda(X, training.y)) for features, X in zip(lists, inputs, strict=True)])


def plan_rounds(study: Study, strata: np.ndarray, n_folds: int | None, rebalance: bool) -> list[Round]:
    """One round a patient, or `n_folds` stratified ones.

    Leaving a patient out tilts the training classes against that patient's own. Rebalancing also sets aside one
    patient of the other class, so that all rounds of a stratum train on the same class counts.
    """
    y, groups, rng = study.y, study.patients, generator(study.seed, Stream.OUTER)
    folds = groups if n_folds is None else assign_folds(2 * strata + y, groups, n_folds, 1, rng)[0]
    planned = []
    for number, fold in enumerate(np.unique(folds), 1):
        test = withheld = folds == fold
        for stratum in np.unique(strata[test]) if rebalance and n_folds is None else ():
            own = strata == stratum
            if len(others := np.unique(groups[own & ~np.isin(y, y[own & test])])):
                withheld = withheld | (own & (groups == rng.choice(others)))
        planned.append(Round(number, np.flatnonzero(test), np.flatnonzero(withheld)))
    return planned


def _run_round(study: Study, unit: tuple[Round, np.ndarray, list[np.ndarray], Procedure]) -> Arrays:
    """Rank again in each stratum that lost a patient, and score the patients who were left out with every list."""
    (number, test, withheld), strata, full_rankings, procedure = unit
    tested_strata, lists = np.unique(strata[test]).tolist(), list(full_rankings)
    train = {stratum: np.setdiff1d(np.flatnonzero(strata == stratum), withheld) for stratum in tested_strata}
    # The first of these strata is ranked inside `fit`, which spares preprocessing it twice.
    for stratum in tested_strata[1:]:
        lists[stratum] = rank(study, (train[stratum], procedure, number))["kept"]
    scores, standardised = np.zeros((len(test), len(lists))), np.zeros(len(test))
    for stratum in tested_strata:

        def fit(training: Training, stratum: int = stratum) -> Fitted:
            if stratum == tested_strata[0]:
                lists[stratum] = _ranking(training, procedure, number)["kept"]
            fitted = fit_lists(training, exclusive(lists, procedure))
            own = fitted.predictors[stratum]
            return Fitted(fitted.predictors, {"fitted": own.model.scores(training.inputs(own.features))})

        inside = strata[test] == stratum
        fold = run_fold(study, train[stratum], test[inside], fit)
        scores[inside] = fold.scores[:, :, 0]
        standardised[inside] = study.task.link.standardised(scores[inside, stratum], fold.fitted.details["fitted"])
    kept = {f"kept {stratum}": features for stratum, features in enumerate(exclusive(lists, procedure))}
    return {"scores": scores, "standardised": standardised} | kept


@dataclass(frozen=True)
class RoundResults:
    scores: np.ndarray  # (samples, strata): each sample's held-out score with each stratum's markers
    standardised: np.ndarray  # (samples,) with its own stratum's markers, on a scale that rounds share
    frequencies: np.ndarray  # (strata, p): the share of rounds that kept each feature


def rank_strata(study: Study, strata: np.ndarray, procedure: Procedure, workers: Workers) -> list[Arrays]:
    units = [(np.flatnonzero(strata == stratum), procedure, 0) for stratum in np.unique(strata)]
    return workers.map(rank, study, units, "Ranking")


def run_rounds(
    study: Study,
    strata: np.ndarray,
    full_rankings: list[Arrays],
    planned: list[Round],
    procedure: Procedure,
    workers: Workers,
) -> RoundResults:
    """Run the rounds. `full_rankings` is what `rank_strata` gave."""
    lists = [each["kept"] for each in full_rankings]
    results = workers.map(
        _run_round, study, [(each, strata, lists, procedure) for each in planned], "Leaving patients out"
    )
    order = np.argsort(np.concatenate([each.test for each in planned]))
    scores, standardised = (
        np.concatenate([each[key] for each in results])[order] for key in ("scores", "standardised")
    )
    kept = [np.concatenate([each[f"kept {stratum}"] for each in results]) for stratum in range(len(lists))]
    return RoundResults(
        scores, standardised, np.array([np.bincount(k, minlength=study.X.shape[1]) for k in kept]) / len(planned)
    )
