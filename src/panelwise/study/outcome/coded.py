"""What is predicted, and its coded value in each sample."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.notices import Notice, note
from panelwise.study.columns import required_numbers
from panelwise.study.role import Role
from panelwise.tasks import Task

MOST_CODED_CLASSES = 10  # whole numbers with more values than this are amounts


@dataclass(frozen=True)
class Target:
    """What a panel predicts, with all that it takes to code the same outcome in another cohort."""

    name: str
    task: Task
    event: str | None = None
    event_levels: tuple[str, ...] = ()
    censored_levels: tuple[str, ...] = ()
    measured: bool = False  # one of the features
    logged: bool = False


@dataclass(frozen=True)
class Outcome:
    target: Target
    y: np.ndarray
    known: np.ndarray  # samples whose outcome is not missing
    columns: tuple[str, ...]  # that it was read from
    notices: tuple[Notice, ...] = ()
    roles: tuple[Role, ...] = ()


def numeric_outcome(target: Target, column: pd.Series) -> Outcome:
    y = required_numbers(column)
    if target.logged:
        y = np.log2(np.where(y > 0, y, np.nan))
    return Outcome(target, y, ~np.isnan(y), (str(column.name),))


def as_logs(outcome: Outcome, data: Dataset) -> Outcome:
    """A target that is one of the measured features goes on their scale."""
    name = outcome.target.name
    if not outcome.target.measured or (outcome.y <= 0).any():
        return outcome
    logged = numeric_outcome(replace(outcome.target, logged=True), data.column(name))
    text = f"The target {name!r} is predicted as log2, like the other features."
    return replace(logged, notices=(note("target_logged", text, "transform"),))
