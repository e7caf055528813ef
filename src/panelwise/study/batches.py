"""Plates, runs and sites, within which alone samples are compared; and other columns that go with the outcome."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import InputError, listing
from panelwise.kernels.groups import crossed, minus_group_means
from panelwise.kernels.relevance import class_indicators, dependence
from panelwise.spelling import option
from panelwise.study.column_names import describes_the_outcome, describes_the_patient, is_technical
from panelwise.study.columns import named_columns
from panelwise.study.periods import moments, periods
from panelwise.study.role import Role
from panelwise.study.study import Design
from panelwise.wording import counted

TIED = 0.05  # p-value
DEPTH = "bin of depth or loading"  # the name of a grouping that is made from the values, and is no column
_LEAST_VARIANCE_WITHIN = 0.7  # of the outcome, for a batch that is not tied to it to be worth allowing for
_FEWEST_COMPARABLE = 3  # patients of each class
_MOST_LEVELS = 20  # of a column of numbers that is not known to be a batch


@dataclass(frozen=True)
class TiedColumn:
    """A column of unknown kind that goes with the outcome."""

    name: str
    codes: np.ndarray
    is_clinical: bool  # by its name or levels, so that it more likely follows from the outcome than from the handling
    describes_the_outcome: bool


def find_batches(
    data: Dataset, design: Design, asked: Sequence[str], taken: Collection[str]
) -> tuple[np.ndarray, list[Role]]:
    """Each sample's batch: the combination of the columns that the user named, and of the plainly technical ones."""
    batches, roles = np.zeros(data.n_samples, int), list[Role]()
    if data.cohort:
        batches = _cohort_codes(data.column(data.cohort), design)
        roles.append(Role(data.cohort, "batch", counted(batches.max() + 1, "cohort")))
        taken = {*taken, data.cohort}
    if says_none(asked):
        return batches, roles
    named = {str(column.name): _batch_codes(column, design, required=True) for column in named_columns(data, asked)}
    named.pop(str(data.cohort), None)
    technical = {
        str(name): _batch_codes(column, design, required=False)
        for name, column in data.samples.items()
        if name not in (*taken, *named) and is_technical(str(name), as_levels(column)[0].dropna().unique())
    }
    columns = {name: codes for name, codes in (named | technical).items() if codes.any()}
    p_values = {name: tie(design, codes)[1] for name, codes in columns.items()}
    # The user's come first, then those tied to the outcome, and the coarse before the fine.
    for name in sorted(columns, key=lambda name: (name not in named, p_values[name] >= TIED, columns[name].max())):
        finer, is_tied = crossed(batches, columns[name]), p_values[name] < TIED
        if name not in named and not is_tied and _variance_within(design, finer) < _LEAST_VARIANCE_WITHIN:
            evidence = "it is unrelated to the outcome, and comparing only within it would waste most samples"
            roles.append(Role(name, "passed over", evidence, "batch", name))
        elif finer.max() > batches.max() or name in named:
            evidence = f"{columns[name].max() + 1:,} batches"
            if is_tied:
                evidence += f", tied to the outcome (p = {p_values[name]:.1g})"
            if finer.max() == columns[name].max():  # it lies within those so far, as slides do within plates
                roles = [role for role in roles if role.subject in (*named, data.cohort) or role.role != "batch"]
            roles.append(Role(name, "batch", evidence, None if name in named else "clinical", name))
            batches = finer
    return batches, roles


def says_none(asked: Sequence[str]) -> bool:
    return [str(name).casefold() for name in asked] == ["none"]


def too_few_comparable(design: Design) -> bool:
    """Whether the batches all but determine the outcome."""
    comparable = design.comparable_within_batches()
    if not design.has_batches or comparable.all():
        return False
    return comparable.sum() < 2 * _FEWEST_COMPARABLE or bool(design.of(comparable).shortfall(_FEWEST_COMPARABLE))


def refuse_confounded(design: Design, roles: Sequence[Role], target: str) -> None:
    if too_few_comparable(design):
        names = [role.subject for role in roles if role.role == "batch"]
        raise InputError(
            f"{listing(names)} determines {target!r}: too few samples share a batch with another outcome, so a batch "
            "effect cannot be told from biology. Measure the outcomes together in some batches, or leave out with "
            f"{option('where')} a class that has batches of its own. If it is not technical, pass "
            f"{option('clinical', names[0])}, or {option('groups', names[0])} if it names patients or families."
        )


def tied_columns(
    data: Dataset, design: Design, target: str, taken: Collection[str], patient_columns: Collection[str]
) -> list[TiedColumn]:
    """The other columns of a few levels or of dates that go with the outcome, within its batches."""
    found = []
    for name, column in data.samples.items():
        if name in taken:
            continue
        levels = as_levels(column)[0]
        known, distinct = levels.notna().to_numpy(), levels.dropna().unique()
        has_few_levels = len(distinct) <= known.sum() / 3 and name not in patient_columns
        if len(distinct) > _MOST_LEVELS and as_numbers(column) is not None:
            has_few_levels = False
        is_outcome = describes_the_outcome(str(name), distinct[:_MOST_LEVELS], target, design.task.levels)
        is_clinical = is_outcome or describes_the_patient(str(name), distinct[:_MOST_LEVELS])
        # A date of birth or of death says nothing of the handling.
        times = None if is_clinical or len(distinct) < 2 else moments(column)
        groupings = [pd.factorize(levels, use_na_sentinel=False)[0]] if has_few_levels and len(distinct) > 1 else []
        groupings += [] if times is None else [periods(times, design)]
        for codes in groupings:
            if tie(design.of(known), codes[known])[1] < TIED:
                found.append(TiedColumn(str(name), codes, is_clinical, is_outcome))
                break
    return found


def within[AnyDesign: Design](design: AnyDesign, codes: np.ndarray) -> AnyDesign:
    """The design, with one more grouping taken as a batch."""
    return replace(design, batches=crossed(design.batches, codes))


def tie(design: Design, codes: np.ndarray) -> tuple[float, float]:
    """How strongly a grouping goes with the outcome, and the p-value."""
    responses = design.within_batches(design.task.responses(design.y))
    return dependence(class_indicators(codes), responses, design.n_patients)


def _variance_within(design: Design, batches: np.ndarray) -> float:
    responses = design.task.responses(design.y)
    return float(minus_group_means(responses, batches).var(axis=0).sum() / max(responses.var(axis=0).sum(), 1e-300))


def _cohort_codes(column: pd.Series, design: Design) -> np.ndarray:
    codes = pd.factorize(as_levels(column)[0], use_na_sentinel=False)[0]
    if codes.max() >= len(codes) / 2:
        raise InputError(f"{option('cohort', column.name)} differs in most samples. Name the column of the studies.")
    if too_few_comparable(replace(design, batches=codes)) and not design.shortfall(_FEWEST_COMPARABLE):
        raise InputError(
            f"The cohorts ({column.name!r}) determine the outcome, so a difference between cohorts cannot be told "
            "from biology. At least one cohort must have several patients with each outcome."
        )
    return codes


def _batch_codes(column: pd.Series, design: Design, required: bool) -> np.ndarray:
    """Samples without a batch form one of their own. A run order or a date is cut into periods."""
    levels = as_levels(column)[0]
    if levels.nunique() <= len(levels) / 2:
        return pd.factorize(levels, use_na_sentinel=False)[0]
    for times in (moments(column), as_numbers(column)):
        if times is not None:
            return periods(times, design)
    if required:
        raise InputError(
            f"{option('batch', column.name)} is text that differs in most samples. Make it numbers, or use "
            f"{option('merge')}."
        )
    return np.zeros(len(levels), int)
