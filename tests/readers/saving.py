"""The ways in which rows of cells reach us."""

import csv
import gzip
import io
import re

import xlsxwriter


def as_text(rows, end="\n"):
    return "".join("\t".join(row) + end for row in rows)


def is_decimal(cell):
    return re.fullmatch(r"-?\d+\.\d+", cell)


def through_a_spreadsheet(rows, separator, decimal="."):
    """Padded to the widest row, and quoted only where needed."""
    text, width = io.StringIO(), max(map(len, rows))
    cells = ([cell.replace(".", decimal) if is_decimal(cell) else cell.strip('"') for cell in row] for row in rows)
    csv.writer(text, delimiter=separator).writerows(row + [""] * (width - len(row)) for row in cells)
    return text.getvalue()


def as_workbook(rows):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, [float(cell) if is_decimal(cell) else cell.strip('"') for cell in row])
    return packed.getvalue()


SAVED_AS = {
    "delivered": as_text,
    "windows, gzip": lambda rows: gzip.compress(as_text(rows, "\r\n").encode("utf-8-sig")),
    "padded": lambda rows: through_a_spreadsheet(rows, "\t"),
    "commas": lambda rows: through_a_spreadsheet(rows, ","),
    "european": lambda rows: through_a_spreadsheet(rows, ";", ","),
    "workbook": as_workbook,
}
