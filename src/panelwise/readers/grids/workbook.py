"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Sequence

import numpy as np
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from panelwise.dataset import spell
from panelwise.errors import InputError, listing, suggestion
from panelwise.options.reading import ReadOptions
from panelwise.readers.files import ZIP, parsing
from panelwise.readers.grids.grid import Grid, number_or_text
from panelwise.readers.inapplicable import InapplicableOption
from panelwise.spelling import option

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")


class SheetGrid(Grid):
    kind = "excel"

    def __init__(self, name: str, rows: list[list], options: ReadOptions) -> None:
        super().__init__(options)
        self.name = name
        self._rows = [
            row if {str, float, int}.issuperset(map(type, row)) else list(map(number_or_text, row))
            for row in rows
            if any(map(spell, row))
        ]

    def __len__(self) -> int:
        return len(self._rows)

    def cells(self, row: int) -> Sequence[object]:
        return self._rows[row]


def mirrored(grid: Grid) -> SheetGrid:
    """The same cells with the columns in reverse order."""
    rows = [list(grid.cells(row)) for row in range(len(grid))]
    width = max(map(len, rows))
    result = SheetGrid(grid.name, [[""] * (width - len(row)) + row[::-1] for row in rows], grid.options)
    result.kind, result.usual_decimal = grid.kind, grid.usual_decimal
    return result


def read_sheets(content: bytes, wanted: str | None, options: ReadOptions) -> list[SheetGrid]:
    """The sheet of that name, or else every visible sheet that holds something."""
    with parsing("a workbook"), CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        hidden = [sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible]
        names = [name for name in named_sheets(book.sheet_names, wanted) if wanted or name not in hidden]
        has_merged = _may_have_merged_cells(content)
        sheets = [SheetGrid(name, _rows(book, name, has_merged), options) for name in names]
    if wanted is not None and not any(sheets):
        raise InputError(f"The sheet {wanted!r} is empty.")
    if not any(sheets):
        raise InputError("The workbook is empty" + (f", but for {listing(hidden)}. Unhide that." if hidden else "."))
    return [sheet for sheet in sheets if sheet]


def named_sheets(names: list[str], wanted: str | None) -> list[str]:
    """The one that the user named, or else all."""
    if wanted is None:
        return names
    for spelling in (str, str.casefold):
        if found := [name for name in names if spelling(name.strip()) == spelling(wanted.strip())]:
            return found[:1]
    hint = suggestion(wanted, names) or f" The sheets are {listing(names, 10)}."
    raise InapplicableOption("sheet", f"There is no sheet {wanted!r}.{hint}")


def _may_have_merged_cells(content: bytes) -> bool:
    """The library parses a sheet twice to find them, and cannot in ODS. A search of the XML is much faster."""
    if not content.startswith(ZIP):
        return True
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        return any(name.endswith(".bin") or b"mergeCell" in archive.read(name) for name in parts)


def _rows(book: CalamineWorkbook, name: str, has_merged: bool) -> list[list]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merged)
    rows = sheet.to_python()
    if rows and has_merged and sheet.merged_cell_ranges:
        _fill_merged_cells(rows, np.array(sheet.merged_cell_ranges) - sheet.start)
    return rows


def _fill_merged_cells(rows: list[list], corners: np.ndarray) -> None:
    """Give a merged cell's value to each cell under it. A title or footnote, alone in its row, stays one cell."""
    n_filled = [len(row) - row.count("") for row in rows]
    for (top, left), (bottom, right) in corners.tolist():
        if not (0 <= top < len(rows) and 0 <= left < len(rows[top])):
            continue
        value = rows[top][left]
        # A number that is spread over several columns is still one measurement.
        is_heading = isinstance(value, str) and n_filled[top] > 1
        columns = range(left, min(right + 1, len(rows[top])) if is_heading else left + 1)
        for row in range(top, min(bottom + 1, len(rows))):
            for column in columns if n_filled[row] else ():
                rows[row][column] = value


def data_sheet(sheets: list[Grid]) -> Grid:
    """The sheet of measurements: one with far more numbers than a cover page or a clinical sheet."""
    largest, *others = sorted(sheets, key=lambda sheet: -sheet.n_numbers())
    if others and largest.n_numbers() <= 4 * others[0].n_numbers():
        raise InputError(
            f"It has the sheets {listing((s.name for s in sheets), 10)}. Name the data's with {option('sheet')}."
        )
    return largest
