"""A block of a worksheet whose formulas name their columns."""

import math
from collections.abc import Iterable
from typing import Any

from xlsxwriter.utility import quote_sheetname, xl_range_abs, xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from panelwise.report.workbook import as_text


class Formula(str):
    """Only this is written as a formula. It is never built from a user's text, which goes in a cell of its own."""


def write(sheet: Worksheet, row: int, column: int, content: Any, look: Any = None) -> None:
    if isinstance(content, Formula):
        # With no stored result, every program calculates the cell when the file is opened.
        sheet.write_formula(row, column, f"={content}", look, "")
    elif isinstance(content, str) and content:
        sheet.write_string(row, column, as_text(content), look)
    elif content is not None and content != "" and math.isfinite(content):
        sheet.write_number(row, column, float(content), look)
    else:
        sheet.write_blank(row, column, None, look)


class Table:
    """Columns are added from left to right. In a formula, ``{key}`` is that column's cell in the same row."""

    def __init__(self, sheet: Worksheet, top: int, n_rows: int, header_look: Any) -> None:
        self.sheet = sheet
        self.top = top  # the header's row
        self.n_rows = n_rows
        self._header_look = header_look
        self._columns: dict[str, int] = {}

    @property
    def next_top(self) -> int:
        """Where a table below this one starts."""
        return self.top + self.n_rows + 2 if self.n_rows else self.top

    def add(self, key: str, title: str, cells: Formula | Iterable[Any], look: Any = None) -> None:
        """`cells` has one for each row, or is one formula for all."""
        column = self._columns[key] = len(self._columns)
        if self.n_rows:
            self.sheet.set_row(self.top, 30)  # for two lines
            write(self.sheet, self.top, column, title, self._header_look)
        for row, cell in enumerate([cells] * self.n_rows if isinstance(cells, Formula) else cells, self.top + 1):
            if isinstance(cell, Formula):
                cell = Formula(cell.format(**{name: xl_rowcol_to_cell(row, at) for name, at in self._columns.items()}))
            write(self.sheet, row, column, cell, look)

    def place(self, key: str, row: int) -> tuple[int, int]:
        return self.top + 1 + row, self._columns[key]

    def cell(self, key: str, row: int = 0) -> str:
        return self.span(key, row, row + 1)

    def span(self, key: str, start: int = 0, stop: int | None = None, last_key: str | None = None) -> str:
        """The address of some rows of a column, or of several columns up to `last_key`."""
        last = self.place(last_key or key, (self.n_rows if stop is None else stop) - 1)
        return f"{quote_sheetname(self.sheet.name)}!{xl_range_abs(*self.place(key, start), *last)}"
