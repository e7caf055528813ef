"""Dates and run orders, cut into periods whose samples were handled at about the same time."""

import re

import numpy as np
import pandas as pd

from panelwise.dataset import as_levels, as_numbers
from panelwise.lazy import rankdata
from panelwise.study.column_names import is_about_handling
from panelwise.study.columns import words_of
from panelwise.study.study import Design

_SAMPLES_IN_PERIOD = 12
_DATE = re.compile(r"\d{4}[-/.]\d\d?([-/.]\d\d?)?\b.*|\d\d?[-/. ]?(\d\d?[-/.]|[A-Za-z]{3,9}[-/. ]?)\d\d(\d\d)?\b.*")
_MONTH_FIRST = re.compile(r"[A-Za-z]{3,9}\.? \d\d?,? \d{4}\b.*")
_NAMED_AS_A_MOMENT = re.compile(r"\b(date|datetime|timestamp|order)\b")


def moments(column: pd.Series) -> pd.Series | None:
    """Numbers that put the samples in order of time, if the column holds dates or is named like a date or an order."""
    name = str(column.name)
    if (numbers := as_numbers(column)) is None or pd.api.types.is_datetime64_any_dtype(column):
        return _dates(as_levels(column)[0])
    return numbers if _NAMED_AS_A_MOMENT.search(words_of(name)) or is_about_handling(name) else None


def _dates(cells: pd.Series) -> pd.Series | None:
    filled = cells.dropna()
    if filled.empty or np.mean([bool(_DATE.fullmatch(cell) or _MONTH_FIRST.fullmatch(cell)) for cell in filled]) < 0.9:
        return None
    # One cell such as 25/03/2021 shows that the day comes first in all.
    first_parts = filled.str.extract(r"^(\d\d?)[-/.]\d", expand=False).dropna().astype(int)
    is_day_first = bool((first_parts > 12).any())
    dates = pd.to_datetime(cells, format="mixed", dayfirst=is_day_first, errors="coerce", utc=True)
    return dates.rank() if dates.notna().any() else None


def periods(times: pd.Series, design: Design) -> np.ndarray:
    """A code for each sample's period. Samples without a time have one of their own."""
    known = times.notna().to_numpy()
    ranks = rankdata(times[known], "min") - 1
    count = max(len(ranks) // _SAMPLES_IN_PERIOD, 2)
    codes = np.full(len(times), -1)
    codes[known] = ranks * count // len(ranks)
    if design.task.has_classes:
        # Where the classes came one after another, a period across the change would pass for a fair comparison.
        order = np.argsort(ranks, kind="stable")
        changes = ranks[order][1:][np.diff(design.y[known][order]) != 0]
        if len(changes) <= max(count // 2, len(design.task.levels) - 1):
            codes[known] = np.searchsorted(changes, ranks, side="right")
    return pd.factorize(codes)[0]
