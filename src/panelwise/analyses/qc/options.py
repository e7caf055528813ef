"""The options of `qc`."""

from dataclasses import dataclass

from panelwise.options.base import Column, Columns, Options, setting


@dataclass(frozen=True, kw_only=True)
class QcOptions(Options):
    target: Column | None = setting(
        None, "The outcome. It only colours a plot, and changes no flag.", "str, Series or array"
    )
    batch: Columns = setting(
        (),
        "The plate, run or site to colour a plot by, or 'none'. By default, a column that is named like one.",
        "str, list of str, or DataFrame",
    )
    groups: Column | None = setting(
        None, "The column that names the patient, whose samples are expected to be alike.", "str, Series or array"
    )
    cohort: Column | None = setting(
        None, "The column that names independent studies or centres. Each is checked by itself.", "str, Series or array"
    )
    run_order: str | None = setting(
        None, "The column with the order or date of measurement. By default, one that is named like it."
    )
