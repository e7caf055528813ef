"""Work on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from panelwise.errors import InputError
from panelwise.evaluation.fold import Cohort


class Cluster:
    """A connection, from an address or the user's own client."""

    def __init__(self, scheduler: Any) -> None:
        self.scheduler = scheduler
        self._sent: dict[int, tuple[Cohort, Any]] = {}

    def __enter__(self) -> Self:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask. Install it from the checkout: pip install ".[dask]"') from None
        self.distributed = distributed
        self.client = self.scheduler
        if isinstance(self.scheduler, str):
            try:
                self.client = distributed.Client(self.scheduler, timeout=10, set_as_default=False)
            except (OSError, ValueError):
                raise InputError(f"No Dask scheduler answers at {self.scheduler!r}. Check --scheduler.") from None
        return self

    def __exit__(self, *error: Any) -> None:
        self._sent.clear()
        if self.client is not self.scheduler:
            self.client.close()

    def map(self, tasks: Sequence[Callable[[Cohort], Any]], cohort: Cohort, first: Callable[[], None]) -> Iterator[Any]:
        """The result of each ``task(cohort)``, as it arrives. This process does `first` while it waits."""
        if id(cohort) not in self._sent:
            # A task rather than scattered data: each worker fetches it once, and the scheduler can rebuild it
            # even if every worker that holds it dies.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent[id(cohort)] = cohort, self.client.submit(partial(_itself, cohort), pure=False)
        futures = [self.client.submit(task, self._sent[id(cohort)][1], pure=False) for task in tasks]
        try:
            first()
            for future in self.distributed.as_completed(futures, loop=self.client.loop):
                yield future.result()
        finally:
            self.client.cancel(futures)


def _itself(cohort: Cohort) -> Cohort:
    return cohort
