"""`where`: keeping some of the samples."""

import csv
import operator
import re

import numpy as np
import pandas as pd

from panelwise.dataset import MISSING_WORDS, Dataset, as_levels, as_numbers, to_floats
from panelwise.errors import InputError, listing, suggestion
from panelwise.spelling import option

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_OPERATOR = re.compile(r"!=|<=|>=|==?|<|>")


def keep_samples(data: Dataset, condition: str) -> Dataset:
    name, sign, value = split_condition(data, condition, "where", "COL=VALUE, COL!=VALUE or COL>NUMBER")
    column = data.column(name)
    if sign in _COMPARISONS:
        kept = _COMPARISONS[sign](numbers_of(column, "where"), number(value, "where")).to_numpy()
    else:
        kept = np.any([is_level(column, level) for level in split_levels(column, value)], axis=0) != (sign == "!=")
    if not kept.any():
        raise InputError(f"No sample is left after {option('where', condition)}.")
    return data.take_samples(kept).noting(f"{option('where', condition)} kept {kept.sum():,} of {len(kept):,} samples.")


def split_condition(data: Dataset, text: str, option_name: str, form: str) -> tuple[str, str, str]:
    """The column, operator and value. A column's own name may hold an operator, as 'age>60' does."""
    splits = [(text[: at.start()].strip(), at[0], text[at.end() :].strip()) for at in _OPERATOR.finditer(text)]
    splits = [split for split in splits if split[0] and (option_name == "where" or split[1] == "=")]
    if not splits:
        raise InputError(f"{option(option_name)} takes {form}, not {text!r}.")
    return next((split for split in reversed(splits) if split[0] in data.samples.columns), splits[0])


def split_levels(column: pd.Series, text: str) -> list[str]:
    """The levels in a list with commas. A level's own commas need no quotes if it is the only one."""
    if not text or _folded(column).eq(_fold(text)).any():
        return [text]
    return [level.strip() for level in next(csv.reader([text], skipinitialspace=True))]


def is_level(column: pd.Series, level: str) -> np.ndarray:
    """Which samples have this level. NA, or another word for missing, finds those that have none."""
    folded = _folded(column)
    if _fold(level) in MISSING_WORDS:
        return folded.eq("").to_numpy()
    found = folded.eq(_fold(level))
    if not found.any() and (numbers := as_numbers(column)) is not None:
        found = numbers.eq(to_floats([level])[0])
    if not found.any():
        levels = as_levels(column)[0].value_counts().index
        hint = suggestion(level, levels) or f" Its values are {listing(levels, 10) or 'all missing'}."
        raise InputError(f"No sample has {level!r} in {column.name!r}.{hint}")
    return found.to_numpy()


def numbers_of(column: pd.Series, option_name: str) -> pd.Series:
    numbers = as_numbers(column)
    if numbers is None:
        levels = as_levels(column)[0].dropna()
        words = levels[np.isnan(to_floats(levels))].unique()
        raise InputError(f"{option(option_name)} needs numbers in {column.name!r}, but it holds {listing(words, 3)}.")
    return numbers


def number(text: str, option_name: str) -> float:
    value = float(to_floats([text])[0])
    if not np.isfinite(value):
        raise InputError(f"{option(option_name)} needs a number, with a point for decimals, where it has {text!r}.")
    return value


def _fold(text: str) -> str:
    return " ".join(text.split()).casefold()


def _folded(column: pd.Series) -> pd.Series:
    return pd.Series([(level or "").casefold() for level in as_levels(column)[0]], dtype=object)
