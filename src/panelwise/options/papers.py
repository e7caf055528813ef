"""The settings of the papers' vote."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from panelwise.options.base import Options, setting


@dataclass(frozen=True, kw_only=True)
class PapersVoteOptions(Options):
    alpha: Annotated[float, Meta(ge=1e-12, le=1e12)] | None = setting(
        None, "The LASSO penalty of the papers' vote. By default it is tuned by 10-fold cross-validation."
    )
    criterion: Literal["quotient", "difference"] = setting(
        "quotient", "mRMR in the papers' vote: F over correlation, or the mutual-information difference."
    )
