"""Affinity proteomics in plain tables: SomaScan data that was saved without its ADAT header, and NULISA."""

from panelwise.dataset import Dataset
from panelwise.readers.formats.adat import without_failed_row_check
from panelwise.readers.layouts.quantities import Quantity
from panelwise.readers.layouts.vendor import Flag, Vendor
from panelwise.readers.request import Request


def _without_failed_samples(data: Dataset, request: Request) -> Dataset:
    return without_failed_row_check(data, request.options)


SOMASCAN_TABLE = Vendor(
    format="somascan",
    name="SomaScan",
    columns=(r"subarray|rowcheck|hybcontrolnormscale|normscale\d+", r"(seq|seqid|x)?\d{5,8}"),
    layout="rows",
    sample_ids=("SampleId",),
    about=r"subarray|percentdilution|.*normscale.*|anmlfraction.*|(slide|scanner|ssfext)id|barcode(2d)?|extidentifier",
    control_samples=tuple(Flag(kind, kind, "SampleType") for kind in ("Calibrator", "Buffer", "QC")),
    finish=_without_failed_samples,
)

NULISA = Vendor(
    format="nulisa",
    name="NULISA",
    columns=("npq", "samplename", "target"),
    layout="long",
    quantities=(Quantity("NPQ", "log"), Quantity("UnnormalizedCount", "counts")),
    sample_ids=("SampleName",),
    feature_ids=("Target",),
    details={"name": ("ProteinName",), "uniprot": ("UniProtID",)},
    control_rows=(Flag("control well", "IPC|NC|SC", "SampleType"),),
    control_features=(Flag("internal control", "mCherry"),),
)

VENDORS = (SOMASCAN_TABLE, NULISA)
