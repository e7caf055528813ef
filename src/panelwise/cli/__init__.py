"""The command line. Exit status is 0 for a finished analysis, 2 for bad input and 130 after Ctrl-C."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from typing import NoReturn

from cyclopts import CycloptsError

from panelwise.api.flags import as_flag
from panelwise.cli.commands import app
from panelwise.errors import InputError
from panelwise.execution.threads import ONE_THREAD
from panelwise.spelling import spelled
from panelwise.streams import forgiving


def _stop(message: str, status: int) -> NoReturn:
    print(" ".join(message.split()), file=sys.stderr)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    if "numpy" not in sys.modules:
        # --jobs sets the number of cores, so the linear algebra library (BLAS) must not start threads of its own.
        os.environ.update(ONE_THREAD)
        # Searching the libraries' millions of objects for garbage, as they load and at exit, takes over a second.
        gc.set_threshold(*gc.get_threshold()[:2], 1000)
        atexit.register(gc.freeze)
    with spelled(as_flag), redirect_stdout(forgiving(sys.stdout)), redirect_stderr(forgiving(sys.stderr)):
        _run(arguments)


def _run(arguments: Sequence[str] | None) -> None:
    warn = cache(lambda message: print(f"Warning: {message}", file=sys.stderr))  # each only once
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        _stop(f"Error: {error}", 2)
    except MemoryError:
        _stop("Error: out of memory. Use --jobs 1, or leave features out with --exclude.", 1)
    except KeyboardInterrupt:
        _stop("Interrupted. Run the same command again to continue from where it stopped.", 130)
