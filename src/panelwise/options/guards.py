"""Ways past the checks on new data."""

from dataclasses import dataclass

from panelwise.options.base import Options, setting


@dataclass(frozen=True, kw_only=True)
class GuardOptions(Options):
    allow_missing_markers: bool = setting(
        False, "Score even if markers are absent. A sample that lacks most of them still gets no call."
    )
    allow_scale_shift: bool = setting(
        False, "Score even if markers look to be in other units, or far outside the training range."
    )
