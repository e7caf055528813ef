"""A DataFrame as a grid, so that it is read by the same rules as a file."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from panelwise.dataset import spell
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers.grids.grid import Block, Grid, number_or_text
from panelwise.readers.grids.table import as_slice

_SMALL_FRAME = 200_000  # cells. Converting so few at once is quicker than asking pandas for row after row


def flat_labels(index: pd.Index) -> list[str]:
    if isinstance(index, pd.MultiIndex):
        return [" ".join(filter(None, map(spell, parts))) for parts in index]
    return list(map(str if isinstance(index, pd.RangeIndex) else spell, index.tolist()))


class FrameGrid(Grid):
    """Row 0 is the header, and column 0 the index."""

    has_known_header = True

    def __init__(self, frame: pd.DataFrame, options: ReadOptions, kind: str = "dataframe", name: str = "") -> None:
        super().__init__(options)
        if frame.empty:
            raise InputError("The table is empty.")
        self.kind = kind
        self.name = name
        self.has_own_index = frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index)
        self._header = [spell(frame.index.name), *flat_labels(frame.columns)]
        self._index, self._frame = np.array(flat_labels(frame.index), dtype=object), pd.DataFrame(frame)

    @classmethod
    def of_file(cls, frame: pd.DataFrame, options: ReadOptions, kind: str, name: str = "") -> Self:
        """As the table would be in a CSV: without row numbers, which could pass for ids or for measurements."""
        if not isinstance(frame.index, pd.RangeIndex) or frame.shape[1] < 2:
            return cls(frame, options, kind, name)
        grid = cls(frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0])), options, kind, name)
        grid.has_own_index = False
        return grid

    def __len__(self) -> int:
        return len(self._frame) + 1

    def cells(self, row: int) -> Sequence[object]:
        if not row:
            return self._header
        is_small = self._frame.size <= _SMALL_FRAME
        own = self._every_cell[row - 1] if is_small else self._frame.iloc[row - 1 : row].to_numpy(object)[0]
        return [self._index[row - 1], *own]

    @cached_property
    def _every_cell(self) -> np.ndarray:
        return self._frame.to_numpy(object)

    def n_numbers(self) -> int:
        return len(self._frame) * sum(dtype.kind in "iuf" for dtype in self._frame.dtypes.tolist())

    def first_cell(self, row: int) -> str:
        return self._index[row - 1] if row else self._header[0]

    @cached_property
    def head(self) -> list[list[str]]:
        """The header is known, and formats are recognised by a row's first cells, so the rest need not be spelled."""
        corner = np.column_stack([self._index[:60], self._frame.iloc[:60, :3].to_numpy(object)])
        return [self._header, *([spell(cell) for cell in row] for row in corner)]

    def _blocks(self, rows: range, width: int, verbatim: Collection[int], decimal: str) -> Iterator[Block]:
        part = slice(rows.start - 1, rows.stop - 1)
        frame = _columns(self._frame.iloc[part], np.arange(width - 1))
        is_numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)
        is_numeric[[column - 1 for column in verbatim if column]] = False
        numbers = _columns(frame, np.flatnonzero(is_numeric)).to_numpy(dtype=float, na_value=np.nan)
        if not (is_finite := ~np.isinf(numbers).any(axis=0)).all():
            numbers, is_numeric[is_numeric] = numbers[:, is_finite], is_finite
        others = np.flatnonzero(~is_numeric)
        cells = np.column_stack([self._index[part], frame.iloc[:, others].astype(object).to_numpy()])
        is_mixed = [pd.api.types.infer_dtype(column, skipna=False) != "string" for column in cells.T]
        cells[:, is_mixed] = np.frompyfunc(number_or_text, 1, 1)(cells[:, is_mixed])
        yield Block(cells, np.append(0, others + 1), numbers)


def _columns(frame: pd.DataFrame, places: np.ndarray) -> pd.DataFrame:
    """Without a copy, if that is all of them."""
    return frame if len(places) >= frame.shape[1] else frame.iloc[:, as_slice(places)]
