"""Processes on this machine that take tasks beside this one. Nothing is lost if one of them dies."""

import os
import signal
import sys
import threading
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from multiprocessing import current_process, get_context
from queue import SimpleQueue
from typing import Any

from joblib.externals.loky import get_reusable_executor

from panelwise.options.analysis import ONE_THREAD

Task = Callable[[Any], Any]

_IDLE_SECONDS = 30

_held: dict[str, Any] = {}  # in a helper: what the tasks work on, under its token
_idle_since: list[float] = []


def can_spawn() -> bool:
    """The workers of a user's own pool may have no children."""
    return not current_process().daemon


def can_fork() -> bool:
    """A fork is unsafe beside other threads, such as a notebook's, and with the system libraries of macOS."""
    return can_spawn() and sys.platform == "linux" and threading.active_count() == 1


def are_spawned() -> bool:
    """Whether an earlier run's interpreters are still there."""
    return any(time.monotonic() - since < _IDLE_SECONDS for since in _idle_since)


class Helpers:
    """Each task is called with `shared`, which a helper receives at most once. Tasks must not return None."""

    def __init__(self, executor: Executor, count: int, shared: Any, token: str) -> None:
        self.executor, self.shared, self.token = executor, shared, token
        self.started = [executor.submit(_start) for _ in range(count)]

    def map(self, tasks: Sequence[Task], first: Callable[[], None] = lambda: None) -> Iterator[Any]:
        """The results, as they arrive. This process does `first`, then takes tasks too."""
        waiting, lock = deque(tasks), threading.Lock()
        arrived: SimpleQueue[tuple[Task, Future[Any] | None]] = SimpleQueue()

        def take(spare: int = 0) -> Task | None:
            with lock:
                return waiting.popleft() if len(waiting) > spare else None

        def send(task: Task | None, spare: int, shared: Any = None) -> None:
            if task:
                try:
                    future = self.executor.submit(_call, task, self.token, shared)
                    future.add_done_callback(partial(receive, task, spare))
                except RuntimeError:  # the executor is broken
                    arrived.put((task, None))

        def receive(task: Task, spare: int, future: Future[Any]) -> None:
            if error := future.exception():
                arrived.put((task, None if isinstance(error, BrokenExecutor) else future))
            elif future.result() is None:
                send(task, spare, self.shared)
            else:
                arrived.put((task, future))
                send(take(spare), spare)

        def begin(spare: int, started: Future[Any]) -> None:
            if not started.exception():
                send(take(spare), spare)

        # A helper's next task is sent ahead, except near the end, when this process might stand idle meanwhile.
        for spare in (0, 2 * len(self.started) + 2):
            for started in self.started:
                started.add_done_callback(partial(begin, spare))
        try:
            first()
            for _ in tasks:
                if arrived.empty() and (own := take()):
                    yield own(self.shared)
                else:
                    task, future = arrived.get()
                    yield future.result() if future else task(self.shared)
        finally:
            with lock:
                waiting.clear()


@contextmanager
def forked(count: int, shared: Any) -> Iterator[Helpers]:
    """Copies of this process, which are ready at once and share its memory."""
    lifeline, held_end = os.pipe()
    executor = ProcessPoolExecutor(count, get_context("fork"), _adopt, (shared, lifeline, held_end))
    try:
        with warnings.catch_warnings():
            # Python also counts the idle threads of BLAS and Arrow, which prepare for a fork themselves.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            helpers = Helpers(executor, count, shared, "")
        yield helpers
    finally:
        os.close(held_end)
        executor.shutdown()
        os.close(lifeline)


@contextmanager
def spawned(count: int, shared: Any) -> Iterator[Helpers]:
    """New interpreters, which take seconds to start. They outlive a run a little, so the next finds them ready."""
    executor = get_reusable_executor(count, timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_parent, env=ONE_THREAD)
    yield Helpers(executor, count, shared, uuid.uuid4().hex)
    _idle_since[:] = [time.monotonic()]


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _adopt(shared: Any, lifeline: int, held_end: int) -> None:
    """Set a fork up to end, even in mid-task, as soon as its parent lets go of the pipe or is killed."""

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    _leave_ctrl_c_to_parent()
    _held[""] = shared
    os.close(held_end)
    threading.Thread(target=watch, daemon=True).start()


def _start() -> None:
    import_module("panelwise.evaluation.estimate")


def _call(task: Task, token: str, shared: Any) -> Any:
    """None asks for the task again, with what it works on."""
    if shared is not None:
        _held.clear()
        _held[token] = shared
    return task(_held[token]) if token in _held else None
