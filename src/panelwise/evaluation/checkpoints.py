"""Finished units of work on disk, so that an interrupted run goes on where it stopped."""

import hashlib
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from panelwise.study.study import Study


class Stage:
    """The files of one mapping of work over units."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder, self.key = folder, key

    def finished(self) -> dict[int, dict[str, np.ndarray]]:
        results = {}
        for path in self.folder.glob(f"{self.key}-*.npz"):
            # A file cut short by a power failure is simply computed again.
            with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
                results[int(path.stem.rpartition("-")[2])] = dict(np.load(file, allow_pickle=False))
        return results

    def keep(self, index: int, result: dict[str, np.ndarray]) -> None:
        partial = self.folder / f"{self.key}-{index}.part"
        # A full disk costs only the means to resume.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, allow_pickle=False, **result)
            partial.replace(partial.with_suffix(".npz"))


class Checkpoints:
    """Work is filed under a digest of all that determines it, so other data or settings never reuse it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last: tuple[np.ndarray, str] | None = None

    def stage(self, study: Study, work: Callable[..., Any], units: Sequence[Any]) -> Stage:
        if self._last is None or self._last[0] is not study.X:
            self._last = study.X, hashlib.sha256(np.ascontiguousarray(study.X.T).data).hexdigest()
        question = replace(study, X=np.array(study.X.shape))
        key = joblib.hash([version("panelwise"), self._last[1], question, work.__module__, work.__name__, list(units)])
        return Stage(self.folder, key)
