"""What a laboratory gets: the calculator, and the facts of the assay's specification."""

import io
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from panelwise.analyses.common import operating_point
from panelwise.analyses.common.record import Record
from panelwise.panel.assay import has_only_known_steps, marker_limits, reference_levels
from panelwise.panel.formula import loading_rules
from panelwise.panel.panel import Panel, PanelSet
from panelwise.report.calculator.form import add_sheets
from panelwise.report.calls import call_rule
from panelwise.study.cohorts import home_scale_rule

_UNSUPPORTED = "This panel is unsupported: in the cohort where it was found, it did not clearly beat chance."


def panels_of(record: Record) -> dict[str, Panel]:
    """By stratum. Empty if the record has none that can be written out."""
    panels = (record.panels or record.applied_panels or PanelSet({})).panels
    return panels if all(map(has_only_known_steps, panels.values())) else {}


def has_calculator(record: Record) -> bool:
    panels = panels_of(record).values()
    return bool(panels) and all(panel.model.kind == "linear" for panel in panels)


def calculator(record: Record) -> bytes:
    content, panels = io.BytesIO(), panels_of(record)
    with Workbook(content, {"in_memory": True}) as book:
        for number, (stratum, panel) in enumerate(panels.items(), 1):
            notes = [_UNSUPPORTED] * (panel.supported is False) + [_call_rule(panel)]
            if home := panel.reading.home_cohort:
                notes.append(home_scale_rule(home))
            if panel.prevalence is not None:
                notes.append(f"The probability holds at a prevalence of {100 * panel.prevalence:.3g}%.")
            add_sheets(book, panel, f" {number}" * (len(panels) > 1), _title(panel, stratum), notes, _genes(record))
    return content.getvalue()


def specifications(record: Record) -> list[dict[str, Any]]:
    """For the template, a page for each panel."""
    genes = _genes(record)
    return [
        {
            "panel": panel,
            "title": _title(panel, stratum),
            "caution": _UNSUPPORTED if panel.supported is False else "",
            "call_rule": _call_rule(panel),
            "point": getattr(record.summary, "operating_point", None) if not stratum else None,
            "markers": marker_limits(panel)
            .assign(gene=[genes.get(name) for name in panel.markers], share=panel.weights()[: len(panel.markers)])
            .reset_index(names="feature"),
            "references": reference_levels(panel),
            "loadings": loading_rules(panel),
        }
        for stratum, panel in panels_of(record).items()
    ]


def _call_rule(panel: Panel) -> str:
    return call_rule(operating_point.unmeasured([panel]), panel.target)


def _title(panel: Panel, stratum: str) -> str:
    outcome = "the time to the event" if panel.target.event else panel.target.name
    return f"Panel for {outcome}" + f", in {stratum}" * bool(stratum)


def _genes(record: Record) -> dict[str, str]:
    rows = record.tables.get("panel", pd.DataFrame()).to_dict("records")
    return {row["feature"]: gene for row in rows if isinstance(gene := row.get("gene"), str) and gene != row["feature"]}
