"""Does `discover` keep its promises? Bias, coverage, false signals and power, by simulation.

python benchmarks/calibration.py [DRAWS] [JOBS] [FIRST SEED]
"""

import sys

import pandas as pd
from joblib import Parallel, delayed
from simulate import World, concordance_index
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score

import panelwise as pw

SETTINGS = {
    "noise": World(effect=0),
    "weak signal": World(effect=0.7),
    "strong signal": World(effect=1.3),
    "correlated features": World(effect=0.9, correlation=0.6),
    "1:5 imbalance": World(n=120, effect=1.0, prevalence=1 / 6),
    "3 samples a patient": World(n=120, effect=0.9, visits=3),
    "3 samples a patient, noise": World(n=120, effect=0, visits=3),
    "a covariate drives the label": World(effect=0, confounded=True),
    "undeclared repeats": World(n=120, effect=0.9, visits=3, declared=False),
    "undeclared repeats, noise": World(n=120, effect=0, visits=3, declared=False),
    "a confounded batch": World(effect=1.0, plate_tie=0.8),
    "a confounded batch, noise": World(effect=0, plate_tie=0.8),
    "unequal depth": World(effect=1.0, measured_as="counts", depth_tie=3),
    "unequal depth, noise": World(effect=0, measured_as="counts", depth_tie=3),
    "non-detects": World(effect=1.0, measured_as="intensities"),
    "non-detects and unequal loading, noise": World(effect=0, measured_as="intensities", depth_tie=2),
    "1:20 imbalance": World(n=168, effect=1.3, prevalence=1 / 21),
    "1:20 imbalance, noise": World(n=168, effect=0, prevalence=1 / 21),
    "three classes": World(n=90, task="multiclass", markers=6, effect=1.3),
    "three classes, noise": World(n=90, task="multiclass", effect=0),
    "regression": World(task="regression", effect=0.5),
    "survival": World(task="survival", effect=0.7),
}


def true_performance(result, world, seed):
    """The shipped panel's metric on 3,000 new samples."""
    X, samples = world.fair.draw([seed, 1], 3000)
    needed = result.panel + result.summary["references"]
    predicted = result.predict(X[needed], samples=samples[["age"]], allow_scale_shift=True)
    is_called = predicted["prediction"].notna().to_numpy()
    samples, predicted = samples[is_called], predicted[is_called]
    if world.task == "binary":
        return roc_auc_score(samples["y"], predicted["probability"])
    if world.task == "survival":
        return concordance_index(samples["y"], samples["status"], predicted["prediction"])
    if world.task == "multiclass":
        return balanced_accuracy_score(samples["y"].astype(str), predicted["prediction"])
    return r2_score(samples["y"], predicted["prediction"])


def trial(world, seed, **options):
    X, samples = world.draw(seed)
    result = pw.discover(X, samples=samples, seed=seed, jobs=1, quiet=True, **world.question() | options)
    found = {"signal": result.signal, "above chance": result.estimate.low > result.summary["chance"]}
    return {"truth": true_performance(result, world, seed)} | found | dict(result.estimate)


def summarise(trials):
    table = pd.DataFrame(trials)
    return {
        "truth": table["truth"].mean(),
        "bias": (table["value"] - table["truth"]).mean(),
        "coverage": table["truth"].between(table["low"], table["high"]).mean(),
        "width": (table["high"] - table["low"]).mean(),
        "called signal": table["signal"].mean(),
        "above chance": table["above chance"].mean(),
    }


def main(draws=200, jobs=-1, first_seed=70_000):
    for name, world in SETTINGS.items():
        seeds = range(first_seed, first_seed + draws)
        figures = summarise(Parallel(jobs)(delayed(trial)(world, seed) for seed in seeds))
        print(f"{name:40}", *(f"{key} {value:.3f}" for key, value in figures.items()), sep="  ", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
