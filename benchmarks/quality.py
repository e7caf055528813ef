"""Panel quality beside L1 logistic regression and mRMR, on the public cohorts in ../shared.

Every method is fitted whole on each training part of 5 folds repeated 3 times, and scored on the rest.

python benchmarks/quality.py [JOBS]
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import panelwise as pw
from panelwise.statistics.stability import nogueira_stability

COHORTS = Path(__file__).resolve().parents[2] / "shared" / "data" / "cohorts"
TASKS = {
    "AUC": "alon_colon alzheimer_csf covid_olink golub_leukemia gravier_breast lung_serum_gcms ssi_cytof "
    "ssi_proteomics west_breast",
    "balanced accuracy": "gastric_urine_nmr khan_srbct",
    "R²": "labor_cytof labor_proteomics",
}


def ours(X, y, groups, new, metric, **options):
    result = pw.discover(X, y, groups=groups, permutations=0, jobs=1, quiet=True, **options)
    predicted = result.predict(new, allow_scale_shift=True)
    return predicted["probability" if metric == "AUC" else "prediction"], result.panel


def prepared(X, new):
    """The peers' preparation: sparse features dropped, large values logged, medians imputed, z-scores."""
    kept = X.columns[X.isna().mean() < 0.3]
    scale = (np.log if X.min().min() > 0 else np.arcsinh) if X.max().max() > 1000 else np.asarray
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(scale(X[kept]))
    return steps.transform(scale(X[kept])), steps.transform(scale(new[kept])), kept


def predictions(model, X, metric):
    return model.decision_function(X) if metric == "AUC" else model.predict(X)


def l1(X, y, groups, new, metric):
    X, new, names = prepared(X, new)
    if metric == "R²":
        model = LassoCV(alphas=30, eps=0.01, cv=list(GroupKFold(5).split(X, y, groups)))
    else:
        grid = {"Cs": np.logspace(-2, 2, 10), "l1_ratios": [1], "scoring": "neg_log_loss"}
        model = OneVsRestClassifier(LogisticRegressionCV(**grid, solver="liblinear", random_state=0))
    with warnings.catch_warnings(action="ignore"):
        model.fit(X, y)
    coefficients = np.vstack([each.coef_ for each in getattr(model, "estimators_", [model])])
    return predictions(model, new, metric), names[coefficients.any(axis=0)]


def mrmr(X, y, groups, new, metric):
    """The picks are those of `mrmr-selection`, as the tests show."""
    X, new, names = prepared(X, new)
    picked = pw.MRMRSelector(10).fit(X, y).selected_
    model = (Ridge() if metric == "R²" else LogisticRegression()).fit(X[:, picked], y)
    return predictions(model, new[:, picked], metric), names[picked]


METHODS = {
    "discover": ours,
    "discover, 10 markers": partial(ours, min_features=10, max_features=10),
    "L1": l1,
    "mRMR, 10 markers": mrmr,
}


def evaluate(method, cohort, metric):
    X = pd.read_csv(COHORTS / cohort / "features.csv.gz", index_col=0)
    samples = pd.read_csv(COHORTS / cohort / "samples.csv", index_col=0)
    groups = samples.get("patient_id", samples.index.to_series()).to_numpy()
    if metric == "R²":
        y, score = samples["label"].to_numpy(), r2_score
        splits = [
            each for seed in range(3) for each in GroupKFold(5, shuffle=True, random_state=seed).split(X, y, groups)
        ]
    else:
        y, score = (
            pd.factorize(samples["label"], sort=True)[0],
            roc_auc_score if metric == "AUC" else balanced_accuracy_score,
        )
        splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(X, y)
    values, panels, redundancy = [], [], []
    for train, test in splits:
        predicted, panel = METHODS[method](X.iloc[train], y[train], groups[train], X.iloc[test], metric)
        values.append(score(y[test], np.asarray(predicted, float)))
        panels.append(X.columns.get_indexer(panel))
        redundancy.extend(X[panel].corr("spearman").abs().to_numpy()[np.triu_indices(len(panel), 1)])
    figures = {"value": np.mean(values), "markers": np.mean([len(panel) for panel in panels])}
    figures |= {"stability": nogueira_stability(panels, X.shape[1]), "mean |r|": np.nanmean(redundancy or [np.nan])}
    return {"metric": metric, "method": method, "cohort": cohort} | figures


def main(jobs=-1):
    runs = [
        (method, cohort, metric) for metric, names in TASKS.items() for cohort in names.split() for method in METHODS
    ]
    table = pd.DataFrame(Parallel(jobs)(delayed(evaluate)(*each) for each in runs))
    print(table.round(3).to_string(index=False), end="\n\n")
    print(table.groupby(["metric", "method"], sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
