"""A guess about what a column or some samples are."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Role:
    subject: str  # a column's name, or "sample ids" or "values"
    role: Literal["patient", "batch", "control", "event", "outcome's copy", "tied to the outcome"]
    evidence: str
    option: str  # that overrules the guess; empty if the user said so


def roles_table(roles: Iterable[Role]) -> pd.DataFrame:
    return pd.DataFrame(list(map(astuple, roles)), columns=[field.name for field in fields(Role)], dtype=object)
