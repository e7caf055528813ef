"""Which of two classes is the control."""

import re
from collections.abc import Sequence

from panelwise.study.outcome.yes_no import NO, YES, meaning_of_yes


def _with_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(.*[\W_])?({words})\d*([\W_].*)?", re.IGNORECASE)


# The first of these that fits only one level names the control. HD is a healthy donor only where nothing else is.
_CONTROL = [
    re.compile(r"survivors?|survived", re.IGNORECASE),
    _with_word(
        r"c(n?tr?l|tr)s?|cont?|(healthy|normal)?controls?|kontrolle|hcs?|cn|healthy\w*|normal|benign|wt|wild.?type|alive|living"
    ),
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
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def control_first(name: str, levels: Sequence[str]) -> tuple[list[str], str]:
    """The two levels of a column with the control first, and the reason."""
    yes = list(filter(YES.fullmatch, levels))
    if len(yes) == 1 and any(map(NO.fullmatch, levels)) and meaning_of_yes(name) == "well":
        return sorted(levels, key=yes[0].__ne__), f"{yes[0]!r} reads as the control in a column of this name"
    for words in _CONTROL:
        if control := _only_match(words, levels):
            return sorted(levels, key=control.__ne__), f"{control!r} reads as the control"
    if case := _only_match(_CASE, levels):
        return sorted(levels, key=case.__eq__), f"{case!r} reads as the case"
    return list(levels), f"neither level reads as a control, so the first, {levels[0]!r}, is taken for it"


def _only_match(words: re.Pattern[str], levels: Sequence[str]) -> str | None:
    """The one level that fits, as it is spelled or with the words of a name like HealthyControl taken apart."""
    fitting = [level for level in levels if words.fullmatch(level) or words.fullmatch(_HUMP.sub(" ", level))]
    return fitting[0] if len(fitting) == 1 else None
