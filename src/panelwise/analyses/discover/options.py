"""The options of `discover`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import Column, Columns, PythonObject, setting
from panelwise.options.operating import OperatingOptions
from panelwise.options.papers import PapersVoteOptions
from panelwise.options.shape import ShapeOptions
from panelwise.spelling import option


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(ShapeOptions, OperatingOptions, PapersVoteOptions):
    covariates: Columns = setting(
        (),
        "Sample columns that are always in the model, as A,B. Markers are chosen for what they add.",
        "str, list of str, or DataFrame",
    )
    cohort: Column | None = setting(
        None,
        "The column that names independent studies or centres. Each is held out in turn.",
        "str, Series or array",
    )
    subgroups: Columns = setting(
        (),
        "Sample columns to report performance by, as A,B. By default sex, if there is such a column.",
        "str, list of str, or DataFrame",
    )
    max_features: Annotated[int, Meta(ge=1, le=200)] | None = setting(
        None, "The most markers in the panel; by default 20."
    )
    min_features: Annotated[int, Meta(ge=1, le=200)] = setting(1, "The fewest markers in the panel.")
    selector: str | PythonObject | None = setting(
        None,
        "How features are ranked: effects (the default), vote (of the LASSO and mRMR), lasso, mrmr or bw (each alone).",
        "str or scikit-learn selector",
    )
    vote: Literal["smooth", "papers"] | None = setting(
        None, "'papers' is their exact vote, with their models. 'smooth' is the selector called vote."
    )
    models: Sequence[str] = setting(
        (), "Candidate models, as A,B: LR, DLDA, SVM, KNN, AdaBoost, RF, Voting; or Shrunk ridge, Ridge, SVR, RF."
    )
    repeats: Annotated[int, Meta(ge=1, le=100)] | None = setting(
        None, "Repeats of the cross-validation; by default 3, and fewer for large cohorts."
    )
    permutations: Annotated[int, Meta(ge=0, le=100_000)] = setting(
        99, "Shuffles in the test for signal; 0 turns it off."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        papers = option("vote", "papers")
        if self.max_features is not None and self.min_features > self.max_features:
            raise InputError(f"{option('min_features')} is larger than {option('max_features')}. Change one of them.")
        if self.vote != "papers" and (self.alpha is not None or self.criterion != "quotient"):
            raise InputError(
                f"{option('alpha')} and {option('criterion')} belong to the papers' vote. Add {papers}, or drop them."
            )
        for name in ("include", "candidates", "selector", "vote"):
            if self.panel and getattr(self, name) not in (None, ()):
                raise InputError(f"{option('panel')} names every marker, so {option(name)} has no use. Drop one.")
        if self.vote and self.selector not in (None, "vote"):
            raise InputError(
                f"{option('vote')} and {option('selector')} each say how to rank features. Drop one of them."
            )
