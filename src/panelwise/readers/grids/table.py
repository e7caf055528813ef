"""A header over parsed cells: one array of numbers, and the text that was not numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Self

import numpy as np
import pandas as pd

from panelwise.dataset import MISSING_WORDS, Measurements, spell
from panelwise.errors import InputError, listing, suggestion
from panelwise.readers.grids.numbers import IN_BRACKETS, TRAILING_MINUS, means_missing, parse_numbers, read_limits
from panelwise.readers.inapplicable import InapplicableOption
from panelwise.spelling import option

Positions = Sequence[int] | np.ndarray


def as_slice(positions: Positions) -> slice | np.ndarray:
    """A run of neighbours as a slice, so that indexing with it makes no copy."""
    positions = np.asarray(positions, dtype=int)
    if len(positions) and (np.diff(positions) == 1).all():
        return slice(positions[0], positions[-1] + 1)
    return positions


def word_list(rows: Positions = (), columns: Positions = (), texts: Iterable[str] = ()) -> pd.DataFrame:
    return pd.DataFrame(
        {"row": np.asarray(rows, int), "column": np.asarray(columns, int), "text": pd.Series(texts, dtype=object)}
    )


def find_column(header: Sequence[str], name: str, option_name: str) -> int:
    """The position of the column that an option names."""
    for spelling in (str, str.casefold):
        if (wanted := spelling(name.strip())) in (names := [spelling(column) for column in header]):
            return names.index(wanted)
    hint = suggestion(name, header[:20_000]) or f" The columns are {listing(header, 8)}."
    raise InapplicableOption(option_name, f"There is no column {name!r} for {option(option_name)}.{hint}")


@dataclass(frozen=True, eq=False)
class Table:
    """Parsed cells.

    `verbatim` columns are kept as written, so that the id 001 stays 001. The others are in `numbers`, where NaN
    stands for a gap or for a cell in `words` (row, column, text).
    """

    header: list[str]
    numbers: np.ndarray
    words: pd.DataFrame
    verbatim: dict[int, np.ndarray]
    decimal: str = "."
    missing_words: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has, in any case."""
        return next((self._positions[name.casefold()] for name in names if name.casefold() in self._positions), None)

    def text(self, column: int) -> np.ndarray:
        if column in self.verbatim:
            return self.verbatim[column]
        cells = np.array([spell(number) for number in self.numbers[:, column].tolist()], dtype=object)
        words = self.words.iloc[self._words_by_column.get(column, [])]
        cells[words["row"].to_numpy()] = words["text"].to_numpy()
        return cells

    def named_text(self, **names: Sequence[str]) -> dict[str, np.ndarray]:
        """For each keyword, the text of the first of its columns that exists."""
        found = {key: self.find(*candidates) for key, candidates in names.items()}
        return {key: self.text(column) for key, column in found.items() if column is not None}

    def annotation(self, column: int) -> np.ndarray:
        return typed(self.text(column), self.decimal if column in self.verbatim else ".")

    @cached_property
    def is_text(self) -> np.ndarray:
        """For each column, whether it holds more words than numbers."""
        words = self.unread_words()
        # A column of oddly written numbers must be read or refused, not passed over as a description.
        odd_forms = [IN_BRACKETS.pattern, TRAILING_MINUS.pattern]
        if self.decimal == ",":
            odd_forms.append(r"-?[1-9]\d*\.\d+|-?0\.\d+")
        words = words[~words["text"].isin(list(filter(re.compile("|".join(odd_forms)).fullmatch, set(words["text"]))))]
        is_text = self._outnumbered(words["column"], self.numbers)
        for column, cells in self.verbatim.items():
            numbers, _, texts = parse_numbers(cells[:: len(cells) // 1000 + 1], self.decimal)
            is_text[column] = self._are_more_than(texts, np.isfinite(numbers).sum())
        return is_text

    def unread_words(self) -> pd.DataFrame:
        """The words that do not mean missing."""
        texts = self.words["text"]
        return self.words[~texts.isin([word for word in texts.unique() if self._is_missing(word)])]

    def text_rows(self) -> np.ndarray:
        """The rows that hold more words than numbers under the columns of numbers."""
        words = self.unread_words()
        words = words[~self.is_text[words["column"].to_numpy()]]
        return np.flatnonzero(self._outnumbered(words["row"], self.numbers.T))

    def take_rows(self, rows: Positions) -> Self:
        index = as_slice(rows)
        return replace(
            self,
            numbers=self.numbers[index],
            words=_renumbered(self.words, "row", rows),
            verbatim={column: cells[index] for column, cells in self.verbatim.items()},
        )

    def take_numbers(self, columns: Positions) -> Self:
        """These columns, all parsed as numbers."""
        numbers, words = self.numbers[:, as_slice(columns)], [self.words]
        for place in np.flatnonzero(np.isin(columns, list(self.verbatim))).tolist():
            numbers[:, place], rows, texts = parse_numbers(self.verbatim[columns[place]], self.decimal)
            words.append(word_list(rows, np.full(len(rows), columns[place]), texts))
        kept_words = _renumbered(pd.concat(words, ignore_index=True), "column", columns)
        return replace(self, header=[self.header[j] for j in columns], numbers=numbers, words=kept_words, verbatim={})

    def transposed(self, columns: Positions, header: list[str]) -> Self:
        """These columns as rows. `header` names the new columns."""
        part = self.take_numbers(columns)
        words = part.words.rename(columns={"row": "column", "column": "row"})
        return replace(part, header=header, numbers=part.numbers.T, words=words)

    def measurements(self, columns: Positions, row_names: Sequence[str] | np.ndarray) -> tuple[Measurements, list[str]]:
        """The values of these columns, and notes. Text that is neither a number nor a gap is refused."""
        part = self.take_numbers(columns)._with_trailing_minus_read()
        if len(unread := part.unread_words()):
            row, column, text = unread[["row", "column", "text"]].iloc[0]
            if found := IN_BRACKETS.fullmatch(text):
                raise InputError(
                    f"{text!r} at {row_names[row]!r}, {part.header[column]!r} could be a negative number, or a value "
                    f"that is marked as uncertain. Write such cells as -{found[1]} or as {found[1]}."
                )
            others = f" (nor are {len(unread) - 1:,} other cells)" if len(unread) > 1 else ""
            raise InputError(
                f"{text[:60]!r} at {row_names[row]!r}, {part.header[column]!r} is not a number{others}. Correct it, "
                f"or use {option('missing')} if it means missing, {option('decimal')} for the decimal mark, or "
                f"{option('annotations')} if this is not a measurement."
            )
        codes, words = pd.factorize(part.words["text"])
        limits, sides = read_limits(words, self.decimal)
        sides[[word.casefold() in self.missing_words for word in words]] = 0
        notes, is_limit = list(part.notes), sides[codes] != 0
        for meaning, own in (("missing", ~is_limit), ("beyond a limit of the assay", is_limit)):
            if own.any():
                spellings = part.words["text"][own].value_counts().index
                cells_that_say = "1 cell that says" if own.sum() == 1 else f"{own.sum():,} cells that say"
                notes.append(f"Read as {meaning}: {cells_that_say} {listing(spellings, 8)}.")
        if not is_limit.any():
            return Measurements(part.numbers), notes
        cells = tuple(part.words[axis].to_numpy()[is_limit] for axis in ("row", "column"))
        values, censored = part.numbers.copy(order="K"), np.zeros(part.numbers.shape, np.int8)
        values[cells], censored[cells] = limits[codes[is_limit]], sides[codes[is_limit]]
        return Measurements(values, censored), notes

    def _with_trailing_minus_read(self) -> Self:
        """Only among measurements is 1.2- surely a number; elsewhere 2- may be a grade or a code."""
        words = self.unread_words()
        words = words[words["text"].isin(list(filter(TRAILING_MINUS.fullmatch, set(words["text"]))))]
        if words.empty:
            return self
        values = -parse_numbers(words["text"].str[:-1].to_numpy(), self.decimal)[0]
        words, values = words[np.isfinite(values)], values[np.isfinite(values)]
        numbers = self.numbers.copy(order="K")
        numbers[words["row"], words["column"]] = values
        note = f"Read as negative: the cells that end in a minus, such as {listing(words['text'][:1])}."
        return replace(self, numbers=numbers, words=self.words.drop(words.index), notes=(*self.notes, note))

    def _are_more_than(self, words: np.ndarray, count: int) -> bool:
        """Whether more than `count` of the words are real text, not words for missing. It stops early."""
        return next(islice(filterfalse(self._is_missing, words), count, None), None) is not None

    def _is_missing(self, word: str) -> bool:
        return means_missing(word) or word.casefold() in self.missing_words

    @staticmethod
    def _outnumbered(word_columns: pd.Series, numbers: np.ndarray) -> np.ndarray:
        counts = np.bincount(word_columns, minlength=numbers.shape[1])
        worded = np.flatnonzero(counts)
        counts[worded] -= np.isfinite(numbers[:, as_slice(worded)]).sum(axis=0)
        return counts > 0

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name.casefold(): column for column, name in reversed(list(enumerate(self.header)))}

    @cached_property
    def _words_by_column(self) -> dict[int, np.ndarray]:
        return self.words.groupby("column").indices


def typed(cells: Iterable[str], decimal: str = ".") -> np.ndarray:
    """An annotation as floats if it is all numbers, else as text with None for blanks. Codes like 007 stay text."""
    places, texts = pd.factorize(np.array(list(cells), dtype=object))
    numbers, _, words = parse_numbers(texts, decimal)
    is_code = any((text[:1] == "0" and text[1:2].isdigit()) or (len(text) > 15 and text.isdigit()) for text in texts)
    if np.isfinite(numbers).any() and not is_code and all(word.casefold() in MISSING_WORDS for word in words):
        return numbers[places]
    texts[texts == ""] = None
    return texts[places]


def _renumbered(words: pd.DataFrame, axis: str, kept: Positions) -> pd.DataFrame:
    if words.empty:
        return words
    places = pd.Index(kept).get_indexer(words[axis])
    return words.assign(**{axis: places})[places >= 0]
