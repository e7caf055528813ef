"""What `discover` finds."""

from dataclasses import dataclass, field

from panelwise.analyses.common.operating_point import OperatingSummary
from panelwise.analyses.common.summary import Estimate, MetricInterval, PermutationDesign, SearchSummary
from panelwise.fields import Fields
from panelwise.panel.formula import Formula, LoadingRule, TermRule


@dataclass(frozen=True, eq=False)
class Baseline(Fields):
    """A simpler model's metric on the same folds, and the panel's gain over it, each with its 95% interval."""

    baseline: str
    value: float | None
    low: float | None
    high: float | None
    difference: float | None
    difference_low: float | None
    difference_high: float | None


@dataclass(frozen=True, eq=False)
class DiscoverDesign(PermutationDesign):
    """The cross-validation, and the candidates that it compared. `selection` says how features were ranked."""

    folds: int
    repeats: int
    selection: str
    sizes: list[int]
    models: list[str]
    size_from_gains: bool = False  # or else cross-validation chose the size


@dataclass(frozen=True, eq=False)
class ShapeSummary(Fields):
    """How the user shaped the panel, by the features' ids. If it `is_fixed`, the forced markers are all of it."""

    forced: list[str] = field(default_factory=list)
    is_fixed: bool = False
    n_candidates: int | None = None
    swaps: dict[str, str] = field(default_factory=dict)
    signatures: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class NextCohort(Fields):
    """The range of the main metric to expect at another centre, once the panel is adapted to it."""

    low: float | None
    high: float | None
    source: str  # what the range was learned from


@dataclass(frozen=True, eq=False)
class HeldOutCohortsSummary(Fields):
    """The mean of the cohorts or sites that were held out, with its 95% interval, and how much they differ."""

    column: str
    count: int
    gives_estimate: bool  # or else they are sites, held out beside the cross-validation
    value: float | None
    low: float | None
    high: float | None
    i_squared: float | None
    p_value: float | None  # of the test that the panel does equally well in all
    failed: list[str]  # those that the panel does not transfer to


@dataclass(frozen=True, kw_only=True, eq=False)
class DiscoverSummary(SearchSummary):
    panel: list[str]
    references: list[str] = field(default_factory=list)
    shape: ShapeSummary = field(default_factory=ShapeSummary)
    model: str
    chosen: dict[str, int]
    estimate: Estimate
    next_cohort: NextCohort | None = None
    cohorts: HeldOutCohortsSummary | None = None
    p_value: float | None
    signal: bool | None
    unexplained: list[str] = field(default_factory=list)
    stability: float | None
    metrics: dict[str, MetricInterval]
    baselines: list[Baseline]
    suspects: list[str]
    effect: str
    threshold: float | None
    operating_point: OperatingSummary | None = None
    formula: list[Formula] | None
    formula_terms: list[TermRule] = field(default_factory=list)
    formula_loadings: list[LoadingRule] = field(default_factory=list)
    holds_sample_values: bool
    design: DiscoverDesign
