"""Give a function the fields of a dataclass as its keywords, so that each is declared once and still shows everywhere.

Type checkers and editors see the keywords through the dataclass's constructor. `help`, tab completion and the API
reference see them through the signature and the docstring that are built here.
"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from functools import wraps
from types import NoneType, UnionType
from typing import Annotated, Any, Concatenate, Literal, Union, get_args, get_origin

from panelwise.errors import InputError, suggestion


class UnknownOption(InputError, TypeError):
    """A keyword that the function does not have."""


def takes[**Keywords, Call, Returned](
    call: Callable[Keywords, Call],
) -> Callable[[Callable[[Call], Returned]], Callable[Keywords, Returned]]:
    """Decorate a function whose only parameter is an object of the dataclass `call`."""
    return lambda function: _with_keywords(function, call)


def takes_also[**Keywords, Call, First, Returned](
    call: Callable[Keywords, Call],
) -> Callable[[Callable[[First, Call], Returned]], Callable[Concatenate[First, Keywords], Returned]]:
    """As `takes`, for a function or method that has one parameter before that."""
    return lambda function: _with_keywords(function, call)


def ordered_fields(call: Any) -> list[Field]:
    """Positional ones first, then group by group, in the order that the class lists its groups."""
    declared = [name for group in call.__mro__ for name in inspect.get_annotations(group)]
    return sorted(fields(call), key=lambda each: (each.kw_only is True, declared.index(each.name)))


def _with_keywords(function: Callable[..., Any], call: Any) -> Any:
    own = inspect.signature(function)
    leading = list(own.parameters.values())[:-1]
    options = ordered_fields(call)
    signature = own.replace(parameters=[*leading, *map(_parameter, options)])

    @wraps(function)
    def with_keywords(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - signature.parameters.keys():
            raise UnknownOption(f"There is no option called {name!r} here.{suggestion(name, signature.parameters)}")
        given = signature.bind(*arguments, **keywords).arguments
        first = [given.pop(parameter.name) for parameter in leading]
        return function(*first, call(**given))

    annotations = {name: each.annotation for name, each in signature.parameters.items() if name != "self"}
    with_keywords.__annotations__ = annotations | {"return": own.return_annotation}
    with_keywords.__doc__ = _with_parameters(inspect.cleandoc(function.__doc__ or ""), options)
    with_keywords.__signature__ = signature  # type: ignore[attr-defined]
    return with_keywords


def _parameter(option: Field) -> inspect.Parameter:
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY if option.kw_only else inspect.Parameter.POSITIONAL_OR_KEYWORD,
        default=inspect.Parameter.empty if option.default is MISSING else option.default,
        annotation=_without_limits(option.type),
    )


def alternatives(declared: Any) -> list[Any]:
    """The members of a union, without the limits that they carry."""
    members = get_args(declared) if isinstance(declared, UnionType) else (declared,)
    return [get_args(each)[0] if get_origin(each) is Annotated else each for each in members]


def _without_limits(declared: Any) -> Any:
    return Union[tuple(alternatives(declared))]  # noqa: UP007


def _type_in_words(option: Field) -> str:
    if words := option.metadata.get("type"):
        return words
    members = [each for each in alternatives(option.type) if each is not NoneType]
    if get_origin(members[0]) is Literal:
        return "{" + ", ".join(map(repr, get_args(members[0]))) + "}"
    is_path = "PathLike" in str(option.type)
    words = "path" if is_path else "str" if isinstance(option.default, tuple) else members[0].__name__
    if isinstance(option.default, tuple):
        words += f" or list of {words}"
    return words + (" or DataFrame" if is_path and Any in members else "")


def _with_parameters(docstring: str, options: list[Field]) -> str:
    """The options go at the end of the Parameters section, which must come just before Returns."""
    lines = [] if "Parameters\n---" in docstring else ["", "Parameters", "----------"]
    for option in options:
        is_optional = option.default is None or option.default == ()
        default = "" if option.default is MISSING else ", optional" if is_optional else f", default={option.default!r}"
        lines.append(f"{option.name} : {_type_in_words(option)}{default}")
        lines += textwrap.wrap(option.metadata["description"], 100, initial_indent="    ", subsequent_indent="    ")
    before, returns, after = docstring.partition("\n\nReturns\n")
    return "\n".join([before, *lines]) + returns + after
