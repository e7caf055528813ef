"""The exports of metabolomics programs and services."""

import numpy as np
from readers.exports.study import (
    AREAS,
    BETAS,
    COMPOUNDS,
    COUNTS,
    GROUPS,
    LENGTHS,
    LOGS,
    MASSES,
    NUMBERS,
    P_VALUES,
    SAMPLES,
    TIMES,
    Export,
    block,
    side_by_side,
    with_top_edge,
)

LIPIDS = [
    "Total-C",
    "LDL-C",
    "ApoB",
    "GlycA",
    "XXL-VLDL-P",
    "XXL-VLDL-L",
    "XL-VLDL-P",
    "S-HDL-P",
    "Ala",
    "Gln",
    "Lactate",
    "Pyruvate",
]


def mzmine():
    about = {"row ID": NUMBERS, "row m/z": MASSES, "row retention time": TIMES, "row CCS": ""}
    rows = side_by_side(about, {"Blank_1.mzML Peak area": AREAS[0]}, block("{}.mzML Peak area", AREAS), {"": ""})
    return Export(rows, "mzmine", "linear", NUMBERS, AREAS)


def mzmine_full():
    about = {"id": NUMBERS, "area": AREAS.max(axis=0), "rt": TIMES, "mz": MASSES, "mz_range:min": MASSES}
    blocks = [block(f"datafile:{{}}.mzML:{name}", cells) for name, cells in (("height", COUNTS), ("area", AREAS))]
    return Export(side_by_side(about, *blocks, block("datafile:{}.mzML:rt", LOGS)), "mzmine", "linear", NUMBERS, AREAS)


def mzmine_2():
    about = {"row ID": NUMBERS, "row m/z": MASSES, "row retention time": TIMES, "row number of detected peaks": 8}
    blocks = (
        block("{}.mzXML Peak status", ["DETECTED"] * 8),
        block("{}.mzXML Peak m/z", LOGS),
        block("{}.mzXML Peak height", COUNTS),
    )
    return Export(side_by_side(about, *blocks, block("{}.mzXML Peak area", AREAS)), "mzmine", "linear", NUMBERS, AREAS)


def mzmine_filtered():
    about = {"row ID": NUMBERS, "row m/z": MASSES, "row retention time": TIMES}
    return Export(side_by_side(about, block("{}.mzML filtered Peak area", AREAS)), "mzmine", "linear", NUMBERS, AREAS)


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


def msdial_without_edge():
    about = {"Alignment ID": NUMBERS, "Average Rt(min)": TIMES, "Average Mz": MASSES, "Metabolite name": COMPOUNDS}
    about |= {"Fill %": BETAS[0], "Dot product": LENGTHS, "S/N average": AREAS[0] * 1.1}
    return Export(side_by_side(about, {"Blank_1": AREAS[0]}, block("{}", AREAS)), "msdial", "linear", NUMBERS, AREAS)


def msdial_untyped():
    about = {
        "Alignment ID": NUMBERS,
        "Average Rt(min)": TIMES,
        "Average RI": LENGTHS,
        "Quant mass": MASSES,
        "EI spectrum": "71:10",
    }
    rows = side_by_side(about, block("{}", AREAS), {"Blank_01": 5, "QC_01": AREAS[0]}, {"1": AREAS[0]}, {"1": AREAS[1]})
    edge = {
        "Class": [1] * 10 + ["NA"] * 2,
        "File type": ["Sample"] * 10 + ["NA"] * 2,
        "Injection order": [*range(1, 11), "NA", "NA"],
        "Batch ID": [1] * 10 + ["Average", "Stdev"],
    }
    return Export(with_top_edge(rows, 5, edge), "msdial", "linear", NUMBERS, AREAS)


def msdial_3():
    about = {"Alignment ID": NUMBERS, "Average Rt(min)": TIMES, "Average Mz": MASSES, "MS/MS spectrum": "71:10"}
    rows = side_by_side(about, block("{}", AREAS), {"X1": 5})
    edge = {"Class": [*GROUPS, "b"], "Type": ["Sample"] * 8 + ["Blank"], "Injection order": range(1, 10)}
    return Export(with_top_edge(rows, 4, edge), "msdial", "linear", NUMBERS, AREAS)


def xcms():
    peaks = [f"M{mass:.0f}T{60 * time:.0f}" for mass, time in zip(MASSES, TIMES, strict=True)]
    about = {"name": peaks, "fold": TIMES, "pvalue": P_VALUES[0]}
    about |= dict.fromkeys(("mzmed", "mzmin", "mzmax"), MASSES) | dict.fromkeys(("rtmed", "rtmin", "rtmax"), TIMES)
    rows = side_by_side(
        about, {"npeaks": 7, "KO": 4, "WT": 3}, block("{}", AREAS), {"isotopes": "", "pcgroup": LENGTHS}
    )
    return Export(rows, "xcms", "linear", peaks, AREAS)


def xcms_peak_table():
    about = (
        {"": range(1, 13)}
        | dict.fromkeys(("mz", "mzmin", "mzmax"), MASSES)
        | dict.fromkeys(("rt", "rtmin", "rtmax"), TIMES)
    )
    return Export(
        side_by_side(about, {"npeaks": 7, "mzML": 7}, block("{}", AREAS)),
        "xcms",
        "linear",
        [str(n) for n in range(1, 13)],
        AREAS,
    )


def xcms_no_names():
    about = dict.fromkeys(("mz", "mzmin", "mzmax"), MASSES) | dict.fromkeys(("rt", "rtmin", "rtmax"), TIMES)
    return Export(
        side_by_side(about, {"npeaks": 7, "mzML": 7}, block("{}", AREAS)),
        "xcms",
        "linear",
        [f"{m}@{t}" for m, t in zip(MASSES, TIMES, strict=True)],
        AREAS,
    )


def xcms_3():
    ids = [f"FT{n:03d}" for n in range(12)]
    about = (
        {"": ids}
        | dict.fromkeys(("mzmed", "mzmin", "mzmax"), MASSES)
        | dict.fromkeys(("rtmed", "rtmin", "rtmax"), TIMES)
    )
    return Export(
        side_by_side(about, {"npeaks": 7, "KO": 4, "WT": 3, "ms_level": 1}, block("{}.CDF", AREAS)),
        "xcms",
        "linear",
        ids,
        AREAS,
    )


def metabolon():
    about = {"PATHWAY SORTORDER": NUMBERS, "BIOCHEMICAL": COMPOUNDS, "SUPER PATHWAY": "Amino Acid", "COMP ID": LENGTHS}
    rows = side_by_side(about, {"MASS": MASSES, "Group   HMDB": "HMDB1"}, block("{}", AREAS))
    rows[0][6:] = GROUPS
    edge = {"SAMPLE NAME": SAMPLES, "PAIR": [1, 1, 2, 2, 3, 3, 4, 4], "RUN DAY": [1] * 8}
    return Export(with_top_edge(rows, 6, edge), "metabolon", "linear", COMPOUNDS, AREAS, annotations={"Group": GROUPS})


def metabolon_underscores():
    about = {
        "PATHWAY_SORTORDER": NUMBERS,
        "BIOCHEMICAL": COMPOUNDS,
        "SUPER_PATHWAY": "Amino Acid",
        "COMP_ID": LENGTHS,
        "RI": LENGTHS,
        "CAS": "1-2-3",
        "PUBCHEM": LENGTHS,
    }
    rows = side_by_side(about, {"Group   HMDB_ID": "HMDB1"}, block("{}", AREAS))
    rows[0][8:] = GROUPS
    edge = {
        "CLIENT_IDENTIFIER": range(101, 109),
        "PARENT_SAMPLE_ID": range(5001, 5009),
        "SAMPLE_NAME": SAMPLES,
        "SUBJECT_ID": [1, 1, 2, 2, 3, 3, 4, 4],
        "BOX": [1] * 8,
    }
    return Export(with_top_edge(rows, 8, edge), "metabolon", "linear", COMPOUNDS, AREAS, annotations={"Group": GROUPS})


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


def biocrates_with_status():
    about = {
        "Plate bar code": "1000-1",
        "Sample bar code": range(5000, 5008),
        "Sample type": "Sample",
        "Sample identification": SAMPLES,
        "Collection date": "",
        "Species": "human",
        "Material": "plasma",
        "Org. Info": "",
        "OP": "KIT2-0-5404",
        "Plate production No.": 12,
        "Well position": range(11, 19),
        "Sample volume": 10,
        "Run number": 1,
        "Injection number": 1,
        "Measurement time": "2024.01.02",
    }
    pairs = [{name: LOGS[:, j], f"{name} Status": "Valid"} for j, name in enumerate(COMPOUNDS)]
    header, *rows = side_by_side(about, *pairs)
    edge = with_top_edge(
        [],
        15,
        {
            "Class": ["Aminoacids", ""] * 12,
            "Bio ID": ["HMDB1", ""] * 12,
            "LOD (from OP) [µM]": [0.1, ""] * 12,
            "ULOQ [µM]": [100, ""] * 12,
        },
    )
    return Export([["Concentration [µM]"], header, *edge, *rows], "biocrates", "linear", COMPOUNDS, LOGS)


def biocrates_trimmed():
    about = {
        "Sample Type": ["Sample"] * 8 + ["QC Level 2"],
        "Sample Identification": [*SAMPLES, "QC2"],
        "Sample Description": GROUPS,
        "Well Position": range(11, 20),
        "Sample Volume": 10,
    }
    header, *rows = side_by_side(about, block("{}", LOGS.T, COMPOUNDS))
    edge = with_top_edge([], 5, {"Class": ["Aminoacids"] * 12, "LOD": TIMES})
    return Export([header, *edge, *rows], "biocrates", "linear", COMPOUNDS, LOGS)


def nightingale():
    values = BETAS.astype(object)
    values[0, 3] = "TAG"
    about = {"Sample id": SAMPLES, "High lactate": [0, 1] * 4, "Low glucose": 0}
    header, *rows = side_by_side(about, block("{}", values.T, COMPOUNDS))
    edge = [["", "", "", *["mmol/l"] * 12], ["success %", "", "", *[100] * 12]]
    return Export([header, *edge, *rows], "nightingale", "linear", COMPOUNDS, np.where(values == "TAG", np.nan, BETAS))


def nightingale_csv():
    values = BETAS.astype(object)
    values[0, 3] = "TAG"
    return Export(
        side_by_side({"Sample id": SAMPLES}, block("{}", values.T, LIPIDS)),
        "nightingale",
        "linear",
        LIPIDS,
        np.where(values == "TAG", np.nan, BETAS),
    )


def nightingale_results_sheet():
    header, *rows = side_by_side({"": "", "Sample id": SAMPLES}, block("{}", BETAS.T, LIPIDS))
    top = [
        ["", "", "Project 1"],
        ["", "", "Quantified metabolic biomarkers"],
        [],
        ["", "", *[f"Long name of {n}" for n in LIPIDS]],
    ]
    edge = with_top_edge(
        [],
        2,
        {"Unit": ["mmol/l"] * 12, "Success %": [1] * 12, "Group": ["Cholesterol"] + [""] * 11, "Subgroup": [""] * 12},
    )
    return Export([*top, header, *edge, *rows], "nightingale", "linear", LIPIDS, BETAS)
