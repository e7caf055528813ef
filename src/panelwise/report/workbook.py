"""All the tables in one Excel file."""

import io
import math
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from panelwise.analyses.common.record import Record

_MOST_CELLS = 50_000
_NOT_FOR_READING = ("features", "fingerprints_at_home", "outcomes_at_home")


def workbook(record: Record) -> bytes:
    summary = record.summary
    content = io.BytesIO()
    tables = {name: table for name, table in record.tables.items() if name not in _NOT_FOR_READING and len(table)}
    about = [("verdict", summary.verdict), *(("warning", text) for text in summary.warnings)]
    about += [("note", text) for text in summary.notes]
    about += [("left out", f"{name} is large; see {name}.csv") for name in tables if tables[name].size > _MOST_CELLS]
    about += [("command", summary.command_line)]
    sheets = {"summary": pd.DataFrame(about, columns=["item", "text"])} | tables
    with Workbook(content, {"in_memory": True}) as book:
        header = book.add_format({"bold": True, "bottom": 1, "bg_color": "#e8eef4"})
        for name, table in sheets.items():
            if table.size <= _MOST_CELLS:
                _fill(book.add_worksheet(name), table, header)
        book.worksheets()[0].set_column(1, 1, 120, book.add_format({"text_wrap": True}))
    return content.getvalue()


def as_text(cell: object) -> str:
    """XlsxWriter would take text between <r> and </r> for its own markup."""
    return f"{cell} " if str(cell).endswith("</r>") else str(cell)


def _fill(sheet: Worksheet, table: pd.DataFrame, header: Any) -> None:
    """Each cell is written by its type, so that no name can turn into a formula or a link."""
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(table.items()):
        sheet.write_string(0, column, as_text(name), header)
        longest = max(len(str(name)), 9)
        for row, cell in enumerate(values.astype(object).where(values.notna(), None).tolist(), 1):
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None and cell != "":
                sheet.write_string(row, column, text := as_text(cell))
                longest = max(longest, len(text))
        sheet.set_column(column, column, min(longest, 50) + 2)
