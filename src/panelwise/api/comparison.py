"""`compare`, which reads runs and lists rather than an omics table."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from panelwise import storage
from panelwise.analyses.common.record import Record
from panelwise.analyses.compare import run as comparison
from panelwise.api import provenance
from panelwise.api.calls import CompareCall
from panelwise.api.result import Result
from panelwise.api.results import CompareResult
from panelwise.api.run import deliver
from panelwise.errors import InputError
from panelwise.readers.context.lists import read_marker_list
from panelwise.storage.manifest import RESULT
from panelwise.storage.swap import locate


def compare(
    *runs: Any,
    over: Literal["panel", "ranking"] = "panel",
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    verbose: bool = False,
    quiet: bool = False,
) -> CompareResult:
    """Find the markers that runs share, and the overlap expected by chance.

    Parameters
    ----------
    *runs : Result, folder of a run, file with a name on each line, or list of names
        Or one dict of those, whose keys name them in the report.
    over : {'panel', 'ranking'}, default='panel'
        Compare the runs' panels, or all their ranked features.
    out, overwrite, verbose, quiet
        As in `discover`.

    Returns
    -------
    CompareResult

    Examples
    --------
    >>> pw.compare({"ours": result, "earlier study": result.panel[:1]}).shared
    """
    call = CompareCall(over=over, out=out, overwrite=overwrite, verbose=verbose, quiet=quiet)
    folder = None if out is None else storage.Folder(out, overwrite)
    given = runs[0] if len(runs) == 1 and isinstance(runs[0], Mapping | list | tuple) else runs
    named = {str(name): run for name, run in given.items()} if isinstance(given, Mapping) else _named(given)
    opened = {name: _opened(run) for name, run in named.items()}
    if folder:
        folder.spare(named.values())
        folder.claim()
    record = comparison.compare({name: source for name, (source, _) in opened.items()}, over)
    arguments = [run if _is_path(run) else f"<{name}>" for name, run in named.items()]
    summary = replace(
        record.summary,
        inputs=[each for _, inputs in opened.values() for each in inputs],
        settings=provenance.settings(call),
        versions=provenance.versions(),
        command_line=provenance.command_line("compare", arguments, call),
    )
    return deliver(CompareResult(replace(record, summary=summary)), folder, call.prints, said=[])


def _is_path(run: Any) -> bool:
    return isinstance(run, str | os.PathLike)


def _folder(run: Any) -> Path:
    path = Path(run).expanduser()
    return path.parent if path.name == RESULT else path


def _named(runs: Sequence[Any]) -> dict[str, Any]:
    """By their folders or files, and by their places where that does not tell them apart."""
    names = [
        _folder(run).resolve().name if _is_path(run) else "run" if isinstance(run, Result) else "list" for run in runs
    ]
    return {
        name if names.count(name) == 1 else f"{name} {place}": run
        for place, (name, run) in enumerate(zip(names, runs, strict=True), 1)
    }


def _opened(run: Any) -> tuple[Record | list[str], list[dict[str, str]]]:
    """A run's record or a list's names, with the checksum of the file that held it."""
    if isinstance(run, Result):
        return run.record, []
    if not _is_path(run):
        names = list(run) if isinstance(run, list | tuple | pd.Series | pd.Index | np.ndarray) else []
        if not names or not all(isinstance(name, str) for name in names):
            raise InputError("compare takes results, folders of runs, files of names, and lists of names as text.")
        return names, []
    if (path := _folder(run)).is_file() and path.suffix != ".json":
        names, source = read_marker_list(path)
        return names, [source]
    record, file = storage.load(path), locate(path, RESULT)
    return record, [
        {"file": str(file), "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    ] if record.tables else []
