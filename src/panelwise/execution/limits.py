"""The settings of other libraries while panelwise computes."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _search(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()


def _libraries() -> ThreadpoolController:
    """The search is slow, so it is repeated only after an import."""
    return _search(len(sys.modules))


class _WholeProcess:
    """Settings that all threads share. The first to enter makes them, and the last to leave restores the user's."""

    def __init__(self) -> None:
        self._lock, self._users, self._stack = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._stack.enter_context(_libraries().select(user_api="blas").limit(limits=1))
                self._stack.enter_context(warnings.catch_warnings())
                # By its text, since importing scikit-learn for the class is slow.
                warnings.filterwarnings("ignore", "(?s).*converge", UserWarning)
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._stack.close()


_whole_process = _WholeProcess()


@contextmanager
def one_core() -> Iterator[None]:
    """Libraries start no threads of their own, so `jobs` is the number of cores used, and no rounding depends on it."""
    with _whole_process, _libraries().select(user_api="openmp").limit(limits=1):  # OpenMP's limit is each thread's own
        yield
