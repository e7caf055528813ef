"""How the values are prepared. All of it is learned inside the training folds."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from panelwise.options.base import Options, setting


@dataclass(frozen=True, kw_only=True)
class ScaleOptions(Options):
    gaps: Literal["auto", "undetected", "average"] = setting(
        "auto", "What an empty cell counts as: too low to detect, or the average. 'auto' learns it from the data."
    )
    transform: Literal["auto", "log2", "none"] = setting(
        "auto", "Whether to take logs. 'auto' goes by the format, or else by the shape of the values."
    )
    normalize: Literal["auto", "median", "total", "none"] = setting(
        "auto", "Remove each sample's depth or loading. 'auto' does so for counts, and if it is large or misleading."
    )


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(ScaleOptions):
    max_missing: Annotated[float, Meta(ge=0, le=1)] | None = setting(
        None, "Drop features missing in over this share of the training samples: by default 0.3, or 0.8 if undetected."
    )
