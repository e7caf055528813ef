"""The tutorial's study. It is simulated on the spot, so it needs no download and holds nobody's values."""

from pathlib import Path

import numpy as np
import pandas as pd

from panelwise.fetching.downloads import Downloads
from panelwise.fetching.folder import Contents

_CENTRES = {"North": 0.5, "South": 0.4, "West": 0.55}  # each with its share of cases
_PATIENTS_PER_CENTRE = 70
_N_PROTEINS = 300
# How much higher each protein is in the disease, in standard deviations.
_MARKERS = {"YWHAG": 1.4, "MAPT": 1.1, "SMOC1": 1.0, "NPTX2": -0.9, "CHI3L1": 0.7, "NEFL": 0.6, "VGF": -0.5}
_HIGHER_IN_WOMEN = {"PZP": 5.0, "LEP": 3.0, "KLK3": -5.0}
_NOTE = "This study is simulated. It borrows the names of real proteins, and supports no biological claim."


def write_study(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    """Spinal fluid from three memory clinics, with one failed sample and one whose sex was recorded wrongly."""
    rng = np.random.default_rng(0)
    patients = _patients(rng)
    proteins = _proteins(patients, rng)
    proteins.loc["P017", rng.random(proteins.shape[1]) < 0.9] = np.nan
    patients.loc["P102", "sex"] = "M" if patients.loc["P102", "sex"] == "F" else "F"
    proteins.to_csv(folder / "proteins.csv", float_format="%.4g")
    patients.to_csv(folder / "patients.csv")
    return Contents(["proteins.csv"], ["patients.csv"], notes=[_NOTE], scale="linear")


def _patients(rng: np.random.Generator) -> pd.DataFrame:
    centres = np.repeat(list(_CENTRES), _PATIENTS_PER_CENTRE)
    is_case = rng.random(len(centres)) < [_CENTRES[centre] for centre in centres]
    columns = {
        "diagnosis": np.where(is_case, "AD", "control"),
        "centre": centres,
        "age": rng.normal(68 + 3 * is_case, 7).astype(int),
        "sex": rng.choice(["F", "M"], len(centres)),
    }
    return pd.DataFrame(columns, pd.Index([f"P{number + 1:03}" for number in range(len(centres))], name="sample_id"))


def _proteins(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    names = [*_MARKERS, *_HIGHER_IN_WOMEN, "YWHAZ"]
    names += [f"PROT{number + 1:03}" for number in range(_N_PROTEINS - len(names))]
    spreads = pd.DataFrame(rng.normal(size=(len(patients), len(names))), patients.index, names)
    for effects, has in ((_MARKERS, patients["diagnosis"] == "AD"), (_HIGHER_IN_WOMEN, patients["sex"] == "F")):
        spreads[list(effects)] += np.outer(has, list(effects.values()))
    spreads += rng.normal(0, 0.25, (len(_CENTRES), len(names)))[pd.factorize(patients["centre"])[0]]
    spreads["YWHAZ"] = spreads["YWHAG"] + 0.35 * spreads["YWHAZ"]  # a stand-in
    return 2 ** (rng.uniform(4, 12, len(names)) + 0.5 * spreads)
