"""The folder of a fetched study. It gets whole files only, and loses none that the user put there."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from panelwise.dataset import Scale
from panelwise.errors import InputError, listing
from panelwise.fetching.downloads import PARTIAL
from panelwise.readers.study_folder import MANIFEST
from panelwise.spelling import option
from panelwise.storage.manifest import is_inside

_WORK_FOLDER = ".unfinished-fetch"


@dataclass
class Contents:
    """What a manifest says of its folder's files."""

    data: list[str]
    samples: list[str] = field(default_factory=list)
    gene_names: str | None = None
    notes: list[str] = field(default_factory=list)
    scale: Scale | None = None

    def write(self, folder: Path, **more: object) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self) | more, indent=2) + "\n", encoding="utf-8")


class StudyFolder:
    """Files are downloaded into `cache`, arranged in `staged`, and moved into place once all are there."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path = path
        self.overwrite = overwrite
        self.cache = path / _WORK_FOLDER / "downloads"
        self.staged = path / _WORK_FOLDER / "study"

    @contextmanager
    def staging(self) -> Iterator[None]:
        is_new = not os.path.lexists(self.path)
        try:
            self._claim()
            shutil.rmtree(self.staged, ignore_errors=True)
            self.staged.mkdir(parents=True)
            self.cache.mkdir(exist_ok=True)
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write to {str(self.path)!r}: {error.strerror or error}. Free space or allow writing there, "
                f"or name another {option('out')}."
            ) from None
        finally:
            shutil.rmtree(self.staged, ignore_errors=True)
            with suppress(OSError):
                (self.cache / PARTIAL).unlink()
            # Only empty folders go, so finished downloads wait for the next attempt.
            for folder in [self.cache, self.cache.parent, *([self.path] if is_new else [])]:
                with suppress(OSError):
                    folder.rmdir()

    def publish(self, contents: Contents, accession: str) -> None:
        names = sorted(path.relative_to(self.staged).as_posix() for path in self.staged.rglob("*") if path.is_file())
        earlier = self._fetched_before()
        if in_the_way := [name for name in names if name not in earlier and self._holds_another(name)]:
            raise self._users_files(in_the_way)
        contents.write(self.staged, accession=accession, fetched=names)
        # The manifest says that the study is whole, so it leaves first and arrives last.
        for name in [MANIFEST, *earlier]:
            (self.path / name).unlink(missing_ok=True)
            if (subfolder := (self.path / name).parent) != self.path:
                with suppress(OSError):
                    subfolder.rmdir()
        for name in [*names, MANIFEST]:
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.staged / name).replace(self.path / name)
        shutil.rmtree(self.cache, ignore_errors=True)

    def _claim(self) -> None:
        if self.path.is_file():
            raise InputError(f"{str(self.path)!r} is a file. Name a folder with {option('out')}.")
        if (self.path / MANIFEST).exists():
            if not self._fetched_before():
                raise self._users_files([MANIFEST])
            if not self.overwrite:
                raise InputError(
                    f"{str(self.path)!r} already holds a study. Name another {option('out')}, or pass "
                    f"{option('overwrite', True)}."
                )

    def _fetched_before(self) -> list[str]:
        try:
            return list(filter(is_inside, json.loads((self.path / MANIFEST).read_bytes())["fetched"]))
        except FileNotFoundError, ValueError, LookupError, TypeError:
            return []

    def _holds_another(self, name: str) -> bool:
        """A copy of the same file, as a stop during the moves leaves, is not in the way."""
        there = self.path / name
        return os.path.lexists(there) and not (there.is_file() and filecmp.cmp(there, self.staged / name, False))

    def _users_files(self, names: list[str]) -> InputError:
        return InputError(
            f"{str(self.path)!r} already holds {listing(names)}, which panelwise did not fetch and will not replace. "
            f"Move that away and give the same command again, or name another {option('out')}."
        )
