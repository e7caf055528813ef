"""What `adapt` finds."""

from dataclasses import dataclass, field

from panelwise.analyses.validate.summary import PredictSummary
from panelwise.fields import Fields
from panelwise.panel.formula import Formula, LoadingRule, TermRule


@dataclass(frozen=True, eq=False)
class Refit(Fields):
    """What it costs to do without some markers. The metric is measured in the samples that found the panel."""

    absent: list[str]
    separation_kept: float  # the share of the distance between outcomes, in the score's standard deviations
    metric: str | None = None
    with_all: float | None = None
    without: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class AdaptSummary(PredictSummary):
    source: str  # the option that said what is known of the samples
    n_used: int  # the samples that set the levels
    n_advised: int
    shares: dict[str, float] = field(default_factory=dict)  # the classes' shares of those samples
    references: list[str]
    refit: Refit | None = None
    formula: list[Formula] | None
    formula_terms: list[TermRule]
    formula_loadings: list[LoadingRule]
