"""What `qc` finds."""

from dataclasses import dataclass

from panelwise.analyses.common.summary import TableSummary


@dataclass(frozen=True, kw_only=True, eq=False)
class QcSummary(TableSummary):
    flagged: list[str]
    failed: list[str]
