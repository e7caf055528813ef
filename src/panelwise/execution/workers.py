"""The parallel map: on this machine or a Dask cluster, with progress and checkpoints."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import current_process
from threading import Event
from typing import Any, Self

import numpy as np
import sklearn
from joblib import Parallel, cpu_count, delayed, parallel_config
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from panelwise.errors import Cancelled
from panelwise.execution import forks
from panelwise.execution.checkpoints import Checkpoints
from panelwise.execution.cluster import Cluster
from panelwise.execution.processes import Processes
from panelwise.execution.progress import Progress

Arrays = dict[str, np.ndarray]
Work = Callable[[Any, Any], Any]

_WORTH_SPAWNING = 0.7  # seconds of work left in a stage, above which starting new interpreters pays
_LARGE = 2_000_000  # from this many values on, most time is spent in compiled code, so threads run in parallel
_DEFAULT_JOBS = 4
_HUGE, _JOBS_IF_HUGE = 4_000_000, 2  # each job holds its own copies of a training fold


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _run(work: Work, index: int, unit: Any, shared: Any) -> tuple[int, Any]:
    # With one BLAS thread everywhere, `jobs` is the number of cores used, and rounding never depends on it.
    with (
        _libraries().limit(limits=1),
        parallel_config(backend="sequential"),  # for a user's selector with `n_jobs`
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        return index, work(shared, unit)


def job_count(asked: int | None, n_values: int = 0) -> int:
    """The default aims at a peak memory of four times the matrix plus 600 MB."""
    if asked is None:
        return min(cpu_count(), _DEFAULT_JOBS if n_values < _HUGE else _JOBS_IF_HUGE)
    return cpu_count() if asked == -1 else asked


class Workers:
    """Use as a context manager. Results never depend on where they were computed.

    `n_values` is the size of the table that is worked on. With `forks_only`, work that cannot be forked stays in this
    thread: drawing is not safe in threads, and is over before a new interpreter could start.
    """

    def __init__(
        self,
        jobs: int = 1,
        scheduler: Any = None,
        checkpoints: Checkpoints | None = None,
        progress: Callable[[Progress], object] | None = None,
        cancel: Event | None = None,
        n_values: int = 0,
        forks_only: bool = False,
    ) -> None:
        self.jobs = jobs
        self.scheduler = scheduler
        self.checkpoints = checkpoints
        self.progress = progress
        self.cancel = cancel
        self.n_values = n_values
        self.forks_only = forks_only
        self.cluster: Cluster | None = None
        self._deferred: list[Callable[[], Any]] = []
        self._forks: forks.Forks | None = None
        self._processes: Processes | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(_libraries().limit(limits=1))
            # Threads that each set and restore this filter would undo it for one another.
            stack.enter_context(warnings.catch_warnings(action="ignore", category=ConvergenceWarning))
            if self.scheduler is not None:
                self.cluster = stack.enter_context(Cluster(self.scheduler))
            self._forked = stack.enter_context(ExitStack())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)
        # numba wraps a Ctrl-C that comes while a kernel hands back its result.
        cause = error[1]
        while isinstance(cause, SystemError):
            if isinstance(cause := cause.__cause__, KeyboardInterrupt):
                raise cause from None

    def map[Shared, Unit, Outcome](
        self, work: Callable[[Shared, Unit], Outcome], shared: Shared, units: Sequence[Unit], stage: str
    ) -> list[Outcome]:
        """``work(shared, unit)`` for each unit, in order.

        `work` must be importable by name. Where there are checkpoints, it must return a dict of arrays.
        """
        saved = self.checkpoints.stage(shared, work, units) if self.checkpoints else None
        results: dict[int, Any] = saved.finished() if saved else {}
        waiting = [(index, unit) for index, unit in enumerate(units) if index not in results]
        self._report(Progress(stage, len(results), len(units)))
        for index, result in self._compute(work, shared, waiting):
            results[index] = result
            if saved:
                saved.keep(index, result)
            self._report(Progress(stage, len(results), len(units)))
        return [results[index] for index in range(len(units))]

    def meanwhile[Outcome](self, function: Callable[..., Outcome], *arguments: Any) -> Callable[[], Outcome]:
        """Put off work that cannot be split, for this process to do while the others start on the next `map`.

        Returns a function that gives its value, and does the work at once if it is not yet done.
        """
        self._deferred.append(once := cache(partial(function, *arguments)))
        return once

    def _run_deferred(self) -> None:
        while self._deferred:
            self._deferred.pop(0)()

    def _report(self, event: Progress) -> None:
        if self.progress:
            self.progress(event)
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled(f"The run was cancelled at the stage {event.stage!r}.")

    def _compute(self, work: Work, shared: Any, waiting: list[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        tasks: list[forks.Task] = [partial(_run, work, *each) for each in waiting]
        if self.cluster:
            return self.cluster.map(tasks, shared, self._run_deferred)
        is_shared = self.jobs > 1 and len(tasks) > 1
        if is_shared and forks.are_safe():
            return self._forks_for(shared).map(tasks, self._run_deferred)
        if self.forks_only:
            return (task(shared) for task in tasks)
        # The workers of a user's own pool may have no children.
        threads = self.n_values >= _LARGE or current_process().daemon
        if is_shared and not threads and Processes.are_running():
            return self._processes_for(shared, work).map(tasks, self._run_deferred)
        self._run_deferred()
        if is_shared and threads:
            parallel = Parallel(self.jobs, backend="threading", return_as="generator_unordered", batch_size=1)
            return parallel(delayed(task)(shared) for task in tasks)
        return self._alone_at_first(tasks, shared, work)

    def _alone_at_first(self, tasks: list[forks.Task], shared: Any, work: Work) -> Iterator[tuple[int, Any]]:
        """Start new interpreters only once the rest of the work proves long enough to pay for them."""
        times = []
        while tasks:
            start = time.perf_counter()
            yield tasks.pop(0)(shared)
            times.append(time.perf_counter() - start)
            # The first unit also pays for loading the kernels, so it says little about the rest.
            if self.jobs > 1 and len(times) > 1 and min(times) * len(tasks) > _WORTH_SPAWNING:
                yield from self._processes_for(shared, work).map(tasks)
                return

    def _forks_for(self, shared: Any) -> forks.Forks:
        if self._forks is None or self._forks.argument is not shared:
            self._forked.close()
            self._forks = self._forked.enter_context(forks.Forks(self.jobs - 1, shared))
        return self._forks

    def _processes_for(self, shared: Any, work: Work) -> Processes:
        if self._processes is None or self._processes.argument is not shared:
            self._processes = Processes(self.jobs - 1, shared, preload=work.__module__)
        return self._processes
