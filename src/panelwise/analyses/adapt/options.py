"""The options of `adapt`."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import Column, Columns, Label, Tables, setting
from panelwise.options.preparation import ScaleOptions
from panelwise.options.question import FittingOptions
from panelwise.spelling import option


@dataclass(frozen=True, kw_only=True)
class AdaptOptions(FittingOptions, ScaleOptions):
    target: Column | None = setting(
        None, "Learn from samples with this outcome, and cross-validate the result.", "str, Series or array"
    )
    controls: str | None = setting(None, "Learn from known controls, as COL=VALUE.")
    prevalence: Annotated[float, Meta(ge=0, le=1)] | None = setting(
        None, "Learn from unlabelled samples, of which this share are positive, or had the event."
    )
    bridge: Tables = setting(
        (),
        "Learn from samples that were also measured at home: the file of those measurements, with the same ids.",
        "anything that `read` takes",
    )
    event: Column | None = setting(
        None,
        "For a survival panel, the column that says whether the event was seen; by default as in training.",
        "str, Series or array",
    )
    positive: Label | None = setting(
        None, "The level of `target` that counts as positive, or as the event, if it is not coded as in training."
    )
    subgroups: Columns = setting(
        (), "With `target`, sample columns to report performance by, as A,B.", "str, list of str, or DataFrame"
    )
    stratum: Label | None = setting(None, "For a run of stratify, the stratum whose panel is adapted.")

    def source(self) -> str:
        """The one option that says what is known of the new samples."""
        given = [name for name in ("target", "controls", "prevalence") if getattr(self, name) is not None]
        given += ["bridge"] * bool(self.bridge)
        if len(given) > 1:
            raise InputError(f"{option(given[0])} and {option(given[1])} each set the new levels. Keep one of them.")
        if not given:
            raise InputError(
                "A higher level could mean another assay or more cases, so say what is known of these samples: their "
                f"outcome ({option('target')}), which are controls ({option('controls', 'COL=VALUE')}), the share that "
                f"are positive ({option('prevalence')}), or their values at home ({option('bridge')})."
            )
        if self.positive is not None and self.target is None:
            raise InputError(f"{option('positive')} says how {option('target')} is coded. Add that, or drop it.")
        return given[0]
