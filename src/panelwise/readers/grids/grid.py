"""What all grids share: looking at single rows, and parsing a range of rows into a Table."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from panelwise.dataset import spell
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import limits
from panelwise.readers.grids.numbers import decimal_mark, parse_numbers
from panelwise.readers.grids.table import Table, as_slice, word_list

_BLOCK_CELLS = 200_000
_PROBE_CELLS = 20_000


@dataclass(frozen=True)
class Block:
    """Some rows: the `cells` of these `columns` as they are stored, and the other columns as `numbers` already."""

    cells: np.ndarray
    columns: np.ndarray
    numbers: np.ndarray | None = None


def number_or_text(cell: object) -> object:
    """TRUE and FALSE are levels, and dates are text; pandas would make numbers of both."""
    return cell if type(cell) in (str, float, int) else spell(cell)


class Grid(ABC):
    """Rows of cells, without the empty rows."""

    kind = "table"
    name = ""
    usual_decimal = "."
    has_known_header = False
    ends_in_newline = True

    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def cells(self, row: int) -> Sequence[object]:
        """One row as it is stored."""

    def n_numbers(self) -> int:
        """How many cells are stored as numbers."""
        return sum(not isinstance(cell, str) for row in range(len(self)) for cell in self.cells(row))

    def place(self, row: int) -> str:
        """The row, as the user would look it up."""
        return f"Row {row + 1:,}"

    def row(self, row: int) -> list[str]:
        """One row as text, without the blanks at its end."""
        texts = _spelled(list(self.cells(row)), ".")
        while texts and not texts[-1]:
            texts.pop()
        return texts

    def first_cell(self, row: int) -> str:
        return spell(self.cells(row)[0])

    def title(self, row: int) -> str:
        """The first cell that holds something."""
        return next(filter(None, map(spell, self.cells(row))), "")

    def locate(self, first_cell: str, start: int = 0) -> int | None:
        """The next row that starts with this cell, in any case."""
        wanted = first_cell.casefold()
        return next((row for row in range(start, len(self)) if self.first_cell(row).casefold() == wanted), None)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, which formats are recognised by; fewer where they are long, or only their first cells."""
        rows, n_cells = [], 0
        for row in range(min(len(self), 60)):
            rows.append(self.row(row))
            n_cells += len(rows[-1])
            if n_cells > 5 * _PROBE_CELLS and sum(len(cells) > 100 for cells in rows) >= 3:
                break
        return rows

    def table(self, header: list[str], start: int, stop: int | None = None, verbatim: Collection[int] = ()) -> Table:
        """Parse the rows from start to stop, keeping the verbatim columns as text."""
        rows, width = range(start, len(self) if stop is None else stop), len(header)
        if not rows:
            raise InputError("It has a header but no rows of data.")
        limits.check_shape(len(rows), width)
        decimal = self.decimal(rows)
        numbers = np.empty((len(rows), width), order="F")
        texts = {column: np.empty(len(rows), dtype=object) for column in verbatim}
        words, done, are_full = [word_list()], 0, True
        for block in self._blocks(rows, width, verbatim, decimal):
            part = slice(done, done + len(block.cells))
            are_full &= block.numbers is not None
            if block.numbers is not None:
                numbers[part, as_slice(np.delete(np.arange(width), block.columns))] = block.numbers
            is_verbatim = np.isin(block.columns, list(verbatim))
            for place in np.flatnonzero(is_verbatim).tolist():
                texts[block.columns[place]][part] = _spelled(block.cells[:, place].tolist(), decimal)
            if len(parsed := block.columns[~is_verbatim]):
                values, places, unread = parse_numbers(block.cells[:, ~is_verbatim].ravel(), decimal)
                numbers[part, as_slice(parsed)] = values.reshape(len(block.cells), -1)
                words.append(word_list(done + places // len(parsed), parsed[places % len(parsed)], unread))
            done = part.stop
        numbers[:, list(verbatim)] = np.nan
        return Table(
            header,
            numbers,
            pd.concat(words, ignore_index=True),
            texts,
            decimal,
            frozenset(spell(word).casefold() for word in self.options.missing),
            self._check_lengths(rows, width, are_full),
        )

    def decimal(self, rows: range) -> str:
        if self.options.decimal != "auto":
            return "." if self.options.decimal == "point" else ","
        n_rows = _PROBE_CELLS // len(self.cells(rows[0])) + 2
        probed = (self.cells(row) for row in rows[:: len(rows) // n_rows + 1])
        # The first cell is often an id, and one like 1.10 says nothing of how numbers are written.
        cells = [row[len(row) > 1 :: len(row) // _PROBE_CELLS + 1] for row in probed]
        return decimal_mark(cells, self.usual_decimal)

    def _check_lengths(self, rows: range, width: int, are_full: bool) -> tuple[str, ...]:
        """Refuse rows of the wrong length, which only text can have. `are_full` says that none is short."""
        return ()

    def _blocks(self, rows: range, width: int, verbatim: Collection[int], decimal: str) -> Iterator[Block]:
        step = _BLOCK_CELLS // width + 1
        for start in range(0, len(rows), step):
            yield self._block(rows[start : start + step], width, verbatim, decimal)

    def _block(self, rows: range, width: int, verbatim: Collection[int], decimal: str) -> Block:
        block = np.full((len(rows), width), "", dtype=object)
        for place, row in enumerate(rows):
            cells = self.cells(row)[:width]
            block[place, : len(cells)] = cells
        return Block(block, np.arange(width))


def _composed(texts: list[str]) -> list[str]:
    """macOS stores an accent apart from its letter, which would make one id two."""
    return texts if "".join(texts).isascii() else [normalize("NFC", text) for text in texts]


def _spelled(cells: list[Any], decimal: str) -> list[str]:
    """A sheet may mix stored numbers with typed ones; as text, all must have the same mark."""
    if {str}.issuperset(map(type, cells)):
        return _composed(list(map(str.strip, cells)))
    return _composed([cell.strip() if isinstance(cell, str) else spell(cell).replace(".", decimal) for cell in cells])
