"""A time and a status, read as a survival outcome."""

import re

import numpy as np

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import InputError, listing
from panelwise.notices import note
from panelwise.spelling import option
from panelwise.study.columns import named_columns, named_level, required_numbers, words_of
from panelwise.study.outcome.coded import Outcome, Target
from panelwise.study.outcome.events import event_levels
from panelwise.study.outcome.yes_no import are_answers, meaning_of_yes
from panelwise.study.role import Role
from panelwise.tasks import Survival


def survival_outcome(
    data: Dataset, name: str, event: str, positive: str | None, trained: Target | None = None
) -> Outcome:
    columns, status = named_columns(data, [name]), data.column(event)
    if not 1 <= len(columns) <= 2:
        raise InputError(f"For survival, {option('target')} names one column of times, or two as A,B.")
    text = as_levels(status)[0]
    levels = sorted(text.dropna().unique())
    happened, evidence = _event_levels(str(status.name), levels, positive, trained)
    events = np.where(text.isna(), np.nan, text.isin(happened))
    # The time of the event is the column that the censored patients lack.
    columns.sort(key=lambda column: (~np.isnan(required_numbers(column)))[events == 0].sum())
    names = [str(column.name) for column in columns]
    times = np.where(events == 1, required_numbers(columns[0]), required_numbers(columns[-1]))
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


def _event_levels(name: str, levels: list[str], asked: str | None, trained: Target | None) -> tuple[list[str], str]:
    """The levels of a status that mean an event, and how that is known."""
    if asked is not None:
        return [named_level(name, asked, levels)], "as you said"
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
        # 1 under another name may answer the opposite question, as `survived` does after `status`.
        meanings = {meaning_of_yes(name), meaning_of_yes(str(trained.event))}
        asks_the_same = not are_answers(levels) or meanings <= {"ill", "unstated"}
        if is_known and (is_same_column or (own is None and asks_the_same)):
            return as_trained, "as in training"
    if own is None:
        raise InputError(
            f"It is not clear which of {listing(levels)} in {name!r} is the event. Name it with {option('positive')}; "
            f"join several first with {option('merge')}."
        )
    return own, "by its name and levels"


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
