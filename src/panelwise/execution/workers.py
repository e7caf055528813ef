"""The parallel map: in threads or on a Dask cluster, with progress and checkpoints."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from contextvars import copy_context
from functools import cache, partial
from threading import Event
from typing import Any, Self

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config

from panelwise.errors import Cancelled
from panelwise.execution.checkpoints import Checkpoints
from panelwise.execution.cluster import Cluster, Task
from panelwise.execution.limits import one_core
from panelwise.execution.progress import Progress
from panelwise.lazy import config_context

Arrays = dict[str, np.ndarray]

_DEFAULT_JOBS = 4
_HUGE, _JOBS_IF_HUGE = 4_000_000, 2  # each job holds its own copies of a training fold


def _run(work: Callable[[Any, Any], Any], index: int, unit: Any, shared: Any) -> tuple[int, Any]:
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),  # first, since it loads OpenMP
        one_core(),
        parallel_config(backend="sequential"),  # for a user's selector with `n_jobs`
    ):
        return index, work(shared, unit)


def _in_threads(calls: Sequence[Callable[[], Any]], jobs: int) -> Generator[Any]:
    """The results that are not None, as they arrive. The kernels release the GIL, so threads use several cores."""
    parallel = Parallel(jobs, backend="threading", return_as="generator_unordered", batch_size=1)
    # Each call sees this thread's context, such as how options are spelled in a message.
    results = parallel([delayed(copy_context().run)(call) for call in calls])
    try:
        for result in results:
            if result is not None:
                yield result
    except GeneratorExit:
        with suppress(Cancelled):  # joblib then starts no more calls, and does not warn of unused results
            results.throw(Cancelled())


def job_count(asked: int | None, n_values: int = 0) -> int:
    """The default aims at a peak memory of four times the matrix plus 600 MB."""
    if asked is None:
        return min(cpu_count(), _DEFAULT_JOBS if n_values < _HUGE else _JOBS_IF_HUGE)
    return cpu_count() if asked == -1 else asked


class Workers:
    """Use as a context manager. Results never depend on where they were computed."""

    def __init__(
        self,
        jobs: int = 1,
        scheduler: Any = None,
        checkpoints: Checkpoints | None = None,
        progress: Callable[[Progress], object] | None = None,
        cancel: Event | None = None,
    ) -> None:
        self.jobs = jobs
        self.scheduler = scheduler
        self.checkpoints = checkpoints
        self.progress = progress
        self.cancel = cancel
        self.cluster: Cluster | None = None
        self._deferred: list[Callable[[], Any]] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(one_core())
            if self.scheduler is not None:
                self.cluster = stack.enter_context(Cluster(self.scheduler))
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

        `work` must be importable by name, and must not change `shared`, which other threads read. Where
        there are checkpoints, it must return a dict of arrays.
        """
        saved = self.checkpoints.stage(shared, work, units) if self.checkpoints else None
        results: dict[int, Any] = saved.finished() if saved else {}
        tasks = [partial(_run, work, index, unit) for index, unit in enumerate(units) if index not in results]
        self._report(Progress(stage, len(results), len(units)))
        with closing(self._compute(tasks, shared)) as computed:
            for index, result in computed:
                results[index] = result
                if saved:
                    saved.keep(index, result)
                self._report(Progress(stage, len(results), len(units)))
        return [results[index] for index in range(len(units))]

    def meanwhile[Outcome](self, function: Callable[..., Outcome], *arguments: Any) -> Callable[[], Outcome]:
        """Put off work that cannot be split, for one core to do while the others start on the next `map`.

        Returns a function that gives its value, and does the work at once if it is not yet done.
        """
        self._deferred.append(once := cache(partial(function, *arguments)))
        return once

    def _run_deferred(self) -> None:
        with one_core():
            while self._deferred:
                self._deferred.pop(0)()

    def _report(self, event: Progress) -> None:
        if self.progress:
            self.progress(event)
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled(f"The run was cancelled at the stage {event.stage!r}.")

    def _compute(self, tasks: Sequence[Task], shared: Any) -> Generator[tuple[int, Any]]:
        if self.cluster:
            yield from self.cluster.map(tasks, shared, self._run_deferred)
        else:
            yield from _in_threads([self._run_deferred, *(partial(task, shared) for task in tasks)], self.jobs)
