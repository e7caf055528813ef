"""The outcome of a new cohort, coded as that of a saved panel was."""

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note
from panelwise.spelling import option
from panelwise.study.columns import level_codes, named_level
from panelwise.study.outcome.coded import Outcome, Target, numeric_outcome
from panelwise.study.outcome.survival import survival_outcome
from panelwise.study.outcome.yes_no import are_answers, asks_the_opposite


def known_outcome(data: Dataset, target: Target, name: str, event: str | None, positive: str | None) -> Outcome:
    """Code a new cohort's outcome as a saved panel's was coded, unless `positive` says how."""
    if target.event is not None:
        return survival_outcome(data, name, event or target.event, positive, target)
    column = data.column(name)
    if positive is not None and target.task.positive is None:
        raise InputError(
            f"{option('positive')} needs two classes or an event, and the panel's task is {target.task.name}."
        )
    if not target.task.has_classes:
        return numeric_outcome(target, column)
    levels, notices = target.task.levels, list[Notice]()
    if positive is not None:
        own = list(as_levels(column)[0].dropna().unique())
        if len(own) > 2:
            raise InputError(
                f"{column.name!r} has {len(own)} classes ({listing(own)}). Keep two with {option('where')}, or "
                f"{option('merge')}."
            )
        level = named_level(str(column.name), positive, own)
        levels = (next((other for other in own if other != level), ""), level)
    elif are_answers(as_levels(column)[0].dropna().unique()) and _is_reversed(str(column.name), target):
        levels = levels[::-1]
        text = f"{column.name} = {levels[1]} is read as {target.name} = {levels[0]}, since the names are opposites."
        notices.append(note("outcome_reversed", f"{text} {option('positive')} overrules this.", "positive"))
    codes = level_codes(column, levels, f"Name the positive one with {option('positive')}" if len(levels) == 2 else "")
    return Outcome(target, codes, codes >= 0, (str(column.name),), tuple(notices))


def _is_reversed(name: str, target: Target) -> bool:
    """Whether yes in this column means what no meant in training, as in `survived` after `dead`."""
    if len(target.task.levels) != 2 or not are_answers(target.task.levels):
        return False
    if (is_opposite := asks_the_opposite(name, target.name)) is None:
        raise InputError(
            f"{name!r} may be coded the other way round from {target.name!r}, on which the panel was trained. Name the "
            f"level that matches {target.name} = {target.task.positive} with {option('positive')}."
        )
    return is_opposite
