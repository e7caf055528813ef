"""The errors that users are meant to see, and help with wording them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


class SeveralInputErrors(InputError):
    """Problems that do not depend on each other, in one message, so that one more try can mend them all."""

    def __str__(self) -> str:
        numbered = " ".join(f"({number}) {problem}" for number, problem in enumerate(self.args, 1))
        return f"{len(self.args)} things stand in the way. {numbered}"


class Obstacles:
    """Collects problems, and raises them together where its `with` block ends."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.asides: list[str] = []  # no reason to stop, but worth saying if something else is

    def __enter__(self) -> Obstacles:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self.problems and kind is None:
            problems = dict.fromkeys(self.problems + self.asides)
            raise (SeveralInputErrors if len(problems) > 1 else InputError)(*problems)

    @contextmanager
    def noted(self) -> Iterator[None]:
        """An `InputError` ends this block only."""
        try:
            yield
        except InputError as error:
            self.problems += error.args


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
