"""Delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from itertools import islice
from statistics import median

import numpy as np
from charset_normalizer import from_bytes

from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import limits
from panelwise.readers.grids.grid import Block, Grid

# A smaller table is read before numba has loaded.
_FEWEST_CELLS_FOR_BULK = 2_000_000
_MOST_LINES_IN_A_ROW = 200
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_FREE_TEXT = re.compile(r"#|!(?!Sample_)")
_DECIMALS = re.compile(r"-?\d++[.,]?(\d*)")
_CODE_FENCE = re.compile(r"```\w*\s*")
_QUOTED = re.compile(r'"[^"]*"')

# MaxQuant writes cells longer than the csv module's default limit.
csv.field_size_limit(2**31 - 1)


def decode(content: bytes) -> str:
    # The library ranks the encodings that fit by how much a sample of the text looks like prose, which a table does
    # not: it would turn β into Î². With an empty sample, the first that fits is taken.
    text = str(from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best())
    if "\0" in text:
        if text.count("\0") < text.count("\n") / 2 and text[:200].replace("\0", "").isascii():
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"Line {line:,} holds a NUL character, so the file may be damaged. Export it again.")
        raise InputError("It is not a table in a known format. Save it as CSV (UTF-8) or as an Excel workbook.")
    return text


class TextGrid(Grid):
    def __init__(self, text: str, options: ReadOptions) -> None:
        super().__init__(options)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if len(text) > limits.MAX_LINES:
            limits.check_count(text.count("\n"), limits.MAX_LINES, "lines")
        lines = text.split("\n")
        self.ends_in_newline = not lines[-1]
        _blank_code_fences(lines)
        self.separator = _separator(lines)
        self.usual_decimal = "," if self.separator == ";" else "."
        limits.check_count(max(lines, key=len).count(self.separator) + 1, limits.MAX_COLUMNS, "columns")
        if '"' in text:
            self._join_quoted_lines(lines)
        has_content = re.compile(rf'[^\s"\x1a{self.separator}]').search
        self._line_indices = [index for index, line in enumerate(lines) if has_content(line)]
        self.lines = [lines[index] for index in self._line_indices]
        if not self.lines:
            raise InputError("The file is empty.")

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, row: int) -> list[str]:
        line = self.lines[row]
        if '"' in line or self.separator == " ":
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return line.split(self.separator)

    def first_cell(self, row: int) -> str:
        return self.lines[row].partition(self.separator)[0].strip(' "')

    def place(self, row: int) -> str:
        return f"Line {self._line_indices[row] + 1:,}"

    def _join_quoted_lines(self, lines: list[str]) -> None:
        """Make one line of a row with line breaks inside quotes, and leave blanks for the lines it took."""
        usual = max(median(line.count(self.separator) for line in islice(filter(None, lines), 21)), 1)
        for first, line in enumerate(lines):
            if line.count('"') % 2 and not _FREE_TEXT.match(line):
                taken = self._lines_of_row(lines, first, usual)
                if taken:
                    lines[first : first + len(taken)] = [" ".join(taken)] + [""] * (len(taken) - 1)
                elif self.separator == "\t":
                    # Most programs that write tabs never quote, so this one belongs to free text.
                    lines[first] = line.replace('"', "")
                else:
                    raise InputError(f"Line {first + 1:,} opens a quote that it does not close. Remove or close it.")

    def _lines_of_row(self, lines: list[str], first: int, usual: float) -> list[str]:
        """The lines of the row that starts here, or none if its quote would swallow other rows."""
        rest = (lines[index] for index in range(first, min(first + _MOST_LINES_IN_A_ROW, len(lines))))
        reader = csv.reader(rest, delimiter=self.separator, skipinitialspace=True)
        next(reader)
        taken = lines[first : first + reader.line_num]
        swallows_rows = any(inner.count(self.separator) >= usual for inner in taken[1:-1])
        is_open = len(taken) > 1 and sum(inner.count('"') for inner in taken) % 2
        return [] if swallows_rows or is_open else taken

    def _check_lengths(self, rows: range, width: int, are_full: bool) -> tuple[str, ...]:
        lengths = np.full(len(rows), width)
        if not are_full:
            lengths = np.array([line.count(self.separator) for line in self.lines[rows.start : rows.stop]]) + 1
        for place in np.flatnonzero(lengths != width):
            lengths[place] = len(self.cells(rows[place]))
        for place in np.flatnonzero(lengths > width):
            if (length := len(self.row(rows[place]))) > width:
                raise InputError(
                    f"{self.place(rows[place])} has {length:,} cells, but the header has {width:,}. "
                    f"Put quotes around any cell that holds {self.separator!r}."
                )
        ends_abruptly = lengths[-1] < width and rows.stop == len(self) and not self.ends_in_newline
        if ends_abruptly:
            is_footnote = lengths[-1] == 1 and (" " in self.lines[-1] or not re.search(r"\w", self.lines[-1]))
            is_footnote |= len(lengths) > 2 and lengths[-2] == lengths[-1] < width / 2
            stands_out = (lengths < width).mean() <= 0.5 or (lengths[:-1] > lengths[-1]).all()
            if stands_out and not is_footnote:
                raise InputError(f"The last line has {lengths[-1]:,} of {width:,} cells. The file seems cut off.")
        if rows.stop == len(self) and not self.ends_in_newline and self._last_number_is_cut(rows):
            raise InputError(f"The last number, {self.row(rows[-1])[-1]}, lacks its end. The file seems cut off.")
        short = np.flatnonzero((lengths < width) & (lengths > 1))
        if not len(short):
            return ()
        # An editor that trims blanks at the ends of lines shortens many rows; a lost cell shortens one.
        if len(short) == 1:
            raise InputError(
                f"{self.place(rows[short[0]])} has {lengths[short[0]]:,} cells, but the header has {width:,}. "
                "A cell was lost, or the file is cut off."
            )
        note = f"{len(short):,} lines are shorter than the header; the cells at their ends count as missing."
        return (f"{note} One is the last, so check that the file is not cut off." if ends_abruptly else note,)

    def _last_number_is_cut(self, rows: range) -> bool:
        """Whether the last number has fewer decimals than the rest of a column that is padded with zeros."""
        *others, last = (line.rpartition(self.separator)[2] for line in self.lines[rows.start : rows.stop][-200:])
        numbers = [found[1] for found in map(_DECIMALS.fullmatch, others) if found]
        lengths = {len(decimals) for decimals in numbers}
        is_padded = len(numbers) >= 5 and len(lengths) == 1 and any(decimals.endswith("0") for decimals in numbers)
        found = _DECIMALS.fullmatch(last)
        return is_padded and found is not None and len(found[1]) < min(lengths)

    def _block(self, rows: range, width: int, verbatim: Collection[int], decimal: str) -> Block:
        if self.separator not in (" ", decimal) and len(self) * width >= _FEWEST_CELLS_FOR_BULK:
            from panelwise.readers.grids.bulk import split_block

            if block := split_block(self.lines[rows.start : rows.stop], self.separator, width, verbatim, decimal):
                return block
        return super()._block(rows, width, verbatim, decimal)


def _blank_code_fences(lines: list[str]) -> None:
    """A table that was copied from a chat or a Markdown page has a line of ``` above and below it."""
    for place in (*range(min(len(lines), 3)), *range(-min(len(lines), 3), 0)):
        if _CODE_FENCE.fullmatch(lines[place]):
            lines[place] = ""


def _separator(lines: list[str]) -> str:
    """The character that splits most lines into the same number of cells."""
    sampled = [line for line in lines[:5] + lines[5 :: len(lines) // 12 + 1] if line.strip()]
    sampled = [line for line in sampled if not line.startswith(("#", "!", "^"))] or sampled
    sampled = [_QUOTED.sub("", line) for line in sampled]

    @cache
    def lines_by_count(separator: str) -> Counter[int]:
        return Counter(line.count(separator) for line in sampled if separator in line)

    def splits_a_table(separator: str) -> bool:
        """In a short export, the lines of settings and legends may outnumber its rows."""
        return any(count > 1 and n >= max(3, len(sampled) / 4) for count, n in lines_by_count(separator).items())

    if 2 * lines_by_count("\t").total() >= len(sampled) or splits_a_table("\t"):
        return "\t"

    def agreement(separator: str) -> float:
        counts = lines_by_count(separator)
        return (counts.total() + max(counts.values(), default=0)) / (2 * len(sampled))

    def fits_header(separator: str) -> bool:
        """QIIME's header starts with #, and its lineages have semicolons."""
        return any(line.startswith("#") and line.count(separator) == sampled[0].count(separator) for line in lines[:5])

    best = max(
        "\t;,|", key=lambda separator: (agreement(separator) + splits_a_table(separator) / 4, fits_header(separator))
    )
    # R's write.table separates by spaces, and its header is one cell short.
    return " " if agreement(best) < 0.4 and agreement(" ") > 0.6 and not splits_a_table(best) else best
