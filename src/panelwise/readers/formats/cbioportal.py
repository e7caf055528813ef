"""cBioPortal's matrices, with the clinical tables of the same study folder."""

import re
from pathlib import Path

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers.feature_rows import from_feature_rows, sample_columns
from panelwise.readers.grids.header import numeric_share
from panelwise.readers.grids.numbers import means_missing
from panelwise.readers.names import FEATURE_DETAIL
from panelwise.readers.request import Request

_IDS = ("Composite.Element.REF", "ENTITY_STABLE_ID", "Hugo_Symbol", "Entrez_Gene_Id", "geneset_id")
_ABOUT_FEATURES = (*_IDS, "GENE_SYMBOL", "Locus ID", "NAME", "URL", "POSITION", "TRANSCRIPT_ID", "")
_META_NAME = re.compile(r"(\b|_)meta(\b|[_\d])", re.IGNORECASE)
_LARGEST_META = 100_000  # bytes; a matrix can have "meta" in its name too
_LOGS = ("LOG2-VALUE", "LOG-VALUE", "Z-SCORE")
_CLINICAL = {
    "SAMPLE_ATTRIBUTES": "data_clinical_sample*.txt",
    "MIXED_ATTRIBUTES": "data_clinical.txt",
    "PATIENT_ATTRIBUTES": "data_clinical_patient*.txt",
}


def recognises(request: Request) -> bool:
    header, grid = request.header, request.grid
    if header.names[0].casefold() not in map(str.casefold, _IDS) or header.row + 1 == len(grid):
        return False
    if header.has("Sample_Id") and not header.has("Tumor_Sample_Barcode"):
        # Copy numbers can come as a long table.
        return False
    # A row of labels under the header is the user's own layout.
    cells = [cell for cell in grid.row(header.row + 1)[2:] if not means_missing(cell)]
    return not cells or numeric_share(cells) > 0.3 or header.has("Tumor_Sample_Barcode")


def read(request: Request) -> Dataset:
    header = request.header
    if header.has("Tumor_Sample_Barcode"):
        raise InputError("This is a list of mutations (MAF), not a matrix. Pass a table of genes by samples.")
    meta = _own_meta(request.path)
    declared = meta.get("generic_entity_meta_properties", "").split(",")
    described = {name.strip().casefold() for name in (*_ABOUT_FEATURES, *declared)}
    about = {j for j, name in enumerate(header.names) if name.casefold() in described or FEATURE_DETAIL.fullmatch(name)}
    table = request.table(about)
    ids = table.named_text(id=_IDS)["id"]
    details = table.named_text(gene=["Hugo_Symbol", "GENE_SYMBOL"], name=["NAME", "DESCRIPTION"])
    if (entrez := table.find("Entrez_Gene_Id")) is not None:
        ids = np.where((ids == "") | (ids == "NA"), table.text(entrez), ids)
    if header.has("Composite.Element.REF"):
        genes, _, antibodies = zip(*(feature.partition("|") for feature in ids), strict=True)
        details |= {"gene": np.array(genes, dtype=object), "name": np.array(antibodies, dtype=object)}
    if "gene" in details:
        details["gene"] = np.where(details["gene"] == "NA", "", details["gene"])
    columns, notes = sample_columns(table, [column for column in range(len(header.names)) if column not in about])
    is_logged = meta.get("datatype") in _LOGS
    data = from_feature_rows(table, columns, ids, details, format="cbioportal", scale="log" if is_logged else None)
    return data.noting(*notes)


def clinical_files(matrix: Path) -> list[Path]:
    """The study's tables of samples and then of patients: those that its meta files name, or under the usual names."""
    metas = read_metas(matrix.parent)
    found = []
    for datatype, usual_name in _CLINICAL.items():
        found += [matrix.parent / name for name, meta in metas.items() if meta.get("datatype") == datatype]
        found += sorted(matrix.parent.glob(usual_name))
    return [path for path in dict.fromkeys(found) if path.is_file()]


def _own_meta(matrix: Path | None) -> dict[str, str]:
    return read_metas(matrix.parent).get(matrix.name.removesuffix(".gz"), {}) if matrix else {}


def read_metas(folder: Path) -> dict[str, dict[str, str]]:
    """The fields of each meta file, by the name of the file that it describes."""
    metas = {}
    for path in sorted(folder.glob("[!.]*[!~]")):
        if _META_NAME.search(path.name) and path.is_file() and path.stat().st_size < _LARGEST_META:
            lines = (line.partition(":") for line in path.read_text("utf-8-sig", "replace").splitlines())
            fields = {key.strip(): value.strip() for key, _, value in lines}
            # Only the name counts, so that a file cannot send us to another folder.
            metas[Path(fields.get("data_filename", "")).name.removesuffix(".gz")] = fields
    return metas
