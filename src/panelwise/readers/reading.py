"""The steps from any input to the Dataset that an analysis takes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import recipe
from panelwise.readers.assemble import without_control_samples
from panelwise.readers.clinical import sample_tables
from panelwise.readers.cohort_files import are_cohorts, ids_repeat, stack_cohorts
from panelwise.readers.control_samples import control_kinds
from panelwise.readers.gene_names import with_gene_names
from panelwise.readers.ids import refuse_repeats
from panelwise.readers.inapplicable import read_each, refuse_options
from panelwise.readers.layers import join_layers
from panelwise.readers.request import Hints
from panelwise.readers.shaping import shape
from panelwise.readers.sources import read_data, read_sample_tables
from panelwise.readers.study_folder import inputs_of
from panelwise.readers.undetected import with_undetected_values
from panelwise.spelling import option
from panelwise.wording import counted

_Joins = list[tuple[list[list[sample_tables.SampleTable]], ReadOptions]]  # files of sample tables, with their options


def read(
    source: Any,
    options: ReadOptions | None = None,
    *,
    expected_features: Iterable[str] = (),
    replayed: Mapping[str, Any] | None = None,
) -> Dataset:
    """Read an omics table, join its sample tables, and shape it as the options say.

    Parameters
    ----------
    source : path, DataFrame, 2-D array, AnnData or Dataset, or a list or dict of those
        Several are layers of the same patients, or cohorts with the same features. A folder with a
        ``panelwise-study.json`` stands for the files that it lists.
    options : ReadOptions, optional
    expected_features : iterable of str
        Feature ids that the table should have, such as a saved panel's. They settle its orientation, and are
        features whatever their names.
    replayed : dict, optional
        A saved panel's recipe. The user's options overrule it, and it is ignored where it does not apply.
    """
    options = options or ReadOptions()
    replayed = recipe.still_to_apply(replayed or {}, source, options)
    options = recipe.with_recipe(options, replayed)
    inputs = inputs_of(source)
    options = replace(options, gene_names=options.gene_names or inputs.gene_names)
    # The options about sample tables are for the user's own.
    loaded = [read_sample_tables(table, ReadOptions()) for table in inputs.samples]
    loaded += read_each(read_sample_tables, [(table, options) for table in options.samples], replayed)
    if not options.samples:
        unused = {"samples_sheet", "samples_id_column", "match_by_order"}.difference(replayed)
        refuse_options(options, f"there is no {option('samples')} table", *sorted(unused))
    tables = [sheets for sheets, _ in loaded]
    hints = Hints(sample_tables.known_ids(tables), frozenset(expected_features))
    stated = recipe.for_layers(options, replayed, len(inputs.layers))
    parts = read_each(partial(read_data, hints=hints), list(zip(inputs.layers.values(), stated, strict=True)), replayed)
    parts = recipe.with_trained_meanings(
        list(map(inputs.on_stated_scale, inputs.layers, parts, strict=True)), options, replayed
    )
    layers = dict(zip(inputs.layers, map(with_undetected_values, parts, stated, strict=True), strict=True))
    joins = [(tables[: len(inputs.samples)], ReadOptions()), (tables[len(inputs.samples) :], options)]
    if are_cohorts(layers, "layers" if len(replayed.get("layers", ())) > 1 else options.join, len(tables)):
        data = _as_cohorts(layers, joins)
        layers = dict([next(iter(layers.items()))])  # cohorts make one layer, with one recipe
    else:
        data = _with_tables(join_layers(layers) if len(layers) > 1 else next(iter(layers.values())), joins)
    data = replace(data, sources=data.sources + tuple(file for _, files in loaded for file in files))
    if not isinstance(source, Dataset):
        data = without_control_samples(data, control_kinds(data), options)
    if options.gene_names:
        data = with_gene_names(data, options.gene_names)
    data = shape(data, options, replayed)
    _check(data)
    return recipe.recorded(data, options, list(layers.values())).noting(*inputs.notes)


def _with_tables(data: Dataset, joins: _Joins) -> Dataset:
    for files, options in joins:
        data = sample_tables.join_all(data, files, options)
    return data


def _as_cohorts(cohorts: dict[str, Dataset], joins: _Joins) -> Dataset:
    """Sample tables are joined by id. Where ids cannot tell the cohorts apart, each has its own, in the same order."""
    each_file = [([sheets], options) for files, options in joins for sheets in files]
    needs_order = bool(each_file) and (ids_repeat(cohorts) or each_file[-1][1].match_by_order)
    if len(each_file) == len(cohorts):
        pairs = list(zip(cohorts.items(), each_file, strict=True))
        if needs_order or all(
            sample_tables.known_ids(files).issuperset(cohort.samples.index) for (_, cohort), (files, _) in pairs
        ):
            return stack_cohorts({name: _with_tables(cohort, [own]) for (name, cohort), own in pairs})
    if needs_order:
        raise InputError(
            f"The sample ids do not tell the cohorts apart. Give one {option('samples')} table for each cohort, in "
            "the order of the data files."
        )
    return _with_tables(stack_cohorts(cohorts), joins)


def _check(data: Dataset) -> None:
    ids = data.samples.index
    if n_blank := (ids == "").sum():
        raise InputError(
            f"There is no id in {ids.name!r} for {counted(n_blank, 'sample')}. Fill it in, or name another column with "
            f"{option('id_column')}."
        )
    if not ids.is_unique:
        refuse_repeats(
            ids,
            f"Correct it, name another column with {option('id_column')}, or use "
            f"{option('average_replicates', ids.name)}.",
        )
    if not data.n_features:
        raise InputError(
            "No features are left. Columns of numbers are features unless their names are clinical; "
            f"{option('features')} names others, and a table that only describes samples belongs after "
            f"{option('samples')}."
        )
