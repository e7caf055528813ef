"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from unicodedata import normalize

import numpy as np
import pandas as pd

from panelwise.dataset import MISSING_WORDS, spell, to_floats
from panelwise.dataset.measurements import NO_AMPLIFICATION, side_of_limit
from panelwise.errors import InputError
from panelwise.spelling import option

PLAIN_GAPS = ("", "NA", "NaN", "nan")
# These mean missing among measurements, though they could be levels of a label.
_NO_MEASUREMENT = re.compile(r"-|none|n[./]?f\.?|no data|\\n|#[\w/]+[!?]|#nv")
_STATED_LIMIT = re.compile(r"[<>≤≥]=?\s*([-+−]?[\d.,]+(?:[eE][-+]?\d+)?)")
_SWAP_MARKS = str.maketrans(",.", ".,")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN = re.compile(r"[-+]?(?=.*\d)(\d*|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?([eE][-+]?\d+)?")
# How accountants and some laboratory systems write a negative number.
TRAILING_MINUS = re.compile(r"(\d[\d.,]*)-")
IN_BRACKETS = re.compile(r"\((\d[\d.,]*)\)")
_FEWEST_HUNDREDS = 5
_ENOUGH_VOTES = 2000


def means_missing(word: str) -> bool:
    word = word.casefold()
    return word in MISSING_WORDS or bool(_NO_MEASUREMENT.fullmatch(word) or side_of_limit(word))


def looks_numeric(cell: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    cell = _typed_plainly(cell)
    return bool(_WRITTEN.fullmatch(cell) or _WRITTEN.fullmatch(cell.translate(_SWAP_MARKS)))


def decimal_mark(rows: Sequence[Sequence[object]], usual: str) -> str:
    """The decimal mark that the cells use. `usual` is the default for the file's separator."""
    votes = {".": 0, ",": 0}
    doubtful = None
    for cell in chain.from_iterable(rows):
        if not isinstance(cell, str) or not ("," in cell or "." in cell):
            continue
        if abs(votes["."] - votes[","]) > _ENOUGH_VOTES:
            break
        text = _typed_plainly(cell)
        if _EITHER_MARK.fullmatch(text):
            doubtful = doubtful if usual in text else text
        elif _WRITTEN.fullmatch(text):
            votes["."] += 1
        elif _WRITTEN.fullmatch(text.translate(_SWAP_MARKS)):
            votes[","] += 1
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    if not any(votes.values()) and (thousands := _thousands_mark(rows)):
        return thousands.translate(_SWAP_MARKS)
    if doubtful and any(side_of_limit(spell(cell)) == NO_AMPLIFICATION for cell in set(chain.from_iterable(rows))):
        # No qPCR runs for thousands of cycles.
        return doubtful[-4]
    if doubtful:
        raise InputError(
            f"In {doubtful!r} the mark could be for decimals or for thousands. Name the decimal mark with "
            f"{option('decimal', 'point')} or {option('decimal', 'comma')}."
        )
    return usual


def _thousands_mark(rows: Sequence[Sequence[object]]) -> str | None:
    """The thousands mark, if numbers such as 1.065 stand among whole ones such as 732 and 918."""
    marks, hundreds = set[str](), set[str]()
    for cells in zip_longest(*rows):
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        if own := {text[-4] for text in texts if _EITHER_MARK.fullmatch(text)}:
            marks |= own
            hundreds.update(text for text in texts if len(text) == 3 and text.isdecimal())
    return marks.pop() if len(marks) == 1 and len(hundreds) >= _FEWEST_HUNDREDS else None


def parse_numbers(cells: np.ndarray, decimal: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Floats with NaN for all that is no finite number; and the positions and text of the words among those."""
    pointed = cells
    if decimal == ",":
        pointed = np.array([cell.translate(_SWAP_MARKS) if isinstance(cell, str) else cell for cell in cells], object)
    numbers = to_floats(pointed)
    unread = np.flatnonzero(~np.isfinite(numbers))
    codes, distinct = pd.factorize(cells[unread], use_na_sentinel=False)
    words = np.array([spell(cell) for cell in distinct], dtype=object)
    second_try = to_floats(_ungrouped(word, decimal) for word in words)
    second_try[np.isinf(second_try)] = np.nan
    numbers[unread] = second_try[codes]
    is_word = (np.isnan(second_try) & ~np.isin(words, PLAIN_GAPS))[codes]
    return numbers, unread[is_word], words[codes[is_word]]


def read_limits(words: Iterable[str], decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """For words such as <0.5, >1000 and <LOD: the limit, or NaN if none is stated; and the side, or 0 for no limit."""
    words = list(words)
    stated = [found[1] if (found := _STATED_LIMIT.match(word)) else "" for word in words]
    return parse_numbers(np.array(stated, object), decimal)[0], np.array(list(map(side_of_limit, words)), np.int8)


def _typed_plainly(text: str) -> str:
    if text.isascii():
        return text.strip()
    # NFKC would turn 10² into 102.
    return text if re.search("[²³¹⁰-⁹]", text) else normalize("NFKC", text).replace("−", "-").strip()


def _ungrouped(word: str, decimal: str) -> str:
    # Plate readers put a star before a value that they extrapolated.
    text = _typed_plainly(word.translate(_SWAP_MARKS) if decimal == "," else word).removeprefix("*")
    return re.sub("[, '’]", "", text) if _GROUPED.fullmatch(text) else text
