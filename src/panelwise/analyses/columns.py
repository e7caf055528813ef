"""Sample columns with a role: the patient, covariates, subgroups."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers, spell
from panelwise.errors import InputError, listing

_PATIENT = re.compile(
    r"(.*[\W_])?(patient|subject|participant|donor|individual|person|animal|mouse|case|pat|subj|pt)s?"
    r"([\W_]*(study|id|identifier|no|nr|num|number|code|name|barcode))*\W*|[pr]?id|(study|record)[\W_]*(id|no|number)\W*"
    r"|usubjid|mrn",
    re.IGNORECASE,
)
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
    return [level for level in levels if np.isnan(pd.to_numeric(level, errors="coerce"))]


def patients(data: Dataset, asked: str | None) -> tuple[str | None, np.ndarray]:
    """The patient column's name and each sample's patient code. The odd sample without a patient stands alone."""
    if asked is None and data.subject is None:
        _refuse_likely_patients(data)
    name = data.subject if asked is None else None if str(asked).casefold() == "none" else asked
    if name is None:
        return None, np.arange(data.n_samples)
    column = data.column(name)
    codes = pd.factorize(as_levels(column)[0])[0]
    alone = codes < 0
    if alone.mean() > 0.1:
        raise InputError(
            f"{alone.sum():,} samples have no patient in {column.name!r}, as happens with merged cells. Fill them in, "
            "or pass --groups none if every sample is from another patient."
        )
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return str(column.name), codes


def patient_ids(data: Dataset, groups: str) -> pd.Series:
    return as_levels(data.column(groups))[0].fillna("")


def returning_patients(trained: Iterable[str], data: Dataset, groups: str | None) -> list[str]:
    """A warning if validation samples have a training patient's id. Cohorts may number alike, so it is no error."""
    if groups is None or groups not in data.samples:
        return []
    known = {name.casefold() for name in trained if name}
    if not (again := [name for name in patient_ids(data, groups).unique() if name.casefold() in known]):
        return []
    return [
        f"Training had the same {groups!r}: {listing(again)}. If these are the same people, this is not an external "
        "validation, and its figures are optimistic. Leave them out."
    ]


def _refuse_likely_patients(data: Dataset) -> None:
    for column in columns_like(data, _PATIENT):
        counts = as_levels(column)[0].value_counts()
        # Two values are a diagnosis, such as case and control.
        if len(counts) > 2 and counts.max() > 1:
            raise InputError(
                f"{column.name!r} looks like a patient id, and {counts.sum():,} samples share its {len(counts):,} "
                f"values. Pass --groups {column.name!r} to keep each patient's samples together, or --groups none."
            )


@dataclass(frozen=True)
class Covariate:
    """A number, or a category that is coded against its first level."""

    name: str
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> "Covariate":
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
                f"The covariate {column.name!r} has {len(counts):,} levels, which is too many. Use --merge."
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


def level_codes(column: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    """Each cell's place among known levels, whatever its letter case; -1 for missing."""
    places = {level.casefold(): code for code, level in enumerate(levels)}
    cells = [spell(cell) for cell in as_levels(column)[0]]
    if unknown := sorted({cell for cell in cells if cell and cell.casefold() not in places}):
        raise InputError(
            f"{column.name!r} has {listing(unknown)}, but the panel knows {listing(levels, 12)}. "
            "Rename levels with --merge, or leave samples out with --where."
        )
    return np.array([places.get(cell.casefold(), -1) for cell in cells])
