"""The options of `stratify`."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from panelwise.options.base import Column, PythonObject, Table, Tables, setting
from panelwise.options.guards import GuardOptions


@dataclass(frozen=True, kw_only=True)
class StratifyOptions(GuardOptions):
    by: Column | None = setting(None, "The column whose levels are the strata, such as sex.", "str, Series or array")
    selector: str | PythonObject = setting(
        "bw",
        "How each stratum ranks features: bw (the paper's ratio), effects, vote (of LASSO and mRMR), lasso or mrmr.",
        "str or scikit-learn selector",
    )
    top: Annotated[int, Meta(ge=1, le=1000)] | None = setting(
        None, "Features that earn a point in each fold; by default 25, or a quarter of a narrow table."
    )
    keep: Annotated[int, Meta(ge=0, le=10_000)] | None = setting(
        None, "Best-scoring features that each stratum keeps; by default as many as `top`. 0 keeps all with a point."
    )
    folds: Annotated[int, Meta(ge=2, le=100)] = setting(10, "Folds of the ranking.")
    repeats: Annotated[int, Meta(ge=1, le=1000)] = setting(20, "Repeats of those folds.")
    share: Annotated[float, Meta(ge=0, le=1)] = setting(
        0.75, "A marker is reported if it is kept in more than this share of the rounds."
    )
    keep_shared: bool = setting(False, "Keep the markers that several strata chose.")
    pooled: bool = setting(False, "Also analyse all strata together, for comparison.")
    plain_loo: bool = setting(False, "The paper's plain leave-one-out, which drifts below chance on weak signal.")
    validation: Table | None = setting(
        None,
        "The omics table of a separate cohort, to score instead of leaving patients out.",
        "anything that `read` takes",
    )
    validation_samples: Tables = setting((), "That cohort's clinical table; by default the one in `samples`.")
    permutations: Annotated[int, Meta(ge=0, le=100_000)] = setting(
        199, "Resamples in the test for a difference between strata; 0 turns it off."
    )
