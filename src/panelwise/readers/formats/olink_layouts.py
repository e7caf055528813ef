"""The two layouts of Olink's exports: long, with a row for each sample and assay, and wide."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelwise.dataset import Measurements
from panelwise.errors import InputError
from panelwise.readers import limits
from panelwise.readers.assemble import sample_frame
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.margins import without_margins
from panelwise.readers.grids.table import Table, find_column, typed
from panelwise.readers.grids.workbook import mirrored
from panelwise.readers.request import Request

_QUANTITIES = ("npx", "quantifiedvalue", "quantified", "ct")
_BY_ROW = re.compile(r".*npx|.*lod|.*lo[qd]|.*lql|count|ct|missingfreq|quantified(value)?|index|.*deviation.*")
_BY_ASSAY = re.compile(
    r"olinkid|uniprot(id)?|assay.*|geneid|panel.*|block|normalization|unit|.*version|dataanalysisrefid"
)
_ASSAY_IDS = ("olinkid", "uniprotid")
_RUN_DETAIL = re.compile(r"plateid|qc(warning|deviation)|(inc|det|ext)ctrl")
_SAMPLE_QC = ("qcwarning", "sampleqc")
_ASSAY_QC = ("assaywarning", "assayqc")
_ROW_ABOUT_ASSAYS = re.compile(
    r"olinkid|uniprot(id)?|assay(warning|type)?|geneid|panel(version|lotnr)?|block|unit|normalization"
    r"|(max|plate)?lod|missingdatafreq|[lu]loq|lowestquantifiablelevel"
)


@dataclass(frozen=True)
class Export:
    """What either layout holds. `failed`, `warned` and `has_row` have a cell for each sample and assay."""

    values: Measurements
    samples: pd.DataFrame
    ids: np.ndarray
    assays: dict[str, np.ndarray]
    quantity: str
    notes: list[str]
    failed: np.ndarray
    warned: np.ndarray
    has_row: np.ndarray

    def field(self, *keys: str) -> np.ndarray:
        """The first of these annotations of the assays that the file has, or else blanks."""
        return next((self.assays[key] for key in keys if key in self.assays), np.full(len(self.ids), "", object))


def column_key(name: str) -> str:
    """A column's name without what differs between versions of Olink's software."""
    key = re.sub(r"[\W_]", "", name).casefold()
    return "olinkid" if key == "oid" else key


def is_long(request: Request) -> bool:
    keys = set(map(column_key, request.header.names[:100]))
    # Any qPCR machine writes a sample, an assay and a Ct.
    has_values = "olinkid" in keys or ("assay" in keys and not keys.isdisjoint(_QUANTITIES[:2]))
    return "sampleid" in keys and has_values and not keys.isdisjoint(_QUANTITIES)


def read_long(request: Request) -> Export:
    names = request.header.names
    keys = list(map(column_key, names))
    if request.options.quantity:
        quantity = find_column(names, request.options.quantity, "quantity")
    else:
        quantity = next(keys.index(key) for key in _QUANTITIES if key in keys)
    text_columns = [
        j for j, key in enumerate(keys) if key == "sampleid" or not (j == quantity or _BY_ROW.fullmatch(key))
    ]
    table = request.table(text_columns)
    text = {keys[j]: table.text(j) for j in text_columns}
    labels = text.get("olinkid", text.get("assay", np.full(len(table), "")))
    panels = text["panel"] if "panel" in text and "olinkid" not in text else ""
    rows = pd.DataFrame({"sample": text["sampleid"], "label": labels, "panel": panels})
    assay_of = rows.groupby(["label", "panel"], sort=False).ngroup().to_numpy()
    # A sample that was run twice stays two samples: controls are then left out, and others refused or averaged.
    rows["repeat"] = rows.groupby(["sample", assay_of], sort=False).cumcount()
    sample_of = rows.groupby(["sample", "repeat"], sort=False).ngroup().to_numpy()
    first_of_sample, first_of_assay = (np.unique(codes, return_index=True)[1] for codes in (sample_of, assay_of))
    shape = (len(first_of_sample), len(first_of_assay))
    limits.check_shape(*shape)
    measured, notes = table.measurements([quantity], text["sampleid"])
    if n_absent := shape[0] * shape[1] - len(table):
        notes.append(f"Read as missing: {n_absent:,} pairs of sample and assay that have no row.")

    def cells_where(is_true: np.ndarray | bool) -> np.ndarray:
        cells = np.zeros(shape, dtype=bool)
        cells[sample_of, assay_of] = is_true
        return cells

    def saying(word: str, columns: Iterable[str]) -> np.ndarray:
        return cells_where(np.any([_says(text[key], word) for key in columns if key in text], axis=0))

    annotations: list[tuple[str, object]] = []
    for column in text_columns:
        cells = table.text(column)
        if keys[column] in _SAMPLE_QC:
            annotations.append(("QC", _quality(saying("warn|fail", [keys[column]]))))
        elif keys[column] not in ("sampleid", "") and not _BY_ASSAY.fullmatch(keys[column]):
            if (cells == cells[first_of_sample][sample_of]).all():
                annotations.append((names[column], typed(cells[first_of_sample], table.decimal)))
            elif keys[column] == "plateid":
                annotations.append((names[column], _joined(pd.Series(cells).groupby(sample_of).unique())))
    return Export(
        values=measured.placed(sample_of, assay_of, shape),
        samples=sample_frame(text["sampleid"][first_of_sample], annotations, names[keys.index("sampleid")]),
        ids=labels[first_of_assay],
        assays={key: cells[first_of_assay] for key, cells in text.items()},
        quantity=keys[quantity],
        notes=notes,
        failed=saying("fail", _SAMPLE_QC),
        warned=saying("warn", _ASSAY_QC),
        has_row=cells_where(True),
    )


def is_wide(grid: Grid) -> bool:
    return _has_assay_labels(grid, 0) or (not grid.has_known_header and _has_assay_labels(grid, -1))


def _has_assay_labels(grid: Grid, column: int) -> bool:
    labels = {column_key(row[column]) for row in grid.head[:12] if row}
    return "assay" in labels and not labels.isdisjoint(_ASSAY_IDS)


def read_wide(request: Request) -> Export:
    grid = request.grid if _has_assay_labels(request.grid, 0) else mirrored(request.grid)
    labels = [column_key(grid.title(row) if row < 2 else grid.first_cell(row)) for row in range(len(grid))]
    if labels.count("assay") > 1:
        raise InputError("It holds several Olink exports, one under another. Save each in a file of its own.")
    # Versions of the software differ in which rows about the assays come above the samples, and which below.
    is_about_assays = [bool(_ROW_ABOUT_ASSAYS.fullmatch(label)) for label in labels]
    start = next((row for row in range(labels.index("assay"), len(grid)) if not is_about_assays[row]), len(grid))
    stop = next((row for row in range(start, len(grid)) if is_about_assays[row]), len(grid))
    width = len(grid.row(labels.index("assay")))

    def padded(row: int) -> np.ndarray:
        return np.array((grid.row(row) + [""] * width)[:width], dtype=object)

    heads = {labels[row]: padded(row) for row in range(start)}
    is_assay = heads[next((key for key in _ASSAY_IDS if key in heads), "assay")] != ""
    is_assay &= [column > 0 and not _RUN_DETAIL.match(column_key(name)) for column, name in enumerate(heads["assay"])]
    if (has_olink_id := _says(heads.get("olinkid", heads["assay"]), r"^OID\d")).any():
        is_assay &= has_olink_id
    if not is_assay.any():
        raise InputError("This Olink export names no assays. The file seems cut off.")
    table = grid.table(list(heads["assay"]), start, stop, verbatim=np.flatnonzero(~is_assay).tolist())
    if (is_sample := (table.text(0) != "") | np.isfinite(table.numbers).any(axis=1)).any():
        table = without_margins(table.take_rows(np.flatnonzero(is_sample)))
    values, notes = table.measurements(np.flatnonzero(is_assay), table.text(0))
    panels = heads.get("panel", np.full(width, ""))
    failed = np.zeros(table.numbers.shape, dtype=bool)
    for column in _columns(table, "qcwarning"):
        failed |= np.outer(_says(table.text(column), "fail"), _same_panel(panels, column, is_assay))
    warned = np.zeros(table.numbers.shape, dtype=bool)
    for warnings in (padded(row) for row, label in enumerate(labels) if label in _ASSAY_QC):
        # Such a row names its plate in the column of plates.
        for column in _columns(table, "plateid"):
            is_warned = _says(warnings, "warn") & _same_panel(panels, column, is_assay)
            warned |= np.outer(table.text(column) == warnings[column], is_warned)
    return Export(
        values=values,
        samples=_wide_samples(table, is_assay),
        ids=heads["olinkid" if "olinkid" in heads else "assay"][is_assay],
        assays={key: cells[is_assay] for key, cells in heads.items()},
        quantity=_wide_quantity(labels[:start]),
        notes=notes,
        failed=failed[:, is_assay],
        warned=warned[:, is_assay],
        has_row=np.ones(values.values.shape, dtype=bool),
    )


def _wide_quantity(labels: list[str]) -> str:
    """The second line names what was exported."""
    if "ct" in labels or "ctdata" in labels:
        return "ct"
    return "quantified" if "unit" in labels or any(label.startswith("quantified") for label in labels) else "npx"


def _wide_samples(table: Table, is_assay: np.ndarray) -> pd.DataFrame:
    annotations: list[tuple[str, object]] = []
    if plates := [table.text(column) for column in _columns(table, "plateid")]:
        annotations.append(("PlateID", _joined(zip(*plates, strict=True))))
    if flags := [_says(table.text(column), "warn|fail") for column in _columns(table, "qcwarning")]:
        annotations.append(("QC", _quality(np.column_stack(flags))))
    for column, name in enumerate(table.header):
        if column and name and not is_assay[column] and not _RUN_DETAIL.match(column_key(name)):
            annotations.append((name, table.annotation(column)))
    return sample_frame(table.text(0), annotations, "SampleID")


def _columns(table: Table, key: str) -> list[int]:
    """Each panel has its own column of plates, and of warnings."""
    return [column for column in sorted(table.verbatim) if column_key(table.header[column]) == key]


def _same_panel(panels: np.ndarray, column: int, is_assay: np.ndarray) -> np.ndarray:
    """The assays that a column of plates or warnings is about."""
    is_own = is_assay & (panels == panels[column])
    return is_own if is_own.any() else is_assay


def _says(cells: np.ndarray, pattern: str) -> np.ndarray:
    codes, words = pd.factorize(cells)
    return np.array([bool(re.search(pattern, word, re.IGNORECASE)) for word in words])[codes]


def _quality(is_flagged: np.ndarray) -> np.ndarray:
    return np.where(is_flagged.any(axis=1), "warning", "pass").astype(object)


def _joined(plates_by_sample: Iterable[Iterable[str]]) -> list[str]:
    return [" + ".join(dict.fromkeys(filter(None, plates))) for plates in plates_by_sample]
