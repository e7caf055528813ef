"""Printing that cannot stop a run, whatever has become of the console."""

import errno
import os
import sys
from contextlib import suppress
from typing import Any, TextIO, cast

_PLAIN_SIGNS = str.maketrans({"×": "x", "–": "-", "−": "-", "’": "'", "≤": "<=", "≥": ">=", "…": "..."})
_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # the second is how Windows says it


class ForgivingStream:
    """Escapes what the stream's encoding lacks, and drops the text once the stream takes no more.

    `failure` is the error that cost text which somebody still wanted, as on a full disk.
    """

    def __init__(self, stream: TextIO | None) -> None:
        self.stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        if self.stream is None or getattr(self.stream, "closed", False):
            return len(text)
        try:
            self.stream.write(_encodable(text, getattr(self.stream, "encoding", None) or "utf-8"))
            self.stream.flush()
        except OSError as error:
            if error.errno not in _READER_LEFT:
                self.failure = error
            # Text that is stuck in the buffer would fail again when Python exits.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.stream.fileno())
        return len(text)

    def flush(self) -> None:
        """Each write is flushed already."""


def forgiving(stream: TextIO | None) -> TextIO:
    return cast(TextIO, ForgivingStream(stream))


def say(text: str) -> None:
    print(text, file=forgiving(sys.stdout))


def _encodable(text: str, encoding: str) -> str:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_PLAIN_SIGNS).encode(encoding, "backslashreplace").decode(encoding)
    return text
