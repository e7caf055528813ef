"""Olink's exports, cleaned as the vendor's clean_npx does."""

import re
from dataclasses import replace

import numpy as np

from panelwise.dataset import MISSING_WORDS, Dataset, Measurements
from panelwise.errors import listing
from panelwise.readers.assemble import assemble, with_subject, without_control_features, without_control_samples
from panelwise.readers.formats import olink_layouts
from panelwise.readers.formats.adat import genes_by_uniprot
from panelwise.readers.formats.flags import with_flagged_features, without_failed_samples
from panelwise.readers.formats.olink_layouts import Export, column_key
from panelwise.readers.request import Request
from panelwise.readers.undetected import as_ct
from panelwise.spelling import option
from panelwise.wording import counted

_CONTROL_SAMPLE = re.compile(
    r"control[\W_]?sample|(?:sample|plate|neg(?:ative)?)[\W_]?(?:control|ctrl)|ipc(?![a-z])", re.IGNORECASE
)
# Plain "Control" is how people name their healthy group.
_CONTROL_TYPE = re.compile(r"(?i:(?:sample|plate|negative)[\W_]?(?:control|ctrl)|calibrator)|.*(?:CONTROL|CTRL).*")
_CONTROL_ASSAY = re.compile(r"(?:inc|det|ext|amp)\w*[\W_](?:ctrl|control)", re.IGNORECASE)
# Explore and Reveal, whose ids start at OID20000, name their assays by gene. Target, Flex and Focus do not.
_NAMED_BY_GENE = re.compile(r"OID[2-9]\d{4}.*")
_SYMBOLS = re.compile(r"(?:[A-Z\d_-]|orf)+")
_ASSAY_QC = "Olink's assay QC"


def recognises(request: Request) -> bool:
    return olink_layouts.is_long(request) or olink_layouts.is_wide(request.grid)


def read(request: Request) -> Dataset:
    options = request.options
    export = olink_layouts.read_long(request) if olink_layouts.is_long(request) else olink_layouts.read_wide(request)
    data = assemble(export.values, export.samples, export.ids, _details(export), format="olink", notes=export.notes)
    data = _with_scale(data, export.quantity)
    kinds = _control_kinds(data)
    is_study_sample = kinds == ""
    has_value = ~np.isnan(data.values) if data.censored is None else ~np.isnan(data.values) | (data.censored != 0)
    # Before Explore HT there is no FAIL: a failed sample has a warning and no values.
    is_flagged = (data.samples["QC"] != "pass").to_numpy() if "QC" in data.samples else False
    has_failed = (export.failed == export.has_row).all(axis=1) | (is_flagged & ~has_value.any(axis=1))
    warned = export.warned[is_study_sample]
    is_warned = warned.any(axis=0) & (warned == export.has_row[is_study_sample]).all(axis=0)
    # A saved panel cannot do without its marker, so that is kept and pointed out.
    is_needed = data.features.index.isin(request.hints.feature_ids)
    is_kept = (is_warned & is_needed) | options.keep_controls
    is_excluded = ~has_value.any(axis=0) & has_value.any() & ~is_needed
    reasons = np.select(
        [_is_control_assay(export), is_warned & ~is_kept, is_excluded],
        ["control assay", "assay warning", "assay without values"],
        "",
    )
    data = with_flagged_features(data, is_kept & warned.any(axis=0), _ASSAY_QC)
    if not options.keep_controls:
        rejected = (export.failed | (export.warned & ~is_warned)) & (is_study_sample & ~has_failed)[:, None]
        data = _without_values(data, rejected & (reasons == ""))
    data = without_control_samples(data, kinds, options)
    data = without_failed_samples(data, has_failed[is_study_sample | options.keep_controls], "Olink's QC", options)
    if len(left_out := export.field("assay")[reasons == "assay warning"]):
        data = data.noting(f"{_ASSAY_QC} warns of {listing(left_out)} in every sample.")
    data = without_control_features(data, reasons, options)
    if "QC" in data.samples and (n_flagged := (data.samples["QC"] != "pass").sum()):
        data = data.noting(
            f"Kept {counted(n_flagged, 'sample')} with an Olink QC warning; "
            f"{option('where', 'QC=pass')} leaves them out."
        )
    if "gene" in data.features and (n_unknown := (data.features["gene"] == "").sum()):
        data = data.noting(
            f"The gene of {counted(n_unknown, 'assay')} is not known; {option('gene_names')} adds it by UniProt id."
        )
    return with_subject(data, "Subject", "SubjectID", "Subject_ID", "Individual_ID")


def _with_scale(data: Dataset, quantity: str) -> Dataset:
    if quantity == "ct":
        return replace(as_ct(data), assay="Olink Ct").noting(
            "These are Olink's raw Ct values, not NPX: more cycles mean less protein, and nothing is normalised. "
            "Export NPX from Olink's software if you can."
        )
    if "npx" in quantity:
        return replace(data, scale="log", assay="Olink NPX")
    return replace(data, scale="linear", assay="Olink concentrations" if quantity.startswith("quant") else None)


def _without_values(data: Dataset, rejected: np.ndarray) -> Dataset:
    """A sample can fail in one block of assays, and an assay on one plate."""
    if not rejected.any():
        return data
    censored = None if data.censored is None else np.where(rejected, np.int8(0), data.censored)
    return data.holding(Measurements(np.where(rejected, np.nan, data.values), censored)).noting(
        f"Read as missing: {rejected.sum():,} values where Olink's QC failed a sample in one block, or warned of an "
        f"assay on one plate; {option('keep_controls', True)} keeps them."
    )


def _control_kinds(data: Dataset) -> np.ndarray:
    """The sample's type decides where it is in Olink's words, and otherwise its id."""
    kinds = np.array(["control" if _CONTROL_SAMPLE.match(sample) else "" for sample in data.samples.index], object)
    for name in data.samples.columns:
        if column_key(name) == "sampletype":
            stated = data.samples[name].fillna("").astype(str)
            kinds[(stated.str.upper() == "SAMPLE").to_numpy()] = ""
            kinds = np.where([bool(_CONTROL_TYPE.fullmatch(kind)) for kind in stated], stated, kinds)
    return kinds


def _is_control_assay(export: Export) -> np.ndarray:
    return np.array(
        [
            bool(_CONTROL_ASSAY.match(name)) or kind.casefold() not in ("assay", "", "na")
            for name, kind in zip(export.field("assay", "olinkid"), export.field("assaytype"), strict=True)
        ]
    )


def _details(export: Export) -> dict[str, list[str]]:
    names = export.field("assay")
    # A peptide such as NTproBNP has no accession, and Olink repeats its name in that column.
    accessions = [
        "" if stated.casefold() in (*MISSING_WORDS, "-", name.casefold()) else re.sub(r"[_,;\s]+", ";", stated)
        for stated, name in zip(export.field("uniprot", "uniprotid"), names, strict=True)
    ]
    genes = [
        _genes(name, olink_id, accession) if gene.casefold() in MISSING_WORDS else gene
        for gene, name, olink_id, accession in zip(export.field("geneid"), names, export.ids, accessions, strict=True)
    ]
    details = {"gene": genes, "name": list(names), "uniprot": accessions}
    return {key: cells for key, cells in details.items() if any(cells)}


def _genes(name: str, olink_id: str, accessions: str) -> str:
    """Target's TF is tissue factor, whose gene is F3, so there only the accession tells the gene."""
    if _NAMED_BY_GENE.fullmatch(olink_id) or not (accessions or olink_id.startswith("OID")):
        return name.replace("_", ";") if _SYMBOLS.fullmatch(name) else ""
    genes = (genes_by_uniprot().get(accession.partition("-")[0]) for accession in accessions.split(";"))
    return ";".join(filter(None, genes))
