"""Luminex assays, as xPONENT, INTELLIFLEX and Bio-Plex Manager export them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers import names
from panelwise.readers.assemble import without_control_samples
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import Header, numeric_share
from panelwise.readers.layouts.quantities import Quantity, named_quantity, quantity_note
from panelwise.readers.layouts.vendor import Flag, Vendor
from panelwise.readers.request import Request

# Concentrations, where a standard curve was fitted, and otherwise fluorescence.
_BEST_FIRST = ("result", "median", "netmfi")
_BIO_PLEX_QUANTITY = "fi|fibkgd|obsconc|concinrange"
_MOST_TITLE_ROWS = 6


def _sections(grid: Grid) -> dict[str, range]:
    """The rows of each table, from its header on. xPONENT writes one under another, each for one quantity."""
    titles = [list(filter(None, grid.row(row)))[:2] for row in range(len(grid))]
    marks = [list(map(names.key, title)) for title in titles]
    starts = [row for row, mark in enumerate(marks) if "datatype" in mark]
    stops = [*starts[1:], next((row for row, mark in enumerate(marks) if mark[:1] == ["crc"]), len(grid))]
    sections = {}
    for start, stop in zip(starts, stops, strict=False):
        rows = range(start + 1, stop)
        header = next((row for row in rows[:_MOST_TITLE_ROWS] if "sample" in map(names.key, grid.row(row))), start + 1)
        sections["".join(cell for cell in titles[start] if names.key(cell) != "datatype")] = range(header, stop)
    return sections


def _holds_measurements(grid: Grid, rows: range) -> bool:
    if len(rows) < 2:
        return False
    header = list(map(names.key, grid.row(rows[0])))
    is_of_analytes = "sample" in header and not {"seconds", "dilutionfactor"}.intersection(header)
    return is_of_analytes and any(numeric_share(grid.row(row)[2 : len(header) - 1]) for row in rows[1:])


def _refuse_if_cut_off(grid: Grid) -> None:
    """The tables that were lost may be those of the concentrations, or the list of standards."""
    *_, last = _sections(grid).values()
    if grid.ends_in_newline or last.stop < len(grid) or len(last) < 3:
        return
    if len(grid.cells(last[-1])) < min(len(grid.cells(row)) for row in last[:-1]):
        raise InputError("This Luminex export ends in the middle of a line. The file seems cut off.")


def _locate(request: Request) -> Header:
    grid = request.grid
    sections = {name: rows for name, rows in _sections(grid).items() if _holds_measurements(grid, rows)}
    if not sections:
        raise InputError("This Luminex export has no table of results. The file seems cut off.")
    _refuse_if_cut_off(grid)
    offered = list(sections)
    best = next((name for key in _BEST_FIRST for name in offered if names.key(name) == key), offered[0])
    chosen = offered[named_quantity(request.options.quantity, offered)] if request.options.quantity else best
    rows = sections[chosen]
    if rows.stop == len(grid) and len(rows) < len(sections[offered[0]]) and not chosen.startswith("Avg"):
        raise InputError(f"Its table {chosen!r} has fewer wells than {offered[0]!r}. The file seems cut off.")
    return Header(grid.row(rows[0]), rows[0], notes=(quantity_note(chosen, offered),), stop=rows.stop)


def _with_plate_and_without_reagents(data: Dataset, request: Request) -> Dataset:
    grid = request.grid
    if (row := grid.locate("Batch")) is not None:
        data = replace(data, samples=data.samples.assign(Batch=" ".join(grid.row(row)[1:2])))
    # Standards and controls may have any name, but their concentrations are listed.
    kinds = {
        grid.first_cell(row): "control" if "control" in name.casefold() else "standard"
        for name, rows in _sections(grid).items()
        if "expected" in name.casefold() and names.key(grid.first_cell(rows.start - 1 + bool(rows))) == "reagent"
        for row in rows[1:]
    }
    listed = np.array([kinds.get(sample, "") for sample in data.samples.index], dtype=object)
    return without_control_samples(data, listed, request.options)


XPONENT = Vendor(
    format="luminex",
    name="Luminex",
    mentions=r"data ?type:|xponent",
    layout="rows",
    kind="linear",
    sample_ids=("Sample",),
    about="location|totalevents|notes",
    control_samples=(
        Flag("blank", r"b|(?:background|blank)[\W_]?\d*"),
        Flag("standard", r"s|(?:standard|std)[\W_]?\d*|(?:(?:s|cp\w*)[ _])?1/\d+"),
    ),
    missing_words=("Invalid",),
    has_replicate_wells=True,
    chooses_own_quantity=True,
    locate=_locate,
    finish=_with_plate_and_without_reagents,
)

_STATISTICS = ("Mean", "Peak", "Count", "%CV", "Standard Deviation")
INTELLIFLEX = replace(
    XPONENT,
    columns=("welllocation", "sampleid", ".+median"),
    mentions="",
    quantities=tuple(
        Quantity(f"* {name}")
        for name in (
            *("Median", "Net Median", "Net Normalized Median", "Net Average Median", "Net Normalized Average Median"),
            *("Average MFI", *_STATISTICS, *(f"Trimmed {name}" for name in _STATISTICS)),
        )
    ),
    sample_ids=("Sample ID",),
    chooses_own_quantity=False,
    locate=None,
    finish=None,
)


def _bio_plex_table(request: Request) -> Header:
    """The analytes are named above the header. A second table may follow, with a row for each well."""
    grid = request.grid
    start, *others = (row for row in range(len(grid)) if {"type", "well"} <= set(map(names.key, grid.row(row))))
    own = grid.row(start)
    above = grid.row(start - 1) if start else []
    above += [""] * (len(own) - len(above))
    columns = names.matching(re.compile(_BIO_PLEX_QUANTITY), map(names.key, own))
    if len({names.key(own[column]) for column in columns}) != 1 or not above[columns[0]]:
        raise InputError("This Bio-Plex export has a table for each analyte. Export it in the Multiple Analyte Layout.")
    header = [re.sub(r"\s\W\d+\W$", "", analyte) or name for name, analyte in zip(own, above, strict=False)]
    legend = (row for row in range(start + 1, len(grid)) if " = " in grid.title(row))
    stop = min([*(row - 1 for row in others), *legend], default=None)
    return Header(header, start, notes=(quantity_note(own[columns[0]], ()),), stop=stop)


def _with_unnamed_wells_by_type(data: Dataset, _: Request) -> Dataset:
    """A well's type is a code such as X1 for a sample or S1 for a standard. Its description is optional."""
    ids, types = data.samples.index, data.column("Type")
    filled = pd.Index(np.where(ids == "", types, ids), dtype=object, name=ids.name)
    return replace(data, samples=data.samples.assign(Type=np.asarray(types)).set_axis(filled))


BIO_PLEX = replace(
    XPONENT,
    name="Bio-Plex Manager",
    columns=("type", "well", _BIO_PLEX_QUANTITY),
    mentions=r"(file name|reader serial number|analyte):.*|.+\s\W\d+\W",
    sheets=("obsconc", "concinrange", "fi", "fibkgd"),
    sample_ids=("Description", "Type"),
    about="well|outlier|dilution",
    control_samples=(Flag("blank", "b", "Type"), Flag("standard", r"e?s\d+", "Type"), Flag("control", r"c\d+", "Type")),
    missing_words=("***",),
    chooses_own_quantity=False,
    locate=_bio_plex_table,
    finish=_with_unnamed_wells_by_type,
)

VENDORS = (XPONENT, INTELLIFLEX, BIO_PLEX)
