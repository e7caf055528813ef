"""A process of its own for the C libraries that one wrong byte in a file can crash, or send into an endless loop."""

import pickle
import subprocess
import sys
from typing import Any

_LEAST_SECONDS = 60
_BYTES_A_SECOND = 500_000
_PROGRAM = """
import io, pickle, sys
file = io.BytesIO(sys.stdin.buffer.read())
try:
    exec(sys.argv[1])
except Exception as error:
    sys.exit(str(error))
pickle.dump(result, sys.stdout.buffer)
"""


def run_isolated(statements: str, content: bytes) -> Any:
    """Run statements that read `file` and set `result`, and return that. Any failure raises ValueError.

    They are text, not a function, so that the process need not take seconds to import panelwise.
    """
    command = [sys.executable, "-P", "-W", "ignore", "-c", _PROGRAM, statements]
    seconds = _LEAST_SECONDS + len(content) / _BYTES_A_SECOND
    try:
        process = subprocess.run(command, input=content, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise ValueError("reading it does not end") from None
    if process.returncode:
        raise ValueError(process.stderr.decode(errors="replace") or "its structure is broken")
    return pickle.loads(process.stdout)
