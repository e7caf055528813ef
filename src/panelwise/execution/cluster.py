"""Work on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import Any, Self

from panelwise.errors import InputError, listing
from panelwise.spelling import option

_POLL_SECONDS = 3.0  # after this long without a result, check that the cluster still has workers
# Built from the standard library, since a machine without panelwise could not unpickle a function of ours.
_INSTALLED_VERSION = partial(resolve_name, "panelwise:__version__")

Task = Callable[[Any], Any]


class Cluster:
    """A connection, from an address or the user's own client."""

    def __init__(self, scheduler: Any) -> None:
        self.scheduler = scheduler
        self._sent: dict[int, tuple[Any, Any]] = {}
        self._checked_workers: set[str] = set()
        self._is_empty = False

    def __enter__(self) -> Self:
        try:
            import distributed
        except ImportError:
            raise InputError(
                f'{option("scheduler")} needs Dask. Install it from the checkout: pip install ".[dask]"'
            ) from None
        self.distributed = distributed
        self.client = self.scheduler
        with ExitStack() as stack:
            if isinstance(self.scheduler, str):
                try:
                    self.client = distributed.Client(self.scheduler, timeout=10, set_as_default=False)
                except OSError, ValueError:
                    raise InputError(
                        f"No Dask scheduler answers at {self.scheduler!r}. Check {option('scheduler')}."
                    ) from None
                stack.callback(self.client.close)
            self._check_scheduler()
            self._check_workers()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._sent.clear()
        self._stack.close()

    def map(self, tasks: Sequence[Task], shared: Any, first: Callable[[], None]) -> Iterator[Any]:
        """The result of each ``task(shared)``, as it arrives. This process does `first` while it waits."""
        waiting: dict[Any, Task] = {}
        try:
            for task in tasks:
                waiting[self.client.submit(task, self._send(shared), pure=False)] = task
            first()
            yield from self._results(waiting, shared)
        except self.distributed.KilledWorker:
            raise InputError(
                "The Dask workers keep dying on this work. Give them more memory, and give the same command again."
            ) from None
        except CancelledError, OSError:
            raise InputError(
                "The connection to the Dask cluster was lost. Start it, and give the same command again."
            ) from None
        finally:
            if self.client.status == "running":
                self.client.cancel(list(waiting))

    def _send(self, shared: Any) -> Any:
        if id(shared) not in self._sent:
            # A task rather than scattered data: each worker fetches it once, and the scheduler can rebuild it
            # even if every worker that holds it dies.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent[id(shared)] = shared, self.client.submit(partial(_itself, shared), pure=False)
        return self._sent[id(shared)][1]

    def _results(self, waiting: dict[Any, Task], shared: Any) -> Iterator[Any]:
        finished: SimpleQueue[Any] = SimpleQueue()
        for future in waiting:
            future.add_done_callback(finished.put)
        while waiting:
            try:
                future = finished.get(timeout=0 if self._is_empty else _POLL_SECONDS)
            except Empty:
                future = None
            has_workers = self._check_workers()
            if future in waiting:
                try:
                    result = future.result(timeout=_POLL_SECONDS)
                except TimeoutError:  # its worker died before handing it over
                    future.add_done_callback(finished.put)
                    continue
                del waiting[future]
                yield result
            elif future is None and not has_workers:
                # Workers may be hours away in a job queue, or may never come.
                self._report_empty()
                future, task = waiting.popitem()
                future.cancel()
                yield task(shared)

    def _report_empty(self) -> None:
        if not self._is_empty:
            warnings.warn(
                "The Dask cluster has no workers, so one core of this machine does the work until some join. Start "
                f"workers, or leave {option('scheduler')} out to use more cores here.",
                stacklevel=1,
            )
        self._is_empty = True

    def _check_scheduler(self) -> None:
        try:
            found = self.client.run_on_scheduler(_INSTALLED_VERSION)
        except (ImportError, AttributeError) as error:
            found = error
        _require_this_version({"the scheduler": found})

    def _check_workers(self) -> bool:
        """Whether there are any. Those that join later are checked before another result is taken."""
        if self.client.status != "running":
            raise ConnectionError
        workers = set(self.client.nthreads())
        if workers - self._checked_workers:
            found = self.client.run(_INSTALLED_VERSION, on_error="return")
            # A worker that cannot be reached is dying, which says nothing about its version.
            reached = {worker: each for worker, each in found.items() if not isinstance(each, OSError)}
            _require_this_version(reached)
            self._checked_workers |= set(reached)
        if workers:
            self._is_empty = False
        return bool(workers)


def _require_this_version(found: dict[str, Any]) -> None:
    own = version("panelwise")
    others = {machine: each for machine, each in found.items() if each != own}
    if others:
        installed = {f"panelwise {each}" if isinstance(each, str) else "no panelwise" for each in others.values()}
        raise InputError(
            f"The Dask cluster has {' or '.join(sorted(installed))} on {listing(others, 3)}. Install panelwise {own} "
            f"for the scheduler and every worker and restart them, or leave {option('scheduler')} out."
        )


def _itself(shared: Any) -> Any:
    return shared
