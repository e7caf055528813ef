"""The options of `compare`."""

from dataclasses import dataclass
from typing import Literal

from panelwise.options.base import Options, setting


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Options):
    over: Literal["panel", "ranking"] = setting("panel", "Compare the runs' panels, or all their ranked features.")
