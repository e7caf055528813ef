"""The strata of a study, such as the two sexes."""

from dataclasses import dataclass

import numpy as np

from panelwise.dataset import as_levels
from panelwise.errors import InputError
from panelwise.spelling import option
from panelwise.study.columns import level_codes
from panelwise.study.question import Question

_FEWEST_IN_CLASS = 4
_MOST_STRATA = 10


@dataclass(frozen=True)
class Strata:
    column: str
    levels: tuple[str, ...]
    codes: np.ndarray  # each sample's stratum

    @property
    def members(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.codes == code) for code in range(len(self.levels))]


def find_strata(question: Question, by: str) -> Strata:
    study, column = question.study, question.data.column(by)
    name, levels = str(column.name), tuple(sorted(as_levels(column)[0].unique()))
    if study.task.positive is None:
        raise InputError(
            f"stratify needs two classes, and {question.target.name!r} is not that. Use {option('cut')}, "
            f"{option('merge')} or {option('where')}."
        )
    if name == question.target.name:
        raise InputError(f"{name!r} is the target. Name another column with {option('by')}.")
    if not 2 <= len(levels) <= _MOST_STRATA:
        raise InputError(
            f"{option('by')} needs 2 to {_MOST_STRATA} levels, and {name!r} has {len(levels):,}. Name another, or use "
            f"{option('cut')}."
        )
    codes = level_codes(column, levels)
    for code, level in enumerate(levels):
        y, patients = study.y[codes == code], study.patients[codes == code]
        if study.task.shortfall(y, patients, _FEWEST_IN_CLASS):
            raise InputError(
                f"The stratum {level!r} is too small: {study.task.shortfall(y, patients, len(y) + 1)} patients, and "
                f"each class needs {_FEWEST_IN_CLASS}. Leave it out with {option('where')}, or use {option('merge')}."
            )
    return Strata(name, levels, codes)
