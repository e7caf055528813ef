"""The steps from any input to the Dataset that an analysis takes."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, spell
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import names, sample_tables
from panelwise.readers.assemble import without_control_samples
from panelwise.readers.grids.table import find_column
from panelwise.readers.ids import refuse_repeats
from panelwise.readers.layers import join_layers
from panelwise.readers.request import Hints
from panelwise.readers.shaping import shape
from panelwise.readers.sources import read_data, read_sample_tables
from panelwise.readers.study_folder import inputs_of
from panelwise.readers.undetected import with_undetected_values

_QC = re.compile(
    r"(?:pool(?:ed)?[\W_]?)?(?:qc|quality control)(?:[\W_]?(?:pool(?:ed)?|sample))?[\W_]?\d*", re.IGNORECASE
)
# "Control" is absent: it nearly always names the healthy group.
_CONTROL = names.either(_QC, re.compile(r"(?:blank|buffer|calibrator)[\W_]?\d*"))
_SAMPLE_KIND = re.compile(r"(?:sample[\W_]?)?(?:type|class|group|label|factor)", re.IGNORECASE)


def read(
    source: Any,
    options: ReadOptions | None = None,
    *,
    expected_features: Iterable[str] = (),
    replayed: Collection[str] = (),
) -> Dataset:
    """Read an omics table, join its sample tables, and shape it as the options say.

    Parameters
    ----------
    source : path, DataFrame, 2-D array, AnnData or Dataset, or a list or dict of those
        Several are layers of the same patients, and are joined by sample id. A folder with a
        ``panelwise-study.json`` stands for the files that it lists.
    options : ReadOptions, optional
    expected_features : iterable of str
        Feature ids that the table should have, such as a saved panel's. They settle its orientation, and are
        features whatever their names.
    replayed : collection of str
        The options that come from a saved panel, not from the user. They are ignored where they do not apply.
    """
    options = options or ReadOptions()
    inputs = inputs_of(source)
    options = replace(options, gene_names=options.gene_names or inputs.gene_names)
    # The options about sample tables are for the user's own.
    loaded = [read_sample_tables(table, ReadOptions()) for table in inputs.samples]
    loaded += [read_sample_tables(table, options) for table in options.samples]
    tables = [sheets for sheets, _ in loaded]
    hints = Hints(sample_tables.known_ids(tables), frozenset(expected_features))
    layers = {name: _as_stated(read_data(layer, options, hints), options) for name, layer in inputs.layers.items()}
    data = join_layers(layers) if len(layers) > 1 else next(iter(layers.values()))
    data = sample_tables.join_all(data, tables[: len(inputs.samples)], ReadOptions())
    data = sample_tables.join_all(data, tables[len(inputs.samples) :], options)
    data = replace(data, sources=data.sources + tuple(file for _, files in loaded for file in files))
    if not isinstance(source, Dataset):
        data = without_control_samples(data, _control_kinds(data), options)
    data = shape(data, options)
    _check(data)
    return data


def _as_stated(data: Dataset, options: ReadOptions) -> Dataset:
    """Apply what the user says of the ids, the scale and the codes for missing."""
    if options.id_column and data.format not in ("table", "excel", "parquet", "dataframe"):
        table = data.samples.reset_index(allow_duplicates=True)
        if place := find_column(list(table.columns), options.id_column, "--id-column"):
            ids = pd.Index(map(spell, table.iloc[:, place]), dtype=object, name=table.columns[place])
            others = table if ids.name == data.subject else table.drop(columns=ids.name)
            data = replace(data, samples=others.set_axis(ids))
    return with_undetected_values(data, options)


def _control_kinds(data: Dataset) -> np.ndarray:
    """The kind of control that a sample's id or type says it is."""
    kinds = np.full(data.n_samples, "", dtype=object)
    # A buffer can be a treatment, but QC is a control in any column.
    columns = [(_CONTROL if _SAMPLE_KIND.fullmatch(name) else _QC, cells) for name, cells in data.samples.items()]
    for pattern, cells in [(_CONTROL, data.samples.index), *columns]:
        if cells.dtype.kind == "O":
            found = list(filter(pattern.fullmatch, map(str, cells.unique().tolist())))
            # Where every id starts with QC, that is the study's name.
            if found and not (is_found := np.asarray(cells.isin(found))).all():
                kinds[is_found] = [cell.rstrip("0123456789 -_.") for cell in cells[is_found]]
    return kinds


def _check(data: Dataset) -> None:
    ids = data.samples.index
    if n_blank := (ids == "").sum():
        raise InputError(
            f"{n_blank:,} samples have no id in {ids.name!r}. Fill them in, or name another column with --id-column."
        )
    if not ids.is_unique:
        refuse_repeats(
            ids, f"Correct it, name another column with --id-column, or use --average-replicates {ids.name!r}."
        )
    if not data.n_features:
        raise InputError(
            "No features are left. Columns of numbers are features unless their names are clinical; "
            "--features names others, and a table that only describes samples belongs after --samples."
        )
