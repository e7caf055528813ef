"""Plates, runs and sites, within which alone samples are compared; and other columns that go with the outcome."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import InputError, listing
from panelwise.kernels.groups import crossed, less_group_means
from panelwise.kernels.relevance import class_indicators, dependence
from panelwise.spelling import option
from panelwise.study.columns import named_columns, words_of
from panelwise.study.positive_class import names_a_state
from panelwise.study.role import Role
from panelwise.study.study import Design

_TECHNICAL = re.compile(
    r"(.* )?(plate|\w*plex|tmt( set)?|chip|slide|sentrix|lane|flow ?cell|run|injection|acquisition|batch|site"
    r"|cent(er|re)|hospital|clinic|institution|lab(oratory)?|instrument|scanner|operator|technician|lot)"
    r"(id|no)?( (id|no|nr|num|number|name|code|barcode|date|day|order|\d+))*"
)
_OF_THE_BODY = re.compile(
    r"\b(tumou?r|cancer|primary|biopsy|tissue|body|anatom\w+|metasta\w+|lesion|disease|infection)\b"
)
_OF_THE_PATIENT = re.compile(
    r"\b(diagnos\w+|dx|disease|condition|status|state|group|grp|class|target|label|outcome|response|phenotype|\w*type|histolog\w+"
    r"|patholog\w+|stage|grade|severity|score|sex|gender|age|smok\w+|treatment|therapy|mutation)\b"
)
AnyDesign = TypeVar("AnyDesign", bound=Design)
TIED = 0.05  # p-value
_KEPT_IF_UNTIED = 0.7  # the share of the outcome's variance that must remain within batches
_FEWEST_COMPARABLE = 3  # patients of each class
_RUN_OF_SAMPLES = 12  # neighbours in a run order that count as one batch
_MOST_LEVELS = 20  # of a column of numbers that is not known to be a batch


@dataclass(frozen=True)
class TiedColumn:
    """A column of unknown kind that goes with the outcome."""

    name: str
    codes: np.ndarray
    is_clinical: bool  # by its name or levels, so that it more likely follows from the outcome than from the handling


def find_batches(
    data: Dataset, design: Design, asked: Sequence[str], taken: Collection[str]
) -> tuple[np.ndarray, list[Role]]:
    """Each sample's batch: the combination of the columns that the user named, and of the plainly technical ones."""
    batches, roles = np.zeros(data.n_samples, int), list[Role]()
    if says_none(asked):
        return batches, roles
    named = {str(column.name): _batch_codes(column, required=True) for column in named_columns(data, asked)}
    technical = {
        str(name): _batch_codes(column, required=False)
        for name, column in data.samples.items()
        if name not in (*taken, *named) and _is_technical(str(name))
    }
    columns = {name: codes for name, codes in (named | technical).items() if codes.any()}
    p_values = {name: tie(design, codes)[1] for name, codes in columns.items()}
    for name in sorted(columns, key=lambda name: (name not in named, p_values[name] >= TIED, columns[name].max())):
        finer, is_tied = crossed(batches, columns[name]), p_values[name] < TIED
        # Batches that are not tied to the outcome cannot mislead, and tiny ones cost most comparisons.
        if name not in named and not is_tied and _variance_within(design, finer) < _KEPT_IF_UNTIED:
            continue
        if finer.max() > batches.max() or name in named:
            evidence = (
                f"{columns[name].max() + 1:,} batches" + f", tied to the outcome (p = {p_values[name]:.1g})" * is_tied
            )
            if finer.max() == columns[name].max():  # it lies within those so far, as slides do within plates
                roles = [role for role in roles if role.subject in named]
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
            f"{option('clinical', names[0])}."
        )


def tied_columns(data: Dataset, design: Design, target: str, taken: Collection[str]) -> list[TiedColumn]:
    """The other columns with a few levels that go with the outcome, within its batches."""
    found = []
    for name, column in data.samples.items():
        levels = as_levels(column)[0]
        known, count = levels.notna().to_numpy(), levels.nunique()
        if name in taken or not 2 <= count <= known.sum() / 3:
            continue
        if count > _MOST_LEVELS and as_numbers(column) is not None:
            continue
        codes = pd.factorize(levels, use_na_sentinel=False)[0]
        if tie(design.of(known), codes[known])[1] < TIED:
            is_clinical = _reads_as_clinical(str(name), levels.dropna().unique(), [target, *design.task.levels])
            found.append(TiedColumn(str(name), codes, is_clinical))
    return found


def _reads_as_clinical(name: str, levels: Collection[str], outcome_names: Collection[str]) -> bool:
    """As `stage`, `is_case` and `relapse_01` do, or any column with a level such as "healthy"."""
    words = words_of(name).split()
    of_the_outcome = {word for each in outcome_names for word in words_of(each).split() if not word.isdigit()}
    if _OF_THE_PATIENT.search(" ".join(words)) or of_the_outcome.intersection(words):
        return True
    return any(map(names_a_state, [*words, *levels]))


def within(design: AnyDesign, codes: np.ndarray) -> AnyDesign:
    """The design, with one more grouping taken as a batch."""
    return replace(design, batches=crossed(design.batches, codes))


def tie(design: Design, codes: np.ndarray) -> tuple[float, float]:
    """How strongly a grouping goes with the outcome, and the p-value."""
    responses = design.within_batches(design.task.responses(design.y))
    return dependence(class_indicators(codes), responses, design.n_patients)


def _is_technical(name: str) -> bool:
    words = words_of(name)
    return bool(_TECHNICAL.fullmatch(words) and not _OF_THE_BODY.search(words))


def _variance_within(design: Design, batches: np.ndarray) -> float:
    responses = design.task.responses(design.y)
    return float(less_group_means(responses, batches).var(axis=0).sum() / max(responses.var(axis=0).sum(), 1e-300))


def _batch_codes(column: pd.Series, required: bool) -> np.ndarray:
    """Samples without a batch form one of their own. A run order or a date is cut into runs of neighbours."""
    levels, numbers = as_levels(column)[0], as_numbers(column)
    if levels.nunique() <= len(levels) / 2:
        return pd.factorize(levels, use_na_sentinel=False)[0]
    if numbers is None and levels.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
        numbers = levels.rank()
    if numbers is not None:
        ranks = rankdata(numbers.fillna(np.inf), "min") - 1
        return pd.factorize(ranks * max(len(ranks) // _RUN_OF_SAMPLES, 2) // len(ranks))[0]
    if required:
        raise InputError(
            f"{option('batch', column.name)} is text that differs in most samples. Make it numbers, or use "
            f"{option('merge')}."
        )
    return np.zeros(len(levels), int)
