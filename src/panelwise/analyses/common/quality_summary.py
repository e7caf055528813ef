"""What the checks of the samples' quality find. Every analysis of a table reports it."""

from dataclasses import dataclass

from panelwise.fields import Fields


@dataclass(frozen=True, eq=False)
class SexCheck(Fields):
    """The `features` that tell the sexes apart. Without any, the recorded sex could not be checked."""

    column: str
    features: list[str]
    mismatched: list[str]


@dataclass(frozen=True, eq=False)
class Drift(Fields):
    """The share of the features that rise or fall with the order of measurement."""

    column: str
    share: float


@dataclass(frozen=True, eq=False)
class Precision(Fields):
    """The features' median coefficient of variation in the QC samples, and the share with one of 20% or less."""

    n_samples: int
    median_cv: float
    share_precise: float
    assumes_log2: bool


@dataclass(frozen=True, eq=False)
class Quality(Fields):
    """The `flagged` samples, and those of them that plainly `failed`. A check that could not run is None."""

    n_samples: int
    flagged: list[str]
    failed: list[str]
    checked: list[str]  # the measures that the table is large enough for
    signal_unit: str
    explained: list[float]  # the share of variance in each of the first two principal components
    outcome: str | None
    batch: str | None
    batch_share: float | None  # of the variance in those components, beyond chance
    sex: SexCheck | None
    drift: Drift | None
    precision: Precision | None
