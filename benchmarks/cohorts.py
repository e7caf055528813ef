"""The public cohorts on which panels are compared, and which of them the default method was designed on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Cohort:
    folder: str
    task: str = "binary"
    target: str = "label"
    is_set_aside: bool = False  # no choice in the method was made by looking at it

    @property
    def name(self):
        return self.folder.split("/", 1)[1]

    def load(self):
        """The features, the outcome and each sample's patient. A survival outcome is (time, event)."""
        X = pd.read_csv(DATA / self.folder / "features.csv.gz", index_col=0)
        samples = pd.read_csv(DATA / self.folder / "samples.csv", index_col=0).loc[X.index]
        if self.task == "survival":
            time = samples["days_to_death"].fillna(samples["days_to_last_contact"])
            y = pd.DataFrame({"time": time, "event": samples[self.target].map({"Deceased": 1, "Living": 0})}).dropna()
        else:
            y = samples[self.target].dropna()
        patients = samples.get("patient_id", samples.index.to_series())[y.index].to_numpy()
        return X.loc[y.index], pd.factorize(y, sort=True)[0] if self.has_classes else y.to_numpy(), patients

    @property
    def has_classes(self):
        return self.task in ("binary", "multiclass")

    def splits(self, y, patients, repeats):
        kind = GroupKFold if self.task == "regression" else StratifiedGroupKFold
        strata = y[:, 1] if self.task == "survival" else y
        folds = (kind(5, shuffle=True, random_state=seed) for seed in range(repeats))
        return [split for each in folds for split in each.split(np.zeros(len(y)), strata, patients)]


def _cohorts(names, **known):
    return [Cohort(f"cohorts/{name}", **known) for name in names.split()]


# Of each task's cohorts that 0.2.0 was not designed on, every second in alphabetical order is set aside.
COHORTS = [
    *_cohorts("alon_colon alzheimer_csf covid_olink golub_leukemia gravier_breast lung_serum_gcms ssi_cytof"),
    *_cohorts("ssi_proteomics west_breast arthritis_methylation crc_serum_lcms diabetes_metagenome"),
    *_cohorts("lung_survival_microarray"),
    *_cohorts("aml_gse2191", target="outcome"),
    *_cohorts("cptac_coad_proteome", target="Mutation_Phenotype"),
    *_cohorts("uci_glioma", target="grade"),
    *_cohorts("bladder_immunotherapy_rnaseq crohn_biopsy_16s impairment_csf_luminex", is_set_aside=True),
    *_cohorts("platelet_rnaseq covid_serum_olink", is_set_aside=True),
    *_cohorts("cptac_gbm_metabolome", target="mgmt_status", is_set_aside=True),
    *_cohorts("gastric_urine_nmr khan_srbct nakayama_sarcoma", task="multiclass"),
    *_cohorts("glioma_grade_metabolome", task="multiclass", is_set_aside=True),
    *_cohorts("labor_cytof labor_proteomics", task="regression"),
    *_cohorts("age_urine_lcms", task="regression", is_set_aside=True),
    *_cohorts("cptac_gbm_metabolome", task="survival", target="vital_status"),
]


def families():
    """For each family, the cohorts that asked its question."""
    folders = sorted(path for path in (DATA / "families").iterdir() if path.is_dir())
    return {
        folder.name: [Cohort(f"families/{folder.name}/{each.name}") for each in sorted(folder.iterdir())]
        for folder in folders
    }
