"""A process of its own for the C libraries that one wrong byte in a file can crash, or send into an endless loop."""

import pickle
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from typing import Any

_LEAST_SECONDS = 60
_BYTES_A_SECOND = 500_000
_PROGRAM = """
import io, pickle, sys
file = open(sys.argv[2], "rb") if sys.argv[2] else io.BytesIO(sys.stdin.buffer.read())
try:
    exec(sys.argv[1])
except Exception as error:
    sys.exit(str(error))
pickle.dump(result, sys.stdout.buffer)
"""


def run_isolated(statements: str, content: bytes, stored_at: Path | None = None) -> Any:
    """Run statements that read `file` and set `result`, and return that. Any failure raises ValueError.

    They are text, not a function, so that the process need not take seconds to import panelwise. Where the
    content is `stored_at` a path as it is, the process reads only the parts that it needs.
    """
    command = [sys.executable, "-P", "-W", "ignore", "-c", _PROGRAM, statements, str(stored_at or "")]
    seconds = _LEAST_SECONDS + len(content) / _BYTES_A_SECOND
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            assert process.stdin
            # This is faster than communicate, which writes 4 KB at a time.
            process.stdin.write(b"" if stored_at else content)
            result, complaint = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise ValueError("reading it does not end") from None
        finally:
            process.kill()
    if process.returncode:
        raise ValueError(complaint.decode(errors="replace") or "its structure is broken")
    return pickle.loads(result)
