"""The exports of programs that no description knows."""

import numpy as np
from readers.exports.study import (
    AREAS,
    BETAS,
    COMPOUNDS,
    COUNTS,
    CYCLES,
    GENES,
    GROUPS,
    LENGTHS,
    LOGS,
    MASSES,
    NUMBERS,
    P_VALUES,
    PROTEINS,
    SAMPLES,
    TIMES,
    Export,
    block,
    long_rows,
    side_by_side,
    with_top_edge,
)


def _plain(rows, features, values, scale=None, **more):
    return Export(rows, "table", scale, features, values, **more)


def numbers_before_the_samples():
    about = {"Compound": COMPOUNDS, "Exact mass": MASSES, "Kovats": LENGTHS, "Hydropathy": TIMES - 7}
    return _plain(side_by_side(about, block("{}", AREAS), {"VIP": BETAS[0]}), COMPOUNDS, AREAS)


def statistics_beside_counts():
    about = {"gene": GENES, "baseMean": COUNTS.mean(axis=0), "log2FoldChange": TIMES - 7, "lfcSE": BETAS[0]}
    rows = side_by_side(about, {"stat": TIMES, "pvalue": P_VALUES[0], "padj": P_VALUES[1]}, block("{}", COUNTS))
    return _plain(rows, GENES, COUNTS)


def annotations_that_look_like_logs():
    about = {"Accession": PROTEINS, "calc. pI": TIMES, "-10lgP": 20 + TIMES, "Avg. Mass": MASSES, "#Unique": 3}
    return _plain(side_by_side(about, block("{}", LOGS)), PROTEINS, LOGS)


def samples_named_by_words():
    people = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
    rows = side_by_side({"Protein": PROTEINS, "Sequence length": LENGTHS}, block("{}", AREAS, people))
    return _plain(rows, PROTEINS, AREAS, samples=people)


def prefixed_block():
    about = {"Accession": PROTEINS, "Coverage (%)": TIMES, "#Spec": LENGTHS}
    return _plain(side_by_side(about, block("Area {}", AREAS), block("#Spec {}", COUNTS)), PROTEINS, AREAS)


def compound_discoverer():
    about = {"Name": COMPOUNDS, "Calc. MW": MASSES, "RT [min]": TIMES, "Area (Max.)": AREAS.max(axis=0)}
    blocks = block("Area: {}.raw (F{n})", 2 * AREAS), block("Norm. Area: {}.raw (F{n})", AREAS)
    rows = side_by_side(about, *blocks, {"Group Area: case": AREAS[0], "Group Area: control": AREAS[1]})
    return _plain(rows, COMPOUNDS, AREAS, options={"quantity": "Norm. Area"})


def suffixed_blocks():
    blocks = block("{}_count", COUNTS), block("{}_FPKM", AREAS)
    rows = side_by_side({"gene_id": GENES}, *blocks, {"gene_length": LENGTHS})
    return _plain(rows, GENES, AREAS, options={"quantity": "FPKM"})


def expression_array():
    pairs = [{f"{name}.AVG_Signal": AREAS[i], f"{name}.Detection Pval": P_VALUES[i]} for i, name in enumerate(SAMPLES)]
    return _plain(side_by_side({"PROBE_ID": GENES}, *pairs), GENES, AREAS)


def two_rows_of_names():
    about = {"Compound": COMPOUNDS, "m/z": MASSES, "Anova (p)": P_VALUES[0]}
    rows = side_by_side(about, block("{}", AREAS), block("{}", 2 * AREAS))
    quantities = ["", "", "", "Normalised abundance", *[""] * 7, "Raw abundance", *[""] * 7]
    groups = ["", "", "", *["case", "", "", "", "control", "", "", ""] * 2]
    return _plain([quantities, groups, *rows], COMPOUNDS, AREAS, options={"quantity": "Normalised abundance"})


def quantities_by_feature():
    blocks = block("{} Area", AREAS.T, COMPOUNDS), block("{} RT", LOGS.T, COMPOUNDS)
    return _plain(side_by_side({"Sample": SAMPLES}, *blocks), [f"{name} Area" for name in COMPOUNDS], AREAS)


def tidy():
    rows = long_rows(
        "sample|group|age|protein|value", lambda i, j: [SAMPLES[i], GROUPS[i], 40 + i, GENES[j], LOGS[i, j]]
    )
    return _plain(rows, GENES, LOGS, annotations={"group": GROUPS, "age": list(range(40, 48))})


def tidy_with_odd_names():
    return _plain(long_rows("was|wer|wieviel", lambda i, j: [GENES[j], SAMPLES[i], LOGS[i, j]]), GENES, LOGS)


def tidy_with_numbered_patients():
    rows = long_rows("patient|analyte|unit|result", lambda i, j: [101 + i, GENES[j], "pg/ml", LOGS[i, j]])
    return _plain(rows, GENES, LOGS, samples=[str(number) for number in range(101, 109)])


def tidy_with_visits():
    rows = long_rows("subject|visit|marker|value", lambda i, j: [f"K{i // 2}", f"V{i % 2}", GENES[j], LOGS[i, j]])
    return _plain(rows, GENES, LOGS, samples=[f"K{i // 2} V{i % 2}" for i in range(8)])


def skyline():
    rows = long_rows(
        "Molecule Name|Replicate Name|Precursor Mz|Retention Time|Total Area",
        lambda i, j: [COMPOUNDS[j], SAMPLES[i], MASSES[j], round(TIMES[j] + i / 100, 2), AREAS[i, j]],
    )
    return _plain(rows, COMPOUNDS, AREAS)


def immunoassay_plate():
    rows = long_rows(
        "Plate Name|Sample|Assay|Well|Spot|Dilution|Signal|CV|Calc. Concentration|Detection Range",
        lambda i, j: ["one", SAMPLES[i], GENES[j], f"A{i}", j, 2, COUNTS[i, j], LOGS[i, j], AREAS[i, j], "In Range"],
    )
    return _plain([["Experiment Data Table"], *rows], GENES, AREAS, options={"quantity": "Calc. Concentration"})


def edges_above_samples():
    rows = side_by_side({"Metabolite": COMPOUNDS, "Pathway": "Energy", "Kovats": LENGTHS}, block("{}", AREAS))
    edge = {"Diagnosis": GROUPS, "Age": range(40, 48), "Run order": range(1, 9)}
    return _plain(with_top_edge(rows, 3, edge), COMPOUNDS, AREAS, annotations={"Diagnosis": GROUPS})


def edges_above_features():
    rows = side_by_side({"Sample ID": SAMPLES, "Group": GROUPS, "Volume": 10}, block("{}", AREAS.T, COMPOUNDS))
    edge = {"Pathway": ["Energy"] * 12, "m/z": MASSES}
    return _plain(with_top_edge(rows, 3, edge), COMPOUNDS, AREAS, annotations={"Group": GROUPS})


def limits_around_samples():
    header, *rows = side_by_side({"Sample": SAMPLES}, block("{}", AREAS.T, GENES))
    return _plain([header, ["Unit", *["pg/ml"] * 12], ["LLOQ", *TIMES], *rows, ["ULOQ", *AREAS[0]]], GENES, AREAS)


def cycles_by_feature():
    return Export(
        side_by_side({"Sample": SAMPLES, "Group": GROUPS}, block("Ct {}", CYCLES.T, GENES)),
        "table",
        "log",
        [f"Ct {g}" for g in GENES],
        CYCLES,
    )


def cycles_by_sample():
    return Export(side_by_side({"Target": GENES}, block("{} Ct", CYCLES)), "table", "log", GENES, CYCLES)


def cycles_with_undetermined():
    letters = list("ABCDEFGH")
    cycles = CYCLES.astype(object)
    cycles[0, 0] = "Undetermined"
    rows = side_by_side({"Target Name": GENES}, block("{}", cycles, letters))
    return Export(rows, "table", "log", GENES, np.where(cycles == "Undetermined", np.nan, CYCLES), letters)


def tidy_cycles():
    rows = long_rows("Patient|miRNA|Ct", lambda i, j: [SAMPLES[i], GENES[j], CYCLES[i, j]])
    return Export(rows, "table", "log", GENES, CYCLES)


def cycles_in_triplicate():
    rows = long_rows(
        "Sample|Gene|Ct1|Ct2|Ct3",
        lambda i, j: [SAMPLES[i], GENES[j], CYCLES[i, j] - 0.25, CYCLES[i, j], CYCLES[i, j] + 0.25],
    )
    return Export(rows, "table", "log", GENES, CYCLES)


def el_maven():
    about = {
        "label": "",
        "metaGroupId": NUMBERS,
        "groupId": NUMBERS,
        "goodPeakCount": 8,
        "medMz": MASSES,
        "medRt": TIMES,
        "maxQuality": BETAS[0],
        "isotopeLabel": "C12 PARENT",
        "compound": COMPOUNDS,
        "compoundId": COMPOUNDS,
        "formula": "C3H7",
        "expectedRtDiff": BETAS[1],
        "ppmDiff": TIMES,
        "parent": MASSES,
    }
    return _plain(side_by_side(about, block("{}", AREAS)), COMPOUNDS, AREAS)


def msstats():
    rows = long_rows(
        "RUN|Protein|LogIntensities|originalRUN|GROUP|SUBJECT|TotalGroupMeasurements|NumMeasuredFeature|MissingPercentage",
        lambda i, j: [i + 1, PROTEINS[j], LOGS[i, j], SAMPLES[i], GROUPS[i], i + 1, 10 + j, (i * j) % 7, BETAS[i, j]],
    )
    return _plain(rows, PROTEINS, LOGS, samples=[str(n) for n in range(1, 9)])


def limma_table():
    about = {"gene": GENES, "logFC": TIMES, "AveExpr": LOGS[0], "t": TIMES - 7, "P.Value": BETAS[0], "B": TIMES - 4}
    return _plain(side_by_side(about, block("{}", LOGS)), GENES, LOGS)


def classes_of_features():
    return _plain(
        side_by_side({"Name": COMPOUNDS, "Class": ["acid", "base"] * 6}, block("{}", AREAS)), COMPOUNDS, AREAS
    )


def classes_of_samples():
    sensors = [f"S{number}" for number in range(1, 13)]
    people = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
    rows = side_by_side({"Name": people, "Class": GROUPS}, block("{}", BETAS.T, sensors))
    return _plain(rows, sensors, BETAS, samples=people, annotations={"Class": GROUPS})


def taxa_with_ranks():
    variants = [f"ASV{number}" for number in range(12)]
    ranks = {"Phylum": "Bacillota", "Class": ["Bacilli", "Clostridia"] * 6}
    return _plain(side_by_side({"": variants}, block("{}", COUNTS), ranks), variants, COUNTS)


def samples_in_brackets():
    about = {"LipidIon": COMPOUNDS, "Class": "PC", "CalcMz": MASSES, "BaseRt": TIMES}
    return _plain(side_by_side(about, block("Area[{}]", AREAS), block("Rt[{}]", LOGS)), COMPOUNDS, AREAS)


def two_markers_for_each_cell_type():
    markers = [f"CD{number} {kind}" for number in (3, 4, 8, 14, 19, 56) for kind in ("count", "MFI")]
    return _plain(side_by_side({"sample": SAMPLES}, block("{}", LOGS.T, markers)), markers, LOGS)


def markers_named_like_a_vendors_columns():
    markers = ["CP", "FI", *GENES[2:]]
    about = {"sample": SAMPLES, "Assay": "v1", "Type": GROUPS, "Well": list("ABCDEFGH")}
    return _plain(side_by_side(about, block("{}", LOGS.T, markers)), markers, LOGS)
