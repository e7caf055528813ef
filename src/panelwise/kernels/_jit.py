"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):
    """numba's disk cache, made optional: if it is full, unwritable or damaged, the kernel is compiled again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            self._forget()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # numba writes the index first, and it may now point to the code of an earlier version.
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def _compiled(function: Callable[..., Any], **settings: Any) -> Callable[..., Any]:
    kernel: Any = numba.njit(function, nogil=True, error_model="numpy", **settings)
    with suppress(RuntimeError):  # neither the package nor the user's cache folder can be written
        kernel._cache = _OptionalCache(function)  # cache=True does the same, but only with numba's own class
    return kernel


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    # Reassociation lets sums use vector instructions; unlike full fastmath it keeps NaN and infinity meaningful.
    return _compiled(function, fastmath={"reassoc", "contract"})


def exact_jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a kernel that must round exactly as it is written. It cannot make arrays, so it need not count references."""
    return _compiled(function, fastmath=False, _nrt=False)


def exact_step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of an `exact_jit` kernel. Only compiled code can call it, which halves the time to compile it."""
    return numba.extending.register_jitable(error_model="numpy", fastmath=False, _nrt=False, forceinline=True)(function)


@jit
def dot(a: np.ndarray, b: np.ndarray, length: int) -> float:
    """Inner product of the first `length` entries. A BLAS call costs more than this on short vectors."""
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total
