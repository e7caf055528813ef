"""Whether a signal can be claimed: it must beat shuffled outcomes, and survive within any column of unknown kind."""

from dataclasses import dataclass, field

from panelwise.analyses.common import confounding
from panelwise.execution.workers import Workers
from panelwise.preprocessing import Preprocessor
from panelwise.selection.base import Selector
from panelwise.study.batches import DEPTH, TiedColumn, too_few_comparable, within
from panelwise.study.question import Question
from panelwise.tasks import Predictions
from panelwise.validation.depth import detection_is_tied
from panelwise.validation.permutation import Permutations, permutation_test

_SHUFFLES_WITHIN = 99


@dataclass(frozen=True)
class Signal:
    test: Permutations | None
    is_found: bool | None  # None if there were too few shuffles to tell
    unexplained: list[str] = field(default_factory=list)  # the columns within whose levels it was lost
    likely_batch: TiedColumn | None = None  # a column that the analysis should be repeated within


def judge_signal(
    question: Question,
    preprocessor: Preprocessor,
    selector: Selector,
    predictions: Predictions,
    is_above_chance: bool,
    n_shuffles: int,
    workers: Workers,
) -> Signal:
    """`is_above_chance` says whether the estimate's interval excludes chance, which stands in for a missing test."""
    study = question.study
    test = permutation_test(study, selector, n_shuffles, workers) if n_shuffles else None
    is_found = test.signal if test else None
    if test and is_found and not is_above_chance and (study.holds_out_cohorts or detection_is_tied(study)):
        # Across cohorts, or where a trace of loading is left, the test passes a little too often on noise. A borderline
        # result then counts only if the estimate bears it out.
        is_found = bool(test.statistic > test.null.max())
    if not (is_above_chance if is_found is None else is_found):
        return Signal(test, is_found)
    doubtful = confounding.doubtful_columns(study, confounding.rivals(question, preprocessor), predictions)
    if batch := confounding.likely_batch(study, doubtful, question.presumed_batches):
        return Signal(test, is_found, likely_batch=batch)
    unexplained = []
    for column in doubtful:
        inside = within(study, column.codes)
        # Depth still varies a little within its bins, which is enough to pass a test that asks for any signal at all.
        if (
            column.name == DEPTH
            or too_few_comparable(inside)
            or not permutation_test(inside, selector, _SHUFFLES_WITHIN, workers).signal
        ):
            unexplained.append(column.name)
    return Signal(test, False if unexplained else is_found, unexplained)
