"""Copies of this process that take tasks beside it. They are ready at once, and share its memory."""

import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import Pipe, current_process, get_context, parent_process
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, Self

from joblib import wrap_non_picklable_objects

Task = Callable[[Any], Any]

# Tasks are handed out through a pipe. A ticket is a task's index, and whoever reads it runs that task.
_TICKET_BYTES = 2
_MOST_TICKETS = 2048  # what the smallest pipe holds


def are_safe() -> bool:
    """Forking is unsafe on macOS, beside other threads (such as a notebook's), and inside a pool's worker."""
    return sys.platform == "linux" and threading.active_count() == 1 and not current_process().daemon


class Forks:
    """Use as a context manager. Each task is called with `argument`.

    Each fork has a connection of its own. An executor's shared queue would hang if one were killed while it wrote.
    """

    def __init__(self, count: int, argument: Any) -> None:
        self.count = count
        self.argument = argument
        self._connections: list[Connection] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # A pipe hands each ticket to one reader, and needs no lock that a killed process could keep.
            self._tickets, self._ticket_writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
            stack.callback(os.close, self._tickets)
            stack.callback(os.close, self._ticket_writer)
            with suppress(OSError):  # at a limit on processes or memory, fewer do the work
                for _ in range(self.count):
                    self._fork(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.close()

    def map(self, tasks: Sequence[Task], first: Callable[[], None] = lambda: None) -> Iterator[Any]:
        """The results, as they arrive. This process does `first`, then takes tasks too."""
        for start in range(0, len(tasks), _MOST_TICKETS):
            yield from self._map_some(tasks[start : start + _MOST_TICKETS], first)

    def _map_some(self, tasks: Sequence[Task], first: Callable[[], None]) -> Iterator[Any]:
        os.write(self._ticket_writer, b"".join(place.to_bytes(_TICKET_BYTES) for place in range(len(tasks))))
        unfinished = set(range(len(tasks)))
        busy = []
        with suppress(Exception):  # if a user's object cannot be pickled, this process works alone
            pickled = pickle.dumps(wrap_non_picklable_objects(tasks, keep_wrapper=False))
            for connection in self._connections:
                with suppress(OSError):  # the fork has ended
                    connection.send_bytes(pickled)
                    busy.append(connection)

        def arrived(timeout: float | None) -> Iterator[Any]:
            while busy and (ready := wait(busy, timeout)):
                connection = next(each for each in busy if each in ready)
                message = None
                with suppress(EOFError, OSError):
                    message = connection.recv()
                if message is None:
                    busy.remove(connection)
                else:
                    unfinished.remove(message[0])
                    yield message[1]

        first()
        for place in self._take_tickets():
            unfinished.remove(place)
            yield tasks[place](self.argument)
            yield from arrived(0)
        yield from arrived(None)
        # A fork that took these tasks was killed or failed. Redoing them here raises any error with its traceback.
        for place in sorted(unfinished):
            yield tasks[place](self.argument)

    def _take_tickets(self) -> Iterator[int]:
        with suppress(BlockingIOError):
            while True:
                yield int.from_bytes(os.read(self._tickets, _TICKET_BYTES))

    def _fork(self, stack: ExitStack) -> None:
        ours, theirs = Pipe()
        stack.enter_context(ours)
        process = get_context("fork").Process(target=self._serve, args=(theirs,), daemon=True)
        # Only the parent handles Ctrl-C, so the fork starts with it blocked.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with theirs, warnings.catch_warnings():
                # Python also counts the idle threads of BLAS and Arrow, which prepare for a fork themselves.
                warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
                process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._connections.append(ours)

    def _serve(self, connection: Connection) -> None:
        """The main function of a fork. A thread sends the results, since the parent reads only between its tasks."""
        finished: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()

        def send() -> None:
            while True:
                connection.send(finished.get())

        def work() -> None:
            while True:
                tasks = connection.recv()
                for place in self._take_tickets():
                    finished.put((place, tasks[place](self.argument)))
                finished.put(None)

        parent = parent_process()
        assert parent is not None
        for function in (send, parent.join):
            threading.Thread(target=_exit_after, args=(function,)).start()
        _exit_after(work)


def _exit_after(function: Callable[[], None]) -> None:
    """End the fork silently once `function` returns or fails. The parent redoes any missing task."""
    try:
        function()
    finally:
        os._exit(0)
