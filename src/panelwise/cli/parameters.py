"""A command's flags and help, built from the same declarations as the function's keywords."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import Field
from pathlib import Path
from types import NoneType
from typing import Annotated, Any

from cyclopts import Group, Parameter

from panelwise.api.flags import flag
from panelwise.api.signatures import alternatives, ordered_fields
from panelwise.options.base import Options
from panelwise.options.context import ContextOptions
from panelwise.options.operating import OperatingOptions
from panelwise.options.preparation import PrepareOptions
from panelwise.options.question import QuestionOptions
from panelwise.options.reading import ReadOptions
from panelwise.options.running import RunOptions
from panelwise.options.shape import ShapeOptions

_ONLY_IN_PYTHON = ("verbose", "progress", "cancel")
MAIN = Group("Most runs need only these", sort_key=0)
_METHOD = Group("The method", sort_key=2)
_GROUPS: dict[type[Options], Group] = {
    QuestionOptions: Group("The question and the study's design", sort_key=1),
    OperatingOptions: Group("The threshold and the prevalence", sort_key=2.5),
    ShapeOptions: Group("Choosing the markers", sort_key=1.5),
    PrepareOptions: Group("Preprocessing", sort_key=3),
    ReadOptions: Group("Reading and shaping the data", sort_key=4),
    ContextOptions: Group("Biological context", sort_key=5),
    RunOptions: Group("Running", sort_key=6),
}


def with_options(call: type, main: Sequence[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Decorate a command, to put the options of `call` in the place of its ``**options``.

    The help lists those named in `main` first. An option that the command has itself is left as it is.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        taken = {*_ONLY_IN_PYTHON, *(parameter.name for parameter in own)}
        options = [each for each in ordered_fields(call) if each.kw_only and each.name not in taken]
        options.sort(key=lambda each: main.index(each.name) if each.name in main else len(main))
        added = [_parameter(each, MAIN if each.name in main else _group_of(each)) for each in options]
        parameters = sorted([*own, *added], key=lambda parameter: (parameter.kind, parameter in own))
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def _group_of(option: Field) -> Group:
    return next((group for kind, group in _GROUPS.items() if option.name in kind.__dataclass_fields__), _METHOD)


def _parameter(option: Field, group: Group) -> inspect.Parameter:
    description = re.sub(r"`(\w+)`", lambda found: flag(found[1]), option.metadata["description"])
    is_repeatable = isinstance(option.default, tuple)
    if is_repeatable and "A,B" not in description.partition("COL")[0]:
        description += " Can be given more than once."
    negative = flag(f"no_{option.name}") if option.default is True else ()
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=option.default,
        annotation=Annotated[_typed_as(option), Parameter(help=description, group=group, negative=negative)],
    )


def _typed_as(option: Field) -> Any:
    """What the option can be on a command line, where there are no objects."""
    members = alternatives(option.type)
    single = Path if "PathLike" in str(option.type) else members[0]
    if isinstance(option.default, tuple):
        return tuple[Path, ...] if single is Path else tuple[str, ...]
    return single | None if NoneType in members else single
