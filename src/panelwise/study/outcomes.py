"""From the user's columns to a task and its coded outcome."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers, spell
from panelwise.errors import InputError, listing, suggestion
from panelwise.notices import Notice, note, warning
from panelwise.options.question import QuestionOptions
from panelwise.spelling import option
from panelwise.study.columns import level_codes, named_columns, words_among, words_of
from panelwise.study.positive_class import control_first, could_be_a_status, event_levels
from panelwise.study.role import Role
from panelwise.tasks import Binary, Multiclass, Regression, Survival, Task

_MOST_CODED_CLASSES = 10
_MOST_CLASSES = 50
_TIME = re.compile(r"time|\b(days?|weeks?|months?|years?|follow\w*|fu)\b")
_SURVIVAL = re.compile(r"surv|\b(os|pfs|dfs|rfs|dss|efs|tte|ttp)\b|\bto (death|relapse|recurrence|progression|event)\b")
_ID = re.compile(r"(.*[\W_])?(id|identifier|barcode)|(sample|patient|subject)(id)?", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    """What a panel predicts, with all that it takes to code the same outcome in another cohort."""

    name: str
    task: Task
    event: str | None = None
    event_levels: tuple[str, ...] = ()
    censored_levels: tuple[str, ...] = ()
    measured: bool = False  # one of the features
    logged: bool = False


@dataclass(frozen=True)
class Outcome:
    target: Target
    y: np.ndarray
    known: np.ndarray  # samples whose outcome is not missing
    columns: tuple[str, ...]  # that it was read from
    notices: tuple[Notice, ...] = ()
    roles: tuple[Role, ...] = ()


def infer_outcome(data: Dataset, asked: QuestionOptions) -> Outcome:
    if asked.target is None:
        raise InputError(
            f"Name what to predict with {option('target')}. `panelwise inspect` lists the columns that could be."
        )
    if asked.event is not None or asked.task == "survival":
        if asked.event is None or asked.task not in ("auto", "survival"):
            raise InputError(
                f"Survival needs the time as {option('target')} and the status as {option('event')}, and no other "
                f"{option('task')}."
            )
        return _survival(data, asked.target, asked.event, asked.positive)
    column = data.column(asked.target)
    name, numbers = str(column.name), as_numbers(column)
    text, notes = as_levels(column)
    counts = text.value_counts()
    if len(counts) < 2:
        found = f"only one value, {counts.index[0]!r}" if len(counts) else "no values"
        raise InputError(f"The target {name!r} has {found}. Name another column, or widen {option('where')}.")
    is_id = name == data.samples.index.name or name == data.subject or _ID.fullmatch(name)
    if asked.task == "auto" and is_id and name not in data.features.index and len(counts) > _MOST_CODED_CLASSES:
        raise InputError(f"{name!r} is an id column, not an outcome. `panelwise inspect` lists possible targets.")

    warnings = _censoring_ignored(data, name, asked)
    if asked.task == "regression" or (asked.task == "auto" and numbers is not None and _is_amount(numbers)):
        if asked.positive is not None:
            raise InputError(
                f"{option('positive')} needs classes, but {name!r} is a number. Make classes with {option('cut')}."
            )
        outcome = _numbers(Target(name, Regression(), measured=name in data.features.index), column)
        return replace(outcome, notices=warnings + _wild_outcome(data, outcome, asked))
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


def _is_amount(numbers: pd.Series) -> bool:
    values = numbers.dropna().unique()
    return len(values) > 2 and (len(values) > _MOST_CODED_CLASSES or bool((values % 1).any()))


def _classes(name: str, levels: list[str], asked: QuestionOptions) -> tuple[Task, tuple[Role, ...]]:
    if len(levels) > 2:
        if asked.task == "binary" or asked.positive is not None:
            raise InputError(
                f"{name!r} has {len(levels)} classes ({listing(levels)}), not two. Keep two with {option('where')}, "
                f"or {option('merge')}."
            )
        return Multiclass(tuple(levels)), ()
    if asked.positive is not None:
        positive = _level(name, asked.positive, levels)
        return Binary(tuple(sorted(levels, key=positive.__eq__))), ()
    levels, evidence = control_first(levels)
    return Binary(tuple(levels)), (Role(name, "control", evidence, "positive", levels[0]),)


def _censoring_ignored(data: Dataset, name: str, asked: QuestionOptions) -> tuple[Notice, ...]:
    """Stop if the target looks like a time with a status beside it, unless the user named the task."""
    words = words_of(name)
    is_time = _SURVIVAL.search(words) or (
        _TIME.search(words) and not re.search(r"\b(age|birth|point|timepoint)\b", words)
    )
    is_cut = any(rule.partition("=")[0].strip().casefold() == name.casefold() for rule in data.reading.get("cut", ()))
    if not is_time or not (is_cut or as_levels(data.column(name))[0].nunique() > _MOST_CODED_CLASSES):
        return ()
    # A status under an unusual name is among the features of a small table.
    columns = [
        *map(data.column, data.samples.columns),
        *map(data.column, data.features.index[: 200 * (data.n_features <= 200)]),
    ]
    statuses = [
        column.name
        for column in columns
        if column.name != name
        and column.nunique() <= 6
        and len(levels := as_levels(column)[0].dropna().unique()) > 1
        and could_be_a_status(str(column.name), levels)
    ]
    if statuses and asked.task == "auto":
        task = "binary" if is_cut else "regression"
        uncut = f" without {option('cut')}" if is_cut else ""
        raise InputError(
            f"{name!r} looks like a time to an event, and {statuses[0]!r} like its status. Pass "
            f"{option('event', statuses[0])}{uncut}, or {option('task', task)} if no time is censored."
        )
    if statuses or _SURVIVAL.search(words):
        text = f"{name!r} looks like a time to an event. If some are censored, name the status with {option('event')}."
        return (warning("censoring_possible", text, "event"),)
    return ()


def _wild_outcome(data: Dataset, outcome: Outcome, asked: QuestionOptions) -> tuple[Notice, ...]:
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


def _level(name: str, asked: object, levels: list[str]) -> str:
    for level in levels:
        if level.casefold() == spell(asked).casefold():
            return level
    hint = suggestion(str(asked), levels)
    raise InputError(f"{option('positive', asked)} is not a level of {name!r}, which has {listing(levels)}.{hint}")


def _as_numbers(column: pd.Series) -> np.ndarray:
    if (numbers := as_numbers(column)) is None:
        words = words_among(as_levels(column)[0].dropna().unique())
        raise InputError(f"{column.name!r} must hold numbers, but has {listing(words, 3)}. Correct those cells.")
    return numbers.to_numpy()


def _numbers(target: Target, column: pd.Series) -> Outcome:
    y = _as_numbers(column)
    if target.logged:
        y = np.log2(np.where(y > 0, y, np.nan))
    return Outcome(target, y, ~np.isnan(y), (str(column.name),))


def as_logs(outcome: Outcome, data: Dataset) -> Outcome:
    """A target that is one of the measured features goes on their scale."""
    name = outcome.target.name
    if not outcome.target.measured or (outcome.y <= 0).any():
        return outcome
    logged = _numbers(replace(outcome.target, logged=True), data.column(name))
    text = f"The target {name!r} is predicted as log2, like the other features."
    return replace(logged, notices=(note("target_logged", text, "transform"),))


def known_outcome(data: Dataset, target: Target, name: str, event: str | None, positive: str | None) -> Outcome:
    """Code a new cohort's outcome as a saved panel's was coded, unless `positive` says how."""
    if target.event is not None:
        return _survival(data, name, event or target.event, positive, target)
    column = data.column(name)
    if positive is not None and target.task.positive is None:
        raise InputError(
            f"{option('positive')} needs two classes or an event, and the panel's task is {target.task.name}."
        )
    if not target.task.has_classes:
        return _numbers(target, column)
    levels = target.task.levels
    if positive is not None:
        own = list(as_levels(column)[0].dropna().unique())
        if len(own) > 2:
            raise InputError(
                f"{column.name!r} has {len(own)} classes ({listing(own)}). Keep two with {option('where')}, or "
                f"{option('merge')}."
            )
        level = _level(str(column.name), positive, own)
        levels = (next((other for other in own if other != level), ""), level)
    codes = level_codes(column, levels, f"Name the positive one with {option('positive')}" if len(levels) == 2 else "")
    return Outcome(target, codes, codes >= 0, (str(column.name),))


def _event_levels(name: str, levels: list[str], asked: str | None, trained: Target | None) -> tuple[list[str], str]:
    """The levels of a status that mean an event, and how that is known."""
    if asked is not None:
        return [_level(name, asked, levels)], "as you said"
    own = event_levels(name, levels)
    if trained is not None:
        events, censored = (
            {level.casefold() for level in each} for each in (trained.event_levels, trained.censored_levels)
        )
        as_trained = [level for level in levels if level.casefold() in events]
        is_same_column = words_of(name) == words_of(str(trained.event))
        others = {level.casefold() for level in levels} - events
        # Format 1 did not keep the censored levels. Without them, 1 and 2 could be another coding.
        is_known = others <= censored if censored else len(others) <= 1 and bool(as_trained) and "2" not in others
        if is_known and (is_same_column or own is None):
            return as_trained, "as in training"
    if own is None:
        raise InputError(
            f"It is not clear which of {listing(levels)} in {name!r} is the event. Name it with {option('positive')}; "
            f"join several first with {option('merge')}."
        )
    return own, "by its name and levels"


def _survival(data: Dataset, name: str, event: str, positive: str | None, trained: Target | None = None) -> Outcome:
    columns, status = named_columns(data, [name]), data.column(event)
    if not 1 <= len(columns) <= 2:
        raise InputError(f"For survival, {option('target')} names one column of times, or two as A,B.")
    text = as_levels(status)[0]
    levels = sorted(text.dropna().unique())
    happened, evidence = _event_levels(str(status.name), levels, positive, trained)
    events = np.where(text.isna(), np.nan, text.isin(happened))
    # The time of the event is the column that the censored patients lack.
    columns.sort(key=lambda column: (~np.isnan(_as_numbers(column)))[events == 0].sum())
    names = [str(column.name) for column in columns]
    times = np.where(events == 1, _as_numbers(columns[0]), _as_numbers(columns[-1]))
    if (times < 0).any():
        raise InputError(f"{listing(names)} has negative times, as for {listing(data.samples.index[times < 0], 3)}.")
    _refuse_one_sided_loss(data, names, times, events)
    notes = [
        f"In {status.name!r}, {listing(happened) or 'no level'} is the event, {evidence}; the others are censored."
    ]
    if len(columns) == 2:
        notes.append(f"The time is {names[0]!r} after an event, and {names[1]!r} otherwise.")
    y = np.column_stack([times, events])
    target = Target(
        ",".join(names),
        Survival(),
        str(status.name),
        tuple(happened),
        tuple(level for level in levels if level not in happened),
    )
    role = Role(
        str(status.name),
        "event",
        f"{listing(happened)} is the event, {evidence}",
        "positive" if positive is None else None,
    )
    return Outcome(
        target,
        y,
        ~np.isnan(y).any(axis=1),
        (*names, str(status.name)),
        (note("event_read", " ".join(notes), "positive", events=happened),),
        (role,),
    )


def _refuse_one_sided_loss(data: Dataset, names: list[str], times: np.ndarray, events: np.ndarray) -> None:
    """Dropping the patients of one status for lack of a time would bias all that follows."""
    for code, who in ((0, "censored patients"), (1, "patients with an event")):
        own, others = np.isnan(times[events == code]), np.isnan(times[events == 1 - code])
        if len(own) and own.mean() > 0.5 + others.sum() / max(len(others), 1) / 2:
            numeric = {name: as_numbers(column) for name, column in data.samples.items()}
            filled = [
                name
                for name, numbers in numeric.items()
                if numbers is not None
                and numbers[events == code].notna().mean() > 0.5
                and re.search("day|month|year|time|follow|contact", str(name), re.IGNORECASE)
                and not re.search("birth|age|diagnosis", str(name), re.IGNORECASE)
            ]
            both = f"{names[0]},{filled[0] if filled else 'COLUMN'}"
            raise InputError(
                f"{own.sum():,} of {len(own):,} {who} have no time in {listing(names)}, and would be dropped. Add the "
                f"column that holds theirs: {option('target', both)}."
            )
