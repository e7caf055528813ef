"""What typed cells mean: missing, a number, or one of a few levels."""

from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "nan", "null", "--", ".", "?", "unknown", "missing", "not reported", "not available"}
    | {"[not available]", "[not applicable]", "[unknown]", "#n/a", "#div/0!", "#value!", "<lod", "filtered"}
    | {"#num!", "#ref!", "#name?", "#null!", "#na", "<na>", "n.a.", "---", "–", "—"}
    | {"[not evaluated]", "[discrepancy]", "[pending]", "[completed]", "[null]", "-nan", "-1.#ind", "1.#qnan"}
)
# Looking these up is several times faster than failing to parse them.
_COMMON_GAPS: Any = {"": np.nan, "NA": np.nan, None: np.nan}


def spell(cell: object) -> str:
    """A cell as text without outer spaces, empty if it holds nothing. 1.0 reads as 1, as it was typed."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if pd.isna(cell) is True else str(cell).strip()


def to_floats(cells: Iterable[object]) -> np.ndarray:
    """The cells as a flat array of floats, with NaN for those that are no number.

    pandas.to_numeric cannot serve: it crashes the interpreter on an id such as 12e3000000000abc.
    """
    listed: list[Any] = cells.tolist() if isinstance(cells, np.ndarray | pd.Series | pd.Index) else list(cells)
    if {float}.issuperset(map(type, listed)):
        return np.array(listed, dtype=float)
    numbers: list[float] = []
    parsed = map(float, map(_COMMON_GAPS.get, listed, listed, strict=True))
    # The loop runs in C from one cell that is no number to the next.
    while len(numbers) < len(listed):
        try:
            numbers.extend(parsed)
        except TypeError, ValueError, OverflowError:
            numbers.append(np.nan)
    floats = np.array(numbers, dtype=float)
    # Python reads the id 62_1 as 621.
    if "_" in "".join(filter(str.__instancecheck__, listed)):
        floats[[isinstance(cell, str) and "_" in cell for cell in listed]] = np.nan
    return floats


def _as_text(column: pd.Series) -> pd.Series:
    """Trimmed text, with None for missing."""
    places, distinct = pd.factorize(np.array([spell(cell) for cell in column.tolist()], dtype=object))
    texts = (normalize("NFC", " ".join(text.split())) for text in distinct)
    cells = np.array([None if text.casefold() in MISSING_WORDS else text for text in texts], dtype=object)
    return pd.Series(cells[places], index=column.index, name=column.name, dtype=object)


def as_levels(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """The column as text levels with None for missing, and a note for each set of spellings that was merged."""
    text = _as_text(column)
    spellings: dict[str, list[str]] = {}
    for level, _ in sorted(text.value_counts().items(), key=lambda item: (-item[1], item[0])):
        spellings.setdefault(level.casefold(), []).append(level)
    notes = [
        f"In {column.name!r}, {', '.join(map(repr, others))} counted as {usual!r}."
        for usual, *others in spellings.values()
        if others
    ]
    merged = [None if level is None else spellings[level.casefold()][0] for level in text]
    return pd.Series(merged, index=column.index, name=column.name, dtype=object), notes


def as_numbers(column: pd.Series) -> pd.Series | None:
    """The column as floats with NaN for missing, or None if it holds other text."""
    if pd.api.types.is_bool_dtype(column):
        return None
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.astype(float)
    else:
        text = _as_text(column)
        numbers = pd.Series(to_floats(text), index=column.index, name=column.name)
        if (numbers.isna() & text.notna()).any() or (text.notna().any() and not np.isfinite(numbers).any()):
            return None
    return numbers.where(np.isfinite(numbers))
