"""What `published` finds."""

from dataclasses import dataclass

from panelwise.analyses.common.summary import SearchSummary
from panelwise.fields import Fields


@dataclass(frozen=True, eq=False)
class ReportedScore(Fields):
    """The best cell of the protocol, in percent or as mean squared error. It is no estimate of performance."""

    value: float
    panel: list[str]
    model: str
    metric: str
    lower_is_better: bool
    optimistic: bool = True


@dataclass(frozen=True, eq=False)
class Audit(Fields):
    """The protocol's score on unseen samples (`nested`), on shuffled labels, and that of guessing (`majority`)."""

    nested: float
    shuffled_median: float | None
    majority: float
    shuffles: int
    # The 95% interval of `nested`. A run of format 1 has none.
    nested_low: float | None = None
    nested_high: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class PublishedSummary(SearchSummary):
    panel: list[str]
    published: ReportedScore
    chosen: dict[str, int]
    audit: Audit | None
    effect: str
