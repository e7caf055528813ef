"""Getting whole files from a repository that fails now and then, and may answer with a web page."""

import gzip
import hashlib
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from html import unescape
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import unquote, urlsplit

import pooch
import requests
from tqdm import tqdm
from tqdm.utils import CallbackIOWrapper

from panelwise.errors import InputError
from panelwise.readers import limits
from panelwise.streams import forgiving

# The variable that overrides each address, for a mirror.
ADDRESSES = {
    "PANELWISE_GEO_FILES_URL": "https://ftp.ncbi.nlm.nih.gov/geo",
    "PANELWISE_GEO_URL": "https://www.ncbi.nlm.nih.gov/geo",
    "PANELWISE_WORKBENCH_URL": "https://www.metabolomicsworkbench.org",
    "PANELWISE_CBIOPORTAL_URL": "https://datahub.assets.cbioportal.org",
}
PARTIAL = "partial"  # the file that is on its way
PAUSES = (1.0, 2.0, 4.0, 8.0)  # seconds before each new attempt
TIMEOUTS = (30.0, 300.0)  # seconds to connect, and of silence: GEO can take minutes to start a platform's table
_ATTEMPTS_IF_ABSENT = 3
_LONGEST_PAUSE = 60
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!|html|head|body|\?xml)", re.IGNORECASE)
_LINK = re.compile(r"""href\s*=\s*["']([^"']*)""", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"\w[\w .,+()=-]*")


class Absent(InputError):
    """The repository does not have the file."""


class Unavailable(InputError):
    """The file may exist, but could not be had just now."""


class Challenged(Unavailable):
    """The repository serves it only to a person with a browser."""


def address(variable: str) -> str:
    return (os.environ.get(variable) or ADDRESSES[variable]).rstrip("/")


def is_plain_name(name: str) -> bool:
    """Whether a name that a repository gives can be that of a file in our folder, on any system."""
    return bool(_PLAIN_NAME.fullmatch(name))


class Downloads:
    """Whole files are kept in `cache`, so that a fetch that was stopped need not get them again."""

    def __init__(self, cache: Path, verbose: bool) -> None:
        self.cache = cache
        self.verbose = verbose

    def file(self, url: str, label: str, last_line: bytes = b"") -> Path:
        """The file in the cache. Text that lacks its `last_line` was cut off, and is asked for again."""
        path = self.cache / hashlib.sha256(url.encode()).hexdigest()[:16]
        if not path.exists():
            self._say(f"Downloading {label}")
            self._get(url, lambda reply: _check_file(reply, url, last_line)).replace(path)
        return path

    def save(self, url: str, target: Path, last_line: bytes = b"") -> Path:
        return place(self.file(url, target.name, last_line), target)

    def text(self, url: str) -> str:
        """A list of what is on offer, which may change and so is not kept."""
        path = self._get(url, _check_not_empty)
        text = path.read_text("utf-8", "replace")
        path.unlink()
        return text

    def links(self, url: str, wanted: str) -> list[str]:
        """The file names that the pattern's first group finds in a page's links."""
        page = self.text(url)
        matches = (re.search(wanted, unquote(unescape(link))) for link in _LINK.findall(page))
        names = sorted({match[1] for match in matches if match and is_plain_name(match[1])})
        if not names:
            refuse_challenge(page, url)
        return names

    def _get(self, url: str, check: Callable[[Path], None]) -> Path:
        partial = self.cache / PARTIAL
        for attempt in range(len(PAUSES) + 1):
            asked_pause = 0
            try:
                self._transfer(url, partial)
                check(partial)
                return partial
            except requests.RequestException as error:
                failure = _failure(error)
                asked_pause = _asked_pause(error)
            except Challenged:
                raise
            except (Absent, Unavailable) as error:
                failure = error
            # GEO answers 403 and 404 in passing too, but most files that seem absent are.
            if attempt == len(PAUSES) or (isinstance(failure, Absent) and attempt + 1 >= _ATTEMPTS_IF_ABSENT):
                break
            sleep(max(PAUSES[attempt], asked_pause))
        if isinstance(failure, Absent):
            raise Absent(f"{url} {failure}.")
        raise Unavailable(
            f"{url} {failure}, in {attempt + 1} attempts. Check your connection to {urlsplit(url).hostname}, or give "
            "the same command later."
        )

    def _transfer(self, url: str, path: Path) -> None:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("wb"))
            # With None, tqdm draws only in a terminal.
            hidden = None if self.verbose else True
            bar = stack.enter_context(
                tqdm(unit="B", unit_scale=True, leave=False, file=forgiving(sys.stderr), disable=hidden)
            )

            def on_reply(reply: requests.Response, **_: Any) -> None:
                stack.enter_context(reply)
                size = reply.headers.get("Content-Length", "")
                bar.reset(int(size) if size.isdecimal() else 0)

            # pooch's own bar stands still when a reply does not state its size, as GEO's tables do not.
            download = pooch.HTTPDownloader(chunk_size=2**16, timeout=TIMEOUTS, hooks={"response": on_reply})
            download(url, CallbackIOWrapper(bar.update, file, "write"), None)

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text, file=forgiving(sys.stderr))


def place(cached: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(cached, target)


def refuse_challenge(page: str, url: str) -> None:
    if "captcha" in page.casefold():
        raise Challenged(
            f"{url} asks for proof that you are a person (a CAPTCHA). Open it in a browser, or give the same command "
            "later."
        )


def _failure(error: requests.RequestException) -> InputError:
    """What went wrong, as the rest of a sentence that starts with the address."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return (Absent if status in (400, 403, 404, 410) else Unavailable)(f"answered with error {status}")
    if isinstance(error, requests.Timeout):
        return Unavailable("did not answer in time")
    if isinstance(error, requests.exceptions.SSLError):
        return Unavailable("has a certificate that is not trusted here (REQUESTS_CA_BUNDLE can name your institute's)")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return Unavailable("sent a file that was cut off")
    return Unavailable("could not be reached")


def _asked_pause(error: requests.RequestException) -> int:
    seconds = "" if error.response is None else error.response.headers.get("Retry-After", "")
    return min(int(seconds), _LONGEST_PAUSE) if seconds.isdecimal() else 0


def _check_not_empty(path: Path) -> None:
    if not path.stat().st_size:
        raise Absent("sent nothing")


def _check_file(path: Path, url: str, last_line: bytes) -> None:
    _check_not_empty(path)
    with path.open("rb") as file:
        start = file.read(2**16)
    if _WEB_PAGE.match(start):
        refuse_challenge(start.decode("latin-1"), url)
        raise Absent("sent a web page in place of the file")
    # A reply that does not state its size can be cut off with no error.
    if not (_unpacks(path) if start.startswith(b"\x1f\x8b") else last_line in path.read_bytes()):
        raise Unavailable("sent a file that was cut off")


def _unpacks(path: Path) -> bool:
    try:
        with gzip.open(path) as unpacked:
            while unpacked.read(2**22):
                limits.check_bytes(unpacked.tell(), path.stat().st_size)
    except EOFError, zlib.error, gzip.BadGzipFile:
        return False
    return True
