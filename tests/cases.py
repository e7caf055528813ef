"""Small inputs and quick runs that many tests share."""

import numpy as np
import pandas as pd
from simulate import World

import panelwise as pw
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Preparation
from panelwise.study.question import build_study

QUICK = {"jobs": 1, "quiet": True, "repeats": 1, "permutations": 0, "max_features": 5}
SMALL = World(n=60, p=80, markers=3, effect=1.6)


def quick(X, samples, **options):
    return pw.discover(X, samples=samples, **{"target": "y"} | QUICK | options)


def study_of(X, samples, **asked):
    return build_study(pw.read(X, samples=samples), QuestionOptions(**{"target": "y"} | asked), Preparation(), 0)


def run(world, seed=0, **options):
    return quick(*world.draw(seed), **world.question() | options)


def cohort_files(shared, name):
    folder = shared / "data" / "cohorts" / name
    return folder / "features.csv.gz", folder / "samples.csv"


def read_cohort(shared, name, **options):
    features, samples = cohort_files(shared, name)
    return pw.read(features, samples=samples, **options)


def awkward_problem(kind, seed):
    """Features and a 0/1 label of the kinds that break selectors."""
    rng = np.random.default_rng(seed)
    n, p = {"tall": (120, 15), "wide": (40, 600)}.get(kind, (60, 50))
    X = rng.normal(size=(n, p)) * rng.uniform(0.5, 3, p) + rng.normal(size=(n, 1))
    y = (X[:, 1] - X[:, 4] + rng.normal(size=n) > 0).astype(float)
    if kind == "binary":
        X = 1.0 * (X > 0.5)
    if kind == "copies":
        X[:, 7], X[:, 0], X[:, 9] = X[:, 1], 0.1, 2.0
    return X, y


def write_tidy(folder, X, samples, name="data.csv"):
    pd.concat([samples, X], axis=1).to_csv(folder / name, index_label="sample_id")
    return folder / name


KINDS = ["tall", "wide", "binary", "copies"]
