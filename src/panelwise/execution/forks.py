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

_TICKET = 2  # bytes
_MOST_TICKETS = 2048  # what the smallest pipe holds


def are_safe() -> bool:
    """Not beside other threads, such as a notebook's, with the system libraries of macOS, or in a pool's worker."""
    return sys.platform == "linux" and threading.active_count() == 1 and not current_process().daemon


class Forks:
    """Use as a context manager. Each task is called with `argument`.

    Each fork has a connection of its own. An executor's shared queue would hang if one were killed while it wrote.
    """

    def __init__(self, count: int, argument: Any) -> None:
        self.count, self.argument = count, argument
        self._connections: list[Connection] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # A pipe hands each ticket to one reader, and needs no lock that a killed process could keep.
            self._tickets, self._filler = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
            stack.callback(os.close, self._tickets)
            stack.callback(os.close, self._filler)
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
            yield from self._share(tasks[start : start + _MOST_TICKETS], first)

    def _share(self, tasks: Sequence[Task], first: Callable[[], None]) -> Iterator[Any]:
        os.write(self._filler, b"".join(place.to_bytes(_TICKET) for place in range(len(tasks))))
        left, busy = set(range(len(tasks))), []
        with suppress(Exception):  # if a user's object cannot be pickled, this process works alone
            pickled = pickle.dumps(wrap_non_picklable_objects(tasks, keep_wrapper=False))
            for connection in self._connections:
                with suppress(OSError):  # the fork has ended
                    connection.send_bytes(pickled)
                    busy.append(connection)

        def arrived(timeout: float | None) -> Iterator[Any]:
            while busy and (ready := wait(busy, timeout)):
                connection, message = next(each for each in busy if each in ready), None
                with suppress(EOFError, OSError):
                    message = connection.recv()
                if message is None:
                    busy.remove(connection)
                else:
                    left.remove(message[0])
                    yield message[1]

        first()
        for place in self._drawn():
            left.remove(place)
            yield tasks[place](self.argument)
            yield from arrived(0)
        yield from arrived(None)
        # Their forks were killed, or met an error, which is then raised here with its traceback.
        for place in sorted(left):
            yield tasks[place](self.argument)

    def _drawn(self) -> Iterator[int]:
        with suppress(BlockingIOError):
            while True:
                yield int.from_bytes(os.read(self._tickets, _TICKET))

    def _fork(self, stack: ExitStack) -> None:
        ours, theirs = Pipe()
        stack.enter_context(ours)
        process = get_context("fork").Process(target=self._help, args=(theirs,), daemon=True)
        # Ctrl-C is the parent's to answer, so the fork is born with it blocked.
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

    def _help(self, connection: Connection) -> None:
        """A fork's life. Results leave through a thread, since the parent reads them only between its own tasks."""
        finished: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()

        def send() -> None:
            while True:
                connection.send(finished.get())

        def work() -> None:
            while True:
                tasks = connection.recv()
                for place in self._drawn():
                    finished.put((place, tasks[place](self.argument)))
                finished.put(None)

        parent = parent_process()
        assert parent is not None
        for duty in (send, parent.join):
            threading.Thread(target=_exit_after, args=(duty,)).start()
        _exit_after(work)


def _exit_after(duty: Callable[[], None]) -> None:
    """Silently, whatever ends it: the parent redoes what is missing."""
    try:
        duty()
    finally:
        os._exit(0)
