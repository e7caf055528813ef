"""Sample columns as the user names them, and covariates."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers, spell, to_floats
from panelwise.errors import InputError, listing, suggestion
from panelwise.spelling import option

_MOST_LEVELS = 30


def named_columns(data: Dataset, names: Iterable[str]) -> list[pd.Series]:
    """The columns that an option lists. A comma separates names, unless it is part of one."""
    whole = {*data.samples.columns, *data.features.index}
    parts = [part for name in map(str, names) for part in ([name] if name in whole else name.split(","))]
    columns = [data.column(part) for part in parts if part.strip()]
    return list({column.name: column for column in columns}.values())


def columns_like(data: Dataset, pattern: re.Pattern[str]) -> list[pd.Series]:
    return [column for name, column in data.samples.items() if pattern.fullmatch(str(name))]


def words_among(levels: Iterable[str]) -> list[str]:
    """The levels that are not numbers."""
    levels = list(levels)
    return [level for level, number in zip(levels, to_floats(levels), strict=True) if np.isnan(number)]


def named_level(name: str, asked: object, levels: list[str]) -> str:
    for level in levels:
        if level.casefold() == spell(asked).casefold():
            return level
    hint = suggestion(str(asked), levels)
    raise InputError(f"{option('positive', asked)} is not a level of {name!r}, which has {listing(levels)}.{hint}")


def required_numbers(column: pd.Series) -> np.ndarray:
    if (numbers := as_numbers(column)) is None:
        words = words_among(as_levels(column)[0].dropna().unique())
        raise InputError(f"{column.name!r} must hold numbers, but has {listing(words, 3)}. Correct those cells.")
    return numbers.to_numpy()


def words_of(name: str) -> str:
    """A column's name as lower-case words with single spaces, so that PlateId and plate_id are alike."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+", name)).casefold()


@dataclass(frozen=True)
class Covariate:
    """A number, or a category that is coded against its first level."""

    name: str
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> Covariate:
        counts = as_levels(column)[0].value_counts().sort_index()
        if len(counts) < 2:
            raise InputError(f"The covariate {column.name!r} does not vary in these samples. Leave it out.")
        if as_numbers(column) is not None:
            return cls(str(column.name))
        words = words_among(counts.index)
        if len(counts) - len(words) > 4:
            raise InputError(
                f"The covariate {column.name!r} has {listing(words, 3)} among its numbers. Correct those cells."
            )
        if len(counts) > min(_MOST_LEVELS, len(column) / 2):
            raise InputError(
                f"The covariate {column.name!r} has {len(counts):,} levels, which is too many. Use {option('merge')}."
            )
        return cls(str(column.name), tuple(counts.index))

    @property
    def terms(self) -> list[str]:
        return [f"{self.name} is {level}" for level in self.levels[1:]] or [self.name]

    def encode(self, data: Dataset) -> np.ndarray:
        """Shape (n, terms), with NaN for missing."""
        column = data.column(self.name)
        if self.levels:
            codes = level_codes(column, self.levels)[:, None]
            return np.where(codes < 0, np.nan, codes == np.arange(1, len(self.levels)))
        if (numbers := as_numbers(column)) is None:
            raise InputError(f"The covariate {self.name!r} was a number in training, but holds text here. Correct it.")
        return numbers.to_numpy()[:, None]


def encode_all(covariates: Iterable[Covariate], data: Dataset) -> np.ndarray:
    return np.hstack([np.zeros((data.n_samples, 0)), *(covariate.encode(data) for covariate in covariates)])


def level_codes(column: pd.Series, levels: tuple[str, ...], remedy: str = "") -> np.ndarray:
    """Each cell's place among known levels, whatever its letter case; -1 for missing."""
    places = {level.casefold(): code for code, level in enumerate(levels)}
    cells = [spell(cell) for cell in as_levels(column)[0]]
    if unknown := sorted({cell for cell in cells if cell and cell.casefold() not in places}):
        raise InputError(
            f"{column.name!r} has {listing(unknown)}, but the panel knows {listing(levels, 12)}. "
            f"{remedy + ', rename' if remedy else 'Rename'} levels with {option('merge')}, or leave samples out with "
            f"{option('where')}."
        )
    return np.array([places.get(cell.casefold(), -1) for cell in cells])
