"""The steps from any input to the Dataset that an analysis takes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import sample_tables
from panelwise.readers.assemble import without_control_samples
from panelwise.readers.control_samples import control_kinds
from panelwise.readers.ids import refuse_repeats
from panelwise.readers.inapplicable import read_each, refuse_options
from panelwise.readers.layers import join_layers
from panelwise.readers.request import Hints
from panelwise.readers.shaping import shape
from panelwise.readers.sources import read_data, read_sample_tables
from panelwise.readers.study_folder import inputs_of
from panelwise.readers.undetected import with_undetected_values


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
    loaded += read_each(read_sample_tables, options.samples, options, replayed)
    if not options.samples:
        unused = {"samples_sheet", "samples_id_column", "match_by_order"}.difference(replayed)
        refuse_options(options, "there is no --samples table", *sorted(unused))
    tables = [sheets for sheets, _ in loaded]
    hints = Hints(sample_tables.known_ids(tables), frozenset(expected_features))
    parts = read_each(partial(read_data, hints=hints), list(inputs.layers.values()), options, replayed)
    layers = {name: with_undetected_values(part, options) for name, part in zip(inputs.layers, parts, strict=True)}
    data = join_layers(layers) if len(layers) > 1 else next(iter(layers.values()))
    data = sample_tables.join_all(data, tables[: len(inputs.samples)], ReadOptions())
    data = sample_tables.join_all(data, tables[len(inputs.samples) :], options)
    data = replace(data, sources=data.sources + tuple(file for _, files in loaded for file in files))
    if not isinstance(source, Dataset):
        data = without_control_samples(data, control_kinds(data), options)
    data = shape(data, options)
    _check(data)
    return data.noting(*inputs.notes)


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
