"""Does a threshold achieve what it was set for, and do the intervals hold the truth? By simulation.

python benchmarks/operating_point.py [DRAWS] [JOBS] [FIRST SEED]
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from simulate import World

import panelwise as pw

REQUIRED, PREVALENCE = 0.9, 0.05
SETTINGS = {
    "weak signal": World(p=200, effect=0.7),
    "strong signal": World(p=200, effect=1.3),
    "200 patients": World(n=200, p=200, effect=0.7),
    "1:5 imbalance": World(n=120, p=200, prevalence=1 / 6),
    "3 samples a patient": World(n=150, p=200, visits=3),
    "non-detects": World(p=200, measured_as="intensities"),
}


def trial(world, seed):
    """For each measure: what the run reported, and what its panel does in 4,000 new samples."""
    X, samples = world.draw(seed)
    quick = {"repeats": 1, "permutations": 0, "jobs": 1, "quiet": True, "seed": seed}
    result = pw.discover(X, samples=samples, specificity=REQUIRED, prevalence=PREVALENCE, **quick | world.question())
    new, outcomes = world.fair.draw([seed, 1], 4000)
    predicted = result.predict(new[result.panel + result.references], allow_scale_shift=True).dropna(
        subset="prediction"
    )
    is_case = outcomes["y"][predicted["sample_id"]].to_numpy() == 1
    is_called, probabilities = (predicted["prediction"] == "1").to_numpy(), predicted["probability"].to_numpy()
    found, false = is_called[is_case].mean(), is_called[~is_case].mean()
    truths = {
        "specificity": 1 - false,
        "sensitivity": found,
        "ppv": PREVALENCE * found / (PREVALENCE * found + (1 - PREVALENCE) * false) if found else np.nan,
    }
    rows = [{"measure": name, "truth": truths[name], **result.operating_point.intervals[name]} for name in truths]
    band = result.tables["roc"].iloc[20]
    truth = (probabilities[is_case] > np.quantile(probabilities[~is_case], band["specificity"])).mean()
    return [*rows, {"measure": "ROC at 80%", "truth": truth, "value": band["sensitivity"], **band[["low", "high"]]}]


def summarise(trials):
    table = pd.DataFrame([row for rows in trials for row in rows]).dropna()
    table = table.assign(coverage=table["truth"].between(table["low"], table["high"]), width=table.eval("high - low"))
    return table.groupby("measure", sort=False)[["truth", "value", "coverage", "width"]].mean()


def main(draws=100, jobs=-1, first_seed=70_000):
    for name, world in SETTINGS.items():
        trials = Parallel(jobs)(delayed(trial)(world, seed) for seed in range(first_seed, first_seed + draws))
        print(name, summarise(trials).round(3).to_string(), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
