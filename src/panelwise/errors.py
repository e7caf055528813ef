"""The errors that users are meant to see, and help with wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


class Cancelled(Exception):
    """The run was stopped on request. If it had an output folder, the same call goes on from there."""


def listing(names: Iterable[object], limit: int = 5) -> str:
    """Quote the first few names and count the rest."""
    every = list(names)
    rest = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(repr(str(name)) for name in every[:limit]) + rest


def suggestion(name: str, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    by_folded = {str(candidate).casefold(): str(candidate) for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
