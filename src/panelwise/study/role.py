"""A guess about what a column or some samples are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from panelwise.spelling import option


@dataclass(frozen=True)
class Role:
    subject: str  # a column's name, or "sample ids" or "values"
    role: Literal[
        "patient", "batch", "control", "event", "sample column", "outcome's copy", "tied to the outcome", "passed over"
    ]
    evidence: str
    overruled_by: str | None = None  # an option; None if the user said so
    overruling_value: str | None = None

    @property
    def how_to_overrule(self) -> str:
        return "" if self.overruled_by is None else option(self.overruled_by, self.overruling_value)


def roles_table(roles: Iterable[Role]) -> pd.DataFrame:
    rows = [(each.subject, each.role, each.evidence, each.how_to_overrule) for each in roles]
    return pd.DataFrame(rows, columns=["subject", "role", "evidence", "option"], dtype=object)
