"""Copies of this process that share one list of tasks with it. They are ready at once, and are sent nothing."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import Pipe, current_process, get_context, parent_process
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any

Task = Callable[[Any], Any]

_TICKET = 2  # bytes
_MOST_TICKETS = 2048  # what the smallest pipe holds


def are_safe() -> bool:
    """Not beside other threads, such as a notebook's, with the system libraries of macOS, or in a pool's worker."""
    return sys.platform == "linux" and threading.active_count() == 1 and not current_process().daemon


def share(
    tasks: Sequence[Task], argument: Any, jobs: int, first: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, Any]]:
    """Each task's position and ``task(argument)``, as they arrive. This process does `first`, then takes tasks too."""
    for start in range(0, len(tasks), _MOST_TICKETS):
        for place, result in _share(tasks[start : start + _MOST_TICKETS], argument, jobs, first):
            yield start + place, result


def _share(tasks: Sequence[Task], argument: Any, jobs: int, first: Callable[[], None]) -> Iterator[tuple[int, Any]]:
    # A pipe hands each ticket to one reader, and needs no lock that a killed process could keep.
    tickets, filler = os.pipe()
    os.write(filler, b"".join(place.to_bytes(_TICKET) for place in range(len(tasks))))
    os.close(filler)
    left = set(range(len(tasks)))
    forks: list[Connection] = []

    def arrived(timeout: float | None) -> Iterator[tuple[int, Any]]:
        while left and forks and (ready := wait(forks, timeout)):
            for fork in [fork for fork in forks if fork in ready]:
                try:
                    place, result = fork.recv()
                except (EOFError, OSError):
                    forks.remove(fork)
                else:
                    left.remove(place)
                    yield place, result

    with ExitStack() as stack:
        stack.callback(os.close, tickets)
        with suppress(OSError):  # at a limit on processes or memory, fewer do the work
            for _ in range(min(jobs, len(tasks)) - 1):
                forks.append(_fork(stack, tickets, lambda place: tasks[place](argument)))
        first()
        for place in _drawn(tickets):
            left.remove(place)
            yield place, tasks[place](argument)
            yield from arrived(0)
        yield from arrived(None)
    # Their forks were killed or met an error, which is then raised here, with its traceback.
    for place in sorted(left):
        yield place, tasks[place](argument)


def _drawn(tickets: int) -> Iterator[int]:
    while ticket := os.read(tickets, _TICKET):
        yield int.from_bytes(ticket)


def _fork(stack: ExitStack, tickets: int, work: Callable[[int], Any]) -> Connection:
    """The connection that a new fork's results come through. The fork ends with `stack`."""
    results, sender = Pipe(duplex=False)
    stack.enter_context(results)
    process = get_context("fork").Process(target=_help, args=(tickets, work, sender), daemon=True)
    # Ctrl-C is the parent's to answer, so the fork is born with it blocked.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        with sender, warnings.catch_warnings():
            # Python also counts the idle threads of BLAS and Arrow, which prepare for a fork themselves.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            process.start()
        for step in (process.close, process.join, process.kill):
            stack.callback(step)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return results


def _help(tickets: int, work: Callable[[int], Any], sender: Connection) -> None:
    """Results leave through a thread, since the parent reads them only between its own tasks."""
    finished: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()

    def send() -> None:
        with suppress(Exception):
            while message := finished.get():
                sender.send(message)
        os._exit(0)

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    (sending := threading.Thread(target=send)).start()
    with suppress(BaseException):
        for place in _drawn(tickets):
            finished.put((place, work(place)))
    finished.put(None)
    sending.join()
