"""The steps that every analysis shares: options, reading, workers, provenance, saving."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from panelwise import readers, streams
from panelwise.analyses.record import Record
from panelwise.api import provenance
from panelwise.api.progress import ProgressDisplay
from panelwise.api.result import Result
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.evaluation.checkpoints import Checkpoints
from panelwise.evaluation.workers import Workers, job_count
from panelwise.options.analysis import RunOptions
from panelwise.options.checked import from_keywords
from panelwise.options.reading import ReadOptions
from panelwise.report import terminal
from panelwise.storage import Folder
from panelwise.study.question import Question

_COLUMN_OPTIONS = ("target", "event", "groups", "by")


class Run:
    """One call of one command. `options` holds an object for each of the command's own groups of options."""

    def __init__(
        self, command: str, out: str | Path | None, verbose: bool, keywords: dict[str, Any], *groups: type
    ) -> None:
        self.command, self.groups, self.keywords = command, groups, dict(keywords)
        if (client := self.keywords.pop("client", None)) is not None:
            self.keywords["scheduler"] = client
        (self.run,) = from_keywords({k: v for k, v in self.keywords.items() if hasattr(RunOptions, k)}, RunOptions)
        self.verbose = verbose and not self.run.quiet
        self.folder = None if out is None else Folder(out, self.run.overwrite)
        if self.folder:
            self.folder.claim()
        self.arguments: list[Any] = []
        self.said: list[str] = []

    def read(
        self, source: Any, y: Any = None, expected_features: Iterable[str] = (), recipe: Mapping[str, Any] | None = None
    ) -> Dataset:
        """Read the data, and attach the labels, groups and covariates that were passed as objects."""
        if y is not None:
            if self.keywords.get("target") is not None:
                raise InputError("Give the outcome once: as the second argument, or as target=.")
            self.keywords["target"] = y
        own = {name: value for name, value in self.keywords.items() if hasattr(ReadOptions, name)}
        self.reading = ReadOptions(**own)
        data = readers.read(source, self.reading, expected_features=expected_features, replayed=recipe)
        for name in _COLUMN_OPTIONS:
            if isinstance(self.keywords.get(name), int):
                self.keywords[name] = str(self.keywords[name])
            elif not isinstance(self.keywords.get(name), str | None):
                data, self.keywords[name] = readers.with_labels(data, self.keywords[name], name)
        for name in ("covariates", "subgroups", "batch", "clinical"):
            if getattr(table := self.keywords.get(name), "ndim", 0):
                data, self.keywords[name] = _with_table(data, table, name)
        *self.options, _, _ = from_keywords(self.keywords, *self.groups, ReadOptions, RunOptions)
        self.arguments += list(source) if isinstance(source, list | tuple) and "layer" in data.features else [source]
        self.about: dict[str, Any] = {"reading": readers.summary_line(data), "inputs": provenance.checksums(data)}
        if self.folder:
            self.folder.spare([*self.arguments, *(each["file"] for each in data.sources)])
            self.folder.claim(self._command_line())
        self.say(terminal.reading(self.about["reading"], data))
        self.said = list(data.notes)
        return data

    def read_another(self, source: Any, samples: tuple[Any, ...], like: Dataset) -> Dataset:
        """A second cohort, shaped as the first was."""
        left_to_recipe = {name: getattr(ReadOptions(), name) for name in like.reading if name != "layers"}
        options = replace(self.reading, samples=samples or self.reading.samples, complete=False, **left_to_recipe)
        data = readers.read(source, options, expected_features=like.features.index, replayed=like.reading)
        self.about["inputs"] = [*self.about["inputs"], *provenance.checksums(data)]
        if self.folder:
            self.folder.spare(each["file"] for each in data.sources)
        self.say(f"Validation set. {readers.summary_line(data)}")
        return data

    def say(self, text: str) -> None:
        if self.verbose:
            streams.say(text)

    @contextmanager
    def workers(self, question: Question) -> Iterator[Workers]:
        notes = [note for note in question.data.notes if note not in self.said]
        self.say(terminal.question(question.summary(self.command), notes))
        self.said += notes
        if self.folder:
            self.folder.prepare()
        checkpoints = Checkpoints(self.folder.checkpoints) if self.folder else None
        jobs = job_count(self.run.jobs, question.study.X.size)
        with (
            ProgressDisplay(self.run.quiet) as progress,
            Workers(jobs, self.run.scheduler, checkpoints, progress) as workers,
        ):
            if self.folder:
                workers.meanwhile(import_module, "panelwise.report.page")
            yield workers

    def _all_options(self) -> list[Any]:
        return [*self.options, self.reading, self.run]

    def _command_line(self) -> str:
        return provenance.command_line(self.command, self.arguments, self._all_options())

    def finish(self, record: Record) -> Result:
        about = self.about | {
            "settings": provenance.settings(self._all_options()),
            "versions": provenance.versions(),
            "command_line": self._command_line(),
        }
        self.say("")
        return deliver(replace(record, summary=record.summary | about), self.folder, self.verbose, self.said)


def deliver(record: Record, folder: Folder | None, verbose: bool, said: Sequence[str]) -> Result:
    """Save the result and print it, as far as asked. One that cannot be saved is still printed."""
    result = Result(record)
    try:
        if folder:
            result.save(folder.path, overwrite=folder.overwrite)
    finally:
        if verbose:
            streams.say(terminal.result(result.record, said))
    if folder and verbose:
        streams.say(f"\nSaved in {folder.path}. Open {folder.path / 'report.html'}")
    return result


def _with_table(data: Dataset, table: Any, role: str) -> tuple[Dataset, list[str]]:
    labelled, frame, names = isinstance(table, pd.DataFrame | pd.Series), pd.DataFrame(table), []
    for place, (_, column) in enumerate(frame.items(), 1):
        data, name = readers.with_labels(data, column if labelled else column.to_numpy(), f"{role} {place}")
        names.append(name)
    return data, names
