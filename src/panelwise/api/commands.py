"""The public functions. Each takes its command's options as keywords: ``--max-features`` is ``max_features``."""

from pathlib import Path
from typing import Any

from panelwise import readers, storage
from panelwise.analyses import discover as discovery
from panelwise.analyses import published as publication
from panelwise.analyses import stratify as stratification
from panelwise.analyses import validate
from panelwise.api.context import Context
from panelwise.api.result import Result
from panelwise.api.run import Run
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.evaluation.workers import Workers
from panelwise.options.analysis import (
    ContextOptions,
    DiscoverOptions,
    PredictOptions,
    PrepareOptions,
    PublishedOptions,
    QuestionOptions,
)
from panelwise.options.checked import from_keywords
from panelwise.options.reading import ReadOptions
from panelwise.options.strata import StratifyOptions
from panelwise.study.question import build_study, preparation_from

Out = str | Path | None
_DISCOVER = (QuestionOptions, PrepareOptions, DiscoverOptions, ContextOptions)


def read(source: Any, **options: Any) -> Dataset:
    """Read an omics table, and join its sample tables by id.

    Parameters
    ----------
    source : path, DataFrame, array or AnnData, or a list or dict of those
        Several are omics layers of the same patients.
    **options
        ``samples``, ``where``, ``exclude`` and the other data options of ``panelwise inspect --help``.
    """
    return readers.read(source, *from_keywords(options, ReadOptions))


def discover(data: Any, y: Any = None, *, out: Out = None, verbose: bool = False, **options: Any) -> Result:
    """Find a small panel, and estimate without a leak how it will do in new patients.

    Parameters
    ----------
    data : Dataset, or anything that `read` takes
    y : Series or array, optional
        The outcome, unless ``target`` names it. A Series is joined by its index.
    out : path, optional
        A folder to save in. With one, an interrupted run goes on where it stopped.
    verbose : bool
        Print what the command line prints.
    **options
        Those of ``panelwise discover --help``, such as ``target``, ``groups``, ``covariates``, ``max_features``,
        ``permutations``, ``seed`` and ``jobs``. An option that names a column also takes the values themselves,
        and ``scheduler`` takes a Dask client.

    Examples
    --------
    >>> result = discover("serum.adat", samples="clinical.xlsx", target="relapse")
    >>> result.panel, result.estimate, result.signal
    """
    run = Run("discover", out, verbose, options, *_DISCOVER)
    return _discover(run, run.read(data, y))


def _discover(run: Run, table: Dataset) -> Result:
    asked, prepare, method, extras = run.options
    question = build_study(table, asked, preparation_from(prepare), run.run.seed, covariates=method.covariates)
    del table  # the question holds its own copy
    context = Context(extras, question.data)
    with run.workers(question) as workers:
        record = discovery.discover(question, method, workers)
    return run.finish(context.added_to(record))


def published(data: Any, y: Any = None, *, out: Out = None, verbose: bool = False, **options: Any) -> Result:
    """Run the exact protocol of GLIO-Select and ProFWise, whose score is optimistic, and audit it.

    The parameters are those of `discover`, with the options of ``panelwise published --help``, such as ``alpha``,
    ``transform`` and ``audit``.
    """
    run = Run("published", out, verbose, options, QuestionOptions, PublishedOptions, ContextOptions)
    table = run.read(data, y)
    asked, method, extras = run.options
    question = build_study(table, asked, publication.papers_preparation(table, method), run.run.seed, as_published=True)
    del table
    context = Context(extras, question.data)
    with run.workers(question) as workers:
        record = publication.published(question, method, workers)
    return run.finish(context.added_to(record))


def stratify(data: Any, y: Any = None, *, out: Out = None, verbose: bool = False, **options: Any) -> Result:
    """Find markers within each level of ``by``, such as sex, and test whether the levels really differ.

    The parameters are those of `discover`, with the options of ``panelwise stratify --help``. ``selector`` also takes
    any scikit-learn selector, and ``validation`` anything that `read` takes.
    """
    run = Run("stratify", out, verbose, options, QuestionOptions, PrepareOptions, StratifyOptions, ContextOptions)
    table = run.read(data, y)
    asked, prepare, method, extras = run.options
    if method.by is None:
        raise InputError("Name the column that holds the strata with --by.")
    question = build_study(table, asked, preparation_from(prepare), run.run.seed, required=[method.by])
    other = None if method.validation is None else run.read_another(method.validation, method.validation_samples, table)
    del table
    context = Context(extras, question.data)
    with run.workers(question) as workers:
        record = stratification.stratify(question, method, other, workers)
    return run.finish(context.added_to(record))


def predict(
    saved: Result | str | Path, data: Any, y: Any = None, *, out: Out = None, verbose: bool = False, **options: Any
) -> Result:
    """Score new samples with a saved panel. Given their outcome, validate it, with no refit.

    `saved` is a result, its folder or its panel.json. The other parameters are those of `discover`, with the options
    of ``panelwise predict --help``.
    """
    record = (saved if isinstance(saved, Result) else load(saved)).record
    run = Run("predict", out, verbose, options, PredictOptions)
    run.arguments.append(saved)
    table = run.read(data, y, *((record.panels.features, record.panels.reading.recipe) if record.panels else ()))
    with Workers():  # for its limit on threads
        scored = validate.predict(record, table, run.options[0], run.run.seed)
    return run.finish(scored)


def load(path: str | Path) -> Result:
    """Open a saved run, or a panel.json on its own. Nothing in it is executed."""
    return Result(storage.load(path))


def demo(*, out: Out = None, verbose: bool = False, **options: Any) -> Result:
    """`discover` on the SomaScan example that comes with `somadata`, with sex as the target."""
    run = Run("discover", out, verbose, options | {"target": "Sex"}, *_DISCOVER)
    data = run.read(readers.demo_path()).noting(
        "This is the vendor's example, from the somadata package. The vendor altered its data, so it shows how "
        "panelwise works and supports no biological claim."
    )
    return _discover(run, data)
