"""Olink NPX, long and wide."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements
from panelwise.errors import InputError
from panelwise.readers import limits
from panelwise.readers.assemble import (
    Texts,
    assemble,
    sample_frame,
    with_subject,
    without_control_features,
    without_control_samples,
)
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import Table, find_column, typed
from panelwise.readers.request import Request

_CONTROL_SAMPLE = re.compile(
    r"control[\W_]?sample|(?:sample|plate|neg(?:ative)?)[\W_]?(?:control|ctrl)|ipc(?![a-z])", re.IGNORECASE
)
_CONTROL_ASSAY = re.compile(r"(?:inc|det|ext|amp)\w*[\W_](?:ctrl|control)", re.IGNORECASE)
_QUANTITIES = ("npx", "quantifiedvalue")
_BY_ROW = re.compile(r".*npx|.*lod|.*lo[qd]|.*lql|count|ct|missingfreq|quantifiedvalue|index|.*deviation.*")
_BY_ASSAY = re.compile(
    r"olinkid|uniprot(id)?|assay.*|geneid|panel.*|block|normalization|unit|.*version|dataanalysisrefid"
)
_ASSAY_IDS = ("olinkid", "uniprotid")
_RUN_DETAIL = re.compile(r"plateid|qc(warning|deviation)|(inc|det|ext)ctrl")
_QC = ("qcwarning", "sampleqc")
_FOOTER = re.compile(r"(max|plate)?lod|missingdatafreq|normalization|assaywarning|[lu]loq|lowestquantifiablelevel")


def recognises(request: Request) -> bool:
    return _is_long(request) or _is_wide(request.grid)


def read(request: Request) -> Dataset:
    data, control_assays = _read_long(request) if _is_long(request) else _read_wide(request.grid)
    kinds = ["control" if _CONTROL_SAMPLE.match(sample) else "" for sample in data.samples.index]
    for name in data.samples.columns:
        if _key(name) == "sampletype":
            stated = data.samples[name].fillna("").astype(str)
            is_control = stated.str.contains("control|ctrl|calibrator", case=False) & stated.str.isupper()
            kinds = list(np.where(is_control, stated, kinds))
    data = without_control_samples(data, kinds, request.options)
    data = without_control_features(data, control_assays, request.options)
    if "QC" in data.samples and (n_flagged := (data.samples["QC"] != "pass").sum()):
        data = data.noting(f"Kept {n_flagged:,} samples with an Olink QC warning; --where QC=pass leaves them out.")
    return with_subject(data, "Subject", "SubjectID", "Subject_ID", "Individual_ID")


def _key(name: str) -> str:
    """A column's name without what differs between versions of Olink's software."""
    return re.sub(r"[\W_]", "", name).casefold()


def _is_long(request: Request) -> bool:
    keys = set(map(_key, request.header.names[:100]))
    return "sampleid" in keys and not keys.isdisjoint(_QUANTITIES) and not keys.isdisjoint(("olinkid", "assay"))


def _read_long(request: Request) -> tuple[Dataset, Texts]:
    names, wanted = request.header.names, request.options.quantity
    keys = list(map(_key, names))
    quantity = (
        find_column(names, wanted, "--quantity") if wanted else keys.index("npx" if "npx" in keys else _QUANTITIES[1])
    )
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
    limits.check_shape(len(first_of_sample), len(first_of_assay))
    measured, notes = table.measurements([quantity], text["sampleid"])
    values = measured.placed(sample_of, assay_of, (len(first_of_sample), len(first_of_assay)))
    if n_absent := values.values.size - len(table):
        notes.append(f"Read as missing: {n_absent:,} pairs of sample and assay that have no row.")

    annotations: list[tuple[str, object]] = []
    for column in text_columns:
        cells = table.text(column)
        if keys[column] in _QC:
            annotations.append(("QC", _quality(pd.Series(cells).groupby(sample_of).unique())))
        elif keys[column] not in ("sampleid", "") and not _BY_ASSAY.fullmatch(keys[column]):
            if (cells == cells[first_of_sample][sample_of]).all():
                annotations.append((names[column], typed(cells[first_of_sample], table.decimal)))
            elif keys[column] == "plateid":
                annotations.append((names[column], _joined(pd.Series(cells).groupby(sample_of).unique())))
    samples = sample_frame(text["sampleid"][first_of_sample], annotations, names[keys.index("sampleid")])
    assays = {key: cells[first_of_assay] for key, cells in text.items()}
    data = _assemble(values, samples, labels[first_of_assay], assays, notes)
    kinds = assays.get("assaytype", np.full(data.n_features, "assay"))
    is_control = _is_control_assay(assays) | np.array([kind.casefold() not in ("assay", "") for kind in kinds])
    scaled = replace(data, scale="log" if "npx" in keys[quantity] else "linear")
    return scaled, np.where(is_control, "control assay", "")


def _is_wide(grid: Grid) -> bool:
    labels = {_key(row[0]) for row in grid.head[:12] if row}
    return "assay" in labels and not labels.isdisjoint(_ASSAY_IDS)


def _read_wide(grid: Grid) -> tuple[Dataset, Texts]:
    labels = [_key(grid.first_cell(row)) for row in range(len(grid))]
    # Versions of the software differ in which rows about the assays come above the samples, and which below.
    is_about_assays = [bool(_BY_ASSAY.fullmatch(label) or _FOOTER.fullmatch(label)) for label in labels]
    start = next((row for row in range(labels.index("assay"), len(grid)) if not is_about_assays[row]), len(grid))
    stop = next((row for row in range(start, len(grid)) if is_about_assays[row]), len(grid))
    rows = {_key(row[0]): row for row in map(grid.row, range(start)) if row}
    width = len(rows["assay"])
    id_row = next((key for key in _ASSAY_IDS if key in rows), "assay")
    heads = {key: np.array(row[:width] + [""] * (width - len(row)), dtype=object) for key, row in rows.items()}
    ids = heads["olinkid" if "olinkid" in heads else "assay"]
    is_assay = heads[id_row] != ""
    is_assay &= [column > 0 and not _RUN_DETAIL.match(_key(name)) for column, name in enumerate(heads["assay"])]
    if not is_assay.any():
        raise InputError("This Olink export names no assays. The file seems cut off.")
    table = grid.table(list(heads["assay"]), start, stop, verbatim=np.flatnonzero(~is_assay).tolist())
    values, notes = table.measurements(np.flatnonzero(is_assay), table.text(0))
    annotations: list[tuple[str, object]] = []
    if plates := _across_panels(table, "plateid"):
        annotations.append(("PlateID", _joined(plates)))
    if warnings := _across_panels(table, "qcwarning"):
        annotations.append(("QC", _quality(warnings)))
    for column, name in enumerate(table.header):
        if column and name and not is_assay[column] and not _RUN_DETAIL.match(_key(name)):
            annotations.append((name, table.annotation(column)))
    assays = {key: cells[is_assay] for key, cells in heads.items()}
    data = _assemble(values, sample_frame(table.text(0), annotations, "SampleID"), ids[is_assay], assays, notes)
    # The second line names what was exported: NPX, concentrations, or Ct values.
    is_concentration = "unit" in rows or any(key.startswith("quant") for key in rows)
    scaled = replace(data, scale="linear" if is_concentration else "log")
    return scaled, np.where(_is_control_assay(assays), "control assay", "")


def _across_panels(table: Table, key: str) -> list[tuple[str, ...]]:
    return list(zip(*(table.text(j) for j, name in enumerate(table.header) if _key(name) == key), strict=True))


def _assemble(
    values: Measurements, samples: pd.DataFrame, ids: Texts, assays: dict[str, np.ndarray], notes: list[str]
) -> Dataset:
    fields = {"gene": ("geneid", "assay"), "name": ("assay",), "uniprot": ("uniprot", "uniprotid")}
    details = {detail: assays[key] for detail, keys in fields.items() for key in reversed(keys) if key in assays}
    return assemble(values, samples, ids, details, format="olink", notes=notes)


def _is_control_assay(assays: dict[str, np.ndarray]) -> np.ndarray:
    return np.array([bool(_CONTROL_ASSAY.match(name)) for name in assays.get("assay", assays.get("olinkid", ()))])


def _quality(flags_by_sample: Iterable[Iterable[str]]) -> list[str]:
    flagged = (any(flag.casefold() not in ("pass", "na", "") for flag in flags) for flags in flags_by_sample)
    return ["warning" if is_flagged else "pass" for is_flagged in flagged]


def _joined(plates_by_sample: Iterable[Iterable[str]]) -> list[str]:
    return [" + ".join(dict.fromkeys(filter(None, plates))) for plates in plates_by_sample]
