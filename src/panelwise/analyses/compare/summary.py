"""What `compare` finds."""

from dataclasses import dataclass

from panelwise.analyses.common.summary import Summary
from panelwise.fields import Fields


@dataclass(frozen=True, eq=False)
class Overlap(Fields):
    """What two lists share, among what both studies measured."""

    first: str
    second: str
    both_measured: int | float | None
    first_markers: int
    second_markers: int
    shared: int
    expected: float | None
    p_value: float | None
    p_adjusted: float | None
    markers: str
    separate_findings: int | float | None = None
    why_untested: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class CompareSummary(Summary):
    over: str
    shared: list[str]
    overlaps: list[Overlap]
