"""What the user sees on standard error while work goes on."""

import sys
import time
from contextlib import ExitStack
from typing import Any, Self

from numba.core import event
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

from panelwise.execution.progress import Progress
from panelwise.streams import forgiving

_PATIENCE = 1.5  # seconds of silence that need no explanation
_LOG_EVERY = 10.0


class _Compiling(event.Listener):
    def __init__(self, console: Console) -> None:
        self.console, self.announced = console, False

    def on_start(self, _: Any) -> None:
        if not self.announced:
            self.announced = True
            self.console.print("Compiling the numerical kernels. This takes some seconds, on first use only.")

    def on_end(self, _: Any) -> None:
        """Nothing to say."""


class ProgressDisplay:
    """A bar in a terminal, and an occasional line elsewhere. Quick work shows nothing."""

    def __init__(self) -> None:
        self.console = Console(file=forgiving(sys.stderr), markup=False, highlight=False, force_jupyter=False)
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        self.bar = Bar(*columns, console=self.console, transient=True, auto_refresh=False, redirect_stdout=False)
        self.task = self.bar.add_task("")
        self.stage = ""
        self.next_at = time.monotonic() + _PATIENCE

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._stack.enter_context(event.install_listener("numba:compile", _Compiling(self.console)))
        return self

    def __exit__(self, *error: Any) -> None:
        self.clear()
        self._stack.close()

    def clear(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()

    def __call__(self, progress: Progress) -> None:
        if progress.stage != self.stage:
            self.stage = progress.stage
            self.bar.reset(self.task, total=progress.total, description=progress.stage)
        self.bar.update(self.task, completed=progress.done)
        if time.monotonic() < self.next_at:
            return
        self.next_at = time.monotonic() + (0.1 if self.console.is_terminal else _LOG_EVERY)
        if self.console.is_terminal:
            self.bar.start()
            self.bar.refresh()
        else:
            self.console.print(f"{progress.stage}: {progress.done} of {progress.total}")
