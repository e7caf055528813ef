"""What is to be predicted, and which samples belong together."""

from dataclasses import dataclass
from typing import Literal

from panelwise.options.base import Column, Columns, Label, Options, setting


@dataclass(frozen=True, kw_only=True)
class GroupingOptions(Options):
    """What is not said here is found from the data."""

    groups: Column | None = setting(
        None,
        "The column that names the patient, whose samples then stay together; 'none' if all are independent.",
        "str, Series or array",
    )
    batch: Columns = setting(
        (),
        "A technical grouping, such as a plate or site: samples are compared only within it. Or 'none'.",
        "str, list of str, or DataFrame",
    )
    clinical: Columns = setting(
        (),
        "Columns, as A,B, that describe the patient and not the handling, and so are never taken for a batch.",
        "str, list of str, or DataFrame",
    )


@dataclass(frozen=True, kw_only=True)
class FittingOptions(GroupingOptions):
    """Of any analysis that fits something to its samples."""

    keep_failed: bool = setting(False, "Fit also to the samples that plainly failed the quality checks.")


@dataclass(frozen=True, kw_only=True)
class QuestionOptions(FittingOptions):
    target: Column | None = setting(
        None,
        "What to predict: a sample column, or a feature by id or gene symbol. For survival, the column of times.",
        "str, Series or array",
    )
    positive: Label | None = setting(None, "The level that counts as positive, or as the event.")
    task: Literal["auto", "binary", "multiclass", "regression", "survival"] = setting(
        "auto", "The kind of target, if not the inferred one."
    )
    event: Column | None = setting(
        None, "The column that says whether the event was seen. It makes the task survival.", "str, Series or array"
    )
