"""A REDCap export with a row for each visit, whose fields hold the markers too."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, spell
from panelwise.readers.assemble import with_subject
from panelwise.readers.clinical import visits
from panelwise.readers.grids.table import typed
from panelwise.readers.layouts.vendor import Vendor
from panelwise.readers.request import Request
from panelwise.spelling import option


def _with_a_sample_for_each_visit(data: Dataset, request: Request) -> Dataset:
    """Each row that has measurements is a sample, and gets the fields that were entered at other visits."""
    record, id_name = request.header.names[0], data.samples.index.name
    table = data.samples.reset_index(allow_duplicates=True)
    if record not in table or not table.columns.is_unique or not data.n_features:
        return data
    columns = {name: list(map(spell, table[name])) for name in (record, *table.columns)}
    columns = visits.with_records_filled(columns, id_name)
    is_measured = (~np.isnan(data.values) | (data.measurements.sides != 0)).any(axis=1)
    ids = pd.Index(columns[id_name], dtype=object, name=id_name)
    has_own_ids = request.options.id_column or id_name in request.header.names[1:]
    if not has_own_ids:
        ids = pd.Index(columns[record], dtype=object, name=record)
    if not has_own_ids and not ids[is_measured].is_unique:
        naming = [columns[name] for name in (record, *visits.redcap_columns(columns))]
        ids = pd.Index([" ".join(filter(None, row)) for row in zip(*naming, strict=True)], dtype=object, name="sample")
    samples = pd.DataFrame(
        {name: typed(cells) for name, cells in columns.items() if name not in (id_name, record)}, ids
    )
    if ids.name != record:
        samples.insert(0, record, np.array(columns[record], dtype=object))
    notes = [note for note in data.notes if has_own_ids or option("id_column") not in note]
    if n_empty := (~is_measured).sum():
        notes.append(f"Left out {n_empty:,} rows of visits or forms that have no measurements.")
    return with_subject(replace(data, samples=samples, notes=tuple(notes)).take_samples(is_measured), record)


REDCAP = Vendor(
    format="redcap",
    name="REDCap",
    columns=("redcap(eventname|repeatinstrument)",),
    last_about="(redcap)?(eventname|repeatinstrument|repeatinstance)",
    # Each form ends in its status, and a survey starts with its time.
    about="redcap.*|.*complete|.*timestamp",
    finish=_with_a_sample_for_each_visit,
)
REDCAP_WITH_LABELS = replace(REDCAP, columns=("eventname|repeatinstrument", "complete"))

VENDORS = (REDCAP, REDCAP_WITH_LABELS)
