"""The steps that every analysis shares: reading, workers, provenance, saving."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from panelwise import readers, streams
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import TableSummary
from panelwise.analyses.qc.assessment import Assessment, assess
from panelwise.analyses.qc.run import with_quality
from panelwise.api import provenance
from panelwise.api.calls import AnalysisCall
from panelwise.api.objects import as_columns
from panelwise.api.progress import ProgressDisplay
from panelwise.api.result import Result
from panelwise.dataset import Dataset
from panelwise.errors import Cancelled, InputError
from panelwise.execution.checkpoints import Checkpoints
from panelwise.execution.limits import one_core
from panelwise.execution.progress import Progress
from panelwise.execution.workers import Workers, job_count
from panelwise.options.reading import ReadOptions
from panelwise.panel.panel import PanelSet
from panelwise.report import terminal
from panelwise.storage import Folder
from panelwise.study.question import Question
from panelwise.study.sample_checks import FEWEST_SAMPLES


class Run[Call: AnalysisCall]:
    """One call of one command. `arguments` are those that come before the data on the command line."""

    def __init__(self, command: str, call: Call, arguments: Sequence[Any] = ()) -> None:
        self.command = command
        self.call = call
        self.arguments = list(arguments)
        self.inputs: list[dict[str, str]] = []
        self.how_read = ""
        self.assessment: Assessment | None = None
        self.said: list[str] = []  # the notes that were printed on the way
        self.folder = None if call.out is None else Folder(call.out, call.overwrite)
        if self.folder:
            self.folder.claim()

    def read(self, expected_features: Iterable[str] = (), recipe: Mapping[str, Any] | None = None) -> Dataset:
        """Read the call's data. After this, `call` names as columns any values that were passed as objects."""
        source = self.call.data
        data = readers.read(source, self.call.only(ReadOptions), expected_features=expected_features, replayed=recipe)
        data, self.call = as_columns(data, self.call)
        are_several = isinstance(source, list | tuple) and ("layer" in data.features or data.cohort)
        self.arguments += list(source) if are_several else [source]
        self.inputs = provenance.checksums(data)
        self.how_read = readers.summary_line(data)
        if self.folder:
            self.folder.spare([*self.arguments, *(each["file"] for each in data.sources)])
            self.folder.claim(self._command_line())
        self._say(terminal.reading(self.how_read, data))
        self.said = list(data.notes)
        if self.call.cancel is not None and self.call.cancel.is_set():
            raise Cancelled("The run was cancelled after the data were read.")
        if self.command not in ("qc", "plan") and data.n_samples >= FEWEST_SAMPLES:
            self._assess(data)
        return data

    def _assess(self, data: Dataset) -> None:
        """A column that does not exist is for the analysis to refuse, in its own words."""
        columns = ("target", "batch", "groups", "cohort")
        asked = {name: getattr(self.call, name) for name in columns if hasattr(self.call, name)}
        with one_core():
            with suppress(InputError):
                self.assessment = assess(data, **asked)
            self.assessment = self.assessment or assess(data)

    def read_another(self, source: Any, samples: Sequence[Any], like: Dataset) -> Dataset:
        """A second cohort, shaped as the first was."""
        left_to_recipe = {name: getattr(ReadOptions(), name) for name in like.reading if name != "layers"}
        options = self.call.only(ReadOptions)
        options = replace(options, samples=samples or options.samples, complete=False, **left_to_recipe)
        data = readers.read(source, options, expected_features=like.features.index, replayed=like.reading)
        self.add_inputs(provenance.checksums(data))
        self._say(f"Validation set. {readers.summary_line(data)}")
        return data

    def read_as_at_home(self, sources: Sequence[Any], panels: PanelSet) -> Dataset:
        """Bridge samples. The call's options describe the new platform, so only the panel's recipe applies."""
        source = sources[0] if len(sources) == 1 else list(sources)
        data = readers.read(source, expected_features=panels.features, replayed=panels.reading.recipe)
        self.add_inputs(provenance.checksums(data))
        self._say(f"Measured at home. {readers.summary_line(data)}")
        return data

    def add_inputs(self, sources: Sequence[dict[str, str]]) -> None:
        """Further files that were read: they are recorded, and never written over."""
        self.inputs += sources
        if self.folder:
            self.folder.spare(each["file"] for each in sources)

    @contextmanager
    def workers(self, question: Question) -> Iterator[Workers]:
        call = self.call
        notes = [text for text in question.data.notes if text not in self.said]
        notes += [notice.text for notice in question.notices if notice.severity == "note"]
        self._say(terminal.question(question, notes))
        self.said += notes
        if self.folder:
            self.folder.prepare()
        with ExitStack() as stack:
            listeners = [call.progress] if call.progress else []
            if call.prints:
                listeners.append(stack.enter_context(ProgressDisplay()))

            def report(event: Progress) -> None:
                for listener in listeners:
                    listener(event)

            workers = Workers(
                jobs=job_count(call.jobs, question.study.X.size),
                scheduler=call.scheduler,
                checkpoints=Checkpoints(self.folder.checkpoints) if self.folder else None,
                progress=report,
                cancel=call.cancel,
            )
            stack.enter_context(workers)
            yield workers

    def finish[AnyResult: Result](self, record: Record[TableSummary], kind: type[AnyResult]) -> AnyResult:
        record = with_quality(record, self.assessment) if self.assessment else record
        summary = replace(
            record.summary,
            reading=self.how_read,
            inputs=self.inputs,
            settings=provenance.settings(self.call),
            versions=provenance.versions(),
            command_line=self._command_line(),
        )
        self._say("")
        return deliver(kind(replace(record, summary=summary)), self.folder, self.call.prints, self.said)

    def _say(self, text: str) -> None:
        if self.call.prints:
            streams.say(text)

    def _command_line(self) -> str:
        return provenance.command_line(self.command, self.arguments, self.call)


def deliver[AnyResult: Result](
    result: AnyResult, folder: Folder | None, prints: bool, said: Sequence[str]
) -> AnyResult:
    """Save the result and print it, as far as asked. One that cannot be saved is still printed."""
    try:
        if folder:
            result.save(folder.path, overwrite=folder.overwrite)
    finally:
        if prints:
            streams.say(terminal.result(result.record, said))
    if folder and prints:
        streams.say(f"\nSaved in {folder.path}. Open {folder.path / 'report.html'}")
    return result
