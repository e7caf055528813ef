"""From a path or a Python object to a Dataset or to sample tables, by recognising the content."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import files
from panelwise.readers.assemble import with_ids_from
from panelwise.readers.clinical.sample_tables import SampleTable, join_if_matching
from panelwise.readers.formats import (
    adat,
    arrays,
    cbioportal,
    cls,
    gct,
    geo_gds,
    geo_series,
    h5ad,
    mwtab,
    olink,
    olink_layouts,
    plain,
    unsupported,
)
from panelwise.readers.grids import workbook
from panelwise.readers.grids.frame import FrameGrid
from panelwise.readers.grids.grid import Grid
from panelwise.readers.inapplicable import InapplicableOption, refuse_options
from panelwise.readers.layouts.quantities import only_one_quantity
from panelwise.readers.opening import open_grids
from panelwise.readers.orientation import Orientation, check_orientation
from panelwise.readers.request import Hints, Request
from panelwise.readers.vendors.recognition import left_to_right, recognise, vendors_sheet
from panelwise.spelling import option

# The formats that have a specification, and where each keeps its samples.
_FORMATS: dict[ModuleType, Orientation] = {
    adat: "rows",
    gct: "columns",
    geo_series: "columns",
    geo_gds: "columns",
    olink: "rows",
    cbioportal: "columns",
}


def read_data(source: Any, options: ReadOptions, hints: Hints) -> Dataset:
    if not isinstance(source, str | os.PathLike):
        refuse_options(options, "the data is not a workbook", "sheet")
        return _read_object(source, options, hints)
    path = Path(source).expanduser()
    with files.naming(source):
        file = files.load(path, options.sheet)
        if file.content.startswith(h5ad.SIGNATURE):
            refuse_options(options, "this is an AnnData", "decimal", *["sheet"] * (not file.was_named))
            check_orientation(options, "rows")
            data = _with_asked_ids(h5ad.read_file(file.content, options.quantity, file.stored_at), options)
        else:
            data = _read_grid_file(file, options, hints, path)
    data = replace(data, sources=({"file": str(source), "sha256": file.sha256}, *data.sources))
    return _with_study_tables(data, path, options) if data.format == "cbioportal" else data


def _read_object(source: Any, options: ReadOptions, hints: Hints) -> Dataset:
    if isinstance(source, Dataset):
        refuse_options(options, "the data has been read already", "quantity", "orientation", "decimal")
        data = source
    elif adat.is_adat_frame(source):
        refuse_options(options, "this is an ADAT", "quantity", "decimal")
        check_orientation(options, "rows")
        data = adat.read_frame(source, options)
    elif isinstance(source, pd.DataFrame):
        return _read_grid(Request(FrameGrid(source, options), hints))
    elif h5ad.is_anndata(source):
        refuse_options(options, "this is an AnnData", "decimal")
        check_orientation(options, "rows")
        data = h5ad.read(source, options.quantity)
    else:
        refuse_options(options, "this is an array of numbers", "quantity", "decimal")
        data = arrays.read(source, transpose=options.orientation == "columns")
    return _with_asked_ids(data, options)


def _with_asked_ids(data: Dataset, options: ReadOptions) -> Dataset:
    return with_ids_from(data, options.id_column) if options.id_column else data


def read_sample_tables(source: Any, options: ReadOptions) -> tuple[list[SampleTable], list[dict[str, str]]]:
    """The tables in one input (a workbook has several), and its entry for `sources`."""
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "label")
    if isinstance(source, pd.DataFrame):
        refuse_options(options, "the sample table is not a workbook", "samples_sheet")
        return [SampleTable.of_grid("the sample table", FrameGrid(source, options))], []
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The sample table must be a path or a DataFrame, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    with files.naming(source):
        file = files.load(path, options.samples_sheet, "samples_sheet")
        try:
            grids = open_grids(file, options.samples_sheet, options)
        except InapplicableOption as error:
            raise InapplicableOption("samples_sheet", str(error)) from None
        tables = []
        for grid in grids if len(grids) > 1 else ():
            # A cover page is no table, and no reason to refuse the other sheets.
            with suppress(InputError):
                tables.append(_sample_table(f"{path.name} (sheet {grid.name})", grid))
        tables = tables or [_sample_table(path.name, grids[0])]
    return tables, [{"file": str(source), "sha256": file.sha256}]


def _read_grid_file(file: files.File, options: ReadOptions, hints: Hints, path: Path) -> Dataset:
    grids = open_grids(file, options.sheet, options)
    grid = (vendors_sheet(grids) or workbook.data_sheet(grids)) if len(grids) > 1 else grids[0]

    def all_sheets() -> list[Grid]:
        return open_grids(file, None, options) if options.sheet and grid.kind == "excel" else grids

    data = _read_grid(Request(grid, hints, path, all_sheets))
    return data.noting(f"Read the sheet {grid.name!r}; {option('sheet')} names another.") if len(grids) > 1 else data


def _read_grid(request: Request) -> Dataset:
    options = request.options
    if mwtab.recognises(request):
        check_orientation(options, "columns")
        return _with_asked_ids(_read_mwtab(request), options)
    for known, orientation in _FORMATS.items():
        if known.recognises(request):
            if options.quantity and not (known is olink and olink_layouts.is_long(request)):
                raise only_one_quantity()
            check_orientation(options, orientation)
            return _with_asked_ids(known.read(request), options)
    unsupported.refuse_as_data(request)
    vendor, header_row = recognise(request.grid)
    return plain.read(left_to_right(request, vendor, header_row), vendor, header_row)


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
