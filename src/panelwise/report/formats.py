"""Numbers and words as the page shows them."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from panelwise import wording

MISSING = "n/a"


def sentence_case(text: str) -> str:
    """Unlike `capitalize`, this spares LASSO and AUC."""
    return text[:1].upper() + text[1:]


def number(value: float | None) -> str:
    return wording.number(value).replace("-", "−")


def signed(value: float | None) -> str:
    text = number(value)
    return f"+{text}" if text[0].isdigit() and text != "0.00" else text


def significant_digits(value: float | None, digits: int = 4) -> str:
    """For a number of any size: 0.001234, 12.35, 12,346 or 1.235e7."""
    if value is None or pd.isna(value):
        return MISSING
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e6 else f"{value:z.{digits}g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def percent(share: float | None) -> str:
    return MISSING if pd.isna(share) else f"{share:.0%}"


def error_rate(value: float | None) -> str:
    """A p-value or another error rate."""
    if value is None or pd.isna(value):
        return MISSING
    if value < 0.1:
        return "<\u00a00.001" if value < 0.001 else f"{value:#.2g}"
    return f"{value:.2f}" if value < 10 else f"{value:,.0f}"


def interval(row: Mapping[str, Any], prefix: str = "") -> str:
    """As "0.61 to 0.78", from the row's `low` and `high`, whose names may start with `prefix`."""
    low = row[f"{prefix}low"]
    high = row[f"{prefix}high"]
    return MISSING if pd.isna(low) else f"{number(low)} to {number(high)}"


def and_list(words: Iterable[object]) -> str:
    """As "a, b and c"."""
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def whole_number(value: float | None) -> str:
    return MISSING if pd.isna(value) else f"{value:,.0f}"


def after_flag(value: str) -> str:
    """A value as it is typed after its flag. A separate word that starts with a dash would be read as another flag."""
    return ("=" if value.startswith("-") else " ") + shlex.quote(value)


def rows(table: pd.DataFrame, most: int | None = None) -> list[dict[str, Any]]:
    return table[:most].to_dict("records")


# A template uses each by its name: {{ row.p_value | error_rate }}.
FILTERS: dict[str, Any] = {
    each.__name__: each
    for each in (
        whole_number,
        sentence_case,
        number,
        signed,
        significant_digits,
        percent,
        error_rate,
        interval,
        and_list,
        rows,
        after_flag,
    )
}
