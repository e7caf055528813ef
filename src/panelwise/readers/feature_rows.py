"""Tables with a feature in each row and a sample in each column, as most vendors write them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from panelwise.dataset import Dataset, Scale
from panelwise.errors import InputError, listing
from panelwise.readers import names
from panelwise.readers.assemble import Texts, assemble, sample_frame
from panelwise.readers.grids.header import numeric_share
from panelwise.readers.grids.table import Positions, Table


def from_feature_rows(
    table: Table,
    columns: Positions,
    feature_ids: Texts,
    details: Mapping[str, Texts] | None = None,
    *,
    format: str,
    scale: Scale | None = None,
    samples: pd.DataFrame | None = None,
) -> Dataset:
    """A Dataset of these sample columns, which the header names unless `samples` does."""
    if not len(columns):
        raise InputError(f"It looks like a {format} file, but has no column of a sample's values.")
    values, notes = table.measurements(columns, feature_ids)
    if samples is None:
        samples = sample_frame(run_names([table.header[column] for column in columns]))
    return assemble(values.T, samples, feature_ids, details, format=format, scale=scale, notes=notes)


def sample_columns(table: Table, candidates: list[int]) -> tuple[list[int], list[str]]:
    """The candidates that hold no prose, and a note of the others.

    A column of numbers that failed to parse, as with the other decimal mark, is still a sample: it is refused later.
    """
    worded = [j for j in candidates if table.is_text[j] and numeric_share(list(table.text(j))) <= 0.5]
    note = f"Left out, since they hold text: the columns {listing(table.header[j] for j in worded)}."
    return [j for j in candidates if j not in worded], [note] if worded else []


def run_names(headers: list[str]) -> list[str]:
    """Instrument files by their run's name, unless only their folders tell them apart."""
    runs = [names.run_name(header) for header in headers]
    return runs if len(set(runs)) == len(set(headers)) else headers


def feature_details(table: Table, columns: Iterable[int]) -> dict[str, Texts]:
    """The gene, name and UniProt id of each row, from those of the columns whose names say so."""
    columns = list(columns)
    found = names.details(table.header[column] for column in columns)
    return {key: table.text(columns[place]) for key, place in found.items()}
