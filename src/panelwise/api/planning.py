"""`plan`, which reads a finished run, and that run's data again for the learning curve."""

import os
import shlex
from dataclasses import fields, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from panelwise import storage
from panelwise.analyses.common.markers import outcomes_table
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import Summary
from panelwise.analyses.discover.method import method_for
from panelwise.analyses.discover.shape import with_references_among_candidates
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.plan import run as planning
from panelwise.analyses.plan.curve import with_learning_curve, without_learning_curve
from panelwise.analyses.plan.summary import PlanSummary
from panelwise.api import provenance
from panelwise.api.calls import DiscoverCall, PlanCall
from panelwise.api.commands import discovery_question
from panelwise.api.named_markers import NamedMarkers
from panelwise.api.result import Result
from panelwise.api.results import PlanResult
from panelwise.api.run import Run, deliver
from panelwise.api.signatures import takes_also
from panelwise.errors import InputError
from panelwise.options.context import ContextOptions
from panelwise.options.running import RunOptions
from panelwise.spelling import option
from panelwise.study.question import Question


@takes_also(PlanCall)
def plan(saved: Result | str | os.PathLike[str], call: PlanCall) -> PlanResult:
    """Work out how many patients the validation study needs, and whether more discovery samples would help.

    Parameters
    ----------
    saved : Result or path
        A result of `discover` or `adapt`, or of `predict` with the outcomes, or its folder.

    Returns
    -------
    PlanResult

    Examples
    --------
    >>> study = pw.plan(result, X[:60], y[:60], precision=0.05, prevalence=0.2)
    >>> study.n_patients, study.n_cases, study.learning_curve
    """
    if not isinstance(saved, Result | str | os.PathLike):
        raise InputError(f"The first argument is a result or the folder of its run, not a {type(saved).__name__}.")
    earlier = saved.record if isinstance(saved, Result) else storage.load(saved)
    folder = None if call.out is None else storage.Folder(call.out, call.overwrite)
    if folder:
        folder.spare([saved])
        folder.claim()
    record = planning.plan(earlier.summary, call)
    if call.learning_curve and isinstance(earlier.summary, DiscoverSummary):
        record = _with_curve(record, earlier, None if isinstance(saved, Result) else Path(saved), call)
    given = [] if call.data is None else call.data if isinstance(call.data, list | tuple) else [call.data]
    summary = replace(
        record.summary,
        inputs=earlier.summary.inputs,
        settings=provenance.settings(call),
        versions=provenance.versions(),
        command_line=provenance.command_line("plan", [saved, *given], call),
    )
    return deliver(PlanResult(replace(record, summary=summary)), folder, call.prints, said=[])


def _with_curve(
    record: Record[PlanSummary], earlier: Record, folder: Path | None, call: PlanCall
) -> Record[PlanSummary]:
    """The study's size does not need the data, so it is given even if they cannot be found."""
    try:
        run = Run("plan", _repeated(earlier.summary, folder, call))
        question = discovery_question(run)
        shape = NamedMarkers(run.call, question).shape
        question = with_references_among_candidates(question, shape)
        method = method_for(question.study, run.call, shape)
        has_changed = call.data is None and not _checksums(run.inputs) <= _checksums(earlier.summary.inputs)
        if has_changed or not _has_the_samples_of(question, earlier):
            raise InputError("Give the same samples, features and outcomes as it had.")
    except InputError as error:
        if call.data is not None:
            raise InputError(f"The run's search cannot be repeated on these data. {error}") from None
        remedy = f"Give them after the run, with {option('samples')} for a clinical table"
        return without_learning_curve(record, f"the run's data were moved or changed, or were not files. {remedy}")
    for column in question.roles.tied:
        if column.name in earlier.summary.batch:  # the run found it to be a batch only by fitting
            question = question.within(column)
    with run.workers(question) as workers:
        return with_learning_curve(record, question.study, method, run.call.repeats, workers)


def _has_the_samples_of(question: Question, earlier: Record) -> bool:
    ours, theirs = outcomes_table(question), earlier.tables["outcomes"]
    shared = ours.columns.intersection(theirs.columns).drop("patient", errors="ignore")
    is_same = ours[shared].to_numpy().tolist() == theirs[shared].to_numpy().tolist()
    return is_same and question.n_features == earlier.summary.n_features


def _checksums(inputs: list[dict[str, str]]) -> set[str]:
    return {each["sha256"] for each in inputs}


def _repeated(earlier: Summary, folder: Path | None, call: PlanCall) -> DiscoverCall:
    """The call that made the run. Its files are sought from here, and then from the folders that hold the run."""
    files = {each["file"] for each in earlier.inputs}
    starts = [Path(), *(folder.resolve().parents if folder else ())]

    def found(value: Any) -> Any:
        if isinstance(value, list):
            return [found(each) for each in value]
        if value not in files:
            return value
        return next((str(start / value) for start in starts if (start / value).exists()), value)

    unused = {each.name for group in (ContextOptions, RunOptions) for each in fields(group)} - {"seed"}
    known = {each.name for each in fields(DiscoverCall)} - unused
    options = {name: found(value) for name, value in earlier.settings.items() if name in known}
    options |= {name: getattr(call, name) for name in ("jobs", "scheduler", "progress", "cancel", "verbose", "quiet")}
    options |= {"samples": call.samples} if call.samples else {}
    options |= {} if call.y is None else {"target": None}
    sources = found(list(takewhile(lambda word: not word.startswith("--"), shlex.split(earlier.command_line)[2:])))
    data = call.data if call.data is not None else sources[0] if len(sources) == 1 else sources
    return DiscoverCall(data, call.y, **options)
