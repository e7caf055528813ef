"""One made-up study, as each instrument or program would export it."""

from dataclasses import dataclass, field

import numpy as np

_RNG = np.random.default_rng(0)
SAMPLES = [f"S{number:02d}" for number in range(1, 9)]
GROUPS = ["case", "control"] * 4
GENES = ["TP53", "EGFR", "KRAS", "MYC", "PTEN", "IL6", "TNF", "CRP", "ALB", "APOE", "VWF", "GFAP"]
PROTEINS = [f"P{10000 + 37 * number}" for number in range(12)]
COMPOUNDS = [
    "alanine",
    "glycine",
    "serine",
    "valine",
    "leucine",
    "lactate",
    "citrate",
    "glucose",
    "taurine",
    "betaine",
    "choline",
    "urea",
]
NUMBERS = [str(3 * number + 1) for number in range(12)]
PROBES = [f"cg{1000 + 71 * number:08d}" for number in range(12)]
# Samples by features.
AREAS = (_RNG.lognormal(12, 2, 12) * _RNG.lognormal(0, 0.3, (8, 12))).round(1)
COUNTS = (AREAS / 200).round().astype(int)
LOGS = np.log2(AREAS).round(4)
CYCLES = (45 - LOGS).round(2)
BETAS = _RNG.uniform(0.05, 0.95, (8, 12)).round(4)
MASSES = _RNG.uniform(100, 900, 12).round(4)
TIMES = _RNG.uniform(0.5, 14, 12).round(2)
P_VALUES = _RNG.uniform(0, 0.005, (8, 12)).round(5)
LENGTHS = _RNG.integers(200, 3000, 12)


@dataclass
class Export:
    """The rows of a file, and its right reading under these options."""

    rows: list[list]
    format: str
    scale: str | None
    features: list[str]
    values: np.ndarray
    samples: list[str] = field(default_factory=SAMPLES.copy)
    options: dict = field(default_factory=dict)
    annotations: dict = field(default_factory=dict)


def side_by_side(*parts):
    """Rows from dicts of columns. One value stands for a whole column, and a short one is filled up with its first."""
    columns = [(name, cells) for part in parts for name, cells in part.items()]
    n_rows = max(len(cells) for _, cells in columns if np.ndim(cells))
    full = [
        [*cells, *[cells[0]] * (n_rows - len(cells))] if np.ndim(cells) else [cells] * n_rows for _, cells in columns
    ]
    return [[name for name, _ in columns], *map(list, zip(*full, strict=True))]


def block(template, values, samples=SAMPLES):
    return {template.format(name, n=place + 1): values[place] for place, name in enumerate(samples)}


def long_rows(header, row):
    """`row` gives the cells for the places of a sample and a feature."""
    return [header.split("|"), *(row(i, j) for i in range(8) for j in range(12))]


def with_top_edge(rows, n_left, edge):
    return [[*[""] * (n_left - 1), label, *cells] for label, cells in edge.items()] + rows


def fragpipe():
    accessions = [*PROTEINS, "P00761"]
    about = {
        "Protein": [*(f"sp|{protein}|X_HUMAN" for protein in PROTEINS), "contam_sp|P00761|TRYP_PIG"],
        "Protein ID": accessions,
        "Entry Name": "X_HUMAN",
        "Gene": GENES,
        "Protein Length": LENGTHS,
        "Protein Probability": 1,
        "Combined Spectral Count": COUNTS.sum(axis=0),
    }
    blocks = block("{} Spectral Count", COUNTS), block("{} Intensity", 2 * AREAS), block("{} MaxLFQ Intensity", AREAS)
    return Export(
        side_by_side(about, *blocks, {"Indistinguishable Proteins": ""}), "fragpipe", "linear", PROTEINS, AREAS
    )


def fragpipe_peptides():
    peptides = [f"AA{gene[:2]}{'LV'[place % 2] * place}K" for place, gene in enumerate(GENES)]
    about = {"Peptide Sequence": peptides, "Start": LENGTHS, "Charges": 2, "Protein ID": "P10000", "Entry Name": "X"}
    rows = side_by_side(about, block("{} Intensity", AREAS), block("{} Match Type", ["MS/MS"] * 8))
    return Export(rows, "fragpipe", "linear", peptides, AREAS)


def fragpipe_tmt():
    about = {"Index": GENES, "NumberPSM": COUNTS[0], "ProteinID": PROTEINS, "MaxPepProb": 1}
    rows = side_by_side(about, {"ReferenceIntensity": LOGS.mean(axis=0).round(3)}, block("{}", LOGS))
    return Export(rows, "fragpipe", "log", GENES, LOGS)


def fragpipe_tmt_unlogged():
    about = {"Index": GENES, "NumberPSM": COUNTS[0], "MaxPepProb": 1, "ReferenceIntensity": AREAS[0]}
    return Export(side_by_side(about, block("{}", AREAS)), "fragpipe", "linear", GENES, AREAS)


def spectronaut_by_precursor():
    header = "R.Condition|R.FileName|R.Replicate|PG.ProteinGroups|PG.Genes|PG.Quantity|EG.PrecursorId|FG.Quantity"
    first, second = (
        long_rows(
            header,
            lambda i, j, z=z: [
                GROUPS[i],
                SAMPLES[i],
                i // 2,
                PROTEINS[j],
                GENES[j],
                AREAS[i, j],
                f"_A{j}K_.{z}",
                z + i,
            ],
        )
        for z in (2, 3)
    )
    return Export(first + second[1:], "spectronaut", "linear", PROTEINS, AREAS, annotations={"R.Condition": GROUPS})


def spectronaut_pivot():
    values = AREAS.astype(object)
    values[1, 2] = "Filtered"
    about = {"PG.ProteinGroups": PROTEINS, "PG.Genes": GENES, "PG.MolecularWeight": MASSES}
    blocks = block("[{n}] {}.raw.PG.NrOfPrecursorsIdentified", COUNTS), block("[{n}] {}.raw.PG.Quantity", values)
    expected = np.where(values == "Filtered", np.nan, AREAS)
    return Export(side_by_side(about, *blocks), "spectronaut", "linear", PROTEINS, expected)


def _discoverer(*blocks):
    about = {"Checked": "False", "Master": "Master Protein", "Accession": [*PROTEINS, "P00761"], "calc. pI": TIMES}
    return side_by_side(about, {"Contaminant": ["False"] * 12 + ["True"], "# AAs": LENGTHS}, *blocks)


def discoverer():
    rows = _discoverer(
        {"Abundance Ratio: (case) / (control)": TIMES, "Abundances (Grouped): case": AREAS[0]},
        block("Abundances (Normalized): F{n}: Sample, {}", AREAS, GROUPS),
        block("Abundance: F{n}: Sample, {}", 2 * AREAS, GROUPS),
        block("Abundances Count: F{n}: Sample, {}", COUNTS, GROUPS),
        block("Found in Sample: [S{n}] F{n}: Sample, {}", ["High"] * 8, GROUPS),
    )
    files = [f"F{number}" for number in range(1, 9)]
    return Export(rows, "proteome_discoverer", "linear", PROTEINS, AREAS, files, annotations={"Factor 1": GROUPS})


def discoverer_tmt():
    channels = [f"F{plex} {channel}" for plex in (1, 2) for channel in ("126", "127N", "127C", "128N")]
    rows = _discoverer(block("Abundance {} Sample", AREAS, channels))
    plexes = {"Batch": ["F1"] * 4 + ["F2"] * 4}
    return Export(rows, "proteome_discoverer", "linear", PROTEINS, AREAS, channels, annotations=plexes)


def diann_sites():
    about = {"Protein": "P10000", "Protein.Names": "X", "Gene.Names": "TP53", "Residue": "S", "Site": LENGTHS}
    rows = side_by_side(about, {"Sequence": "AASK"}, block(r"D:\runs\{}.raw", AREAS))
    return Export(rows, "diann", "linear", [f"P10000_S{site}" for site in LENGTHS], AREAS)


def diann_renamed():
    rows = side_by_side({"Protein.Group": PROTEINS}, block("{}", AREAS))
    return Export(rows, "diann", "linear", PROTEINS, AREAS)


def maxquant_silac():
    about = {"Protein IDs": PROTEINS, "Ratio H/L": TIMES, "Ratio H/L normalized": TIMES, "Ratio H/L count": LENGTHS}
    blocks = [
        block("Ratio H/L {}", 3 * BETAS),
        block("Ratio H/L normalized {}", BETAS),
        block("Ratio H/L variability [%] {}", LOGS),
        block("Ratio H/L count {}", COUNTS),
        *(block(f"Intensity {channel}{{}}", AREAS) for channel in ("", "L ", "H ")),
    ]
    return Export(side_by_side(about, *blocks), "maxquant", "linear", PROTEINS, BETAS)


def mzmine():
    about = {"row ID": NUMBERS, "row m/z": MASSES, "row retention time": TIMES, "row CCS": ""}
    rows = side_by_side(about, {"Blank_1.mzML Peak area": AREAS[0]}, block("{}.mzML Peak area", AREAS), {"": ""})
    return Export(rows, "mzmine", "linear", NUMBERS, AREAS)


def mzmine_full():
    about = {"id": NUMBERS, "area": AREAS.max(axis=0), "rt": TIMES, "mz": MASSES, "mz_range:min": MASSES}
    blocks = [block(f"datafile:{{}}.mzML:{name}", cells) for name, cells in (("height", COUNTS), ("area", AREAS))]
    return Export(side_by_side(about, *blocks, block("datafile:{}.mzML:rt", LOGS)), "mzmine", "linear", NUMBERS, AREAS)


def msdial():
    about = {"Alignment ID": NUMBERS, "Average Rt(min)": TIMES, "Average Mz": MASSES, "Metabolite name": COMPOUNDS}
    summaries = [dict.fromkeys(GROUPS[:2], AREAS[0] / divisor) for divisor in (1, 2)]
    rows = side_by_side(about, {"MS/MS spectrum": "71.1:10"}, block("{}", AREAS), {"B1": 5}, *summaries)
    edge = {
        "Class": [*GROUPS, "solvent", *["NA"] * 4],
        "File type": [*["Sample"] * 8, "Blank", *["NA"] * 4],
        "Batch ID": [*[1] * 9, "Average", "Average", "Stdev", "Stdev"],
    }
    return Export(with_top_edge(rows, 5, edge), "msdial", "linear", NUMBERS, AREAS, annotations={"Class": GROUPS})


def xcms():
    peaks = [f"M{mass:.0f}T{60 * time:.0f}" for mass, time in zip(MASSES, TIMES, strict=True)]
    about = {"name": peaks, "fold": TIMES, "pvalue": P_VALUES[0]}
    about |= dict.fromkeys(("mzmed", "mzmin", "mzmax"), MASSES) | dict.fromkeys(("rtmed", "rtmin", "rtmax"), TIMES)
    rows = side_by_side(
        about, {"npeaks": 7, "KO": 4, "WT": 3}, block("{}", AREAS), {"isotopes": "", "pcgroup": LENGTHS}
    )
    return Export(rows, "xcms", "linear", peaks, AREAS)


def metabolon():
    about = {"PATHWAY SORTORDER": NUMBERS, "BIOCHEMICAL": COMPOUNDS, "SUPER PATHWAY": "Amino Acid", "COMP ID": LENGTHS}
    rows = side_by_side(about, {"MASS": MASSES, "Group   HMDB": "HMDB1"}, block("{}", AREAS))
    rows[0][6:] = GROUPS
    edge = {"SAMPLE NAME": SAMPLES, "PAIR": [1, 1, 2, 2, 3, 3, 4, 4], "RUN DAY": [1] * 8}
    return Export(with_top_edge(rows, 6, edge), "metabolon", "linear", COMPOUNDS, AREAS, annotations={"Group": GROUPS})


def biocrates():
    about = {
        "Plate Bar Code": "1000-1",
        "Sample Bar Code": range(5000, 5009),
        "Sample Type": ["Sample"] * 8 + ["QC Level 2"],
        "Sample Identification": [*SAMPLES, "MetaDis QC2"],
        "Well Position": range(11, 20),
        "Measurement Time": "2024.01.02",
    }
    header, *rows = side_by_side(about, block("{}", LOGS.T, COMPOUNDS))
    edge = with_top_edge([], 6, {"Class": ["Aminoacids"] * 12, "LOD (calc.) 1000/1 [µM]": TIMES})
    return Export([["Concentration [µM]"], header, *edge, *rows], "biocrates", "linear", COMPOUNDS, LOGS)


def nightingale():
    values = BETAS.astype(object)
    values[0, 3] = "TAG"
    about = {"Sample id": SAMPLES, "High lactate": [0, 1] * 4, "Low glucose": 0}
    header, *rows = side_by_side(about, block("{}", values.T, COMPOUNDS))
    edge = [["", "", "", *["mmol/l"] * 12], ["success %", "", "", *[100] * 12]]
    return Export([header, *edge, *rows], "nightingale", "linear", COMPOUNDS, np.where(values == "TAG", np.nan, BETAS))


def luminex():
    wells = {
        "Location": [f"{well}(1,A{well})" for well in range(1, 19)],
        "Sample": [*SAMPLES * 2, "Background0", "Standard1"],
    }
    rows = [["Program", "xPONENT"], ["Batch", "plate 1"], [], ["Results"]]
    for name, values in (("Median", np.vstack([COUNTS + 1, COUNTS - 1])), ("Count", np.full((16, 12), 50))):
        rows += [["DataType:", name], *side_by_side(wells, block("{}", values.T, GENES), {"Total Events": 600}), []]
    return Export([*rows, ["-- CRC --"], ["CRC32: 1A2B"]], "luminex", "linear", GENES, COUNTS)


def nanostring():
    about = {"CodeClass": ["Endogenous"] * 11 + ["Housekeeping", "Positive", "Negative"]}
    about |= {"Name": [*GENES, "POS_A(128)", "NEG_A(0)"], "Accession": "NM_1.1"}
    return Export(side_by_side(about, block("{}.RCC", COUNTS)), "nanostring", "counts", GENES, COUNTS)


def nsolver():
    about = {"Probe Name": [*GENES, "NEG_A"], "Annotation": "", "Accession #": "NM_1.1", "NS Probe ID": "NM_1.1:5"}
    about |= {"Class Name": ["Endogenous"] * 12 + ["Negative"], "% Samples above Threshold": 100, "Avg Count": AREAS[0]}
    return Export(side_by_side(about, block("{}", AREAS)), "nanostring", "linear", GENES, AREAS)


def _quantstudio_results():
    header = "Well|Omit|Sample Name|Target Name|Task|Reporter|CT|Ct Mean|Ct SD"
    first, second = (
        long_rows(
            header,
            lambda i, j, step=step: [
                *(f"W{i}{j}{step}", "false", SAMPLES[i], GENES[j], "UNKNOWN", "FAM"),
                *(round(CYCLES[i, j] + step / 4, 2), CYCLES[i, j], 0.35),
            ],
        )
        for step in (-1, 1)
    )
    controls = [["H1", "false", "", "TP53", "NTC", "FAM", "Undetermined", "", ""]]
    controls += [["H2", "true", "S01", "TP53", "UNKNOWN", "FAM", 12.5, "", ""]]
    return first + second[1:] + controls


def quantstudio():
    settings = [["Block Type", "384-Well Block"], ["Chemistry", "TAQMAN"], ["Passive Reference", "ROX"], []]
    footer = [[], ["Analysis Type", "Singleplex"], ["Endogenous Control", "ALB"]]
    return Export([*settings, *_quantstudio_results(), *footer], "qpcr", "log", GENES, CYCLES)


def quantstudio_with_sections():
    setup = long_rows("Well|Sample Name|Target Name|Task", lambda i, j: [12 * i + j, SAMPLES[i], GENES[j], "UNKNOWN"])
    curves = long_rows("Well|Cycle|Target Name|Rn", lambda i, j: [i, j, "TP53", BETAS[i, j]])
    rows = [
        ["* Block Type = 384-Well Block"],
        [],
        ["[Sample Setup]"],
        *setup,
        [],
        ["[Results]"],
        *_quantstudio_results(),
    ]
    return Export([*rows, [], ["[Amplification Data]"], *curves], "qpcr", "log", GENES, CYCLES)


def bio_rad():
    rows = long_rows(
        "|Well|Fluor|Target|Content|Sample|Biological Set Name|Cq|Cq Mean",
        lambda i, j: [
            "",
            f"{'ABCDEFGH'[i]}{j:02d}",
            "SYBR",
            GENES[j],
            "Unkn",
            SAMPLES[i],
            GROUPS[i],
            *[CYCLES[i, j]] * 2,
        ],
    )
    rows.append(["", "P01", "SYBR", "TP53", "NTC", "", "", "NaN", 0])
    return Export(rows, "qpcr", "log", GENES, CYCLES, annotations={"Biological Set Name": GROUPS})


def star():
    tallies = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    rows = side_by_side({"gene": [*tallies, *GENES]}, block("{}", np.hstack([COUNTS[:, :4], COUNTS])))
    return Export(rows, "star", "counts", GENES, COUNTS)


def featurecounts():
    about = {"Geneid": GENES, "Chr": 1, "Start": 9 * LENGTHS, "End": 10 * LENGTHS, "Strand": "+", "Length": LENGTHS}
    rows = side_by_side(about, block("bam/{}.bam", COUNTS))
    return Export(
        [["# Program:featureCounts v2.0.1; Command:featureCounts"], *rows], "featurecounts", "counts", GENES, COUNTS
    )


def qiime():
    hashes = [f"{number}e{number:02x}ab" for number in range(12)]
    rows = side_by_side(
        {"#OTU ID": hashes}, block("{}", COUNTS.astype(float)), {"taxonomy": "k__Bacteria; p__Firmicutes"}
    )
    return Export([["# Constructed from biom file"], *rows], "qiime", "counts", hashes, COUNTS)


def qiime_barplot():
    taxa = [f"d__Bacteria;p__Firmicutes;g__{gene}" for gene in GENES]
    rows = side_by_side(
        {"index": SAMPLES}, block("{}", COUNTS.T, taxa), {"body-site": GROUPS, "elevation": LENGTHS[:8]}
    )
    return Export(rows, "qiime", "counts", taxa, COUNTS, annotations={"body-site": GROUPS})


def metaphlan():
    species = [f"s__{gene}_coli" for gene in GENES]
    clades = ["UNCLASSIFIED", "k__Bacteria", "k__Bacteria|p__Bacillota"]
    clades += [f"k__Bacteria|p__Bacillota|{name}" for name in species]
    rows = side_by_side({"clade_name": clades, "NCBI_tax_id": 2}, block("{}", np.hstack([LOGS[:, :3], BETAS])))
    return Export([["#mpa_v30_CHOCOPhlAn_201901"], *rows], "metaphlan", "linear", species, BETAS)


def methylation():
    p_values = P_VALUES.copy()
    p_values[2, 5] = 0.3
    pairs = [{sample: BETAS[i], "Detection Pval": p_values[i]} for i, sample in enumerate(SAMPLES)]
    expected = np.where(p_values > 0.01, np.nan, BETAS)
    return Export(side_by_side({"ID_REF": PROBES}, *pairs), "methylation", None, PROBES, expected)


def genomestudio():
    blocks = block("{}.AVG_Beta", BETAS), block("{}.Intensity", COUNTS), block("{}.Detection Pval", P_VALUES)
    rows = side_by_side({"Index": range(1, 13), "TargetID": PROBES}, *blocks, {"MAPINFO": LENGTHS})
    return Export(rows, "methylation", None, PROBES, BETAS)


def methylation_signals():
    blocks = block("{} Unmethylated Signal", 900 - 1000 * BETAS), block("{} Methylated Signal", 1000 * BETAS)
    rows = side_by_side({"ID_REF": PROBES}, *blocks, block("{} Detection Pval", P_VALUES))
    return Export(rows, "methylation", None, PROBES, BETAS)


VENDORS = [
    *(fragpipe, fragpipe_peptides, fragpipe_tmt, fragpipe_tmt_unlogged, spectronaut_by_precursor, spectronaut_pivot),
    *(discoverer, discoverer_tmt, diann_sites, diann_renamed, maxquant_silac, mzmine, mzmine_full, msdial, xcms),
    *(metabolon, biocrates, nightingale, luminex, nanostring, nsolver, quantstudio, quantstudio_with_sections, bio_rad),
    *(star, featurecounts, qiime, qiime_barplot, metaphlan, methylation, genomestudio, methylation_signals),
]


# No description knows the programs below.


def unknown(rows, features, values, scale=None, **more):
    return Export(rows, "table", scale, features, values, **more)


def numbers_before_the_samples():
    about = {"Compound": COMPOUNDS, "Exact mass": MASSES, "Kovats": LENGTHS, "Hydropathy": TIMES - 7}
    return unknown(side_by_side(about, block("{}", AREAS), {"VIP": BETAS[0]}), COMPOUNDS, AREAS)


def statistics_beside_counts():
    about = {"gene": GENES, "baseMean": COUNTS.mean(axis=0), "log2FoldChange": TIMES - 7, "lfcSE": BETAS[0]}
    rows = side_by_side(about, {"stat": TIMES, "pvalue": P_VALUES[0], "padj": P_VALUES[1]}, block("{}", COUNTS))
    return unknown(rows, GENES, COUNTS)


def annotations_that_look_like_logs():
    about = {"Accession": PROTEINS, "calc. pI": TIMES, "-10lgP": 20 + TIMES, "Avg. Mass": MASSES, "#Unique": 3}
    return unknown(side_by_side(about, block("{}", LOGS)), PROTEINS, LOGS)


def samples_named_by_words():
    people = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
    rows = side_by_side({"Protein": PROTEINS, "Sequence length": LENGTHS}, block("{}", AREAS, people))
    return unknown(rows, PROTEINS, AREAS, samples=people)


def prefixed_block():
    about = {"Accession": PROTEINS, "Coverage (%)": TIMES, "#Spec": LENGTHS}
    return unknown(side_by_side(about, block("Area {}", AREAS), block("#Spec {}", COUNTS)), PROTEINS, AREAS)


def compound_discoverer():
    about = {"Name": COMPOUNDS, "Calc. MW": MASSES, "RT [min]": TIMES, "Area (Max.)": AREAS.max(axis=0)}
    blocks = block("Area: {}.raw (F{n})", 2 * AREAS), block("Norm. Area: {}.raw (F{n})", AREAS)
    rows = side_by_side(about, *blocks, {"Group Area: case": AREAS[0], "Group Area: control": AREAS[1]})
    return unknown(rows, COMPOUNDS, AREAS, options={"quantity": "Norm. Area"})


def suffixed_blocks():
    blocks = block("{}_count", COUNTS), block("{}_FPKM", AREAS)
    rows = side_by_side({"gene_id": GENES}, *blocks, {"gene_length": LENGTHS})
    return unknown(rows, GENES, AREAS, options={"quantity": "FPKM"})


def expression_array():
    pairs = [{f"{name}.AVG_Signal": AREAS[i], f"{name}.Detection Pval": P_VALUES[i]} for i, name in enumerate(SAMPLES)]
    return unknown(side_by_side({"PROBE_ID": GENES}, *pairs), GENES, AREAS)


def two_rows_of_names():
    about = {"Compound": COMPOUNDS, "m/z": MASSES, "Anova (p)": P_VALUES[0]}
    rows = side_by_side(about, block("{}", AREAS), block("{}", 2 * AREAS))
    quantities = ["", "", "", "Normalised abundance", *[""] * 7, "Raw abundance", *[""] * 7]
    groups = ["", "", "", *["case", "", "", "", "control", "", "", ""] * 2]
    return unknown([quantities, groups, *rows], COMPOUNDS, AREAS, options={"quantity": "Normalised abundance"})


def quantities_by_feature():
    blocks = block("{} Area", AREAS.T, COMPOUNDS), block("{} RT", LOGS.T, COMPOUNDS)
    return unknown(side_by_side({"Sample": SAMPLES}, *blocks), [f"{name} Area" for name in COMPOUNDS], AREAS)


def tidy():
    rows = long_rows(
        "sample|group|age|protein|value", lambda i, j: [SAMPLES[i], GROUPS[i], 40 + i, GENES[j], LOGS[i, j]]
    )
    return unknown(rows, GENES, LOGS, annotations={"group": GROUPS, "age": list(range(40, 48))})


def tidy_with_odd_names():
    return unknown(long_rows("was|wer|wieviel", lambda i, j: [GENES[j], SAMPLES[i], LOGS[i, j]]), GENES, LOGS)


def tidy_with_numbered_patients():
    rows = long_rows("patient|analyte|unit|result", lambda i, j: [101 + i, GENES[j], "pg/ml", LOGS[i, j]])
    return unknown(rows, GENES, LOGS, samples=[str(number) for number in range(101, 109)])


def tidy_with_visits():
    rows = long_rows("subject|visit|marker|value", lambda i, j: [f"K{i // 2}", f"V{i % 2}", GENES[j], LOGS[i, j]])
    return unknown(rows, GENES, LOGS, samples=[f"K{i // 2} V{i % 2}" for i in range(8)])


def skyline():
    rows = long_rows(
        "Molecule Name|Replicate Name|Precursor Mz|Retention Time|Total Area",
        lambda i, j: [COMPOUNDS[j], SAMPLES[i], MASSES[j], round(TIMES[j] + i / 100, 2), AREAS[i, j]],
    )
    return unknown(rows, COMPOUNDS, AREAS)


def immunoassay_plate():
    rows = long_rows(
        "Plate Name|Sample|Assay|Well|Spot|Dilution|Signal|CV|Calc. Concentration|Detection Range",
        lambda i, j: ["one", SAMPLES[i], GENES[j], f"A{i}", j, 2, COUNTS[i, j], LOGS[i, j], AREAS[i, j], "In Range"],
    )
    return unknown([["Experiment Data Table"], *rows], GENES, AREAS, options={"quantity": "Calc. Concentration"})


def edges_above_samples():
    rows = side_by_side({"Metabolite": COMPOUNDS, "Pathway": "Energy", "Kovats": LENGTHS}, block("{}", AREAS))
    edge = {"Diagnosis": GROUPS, "Age": range(40, 48), "Run order": range(1, 9)}
    return unknown(with_top_edge(rows, 3, edge), COMPOUNDS, AREAS, annotations={"Diagnosis": GROUPS})


def edges_above_features():
    rows = side_by_side({"Sample ID": SAMPLES, "Group": GROUPS, "Volume": 10}, block("{}", AREAS.T, COMPOUNDS))
    edge = {"Pathway": ["Energy"] * 12, "m/z": MASSES}
    return unknown(with_top_edge(rows, 3, edge), COMPOUNDS, AREAS, annotations={"Group": GROUPS})


def limits_around_samples():
    header, *rows = side_by_side({"Sample": SAMPLES}, block("{}", AREAS.T, GENES))
    return unknown([header, ["Unit", *["pg/ml"] * 12], ["LLOQ", *TIMES], *rows, ["ULOQ", *AREAS[0]]], GENES, AREAS)


UNKNOWN = [
    *(numbers_before_the_samples, statistics_beside_counts, annotations_that_look_like_logs, samples_named_by_words),
    *(prefixed_block, compound_discoverer, suffixed_blocks, expression_array, two_rows_of_names, quantities_by_feature),
    *(tidy, tidy_with_odd_names, tidy_with_numbered_patients, tidy_with_visits, skyline, immunoassay_plate),
    *(edges_above_samples, edges_above_features, limits_around_samples),
]
