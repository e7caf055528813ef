"""SomaScan ADAT, filtered as the vendor's preProcessAdat does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements, spell
from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.readers.assemble import (
    as_linear,
    assemble,
    sample_frame,
    with_subject,
    without_control_features,
    without_control_samples,
)
from panelwise.readers.formats.arrays import dense_floats
from panelwise.readers.formats.flags import with_flagged_features, without_failed_samples
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import typed
from panelwise.readers.request import Request

# 10000-28 as the vendor's files and packages spell it: with a version (10000-28_3), or as seq.10000.28.
_SEQ_ID = re.compile(r"(?:seq\.)?(\d{4,5})[-.](\d{1,3})(?:[_.]\d+)?")
# Excel turns the SeqId 3000-1 into January 3000. A workbook keeps that date; text keeps only "Jan-00".
_STORED_DATE = re.compile(r"(\d{4})-0?(\d+)-01(?: 00:00:00)?")
_SHOWN_DATE = re.compile(r"[^\W\d]{3,4}[-. ]+\d\d(?:\d\d)?|\d\d?[/.]\d\d?[/.]\d{4}")
_VERSIONS = {"4": "4.0", "5": "5.0", "5k": "4.0", "7k": "4.1", "11k": "5.0"}
_DETAILS = {"gene": "EntrezGeneSymbol", "name": "TargetFullName", "uniprot": "UniProt"}


@dataclass(frozen=True)
class _Fields:
    """The annotations of the samples, or those of the aptamers, by name."""

    cells: dict[str, list[str]]

    def name(self, wanted: str) -> str | None:
        return next((name for name in self.cells if _letters(name) == _letters(wanted)), None)

    def text(self, wanted: str) -> np.ndarray:
        """The field's cells, which are blank if the file lacks it."""
        n_cells = len(next(iter(self.cells.values())))
        return np.array(self.cells.get(self.name(wanted) or "", [""] * n_cells), dtype=object)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", text)).casefold()


def demo_path() -> Path:
    """The example study inside somadata. Its vendor altered the values, so it is no evidence."""
    spec = find_spec("somadata")
    assert spec and spec.origin
    return Path(spec.origin).parent / "data" / "example_data.adat"


@cache
def genes_by_uniprot() -> dict[str, str]:
    """The genes of some 4,700 human proteins, as SomaLogic annotates its aptamers."""
    with demo_path().open(encoding="utf-8") as file:
        rows = (line.strip("\n").lstrip("\t").split("\t") for line in islice(file, 100))
        fields = {name: cells for name, *cells in rows}
    listed = zip(fields["UniProt"], fields["EntrezGeneSymbol"], fields["Organism"], strict=True)
    return {
        uniprot: gene
        for uniprot, gene, organism in listed
        if organism == "Human" and uniprot.isalnum() and re.fullmatch(r"[\w-]+", gene)
    }


def is_adat_frame(source: object) -> bool:
    return isinstance(source, pd.DataFrame) and "SeqId" in source.columns.names and "SampleId" in source.index.names


def read_frame(frame: pd.DataFrame, options: ReadOptions, expected: frozenset[str] = frozenset()) -> Dataset:
    """What somadata.read_adat returns: a DataFrame with the annotations as the levels of its axes."""
    by_sample, by_aptamer = (
        _Fields({name: list(map(spell, axis.get_level_values(name))) for name in axis.names}) for axis in frame.axes
    )
    values, notes = dense_floats(frame.to_numpy())
    data = _assemble(values, by_sample, by_aptamer, ".", notes, expected)
    data = replace(data, assay=_assay(getattr(frame, "header_metadata", None) or {}))
    return _filtered(data, by_sample, by_aptamer, options, expected)


def recognises(request: Request) -> bool:
    head = request.grid.head
    return any(row[:1] == ["^HEADER"] for row in head[:3]) or _starts_at_the_table(head)


def _starts_at_the_table(head: list[list[str]]) -> bool:
    """People delete the lines above the table, to open it in other programs."""
    has_seq_ids = any("SeqId" in row[1:] and not any(row[: row.index("SeqId")]) for row in head)
    return has_seq_ids and any("SampleId" in row[:100] for row in head)


def read(request: Request) -> Dataset:
    grid = request.grid
    begin = _first_row_of_aptamers(grid)
    titles = next((row for row in range(begin, len(grid)) if grid.first_cell(row)), len(grid))
    if titles + 1 >= len(grid):
        raise InputError("This ADAT ends before its samples. The file seems cut off.")
    # The table is trusted over the declared fields, which no longer fit once it was edited in a spreadsheet.
    aptamer_rows = [grid.row(row) for row in range(begin, titles)]
    n_fields = next((place for place, cell in enumerate(aptamer_rows[0]) if cell), 0)
    width = max(map(len, [*aptamer_rows, grid.row(titles)]))
    *aptamer_rows, fields = (row + [""] * (width - len(row)) for row in [*aptamer_rows, grid.row(titles)])
    seq_ids = _Fields({row[n_fields]: row for row in aptamer_rows}).text("SeqId")
    if "sampleid" not in map(_letters, fields[:n_fields]) or not seq_ids[n_fields + 1 :].any():
        raise InputError("This ADAT lacks the SampleId column or the SeqId row.")
    # People also add columns of their own after the aptamers.
    described = [column for column in range(width) if column <= n_fields or not re.search(r"\d", seq_ids[column])]
    table = grid.table(list(seq_ids), titles + 1, verbatim=described)
    is_aptamer = ~table.is_text
    is_aptamer[described] = False
    measured = np.flatnonzero(is_aptamer).tolist()
    if not measured:
        raise InputError("This ADAT holds no numbers. Use the file as it was delivered.")
    by_aptamer = _Fields({row[n_fields]: [row[column] for column in measured] for row in aptamer_rows})
    headings = {column: fields[column] or seq_ids[column] for column in np.flatnonzero(~is_aptamer).tolist()}
    by_sample = _Fields({name: list(table.text(j)) for j, name in headings.items() if name and j != n_fields})
    values, notes = table.measurements(measured, by_sample.text("SampleId"))
    if np.isnan(values.values[:, -1]).any() and table.notes:
        raise InputError("Some rows of this ADAT end early. The file seems damaged.")
    expected = request.hints.feature_ids
    data = _assemble(values, by_sample, by_aptamer, table.decimal, notes, expected)
    header = {row[0]: row[1] for row in map(grid.row, range(begin)) if len(row) > 1}
    return _filtered(replace(data, assay=_assay(header)), by_sample, by_aptamer, request.options, expected)


def _first_row_of_aptamers(grid: Grid) -> int:
    """The rows that describe the aptamers are the first to start with blank cells."""
    start = grid.locate("^TABLE_BEGIN") or 0
    return next((row for row in range(start, len(grid)) if not grid.first_cell(row)), len(grid))


def _assay(header: Mapping[str, object]) -> str | None:
    """Values compare only within one version and matrix. The vendor's lifting writes the new version as SignalSpace."""
    stated = {key.lstrip("!"): str(value).strip().casefold() for key, value in header.items()}
    version = (stated.get("SignalSpace") or stated.get("AssayVersion", "")).removeprefix("v")
    if not version:
        return None
    matrix = re.search("plasma|serum", stated.get("StudyMatrix", ""))
    return f"SomaScan v{_VERSIONS.get(version, version)}" + (f", {matrix[0]}" if matrix else "")


def _assemble(
    values: Measurements, by_sample: _Fields, by_aptamer: _Fields, decimal: str, notes: list[str], expected: frozenset
) -> Dataset:
    id_field = by_sample.name("SampleId") or ""
    annotations = [
        (field, typed(cells, decimal)) for field, cells in by_sample.cells.items() if any(cells) and field != id_field
    ]
    samples = sample_frame(by_sample.text(id_field), annotations, id_field)
    details = {key: by_aptamer.text(field) for key, field in _DETAILS.items() if by_aptamer.name(field)}
    written = by_aptamer.text("SeqId")
    ids = _feature_ids(list(written), expected)
    if ids != list(written):
        details["alias"] = written
    if dates := list(filter(_SHOWN_DATE.fullmatch, ids)):
        notes.append(
            f"Excel seems to have turned {len(dates):,} SeqIds into dates: {listing(dates)}. They will match no other "
            "file; use the ADAT as it was delivered."
        )
    return as_linear(assemble(values, samples, ids, details, format="adat", notes=notes), "SomaScan")


def _feature_ids(written: list[str], expected: frozenset[str]) -> list[str]:
    """SeqIds without their version, or as a saved panel spells them."""
    ids = list(map(_plain_seq_id, written))
    if len(set(ids)) < len(set(written)):
        return written
    spellings = {_plain_seq_id(name): name for name in sorted(expected)}
    return [spellings.get(seq_id, seq_id) for seq_id in ids]


def _plain_seq_id(name: str) -> str:
    found = _SEQ_ID.fullmatch(name) or _STORED_DATE.fullmatch(name)
    return f"{found[1]}-{found[2]}" if found else name


def _filtered(
    data: Dataset, by_sample: _Fields, by_aptamer: _Fields, options: ReadOptions, expected: frozenset[str]
) -> Dataset:
    is_flagged = pd.Series(by_aptamer.text("ColCheck"), data.features.index).str.upper() == "FLAG"
    kinds = ["" if _letters(kind) == "sample" else kind for kind in by_sample.text("SampleType")]
    data = without_control_samples(data, kinds, options)
    data = without_failed_row_check(data, options)
    reasons = np.where(data.features.index.isin(expected), "", _reasons_to_leave_out(by_aptamer))
    data = without_control_features(data, reasons, options)
    data = with_flagged_features(data, is_flagged[data.features.index].to_numpy(), "SomaLogic's ColCheck")
    return with_subject(data, "SubjectId", "Subject_ID", "Subject")


def without_failed_row_check(data: Dataset, options: ReadOptions) -> Dataset:
    for name in data.samples.columns:
        if _letters(name) == "rowcheck":
            has_failed = data.samples[name].astype(str).str.upper().isin(["FLAG", "FAIL"]).to_numpy()
            return without_failed_samples(data, has_failed, "SomaLogic's RowCheck", options)
    return data


def _reasons_to_leave_out(by_aptamer: _Fields) -> np.ndarray:
    kinds, organisms, names = (pd.Series(by_aptamer.text(field)) for field in ("Type", "Organism", "TargetFullName"))
    reasons = [
        (~kinds.str.casefold().isin(["protein", ""]), kinds),
        (~organisms.str.casefold().isin(["human", ""]), "Non-Human"),
        (names.str.casefold().str.startswith("internal use only"), "Internal Use Only"),
    ]
    return pd.Series("", kinds.index, dtype=object).case_when(reasons).to_numpy()
