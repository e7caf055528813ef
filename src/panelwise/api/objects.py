"""From Python, a column's values can stand for its name. Here they become columns of the table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from panelwise import readers
from panelwise.api.calls import AnalysisCall
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.spelling import option

_ID = "sample_id"
_ONE_COLUMN = ("target", "event", "groups", "cohort", "by")
_SEVERAL_COLUMNS = ("covariates", "subgroups", "batch", "clinical")


def as_columns[Call: AnalysisCall](data: Dataset, call: Call) -> tuple[Dataset, Call]:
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


def patients_as_table(data: Any, features: Collection[str]) -> Any:
    """One patient (a dict, a Series or a row of an array), a list of dicts, or a dict of columns, as a table.

    Anything else stays what it is. A dict of tables is layers.
    """
    if isinstance(data, np.ndarray) and data.ndim == 1:
        return data[None]
    if isinstance(data, pd.Series):
        return _with_ids(
            pd.DataFrame([data.tolist()], columns=data.index), "patient" if data.name is None else data.name
        )
    if isinstance(data, list | tuple) and data and all(_is_patient(each, features) for each in data):
        return _with_ids(pd.DataFrame(list(data)))
    if _is_patient(data, features):
        return patients_as_table(pd.Series(data), features)
    if isinstance(data, Mapping) and data and all(map(_is_column, data.values())):
        if len(set(map(len, data.values()))) > 1:
            raise InputError("The columns differ in length. Give each one value for every sample.")
        return _with_ids(pd.DataFrame(data))
    return data


def _is_patient(data: Any, features: Collection[str]) -> bool:
    if not isinstance(data, Mapping) or not all(map(pd.api.types.is_scalar, data.values())):
        return False
    return any(isinstance(value, Real) or name in features for name, value in data.items())


def _is_column(values: Any) -> bool:
    return isinstance(values, list | tuple | np.ndarray | pd.Series) and all(map(pd.api.types.is_scalar, values))


def _with_ids(table: pd.DataFrame, only_id: object = None) -> pd.DataFrame:
    if _ID in table:
        return table.set_index(_ID)
    return table if only_id is None else table.set_axis(pd.Index([str(only_id)], name=_ID))
