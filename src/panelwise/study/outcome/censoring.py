"""A time to an event must not be analysed as a plain number, since some patients never had the event."""

import re

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError
from panelwise.notices import Notice, warning
from panelwise.options.question import QuestionOptions
from panelwise.spelling import option
from panelwise.study.columns import words_of
from panelwise.study.outcome.coded import MOST_CODED_CLASSES
from panelwise.study.outcome.events import ENDPOINT, event_levels
from panelwise.study.outcome.yes_no import BAD_EVENT, are_answers, meaning_of_yes

_TIME = re.compile(r"times?\b|\btime ?to|\b(days?|weeks?|months?|mos|years?|yrs?|duration|follow\w*|fu|fup)\b|^t$")
_NO_FOLLOW_UP = re.compile(r"\b(age|birth|point|timepoint)\b")
_TIME_TO_EVENT = re.compile(
    rf"\bsurv(?!ivin\b|ey)|{ENDPOINT.pattern}|\b(tte|ttp)\b|(\bt ?|\b)(to|2) ?({BAD_EVENT.pattern})"
)
_SHORT_TIME_TO = re.compile(r"tt[a-z]{1,2}|t (2|to) .*")  # as ttr and t2stroke
# The whole name, since `smoking_status` and `delta_weight` say nothing of follow-up.
_STATUS = re.compile(
    r"((vital|patient|last|final|current|clinical|survival|surv|fu|follow ?up|is|at) ?)*"
    r"(stat(us)?|outcome|observed|obs|delta|fail(ed|ure)?|indicator|endpoint|[de])"
    r"( (at|last|fu|follow ?up|code|flag|\d+))*"
)
_EVENT_INDICATOR = re.compile(r"\b(event|censor\w*|cens|cnsr|fustat)\b")
_MOST_LEVELS = 6


def check_for_censoring(data: Dataset, name: str, asked: QuestionOptions) -> tuple[Notice, ...]:
    """Stop if the target looks like a time with a status beside it, unless the user named the task.

    Where only one of the two can be recognised, warn.
    """
    is_cut = any(rule.partition("=")[0].strip().casefold() == name.casefold() for rule in data.reading.get("cut", ()))
    if not is_cut and as_levels(data.column(name))[0].nunique() <= MOST_CODED_CLASSES:
        return ()
    is_gene = name in data.features.index and not name.islower()  # TTR is transthyretin, and ttr a time to relapse
    is_time = _is_time(name) or bool(_SHORT_TIME_TO.fullmatch(words_of(name)) and not is_gene)
    columns = _columns_of_few_levels(data, name, among_features=is_time)
    statuses = [other for other, levels in columns.items() if is_time and _is_status(other, levels, name)]
    if statuses and asked.task == "auto":
        task = "binary" if is_cut else "regression"
        uncut = f" without {option('cut')}" if is_cut else ""
        raise InputError(
            f"{name!r} looks like a time to an event, and {statuses[0]!r} like its status. Pass "
            f"{option('event', statuses[0])}{uncut}, or {option('task', task)} if no time is censored."
        )
    if is_time:
        has_answers = asked.task == "auto" and _is_time(name) and any(map(are_answers, columns.values()))
        is_possible = bool(statuses or has_answers or _TIME_TO_EVENT.search(words_of(name)))
    else:
        has_indicator = any(_EVENT_INDICATOR.search(words_of(other)) for other in columns)
        has_other_time = any(_is_time(str(other)) for other in data.samples if other not in columns)
        is_possible = has_indicator and not has_other_time and name not in data.features.index
    text = f"{name!r} may be a time to an event. If some are censored, name the status with {option('event')}."
    return (warning("censoring_possible", text, "event"),) if is_possible else ()


def _is_time(name: str) -> bool:
    words = words_of(name)
    return bool(_TIME_TO_EVENT.search(words) or (_TIME.search(words) and not _NO_FOLLOW_UP.search(words)))


def _columns_of_few_levels(data: Dataset, target: str, among_features: bool) -> dict[str, list[str]]:
    """The levels of each. A status under an unusual name was read as a feature."""
    columns = [column for _, column in data.samples.items()]
    if among_features:
        first = np.nan_to_num(data.values[:50])
        places = np.flatnonzero(np.isin(first, (0, 1, 2)).all(axis=0))
        if len(places) <= 200:  # more are the assay's own
            columns += [pd.Series(data.values[:, place], name=data.features.index[place]) for place in places]
    few = (column for column in columns if column.name != target and column.nunique() <= _MOST_LEVELS)
    levels = {str(column.name): list(as_levels(column)[0].dropna().unique()) for column in few}
    return {name: own for name, own in levels.items() if len(own) > 1}


def _is_status(name: str, levels: list[str], time: str) -> bool:
    """Whether a column says who had the event that `time` counts up to."""
    if not are_answers(levels):
        return event_levels(name, levels) is not None
    words = words_of(name)
    is_named = BAD_EVENT.search(words) or ENDPOINT.search(words) or _STATUS.fullmatch(words)
    is_about_survival = re.search(r"surv|alive|living|cens|cnsr|free", words) and meaning_of_yes(name) != "unstated"
    is_named_in_the_time = len(words) > 2 and words in words_of(time)  # as `stroke` is in `days_to_stroke`
    return len(levels) <= 3 and bool(is_named or is_about_survival or is_named_in_the_time)
