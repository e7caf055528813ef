"""SomaScan ADAT, through the vendor's somadata."""

import csv
import io
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements, spell
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers.assemble import (
    as_linear,
    assemble,
    sample_frame,
    with_subject,
    without_control_features,
    without_control_samples,
)
from panelwise.readers.files import parsing
from panelwise.readers.formats.arrays import dense_floats
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import typed
from panelwise.readers.request import Request

Fields = dict[str, list[str]]


def demo_path() -> Path:
    """The example study inside somadata. Its vendor altered the values, so it is no evidence."""
    spec = find_spec("somadata")
    assert spec and spec.origin
    return Path(spec.origin).parent / "data" / "example_data.adat"


def is_adat_frame(source: object) -> bool:
    return isinstance(source, pd.DataFrame) and "SeqId" in source.columns.names and "SampleId" in source.index.names


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    """What somadata.read_adat returns: a DataFrame with the annotations as the levels of its axes."""
    by_sample, by_aptamer = (
        {name: list(map(spell, axis.get_level_values(name))) for name in axis.names} for axis in frame.axes
    )
    values, notes = dense_floats(frame.to_numpy())
    return _assemble(values, by_sample, by_aptamer, ".", notes, options)


def recognises(request: Request) -> bool:
    return any(row[:1] == ["^HEADER"] for row in request.grid.head[:3])


def read(request: Request) -> Dataset:
    import somadata

    grid = request.grid
    restated, first_sample, n_fields = _restated_annotations(grid)
    with parsing("an ADAT"):
        _, by_sample, by_aptamer, _ = somadata.parse_file(restated)
    by_aptamer = {field: [cell.strip() for cell in cells] for field, cells in by_aptamer.items()}
    by_sample = {field: [cell.strip() for cell in cells] for field, cells in by_sample.items() if field.strip()}
    if not _id_field(by_sample) or "SeqId" not in by_aptamer:
        raise InputError("This ADAT lacks the SampleId column or the SeqId row.")
    table = grid.table([""] * (n_fields + 1) + by_aptamer["SeqId"], first_sample, verbatim=range(n_fields + 1))
    values, notes = table.measurements(range(n_fields + 1, len(table.header)), by_sample[_id_field(by_sample)])
    if np.isnan(values.values[:, -1]).any() and table.notes:
        raise InputError("Some rows of this ADAT end early. The file seems damaged.")
    return _assemble(values, by_sample, by_aptamer, table.decimal, notes, request.options)


def _id_field(by_sample: Fields) -> str:
    return next((field for field in by_sample if field.casefold() == "sampleid"), "")


def _assemble(
    values: Measurements, by_sample: Fields, by_aptamer: Fields, decimal: str, notes: list[str], options: ReadOptions
) -> Dataset:
    id_field = _id_field(by_sample)
    ids = by_sample.pop(id_field)
    fields = {"gene": "EntrezGeneSymbol", "name": "TargetFullName", "uniprot": "UniProt"}
    details = {key: by_aptamer[field] for key, field in fields.items() if field in by_aptamer}
    annotations = [(field, typed(cells, decimal)) for field, cells in by_sample.items() if any(cells)]
    samples = sample_frame(ids, annotations, id_field)
    data = assemble(values, samples, by_aptamer["SeqId"], details, format="adat", notes=notes)
    kinds = ["" if kind.casefold() == "sample" else kind for kind in by_sample.get("SampleType", [""] * len(ids))]
    data = without_control_samples(as_linear(data, "SomaScan"), kinds, options)
    data = without_control_features(data, _not_human_proteins(by_aptamer), options)
    return with_subject(data, "SubjectId", "Subject_ID", "Subject")


def _restated_annotations(grid: Grid) -> tuple[io.StringIO, int, int]:
    """The file without its values, as somadata needs it; the first sample's row; and the number of sample fields.

    somadata trusts the declared fields, which no longer fit a table that was edited in a spreadsheet, so they are
    declared again from the table. It also fails on NA and on decimal commas, so the values do not pass through it.
    """
    begin = grid.locate("^TABLE_BEGIN")
    titles = begin and next((row for row in range(begin + 1, len(grid)) if grid.first_cell(row)), None)
    if begin is None or titles is None or titles == begin + 1 or titles + 1 == len(grid):
        raise InputError("This ADAT ends before its samples. The file seems cut off.")
    aptamer_rows = [grid.row(row) for row in range(begin + 1, titles)]
    n_fields = next(place for place, cell in enumerate(aptamer_rows[0]) if cell)
    width = len(aptamer_rows[0])

    def padded(row: list[str], length: int) -> list[str]:
        # somadata drops empty cells at the end of a row, but not spaces.
        return [cell or " " for cell in row[:length]] + [" "] * (length - len(row))

    for row in aptamer_rows:
        row[n_fields + 1 :] = [f" {cell}" for cell in row[n_fields + 1 :]]  # Stops its warning about old SeqIds.
    fields = padded(grid.row(titles), n_fields)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [
            ["^COL_DATA"],
            ["!Name", *(padded(row, width)[n_fields] for row in aptamer_rows)],
            ["^ROW_DATA"],
            ["!Name", *fields],
            ["^TABLE_BEGIN"],
            *(padded(row, width) for row in aptamer_rows),
            fields,
            *(padded(grid.row(row), n_fields) for row in range(titles + 1, len(grid))),
        ]
    )
    text.seek(0)
    return text, titles + 1, n_fields


def _not_human_proteins(by_aptamer: Fields) -> list[str]:
    blanks = [""] * len(by_aptamer["SeqId"])
    return [
        kind if kind.casefold() not in ("protein", "") else "" if organism.casefold() in ("human", "") else "Non-Human"
        for kind, organism in zip(by_aptamer.get("Type", blanks), by_aptamer.get("Organism", blanks), strict=True)
    ]
