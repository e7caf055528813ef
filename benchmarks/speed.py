"""panelwise beside each peer, in one run. Needs the `bench` extra, ../shared, and R with glmnet.

python benchmarks/speed.py [published|metabolome|regression|audits|patient|lasso|mrmr|stratify ...]
"""

import io
import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from simulate import SERUM
from sklearn.linear_model import LassoCV
from threadpoolctl import threadpool_limits

import panelwise as pw

SHARED = Path(__file__).resolve().parents[2] / "shared"
GLMNET = """
suppressMessages(library(glmnet)); files <- commandArgs(TRUE)
table <- as.matrix(read.csv(files[1])); grid <- scan(files[2], quiet = TRUE)
fit <- function() cv.glmnet(table[, -(1:2)], table[, 1], lambda = grid, foldid = table[, 2], standardize = FALSE)
cat(min(replicate(5, system.time(fit())[["elapsed"]])))
"""
FIRST_CALL = """
import sys, time
from panelwise import published
start = time.perf_counter()
published(sys.argv[1], samples=sys.argv[2], target="y", audit=False, quiet=True)
print(time.perf_counter() - start)
"""


def best_of(count, work):
    """Seconds, once compiled and loaded."""
    work()
    return min(timeit.repeat(work, number=1, repeat=count))


def show(work, ours, peer, theirs):
    print(f"{work:48} {ours:8.4f} s   {peer:20} {theirs:8.3f} s   {theirs / ours:6.1f} times", flush=True)


def script(name, *arguments):
    """A baseline's output, and the time that it reports for itself, which leaves out its imports."""
    command = [sys.executable, "-W", "ignore", SHARED / "baselines" / name, *arguments]
    finished = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"PYTHONWARNINGS": "ignore"}
    )
    return finished.stdout, float(finished.stderr.split()[-2])


def cohort(name):
    return [SHARED / "data" / "cohorts" / name / file for file in ("features.csv.gz", "samples.csv")]


def beside_the_recipe(work, files, target, *flags, **options):
    """Times `published` on the files and on tables in memory, and says how many of the script's cells it has."""
    output, theirs = script("published_recipe.py", *files, "--target", target, *flags)

    def ours(inputs=files):
        return pw.published(inputs[0], samples=inputs[1], target=target, audit=False, quiet=True, **options)

    tables = [pd.read_csv(file, index_col=0) for file in files]
    show(work, best_of(3, ours), "published_recipe.py", theirs)
    show("    from DataFrames", best_of(3, lambda: ours(tables)), "published_recipe.py", theirs)
    both = pd.read_csv(io.StringIO(output)).merge(ours().sweep, on=["lasso_weight", "mrmr_weight", "k"])
    names = [name for name in ("n_features", "SVM", "LR", "KNN", "SVR", "RF") if f"{name}_x" in both]
    equal = {name: int(((both[f"{name}_x"] - both[f"{name}_y"]).abs() < 0.0011).sum()) for name in names}
    print(f"    equal cells of {len(both)}: {equal}")
    return theirs


def published(folder):
    files = folder / "features.csv", folder / "samples.csv"
    for table, file in zip(SERUM.draw(0), files, strict=True):
        table.to_csv(file, index_label="sample_id")
    theirs = beside_the_recipe("published(audit=False), 90 × 8,838", files, "y")
    first = subprocess.run([sys.executable, "-c", FIRST_CALL, *files], capture_output=True, check=True)
    show("    as a new interpreter's first call", float(first.stdout), "published_recipe.py", theirs)
    for command in ("discover", "published"):
        ours = command_seconds(command, files[0], "--samples", files[1], "--target", "y", "--out", folder / command)
        show(f"the whole {command} command, 90 × 8,838", ours, "published_recipe.py", theirs)


def metabolome(_):
    work = "published(audit=False), cptac_gbm_metabolome"
    beside_the_recipe(work, cohort("cptac_gbm_metabolome"), "sex", "--alpha", "0.01", alpha=0.01)


def regression(_):
    beside_the_recipe(
        "published(audit=False), MGMT in cptac_coad", cohort("cptac_coad_proteome"), "MGMT", "--regression"
    )


def command_seconds(*words, count=1):
    line = [sys.executable, "-m", "panelwise", *words, "--overwrite", "--quiet"]
    return best_of(count, lambda: subprocess.run(line, check=True))


def audits(folder):
    """No peer has the audit, so compare this with an earlier release."""
    for name in ("uci_glioma_gbm", "cptac_gbm_metabolome"):
        (features, samples), asked = cohort(name), ["--target", "sex", "--alpha", "0.01"]
        seconds = command_seconds("published", features, "--samples", samples, *asked, "--out", folder / name)
        print(f"{'the whole published command, ' + name:48} {seconds:8.4f} s", flush=True)


def patient(folder):
    X, samples = SERUM.draw(0)
    pw.discover(X, samples["y"], permutations=0, repeats=1, quiet=True, out=folder / "panel")
    X[:1].rename(index=lambda _: "new").to_csv(folder / "patient.csv", index_label="sample_id")
    seconds = command_seconds("predict", folder / "panel", folder / "patient.csv", "--out", folder / "scored", count=5)
    print(f"{'the predict command, one patient':48} {seconds:8.4f} s", flush=True)


def training_part():
    X, samples = SERUM.draw(0)
    return X.to_numpy()[:72].copy(order="F"), samples["y"].to_numpy()[:72]


def lasso(folder):
    X, y = training_part()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        ours, start = best_of(9, lambda: pw.LassoSelector().fit(X, y)), time.perf_counter()
        grid = LassoCV(cv=10).fit(X, y).alphas_
        show("10-fold tuned LASSO, 72 × 8,838", ours, "LassoCV", time.perf_counter() - start)
    folds = np.concatenate([np.full(len(part), fold) for fold, part in enumerate(np.array_split(y, 10), 1)])
    pd.DataFrame(np.column_stack([y, folds, X])).to_csv(folder / "table.csv", index=False)
    np.savetxt(folder / "grid.txt", grid)
    command = ["Rscript", "-e", GLMNET.replace("\n", ";").lstrip(";"), folder / "table.csv", folder / "grid.txt"]
    theirs = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    show("10-fold tuned LASSO, 72 × 8,838", ours, "R cv.glmnet", float(theirs.stdout))


def mrmr(_):
    os.environ.update(POLARS_MAX_THREADS="1", RAYON_NUM_THREADS="1")
    import mrmrs
    import polars

    X, y = training_part()
    frame, labels = polars.DataFrame(X), polars.Series(y)
    with threadpool_limits(1):
        ours = best_of(25, lambda: pw.MRMRSelector(14).fit(X, y))
        show(
            "mRMR, 14 picks, 72 × 8,838",
            ours,
            "mrmrs",
            best_of(9, lambda: mrmrs.mrmr(frame, labels, 14, "classification")),
        )


def stratify(_):
    (features, samples), asked = cohort("aml_gse2191"), {"target": "outcome", "by": "sex_inferred"}
    theirs = script("sex_specific.py", features, samples, "--target", asked["target"], "--by", asked["by"])[1]
    ours = best_of(
        3, lambda: pw.stratify(features, samples=samples, plain_loo=True, permutations=0, quiet=True, **asked)
    )
    show("stratify, aml_gse2191", ours, "sex_specific.py", theirs)


def main(*names):
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (mrmr, lasso, stratify, published, metabolome, regression, audits, patient):
            if not names or benchmark.__name__ in names:
                benchmark(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
