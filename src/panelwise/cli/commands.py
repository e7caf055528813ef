"""The commands. Each imports the library only when it runs, which keeps `--help` quick."""

import json
import sys
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

import panelwise as pw
from panelwise.errors import InputError
from panelwise.options.analysis import (
    CompareOptions,
    ContextOptions,
    DiscoverOptions,
    PredictOptions,
    PrepareOptions,
    PublishedOptions,
    QuestionOptions,
    RunOptions,
)
from panelwise.options.reading import ReadOptions
from panelwise.options.strata import StratifyOptions


def _default_shown(value: object) -> str | None:
    return None if value is None or value == () or isinstance(value, bool) else str(value)


app = App(
    name="panelwise",
    help="From an omics table to a small biomarker panel, with a performance figure that holds in the next cohort.",
    version=lambda: version("panelwise"),
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=(), negative_bool=(), show_default=_default_shown),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)


def _group(name: str, place: int) -> Parameter:
    return Parameter(name="*", group=Group(name, sort_key=place))


_QUESTION, _METHOD, _PREPARE = _group("Question", 1), _group("Method", 2), _group("Preprocessing", 3)
Question = Annotated[QuestionOptions | None, _QUESTION]
Prepare = Annotated[PrepareOptions | None, _PREPARE]
Reading = Annotated[ReadOptions | None, _group("Data", 4)]
Context = Annotated[ContextOptions | None, _group("Biological context", 5)]
Running = Annotated[RunOptions | None, _group("Run", 6)]
Data = Annotated[list[Path], Parameter(help="The omics table. Several files are layers of the same patients.")]
Saved = Annotated[Path, Parameter(help="The folder of a finished run.")]
Out = Annotated[Path, Parameter(help="The folder for the results and the report.")]


def keywords(*groups: Any) -> dict[str, Any]:
    return {option.name: getattr(group, option.name) for group in groups if group for option in fields(group)}


@app.command(sort_key=0)
def demo(
    *,
    out: Out = Path("panelwise-demo"),
    method: Annotated[DiscoverOptions | None, _METHOD] = None,
    context: Context = None,
    run: Running = None,
) -> None:
    """Run `discover` on the vendor's SomaScan example, with sex as the target."""
    pw.demo(out=out, verbose=True, **keywords(method, context, run))


@app.command(sort_key=1)
def inspect(
    data: Data,
    /,
    *,
    as_json: Annotated[bool, Parameter(name="--json", help="Print JSON, for scripts.")] = False,
    reading: Reading = None,
) -> None:
    """Show how a file is read, and which columns could be targets."""
    from panelwise import readers

    table = readers.read(_source(data), reading)
    print(json.dumps(readers.describe(table), indent=2) if as_json else readers.describe_text(table))
    # The other commands save their results. Here the printed text is all there is.
    if failure := getattr(sys.stdout, "failure", None):
        raise InputError(f"The description could not be written: {failure.strerror}. Free space, and try again.")


@app.command(sort_key=2)
def discover(
    data: Data,
    /,
    *,
    out: Out = Path("panelwise-discover"),
    question: Question = None,
    method: Annotated[DiscoverOptions | None, _METHOD] = None,
    prepare: Prepare = None,
    reading: Reading = None,
    context: Context = None,
    run: Running = None,
) -> None:
    """Find a small panel, and estimate without a leak how it will do in new patients."""
    pw.discover(_source(data), out=out, verbose=True, **keywords(question, method, prepare, reading, context, run))


@app.command(sort_key=3)
def published(
    data: Data,
    /,
    *,
    out: Out = Path("panelwise-published"),
    question: Question = None,
    method: Annotated[PublishedOptions | None, _METHOD] = None,
    no_audit: Annotated[bool, Parameter(help="Skip the audit, which takes most of the time.")] = False,
    reading: Reading = None,
    context: Context = None,
    run: Running = None,
) -> None:
    """Run the exact protocol of GLIO-Select and ProFWise, and audit its optimistic score."""
    options = keywords(question, method, reading, context, run) | {"audit": not no_audit}
    pw.published(_source(data), out=out, verbose=True, **options)


@app.command(sort_key=4)
def stratify(
    data: Data,
    /,
    *,
    out: Out = Path("panelwise-stratify"),
    question: Question = None,
    method: Annotated[StratifyOptions | None, _METHOD] = None,
    prepare: Prepare = None,
    reading: Reading = None,
    context: Context = None,
    run: Running = None,
) -> None:
    """Find markers within each sex (or any stratum), and test whether the strata really differ."""
    pw.stratify(_source(data), out=out, verbose=True, **keywords(question, method, prepare, reading, context, run))


@app.command(sort_key=5)
def predict(
    saved: Annotated[Path, Parameter(help="The folder of a run of discover or stratify, or its panel.json.")],
    data: Data,
    /,
    *,
    out: Out = Path("panelwise-predict"),
    question: Annotated[PredictOptions | None, _QUESTION] = None,
    reading: Reading = None,
    run: Running = None,
) -> None:
    """Score new samples with a saved panel. With --target, validate it."""
    pw.predict(saved, _source(data), out=out, verbose=True, **keywords(question, reading, run))


@app.command(sort_key=6)
def compare(
    runs: Annotated[
        list[Path], Parameter(help="Folders of finished runs, or files with a marker's name on each line.")
    ],
    /,
    *,
    out: Out = Path("panelwise-compare"),
    options: Annotated[CompareOptions | None, _group("Comparison", 1)] = None,
) -> None:
    """Find the markers that runs share, and the overlap expected by chance."""
    pw.compare(*runs, out=out, verbose=True, **keywords(options))


@app.command(sort_key=7)
def report(saved: Saved, /) -> None:
    """Draw the report of a saved run again."""
    folder = saved if saved.is_dir() else saved.parent
    pw.load(saved).write_report(folder)
    print(f"Open {folder / 'report.html'}")


@app.command(sort_key=8)
def fetch(
    accession: Annotated[str, Parameter(help="Such as GSE2990, GDS507, ST000022, AN000041 or brca_tcga.")],
    /,
    *,
    out: Annotated[Path | None, Parameter(help="The folder for the study. By default, its accession.")] = None,
    part: Annotated[str | None, Parameter(help="The platform, analysis, matrix or file to take as the data.")] = None,
    overwrite: Annotated[bool, Parameter(help="Replace a study that was fetched into the folder before.")] = False,
) -> None:
    """Download a study from GEO, the Metabolomics Workbench or cBioPortal, ready for `inspect`."""
    pw.fetch(accession, out=out, part=part, overwrite=overwrite, verbose=True)


def _source(paths: list[Path]) -> Path | list[Path]:
    return paths[0] if len(paths) == 1 else paths
