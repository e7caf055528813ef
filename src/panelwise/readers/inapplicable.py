"""Options that have no effect on a file, which are errors."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.spelling import option


class InapplicableOption(InputError):
    """An option does not apply to a file. That is forgiven if it applies to another, or came from a saved panel."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.option = name

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.option, str(self))


def no_effect(name: str, reason: str) -> InapplicableOption:
    return InapplicableOption(name, f"{option(name)} has no effect here: {reason}. Leave it out.")


def refuse_options(options: ReadOptions, reason: str, *unused: str) -> None:
    for name in unused:
        if getattr(options, name) != getattr(ReadOptions, name):
            raise no_effect(name, reason)


def read_each[Source, Result](
    read: Callable[[Source, ReadOptions], Result],
    sources: Sequence[tuple[Source, ReadOptions]],
    replayed: Collection[str],
) -> list[Result]:
    """Read each source with those of its options that apply to it. One that applies to none is an error."""
    results, refused = [], list[str]()
    for source, own in sources:
        while True:
            try:
                results.append(read(source, own))
                break
            except InapplicableOption as error:
                refused.append(error.option)
                if refused.count(error.option) >= len(sources) + (error.option in replayed):
                    raise
                own = replace(own, **{error.option: getattr(ReadOptions, error.option)})
    return results
