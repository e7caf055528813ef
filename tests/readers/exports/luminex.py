"""The exports of Luminex readers."""

import numpy as np
from readers.exports.study import AREAS, COUNTS, GENES, SAMPLES, Export, block, side_by_side


def luminex():
    wells = {
        "Location": [f"{well}(1,A{well})" for well in range(1, 19)],
        "Sample": [*SAMPLES * 2, "Background0", "Standard1"],
    }
    rows = [["Program", "xPONENT"], ["Batch", "plate 1"], [], ["Results"]]
    for name, values in (("Median", np.vstack([COUNTS + 1, COUNTS - 1])), ("Count", np.full((16, 12), 50))):
        rows += [["DataType:", name], *side_by_side(wells, block("{}", values.T, GENES), {"Total Events": 600}), []]
    return Export([*rows, ["-- CRC --"], ["CRC32: 1A2B"]], "luminex", "linear", GENES, COUNTS)


def intelliflex():
    about = {
        "INSTRUMENT TYPE": "INTELLIFLEX",
        "SERIAL NUMBER": "IF1",
        "PLATE NAME": "P1",
        "WELL LOCATION": [f"A{n}" for n in range(9)],
        "SAMPLE ID": [*SAMPLES, "Standard1"],
        "TOTAL EVENTS": 600,
    }
    blocks = (
        block("{} MEDIAN", AREAS.T, GENES),
        block("{} COUNT", COUNTS.T, GENES),
        block("{} NET MEDIAN", AREAS.T - 1, GENES),
        block("{} AVERAGE MFI", AREAS.T + 1, GENES),
    )
    return Export(side_by_side(about, *blocks), "luminex", "linear", GENES, AREAS)


def bioplex():
    wells = {
        "Type": [*(f"X{n}" for n in range(1, 9)), "B", "S1", "C1"],
        "Well": [f"A{n},B{n}" for n in range(11)],
        "Description": [*SAMPLES, "", "", ""],
    }
    values = COUNTS.astype(object)
    values[0, 0] = f"*{values[0, 0]}"
    values[1, 1] = "***"
    header, *rows = side_by_side(wells, block("{}", values.T, GENES))
    top = [
        ["File Name: C:\\plate1.rbx"],
        ["Acquisition Date: 01-Jan-2024, 10:00 AM"],
        ["Reader Serial Number: LX1"],
        ["Plate ID: "],
        ["RP1 PMT (Volts): 600"],
        [],
    ]
    names = ["", "", "", *(f"{gene} ({12 + j})" for j, gene in enumerate(GENES))]
    footer = [
        [],
        ["*** = Value not available; --- = Designated as an outlier"],
        ["*Value = Value extrapolated beyond standard range"],
        ["OOR = Out of Range; OOR> = Out of Range Above; OOR< = Out of Range Below"],
        ["Exp Conc = Expected Concentration; Obs Conc = Observed Concentration"],
    ]
    return Export(
        [*top, names, [*header[:3], *["Obs Conc"] * 12], *rows, *footer],
        "luminex",
        "linear",
        GENES,
        np.where(values == "***", np.nan, COUNTS),
    )
