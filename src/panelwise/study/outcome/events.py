"""Which levels of a status column are the event."""

import re
from collections.abc import Sequence

from panelwise.study.columns import words_of
from panelwise.study.outcome.yes_no import NO, YES, meaning_of_yes

_EVENT = re.compile(
    r"event|dead|deceased|died|death|dod|expired|(recurred|recurrence|relapsed?|progress(ed|ion)).*|1:.*", re.IGNORECASE
)
_CENSORED = re.compile(r"no[\W_].*|censored|(alive|living|lost|surviv(ed|or)).*|ned|.*free|0:.*", re.IGNORECASE)
ENDPOINT = re.compile(r"\b(os|pfs|dfs|rfs|dss|efs|dfi|pfi|dmfs)\b")


def event_levels(name: str, levels: Sequence[str]) -> list[str] | None:
    """The levels of a status column that mean an event; None if that is not clear."""
    yes, no = list(filter(YES.fullmatch, levels)), list(filter(NO.fullmatch, levels))
    events = [level for level in levels if _EVENT.fullmatch(level) and not _CENSORED.fullmatch(level)]
    if len({*yes, *no, *events, *filter(_CENSORED.fullmatch, levels)}) < len(levels) or not levels:
        return None
    if not yes and not no:
        return events
    meaning, words = meaning_of_yes(name), words_of(name)
    if meaning != "unstated":
        return {"ill": events + yes, "well": events + no, "either": None}[meaning]
    # 1 is the event by a convention that all survival software shares.
    is_conventional = "status" in words or ENDPOINT.search(words) or all(map(str.isdigit, yes + no))
    return events + yes if is_conventional else None
