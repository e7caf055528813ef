"""A table in any of the layouts, as a vendor describes it or as its own names and values show."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset, spell
from panelwise.errors import InputError, listing
from panelwise.readers import names
from panelwise.readers.assemble import control_probes
from panelwise.readers.grids.header import Header, numeric_share
from panelwise.readers.grids.margins import without_margins
from panelwise.readers.grids.numbers import looks_numeric, means_missing
from panelwise.readers.grids.table import Table, find_column
from panelwise.readers.layouts import edges, long_table, sample_columns, sample_rows
from panelwise.readers.layouts.blocks import blocks_of
from panelwise.readers.layouts.finishing import finish
from panelwise.readers.layouts.vendor import UNKNOWN, Reading, Vendor
from panelwise.readers.orientation import check_orientation, orient
from panelwise.readers.request import Request
from panelwise.readers.two_levels import is_call
from panelwise.spelling import option

_CORNER = names.either(names.FEATURE_ID, names.CLINICAL, names.DESCRIPTION)


def read(request: Request, vendor: Vendor = UNKNOWN, header_row: int | None = None) -> Dataset:
    """`header_row` is the one by which the vendor was recognised."""
    header = vendor.locate(request) if vendor.locate else edges.header_of(request, header_row, vendor.ids_are_above)
    if not vendor.layout:
        _refuse_other_content(request, header)
    table = _parsed(request, header, vendor)
    reading, guessed = _by_layout(table, header, request, vendor)
    data = finish(reading, request, vendor)
    if len(ids := data.features.index) and vendor.layout in (None, "rows"):
        data = data.noting(f"Taken as features: {listing(ids, 4)}" + f", up to {ids[-1]!r}" * (len(ids) > 4) + ".")
    may_have_probes = not request.options.keep_controls and "AFFX" in "".join(ids.tolist())
    if may_have_probes and (is_probe := control_probes(data) != "").any():
        note = (
            f"{is_probe.sum():,} features are AFFX control probes, and are never selected; "
            f"{option('keep_controls', True)} allows them."
        )
        data = replace(data, features=data.features.assign(control=is_probe)).noting(note)
    return replace(data, notes=(*header.notes, *guessed, *data.notes))


def _by_layout(table: Table, header: Header, request: Request, vendor: Vendor) -> tuple[Reading, list[str]]:
    if vendor.layout == "long":
        return long_table.read(table, request, vendor), []
    if vendor.layout:
        orientation, guessed = vendor.layout, list[str]()
        check_orientation(request.options, orientation)
    else:
        has_calls = (is_call(table.text(column)[-50:]) for column in range(len(header.names)))
        if not request.hints.feature_ids and table.is_text.all() and not any(has_calls):
            raise InputError(f"It holds no numbers. If it describes the samples, pass it with {option('samples')}.")
        if keys := long_table.find_keys(table, request):
            return long_table.read(table, request, vendor, keys), []
        orientation, guessed = orient(table, header, request)
    layout = sample_rows if orientation == "rows" else sample_columns
    return layout.read(table, header, request, vendor), guessed


def _parsed(request: Request, header: Header, vendor: Vendor) -> Table:
    """The rows under the header. Ids and other text are kept as written, so that 001 stays 001."""
    every = range(len(header.names))
    if vendor.layout == "long":
        values = list(long_table.value_columns(header.names, vendor))
    else:
        values = [column for block in blocks_of(header.names, every, vendor.quantities) for column in block.columns]
    if values:
        verbatim = set(every).difference(values)
    else:
        verbatim = {0, *names.matching(names.ANY_ID, header.names[:500]), *_text_columns(request, header)}
        verbatim |= vendor.annotation_columns(header)
        if len(header.names) <= long_table.MOST_COLUMNS:
            verbatim.update(names.matching(long_table.NAMES_A_FEATURE, header.names[:4]))
        if (named := request.options.id_column) and not header.rows_above:
            verbatim.add(find_column(header.names, named, "id_column"))
    table = request.grid.table(header.names, header.row + 1, header.stop, verbatim)
    if vendor.missing_words:
        table = replace(table, missing_words=table.missing_words.union(map(str.casefold, vendor.missing_words)))
    return without_margins(table)


def _text_columns(request: Request, header: Header) -> list[int]:
    """The early columns whose last cells are text. Not parsing them as numbers saves time."""
    grid = request.grid
    stop = header.stop or len(grid)
    last_rows = [list(map(spell, grid.cells(row)[:50])) for row in range(max(header.row + 1, stop - 3), stop)]
    return [
        column
        for column, cells in enumerate(zip(header.names, *last_rows, strict=False))
        if not any(looks_numeric(cell) or means_missing(cell) for cell in cells[1:])
    ]


def _refuse_other_content(request: Request, header: Header) -> None:
    if request.grid.has_known_header:
        return
    if len(header.names) < 2 and not request.hints.feature_ids.intersection(header.names):
        raise InputError("It is not a table: no tab, comma or semicolon separates columns.")
    corner, others = header.names[0], list(filter(None, header.names[1:]))
    is_named = not corner or names.is_id(corner) or _CORNER.fullmatch(corner) or header.n_edge_columns
    is_numbering = all(map(str.isdecimal, others)) and (np.diff(np.array(others, dtype=float)) > 0).all()
    is_known = request.hints.sample_ids.intersection(others) or request.hints.feature_ids.intersection(others)
    if (
        numeric_share(others) > 0.5
        and not (is_named or is_numbering or is_known)
        and request.options.orientation == "auto"
    ):
        raise InputError(
            f"{request.grid.place(header.row)} holds numbers, not names. Name each column in a header, or confirm "
            f"that this is one with {option('orientation')}."
        )
