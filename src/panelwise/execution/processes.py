"""New interpreters, for where forks are unsafe. They take seconds to start, so they are kept for later runs."""

import signal
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from joblib.externals.loky import get_reusable_executor

from panelwise.execution.forks import Task
from panelwise.execution.threads import ONE_THREAD

_IDLE_SECONDS = 30

_received: dict[str, Any] = {}  # in a helper: the argument that it was last sent, under its token


class Processes:
    """Each task is called with `argument`, which a helper is sent only once. Tasks must not return None."""

    _last_used = -float("inf")

    def __init__(self, count: int, argument: Any, preload: str = "numpy") -> None:
        """A helper gets tasks only once it has imported the module `preload`, so that none waits for that."""
        # Only the parent handles Ctrl-C.
        ignore_ctrl_c = signal.SIGINT, signal.SIG_IGN
        self.executor = get_reusable_executor(
            count, timeout=_IDLE_SECONDS, initializer=signal.signal, initargs=ignore_ctrl_c, env=ONE_THREAD
        )
        self.started = [self.executor.submit(_start, preload) for _ in range(count)]
        self.argument = argument
        self.token = uuid.uuid4().hex

    @classmethod
    def are_running(cls) -> bool:
        return time.monotonic() - cls._last_used < _IDLE_SECONDS

    def map(self, tasks: Sequence[Task], first: Callable[[], None] = lambda: None) -> Iterator[Any]:
        """The results, as they arrive. This process does `first`, then takes tasks too, so none waits for a start."""
        waiting = deque(tasks)
        lock = threading.Lock()
        arrived: SimpleQueue[tuple[Task, Any]] = SimpleQueue()  # with None for a task that must be redone here

        def take(reserve: int = 0) -> Task | None:
            with lock:
                return waiting.popleft() if len(waiting) > reserve else None

        def send(task: Task | None, reserve: int, argument: Any = None) -> None:
            if task:
                try:
                    future = self.executor.submit(_call, task, self.token, argument)
                    future.add_done_callback(partial(receive, task, reserve))
                except RuntimeError:  # a helper was killed
                    arrived.put((task, None))

        def receive(task: Task | None, reserve: int, future: Future[Any]) -> None:
            result = None if future.exception() else future.result()
            if task and result is None and not future.exception():
                send(task, reserve, self.argument)
                return
            if task:
                arrived.put((task, result))
            if not future.exception():
                send(take(reserve), reserve)

        # Each helper gets two tasks at a time, so that it never waits for the next. The second is not sent when only
        # `reserve` tasks are left, or this process would stand idle while those wait in the helpers' queues.
        for reserve in (0, 2 * (len(self.started) + 1)):
            for started in self.started:
                started.add_done_callback(partial(receive, None, reserve))
        try:
            first()
            for _ in tasks:
                task, result = (own, None) if arrived.empty() and (own := take()) else arrived.get()
                yield task(self.argument) if result is None else result
        finally:
            Processes._last_used = time.monotonic()
            with lock:
                waiting.clear()


def _start(module: str) -> None:
    import_module(module)


def _call(task: Task, token: str, argument: Any) -> Any:
    """Runs in a helper. Returns None if it lacks the argument, and the parent then sends the task again with it."""
    if argument is not None:
        _received.clear()
        _received[token] = argument
    return task(_received[token]) if token in _received else None
