"""Labels and groups that are passed as Python objects."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, spell
from panelwise.errors import InputError, listing
from panelwise.readers.grids.frame import flat_labels
from panelwise.readers.ids import match_ids, match_notes, refuse_repeats
from panelwise.readers.layouts.separate import FRAME_INDEX
from panelwise.readers.names import made_unique


def with_labels(data: Dataset, y: Any, name: str = "target") -> tuple[Dataset, str]:
    """Attach `y` as a sample column, and return that column's name.

    A Series is joined on its index, unless the data came from an array. All else is matched by position.
    """
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, dict):
        y = pd.Series(y)
    if isinstance(y, pd.Series) and data.format != "array":
        cells, notes = _by_id(data, y, name)
    else:
        cells, notes = _by_position(data, y, name), []
    # A named Series keeps its name, so that a feature of that name is known to be the target.
    own_name = y.name.strip() if isinstance(y, pd.Series) and isinstance(y.name, str) else ""
    column = made_unique([*data.samples.columns, own_name or name])[-1]
    if own_name in data.samples.columns and list(map(spell, data.samples[own_name])) == list(map(spell, cells)):
        column = own_name
    return replace(data, samples=data.samples.assign(**{column: cells})).noting(*notes), column


def _by_position(data: Dataset, y: Any, name: str) -> np.ndarray:
    cells = np.asarray(y, dtype=object)
    if cells.shape not in ((data.n_samples,), (data.n_samples, 1)):
        raise InputError(f"The {name} must have one value for each of {data.n_samples:,} samples, not {cells.shape}.")
    return pd.Series(cells.ravel()).infer_objects().to_numpy()


def _by_id(data: Dataset, y: pd.Series, name: str) -> tuple[np.ndarray, list[str]]:
    offered = flat_labels(y.index)
    refuse_repeats(offered, f"Correct the index of the {name}.")
    keys = [list(data.samples.index)]
    if FRAME_INDEX in data.samples and y.index.name is None and pd.api.types.is_integer_dtype(y.index):
        # The ids came from a column, while a Series cut from the same frame still has its row numbers.
        keys.insert(0, list(data.samples[FRAME_INDEX]))
    wanted = max(keys, key=lambda ids: len(set(ids).intersection(offered)))
    places, respelled = match_ids(wanted, offered)
    if (places < 0).all():
        raise InputError(
            f"No sample id ({listing(wanted, 2)}) is in the index of the {name} ({listing(offered, 2)}). "
            "Index it by sample id, or pass .to_numpy() to match by position."
        )
    cells = pd.Series(np.where(places >= 0, y.to_numpy(dtype=object)[places], None)).infer_objects().to_numpy()
    is_exact = len(offered) == len(wanted) and (places >= 0).all() and not respelled
    return cells, [] if is_exact else match_notes(wanted, offered, places, respelled, f"the index of the {name}")
