"""A run's folder. Nothing in it is replaced unasked, and only files that a run wrote are ever replaced."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from panelwise.analyses.common.record import Record
from panelwise.errors import InputError, listing
from panelwise.spelling import option
from panelwise.storage import manifest
from panelwise.storage.manifest import MANIFEST, PANEL, REPORT_FILES, RESULT, TABLES, UNEXPORTED_TABLES
from panelwise.storage.panels import encode_panels
from panelwise.storage.summaries import encode_summary
from panelwise.storage.swap import Swap
from panelwise.storage.text import encode_table, to_csv, to_json

_ALWAYS_WRITTEN = (RESULT, TABLES, MANIFEST, *REPORT_FILES)
# Only for an early refusal. Saving checks the names that the run really has.
_OFTEN_WRITTEN = (
    PANEL,
    "calculator.xlsx",
    "assay.html",
    "panel.csv",
    "cohort.csv",
    "outcomes.csv",
    "predictions.csv",
    "values.csv",
)


class Folder:
    """What is in the way is noticed at once where it can be, so that a long analysis does not end in a refusal."""

    def __init__(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        self.path = Path(path).expanduser()
        self.overwrite = overwrite
        self.checkpoints = self.path / ".checkpoints"
        self._swap = Swap(self.path)
        with self._writing():
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{str(self.path)!r} is a file. Name a folder with {option('out')}.")
            self._swap.finish()

    @property
    def holds_run(self) -> bool:
        return bool(manifest.written_files(self.path) - {MANIFEST})

    def claim(self, command_line: str | None = None) -> None:
        """Refuse a folder that is taken. One with unfinished work is free for the command that it holds."""
        with self._writing():
            if self.holds_run and not self.overwrite:
                is_unfinished = self._swap.work.exists() or self.checkpoints.exists()
                if not is_unfinished or command_line not in (None, manifest.saved_command_line(self.path)):
                    raise self._taken()
            self._spare_users_files(_ALWAYS_WRITTEN if self.holds_run else _ALWAYS_WRITTEN + _OFTEN_WRITTEN)

    def spare(self, inputs: Iterable[object]) -> None:
        """Refuse to write where an input file or run is, even if asked to overwrite."""
        ours = {(self.path / name).resolve() for name in manifest.written_files(self.path)}
        ours.add(self.path.resolve())
        for path in inputs:
            if isinstance(path, str | Path) and Path(path).expanduser().resolve() in ours:
                raise InputError(f"The results would replace the input {str(path)!r}. Name another {option('out')}.")

    def prepare(self) -> None:
        """Create the folder, prove that it can be written, and mark it as unfinished until `close`."""
        with self._writing():
            self._swap.work.mkdir(parents=True, exist_ok=True)

    def save(self, record: Record, report: Mapping[str, bytes]) -> None:
        """Write the results and the `report` files in place of the earlier run, all or none."""
        files = _encode(record) | dict(report)
        with self._writing():
            if self.holds_run and not self.overwrite and not self._holds(TABLES, files[TABLES]):
                raise self._taken()
            self._spare_users_files(files)
            files[MANIFEST] = manifest.encode_manifest(files)
            self._swap.replace(manifest.written_files(self.path), files)

    def add(self, report: Mapping[str, bytes]) -> None:
        """Write the report's files beside the results, in place of earlier ones."""
        with self._writing():
            written = manifest.written_files(self.path)
            # A folder without a run, or from before there were manifests, cannot say whose its files are.
            if MANIFEST in written:
                self._spare_users_files(report)
            files = {MANIFEST: manifest.encode_manifest({*written, *report} - {MANIFEST}), **report}
            self._swap.replace([name for name in files if (self.path / name).is_file()], files)
        shutil.rmtree(self._swap.work, ignore_errors=True)

    def close(self) -> None:
        """The run is whole, so the means to resume it can go."""
        shutil.rmtree(self.checkpoints, ignore_errors=True)
        shutil.rmtree(self._swap.work, ignore_errors=True)

    def _holds(self, name: str, content: bytes) -> bool:
        return (self.path / name).is_file() and (self.path / name).read_bytes() == content

    def _taken(self) -> InputError:
        return InputError(
            f"{str(self.path)!r} already holds another run. Name another {option('out')}, or pass "
            f"{option('overwrite', True)}."
        )

    def _spare_users_files(self, names: Iterable[str]) -> None:
        written = manifest.written_files(self.path)
        in_the_way = [name for name in names if name not in written and os.path.lexists(self.path / name)]
        if in_the_way:
            raise InputError(
                f"{str(self.path)!r} already holds {listing(in_the_way)}, which no run wrote and panelwise will not "
                f"replace. Move that away and give the same command again, or name another {option('out')}."
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Only a move names two files, and a move fails when a program holds the file open.
            if error.filename2:
                problem = f"Cannot replace {Path(error.filename).name!r} in"
                remedy = "Close the program that has it open"
            else:
                problem = "Cannot write to"
                remedy = "Free space or allow writing there"
            raise InputError(
                f"{problem} {str(self.path)!r}: {error.strerror or error}. {remedy} and give the same command again, "
                f"or name another {option('out')}."
            ) from None


def _encode(record: Record) -> dict[str, bytes]:
    files = {f"{name}.csv": to_csv(table) for name, table in record.tables.items() if name not in UNEXPORTED_TABLES}
    files[TABLES] = to_json({"tables": {name: encode_table(table) for name, table in record.tables.items()}})
    if record.panels:
        files[PANEL] = to_json(encode_panels(record.panels))
    files[RESULT] = to_json(record.as_saved or encode_summary(record.summary), indent=2)
    return files
