"""Splitting a table whose rows are samples into features and annotations."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import listing
from panelwise.readers import names
from panelwise.readers.assemble import Texts, assemble, sample_frame
from panelwise.readers.grids.numbers import looks_numeric
from panelwise.readers.grids.table import Table
from panelwise.readers.request import Request
from panelwise.readers.two_levels import as_indicator, is_call
from panelwise.spelling import option

FRAME_INDEX = "frame index"
_FEWEST_GENES = 1000


def clinical_columns(table: Table, request: Request) -> set[int]:
    """The columns that are not features: those with a clinical name, and those that count the rows."""
    header = table.header
    by_name = names.either(names.CLINICAL, names.ANY_ID, names.wildcards([FRAME_INDEX]))
    found = {column for column in names.matching(by_name, header) if not names.READ_TALLY.fullmatch(header[column])}
    if len(header) > _FEWEST_GENES:
        # The one gene symbol that is also a clinical word, for event-free survival.
        found = {column for column in found if header[column] not in ("EFS", "Efs")}
    whole = [j for j in range(min(3, len(header))) if not (table.numbers[:100, j] % 1 > 0).any()]
    found.update(column for column in whole if counts_up(table.text(column)))
    return found


def counts_up(cells: np.ndarray) -> bool:
    """Whole numbers that rise with every row, mostly by one, number the rows whatever their name."""
    if len(cells) < 10 or not all(map(str.isdecimal, cells)):
        return False
    steps = np.diff(cells.astype(float))
    return bool(steps.min() > 0 and np.median(steps) == 1)


def separate(
    table: Table,
    samples: pd.DataFrame,
    details: Mapping[str, Texts],
    request: Request,
    about: Collection[int],
    id_column: int | None = None,
    unread: Collection[int] = (),
) -> Dataset:
    """The columns of numbers are the features, but for those `about` the samples."""
    header, known = table.header, request.hints.feature_ids
    asked = names.matching(names.wildcards(request.options.annotations), header) if request.options.annotations else []
    is_candidate = np.ones(len(header), dtype=bool)
    is_candidate[[j for j in (*about, *asked) if header[j] not in known]] = False
    # Without a name, the first column counts the rows and an empty one is only a margin.
    blank = [j for j, name in enumerate(header) if not name and (j in table.verbatim or not any(table.text(j)))]
    is_listed = np.ones(len(header), dtype=bool)
    is_listed[blank if id_column is None else [*blank, id_column]] = False
    is_listed[list(unread)] = False
    is_candidate &= is_listed
    is_feature = is_candidate & ~table.is_text
    calls = [j for j in np.flatnonzero(is_candidate & table.is_text).tolist() if is_call(table.text(j))]
    if len(calls) <= is_feature.sum():
        calls = [j for j in calls if header[j] in known]
    table, coded = _with_calls_coded(table, calls)
    is_feature[calls] = True
    columns, annotated = np.flatnonzero(is_feature).tolist(), np.flatnonzero(is_listed & ~is_feature).tolist()
    values, notes = table.measurements(columns, samples.index)
    ids = [header[j] for j in columns]
    notes += coded
    numeric = [j for j in annotated if not table.is_text[j] and header[j] != FRAME_INDEX and any(table.text(j))]
    if numeric:
        notes.append(
            f"Numbers taken as annotations: {listing((header[j] for j in numeric), 12)}; {option('features')} makes "
            "them features."
        )
    partly_numeric = [
        j
        for j in annotated
        if is_candidate[j] and any(looks_numeric(re.split("[ %]", cell)[0]) for cell in table.text(j)[:200])
    ]
    if partly_numeric:
        notes.append(
            f"Taken as annotations, since few cells are numbers: {listing(header[j] for j in partly_numeric)}; "
            f"{option('missing')} names words for missing."
        )
    annotations = [
        (header[j] or f"column {j + 1}", table.text(j) if header[j] == FRAME_INDEX else table.annotation(j))
        for j in annotated
    ]
    samples = sample_frame(
        samples.index, [*((n, c.array) for n, c in samples.items()), *annotations], samples.index.name
    )
    kept_details = {key: np.asarray(cells)[columns] for key, cells in details.items()}
    return assemble(values, samples, ids, kept_details, format=request.grid.kind, notes=notes)


def _with_calls_coded(table: Table, calls: list[int]) -> tuple[Table, list[str]]:
    if not calls:
        return table, []
    codings = set()
    for column in calls:
        if indicator := as_indicator(pd.Series(table.text(column))):
            table.numbers[:, column] = indicator[0]
            codings.update(indicator[1].split(", "))
    coded = replace(
        table,
        words=table.words[~table.words["column"].isin(calls)],
        verbatim={column: cells for column, cells in table.verbatim.items() if column not in calls},
    )
    return coded, [f"{len(calls):,} features are text, read as {', '.join(sorted(codings))}."]
