"""Replacing several files of a folder as one step.

The new files are first written beside the old ones, and then a journal that lists both. While there is no journal, the
old files are whole and in place. While there is one, each new file is either staged or in place, so that whoever comes
next can read the new files or finish the moves.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from panelwise.storage.manifest import RESULT, is_inside

WORK_FOLDER = ".unfinished"


class Swap:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / WORK_FOLDER
        self.staged = self.work / "new"
        self.retired = self.work / "earlier"
        self.journal = self.work / "journal.json"

    def replace(self, earlier: Iterable[str], files: Mapping[str, bytes]) -> None:
        """Remove the `earlier` files and write `files`, or raise and leave the folder as it was."""
        # result.json leaves first and arrives last, because its presence says that the run is whole.
        moves = {
            "earlier": sorted(earlier, key=lambda name: name != RESULT),
            "new": sorted(files, key=lambda name: name == RESULT),
        }
        self._discard_leftovers()
        try:
            for name, content in files.items():
                _write_durably(self.staged / name, content)
            _write_durably(self.staged / self.journal.name, json.dumps(moves).encode())
            _move(self.staged / self.journal.name, self.journal)
        except BaseException:
            self.journal.unlink(missing_ok=True)
            self._discard_leftovers()
            raise
        self.finish()

    def finish(self) -> None:
        """Make the moves that the journal lists, if there is one. A move that fails undoes them all."""
        if not self.journal.exists():
            return
        earlier, new = self.moves()
        try:
            for name in earlier:
                is_replaced = name in new and not (self.staged / name).exists()
                if not is_replaced and (self.folder / name).exists():
                    _move(self.folder / name, self.retired / name)
            for name in new:
                if (self.staged / name).exists():
                    _move(self.staged / name, self.folder / name)
        except BaseException:
            self._undo(earlier, new)
            raise
        self.journal.unlink()
        self._discard_leftovers()

    def moves(self) -> tuple[list[str], list[str]]:
        """The earlier and the new files that the journal lists."""
        listed = json.loads(self.journal.read_bytes())
        return list(filter(is_inside, listed["earlier"])), list(filter(is_inside, listed["new"]))

    def _undo(self, earlier: list[str], new: list[str]) -> None:
        for name in reversed(new):
            if not (self.staged / name).exists():
                _move(self.folder / name, self.staged / name)
        for name in reversed(earlier):
            if (self.retired / name).exists():
                _move(self.retired / name, self.folder / name)
        self.journal.unlink()
        self._discard_leftovers()

    def _discard_leftovers(self) -> None:
        shutil.rmtree(self.staged, ignore_errors=True)
        shutil.rmtree(self.retired, ignore_errors=True)


def locate(folder: Path, name: str) -> Path:
    """Where to read a run's file, even if the process that was moving the run into place was killed."""
    swap = Swap(folder)
    if swap.journal.exists():
        earlier, new = swap.moves()
        is_dropped = name in earlier and name not in new
        if is_dropped or (swap.staged / name).exists():
            return swap.staged / name
    return folder / name


def _write_durably(path: Path, content: bytes) -> None:
    """Network drives may admit only on a flush that they are full."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
