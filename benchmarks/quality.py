"""Panel quality beside the peers, on public cohorts, and from one cohort to another.

Every method is fitted whole on each training part of 5 folds repeated twice, and scored on the rest. Differences are
paired by cohort, with 95% intervals over the cohorts.

python benchmarks/quality.py [design | aside | transfer] [JOBS]
"""

import sys
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import COHORTS, families
from joblib import Memory, Parallel, delayed
from peers import every_peer
from scipy.stats import t
from simulate import concordance_index
from sklearn.metrics import r2_score, recall_score, roc_auc_score

import panelwise as pw
from panelwise.statistics.stability import nogueira_stability

SIZES = (3, 5, 10)
REPEATS = 2
KEPT = Memory(Path(tempfile.gettempdir()) / "panelwise-peers", verbose=0)  # delete it after changing a peer
METRICS = {
    "binary": roc_auc_score,
    "multiclass": lambda y, called: recall_score(y, called.astype(int), labels=np.unique(y), average="macro"),
    "regression": r2_score,
    "survival": lambda y, risks: concordance_index(*y.T, risks),
}


def ours(X, y, patients, new, task, **options):
    samples = pd.DataFrame({"patient": patients}, index=X.index)
    if task == "survival":
        samples, options = samples.assign(y=y[:, 0], event=y[:, 1]), options | {"event": "event"}
    else:
        samples, options = samples.assign(y=y), options | {"task": task}
    result = pw.discover(X, samples=samples, target="y", groups="patient", permutations=0, jobs=1, **options)
    predicted = result.predict(new, allow_scale_shift=True, allow_missing_markers=True)[
        "probability" if task == "binary" else "prediction"
    ].astype(float)
    # A sample with no call counts as an uninformative one, so that refusing cannot raise the figure.
    return result.panel, predicted.fillna(-1 if task == "multiclass" else predicted.median()).to_numpy()


def unguarded(X, y, patients, new, task, **options):
    """The same method, scoring every sample. The guards of `predict` are not made for ranks."""
    fitted = pw.PanelClassifier(**options | {"repeats": 1}).fit(X, y)
    return list(X.columns[fitted.markers_]), fitted.predict_proba(new)[:, 1]


def every_method(X, y, patients, new, task, ours=ours):
    found = {("panelwise", "own"): ours(X, y, patients, new, task)}
    for size in SIZES:
        found["panelwise", str(size)] = ours(X, y, patients, new, task, min_features=size, max_features=size, repeats=1)
    return found | KEPT.cache(every_peer)(X, y, patients, new, task, SIZES)


def within(cohort):
    X, y, patients = cohort.load()
    # A class of three cannot lose one to the test fold and still be cross-validated, so such classes always train.
    is_rare = np.bincount(y)[y] < 4 if cohort.has_classes else np.zeros(len(y), bool)
    splits = [
        (np.union1d(train, test[is_rare[test]]), test[~is_rare[test]])
        for train, test in cohort.splits(y, patients, REPEATS)
    ]
    folds = [every_method(X.iloc[a], y[a], patients[a], X.iloc[b], cohort.task) for a, b in splits]
    rows = []
    for method, size in folds[0]:
        panels, predictions = zip(*(fold[method, size] for fold in folds), strict=True)
        values = [METRICS[cohort.task](y[test], each) for (_, test), each in zip(splits, predictions, strict=True)]
        figures = {
            "value": np.mean(values),
            "markers": np.mean([len(panel) for panel in panels]),
            "stability": nogueira_stability([X.columns.get_indexer(panel) for panel in panels], X.shape[1]),
            "mean |r|": np.mean([_redundancy(X[panel[:30]]) for panel in panels if len(panel) > 1] or [np.nan]),
        }
        rows.append({"task": cohort.task, "cohort": cohort.name, "method": method, "size": size} | figures)
    return rows


def _redundancy(markers):
    return np.nanmean(abs(markers.corr("spearman").to_numpy()[np.triu_indices(markers.shape[1], 1)]))


def _standardised(cohort):
    """Each feature as ranks within its own cohort, without its labels. A gap is the lowest."""
    X, y, patients = cohort.load()
    ranks = X.rank(na_option="top").set_axis(cohort.name + X.index.astype(str))
    return ((ranks - ranks.mean()) / ranks.std()).fillna(0), y, patients


def transfer(family, trained, tested):
    (X, y, patients), (new, truth, _) = _standardised(trained), _standardised(tested)
    return [
        {"task": "transfer", "cohort": family, "method": method, "size": size}
        | {"value": roc_auc_score(truth, predicted), "markers": len(panel)}
        for (method, size), (panel, predicted) in every_method(X, y, patients, new, "binary", unguarded).items()
    ]


def summary(table):
    """Means over the cohorts, and by how much panelwise of the same size leads."""
    means = table.groupby(["size", "method"]).mean(numeric_only=True).round(3)
    values = table.pivot(index="cohort", columns=["size", "method"], values="value")
    leads = pd.DataFrame({key: values[key[0], "panelwise"] - values[key] for key in values})
    return means.assign(lead=leads.mean().round(3), within=(t.ppf(0.975, len(leads) - 1) * leads.sem()).round(3))


def main(part="design", jobs="-1"):
    if part == "transfer":
        runs = [delayed(transfer)(name, *pair) for name, own in families().items() for pair in permutations(own, 2)]
    else:
        runs = [delayed(within)(cohort) for cohort in COHORTS if cohort.is_set_aside == (part == "aside")]
    table = pd.DataFrame([row for rows in Parallel(int(jobs))(runs) for row in rows])
    table = table.groupby(["task", "cohort", "method", "size"], as_index=False).mean()
    for task, own in table.groupby("task"):
        by_cohort = own[own["size"].isin(["own", "10"])].pivot(
            index="cohort", columns=["size", "method"], values="value"
        )
        print(task, by_cohort.round(3).to_string(), summary(own).to_string(), "", sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
