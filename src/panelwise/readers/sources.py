"""From a path or a Python object to a Dataset or to sample tables, by recognising the content."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import files
from panelwise.readers.formats import (
    adat,
    arrays,
    cbioportal,
    cls,
    diann,
    gct,
    geo_gds,
    geo_series,
    h5ad,
    maxquant,
    mwtab,
    olink,
    plain,
    unsupported,
)
from panelwise.readers.grids import workbook
from panelwise.readers.grids.frame import FrameGrid
from panelwise.readers.grids.grid import Grid
from panelwise.readers.opening import open_grids
from panelwise.readers.request import Hints, Request
from panelwise.readers.sample_tables import SampleTable, join_if_matching

_FORMATS = (adat, gct, geo_series, geo_gds, olink, maxquant, diann, cbioportal)


def read_data(source: Any, options: ReadOptions, hints: Hints) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if adat.is_adat_frame(source):
        return adat.read_frame(source, options)
    if isinstance(source, pd.DataFrame):
        return _read_grid(Request(FrameGrid(source, options), hints))
    if h5ad.is_anndata(source):
        return h5ad.read(source, options.quantity)
    if not isinstance(source, str | os.PathLike):
        return arrays.read(source, transpose=options.orientation == "columns")
    path = Path(source).expanduser()
    with files.naming(source):
        file = files.load(path, options.sheet)
        if file.content.startswith(h5ad.SIGNATURE):
            data = h5ad.read_file(file.content, options.quantity)
        else:
            data = _read_grid_file(open_grids(file, options.sheet, options), hints, path)
    data = replace(data, sources=({"file": str(source), "sha256": file.sha256}, *data.sources))
    return _with_study_tables(data, path, options) if data.format == "cbioportal" else data


def read_sample_tables(source: Any, options: ReadOptions) -> tuple[list[SampleTable], list[dict[str, str]]]:
    """The tables in one input (a workbook has several), and its entry for `sources`."""
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "label")
    if isinstance(source, pd.DataFrame):
        return [SampleTable.of_grid("the sample table", FrameGrid(source, options))], []
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The sample table must be a path or a DataFrame, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    with files.naming(source):
        file = files.load(path, options.samples_sheet, "--samples-sheet")
        grids = open_grids(file, options.samples_sheet, options)
        tables = []
        for grid in grids if len(grids) > 1 else ():
            # A cover page is no table, and no reason to refuse the other sheets.
            with suppress(InputError):
                tables.append(_sample_table(f"{path.name} (sheet {grid.name})", grid))
        tables = tables or [_sample_table(path.name, grids[0])]
    return tables, [{"file": str(source), "sha256": file.sha256}]


def _read_grid_file(grids: list[Grid], hints: Hints, path: Path) -> Dataset:
    grid = workbook.data_sheet(grids) if len(grids) > 1 else grids[0]
    data = _read_grid(Request(grid, hints, path))
    return data.noting(f"Read the sheet {grid.name!r}; --sheet names another.") if len(grids) > 1 else data


def _read_grid(request: Request) -> Dataset:
    if mwtab.recognises(request):
        return _read_mwtab(request)
    for known in _FORMATS:
        if known.recognises(request):
            return known.read(request)
    unsupported.refuse_as_data(request)
    return plain.read(request)


def _read_mwtab(request: Request) -> Dataset:
    sources = []

    def open_beside(path: Path) -> Grid:
        with files.naming(path.name):
            file = files.load(path)
            sources.append({"file": str(path), "sha256": file.sha256})
            return open_grids(file, None, request.options)[0]

    data = mwtab.read(request, open_beside)
    return replace(data, sources=tuple(sources))


def _sample_table(name: str, grid: Grid) -> SampleTable:
    request = Request(grid, Hints())
    for known in (geo_series, mwtab):
        if known.recognises(request):
            return known.sample_table(name, request)
    return cls.sample_table(name, grid) if cls.recognises(grid) else SampleTable.of_grid(name, grid)


def _with_study_tables(data: Dataset, matrix: Path, options: ReadOptions) -> Dataset:
    """Join the clinical tables beside a cBioPortal matrix, but for those that the user passes anyway."""
    given = {Path(path).resolve() for path in options.samples if isinstance(path, str | os.PathLike)}
    for path in cbioportal.clinical_files(matrix):
        if path.resolve() not in given:
            tables, sources = read_sample_tables(path, ReadOptions())
            if joined := join_if_matching(data, tables[0]):
                data = replace(joined, sources=(*data.sources, *sources))
    return data
