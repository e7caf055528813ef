"""What `plan` finds."""

from dataclasses import dataclass

from panelwise.analyses.common.summary import Estimate, MetricInterval, Summary


@dataclass(frozen=True, kw_only=True, eq=False)
class PlanSummary(Summary):
    task: str
    target: str
    chance: float
    estimate: Estimate  # the run's, of the measure that is planned for
    expected: float
    prevalence: float | None
    precision: float | None
    beat: float | None
    power: float | None
    n_patients: int | None
    n_cases: int | None
    formula: str
    curve_metric: str
    doubling_gain: MetricInterval | None = None  # from half the training patients to all
    more_would_help: bool | None = None
