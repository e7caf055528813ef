"""The fast way through a large text table, most of whose columns are plain numbers.

pandas.read_csv is not used, since it silently pads short rows and is slow on wide tables. Cells that are not plain
numbers are handed to the ordinary parser.
"""

import csv
from collections.abc import Collection

import numpy as np

from panelwise.kernels._jit import jit
from panelwise.readers.grids.grid import Block
from panelwise.readers.grids.numbers import PLAIN_GAPS
from panelwise.readers.grids.table import as_slice

_NEWLINE, _QUOTE, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _LOWER_E, _UPPER_E = b'\n" +-09eE'
_GAPS = np.array([int.from_bytes(gap.encode()) for gap in PLAIN_GAPS])
_POWERS = np.array([float(f"1e{power}") for power in range(281)])


def split_block(lines: list[str], separator: str, width: int, verbatim: Collection[int], decimal: str) -> Block | None:
    """The lines as a block, or None if one of them has not `width` cells."""
    text = "\n".join([*lines, ""])
    content = text.encode()
    numbers = np.empty((len(lines), width))
    starts = np.zeros(numbers.size + 1, dtype=np.int64)
    is_plain = np.ones(width, dtype=bool)
    is_plain[list(verbatim)] = False
    if not _scan(np.frombuffer(content, np.uint8), ord(separator), ord(decimal), numbers, starts, is_plain):
        return None
    others = np.flatnonzero(~is_plain)
    cells = np.empty((len(lines), len(others)), dtype=object)
    for place, column in enumerate(others):
        spans = zip(starts[column:-1:width].tolist(), starts[column + 1 :: width].tolist(), strict=True)
        if text.isascii():
            texts = [text[start : following - 1] for start, following in spans]
        else:
            texts = [content[start : following - 1].decode() for start, following in spans]
        if '"' in "".join(texts):
            texts = ["".join(row) for row in csv.reader(texts, delimiter=separator, skipinitialspace=True)]
        cells[:, place] = texts
    return Block(cells, others, numbers[:, as_slice(np.flatnonzero(is_plain))])


@jit
def _scan(
    text: np.ndarray, separator: int, decimal: int, numbers: np.ndarray, starts: np.ndarray, is_plain: np.ndarray
) -> bool:
    """Fill in each cell's number and start, and unmark the columns that hold more than numbers and gaps."""
    n_rows, width = numbers.shape
    at = 0
    for row in range(n_rows):
        for column in range(width):
            start = at
            numbers[row, column], at = _number(text, start, decimal)
            if at == start or (text[at] != separator and text[at] != _NEWLINE):
                numbers[row, column], at = np.nan, _cell_end(text, start, separator)
                if at < 0:
                    return False
                is_plain[column] &= _is_gap(text, start, at)
            if (text[at] == _NEWLINE) != (column == width - 1):
                return False
            at += 1
            starts[row * width + column + 1] = at
    return True


@jit
def _number(text: np.ndarray, start: int, decimal: int) -> tuple[float, int]:
    """The number that starts here and where it ends, which is `start` if there is none."""
    at = start + (text[start] == _MINUS)
    digits, power, n_digits, after_mark = 0, 0, 0, 0
    while True:
        if _ZERO <= text[at] <= _NINE:
            if digits < 10**17:
                digits, power = 10 * digits + (text[at] - _ZERO), power - after_mark
            else:
                power += 1 - after_mark
            n_digits += 1
        elif text[at] == decimal and not after_mark:
            after_mark = 1
        else:
            break
        at += 1
    if text[at] == _LOWER_E or text[at] == _UPPER_E:
        sign = -1 if text[at + 1] == _MINUS else 1
        first = at = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        exponent = 0
        while _ZERO <= text[at] <= _NINE and at < first + 3:
            exponent, at = 10 * exponent + (text[at] - _ZERO), at + 1
        power = power + sign * exponent if at > first else len(_POWERS)
    if not n_digits or abs(power) >= len(_POWERS):
        return np.nan, start
    value = digits / _POWERS[-power] if power < 0 else digits * _POWERS[power]
    return -value if text[start] == _MINUS else value, at


@jit
def _cell_end(text: np.ndarray, at: int, separator: int) -> int:
    """Where the cell ends, or -1 if its quote stays open."""
    while text[at] == _SPACE:
        at += 1
    # As for the csv module, a quote counts only at the start of a cell, or doubled inside one.
    while text[at] == _QUOTE:
        at += 1
        while text[at] != _QUOTE:
            if text[at] == _NEWLINE:
                return -1
            at += 1
        at += 1
    while text[at] != separator and text[at] != _NEWLINE:
        at += 1
    return at


@jit
def _is_gap(text: np.ndarray, start: int, end: int) -> bool:
    packed = 0
    for at in range(start, min(end, start + 7)):
        packed = 256 * packed + text[at]
    return packed in _GAPS
