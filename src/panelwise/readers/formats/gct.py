"""GCT 1.2 and 1.3."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers.assemble import sample_frame
from panelwise.readers.feature_rows import feature_details, from_feature_rows
from panelwise.readers.formats.probes import without_control_probes
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import typed
from panelwise.readers.request import Request

_NULL = -666.0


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
    header = grid.row(top + 2)
    start = top + 3 + n_annotations
    found = (len(grid) - start, len(header) - 1 - n_details)
    if found != (n_features, n_samples):
        raise InputError(
            f"This GCT declares {n_features:,} features and {n_samples:,} samples, but has {max(found[0], 0):,} and "
            f"{max(found[1], 0):,}. It is cut off, or was edited without correcting its second line."
        )
    table = grid.table(header, start, verbatim=range(1 + n_details))
    columns = range(1 + n_details, len(header))
    rows = (grid.row(row) + [""] * len(header) for row in range(top + 3, start))
    annotations = [(row[0], typed((_blank_if_null(row[j]) for j in columns), table.decimal)) for row in rows]
    details = feature_details(table, range(1, 1 + n_details))
    details = {key: [_blank_if_null(cell) for cell in cells] for key, cells in details.items()}
    ids = table.text(0)
    if "gene" not in details and "name" in details and not any(" " in name for name in details["name"]):
        # GTEx and others keep the gene symbol in Description.
        details["gene"] = [name if name != feature else "" for name, feature in zip(details["name"], ids, strict=True)]
    samples = sample_frame(header[1 + n_details :], annotations)
    data = from_feature_rows(table, columns, ids, details, format="gct", samples=samples)
    return without_control_probes(_without_nulls(data), request)


def _without_nulls(data: Dataset) -> Dataset:
    """The Connectivity Map writes -666 for a missing value. Old arrays have true values as low, and then others too."""
    is_null = data.values == _NULL
    if not is_null.any() or (data.values[~is_null] < _NULL / 2).any():
        return data
    note = f"Read as missing: {is_null.sum():,} values of -666, which stands for that in a GCT."
    return replace(data, values=np.where(is_null, np.nan, data.values), gap_codes=(_NULL,)).noting(note)


def _blank_if_null(cell: str) -> str:
    return "" if cell in ("-666", "-666.0", "na") else cell
