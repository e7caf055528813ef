"""Columns of yes and no, or 1 and 0, whose meaning lies in their name."""

import re
from collections.abc import Iterable
from typing import Literal

from panelwise.study.columns import words_of

YES, NO = re.compile(r"1|y(es)?|true", re.IGNORECASE), re.compile(r"0|no?|false", re.IGNORECASE)
BAD_EVENT = re.compile(r"event|dea[dt]|died|deceased|mortal|relaps|recur|progress|metasta")

_ILL = re.compile(rf"{BAD_EVENT.pattern}|\b(cases?|diseased?|sick|ill|affected|tumou?r|cancer|malignant)\b")
_ALIVE = re.compile(r"\b(surviv(ed|es?|ing|ors?)|alive|living)\b")
# The whole name, since `disease_control` and `case_control` do not ask who is a control.
_HEALTHY = re.compile(
    r"((is|was) ?)?(healthy|controls?|ctrl|hc|normal|benign|unaffected|wt|wild ?type)"
    r"( (controls?|donor|volunteer|subject|sample|tissue|group|flag|status|yn|y n|\d+))*"
)
_NEGATION = re.compile(r"\b(no|not|never|without) (?=[a-z])|\bnon ?(?=[a-z])|(?<=[a-z]) ?free\b")
_CENSORING = re.compile(r"censor|cnsr|\bcens\b")
_OPPOSITES = ({"male", "female"}, {"sensitive", "resistant"}, {"high", "low"}, {"good", "poor"}, {"success", "failure"})


def are_answers(levels: Iterable[str]) -> bool:
    """Whether the levels say nothing without the column's name. Codes such as 1 and 2 count too."""
    return all(YES.fullmatch(level) or NO.fullmatch(level) or level.isdigit() for level in levels)


def meaning_of_yes(name: str) -> Literal["ill", "well", "either", "unstated"]:
    """`relapse` gives ill, and `no_relapse` well. Clinics code `censored` and `survival_5y` either way round."""
    words = words_of(name)
    if _CENSORING.search(words):
        return "either"
    is_negated = bool(_NEGATION.search(words))
    if re.search(r"\bsurv(ival)?\b", words):
        if re.search(r"\bevent$", words):
            return "ill"
        return "unstated" if words.endswith("status") and not is_negated else "either"
    is_well = bool(_ALIVE.search(words) or _HEALTHY.fullmatch(_NEGATION.sub("", words)))
    is_ill = bool(_ILL.search(words))
    # In `relapse_free_status`, 1 is as often the relapse as the freedom from it.
    if "status" in words and (is_negated or _ALIVE.search(words)):
        return "either"
    if is_well and is_ill:  # as in `alive_without_disease`, or `dead_or_alive`
        return "well" if is_negated else "either"
    if is_well:
        return "ill" if is_negated else "well"
    return "well" if is_negated else "ill" if is_ill else "unstated"


def asks_the_opposite(name: str, other: str) -> bool | None:
    """Whether yes under one name is no under the other; None if the names leave that open."""
    words, other_words = words_of(name), words_of(other)
    if words == other_words:
        return False
    if _NEGATION.sub("", words) == other_words or _NEGATION.sub("", other_words) == words:
        return True
    if set(words.split()) ^ set(other_words.split()) in _OPPOSITES:
        return True
    meanings = {meaning_of_yes(name), meaning_of_yes(other)}
    if "either" in meanings or meanings == {"well", "unstated"}:
        return None
    return meanings == {"well", "ill"}
