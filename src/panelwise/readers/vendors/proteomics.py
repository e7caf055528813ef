"""MaxQuant, DIA-NN, FragPipe, Spectronaut and Proteome Discoverer."""

import re
from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers import names
from panelwise.readers.grids.table import Table
from panelwise.readers.layouts.blocks import Block
from panelwise.readers.layouts.quantities import Quantity
from panelwise.readers.layouts.vendor import Flag, Vendor
from panelwise.readers.request import Request

BLANKS_AND_POOLS = (Flag("blank", names.BLANK_RUN.pattern), Flag("QC", names.QC_RUN.pattern))
_CONTAMINANT = r"(?:\w\w\|)?(?:cRAP|CON__|Cont_|contam_).*"
_DECOY = r"(?:REV__|rev_|decoy_).*"


def _genes_from_fasta_headers(data: Dataset, _: Request) -> Dataset:
    """Search engines fill in gene names only for some databases; UniProt's headers always have them."""
    features = data.features
    headers = features.get("fasta", ())
    genes = [";".join(dict.fromkeys(re.findall(r"GN=([^\s;]+)", header))) for header in headers]
    if any(genes) and not any(features.get("gene", ())):
        features = features.assign(gene=np.array(genes, dtype=object))
    return replace(data, features=features.drop(columns="fasta", errors="ignore"))


def _without_maxquant_sums(table: Table, blocks: list[Block]) -> tuple[Table, list[Block]]:
    adjusted = []
    no_sample = re.compile(r"peptides|(?:count|variability|iso.count|type|not.corrected)(?:\W.*)?", re.IGNORECASE)
    for block in blocks:
        # "Reporter intensity 1" and "Intensity H" are sums over the experiments where "1 A" or "H A" exist too.
        parts = list(filter(None, (re.fullmatch(r"(\d+|[LMH])[ .](.+)", sample) for sample in block.samples)))
        sums = {part[1] for part in parts} | {part[2] for part in parts if part[1].isalpha()}
        adjusted.append(block.keeping(name not in sums and not no_sample.fullmatch(name) for name in block.samples))
    if not any(block.columns for block in adjusted):
        raise InputError("It has no intensities by sample. Run MaxQuant with an experiment name for each raw file.")
    return table, adjusted


MAXQUANT = Vendor(
    format="maxquant",
    name="MaxQuant",
    columns=(
        "(majority)?proteinids",
        "(lfqintensity|reporterintensity|intensity|ibaq|top3|ratio[hm][lm]).+|peptideisrazor",
    ),
    layout="columns",
    # Normalised across runs, or corrected for isotopes, before raw. SILAC's channels are not samples of their own.
    quantities=(
        *(
            Quantity(f"Ratio {pair} {form}*", "linear")
            for form in ("normalized ", "")
            for pair in ("H/L", "M/L", "H/M")
        ),
        *map(Quantity, ("LFQ intensity *", "Reporter intensity corrected *", "Reporter intensity *")),
        *map(Quantity, ("Intensity *", "iBAQ *", "Top3 *")),
    ),
    kind="intensity",
    feature_ids=("Protein IDs", "Majority protein IDs"),
    details={
        "uniprot": ("Majority protein IDs", "Protein IDs"),
        "gene": ("Gene names",),
        "name": ("Protein names",),
        "fasta": ("Fasta headers",),
    },
    control_samples=BLANKS_AND_POOLS,
    control_features=(
        *(Flag("decoy", r"\+", column) for column in ("Reverse", "Decoy")),
        *(Flag("contaminant", r"\+", column) for column in ("Potential contaminant", "Contaminant")),
        Flag("only identified by site", r"\+", "Only identified by site"),
        Flag("decoy", _DECOY),
        Flag("contaminant", _CONTAMINANT),
    ),
    adjust=_without_maxquant_sums,
    finish=_genes_from_fasta_headers,
)

DIANN = Vendor(
    format="diann",
    name="DIA-NN",
    columns=("proteingroup", "proteinids|proteinnames|genes|firstproteindescription|nsequences|.*(raw|mzml|wiff)"),
    layout="columns",
    kind="intensity",
    feature_ids=("Precursor.Id", "Protein.Group", "{Protein}_{Residue}{Site}", "Genes"),
    details={
        "gene": ("Genes", "Gene.Names"),
        "name": ("First.Protein.Description",),
        "uniprot": ("Protein.Group", "Protein"),
    },
    about=r"protein(ids|names)|n(proteotypic)?sequences|proteotypic|(stripped|modified)?sequence|precursorcharge",
    control_samples=BLANKS_AND_POOLS,
    control_features=(Flag("contaminant", _CONTAMINANT, "Protein.Group"), Flag("contaminant", _CONTAMINANT)),
)
DIANN_GENES = replace(DIANN, columns=("genes", r"nsequences|.*(raw|mzml|wiff|dia)"))
DIANN_BRUKER = replace(DIANN, columns=("genes",), mentions=r".+\.d")
# Other programs have a "Protein Group" too, but none with a point.
DIANN_TRIMMED = replace(DIANN, columns=("proteingroup",), mentions=r"Protein\.Group")
DIANN_SITES = replace(DIANN, columns=("protein", "residue", "site", "genenames|proteinnames"))

FRAGPIPE = Vendor(
    format="fragpipe",
    name="FragPipe",
    columns=("entryname|toppeptideprobability|bestlocalizationprobability", "proteinid", ".+(intensity|spectralcount)"),
    layout="columns",
    quantities=(
        *(Quantity(f"* MaxLFQ {form}Intensity") for form in ("", "Unique ", "Total ")),
        *(Quantity(f"* {form}Intensity") for form in ("", "Razor ", "Unique ", "Total ")),
        *(Quantity(f"* {form}Spectral Count", "counts") for form in ("", "Razor ", "Unique ", "Total ")),
    ),
    kind="intensity",
    feature_ids=("Index", "{Modified Sequence}/{Charge}", "Modified Sequence", "Peptide Sequence", "Protein ID"),
    details={
        "gene": ("Gene", "Gene Names"),
        "name": ("Description", "Protein Description"),
        "uniprot": ("Protein ID",),
    },
    about="(total|unique|razor)(intensity|spectralcount)",
    control_samples=BLANKS_AND_POOLS,
    control_features=(Flag("contaminant", _CONTAMINANT, "Protein"), Flag("decoy", _DECOY, "Protein")),
    adjust=lambda table, blocks: (
        table,
        [
            block.keeping(sample.casefold() not in ("combined", "summarized") for sample in block.samples)
            for block in blocks
        ],
    ),
)
FRAGPIPE_TRIMMED = replace(FRAGPIPE, columns=("proteinid", ".+maxlfq.*intensity"))
FRAGPIPE_TMT = Vendor(
    format="fragpipe",
    name="FragPipe",
    columns=("index", "referenceintensity"),
    layout="columns",
    kind="log",
    feature_ids=("Index",),
    details={"gene": ("Gene",), "uniprot": ("ProteinID", "Protein ID")},
    last_about="referenceintensity",
    control_samples=BLANKS_AND_POOLS,
    control_features=(Flag("contaminant", _CONTAMINANT), Flag("contaminant", _CONTAMINANT, "Protein")),
)

_PROTEINS = ("PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds", "PG.ProteinNames", "PG.Genes")
_PEPTIDES = ("PEP.GroupingKey", "PEP.StrippedSequence", "EG.ModifiedSequence")
_PRECURSORS = ("EG.PrecursorId", "{EG.ModifiedSequence}.{FG.Charge}", "{EG.ModifiedPeptide}.{FG.Charge}")
_SPECTRONAUT_QUANTITIES = (
    *(Quantity(f"PG.{name}", "intensity", _PROTEINS) for name in ("Quantity", "MS2Quantity", "MS1Quantity", "IBAQ")),
    Quantity("PG.Log2Quantity", "log", _PROTEINS),
    Quantity("PTM.Quantity", "intensity", ("PTM.CollapseKey",)),
    *(Quantity(f"PEP.{name}", "intensity", _PEPTIDES) for name in ("Quantity", "MS2Quantity", "MS1Quantity")),
    Quantity("EG.TotalQuantity (Settings)", "intensity", _PRECURSORS),
    *(Quantity(f"FG.{name}", "intensity", _PRECURSORS) for name in ("Quantity", "MS2Quantity", "MS1Quantity")),
)
SPECTRONAUT_LONG = Vendor(
    format="spectronaut",
    name="Spectronaut",
    columns=(
        "r(filename|label|rawfilename|condition)",
        "(pg|pep|eg|ptm)(protein|genes|uniprot|stripped|precursor|collapse).*",
    ),
    layout="long",
    quantities=_SPECTRONAUT_QUANTITIES,
    sample_ids=("R.FileName", "R.Raw File Name", "R.Label", "{R.Condition}_{R.Replicate}"),
    feature_ids=(*_PROTEINS, *_PEPTIDES, *_PRECURSORS, "PTM.CollapseKey"),
    details={"gene": ("PG.Genes",), "name": ("PG.ProteinDescriptions",), "uniprot": _PROTEINS[:3]},
    control_samples=BLANKS_AND_POOLS,
    control_features=tuple(Flag("contaminant", _CONTAMINANT, column) for column in _PROTEINS[:2]),
    control_rows=(Flag("decoy", "true", "EG.IsDecoy"),),
)


def _without_run_numbers(table: Table, blocks: list[Block]) -> tuple[Table, list[Block]]:
    """Spectronaut puts "[1] " before each run, which R turns into "X.1.."."""
    number = re.compile(r"^(?:\[\d+\] ?|X\.\d+\.\.)")
    return table, [replace(block, samples=[number.sub("", sample) for sample in block.samples]) for block in blocks]


SPECTRONAUT_PIVOT = replace(
    SPECTRONAUT_LONG,
    columns=(
        "(pg|pep|eg|ptm)(protein|genes|uniprot|stripped|precursor|collapse).*",
        ".+(pg|pep|eg|fg|ptm).*(quantity|ibaq).*",
    ),
    layout="columns",
    quantities=tuple(replace(each, template=f"*.{each.template}") for each in _SPECTRONAUT_QUANTITIES),
    sample_ids=(),
    control_rows=(),
    adjust=_without_run_numbers,
)

_DISCOVERER_SAMPLE = re.compile(
    r"(?P<file>F\d+)(?:[\W_]+(?P<channel>1[1-3]\d[NCD]{0,2}|Light|Medium|Heavy))?"
    r"(?:[\W_]+(?P<type>Sample|Control|Blank|Standard))?(?:[\W_]+(?P<factors>.*))?",
    re.IGNORECASE,
)


def _with_discoverer_factors(table: Table, blocks: list[Block]) -> tuple[Table, list[Block]]:
    """A column such as "Abundance: F1: 126, Sample, ill" names the file, the channel, the type and the factors."""
    adjusted = []
    for block in blocks:
        block = block.keeping(
            not re.match(r"(ratio|count|cv|grouped|by bio)\b", name, re.IGNORECASE) for name in block.samples
        )
        parts = list(filter(None, map(_DISCOVERER_SAMPLE.fullmatch, block.samples)))
        if parts and len(parts) == len(block.samples):
            annotations = {"Sample Type": [part["type"] or "" for part in parts]}
            if any(part["channel"] for part in parts):
                annotations["Batch"] = [part["file"] for part in parts]
            factors = [re.split(r", ?", part["factors"]) if part["factors"] else [] for part in parts]
            for place in range(max(map(len, factors))):
                annotations[f"Factor {place + 1}"] = ["".join(own[place : place + 1]) for own in factors]
            ids = [" ".join(filter(None, part.group("file", "channel"))) for part in parts]
            block = replace(block, samples=ids, annotations=annotations)
        adjusted.append(block)
    return table, adjusted


PROTEOME_DISCOVERER = Vendor(
    format="proteome_discoverer",
    name="Proteome Discoverer",
    columns=(
        "accession|masterproteinaccessions",
        r"(abundances?(normalized|scaled)?|area)f\d+.*|abundancesnormalized.+",
    ),
    sheets=("proteins",),
    layout="columns",
    quantities=(
        *map(Quantity, ("Abundances (Normalized): *", "Abundance: *", "Abundances (Scaled): *", "Area: *")),
        *map(Quantity, ("Abundances *", "Abundances (Grouped): *")),
    ),
    kind="intensity",
    feature_ids=("Accession", "{Annotated Sequence} {Modifications}", "Annotated Sequence", "Sequence"),
    details={
        "gene": ("Gene Symbol",),
        "name": ("Description", "Master Protein Descriptions"),
        "uniprot": ("Accession", "Master Protein Accessions"),
        "fasta": ("Description",),
    },
    control_samples=(Flag("blank", "blank", "Sample Type"), Flag("standard", "standard", "Sample Type")),
    control_features=(
        Flag("contaminant", "true|x", "Contaminant"),
        Flag("contaminant", _CONTAMINANT),
        # The other members of a group repeat its master's peptides.
        Flag("not a master protein", r"none|.*(?:candidate|rejected)", "Master"),
    ),
    adjust=_with_discoverer_factors,
    finish=_genes_from_fasta_headers,
)
DISCOVERER_RENAMED = replace(PROTEOME_DISCOVERER, columns=("accession", "calcpi|sumpepscore", "abundance.+"))

VENDORS = (
    MAXQUANT,
    SPECTRONAUT_LONG,
    SPECTRONAUT_PIVOT,
    FRAGPIPE_TMT,
    FRAGPIPE,
    FRAGPIPE_TRIMMED,
    PROTEOME_DISCOVERER,
    DISCOVERER_RENAMED,
    DIANN_SITES,
    DIANN,
    DIANN_GENES,
    DIANN_BRUKER,
    DIANN_TRIMMED,
)
