"""The options of `predict`."""

from dataclasses import dataclass

from panelwise.options.base import Column, Columns, Label, setting
from panelwise.options.guards import GuardOptions
from panelwise.options.operating import OperatingOptions
from panelwise.options.question import GroupingOptions


@dataclass(frozen=True, kw_only=True)
class PredictOptions(OperatingOptions, GuardOptions, GroupingOptions):
    target: Column | None = setting(
        None,
        "The observed outcome. With it, this is an external validation; nothing is refitted.",
        "str, Series or array",
    )
    event: Column | None = setting(
        None,
        "For a survival panel, the column that says whether the event was seen; by default as in training.",
        "str, Series or array",
    )
    positive: Label | None = setting(
        None, "The level that counts as positive, or as the event, if it is not coded as in training."
    )
    subgroups: Columns = setting(
        (),
        "Sample columns to report performance by, as A,B. By default sex, if there is such a column.",
        "str, list of str, or DataFrame",
    )
    stratum: Label | None = setting(
        None, "For a run of stratify, score every sample with this stratum's panel, not each with its own."
    )
