"""Things that the user should know about a run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a run.

    Attributes
    ----------
    code : str
        What kind of thing it is, for programs. Unlike the text, it stays the same from release to release.
    severity : {"note", "warning"}
        A note says what was done. A warning may change how the result is read.
    text : str
        For people. It names options as the front end of the run spells them.
    option : str or None
        The keyword that settles it.
    facts : dict
        The names and numbers that it is about.
    """

    code: str
    severity: Literal["note", "warning"]
    text: str
    option: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)


def note(code: str, text: str, option: str | None = None, **facts: Any) -> Notice:
    return Notice(code, "note", text, option, facts)


def warning(code: str, text: str, option: str | None = None, **facts: Any) -> Notice:
    return Notice(code, "warning", text, option, facts)


def without_repeats(notices: Iterable[Notice]) -> list[Notice]:
    return list({notice.text: notice for notice in notices}.values())
