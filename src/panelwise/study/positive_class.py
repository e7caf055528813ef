"""Which of two classes is the control, and which level of a status is the event."""

import re
from collections.abc import Sequence

from panelwise.study.columns import words_of


def _with_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(.*[\W_])?({words})\d*([\W_].*)?", re.IGNORECASE)


# The first of these that fits only one level names the control. HD is a healthy donor only where nothing else is.
_CONTROL = [
    re.compile(r"survivors?|survived", re.IGNORECASE),
    _with_word(r"c(n?tr?l|tr)s?|cont?|controls?|kontrolle|hcs?|cn|healthy|normal|benign|wt|wild.?type|alive|living"),
    re.compile(r"(non|not|no[\W_]|un(?!der|iv|ip|il)|never|without).*|no|none|0(:.*)?|false|.*-", re.IGNORECASE),
    _with_word(
        r"neg(ative)?|absent|free|no|not|non|remission|donors?|volunteers?|ref(erence)?|sham|placebo|vehicle|mock"
    ),
    _with_word(r"nc|hv|hd|nd|ngt|nat|adjacent|paratumou?r|baseline|pre|before|naive|dmso|pbs|lean|stable|asymptomatic"),
    _with_word(r"low|mild|good|early|n|nr|cu"),
]
_CASE = _with_word(
    r"cases?|patients?|diseased?|sick|ill|affected|tumou?rs?|cancer|\w+oma|malignant|dead|died|severe|poor"
)

_EVENT = re.compile(
    r"event|dead|deceased|died|death|dod|expired|(recurred|recurrence|relapsed?|progress(ed|ion)).*|1:.*", re.IGNORECASE
)
_CENSORED = re.compile(r"no[\W_].*|censored|(alive|living|lost|surviv(ed|or)).*|ned|.*free|0:.*", re.IGNORECASE)
_YES, _NO = re.compile(r"1|y(es)?|true", re.IGNORECASE), re.compile(r"0|no?|false", re.IGNORECASE)
_ASKS_FOR_THE_EVENT = re.compile(
    r"event|status|dea[dt]|died|deceased|mortal|relaps|recur|progress|metasta|\b(os|pfs|dfs|rfs|dss|efs|dfi|pfi)\b"
)
_ASKS_FOR_SURVIVAL = re.compile(r"\b(survived|survivor|alive|living)\b|\bfree$")
# In such a column, 1 may well mean either.
_ASKS_EITHER = re.compile(r"censor|cnsr|\bcens\b|^surv(ival)?$")


def control_first(levels: Sequence[str]) -> tuple[list[str], str]:
    """Two levels with the control first, and the reason."""
    for words in _CONTROL:
        if len(fitting := list(filter(words.fullmatch, levels))) == 1:
            return sorted(levels, key=fitting[0].__ne__), f"{fitting[0]!r} reads as the control"
    if len(fitting := list(filter(_CASE.fullmatch, levels))) == 1:
        return sorted(levels, key=fitting[0].__eq__), f"{fitting[0]!r} reads as the case"
    return list(levels), f"neither level reads as a control, so the first, {levels[0]!r}, is taken for it"


def names_a_state(level: str) -> bool:
    """Whether a level is a word about a patient's state, which no plate or operator is called."""
    return len(level) > 1 and not level.isdigit() and any(words.fullmatch(level) for words in (*_CONTROL, _CASE))


def event_levels(name: str, levels: Sequence[str]) -> list[str] | None:
    """The levels of a status column that mean an event; None if that is not clear."""
    words = words_of(name)
    yes, no = list(filter(_YES.fullmatch, levels)), list(filter(_NO.fullmatch, levels))
    said = [level for level in levels if _EVENT.fullmatch(level) and not _CENSORED.fullmatch(level)]
    if len({*yes, *no, *said, *filter(_CENSORED.fullmatch, levels)}) < len(levels) or not levels:
        return None
    if not yes and not no:
        return said
    if _ASKS_EITHER.search(words) or (_ASKS_FOR_SURVIVAL.search(words) and "status" in words):
        return None
    if _ASKS_FOR_SURVIVAL.search(words):
        return said + no
    # 1 is the event by a convention that all survival software shares. Yes and no answer the column's own question.
    return said + yes if _ASKS_FOR_THE_EVENT.search(words) or all(map(str.isdigit, yes + no)) else None


def could_be_a_status(name: str, levels: Sequence[str]) -> bool:
    """Whether a column of two or three levels says who had an event."""
    if all(_YES.fullmatch(level) or _NO.fullmatch(level) or level == "2" for level in levels):
        return any(asks.search(words_of(name)) for asks in (_ASKS_FOR_THE_EVENT, _ASKS_FOR_SURVIVAL, _ASKS_EITHER))
    return event_levels(name, levels) is not None
