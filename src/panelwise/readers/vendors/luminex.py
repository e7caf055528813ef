"""Luminex xPONENT, which writes one table under another, each for one quantity."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers import names
from panelwise.readers.assemble import without_control_samples
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import Header, numeric_share
from panelwise.readers.layouts.quantities import named_quantity, quantity_note
from panelwise.readers.layouts.vendor import Flag, Vendor
from panelwise.readers.request import Request

# Concentrations, where a standard curve was fitted, and otherwise fluorescence.
_BEST_FIRST = ("result", "median", "netmfi")


def _sections(grid: Grid) -> dict[str, range]:
    """The rows of each table, from its header on."""
    marks = [names.key(grid.first_cell(row)) for row in range(len(grid))]
    starts = [row for row, mark in enumerate(marks) if mark == "datatype"]
    stops = [*starts[1:], marks.index("crc") if "crc" in marks else len(grid)]
    return {" ".join(grid.row(start)[1:2]): range(start + 1, stop) for start, stop in zip(starts, stops, strict=True)}


def _holds_measurements(grid: Grid, rows: range) -> bool:
    if len(rows) < 2:
        return False
    header = list(map(names.key, grid.row(rows[0])))
    is_of_analytes = "sample" in header[:2] and not {"seconds", "dilutionfactor"}.intersection(header)
    return is_of_analytes and any(numeric_share(grid.row(row)[2 : len(header) - 1]) for row in rows[1:])


def _locate(request: Request) -> Header:
    grid = request.grid
    sections = {name: rows for name, rows in _sections(grid).items() if _holds_measurements(grid, rows)}
    if not sections:
        raise InputError("This Luminex export has no table of results. The file seems cut off.")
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
