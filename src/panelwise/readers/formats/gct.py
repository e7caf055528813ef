"""GCT 1.2 and 1.3."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers import names
from panelwise.readers.assemble import sample_frame
from panelwise.readers.feature_rows import feature_details, from_feature_rows, sample_columns
from panelwise.readers.formats.probes import without_control_probes
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.margins import without_margins
from panelwise.readers.grids.table import Table, typed
from panelwise.readers.request import Request
from panelwise.wording import counted

_NULL = -666.0
_MOST_TITLE_ROWS = 8


def recognises(request: Request) -> bool:
    return _version_row(request.grid) is not None


def _version_row(grid: Grid) -> int | None:
    """It is the first, unless someone has put a title above it."""
    return next((row for row in range(min(len(grid), 8)) if grid.first_cell(row) in ("#1.2", "#1.3")), None)


def read(request: Request) -> Dataset:
    grid = request.grid
    top = _version_row(grid) or 0
    sizes = " ".join(grid.row(top + 1)).split() if len(grid) > top + 2 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError("A GCT needs the numbers of rows and columns on its second line, and a table below.")
    # Version 1.2 always has one column that describes the features, and no rows that describe the samples.
    n_features, n_samples, n_details, n_annotations = [*map(int, sizes), 1, 0][:4]
    header_row = _header_row(grid, top + 2)
    header = grid.row(header_row)
    # Every annotation has a name, so a row without one holds units or the like.
    below = header_row + 1 + bool(n_annotations and header_row + 1 < len(grid) and not grid.first_cell(header_row + 1))
    start = below + n_annotations
    declared = f"This GCT declares {n_features:,} features and {n_samples:,} samples"
    if len(grid) - start < n_features or len(header) <= 1 + n_details:
        raise InputError(
            f"{declared}, but has {max(len(grid) - start, 0):,} and {max(len(header) - 1 - n_details, 0):,}. It seems "
            "cut off. If rows were deleted on purpose, correct its second line."
        )
    table = _without_empty_rows(without_margins(grid.table(header, start, verbatim=range(1 + n_details))))
    columns, notes = list(range(1 + n_details, len(header))), list[str]()
    if len(columns) > n_samples:
        columns, notes = sample_columns(table, columns)
    if (len(table), len(columns)) != (n_features, n_samples):
        mismatch = f"{declared}, but has {len(table):,} and {len(columns):,}."
        # What was added or deleted may be an annotation, which must not be taken for a sample or a feature.
        may_have_shifted = len(columns) != n_samples and not table.is_text[n_details]
        may_have_labels = len(table) != n_features and (len(sizes) > 2 or names.matching(names.CLINICAL, table.text(0)))
        if may_have_shifted or may_have_labels:
            raise InputError(f"{mismatch} Correct its second line, which says where the values start.")
        notes.append(f"{mismatch} The table was read as it is.")
    rows = (grid.row(row) + [""] * len(header) for row in range(below, start))
    annotations = [(row[0], typed((_blank_if_null(row[j]) for j in columns), table.decimal)) for row in rows]
    details = feature_details(table, range(1, 1 + n_details))
    details = {key: [_blank_if_null(cell) for cell in cells] for key, cells in details.items()}
    ids = table.text(0)
    if "gene" not in details and "name" in details and not any(" " in name for name in details["name"]):
        # GTEx and others keep the gene symbol in Description.
        details["gene"] = [name if name != feature else "" for name, feature in zip(details["name"], ids, strict=True)]
    samples = sample_frame([header[column] for column in columns], annotations)
    data = from_feature_rows(table, columns, ids, details, format="gct", samples=samples)
    return without_control_probes(_without_nulls(data.noting(*notes)), request)


def _header_row(grid: Grid, first: int) -> int:
    """The first full row, since people put titles and comments above the table."""
    rows = enumerate(grid.head[first : first + _MOST_TITLE_ROWS], first)
    return next((place for place, row in rows if len(row) > 2 and all(row[1:]) and not row[0].startswith("# ")), first)


def _without_empty_rows(table: Table) -> Table:
    """A row with neither an id nor a value, such as one of units, is no feature."""
    is_empty = table.text(0) == ""
    is_empty[is_empty] = np.isnan(table.numbers[is_empty]).all(axis=1)
    return table.take_rows(np.flatnonzero(~is_empty)) if is_empty.any() and not is_empty.all() else table


def _without_nulls(data: Dataset) -> Dataset:
    """The Connectivity Map writes -666 for a missing value. On old arrays, with other values as low, it is real."""
    is_null = data.values == _NULL
    if not is_null.any() or (data.values[~is_null] < _NULL / 2).any():
        return data
    note = f"Read as missing: {counted(is_null.sum(), 'value')} of -666, a GCT's code for missing."
    return replace(data, values=np.where(is_null, np.nan, data.values), gap_codes=(_NULL,)).noting(note)


def _blank_if_null(cell: str) -> str:
    return "" if cell in ("-666", "-666.0", "na") else cell
