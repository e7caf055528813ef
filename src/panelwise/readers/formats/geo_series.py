"""GEO's series matrix."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.readers.assemble import sample_frame
from panelwise.readers.clinical.sample_tables import SampleTable, columns_of
from panelwise.readers.feature_rows import from_feature_rows
from panelwise.readers.formats.probes import without_control_probes
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import typed
from panelwise.readers.request import Request
from panelwise.spelling import option

_ID = "geo_accession"
_FIELDS = (_ID, "title", "source_name_ch1", "source_name_ch2", "description")
_FIELDS_IF_THEY_VARY = ("organism_ch1", "platform_id", "molecule_ch1", "submission_date", "instrument_model")
_BEGIN = "!series_matrix_table_begin"
_AS_DELIVERED = re.compile(r'^!Sample_geo_accession(\t"GSM.*)', re.MULTILINE)
# A key may explain its codes in brackets, as in "status (0: alive, 1: dead): 1".
_KEY_AND_VALUE = re.compile(r"((?>\([^()]*\)|\[[^\]]*\]|[^:])+):(.*)")
_OUTSIDE_BRACKETS = r"(?![^(\[]*[)\]])"
_BETWEEN_FIELDS = re.compile(r"\s*[\r\n](?=!S(?:eries|ample)_)")


def with_quotes_escaped(text: str) -> str:
    """GEO puts quotes around each cell, but leaves the quotes, tabs and line breaks inside it as they were typed."""
    if not text.startswith(("!Series_", "!Sample_")):
        return text
    header = text[: text.index(_BEGIN)] if _BEGIN in text else text
    if not (ids := _AS_DELIVERED.search(header)):
        return text
    lines = [_escaped(field, ids[1].count('"GSM')) for field in _BETWEEN_FIELDS.split(header.rstrip())]
    return text.replace(header, "\n".join([*lines, ""]), 1)


def _escaped(field: str, n_samples: int) -> str:
    label, _, listed = field.partition("\t")
    cells = listed.split("\t")
    if label.startswith("!Sample_") and len(cells) != n_samples:
        cells = re.split(r'(?<=")\t(?=")', listed)
    if label.startswith("!Sample_characteristics") and len(cells) != n_samples:
        raise InputError(
            f"A line of characteristics has {len(cells):,} of {n_samples:,} samples. The file seems cut off."
        )
    texts = (" ".join(cell.removeprefix('"').removesuffix('"').split()) for cell in cells)
    return "\t".join([label, *('"' + text.replace('"', '""') + '"' for text in texts)])


def recognises(request: Request) -> bool:
    is_soft = request.grid.first_cell(0).startswith("^")
    return any(row[0].startswith(("!Series_", "!Sample_")) for row in request.grid.head[:8] if row) and not is_soft


def read(request: Request) -> Dataset:
    grid = request.grid
    begin, end = grid.locate(_BEGIN), grid.locate("!series_matrix_table_end")
    if begin is None or end is None:
        raise InputError("This GEO series matrix lacks the end of its table. The file seems cut off.")
    if end <= begin + 2:
        rows = (grid.row(row) for row in range(begin) if grid.first_cell(row) == "!Series_supplementary_file")
        files = listing(PurePosixPath(row[-1]).name for row in rows)
        raise InputError(
            "This GEO series matrix has an empty table, as is usual for sequencing. Pass the series' supplementary "
            f"file of values{f' ({files})' if files else ''} as the data, and this file with {option('samples')}."
        )
    table = grid.table(grid.row(begin + 1), begin + 2, end, verbatim=[0])
    columns = _annotations(grid)
    ids = columns.pop(_ID)
    if ids != table.header[1:]:
        raise InputError("The columns of this series matrix's table are not the samples of its !Sample lines.")
    samples = sample_frame(ids, ((name, typed(cells)) for name, cells in columns.items()), _ID)
    data = from_feature_rows(table, range(1, len(table.header)), table.text(0), format="geo_series", samples=samples)
    data = replace(data, assay=_numbering_platform(grid, begin, data))
    return without_control_probes(data, request)


def _numbering_platform(grid: Grid, stop: int, data: Dataset) -> str | None:
    """The platform, if its probe ids are just 1, 2, 3... Such ids mean different probes on each platform."""
    row = next((row for row in range(stop) if grid.first_cell(row) == "!Sample_platform_id"), None)
    if row is None or not data.features.index.isin(list(map(str, range(1, 100)))).any():
        return None
    return "GEO " + " ".join(grid.row(row)[1:2])


def sample_table(name: str, request: Request) -> SampleTable:
    return SampleTable(name, _annotations(request.grid))


def _annotations(grid: Grid) -> dict[str, list[str]]:
    stop = grid.locate(_BEGIN) or len(grid)
    rows = [grid.row(row) for row in range(stop) if grid.first_cell(row).startswith("!Sample_")]
    ids = next((row[1:] for row in rows if row[0] == f"!Sample_{_ID}"), None)
    if not ids:
        raise InputError("This GEO series matrix names no samples. The file seems cut off.")
    records: list[list[tuple[str, str]]] = [[] for _ in ids]
    for place, (label, *cells) in enumerate(rows):
        field = label.removeprefix("!Sample_")
        if field.startswith("characteristics") and len(cells) > len(ids):
            raise InputError(f"A line of {label} has {len(cells):,} cells for {len(ids):,} samples. Download it again.")
        if field.startswith("characteristics"):
            # Each cell names its own key, and a sample that lacks one shifts all that follow.
            unkeyed = f"{field}.{sum(row[0] == label for row in rows[:place]) + 1}"
            for record, cell in zip(records, cells, strict=False):
                record += _characteristics(cell, unkeyed, " (ch2)" if field.endswith("ch2") else "")
        elif field in _FIELDS or (field in _FIELDS_IF_THEY_VARY and len(set(cells)) > 1):
            for record, cell in zip(records, cells, strict=False):
                record.append((field.removesuffix("_ch1"), cell))
    # Submitters write Sex for one batch of samples and sex for the next.
    spellings: dict[str, str] = {}
    return columns_of([[(spellings.setdefault(key.casefold(), key), cell) for key, cell in own] for own in records])


def _characteristics(cell: str, unkeyed: str, channel: str) -> list[tuple[str, str]]:
    """Older series put several 'key: value' in one cell."""
    colon = ": " if ": " in cell else ":"
    for separator in (";", ","):
        parts = [part for part in re.split(separator + _OUTSIDE_BRACKETS, cell) if part.strip()]
        if len(parts) > 1 and all(colon in part for part in parts):
            return [pair for part in parts for pair in _characteristics(part, unkeyed, channel)]
    if pair := _KEY_AND_VALUE.fullmatch(cell.strip()):
        return [(pair[1].strip() + channel, pair[2].strip())]
    return [(unkeyed, cell)] if cell else []
