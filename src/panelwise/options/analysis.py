"""The question, the preparation of the values, and the run."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

from panelwise.errors import InputError
from panelwise.options.checked import Options, between, flag

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True, kw_only=True)
class GroupingOptions(Options):
    """Which samples belong together. What is not said here is found from the data."""

    groups: str | None = None
    """The column that names the patient, whose samples then stay together; 'none' if all samples are independent."""
    batch: tuple[str, ...] = ()
    """A technical grouping, such as a plate or site: samples are compared only within it. Or 'none'."""
    clinical: tuple[str, ...] = ()
    """Columns, as A,B, that describe the patient and not the handling, and so are never taken for a batch."""


@dataclass(frozen=True, kw_only=True)
class QuestionOptions(GroupingOptions):
    """What to predict."""

    target: str | None = None
    """What to predict: a sample column, or a feature by id or gene symbol. With --event, the time (A, or A,B)."""
    positive: str | None = None
    """The level that counts as positive, or as the event."""
    task: Literal["auto", "binary", "multiclass", "regression", "survival"] = "auto"
    """The kind of target, if not the inferred one."""
    event: str | None = None
    """The column that says whether the event was seen. It makes the task survival."""


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    """All of these are learned inside the training folds."""

    max_missing: float | None = between(None, 0, 1)
    """Drop features missing in over this share of the training samples: by default 0.3, or 0.8 if undetected."""
    gaps: Literal["auto", "undetected", "average"] = "auto"
    """What an empty cell counts as: too low to detect, or the average. 'auto' learns it from the training samples."""
    transform: Literal["auto", "log2", "none"] = "auto"
    """Whether to take logs. 'auto' goes by the format, or else by the shape of the values."""
    normalize: Literal["auto", "median", "total", "none"] = "auto"
    """Remove each sample's depth or loading. 'auto' does so for counts, and if it is large or tied to the outcome."""


@dataclass(frozen=True, kw_only=True)
class SelectorOptions(Options):
    """The two selectors of the papers' vote."""

    alpha: float | None = between(None, 1e-12, 1e12)
    """The LASSO penalty of the papers' vote. By default it is tuned by 10-fold cross-validation."""
    criterion: Literal["quotient", "difference"] = "quotient"
    """mRMR in the papers' vote: F over correlation, or the mutual-information difference."""


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(SelectorOptions):
    covariates: tuple[str, ...] = ()
    """Sample columns that are always in the model, as A,B. Markers are chosen for what they add."""
    subgroups: tuple[str, ...] = ()
    """Sample columns to report performance by, as A,B. By default sex, if there is such a column."""
    max_features: int | None = between(None, 1, 200)
    """The most markers in the panel; by default 20."""
    min_features: int = between(1, 1, 200)
    """The fewest markers in the panel."""
    vote: Literal["smooth", "papers"] = "smooth"
    """'smooth' counts ranks over 40 subsamples. 'papers' is their exact vote, with both weights and their models."""
    models: tuple[str, ...] = ()
    """Candidate models, as A,B: LR, DLDA, SVM, KNN, AdaBoost, RF, Voting; or Shrunk ridge, Ridge, SVR, RF."""
    repeats: int | None = between(None, 1, 100)
    """Repeats of the cross-validation; by default 3, and fewer for large cohorts."""
    permutations: int = between(99, 0, 100_000)
    """Shuffles in the test for signal; 0 turns it off."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_features is not None and self.min_features > self.max_features:
            raise InputError("--min-features is larger than --max-features. Change one of them.")
        if self.vote != "papers" and (self.alpha is not None or self.criterion != "quotient"):
            raise InputError("--alpha and --criterion belong to the papers' vote. Add --vote papers, or drop them.")


@dataclass(frozen=True, kw_only=True)
class PublishedOptions(SelectorOptions):
    transform: Literal["auto", "log2", "z-score", "none"] = "auto"
    """'auto' takes log2 of an ADAT, as the papers do, and leaves other tables as they are."""
    audit: bool = True
    """Also score the whole protocol on unseen samples and on shuffled labels."""
    permutations: int | None = between(None, 0, 1000)
    """Shuffles in the audit. By default 20, or 5 with over 500 samples and over 500 features."""
    unselected_forest: bool = False
    """With a number as the target, grow the forest on all features even in a table of over 2 million values."""


@dataclass(frozen=True, kw_only=True)
class GuardOptions(Options):
    """Ways past the checks on new data."""

    allow_missing_markers: bool = False
    """Score even if markers are absent, as zero counts or as training means. A sample that lacks most gets no call."""
    allow_scale_shift: bool = False
    """Score even if markers look to be in other units, or far outside the training range."""


@dataclass(frozen=True, kw_only=True)
class PredictOptions(GuardOptions, GroupingOptions):
    target: str | None = None
    """The observed outcome. With it, this is an external validation; nothing is refitted."""
    event: str | None = None
    """For a survival panel, the column that says whether the event was seen; by default the one used in training."""
    positive: str | None = None
    """The level that counts as positive, or as the event, if it is not coded as in training."""
    subgroups: tuple[str, ...] = ()
    """Sample columns to report performance by, as A,B. By default sex, if there is such a column."""
    stratum: str | None = None
    """For a `stratify` run, score every sample with this stratum's panel, not each with its own."""


@dataclass(frozen=True, kw_only=True)
class ContextOptions(Options):
    """Biological context for the report."""

    gene_sets: Path | None = None
    """A GMT file. Its sets are tested for enrichment, with the measured features as the background."""
    string_links: Path | None = None
    """A downloaded STRING links file, to draw the panel's network."""
    string_info: Path | None = None
    """STRING's protein.info file, which names the proteins; by default the one beside the links file."""
    string: bool = False
    """Ask STRING's API for the network. This sends the panel's gene names, and nothing else, over the internet."""
    string_species: int = between(9606, 1, 10**9)
    """The NCBI taxon for --string: 9606 is human, 10090 mouse."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("gene_sets", "string_links", "string_info"):
            if not isinstance(getattr(self, name), str | PathLike | None):
                raise InputError(f"{flag(name)} takes the path of a file.")
        if not isinstance(self.string, bool):
            raise InputError("--string is only on or off. Pass a downloaded file with --string-links.")
        if self.string and self.string_links is not None:
            raise InputError("--string and --string-links are two sources of one network. Drop one of them.")
        if self.string_info is not None and self.string_links is None:
            raise InputError("--string-info names the proteins of a links file. Add --string-links.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Options):
    over: Literal["panel", "ranking"] = "panel"
    """Compare the runs' panels, or all their features with a vote."""
    overwrite: bool = False
    """Replace the comparison that the output folder already holds."""
    quiet: bool = False
    """Print nothing but errors."""


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    seed: int = between(0, 0, 2**32 - 1)
    """Seeds every random draw."""
    jobs: int | None = between(None, -1, 1024)
    """The whole thread budget; -1 is every core. By default up to 4, or 2 for a huge table. It changes no result."""
    scheduler: str | None = None
    """The address of a Dask scheduler to spread the work over."""
    overwrite: bool = False
    """Replace the run that the output folder already holds."""
    quiet: bool = False
    """Print nothing but errors."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs == 0:
            raise InputError("--jobs must be at least 1, or -1 for every core.")
