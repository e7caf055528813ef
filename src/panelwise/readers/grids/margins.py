"""The totals and footnotes that people add below a table, and the remarks within it."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np

from panelwise.errors import listing
from panelwise.readers.grids.numbers import means_missing
from panelwise.readers.grids.table import Table

SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average|median|sd|std?\.? ?dev\.?", re.IGNORECASE)


def without_margins(table: Table) -> Table:
    first = table.text(0)
    others = [cells for column, cells in table.verbatim.items() if column]
    worded = set(table.unread_words()["row"])

    def is_bare(row: int) -> bool:
        is_blank = all(means_missing(cells[row]) for cells in others)
        return is_blank and row not in worded and np.isnan(table.numbers[row]).all()

    end = len(table)
    while end > 1 and table.numbers.shape[1] > 1:
        is_footnote = " " in first[end - 1] and is_bare(end - 1)
        if not (is_footnote or SUMMARY.fullmatch(first[end - 1])):
            break
        end -= 1
    remarks = [row for row, cell in enumerate(first[:end]) if cell[:1] in "#-=`" and is_bare(row)]
    # Some programs put each sample's mean and spread above the features.
    n_leading = len(list(takewhile(SUMMARY.fullmatch, first[:end])))
    margins = [*range(n_leading if n_leading > 1 else 0), *remarks, *range(end, len(table))]
    margins = sorted({*margins, *_rows_beside_the_table(table)})
    if not margins or len(margins) == len(table):
        return table
    note = f"Left out as totals or remarks: the rows {listing(first[row][:40] or '(no name)' for row in margins)}."
    return replace(table.take_rows(np.delete(np.arange(len(table)), margins)), notes=(*table.notes, note))


def _rows_beside_the_table(table: Table) -> list[int]:
    """The rows that hold only a remark or a sum to the right of the last named column."""
    width = max((column + 1 for column, name in enumerate(table.header) if name), default=0)
    if not 1 < width < len(table.header):
        return []
    is_empty = np.isnan(table.numbers[:, :width]).all(axis=1)
    is_empty[table.words["row"][table.words["column"] < width]] = False
    for column, cells in table.verbatim.items():
        is_empty &= (cells == "") | (column >= width)
    return np.flatnonzero(is_empty).tolist()
