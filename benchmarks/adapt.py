"""A panel from one cohort, taken to each other cohort of its family: as it is, and adapted in each way.

    python benchmarks/adapt.py [FAMILY...] [--samples N]

Each figure is the mean over families of the mean over pairs. A sample without a call counts as half right, and its
score as the median. The bounds of the markers were chosen on `TUNED_ON`. With --samples, that many random samples (or
controls) set the levels, and the others are scored.
"""

import argparse
from itertools import permutations

import numpy as np
import pandas as pd
from cohorts import families
from sklearn.metrics import roc_auc_score

import panelwise as pw

TUNED_ON = ("alzheimer_csf", "crc_metagenome", "lung_plasma_gcms")
QUICK = {"repeats": 1, "permutations": 0, "jobs": 1}


def labelled(cohort):
    X, codes, _ = cohort.load()
    X.index = X.index.astype(str)
    return X, pd.Series(np.array(["case", "control"])[codes], X.index, name="label")


def judged(predictions, labels):
    predictions = predictions.set_index("sample_id").reindex(labels.index)  # `adapt` leaves out failed samples
    is_case, calls = labels.to_numpy() == "case", predictions["prediction"].to_numpy()
    right = np.where(pd.isna(calls), 0.5, calls == labels.to_numpy())
    scores = predictions["probability"]
    return {
        "AUC": roc_auc_score(is_case, scores.fillna(scores.median())),
        "balanced accuracy": (right[is_case].mean() + right[~is_case].mean()) / 2,
        "uncalled": pd.isna(calls).mean(),
    }


def adaptations(run, X, labels, count):
    """For each way: its name, its predictions and their labels."""
    shuffled = labels.sample(frac=1, random_state=0)
    yield "as it is", run.predict(X, allow_scale_shift=True, allow_missing_markers=True), labels
    for way, pool in (("prevalence", shuffled), ("controls", shuffled[shuffled == "control"]), ("target", shuffled)):
        used = pool.index[: count and min(count, 2 * len(pool) // 3)] if count else labels.index
        known = {"prevalence": (labels == "case").mean(), "controls": "label=control", "target": "label"}[way]
        scored = labels.drop(used) if count else labels
        try:
            adapted = pw.adapt(run, X.loc[used], samples=labels[used].to_frame(), groups="none", **{way: known})
            predictions = adapted.predictions if way == "target" and not count else adapted.predict(X.loc[scored.index])
        except pw.InputError as error:
            print(f"  refused with {way}: {error}")
            predictions = pd.DataFrame({"sample_id": scored.index, "prediction": None, "probability": 0.5})
        yield way, predictions, scored


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--samples", type=int)
    asked = parser.parse_args()
    rows = []
    for family, cohorts in families().items():
        if asked.families and family not in asked.families:
            continue
        tables = [labelled(cohort) for cohort in cohorts]
        runs = [pw.discover(X, labels, positive="case", **QUICK) for X, labels in tables]
        for home, away in permutations(range(len(cohorts)), 2):
            about = {"family": family + " (tuned on)" * (family in TUNED_ON), "markers": len(runs[home].panel)}
            for way, predictions, labels in adaptations(runs[home], *tables[away], asked.samples):
                rows.append(about | {"way": way} | judged(predictions, labels))
    by_family = pd.DataFrame(rows).groupby(["way", "family"], sort=False).mean()
    print(by_family.sort_index().round(3).to_string(), by_family.groupby("way", sort=False).mean().round(3), sep="\n\n")


if __name__ == "__main__":
    main()
