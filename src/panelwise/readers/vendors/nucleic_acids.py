"""qPCR, NanoString, read counts, microbiome profiles and methylation arrays."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.readers import names
from panelwise.readers.grids.header import Header
from panelwise.readers.grids.table import Table
from panelwise.readers.layouts.blocks import NO_AFFIX, Block
from panelwise.readers.layouts.quantities import Quantity, named_quantity
from panelwise.readers.layouts.vendor import Flag, Vendor
from panelwise.readers.request import Request
from panelwise.spelling import option

_TASKS = ("Task", "Content", "Sample Type", "Type")
QPCR = Vendor(
    format="qpcr",
    name="the qPCR software",
    columns=("(eq)?c[tqт]|crt|c[tq]mean|meanc[tq]", "sample(name|id)?", "(target|detector|gene|assay)(name)?|fluor"),
    sheets=("results", "0"),
    layout="long",
    # Older Applied Biosystems software writes the T of Ct in Cyrillic.
    quantities=tuple(
        map(Quantity, ("Ct", "Cт", "Cq", "Crt", "Cp", "EqCq", "Ct Mean", "Cq Mean", "Mean Ct", "Mean Cq"))
    ),
    kind="ct",
    sample_ids=("Sample Name", "Sample", "Sample ID"),
    feature_ids=(
        *(f"{word}{suffix}" for word in ("Target", "Detector", "Gene", "Assay") for suffix in (" Name", "")),
        "Fluor",
    ),
    control_rows=(
        *(Flag("omitted", "true|checked", column) for column in ("Omit", "Excluded")),
        Flag("no template", r"(?:ntc|nrt|no.?rt|h2o|water)[\W_]?\d*"),
        *(Flag("no template", r"(?:ntc|nrt)[\W_]?\d*", column) for column in _TASKS),
        *(Flag("standard", r"(?:std|standard)[\W_]?\d*", column) for column in _TASKS),
        *(Flag("control", r"(?:pos|neg)(?:itive|ative)?[\W_]?(?:ctrl|control).*", column) for column in _TASKS[:3]),
    ),
    has_replicate_wells=True,
)
# CP is also ceruloplasmin, so this needs a column that no table of markers has.
QPCR_CP = replace(QPCR, columns=("cp", "sample(name|id)?", "(target|gene)name|gene"))
QPCR_BIO_RAD = replace(QPCR, columns=("cq", "fluor", "content"), undetected_if_blank=True)
QPCR_LIGHTCYCLER = replace(QPCR, columns=("cq", "genename", "samplename", "call"), undetected_if_blank=True)


def _results_section(request: Request) -> Header:
    grid = request.grid
    titles = {row: title for row in range(len(grid)) if (title := grid.title(row)).startswith("[")}
    start = next((row for row, title in titles.items() if title.casefold() == "[results]"), None)
    if start is None or start + 2 >= len(grid):
        raise InputError("This qPCR export has no results. Export it again with the Results ticked.")
    stop = next((row for row in titles if row > start), None)
    return Header(grid.row(start + 1), start + 1, stop=stop)


QPCR_IN_SECTIONS = replace(
    QPCR,
    columns=(),
    mentions=r"\[(Sample Setup|Raw Data|Amplification Data|Multicomponent Data)\]",
    locate=_results_section,
)


def _biomark_header(request: Request) -> Header:
    """Two rows name the columns: "Sample" or the dye above "Name" and "Type", and "Ct" above "Value"."""
    head = request.grid.head
    for row, (upper, lower) in enumerate(pairwise(head), 1):
        if lower.count("Name") == 2 and "Value" in lower and len(upper) == len(lower):
            joined = [f"{above} {name}" for above, name in zip(upper, lower, strict=True)]
            joined[lower.index("Value")] = "Ct"
            assay = next(j for j, name in enumerate(lower) if name == "Name" and upper[j] != "Sample")
            joined[assay] = "Target"
            return Header(joined, row)
    raise InputError("This Biomark export is not a table of Ct values. Export it again as Table Results.")


QPCR_BIOMARK = replace(QPCR, columns=(), mentions="Chip Run Info", locate=_biomark_header)

_CODE_CLASSES = ("CodeClass", "Class Name")
NANOSTRING = Vendor(
    format="nanostring",
    name="nCounter",
    columns=("codeclass|classname", "name|probename|genename", "accession.*"),
    layout="columns",
    kind="counts",
    feature_ids=("Name", "Probe Name", "Gene Name"),
    details={"gene": ("Name", "Probe Name", "Gene Name")},
    about="accession.*|nsprobeid|analytetype|samplesabovethreshold|positiveflag|(avg|min|max)count|cv|stddev",
    control_features=(
        *(Flag("spike-in", r"positive\d?|spike.?in", column) for column in _CODE_CLASSES),
        *(Flag("negative control", r"negative\d?", column) for column in _CODE_CLASSES),
        *(Flag("assay control", r"ligation|binding|purification", column) for column in _CODE_CLASSES),
    ),
)
NANOSTRING_TRIMMED = replace(NANOSTRING, columns=("codeclass", "name|probename|genename"))

STAR = Vendor(format="star", name="STAR", mentions="N_unmapped|N_multimapping|N_noFeature", kind="counts")
FEATURECOUNTS = Vendor(
    format="featurecounts",
    name="featureCounts",
    columns=("geneid", "chr", "start", "end", "strand", "length"),
    layout="columns",
    kind="counts",
    feature_ids=("Geneid",),
    last_about="length",
)

QIIME = Vendor(
    format="qiime",
    name="QIIME",
    columns=("otuid|featureid",),
    mentions=r"#OTU ID|# Constructed from biom file",
    layout="columns",
    feature_ids=("#OTU ID", "Feature ID"),
    details={"name": ("taxonomy", "Taxon", "Consensus Lineage")},
    about="confidence",
    kind="counts",
)
_TAXON = "[dk](bacteria|archaea|eukaryota|fungi|viruses).*|unassigned.*"
# The table behind a bar plot of taxa, which ends in the columns of the metadata.
QIIME_BAR_PLOT = Vendor(
    format="qiime",
    name="QIIME",
    columns=("index", _TAXON),
    layout="rows",
    kind="counts",
    sample_ids=("index",),
    about=f"(?!{_TAXON}).*",
)

_RANKS = {"s": "species", "g": "genus", "f": "family", "o": "order", "c": "class", "p": "phylum", "k": "kingdom"}
_RANKS |= {"d": "domain", "t": "strain"}


def _at_one_rank(data: Dataset, request: Request) -> Dataset:
    """Each rank sums to the whole, so a table of all ranks holds every abundance several times."""
    lineages = data.features.index
    clades = np.array([re.split("[|;]", lineage)[-1] for lineage in lineages], dtype=object)
    ranks = np.array([_RANKS.get(clade[:1].casefold(), "") if clade[1:3] == "__" else "" for clade in clades])
    offered = [*(rank for rank in _RANKS.values() if rank in ranks), "all"]
    wanted, expected = request.options.quantity, request.hints.feature_ids
    if not wanted and expected.intersection(lineages[clades != lineages]):
        return data
    usual = next(iter(ranks[np.isin(clades, list(expected))]), "") or offered[0]
    rank = offered[named_quantity(wanted, offered)] if wanted else usual
    if rank == "all":
        return data
    kept = data.take_features(ranks == rank)
    ids = pd.Index(names.made_unique(list(clades[ranks == rank])), dtype=object, name="feature")
    features = kept.features.assign(name=kept.features.index).set_axis(ids)
    others = ", ".join(other for other in offered if other != rank)
    note = (
        f"Read the {len(ids):,} clades of the rank {rank}, of {len(clades):,} rows; {option('quantity')} can also be "
        f"{others}."
    )
    return replace(kept, features=features).noting(note)


METAPHLAN = Vendor(
    format="metaphlan",
    name="MetaPhlAn",
    mentions=r"k__\w+\|p__.*|#mpa_v.*",
    kind="linear",
    about="ncbitaxid|cladetaxid",
    chooses_own_quantity=True,
    finish=_at_one_rank,
)

METAPHLAN_GTDB = replace(METAPHLAN, columns=("cladename",), mentions=r"d__\w+;p__.*")
KRAKEN = replace(METAPHLAN, format="kraken", name="Kraken", mentions=r"d__\w+\|[kp]__.*", kind="counts")

HUMANN = Vendor(
    format="humann",
    name="HUMAnN",
    columns=("pathway|genefamily",),
    mentions="UNMAPPED",
    layout="columns",
    kind="linear",
    feature_ids=("Pathway", "Gene Family"),
    control_features=(
        Flag("unassigned reads", r"(?:UNMAPPED|UNINTEGRATED|UNGROUPED).*"),
        Flag("one species' share of a total", r".*\|.*"),
    ),
)

MOTHUR = Vendor(
    format="mothur",
    name="mothur",
    columns=("label", "group", "num(otu|asv)s"),
    layout="rows",
    kind="counts",
    sample_ids=("Group",),
    about="label|num(otu|asv)s",
)

_FAILED_DETECTION = 0.01
_BETA_OFFSET = 100  # Illumina's, which steadies the betas of faint probes


def _checked_numbers(table: Table, block: Block) -> np.ndarray:
    return table.measurements(block.columns, table.text(0))[0].values


def _as_detected_betas(table: Table, blocks: list[Block]) -> tuple[Table, list[Block]]:
    """Put the betas first, computed if the file has only signals, with gaps where a probe was not detected."""

    def find(pattern: str) -> Block | None:
        return next(
            (each for each in blocks if each.columns and re.fullmatch(pattern, names.key(each.quantity.name))), None
        )

    betas, notes = find("(avg)?beta(value)?") or find("plain"), []
    methylated, unmethylated = find("methylated.*|signalb"), find("unmethylated.*|signala")
    numbers = table.numbers
    if not betas and methylated and unmethylated and methylated.samples == unmethylated.samples:
        total = numbers[:, methylated.columns] + _checked_numbers(table, unmethylated) + _BETA_OFFSET
        numbers[:, methylated.columns] /= total
        betas = replace(methylated, quantity=Quantity("beta"))
        blocks = [block for block in blocks if block not in (methylated, unmethylated)]
        notes.append(f"The betas are computed as methylated / (methylated + unmethylated + {_BETA_OFFSET}).")
    if not betas:
        return table, blocks
    p_values = find(".*(pval|detp|detection).*")
    if p_values and len(p_values.columns) == len(betas.columns):
        same_order = set(p_values.samples) != set(betas.samples)
        places = range(len(betas.samples)) if same_order else map(p_values.samples.index, betas.samples)
        failed = numbers[:, [p_values.columns[place] for place in places]] > _FAILED_DETECTION
        # Some software writes one minus the p-value.
        if 0 < failed.mean() < 0.5:
            numbers[:, betas.columns] = np.where(failed, np.nan, numbers[:, betas.columns])
            notes.append(f"Read as missing: {failed.sum():,} values whose detection p is above {_FAILED_DETECTION}.")
    others = [block for block in blocks if block is not betas]
    betas = replace(betas, quantity=Quantity("beta") if betas.quantity == NO_AFFIX else betas.quantity, is_usual=True)
    return replace(table, notes=(*table.notes, *notes)), [betas, *others]


METHYLATION = Vendor(
    format="methylation",
    name="Illumina",
    columns=(".*(pval(ue)?|detp|detectionp|avgbeta|methylatedsignal)\\d*",),
    mentions=r"cg\d{8}(_\w+)?",
    layout="columns",
    feature_ids=("ID_REF", "TargetID", "IlmnID", "Probe_ID"),
    adjust=_as_detected_betas,
)

VENDORS = (
    QPCR_IN_SECTIONS,
    QPCR_BIOMARK,
    QPCR_BIO_RAD,
    QPCR_LIGHTCYCLER,
    QPCR,
    QPCR_CP,
    NANOSTRING,
    NANOSTRING_TRIMMED,
    FEATURECOUNTS,
    STAR,
    METAPHLAN,
    METAPHLAN_GTDB,
    KRAKEN,
    HUMANN,
    MOTHUR,
    QIIME,
    QIIME_BAR_PLOT,
    METHYLATION,
)
