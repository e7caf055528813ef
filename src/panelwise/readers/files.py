"""The bytes of an input file, out of its archive, with its checksum."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import IO, Any

from panelwise.errors import InputError, listing, suggestion
from panelwise.readers import limits
from panelwise.spelling import option

ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_DEEPEST_NESTING = 3
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_PACKAGING = re.compile(r"^\.|readme|checksum|licen[cs]e|md5|sha256|\.(pdf|docx?|html?|png|jpe?g)$", re.IGNORECASE)


@dataclass
class File:
    """The unpacked content, the SHA-256 of the file as it is stored, and whether the user named it in a zip.

    `stored_at` is its path, unless it had to be unpacked.
    """

    content: bytes
    sha256: str
    was_named: bool = False
    stored_at: Path | None = None

    def take_content(self) -> bytes:
        """Hand the content over, so that it is freed once it is decoded."""
        content, self.content = self.content, b""
        return content


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Start each complaint with the input that it is about."""
    try:
        yield
    except InputError as error:
        error.args = (f"{source}: {error}",)
        raise


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, which can be of any type, as bad input."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:150]
        raise InputError(f"It cannot be read as {what} ({reason}). It may be cut off or damaged.") from error


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f'This format needs {module}. In the panelwise checkout, run: pip install ".[{extra}]"'
        ) from None


def load(path: Path, wanted: str | None = None, option_name: str = "sheet") -> File:
    """`wanted` is the member of a zip archive that the option `option_name` names."""
    try:
        limits.check_bytes(path.stat().st_size)
        stored = path.read_bytes()
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*")]
        raise InputError(f"There is no such file.{suggestion(path.name, beside)}") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Pass the data file inside it.") from None
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from None
    content, was_named = stored, False
    for depth in count():
        if depth > _DEEPEST_NESTING:
            raise InputError("It is an archive of archives. Unpack it first.")
        if signature := next((signature for signature in _COMPRESSIONS if re.match(signature, content)), None):
            content = _decompress(content, signature, len(stored))
        elif content.startswith(ZIP) and (member := _unzip(content, wanted, option_name, len(stored))):
            content, name = member
            was_named |= bool(wanted and name.endswith(wanted))
        else:
            break
    if not content:
        raise InputError("The file is empty.")
    return File(
        content, hashlib.sha256(stored).hexdigest(), was_named, path if content is stored and path.is_file() else None
    )


def _decompress(packed: bytes, signature: bytes, stored_size: int) -> bytes:
    with parsing("a compressed file"), _COMPRESSIONS[signature](io.BytesIO(packed)) as stream:
        return _unpack(stream, stored_size)


def _unpack(stream: IO[bytes], stored_size: int) -> bytes:
    """Piece by piece, so that an archive that grows without end is refused early."""
    unpacked = io.BytesIO()
    n_lines = 0
    while piece := stream.read(2**22):
        unpacked.write(piece)
        limits.check_bytes(unpacked.tell(), stored_size)
        n_lines += piece.count(b"\n") or piece.count(b"\r")
        limits.check_unpacked_lines(n_lines, stored_size)
    return unpacked.getvalue()


def _unzip(packed: bytes, wanted: str | None, option_name: str, stored_size: int) -> tuple[bytes, str] | None:
    """The one data file in the archive, and its name; None for a workbook, which is a zip too."""
    with parsing("a zip archive or workbook"), zipfile.ZipFile(io.BytesIO(packed)) as archive:
        limits.check_bytes(sum(entry.file_size for entry in archive.infolist()), stored_size)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return None
        names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        if any(name.endswith("/data/feature-table.biom") for name in names):
            raise InputError(
                "This is a QIIME 2 artifact. Unpack it with 'qiime tools export', and pass the table that 'biom "
                "convert --to-tsv' makes of it."
            )
        candidates = [name for name in names if wanted in (name, PurePosixPath(name).name)] or [
            name for name in names if not _PACKAGING.search(PurePosixPath(name).name)
        ]
        if not candidates or "[Content_Types].xml" in names:
            raise InputError("It holds no table.")
        if len(candidates) > 1:
            raise InputError(
                f"The archive holds {listing(candidates)}. Name the one to read with {option(option_name)}."
            )
        with archive.open(candidates[0]) as stream:
            return _unpack(stream, stored_size), candidates[0]
