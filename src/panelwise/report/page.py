"""The report's files. A part that fails costs only itself."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from panelwise.analyses import markers, wording
from panelwise.analyses.compare import rank_column
from panelwise.analyses.record import Record
from panelwise.evaluation import processes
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


class _Part(NamedTuple):
    name: str
    made: Any = None
    failure: str = ""


def _attempt(name: str, make: Callable[[Record], Any], record: Record) -> _Part:
    try:
        return _Part(name, make(record))
    except Exception as error:
        failure = f"{name} could not be made ({type(error).__name__}: {error}). The results are not affected."
        return _Part(name, failure=failure)


def _parts(record: Record, makers: dict[str, Callable[[Record], Any]]) -> list[_Part]:
    """In the makers' order. They share the run's budget of cores, where that costs no start-up."""
    tasks = [partial(_attempt, *each) for each in makers.items()]
    asked = record.summary.get("settings", {}).get("jobs", 1)
    jobs = min(job_count(asked if isinstance(asked, int) else None), job_count(None), len(tasks))
    if jobs < 2 or not processes.can_fork():
        return [task(record) for task in tasks]
    with processes.forked(jobs - 1, record) as helpers:
        return sorted(helpers.map(tasks), key=lambda part: list(makers).index(part.name))


def _figure_makers(record: Record, with_pdf: bool) -> dict[str, Callable[[Record], Any]]:
    return {
        f"The figure {name!r}": partial(catalogue.drawing, draw, with_pdf=with_pdf)
        for name, draw in catalogue.available(record).items()
    }


def _page(record: Record, figures: list[_Part]) -> str:
    template = _environment().get_template(f"{record.summary['command']}.html")
    drawings = {name: part.made for name, part in zip(figure_names(record), figures, strict=True)}
    return template.render(run=record.summary, tables=record.tables, record=record, drawings=drawings)


def html(record: Record) -> str:
    return _page(record, _parts(record, _figure_makers(record, with_pdf=False)))


def files(record: Record) -> tuple[dict[str, bytes], list[str]]:
    """Each file by its path in the run's folder, and a sentence for each part that could not be made."""
    book, *figures = _parts(record, {"The workbook": workbook} | _figure_makers(record, with_pdf=True))
    page = _attempt("The page", lambda own: _page(own, figures).encode(errors="replace"), record)
    made: dict[str, bytes] = {}
    for name, (_, drawing, _) in zip(figure_names(record), figures, strict=True):
        if drawing:
            made |= {f"figures/{name}.svg": drawing.svg.encode(), f"figures/{name}.pdf": drawing.pdf}
    made |= {path: part.made for path, part in (("tables.xlsx", book), ("report.html", page)) if part.made}
    return made, [part.failure for part in (*figures, book, page) if part.failure]


def figure_names(record: Record) -> list[str]:
    return list(catalogue.available(record))


def figure(record: Record, name: str) -> Figure:
    return catalogue.figure(catalogue.available(record)[name], record)
