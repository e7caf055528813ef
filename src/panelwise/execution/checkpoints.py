"""Finished units of work on disk, so that an interrupted run goes on where it stopped."""

import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np


class Stage:
    """The saved results of one call of `Workers.map`."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder = folder
        self.key = key

    def finished(self) -> dict[int, dict[str, np.ndarray]]:
        results = {}
        for path in self.folder.glob(f"{self.key}-*.npz"):
            # A file cut short by a power failure is simply computed again.
            with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
                results[int(path.stem.rpartition("-")[2])] = dict(np.load(file, allow_pickle=False))
        return results

    def keep(self, index: int, result: dict[str, np.ndarray]) -> None:
        partial = self.folder / f"{self.key}-{index}.part"
        # On a full disk the run goes on, though it cannot be resumed.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, allow_pickle=False, **result)
            partial.replace(partial.with_suffix(".npz"))


class Checkpoints:
    """Work is filed under a hash of everything that determines it, so other data or settings never reuse it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last: tuple[Any, str] | None = None  # hashing a table is slow, and many stages use the same one

    def stage(self, shared: Any, work: Callable[..., Any], units: Sequence[Any]) -> Stage:
        """`shared` is a dataclass. Only its fields count, not what it has cached so far."""
        if self._last is None or self._last[0] is not shared:
            self._last = shared, joblib.hash([getattr(shared, each.name) for each in fields(shared)], "sha1")
        key = joblib.hash([version("panelwise"), self._last[1], work.__module__, work.__name__, list(units)])
        return Stage(self.folder, key)
