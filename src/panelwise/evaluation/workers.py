"""The one place that maps work over folds: on this machine or a Dask cluster, with progress and checkpoints."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import current_process
from typing import Any, Self, TypeVar

import numpy as np
import sklearn
from joblib import Parallel, cpu_count, delayed, parallel_config
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from panelwise.evaluation import forks
from panelwise.evaluation.checkpoints import Checkpoints
from panelwise.evaluation.cluster import Cluster
from panelwise.evaluation.processes import Processes
from panelwise.study.study import Study

Arrays = dict[str, np.ndarray]
Work = Callable[[Study, Any], Arrays]
Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]

_WORTH_SPAWNING = 0.7  # seconds left in one stage
_LARGE = 2_000_000  # values from which compiled code, which frees the interpreter, outweighs Python
_DEFAULT_JOBS = 4
_HUGE, _JOBS_IF_HUGE = 4_000_000, 2  # each job holds its own copies of a training fold


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _run(work: Work, index: int, unit: Any, study: Study) -> tuple[int, Arrays]:
    # One BLAS thread everywhere keeps `--jobs` the whole budget, and the arithmetic the same for any worker count.
    with (
        _libraries().limit(limits=1),
        parallel_config(backend="sequential"),  # for a user's selector with `n_jobs`
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        return index, work(study, unit)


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
        progress: Progress | None = None,
    ) -> None:
        self.jobs = jobs
        self.scheduler, self.checkpoints, self.progress = scheduler, checkpoints, progress
        self.cluster: Cluster | None = None
        self._chores: list[Callable[[], Any]] = []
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

    def map(self, work: Work, study: Study, units: Sequence[Any], label: str) -> list[Arrays]:
        """``work(cohort, unit)`` for each unit, in order. `work` must be importable by name."""
        stage = self.checkpoints.stage(study, work, units) if self.checkpoints else None
        results: dict[int, Arrays] = stage.finished() if stage else {}
        waiting = [(index, unit) for index, unit in enumerate(units) if index not in results]
        self._show(label, len(results), len(units))
        for index, result in self._compute(work, study, waiting):
            results[index] = result
            if stage:
                stage.keep(index, result)
            self._show(label, len(results), len(units))
        return [results[index] for index in range(len(units))]

    def meanwhile(self, chore: Callable[..., Outcome], *arguments: Any) -> Callable[[], Outcome]:
        """Do a chore in this process while the others start on the next `map`. Call the result for its value."""
        self._chores.append(once := cache(partial(chore, *arguments)))
        return once

    def _do_chores(self) -> None:
        while self._chores:
            self._chores.pop(0)()

    def _show(self, label: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(label, done, total)

    def _compute(self, work: Work, study: Study, waiting: list[tuple[int, Any]]) -> Iterator[tuple[int, Arrays]]:
        tasks: list[forks.Task] = [partial(_run, work, *each) for each in waiting]
        if self.cluster:
            return self.cluster.map(tasks, study, self._do_chores)
        is_shared = self.jobs > 1 and len(tasks) > 1
        if is_shared and forks.are_safe():
            return self._forks_for(study).map(tasks, self._do_chores)
        # The workers of a user's own pool may have no children.
        threads = study.X.size >= _LARGE or current_process().daemon
        if is_shared and not threads and Processes.are_running():
            return self._processes_for(study).map(tasks, self._do_chores)
        self._do_chores()
        if is_shared and threads:
            parallel = Parallel(self.jobs, backend="threading", return_as="generator_unordered", batch_size=1)
            return parallel(delayed(task)(study) for task in tasks)
        return self._alone_at_first(tasks, study)

    def _alone_at_first(self, tasks: list[forks.Task], study: Study) -> Iterator[tuple[int, Arrays]]:
        times = []
        while tasks:
            start = time.perf_counter()
            yield tasks.pop(0)(study)
            times.append(time.perf_counter() - start)
            # The first unit also pays for loading the kernels, so it says little about the rest.
            if self.jobs > 1 and len(times) > 1 and min(times) * len(tasks) > _WORTH_SPAWNING:
                yield from self._processes_for(study).map(tasks)
                return

    def _forks_for(self, study: Study) -> forks.Forks:
        if self._forks is None or self._forks.argument is not study:
            self._forked.close()
            self._forks = self._forked.enter_context(forks.Forks(self.jobs - 1, study))
        return self._forks

    def _processes_for(self, study: Study) -> Processes:
        if self._processes is None or self._processes.argument is not study:
            self._processes = Processes(self.jobs - 1, study)
        return self._processes
