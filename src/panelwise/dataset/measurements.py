"""Measured values, with those that lie beyond an assay's limit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

BELOW, ABOVE = -1, 1
# A qPCR machine's word for no amplification. Among Ct values it becomes ABOVE, and anywhere else BELOW.
NO_AMPLIFICATION = -2

_SIDES = {
    NO_AMPLIFICATION: r"undetermined|undet\.?|no ?c[tq]|no amp(lification)?",
    BELOW: r"(oor ?)?[<≤].*|-inf(inity)?|n[./]?[dq]\.?|[bl]?lo[dq]|b[dq]l|blq|(not |non-?|un)detect(ed|able)?|below .*",
    ABOVE: r"(oor ?)?[>≥].*|\+?inf(inity)?|[ua]lo[qd]|alq|above .*|saturated",
}


def side_of_limit(word: str) -> int:
    """Which side of a limit a cell such as <LOD or >1000 is on; 0 if it names no limit."""
    return next((side for side, words in _SIDES.items() if re.fullmatch(words, word, re.IGNORECASE)), 0)


@dataclass(frozen=True, eq=False)
class Measurements:
    """A matrix of values, and which of them are only known to be below or above a limit.

    A censored cell holds its limit where the file states one, and NaN otherwise. `censored` is None if there is none.
    """

    values: np.ndarray
    censored: np.ndarray | None = None

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """An infinity, such as the log of zero, lies beyond an unstated limit."""
        if not (infinite := np.isinf(values)).any():
            return cls(values)
        return cls(np.where(infinite, np.nan, values), np.where(infinite, np.sign(values), 0).astype(np.int8))

    @classmethod
    def side_by_side(cls, parts: Sequence[Measurements]) -> Self:
        values = np.concatenate([part.values.T for part in parts]).T
        if all(part.censored is None for part in parts):
            return cls(values)
        return cls(values, np.hstack([part.sides for part in parts]))

    @property
    def sides(self) -> np.ndarray:
        return np.zeros(self.values.shape, np.int8) if self.censored is None else self.censored

    @property
    def T(self) -> Self:
        return type(self)(self.values.T, None if self.censored is None else self.censored.T)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.values[index], None if self.censored is None else self.censored[index])

    def placed(self, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Self:
        """A long table's one column of values as a matrix, with NaN where a pair has no row."""
        values = np.full(shape, np.nan, order="F")
        values[rows, columns] = self.values.ravel()
        if self.censored is None:
            return type(self)(values)
        censored = np.zeros(shape, np.int8)
        censored[rows, columns] = self.censored.ravel()
        return type(self)(values, censored)

    def with_infinities(self, stated_too: bool = False) -> np.ndarray:
        """One array for arithmetic, in which a cell beyond an unstated limit (or any limit) is -inf or inf."""
        if self.censored is None:
            return self.values
        beyond = (self.censored != 0) & (stated_too | np.isnan(self.values))
        return np.where(beyond, np.copysign(np.inf, self.censored), self.values)

    def stated_limits(self) -> np.ndarray | None:
        """Shape (2, features): the lowest lower and the highest upper limit, or NaN. None if nothing is censored."""
        if self.censored is None or not self.censored.any():
            return None
        lower = np.fmin.reduce(self.values, axis=0, where=self.censored < 0, initial=np.nan)
        return np.array([lower, np.fmax.reduce(self.values, axis=0, where=self.censored > 0, initial=np.nan)])
