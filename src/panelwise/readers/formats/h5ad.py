"""AnnData, as an object or an .h5ad file."""

import io
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Scale, spell
from panelwise.errors import InputError, listing
from panelwise.readers import limits, names
from panelwise.readers.assemble import assemble, sample_frame
from panelwise.readers.files import import_extra, parsing
from panelwise.readers.formats.arrays import dense_floats
from panelwise.readers.grids.frame import flat_labels
from panelwise.readers.inapplicable import InapplicableOption
from panelwise.readers.isolation import run_isolated
from panelwise.spelling import option

SIGNATURE = b"\x89HDF\r\n\x1a\n"
_LARGEST_LOG = 64
# HDF5 can crash on damaged attributes and text, so a separate process reads those first. Numbers are safe.
_READ_METADATA = """
import h5py
store = h5py.File(file)
items = [store]
store.visititems(lambda name, item: items.append(item))
for item in items:
    dict(item.attrs)
    if isinstance(item, h5py.Dataset) and item.dtype.hasobject and item.size < store.id.get_filesize():
        item[()]
result = list(store), sum(getattr(item, "nbytes", 0) for item in items)
"""


def is_anndata(source: object) -> bool:
    return all(hasattr(type(source), name) for name in ("obs", "var", "layers"))


def read_file(content: bytes, quantity: str | None, stored_at: Path | None) -> Dataset:
    anndata = import_extra("anndata", "h5ad")
    with parsing("an h5ad file"), warnings.catch_warnings():
        parts, n_bytes = run_isolated(_READ_METADATA, content, stored_at)
        if "obs" not in parts or "var" not in parts:
            raise InputError("This HDF5 file is not an AnnData (.h5ad).")
        limits.check_bytes(n_bytes, len(content))
        # anndata warns of old layouts, which are harmless, and of repeated names, which we report ourselves.
        warnings.simplefilter("ignore")
        annotated = anndata.read_h5ad(io.BytesIO(content))
    return replace(read(annotated, quantity), format="h5ad")


def read(annotated: Any, quantity: str | None) -> Dataset:
    offered = (
        ["X"] * (annotated.X is not None) + list(filter(None, annotated.layers)) + ["raw"] * (annotated.raw is not None)
    )
    quantity = quantity or (offered[0] if len(offered) == 1 else "X")
    if quantity not in offered:
        raise InapplicableOption(
            "quantity",
            f"This AnnData has no {quantity!r}. {option('quantity')} can be {listing(offered) or 'nothing'}.",
        )
    holder = annotated.raw if quantity == "raw" and quantity not in annotated.layers else annotated
    matrix = annotated.layers.get(quantity, holder.X)
    values, notes = dense_floats(matrix.to_memory() if hasattr(matrix, "to_memory") else matrix)
    if len(offered) > 1:
        notes.append(f"The values are {quantity!r}; {option('quantity')} can be {listing(offered, 8)}.")
    obs: pd.DataFrame = annotated.obs
    annotations = [(str(name), cells.to_numpy()) for name, cells in obs.items()]
    samples = sample_frame(flat_labels(obs.index), annotations, spell(obs.index.name))
    # CELLxGENE keeps gene symbols in feature_name.
    var = holder.var.rename(columns={"feature_name": "gene_symbol"})
    details = {
        key: list(map(spell, var.iloc[:, column])) for key, column in names.details(map(str, var.columns)).items()
    }
    scale = _scale(values.values, quantity, "log1p" in annotated.uns)
    return assemble(values, samples, flat_labels(var.index), details, format="anndata", scale=scale, notes=notes)


def _scale(values: np.ndarray, quantity: str, has_log_mark: bool) -> Scale | None:
    """scanpy leaves one mark of log1p for the whole object, whichever of its matrices it logged."""
    if quantity == "counts":
        return "counts"
    if not has_log_mark:
        return None
    probe = values[:: len(values) // 200 + 1]
    if not ((probe > np.floor(probe)) | (probe < 0)).any():
        return "counts"
    return "log" if quantity == "X" and not (probe > _LARGEST_LOG).any() else None
