"""The report's files. A part that fails costs only itself."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from panelwise import wording
from panelwise.analyses import markers
from panelwise.analyses.compare import rank_column
from panelwise.analyses.record import Record
from panelwise.evaluation import forks
from panelwise.evaluation.workers import job_count
from panelwise.report import formats, sweep
from panelwise.report.figures import catalogue, shown
from panelwise.report.workbook import workbook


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
    environment.globals |= {"shaded": sweep.shaded, "labels": markers.labels, "rank_column": rank_column}
    environment.globals |= {"most_markers": shown.MOST_MARKERS}
    return environment


def _attempt(part: str, make: Callable[[Record], Any], record: Record) -> tuple[Any, str]:
    """What was made, or None and a sentence on why not."""
    try:
        return make(record), ""
    except Exception as error:
        return None, f"{part} could not be made ({type(error).__name__}: {error}). The results are not affected."


def _made(record: Record, tasks: list[forks.Task]) -> list[tuple[Any, str]]:
    """In order, within the run's own budget of cores."""
    asked = record.summary.get("settings", {}).get("jobs", 1)
    jobs = min(job_count(asked if isinstance(asked, int) else None), job_count(None))
    if jobs < 2 or not forks.are_safe():
        return [task(record) for task in tasks]
    with forks.Forks(min(jobs, len(tasks)) - 1, record) as helpers:
        results = dict(helpers.map([partial(_numbered, *each) for each in enumerate(tasks)]))
    return [results[place] for place in range(len(tasks))]


def _numbered(place: int, task: forks.Task, record: Record) -> tuple[int, Any]:
    return place, task(record)


def _figures(record: Record, with_pdf: bool) -> dict[str, forks.Task]:
    return {
        name: partial(_attempt, f"The figure {name!r}", partial(catalogue.drawing, draw, with_pdf=with_pdf))
        for name, draw in catalogue.available(record).items()
    }


def _page(record: Record, drawings: dict[str, catalogue.Drawing | None]) -> str:
    template = _environment().get_template(f"{record.summary['command']}.html")
    return template.render(run=record.summary, tables=record.tables, record=record, drawings=drawings)


def html(record: Record) -> str:
    return _page(record, {name: draw(record)[0] for name, draw in _figures(record, with_pdf=False).items()})


def files(record: Record) -> tuple[dict[str, bytes], list[str]]:
    """Each file by its path in the run's folder, and a sentence for each part that could not be made."""
    figures = _figures(record, with_pdf=True)
    book, *drawn = _made(record, [partial(_attempt, "The workbook", workbook), *figures.values()])
    drawings = {name: drawing for name, (drawing, _) in zip(figures, drawn, strict=True)}
    page = _attempt("The page", lambda _: _page(record, drawings).encode(errors="replace"), record)
    made: dict[str, bytes] = {}
    for name, drawing in drawings.items():
        if drawing:
            made |= {f"figures/{name}.svg": drawing.svg.encode(), f"figures/{name}.pdf": drawing.pdf}
    made |= {path: content for path, (content, _) in (("tables.xlsx", book), ("report.html", page)) if content}
    return made, [failure for _, failure in (*drawn, book, page) if failure]


def figure_names(record: Record) -> list[str]:
    return list(catalogue.available(record))


def figure(record: Record, name: str) -> Figure:
    return catalogue.figure(catalogue.available(record)[name], record)
