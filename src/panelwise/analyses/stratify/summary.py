"""What `stratify` finds."""

from dataclasses import dataclass, field

from panelwise.analyses.common.summary import PermutationDesign, SearchSummary
from panelwise.fields import Fields


@dataclass(frozen=True, eq=False)
class StratumPerformance(Fields):
    """How one stratum's `patients` are classified with one stratum's `markers`, as fractions with 95% intervals."""

    patients: str
    markers: str
    n: int
    ACC: float | None
    SEN: float | None
    SPC: float | None
    PPV: float | None
    NPV: float | None
    ACC_low: float | None
    ACC_high: float | None
    SEN_low: float | None
    SEN_high: float | None
    SPC_low: float | None
    SPC_high: float | None
    PPV_low: float | None
    PPV_high: float | None
    NPV_low: float | None
    NPV_high: float | None
    TN: int
    FP: int
    FN: int
    TP: int


@dataclass(frozen=True, eq=False)
class StratifyDesign(PermutationDesign):
    """How the lists were made and scored. `selection` says how features were ranked."""

    evaluation: str
    rounds: int
    top: int
    keep: int
    selection: str


@dataclass(frozen=True, kw_only=True, eq=False)
class StratifySummary(SearchSummary):
    by: str
    strata: dict[str, dict[str, int]]
    markers: dict[str, list[str]]
    saved_markers: dict[str, list[str]] = field(default_factory=dict)
    pooled_markers: list[str] | None
    performance: list[StratumPerformance]
    p_value: float | None
    signal: bool | None
    n_interactions: int
    design: StratifyDesign
