"""What all groups of options share: how one is declared, and how its value is checked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import msgspec
from msgspec import inspect as schema

from panelwise.errors import InputError
from panelwise.spelling import option

# From Python, many options also take an object: a Series for a column's name, or a DataFrame for a file.
# In a union with this, a type checker accepts such an object from the caller and holds our own code to the rest.
# Plain aliases, not `type` statements: the checks and the command line read them at run time.
PythonObject = Any
FilePath = str | os.PathLike[str]
Column = str | PythonObject
Columns = Sequence[str] | PythonObject
Label = str | PythonObject  # a level or a name, which may be given as a number
Table = FilePath | PythonObject
Tables = Sequence[FilePath] | PythonObject


def setting(default: Any, description: str, accepts: str | None = None) -> Any:
    """Declare an option. In the description, the name of another option goes in backticks.

    `accepts` is the type as the docstring gives it, where that cannot be told from the annotation.
    """
    return field(default=default, metadata={"description": description, "type": accepts})


@dataclass(frozen=True, kw_only=True)
class Options:
    """Values are checked against the fields' types. Where the default is (), one value stands for a list of one."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not each.default:
                value = _as_tuple(value) if isinstance(each.default, tuple) else value
                object.__setattr__(self, each.name, _checked(each.name, value, each.type))

    def only[Group: Options](self, group: type[Group]) -> Group:
        """The options of one of the groups that this object combines."""
        return group(**{each.name: getattr(self, each.name) for each in fields(group)})


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _schema_type(declared: Any) -> Any:
    """msgspec knows a path only as text."""
    return str | None if declared == FilePath | None else declared


def _checked(name: str, value: Any, declared: Any) -> Any:
    if getattr(value, "ndim", None) == 0:  # one of NumPy's numbers
        value = value.item()
    try:
        msgspec.convert(os.fspath(value) if isinstance(value, os.PathLike) else value, _schema_type(declared))
    except msgspec.ValidationError:
        given = repr(value) if isinstance(value, str | float | int | tuple) else f"a {type(value).__name__}"
        raise InputError(f"{option(name)} must be {allowed_values(declared)}, not {given}.") from None
    return value


def allowed_values(declared: Any) -> str:
    """In words, for an error message or a docstring."""
    if declared == FilePath | None:
        return "the path of a file or folder"
    info = schema.type_info(declared)
    match info.types[0] if isinstance(info, schema.UnionType) else info:
        case schema.LiteralType(values=values):
            return f"one of {', '.join(map(repr, values))}"
        case schema.IntType(ge=int(low), le=int(high)):
            return f"a whole number from {low:,} to {high:,}"
        case schema.FloatType(ge=low, le=high):
            return f"a number from {low:g} to {high:g}"
        case schema.BoolType():
            return "True or False"
        case schema.CollectionType():
            return "text, or a list of texts"
    return "text"
