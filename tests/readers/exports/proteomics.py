"""The exports of search engines for proteins."""

import numpy as np
from readers.exports.study import (
    AREAS,
    BETAS,
    COUNTS,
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
)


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


def fragpipe_before_version_17():
    about = {"Protein Group": NUMBERS, "SubGroup": "a", "Protein": PROTEINS, "Protein ID": PROTEINS, "Entry Name": "X"}
    about |= {"Protein Length": LENGTHS, "Summarized Total Spectral Count": COUNTS[0]}
    blocks = block("{} Total Spectral Count", COUNTS), block("{} Total Intensity", 2 * AREAS)
    return Export(
        side_by_side(about, *blocks, block("{} Razor Intensity", AREAS)), "fragpipe", "linear", PROTEINS, AREAS
    )


def fragpipe_sites():
    sites = [f"P10000_S{site}" for site in LENGTHS]
    about = {"Index": sites, "Gene": "TP53", "Protein ID": "P10000", "Best Localization Probability": BETAS[0]}
    blocks = block("{} Localization Probability", BETAS), block("{} Intensity", 2 * AREAS)
    return Export(side_by_side(about, *blocks, block("{} MaxLFQ Intensity", AREAS)), "fragpipe", "linear", sites, AREAS)


def fragpipe_trimmed():
    blocks = block("{}.Intensity", 2 * AREAS), block("{}.MaxLFQ.Intensity", AREAS)
    return Export(side_by_side({"Protein.ID": PROTEINS, "Gene": GENES}, *blocks), "fragpipe", "linear", PROTEINS, AREAS)


def fragpipe_channels():
    about = {"Protein": PROTEINS, "Protein ID": PROTEINS, "Entry Name": "X", "Length": LENGTHS}
    about |= {
        "Total Spectral Count": COUNTS[0],
        "Razor Spectral Count": COUNTS[1],
        "Total Intensity": AREAS[0],
        "Razor Intensity": AREAS[0],
    }
    rows = side_by_side(about, {"Indistinguishable Proteins": ""}, block("{}", AREAS))
    return Export(rows, "fragpipe", "linear", PROTEINS, AREAS)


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


def spectronaut_pivot_through_r():
    rows = side_by_side({"PG.ProteinAccessions": PROTEINS}, block("X.{n}..{}.htrms.PG.Quantity", AREAS))
    return Export(rows, "spectronaut", "linear", PROTEINS, AREAS)


def spectronaut_peptide_pivot():
    precursors = [f"_A{gene}K_.2" for gene in GENES]
    about = {"PG.ProteinGroups": "P10000", "EG.PrecursorId": precursors}
    blocks = block("[{n}] {}.raw.EG.Qvalue", P_VALUES), block("[{n}] {}.raw.EG.TotalQuantity (Settings)", AREAS)
    return Export(side_by_side(about, *blocks), "spectronaut", "linear", precursors, AREAS)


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


def discoverer_renamed():
    engines = {f"# Peptides (by Search Engine): A{node} Sequest HT": COUNTS[node] for node in range(8)}
    rows = _discoverer({"Sum PEP Score": MASSES}, engines, block("Abundances_{}", AREAS))
    return Export(rows, "proteome_discoverer", "linear", PROTEINS, AREAS)


def discoverer_grouped():
    rows = _discoverer(
        block("Abundances (Grouped): {}", AREAS),
        block("Abundances (Grouped) CV [%]: {}", LOGS),
        block("Abundances (Grouped) Count: {}", COUNTS),
    )
    return Export(rows, "proteome_discoverer", "linear", PROTEINS, AREAS)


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


def perseus():
    header, *rows = side_by_side(
        block("LFQ intensity {}", LOGS),
        {"Reverse": "", "Peptides": LENGTHS, "Protein IDs": PROTEINS, "Gene names": GENES},
    )
    types = ["#!{Type}E", *"EEEEEEECNTT"]
    groups = ["#!{C:Group}case", *GROUPS[1:], "", "", "", ""]
    return Export([header, types, groups, *rows], "maxquant", None, PROTEINS, LOGS)
