"""The options of `published`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from panelwise.options.base import setting
from panelwise.options.papers import PapersVoteOptions


@dataclass(frozen=True, kw_only=True)
class PublishedOptions(PapersVoteOptions):
    transform: Literal["auto", "log2", "z-score", "none"] = setting(
        "auto", "'auto' takes log2 of an ADAT, as the papers do, and leaves other tables as they are."
    )
    audit: bool = setting(True, "Also score the whole protocol on unseen samples and on shuffled labels.")
    permutations: Annotated[int, Meta(ge=0, le=1000)] | None = setting(
        None, "Shuffles in the audit. By default 20, or 5 with over 500 samples and over 500 features."
    )
    unselected_forest: bool = setting(
        False, "With a number as the target, grow the forest on all features even in a table of over 2 million values."
    )
