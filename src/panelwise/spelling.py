"""How a message names an option. The library says which option it means, and the front end in use spells it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Spelling = Callable[[str, object], str]


def as_keyword(name: str, value: object) -> str:
    return f"`{name}=`" if value is None else f"{name}={value!r}"


_current: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """An option as the user would type it, with its value if one is advised. For a switch, that is True."""
    return _current.get()(name, value)


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    token = _current.set(spelling)
    try:
        yield
    finally:
        _current.reset(token)
