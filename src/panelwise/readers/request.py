"""What a format's reader is told."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from panelwise.options.reading import ReadOptions
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import Header, find_header
from panelwise.readers.grids.margins import without_margins
from panelwise.readers.grids.table import Table


@dataclass(frozen=True)
class Hints:
    """Names known from elsewhere, which show where a plain table keeps its ids."""

    sample_ids: frozenset[str] = frozenset()
    feature_ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Request:
    """`all_sheets` opens the whole workbook, for a format that keeps its annotations on other sheets."""

    grid: Grid
    hints: Hints
    path: Path | None = None
    all_sheets: Callable[[], Sequence[Grid]] = tuple

    @property
    def options(self) -> ReadOptions:
        return self.grid.options

    @cached_property
    def header(self) -> Header:
        return find_header(self.grid)

    def table(self, verbatim: Collection[int], names: list[str] | None = None) -> Table:
        """The rows under the header, for a format that is one table."""
        return without_margins(self.grid.table(names or self.header.names, self.header.row + 1, verbatim=verbatim))
