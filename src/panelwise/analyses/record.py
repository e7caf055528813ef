"""What an analysis returns."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from panelwise.panel.panel import PanelSet


@dataclass(frozen=True)
class Record:
    """`summary` is result.json. With the tables it holds all that a report needs."""

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    panels: PanelSet | None = None
