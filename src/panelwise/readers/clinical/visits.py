"""Sample tables with a row for each visit of a patient, as REDCap exports a longitudinal study."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from panelwise.readers import names

Columns = Mapping[str, list[str]]
_REDCAP = re.compile(r"(?:redcap)?(?:eventname|repeatinstrument|repeatinstance)")


def redcap_columns(columns: Columns) -> list[str]:
    """Those that say which event and which repeat of a form a row holds, in a raw or a labelled export."""
    return [name for name in columns if _REDCAP.fullmatch(names.key(name))]


def visit_of_each_row(columns: Columns, key: str) -> tuple[list[str], list[str]] | None:
    """The columns that tell the rows of one id apart, and each row's visit; None if no such columns do."""
    others = ([name] for name in columns if name != key and names.VISIT.fullmatch(name))
    for naming in filter(None, (redcap_columns(columns), *others)):
        visits = [" ".join(filter(None, parts)) for parts in zip(*(columns[name] for name in naming), strict=True)]
        pairs = [pair for pair in zip(columns[key], visits, strict=True) if pair[0]]
        if len(set(pairs)) == len(pairs) and len(set(visits)) <= len(pairs) / 2:
            return naming, visits
    return None


def visit_key(visit: str) -> str:
    """The same for "Month 6" and for REDCap's "month_6_arm_1" and "Month 6 (Arm 1: Drug)"."""
    return names.key(re.sub(r"_arm_\d+|\(Arm \d+.*?\)", "", visit))


def one_row_for_each(columns: Columns, key: str, naming: Sequence[str], visits: Sequence[str]) -> dict[str, list[str]]:
    """A field that is the same at all visits stays one column. Any other becomes a column for each visit."""
    ids = list(dict.fromkeys(filter(None, columns[key])))
    merged = {key: ids}
    for name, cells in columns.items():
        if name == key or name in naming:
            continue
        if (value_of := _constant_values(columns[key], cells)) is not None:
            merged[name] = [value_of.get(patient, "") for patient in ids]
            continue
        by_visit: dict[str, dict[str, str]] = defaultdict(dict)
        for patient, visit, cell in zip(columns[key], visits, cells, strict=True):
            if cell:
                by_visit[f"{name} ({visit})" if visit else name][patient] = cell
        merged |= {label: [found.get(patient, "") for patient in ids] for label, found in by_visit.items()}
    return merged


def with_records_filled(columns: Columns, key: str) -> dict[str, list[str]]:
    """Give each of a REDCap record's rows the fields that were entered once, such as the sex or the outcome."""
    records, filled = next(iter(columns.values())), dict(columns)
    for name in set(columns) - {key, *redcap_columns(columns)}:
        if (value_of := _constant_values(records, columns[name])) is not None:
            filled[name] = [value_of.get(record, "") for record in records]
    return filled


def _constant_values(ids: Sequence[str], cells: Sequence[str]) -> dict[str, str] | None:
    """Each id's value, unless one has several."""
    pairs = {(patient, cell) for patient, cell in zip(ids, cells, strict=True) if patient and cell}
    return dict(pairs) if len(dict(pairs)) == len(pairs) else None
