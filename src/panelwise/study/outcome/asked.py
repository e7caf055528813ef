"""From the columns that the user names to a task and its coded outcome."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers, spell
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note, warning
from panelwise.options.question import QuestionOptions
from panelwise.spelling import option
from panelwise.study.columns import level_codes, named_level, words_among
from panelwise.study.outcome.censoring import check_for_censoring
from panelwise.study.outcome.coded import MOST_CODED_CLASSES, Outcome, Target, numeric_outcome
from panelwise.study.outcome.positive_class import control_first
from panelwise.study.outcome.survival import survival_outcome
from panelwise.study.role import Role
from panelwise.tasks import Binary, Multiclass, Regression, Task

_MOST_CLASSES = 50
_ID = re.compile(r"(.*[\W_])?(id|identifier|barcode)|(sample|patient|subject)(id)?", re.IGNORECASE)


def infer_outcome(data: Dataset, asked: QuestionOptions) -> Outcome:
    if asked.target is None:
        raise InputError(f"Name what to predict with {option('target')}. {_where_to_find_a_target(data)}")
    if asked.event is not None or asked.task == "survival":
        if asked.event is None or asked.task not in ("auto", "survival"):
            raise InputError(
                f"Survival needs the time as {option('target')} and the status as {option('event')}, and no other "
                f"{option('task')}."
            )
        return survival_outcome(data, asked.target, asked.event, asked.positive)
    column = data.column(asked.target)
    name, numbers = str(column.name), as_numbers(column)
    text, notes = as_levels(column)
    counts = text.value_counts()
    if len(counts) < 2:
        found = f"only one value, {counts.index[0]!r}" if len(counts) else "no values"
        raise InputError(f"The target {name!r} has {found}. Name another column, or widen {option('where')}.")
    is_id = _is_id(data, name) and name not in data.features.index
    if asked.task == "auto" and is_id and len(counts) > MOST_CODED_CLASSES:
        raise InputError(f"{name!r} is an id column, not an outcome. {_where_to_find_a_target(data)}")

    warnings = check_for_censoring(data, name, asked)
    if asked.task == "regression" or (asked.task == "auto" and numbers is not None and _is_amount(numbers)):
        if asked.positive is not None:
            raise InputError(
                f"{option('positive')} needs classes, but {name!r} is a number. Make classes with {option('cut')}."
            )
        outcome = numeric_outcome(Target(name, Regression(), measured=name in data.features.index), column)
        return replace(outcome, notices=warnings + _check_for_extreme_value(data, outcome, asked))
    if len(counts) > min(_MOST_CLASSES, max(counts.sum() / 2, 2)):
        words = words_among(counts.index)
        cause = f"text such as {listing(words, 2)}, which is neither a number nor a class" if words else "numbers"
        raise InputError(
            f"The target {name!r} has {len(counts):,} different values in {counts.sum():,} samples, among them "
            f"{cause}. Correct those cells, or name another column."
        )
    levels = sorted(counts.index, key=str.casefold if numbers is None else float)
    task, roles = _classes(name, levels, asked)
    codes = level_codes(column, task.levels)
    notices = (*(note("levels_merged", text) for text in notes), *warnings)
    return Outcome(Target(name, task), codes, codes >= 0, (name,), notices, roles)


def _where_to_find_a_target(data: Dataset) -> str:
    if columns := [name for name in data.samples.columns if not _is_id(data, str(name))]:
        return f"The sample columns include {listing(columns, 30)}."
    return f"No sample column could be one. Add a table with {option('samples')}, or name a feature."


def _is_id(data: Dataset, name: str) -> bool:
    return name in (data.samples.index.name, data.subject) or bool(_ID.fullmatch(name))


def _is_amount(numbers: pd.Series) -> bool:
    values = numbers.dropna().unique()
    return len(values) > 2 and (len(values) > MOST_CODED_CLASSES or bool((values % 1).any()))


def _classes(name: str, levels: list[str], asked: QuestionOptions) -> tuple[Task, tuple[Role, ...]]:
    if len(levels) > 2:
        if asked.task == "binary" or asked.positive is not None:
            raise InputError(
                f"{name!r} has {len(levels)} classes ({listing(levels)}), not two. Keep two with {option('where')}, "
                f"or {option('merge')}."
            )
        return Multiclass(tuple(levels)), ()
    if asked.positive is not None:
        positive = named_level(name, asked.positive, levels)
        return Binary(tuple(sorted(levels, key=positive.__eq__))), ()
    levels, evidence = control_first(name, levels)
    return Binary(tuple(levels)), (Role(name, "control", evidence, "positive", levels[0]),)


def _check_for_extreme_value(data: Dataset, outcome: Outcome, asked: QuestionOptions) -> tuple[Notice, ...]:
    squares = np.nan_to_num(outcome.y - np.nanmean(outcome.y)) ** 2
    if outcome.target.measured or outcome.known.sum() < 10 or squares.max() < 0.7 * squares.sum():
        return ()
    name, value = outcome.target.name, outcome.y[squares.argmax()]
    problem = f"Sample {data.samples.index[squares.argmax()]!r} has {value:g} as {name!r}, which outweighs all others."
    if asked.task == "auto":
        others = f"{name}!={spell(float(value))}"
        raise InputError(
            f"{problem} If it is a mistake or a code for missing, pass {option('where', others)}; if it is right, "
            f"{option('task', 'regression')}."
        )
    return (warning("wild_outcome", problem, "where", value=value),)
