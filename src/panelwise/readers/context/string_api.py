"""STRING's web service, which is called only when asked for."""

import json
import os
import time
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import pandas as pd

from panelwise.readers.context.string_files import LEAST_SCORE

ADDRESS_VARIABLE = "PANELWISE_STRING_URL"
_ADDRESS = "https://version-12-0.string-db.org"
TIMEOUT = 20.0  # seconds
PAUSE = 1.0  # between calls, as STRING asks
_MOST_BYTES = 2**25


class StringError(Exception):
    """Why there is no network, as a clause."""


def _call(method: str, identifiers: Sequence[str], species: int, **more: Any) -> Any:
    form = {"identifiers": "\r".join(identifiers), "species": species, "caller_identity": "panelwise"} | more
    address = f"{os.environ.get(ADDRESS_VARIABLE, _ADDRESS).rstrip('/')}/api/json/{method}"
    try:
        with urlopen(address, urlencode(form).encode(), TIMEOUT) as reply:
            content = reply.read(_MOST_BYTES)
    except HTTPError as error:
        error.close()
        raise StringError(f"STRING answered with error {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise StringError(f"STRING could not be reached ({getattr(error, 'reason', error)})") from None
    return json.loads(content)


def fetch_links(genes: Sequence[str], species: int) -> pd.DataFrame:
    """The confident links among the genes, under the names that they were given by."""
    try:
        found = _call("get_string_ids", genes, species, limit=1, echo_query=1)
        names = {each["stringId"]: genes[each["queryIndex"]] for each in found}
        # A query of one protein would be widened to its neighbours.
        if len(names) < 2:
            raise StringError("STRING knows fewer than two of the genes")
        time.sleep(PAUSE)
        links = [
            (names[each["stringId_A"]], names[each["stringId_B"]], float(each["score"]))
            for each in _call("network", list(names), species, required_score=LEAST_SCORE, add_nodes=0)
            if each["stringId_A"] in names and each["stringId_B"] in names
        ]
    except ValueError, LookupError, TypeError, RecursionError:
        raise StringError("STRING's reply could not be understood") from None
    table = pd.DataFrame(links, columns=["first", "second", "score"]).astype({"score": float})
    return table[table["score"] >= LEAST_SCORE / 1000]
