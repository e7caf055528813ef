"""Independent studies or centres. Each is prepared by itself, and held out in turn."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import listing
from panelwise.kernels.groups import crossed
from panelwise.kernels.matched_rows import are_the_same_people
from panelwise.notices import Notice, note, warning
from panelwise.study.batches import within
from panelwise.study.column_names import is_a_centre
from panelwise.study.question import Question
from panelwise.wording import counted

FEWEST_IN_COHORT = 10  # samples, for its own levels and spreads
_FEW_SHARED = 0.2  # of the patients. Ids that start again in each cohort give more


def build_across_cohorts(data: Dataset, column: str | None, build: Callable[[Dataset], Question]) -> Question:
    """The question that `build` gives, with the cohorts of `column`, or else of the files that were read."""
    if column is None and data.cohort is None:
        return build(data)
    data = replace(data, cohort=str(data.column(column or str(data.cohort)).name))
    question = build(data)
    if leaving := _cannot_stay(question):
        ids, why = leaving
        text = f"Left out {counted(len(ids), 'sample')} ({listing(ids, 3)}), {why}."
        return build_across_cohorts(data.take_samples(~data.samples.index.isin(ids)).noting(text), None, build)
    study = question.study
    codes = _with_small_ones_merged(_codes(question, str(data.cohort)))
    if not codes.any():
        text = f"{data.cohort!r} has only one cohort of {FEWEST_IN_COHORT} samples or more, so none is held out."
        return replace(question, notices=(*question.notices, warning("one_cohort", text, "cohort")))
    question = _with_cohorts(question, str(data.cohort), codes, crossed(study.patients, codes))
    return replace(question, notices=(*question.notices, *_notices(question)))


def with_sites_as_cohorts(question: Question) -> Question | None:
    """For a run without cohorts: the same question across the first column that names sites which can be held out."""
    for name, column in question.data.samples.items():
        levels = as_levels(column)[0]
        if name == question.target.name or not is_a_centre(str(name)) or levels.nunique() > len(levels) / 2:
            continue
        # A patient who was seen at two sites counts for the first.
        _, first, patient = np.unique(question.study.patients, return_index=True, return_inverse=True)
        codes = _with_small_ones_merged(_codes(question, str(name))[first][patient])
        across = _with_cohorts(question, str(name), codes, question.study.patients)
        if across.study.holds_out_cohorts:
            return across
    return None


def cohort_names(question: Question) -> list[str]:
    """For each cohort's code. Small ones that were merged share a name."""
    levels = as_levels(question.data.column(str(question.data.cohort)))[0].fillna("not stated")
    return [" + ".join(sorted(set(own))) for _, own in levels.groupby(question.study.cohorts)]


def home_cohort_name(question: Question) -> str:
    return cohort_names(question)[question.study.home_cohort(question.study.everyone)]


def home_scale_rule(home: str) -> str:
    return (
        f"The saved panel reads values on the scale of the cohort {home!r}. For another laboratory or platform, "
        "use `adapt`."
    )


def _codes(question: Question, column: str) -> np.ndarray:
    return pd.factorize(as_levels(question.data.column(column))[0], sort=True, use_na_sentinel=False)[0]


def _with_cohorts(question: Question, column: str, codes: np.ndarray, patients: np.ndarray) -> Question:
    study = replace(within(question.study, codes), cohorts=codes, patients=patients)
    return replace(question, data=replace(question.data, cohort=column), study=study)


def _with_small_ones_merged(codes: np.ndarray) -> np.ndarray:
    """The two smallest become one, until all are large enough."""
    while True:
        _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        if len(sizes) < 2 or sizes.min() >= FEWEST_IN_COHORT:
            return codes
        smallest, next_smallest = np.argsort(sizes, kind="stable")[:2]
        codes = np.where(codes == smallest, next_smallest, codes)


def _cannot_stay(question: Question) -> tuple[list[str], str] | None:
    """The ids of samples that must be left out, and why."""
    ids, study = question.data.samples.index, question.study
    codes = _codes(question, str(question.data.cohort))
    _, first, patient = np.unique(study.patients, return_index=True, return_inverse=True)
    is_elsewhere = codes != codes[first][patient]
    if is_elsewhere.any():
        is_rare = len(np.unique(patient[is_elsewhere])) <= _FEW_SHARED * len(first)
        pairs = np.flatnonzero(is_elsewhere), first[patient[is_elsewhere]]
        if is_rare or are_the_same_people(study.X, *pairs, crossed(codes, study.task.strata(study.y))):
            return list(ids[is_elsewhere]), "since another cohort has the same patients"
    is_small = np.bincount(codes)[codes] < FEWEST_IN_COHORT
    if 0 < is_small.sum() < FEWEST_IN_COHORT and not is_small.all():
        return list(ids[is_small]), f"since a cohort needs {FEWEST_IN_COHORT} samples for its levels to be learned"
    return None


def _notices(question: Question) -> list[Notice]:
    study, names = question.study, cohort_names(question)
    home = home_cohort_name(question)
    notices = [note("home_cohort", home_scale_rule(home), cohort=home)]
    if len(names) <= _codes(question, str(question.data.cohort)).max():
        text = f"Cohorts of under {FEWEST_IN_COHORT} samples were put together, and so must share a scale."
        notices.append(note("cohorts_merged", text, cohorts=names))
    if not study.holds_out_cohorts:
        text = (
            "No cohort is held out, since without one of them the others have too few outcomes to compare. The "
            "estimate is for new patients of these cohorts."
        )
        notices.append(warning("cohorts_not_held_out", text, "cohort"))
    return notices
