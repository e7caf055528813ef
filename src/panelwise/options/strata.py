"""The constants of the sex-specific procedure."""

from dataclasses import dataclass
from pathlib import Path

from panelwise.errors import InputError, listing
from panelwise.options.analysis import GuardOptions
from panelwise.options.checked import between

_SELECTORS = ("bw", "vote", "lasso", "mrmr")


@dataclass(frozen=True, kw_only=True)
class StratifyOptions(GuardOptions):
    """From Python, `selector` may be any scikit-learn selector."""

    by: str | None = None
    """The column whose levels are the strata, such as sex."""
    selector: str = "bw"
    """How each stratum ranks features: bw (the paper's ratio), vote (as in discover), lasso or mrmr."""
    top: int | None = between(None, 1, 1000)
    """Features that earn a point in each fold; by default 25, or a quarter of a narrow table."""
    keep: int | None = between(None, 0, 10_000)
    """Best-scoring features that each stratum keeps; by default as many as --top. 0 keeps all with a point."""
    folds: int = between(10, 2, 100)
    """Folds of the ranking."""
    repeats: int = between(20, 1, 1000)
    """Repeats of those folds."""
    share: float = between(0.75, 0, 1)
    """A marker is reported if it is kept in more than this share of the rounds."""
    keep_shared: bool = False
    """Keep the markers that several strata chose."""
    pooled: bool = False
    """Also analyse all strata together, for comparison."""
    plain_loo: bool = False
    """The paper's plain leave-one-out, which drifts below chance on weak signal."""
    validation: Path | None = None
    """The omics table of a separate cohort, to score instead of leaving patients out."""
    validation_samples: tuple[Path, ...] = ()
    """That cohort's sample table; by default the --samples table."""
    permutations: int = between(199, 0, 100_000)
    """Resamples in the test for a difference between strata; 0 turns it off."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (hasattr(self.selector, "get_support") or self.selector in _SELECTORS):
            raise InputError(f"--selector must be one of {listing(_SELECTORS)}, not {self.selector!r}.")
