"""The commands. Each imports the library only when it runs, which keeps `--help` quick."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

import panelwise as pw
from panelwise.api.calls import (
    AdaptCall,
    CompareCall,
    DemoCall,
    DiscoverCall,
    PlanCall,
    PredictCall,
    PublishedCall,
    QcCall,
    ReadCall,
    StratifyCall,
)
from panelwise.cli.parameters import MAIN, with_options
from panelwise.errors import InputError


def _default_shown(value: object) -> str | None:
    return None if value is None or value == () or isinstance(value, bool) else str(value)


app = App(
    name="panelwise",
    help=(
        "From an omics table to a small biomarker panel, with a performance figure that can be trusted.\n\n"
        "New here? Try `panelwise demo`. With your own data, run `inspect`, then `discover`, then `predict`."
    ),
    version=lambda: version("panelwise"),
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=(), negative_bool=(), show_default=_default_shown),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

Data = Annotated[
    list[Path], Parameter(help="The omics table. Give several files to combine omics of the same patients.", group=MAIN)
]
Saved = Annotated[
    Path, Parameter(help="The folder of a run of discover, stratify or adapt, or its panel.json.", group=MAIN)
]
Out = Annotated[Path, Parameter(help="The folder for the results and the report.", group=MAIN)]


@app.command(sort_key=0)
@with_options(DemoCall, main=["overwrite"])
def demo(*, out: Out = Path("panelwise-demo"), **options: Any) -> None:
    """Try panelwise on example data: find a panel for sex in a SomaScan file. It needs no options."""
    pw.demo(out=out, verbose=True, **options)


@app.command(sort_key=1)
@with_options(ReadCall, main=["samples", "where"])
def inspect(
    data: Data,
    /,
    *,
    as_json: Annotated[bool, Parameter(name="--json", help="Print JSON, for scripts.", group=MAIN)] = False,
    **options: Any,
) -> None:
    """Show how a file is read, and which columns could be predicted.

    Example: panelwise inspect serum.adat --samples clinical.xlsx
    """
    from panelwise import readers

    table = pw.read(_source(data), **options)
    print(json.dumps(readers.describe(table), indent=2) if as_json else readers.describe_text(table))
    # The other commands save their results. Here the printed text is all there is.
    if failure := getattr(sys.stdout, "failure", None):
        raise InputError(f"The description could not be written: {failure.strerror}. Free space, and try again.")


@app.command(sort_key=1.5)
@with_options(QcCall, main=["samples", "target", "batch", "run_order"])
def qc(data: Data, /, *, out: Out = Path("panelwise-qc"), **options: Any) -> None:
    """Check the samples' quality: failures, duplicates, mix-ups of sex, batches, drift and precision.

    Example: panelwise qc serum.adat --samples clinical.xlsx --target relapse --out checks
    """
    pw.qc(_source(data), out=out, verbose=True, **options)


@app.command(sort_key=2)
@with_options(DiscoverCall, main=["samples", "target", "event", "groups", "covariates", "max_features"])
def discover(data: Data, /, *, out: Out = Path("panelwise-discover"), **options: Any) -> None:
    """Find a small panel of markers, and estimate how well it will do in new patients.

    Example: panelwise discover serum.adat --samples clinical.xlsx --target relapse --out run
    """
    pw.discover(_source(data), out=out, verbose=True, **options)


@app.command(sort_key=3)
@with_options(PublishedCall, main=["samples", "target", "alpha", "audit"])
def published(data: Data, /, *, out: Out = Path("panelwise-published"), **options: Any) -> None:
    """Run the protocol of the GLIO-Select and ProFWise papers, and check its optimistic score.

    Example: panelwise published serum.adat --samples clinical.xlsx --target relapse --out paper
    """
    pw.published(_source(data), out=out, verbose=True, **options)


@app.command(sort_key=4)
@with_options(StratifyCall, main=["samples", "target", "by"])
def stratify(data: Data, /, *, out: Out = Path("panelwise-stratify"), **options: Any) -> None:
    """Find markers within each sex, or other group, and test whether the groups really differ.

    Example: panelwise stratify serum.adat --samples clinical.xlsx --target relapse --by sex --out by-sex
    """
    pw.stratify(_source(data), out=out, verbose=True, **options)


@app.command(sort_key=5)
@with_options(PredictCall, main=["samples", "target"])
def predict(
    saved: Saved,
    data: Data,
    /,
    *,
    out: Out = Path("panelwise-predict"),
    **options: Any,
) -> None:
    """Score new samples with a saved panel. With --target, validate it.

    Example: panelwise predict run next_cohort.adat --samples next.xlsx --target relapse --out validation
    """
    pw.predict(saved, _source(data), out=out, verbose=True, **options)


@app.command(sort_key=5.2)
@with_options(AdaptCall, main=["samples", "target", "controls", "prevalence", "bridge"])
def adapt(saved: Saved, data: Data, /, *, out: Out = Path("panelwise-adapt"), **options: Any) -> None:
    """Fit a saved panel to another laboratory or platform. Give one of --target, --controls, --prevalence and --bridge.

    Example: panelwise adapt run other_lab.csv --prevalence 0.4 --out run-other-lab
    """
    pw.adapt(saved, _source(data), out=out, verbose=True, **options)


@app.command(sort_key=5.8)
@with_options(PlanCall, main=["precision", "beat", "prevalence"])
def plan(
    saved: Annotated[Path, Parameter(help="The folder of a run of discover, or of a validation.", group=MAIN)],
    data: Annotated[list[Path] | None, Parameter(help="The run's omics table, if it has moved.", group=MAIN)] = None,
    /,
    *,
    out: Out = Path("panelwise-plan"),
    **options: Any,
) -> None:
    """Say how many patients the validation study needs, and whether more discovery samples would help.

    Example: panelwise plan run --precision 0.05 --prevalence 0.2 --out study
    """
    pw.plan(saved, _source(data) if data else None, out=out, verbose=True, **options)


@app.command(sort_key=6)
@with_options(CompareCall, main=["over"])
def compare(
    runs: Annotated[
        list[Path], Parameter(help="Folders of finished runs, or files with a marker's name on each line.", group=MAIN)
    ],
    /,
    *,
    out: Out = Path("panelwise-compare"),
    **options: Any,
) -> None:
    """Find the markers that runs share, and the overlap expected by chance.

    Example: panelwise compare serum-run tissue-run --out both
    """
    pw.compare(*runs, out=out, verbose=True, **options)


@app.command(sort_key=7)
def report(saved: Annotated[Path, Parameter(help="The folder of a finished run.")], /) -> None:
    """Draw the report of a saved run again."""
    folder = saved if saved.is_dir() else saved.parent
    pw.load(saved).write_report(folder)
    print(f"Open {folder / 'report.html'}")


@app.command(sort_key=8)
def fetch(
    accession: Annotated[str, Parameter(help="Such as GSE2990, GDS507, ST000022, AN000041, brca_tcga or example.")],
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
