"""From Python, a column's values can stand for its name. Here they become columns of the table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar

import pandas as pd

from panelwise import readers
from panelwise.api.calls import AnalysisCall
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.spelling import option

Call = TypeVar("Call", bound=AnalysisCall)

_ONE_COLUMN = ("target", "event", "groups", "by")
_SEVERAL_COLUMNS = ("covariates", "subgroups", "batch", "clinical")


def as_columns(data: Dataset, call: Call) -> tuple[Dataset, Call]:
    """The table with the values that were passed, and the call with their columns' names in their place."""
    given = {name: getattr(call, name) for name in (*_ONE_COLUMN, *_SEVERAL_COLUMNS) if hasattr(call, name)}
    if call.y is not None:
        if call.target is not None:
            raise InputError(f"Give the outcome once: as the second argument, or as {option('target')}.")
        given["target"] = call.y
    for name, value in given.items():
        if name in _SEVERAL_COLUMNS:
            data, given[name] = _as_names(data, value, name)
        elif isinstance(value, int):
            given[name] = str(value)
        elif not isinstance(value, str | None):
            data, given[name] = readers.with_labels(data, value, name)
    return data, replace(call, **given)


def _as_names(data: Dataset, given: tuple[Any, ...], role: str) -> tuple[Dataset, list[str]]:
    names = []
    for each in given:
        if not getattr(each, "ndim", 0):
            names.append(str(each))
            continue
        has_ids = isinstance(each, pd.DataFrame | pd.Series)
        for _, column in pd.DataFrame(each).items():
            data, name = readers.with_labels(data, column if has_ids else column.to_numpy(), f"{role} {len(names) + 1}")
            names.append(name)
    return data, names


def one_patient_as_table(data: Any, features: Collection[str]) -> Any:
    """A Series, or a dict of single values, as a table with one row. A dict of tables stays what it is: layers."""
    if isinstance(data, Mapping):
        has_values = any(isinstance(value, Real) or name in features for name, value in data.items())
        if not has_values or not all(map(pd.api.types.is_scalar, data.values())):
            return data
        data = pd.Series(data)
    if not isinstance(data, pd.Series):
        return data
    ids = pd.Index(["patient" if data.name is None else str(data.name)], name="sample_id")
    return pd.DataFrame([data.tolist()], ids, data.index)
