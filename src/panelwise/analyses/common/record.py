"""What an analysis returns."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from panelwise.analyses.common.summary import Summary
from panelwise.panel.panel import PanelSet


@dataclass(frozen=True)
class Record[AnySummary: Summary]:
    """`summary` is result.json. With the tables it holds all that a report needs."""

    summary: AnySummary
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    panels: PanelSet | None = None
    applied_panels: PanelSet | None = None  # those that `predict` used, for its calculator. They are not saved
    as_saved: dict[str, Any] | None = None  # result.json as it was read, in whichever format
