"""The exports of qPCR, NanoString, sequencing and methylation arrays."""

import numpy as np
from readers.exports.study import (
    AREAS,
    BETAS,
    COUNTS,
    CYCLES,
    GENES,
    GROUPS,
    LENGTHS,
    LOGS,
    NUMBERS,
    P_VALUES,
    PROBES,
    SAMPLES,
    Export,
    block,
    long_rows,
    side_by_side,
)


def nanostring():
    about = {"CodeClass": ["Endogenous"] * 11 + ["Housekeeping", "Positive", "Negative"]}
    about |= {"Name": [*GENES, "POS_A(128)", "NEG_A(0)"], "Accession": "NM_1.1"}
    return Export(side_by_side(about, block("{}.RCC", COUNTS)), "nanostring", "counts", GENES, COUNTS)


def nanostring_no_accession():
    about = {
        "Name": [*GENES, "POS_A(128)", "NEG_A(0)"],
        "Code.Class": ["Endogenous"] * 11 + ["Housekeeping", "Positive", "Negative"],
    }
    return Export(side_by_side(about, block("{}", COUNTS)), "nanostring", "counts", GENES, COUNTS)


def nsolver():
    about = {"Probe Name": [*GENES, "NEG_A"], "Annotation": "", "Accession #": "NM_1.1", "NS Probe ID": "NM_1.1:5"}
    about |= {"Class Name": ["Endogenous"] * 12 + ["Negative"], "% Samples above Threshold": 100, "Avg Count": AREAS[0]}
    return Export(side_by_side(about, block("{}", AREAS)), "nanostring", "linear", GENES, AREAS)


def nsolver_with_lanes():
    about = {"Probe Name": [*GENES, "NEG_A"], "Accession #": "NM_1.1", "Class Name": ["Endogenous"] * 12 + ["Negative"]}
    header, *rows = side_by_side(about, block("{}.RCC", COUNTS))
    lanes = [["", "", "", *GROUPS], ["", "", "", *["NS_Immunology_v2"] * 8]]
    return Export([header, *lanes, *rows], "nanostring", "counts", GENES, COUNTS)


def nsolver_table():
    rows = side_by_side(
        {"a": ["Endogenous"] * 12 + ["Negative"], "b": [*GENES, "NEG_A"], "c": "NM_1.1"}, block("{}", COUNTS)
    )[1:]
    top = [
        ["File Name", "", "", *(f"{s}.RCC" for s in SAMPLES)],
        ["Description", "", "", *GROUPS],
        ["Lane Number", "", "", *range(1, 9)],
        ["Binding Density", "", "", *BETAS[:, 0]],
        ["Code Class", "Gene Name", "Accession #"],
    ]
    return Export([*top, *rows], "nanostring", "counts", GENES, COUNTS)


def rcc_collector():
    about = {"Code Class": ["Endogenous"] * 12 + ["Positive"], "Name": [*GENES, "POS_A(128)"], "Accession": "NM_1.1"}
    header, *rows = side_by_side(about, block("{}", COUNTS))
    top = [
        ["File Attributes"],
        ["File name", "", "", *(f"2024_{s}_01" for s in SAMPLES)],
        ["Sample ID", "", "", *SAMPLES],
        ["Owner"],
        [],
        ["Lane Attributes"],
        ["Lane ID", "", "", *range(1, 9)],
        ["Binding Density", "", "", *BETAS[:, 0]],
        ["Reporter Counts"],
    ]
    return Export([*top, header[:3], *rows], "nanostring", "counts", GENES, COUNTS, [f"2024_{s}_01" for s in SAMPLES])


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


def design_and_analysis():
    rows = long_rows(
        "Well|Well Position|Omit|Sample|Target|Task|Reporter|Cq|Cq Mean|Amp Status|Amp Score|Cq Confidence|Threshold",
        lambda i, j: [
            12 * i + j,
            f"A{12 * i + j}",
            "false",
            SAMPLES[i],
            GENES[j],
            "UNKNOWN",
            "FAM",
            CYCLES[i, j],
            CYCLES[i, j],
            "AMP",
            BETAS[i, j],
            BETAS[i, j],
            0.2,
        ],
    )
    return Export([*([f"# Setting {n}: 1"] for n in range(22)), *rows], "qpcr", "log", GENES, CYCLES)


def lightcycler_96():
    rows = long_rows(
        "Color|Position|Sample Name|Gene Name|Cq|Concentration|Call|Excluded|Sample Type|Cq Mean",
        lambda i, j: [
            "#FF0",
            f"A{12 * i + j}",
            SAMPLES[i],
            GENES[j],
            CYCLES[i, j],
            "-",
            "Positive",
            "Unchecked",
            "Unknown",
            CYCLES[i, j],
        ],
    )
    rows += [
        ["#FF0", "H1", "S01", "TP53", 12, "-", "Positive", "Checked", "Unknown", 12],
        ["#FF0", "H2", "neg", "TP53", "-", "-", "Negative", "Unchecked", "Negative control", "-"],
    ]
    return Export(rows, "qpcr", "log", GENES, CYCLES)


def biomark():
    rows = long_rows(
        "ID|Name|Type|rConc|Name|Type|Value|Quality|Call|Threshold",
        lambda i, j: [
            f"S{i}-A{j}",
            SAMPLES[i],
            "Unknown",
            1,
            GENES[j],
            "Test",
            CYCLES[i, j],
            BETAS[i, j],
            "Pass",
            0.02,
        ],
    )
    top = [
        ["Chip Run Info", "C:\\run.bml", "1361", "96.96"],
        ["Application Version", "4.1.3"],
        ["Export Type", "Table Results"],
        [],
        ["Experiment Information"] * 6 + ["EvaGreen"] * 4,
        ["Chamber", "Sample", "Sample", "Sample", "EvaGreen", "EvaGreen", "Ct", "Ct", "Ct", "Ct"],
    ]
    return Export([*top, *rows], "qpcr", "log", GENES, CYCLES)


def star():
    tallies = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    rows = side_by_side({"gene": [*tallies, *GENES]}, block("{}", np.hstack([COUNTS[:, :4], COUNTS])))
    return Export(rows, "star", "counts", GENES, COUNTS)


def star_by_file_names():
    tallies = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    counts = np.hstack([COUNTS[:, :4], COUNTS])
    return Export(
        side_by_side({"": [*tallies, *GENES]}, block("{}_ReadsPerGene.out.tab", counts)),
        "star",
        "counts",
        GENES,
        COUNTS,
    )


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


def qiime_numbered_samples():
    ids = [f"{n:03d}" for n in range(8)]
    return Export(
        [["# Constructed from biom file"], *side_by_side({"#OTU ID": NUMBERS}, block("{}", COUNTS * 1.0, ids))],
        "qiime",
        "counts",
        NUMBERS,
        COUNTS,
        ids,
    )


def qiime_tabulated():
    hashes = [f"{n:032x}" for n in range(10**30, 10**30 + 12)]
    header, *rows = side_by_side({"id": SAMPLES}, block("{}", COUNTS.T, hashes))
    return Export([header, ["#q2:types", *["numeric"] * 12], *rows], "table", None, hashes, COUNTS)


def metaphlan():
    species = [f"s__{gene}_coli" for gene in GENES]
    clades = ["UNCLASSIFIED", "k__Bacteria", "k__Bacteria|p__Bacillota"]
    clades += [f"k__Bacteria|p__Bacillota|{name}" for name in species]
    rows = side_by_side({"clade_name": clades, "NCBI_tax_id": 2}, block("{}", np.hstack([LOGS[:, :3], BETAS])))
    return Export([["#mpa_v30_CHOCOPhlAn_201901"], *rows], "metaphlan", "linear", species, BETAS)


def metaphlan_gtdb():
    species = [f"s__{gene} coli" for gene in GENES]
    clades = ["d__Bacteria", "d__Bacteria;p__Bacillota", *(f"d__Bacteria;p__Bacillota;{name}" for name in species)]
    return Export(
        [["#mpa_vJun23"], *side_by_side({"clade_name": clades}, block("{}", np.hstack([LOGS[:, :2], BETAS])))],
        "metaphlan",
        "linear",
        species,
        BETAS,
    )


def metaphlan_rows():
    species = [f"s__{gene}_coli" for gene in GENES]
    clades = ["k__Bacteria", "k__Bacteria|p__Bacillota", *(f"k__Bacteria|p__Bacillota|{name}" for name in species)]
    return Export(
        side_by_side({"sample": SAMPLES}, block("{}", np.hstack([LOGS[:, :2], BETAS]).T, clades)),
        "metaphlan",
        "linear",
        species,
        BETAS,
    )


def methylation():
    p_values = P_VALUES.copy()
    p_values[2, 5] = 0.3
    pairs = [{sample: BETAS[i], "Detection Pval": p_values[i]} for i, sample in enumerate(SAMPLES)]
    expected = np.where(p_values > 0.01, np.nan, BETAS)
    return Export(side_by_side({"ID_REF": PROBES}, *pairs), "methylation", None, PROBES, expected)


def methylation_signals():
    blocks = block("{} Unmethylated Signal", 900 - 1000 * BETAS), block("{} Methylated Signal", 1000 * BETAS)
    rows = side_by_side({"ID_REF": PROBES}, *blocks, block("{} Detection Pval", P_VALUES))
    return Export(rows, "methylation", None, PROBES, BETAS)


def methylation_through_r():
    pairs = [{sample: BETAS[i], "Detection.Pval" + f".{i}" * bool(i): P_VALUES[i]} for i, sample in enumerate(SAMPLES)]
    return Export(side_by_side({"": PROBES}, *pairs), "methylation", None, PROBES, BETAS)


def methylation_suffixed():
    pairs = [{sample: BETAS[i], f"{sample}_Detection_Pval": P_VALUES[i]} for i, sample in enumerate(SAMPLES)]
    return Export(side_by_side({"ID_REF": PROBES}, *pairs), "methylation", None, PROBES, BETAS)


def methylation_with_joined_words():
    pairs = [{sample: BETAS[i], f"{sample} detectionP": P_VALUES[i]} for i, sample in enumerate(SAMPLES)]
    return Export(side_by_side({"ID_REF": PROBES}, *pairs), "methylation", None, PROBES, BETAS)


def methylation_signal_a_b():
    blocks = block("{}.Signal_A", 900 - 1000 * BETAS), block("{}.Signal_B", 1000 * BETAS)
    return Export(
        side_by_side({"TargetID": PROBES}, *blocks, block("{}.Detection Pval", P_VALUES)),
        "methylation",
        None,
        PROBES,
        BETAS,
    )


def genomestudio():
    blocks = block("{}.AVG_Beta", BETAS), block("{}.Intensity", COUNTS), block("{}.Detection Pval", P_VALUES)
    rows = side_by_side({"Index": range(1, 13), "TargetID": PROBES}, *blocks, {"MAPINFO": LENGTHS})
    return Export(rows, "methylation", None, PROBES, BETAS)


def genomestudio_report():
    export = genomestudio()
    export.rows[:0] = [
        ["[Header]"],
        ["GSGX Version", "1.9.0"],
        ["Normalization", "none"],
        ["[Sample Methylation Profile]"],
    ]
    return export
