"""MZmine, MS-DIAL, XCMS, Metabolon, Biocrates and Nightingale."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.readers import names
from panelwise.readers.clinical.sample_tables import SampleTable, join_if_matching
from panelwise.readers.grids.table import Table
from panelwise.readers.layouts.blocks import Block
from panelwise.readers.layouts.quantities import Quantity
from panelwise.readers.layouts.vendor import Flag, Vendor, columns_of
from panelwise.readers.request import Request
from panelwise.readers.vendors.proteomics import BLANKS_AND_POOLS

MZMINE = Vendor(
    format="mzmine",
    name="MZmine",
    columns=("rowid|rowmz|id", ".+peak(area|height)|datafile.+(area|height)", "(row)?mz"),
    layout="columns",
    quantities=tuple(map(Quantity, ("* Peak area", "* Peak height", "datafile:*:area", "datafile:*:height"))),
    kind="intensity",
    feature_ids=("row ID", "id", "{row m/z}@{row retention time}"),
    details={
        "name": (
            "row identity (main ID)",
            "compound_db_identity:compound_name",
            "spectral_db_matches:compound_name",
            "m/z {row m/z} at {row retention time} min",
            "m/z {mz} at {rt} min",
        )
    },
    control_samples=BLANKS_AND_POOLS,
)

MSDIAL = Vendor(
    format="msdial",
    name="MS-DIAL",
    columns=("alignmentid", "averagertmin|averagemz|quantmass"),
    layout="columns",
    kind="intensity",
    feature_ids=("Alignment ID",),
    details={"name": ("Metabolite name",)},
    last_about="msmsspectrum|eispectrum",
    control_samples=tuple(Flag(kind, kind, "File type") for kind in ("blank", "QC", "standard")),
    ids_are_above=False,
)


def _without_peak_tallies(table: Table, blocks: list[Block]) -> tuple[Table, list[Block]]:
    """After npeaks comes a column for each class, with the number of its samples in which the peak was found."""
    tallies = set()
    for npeaks in columns_of(table.header, "npeaks"):
        counted = np.zeros(len(table))
        for column in range(npeaks + 1, len(table.header)):
            found = table.numbers[:, column]
            counted = counted + found
            if not ((found % 1 == 0) & (counted < len(table.header))).all():
                break
            tallies.add(column)
    return table, [block.keeping(column not in tallies for column in block.columns) for block in blocks]


XCMS = Vendor(
    format="xcms",
    name="XCMS",
    columns=("mzmed|mzmin", "mzmax", "rtmed|rtmin", "npeaks"),
    layout="columns",
    kind="intensity",
    # R writes its row names under no name, and reads them back as X.
    feature_ids=("name", "feature_id", "Row.names", "", "X", "{mzmed}@{rtmed}", "{mz}@{rt}"),
    details={"name": ("m/z {mzmed} at {rtmed} s", "m/z {mz} at {rt} s")},
    about=r"(mz|rt)(med|min|max)?|peakidx|mslevel|maxint|isotopes|adduct|pcgroup|metlin|featureidx|(mean|sd)\d",
    last_about="npeaks",
    control_samples=BLANKS_AND_POOLS,
    adjust=_without_peak_tallies,
)


def _with_metabolon_sheets(data: Dataset, request: Request) -> Dataset:
    """The workbook keeps the samples' and the chemicals' annotations on sheets of their own."""
    sheets = {names.key(sheet.name): sheet for sheet in request.all_sheets()}
    if samples := sheets.get("samplemetadata"):
        table = SampleTable.of_grid(f"the sheet {samples.name!r}", samples)
        table = replace(table, columns={name: cells for name, cells in table.columns.items() if any(cells)})
        data = join_if_matching(data, table) or data
    if chemicals := sheets.get("chemicalannotation"):
        columns = {names.key(name): cells for name, cells in SampleTable.of_grid("", chemicals).columns.items()}
        name_of = dict(zip(columns.get("chemid", ()), columns.get("chemicalname", ()), strict=False))
        data = replace(data, features=data.features.assign(name=[name_of.get(id, "") for id in data.features.index]))
    return _on_metabolon_scale(data, request)


def _on_metabolon_scale(data: Dataset, request: Request) -> Dataset:
    is_log = "log" in names.words(request.grid.name) or (data.values < 0).any()
    return replace(data, scale="log" if is_log else "linear")


METABOLON = Vendor(
    format="metabolon",
    name="Metabolon",
    columns=("parentsamplename",),
    # Imputed values were filled in with all samples in view, so the sheets with gaps come first.
    sheets=("batchnormali[sz]eddata", "peakareadata"),
    layout="rows",
    sample_ids=("PARENT_SAMPLE_NAME",),
    subjects=("SUBJECT_ID", "SUBJECT ID"),
    finish=_with_metabolon_sheets,
)
METABOLON_WITH_EDGES = replace(
    METABOLON,
    columns=("biochemical(name)?|metaboliteid", "compid|(super|sub)pathway|platform"),
    mentions=r"(parent.)?sample.(name|id)|client.identifier",
    sheets=("origscale.*", "volnorm(?!imp).*"),
    layout="columns",
    sample_ids=(),
    feature_ids=("BIOCHEMICAL", "BIOCHEMICAL NAME", "metabolite_id"),
    about="pathwaysortorder|compid|chemicalid|ri|mass|pubchem|chemspider",
    last_about="(group)?hmdb(id)?",
    finish=_on_metabolon_scale,
)

BIOCRATES = Vendor(
    format="biocrates",
    name="Biocrates",
    columns=(
        "(plate|sample)barcode|sampleidentification",
        "sampletype",
        "measurementtime|platebarcode|samplevolume|c0",
    ),
    sheets=("dataexport",),
    layout="rows",
    kind="linear",
    sample_ids=("Sample Identification", "Sample Bar Code"),
    about="orginfo",
    last_about="measurementtime|(injection|run)number|samplevolume|wellposition|sampletype",
    control_samples=(
        Flag("zero sample", "zero.*|pbs.*", "Sample Type"),
        Flag("blank", "blank.*", "Sample Type"),
        Flag("standard", "(?:standard|cal).*", "Sample Type"),
        Flag("QC", ".*qc.*", "Sample Type"),
    ),
    missing_words=("∞", "No Intercept", "No Interception", "No Peak"),
)

NIGHTINGALE = Vendor(
    format="nightingale",
    name="Nightingale",
    columns=("sampleid",),
    mentions=r"success ?%|(edta|citrate).plasma|(high|low).(lactate|pyruvate|glucose|ethanol)",
    sheets=("results", "worksheet"),
    layout="rows",
    kind="linear",
    sample_ids=("Sample id",),
    about=r"(edta|citrate)plasma|(high|low|medium)(lactate|pyruvate|glucose|protein|glutamine|ethanol).*|isopropylalcohol"
    r"|1methyl2pyrrolidone|polysaccharides|aminocaproicacid|gluconolactone|unexpected.*|unidentified.*|belowlimit.*",
    last_about="sampleid",
    missing_words=("TAG", "NDEF"),
    ids_are_above=False,
)
NIGHTINGALE_TEXT = replace(NIGHTINGALE, columns=("sampleid", "xxlvldlp"), mentions="")

VENDORS = (MZMINE, MSDIAL, XCMS, METABOLON_WITH_EDGES, METABOLON, BIOCRATES, NIGHTINGALE, NIGHTINGALE_TEXT)
