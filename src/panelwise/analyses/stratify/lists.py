"""Each stratum's list of markers, and the held-out scores that the lists gave."""

from dataclasses import dataclass

import numpy as np

from panelwise.analyses.stratify import procedure as steps
from panelwise.analyses.stratify.options import StratifyOptions
from panelwise.execution.workers import Workers
from panelwise.selection.base import best_first
from panelwise.selection.registry import find_selector
from panelwise.study.study import Study

_PAPERS_TOP = 25
_MOST_LEFT_OUT_SINGLY = 200  # patients


@dataclass(frozen=True)
class MarkerLists:
    """Each list has an entry for each stratum."""

    rankings: list[np.ndarray]  # on all of the stratum's samples
    steady: list[np.ndarray]  # the features that were kept often enough to be reported
    scored: list[np.ndarray]  # those that the performance is of, and that a panel is therefore made of
    frequencies: np.ndarray  # (strata, features)
    rounds: steps.RoundResults
    evaluation: str
    n_rounds: int


def procedure_for(asked: StratifyOptions, n_features: int) -> steps.Procedure:
    # In a narrow table, every stratum's best 25 would be the same features.
    top = min(asked.top or min(_PAPERS_TOP, max(n_features // 4, 1)), n_features)
    keep = top if asked.keep is None else asked.keep
    return steps.Procedure(find_selector(asked.selector), top, keep, asked.folds, asked.repeats, asked.keep_shared)


def find_lists(
    study: Study, strata: np.ndarray, asked: StratifyOptions, has_validation_set: bool, workers: Workers
) -> MarkerLists:
    procedure = procedure_for(asked, study.X.shape[1])
    ranked = steps.rank_strata(study, strata, procedure, workers)
    n_folds, evaluation = _evaluation(study, asked, has_validation_set)
    planned = steps.plan_rounds(study, strata, n_folds, rebalance=not asked.plain_loo)
    rounds = steps.run_rounds(study, strata, ranked, planned, procedure, workers)

    rankings = [each["kept"] for each in ranked]
    own_lists = steps.exclusive(rankings, procedure)
    frequencies = rounds.frequencies
    if has_validation_set:  # the paper then counts the folds of the ranking, not the rounds
        frequencies = np.zeros_like(frequencies)
        for row, each, own in zip(frequencies, ranked, own_lists, strict=True):
            row[each["kept"]] = each["shares"] * np.isin(each["kept"], own)
    steady = [best_first(row * (row > asked.share)) for row in frequencies]
    scored = [often if has_validation_set and len(often) else own for often, own in zip(steady, own_lists, strict=True)]
    return MarkerLists(rankings, steady, scored, frequencies, rounds, evaluation, len(planned))


def _evaluation(study: Study, asked: StratifyOptions, has_validation_set: bool) -> tuple[int | None, str]:
    """The number of folds, or None to leave out one patient at a time; and that in words."""
    if has_validation_set:
        return 5, "validation set"  # the folds only calibrate the saved panels
    if asked.plain_loo:
        return None, "plain leave-one-out"
    if study.n_patients <= _MOST_LEFT_OUT_SINGLY:
        return None, "rebalanced leave-one-out"
    return 20, "20-fold cross-validation"
