"""The report's files. If one figure or table fails, the rest is still made."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from scipy.special import expit

from panelwise import wording
from panelwise.analyses.common import markers
from panelwise.analyses.common.record import Record
from panelwise.analyses.compare.run import rank_column
from panelwise.execution.limits import one_core
from panelwise.lazy import Axes, Figure
from panelwise.report import calls, formats, handover, measures, sweep
from panelwise.report.checklist import checklist
from panelwise.report.figures import catalogue, shown
from panelwise.report.sections import SECTIONS
from panelwise.report.workbook import workbook
from panelwise.tasks import TASKS

Part = tuple[str, Callable[[Record], Any]]  # its name in a message, and what makes it


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("panelwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        optimized=False,  # each template runs once, so compiling quickly matters more
    )
    environment.filters |= formats.FILTERS | {"counted": wording.counted, "known": pd.notna}
    environment.filters |= {"percentage": wording.percentage, "proportion": wording.proportion, "probability": expit}
    environment.globals |= {"shaded": sweep.shaded, "labels": markers.labels, "rank_column": rank_column}
    environment.globals |= {"measure_name": measures.measure_name, "measure_meaning": measures.measure_meaning}
    environment.globals |= {"most_markers": shown.MOST_MARKERS, "tasks": TASKS}
    environment.globals |= {"call_rule": calls.call_rule, "threshold_origin": calls.threshold_origin}
    environment.globals["checklist"] = checklist
    return environment


def _attempt(part: str, make: Callable[[Record], Any], record: Record) -> tuple[Any, str]:
    """What was made, or None and a sentence on why not."""
    try:
        return make(record), ""
    except Exception as error:
        return None, f"{part} could not be made ({type(error).__name__}: {error}). The results are not affected."


def _figures(record: Record, with_pdf: bool) -> dict[str, Part]:
    return {
        name: (f"The figure {name!r}", partial(catalogue.drawing, draw, with_pdf=with_pdf))
        for name, draw in catalogue.available(record).items()
    }


def _page(record: Record, drawings: dict[str, catalogue.Drawing | None]) -> str:
    sections = [section for section in SECTIONS[record.summary.command] if section.applies(record)]
    return (
        _environment()
        .get_template("page.html")
        .render(run=record.summary, tables=record.tables, record=record, drawings=drawings, sections=sections)
    )


def specification(record: Record) -> bytes:
    page = _environment().get_template("assay.html").render(run=record.summary, pages=handover.specifications(record))
    return page.encode(errors="replace")


def _documents(record: Record) -> dict[str, Part]:
    """Those beside the page, by their paths."""
    parts: dict[str, Part] = {"tables.xlsx": ("The workbook", workbook)}
    if handover.panels_of(record):
        parts["assay.html"] = ("The specification of the assay", specification)
    if handover.has_calculator(record):
        parts["calculator.xlsx"] = ("The calculator", handover.calculator)
    return parts


def html(record: Record) -> str:
    figures = _figures(record, with_pdf=False)
    return _page(record, {name: _attempt(*part, record)[0] for name, part in figures.items()})


def files(record: Record) -> tuple[dict[str, bytes], list[str]]:
    """Each file by its path in the run's folder, and a sentence for each part that could not be made."""
    figures, documents = _figures(record, with_pdf=True), _documents(record)
    with one_core():
        written = {path: _attempt(*part, record) for path, part in documents.items()}
        drawn = [_attempt(*part, record) for part in figures.values()]
    drawings = {name: drawing for name, (drawing, _) in zip(figures, drawn, strict=True)}
    page = _attempt("The page", lambda _: _page(record, drawings).encode(errors="replace"), record)
    made: dict[str, bytes] = {}
    for name, drawing in drawings.items():
        if drawing:
            made |= {f"figures/{name}.svg": drawing.svg.encode(), f"figures/{name}.pdf": drawing.pdf}
    made |= {path: content for path, (content, _) in (written | {"report.html": page}).items() if content}
    return made, [failure for _, failure in (*drawn, *written.values(), page) if failure]


def figure_names(record: Record) -> list[str]:
    return list(catalogue.available(record))


def figure(record: Record, name: str, ax: Axes | None = None) -> Figure:
    return catalogue.figure(catalogue.available(record)[name], record, ax)
