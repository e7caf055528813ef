"""The public functions. Their keywords are declared in `calls.py`."""

import os
from dataclasses import fields
from functools import partial

from panelwise import readers, storage
from panelwise.analyses.discover import run as discovery
from panelwise.analyses.published import run as publication
from panelwise.analyses.stratify import run as stratification
from panelwise.api.calls import DemoCall, DiscoverCall, PredictCall, PublishedCall, ReadCall, StratifyCall
from panelwise.api.context import Context
from panelwise.api.named_markers import NamedMarkers
from panelwise.api.predicting import PredictResult, apply_panel, saved_record
from panelwise.api.result import Result
from panelwise.api.results import DiscoverResult, PublishedResult, StratifyResult, result_of
from panelwise.api.run import Run
from panelwise.api.signatures import takes, takes_also
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.spelling import option
from panelwise.study.cohorts import build_across_cohorts
from panelwise.study.question import Question, build_study, preparation_from


@takes(ReadCall)
def read(call: ReadCall) -> Dataset:
    """Read an omics table, and join its clinical tables by sample id.

    Returns
    -------
    Dataset
        Every analysis takes it as its data. Its `notes` say what was left out or changed.

    Examples
    --------
    >>> data = pw.read("serum.adat", where="PlateId=Example Adat Set001")
    >>> data.to_frame().shape, data.samples["Sex"].value_counts()
    """
    return readers.read(call.source, call.only(ReadOptions))


@takes(DiscoverCall)
def discover(call: DiscoverCall) -> DiscoverResult:
    """Find a small panel, and estimate without a leak how it will do in new patients.

    Returns
    -------
    DiscoverResult

    Examples
    --------
    >>> result = pw.discover(X[:60], y[:60], max_features=5)
    >>> result.panel, result.estimate.value, result.signal
    """
    return _discover(Run("discover", call))


def discovery_question(run: Run[DiscoverCall], *notes: str) -> Question:
    """Read the call's data and build its question, which holds its own copy of them."""
    data = run.read().noting(*notes)
    asked = run.call
    build = partial(build_study, asked=asked, preparation=preparation_from(asked), seed=asked.seed)
    return build_across_cohorts(data, asked.cohort, partial(build, covariates=asked.covariates))


def _discover(run: Run[DiscoverCall], *notes: str) -> DiscoverResult:
    question = discovery_question(run, *notes)
    asked = run.call
    context = Context(asked, question.data)
    named = NamedMarkers(asked, question)
    run.add_inputs(named.sources)
    with run.workers(question) as workers:
        record = discovery.discover(question, asked, named.shape, workers)
    return run.finish(context.added_to(record), DiscoverResult)


@takes(PublishedCall)
def published(call: PublishedCall) -> PublishedResult:
    """Run the exact protocol of GLIO-Select and ProFWise, whose score is optimistic, and audit it.

    Returns
    -------
    PublishedResult

    Examples
    --------
    >>> paper = pw.published(X[:, :5], y, alpha=0.1, audit=False)
    >>> paper.published.value, paper.panel
    """
    run = Run("published", call)
    data = run.read()
    asked = run.call
    question = build_study(data, asked, publication.papers_preparation(data, asked), asked.seed, as_published=True)
    del data
    context = Context(asked, question.data)
    with run.workers(question) as workers:
        record = publication.published(question, asked, workers)
    return run.finish(context.added_to(record), PublishedResult)


@takes(StratifyCall)
def stratify(call: StratifyCall) -> StratifyResult:
    """Find markers within each sex, or any other stratum, and test whether the strata really differ.

    Returns
    -------
    StratifyResult

    Examples
    --------
    >>> by_sex = pw.stratify(X, y, by=["F"] * 40 + ["M"] * 40, repeats=2)
    >>> by_sex.markers["F"], by_sex.p_value
    """
    run = Run("stratify", call)
    data = run.read()
    asked = run.call
    if asked.by is None:
        raise InputError(f"Name the column that holds the strata with {option('by')}.")
    question = build_study(data, asked, preparation_from(asked), asked.seed, required=[asked.by])
    other = None if asked.validation is None else run.read_another(asked.validation, asked.validation_samples, data)
    del data
    context = Context(asked, question.data)
    with run.workers(question) as workers:
        record = stratification.stratify(question, asked, other, workers)
    return run.finish(context.added_to(record), StratifyResult)


@takes_also(PredictCall)
def predict(saved: Result | str | os.PathLike[str], call: PredictCall) -> PredictResult:
    """Score new samples with a saved panel. Given their outcome, validate it. Nothing is refitted.

    Parameters
    ----------
    saved : Result or path
        A result of `discover`, `stratify` or `adapt`, its folder, or its panel.json.

    Returns
    -------
    PredictResult

    Examples
    --------
    >>> validation = pw.predict(result, X[60:], y[60:])
    >>> validation.estimate, validation.predictions
    """
    return apply_panel(saved_record(saved), saved, call)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a saved run of any release so far. Nothing in it is executed.

    Parameters
    ----------
    path : path
        The run's folder, or a panel.json on its own.

    Returns
    -------
    Result
        Of the class that the run's analysis returns.

    Examples
    --------
    >>> pw.load("run").verdict
    """
    return result_of(storage.load(path))


@takes(DemoCall)
def demo(call: DemoCall) -> DiscoverResult:
    """Run `discover` on the vendor's SomaScan example, with sex as the target.

    Returns
    -------
    DiscoverResult

    Examples
    --------
    >>> pw.demo(repeats=1, permutations=0).tables["panel"]
    """
    given = {each.name: getattr(call, each.name) for each in fields(call)}
    return _discover(
        Run("discover", DiscoverCall(readers.demo_path(), target="Sex", **given)),
        "This is the vendor's example, from the somadata package. The vendor altered its data, so it shows how "
        "panelwise works and supports no biological claim.",
    )
