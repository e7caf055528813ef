"""What `predict` finds."""

from dataclasses import dataclass, field

from panelwise.analyses.common.operating_point import OperatingSummary
from panelwise.analyses.common.summary import CohortSummary, Estimate, MetricInterval, Summary


@dataclass(frozen=True, kw_only=True, eq=False)
class PredictSummary(CohortSummary):
    panel: list[str]
    model: str
    threshold: float | None
    n_called: int
    training_estimate: Estimate | None
    operating_point: OperatingSummary | None = None
    # These need the samples' outcomes.
    estimate: Estimate | None = None
    metrics: dict[str, MetricInterval] = field(default_factory=dict)
    n_validated: int = 0
    calls: dict[str, int] = field(default_factory=dict)  # how many of those got each call
    mean_error: float | None = None  # of a number: predicted less observed
    suspects: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True, eq=False)
class PanelSummary(Summary):
    """Of a panel.json that was opened without its run."""

    panel: list[str]
