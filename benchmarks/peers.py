"""Other ways to choose a small panel. Each takes z-scores, and returns the chosen columns and a model's predictions."""

import warnings

import abess
import numpy as np
from simulate import concordance_index
from skglm import CoxEstimator
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    ElasticNetCV,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    enet_path,
    lasso_path,
)
from sklearn.model_selection import GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import panelwise as pw


def prepared(X, new):
    """Features missing in 30% of samples are dropped, large values logged, medians imputed, and z-scores taken."""
    kept = X.columns[(X.isna().mean() < 0.3) & (X.std() > 0)]
    is_positive = min(X.min().min(), new.min().min()) > 0
    scale = (np.log if is_positive else np.arcsinh) if X.max().max() > 1000 else np.asarray
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(scale(X[kept].to_numpy()))
    return steps.transform(scale(X[kept].to_numpy())), steps.transform(scale(new[kept].to_numpy())), kept


def _predictions(model, X, task):
    return model.decision_function(X) if task == "binary" else model.predict(X)


def _refitted(X, y, new, task, picked):
    """A ridge penalty on the picks, which suits these cohorts better than each peer's own coefficients."""
    model = Ridge(20) if task == "regression" else LogisticRegression(C=0.1, class_weight="balanced")
    return picked, _predictions(model.fit(X[:, picked], y), new[:, picked], task)


def _first_on_path(coefficients, size):
    """`coefficients` is (features, penalties). At the first penalty with enough features, the largest."""
    step = np.argmax(np.r_[np.count_nonzero(coefficients, axis=0)[:-1], size] >= size)
    return np.argsort(-abs(coefficients[:, step]))[: min(size, np.count_nonzero(coefficients[:, step]))]


def lasso(X, y, patients, new, task, size):
    return _refitted(X, y, new, task, _first_on_path(lasso_path(X, y - y.mean(), eps=0.1, alphas=40)[1], size))


def mrmr(X, y, patients, new, task, size):
    """The picks are those of `mrmr-selection`, as the tests show."""
    return _refitted(X, y, new, task, pw.MRMRSelector(size).fit(X, y).selected_)


def f_test(X, y, patients, new, task, size):
    return _refitted(X, y, new, task, np.argsort(-np.nan_to_num(f_classif(X, y)[0]))[:size])


def best_subset(X, y, patients, new, task, size):
    model = (abess.LinearRegression if task == "regression" else abess.LogisticRegression)(support_size=size)
    return _refitted(X, y, new, task, np.flatnonzero(model.fit(X, y).coef_))


def univariate_guided(X, y, patients, new, task, size):
    """uniLasso (Chatterjee, Hastie and Tibshirani 2025): a non-negative LASSO on leave-one-out univariate fits."""
    centred = (y - y.mean())[:, None]
    leverages = (1 + X**2) / len(X)
    left_out = centred - (centred - X * (X * centred).mean(axis=0)) / np.maximum(1 - leverages, 1e-3)
    path = enet_path(left_out - left_out.mean(axis=0), centred[:, 0], l1_ratio=1, positive=True, eps=0.02, alphas=40)
    return _refitted(X, y, new, task, _first_on_path(path[1], size))


def _tuned_least_squares(X, y, patients, new, l1_ratio):
    folds = list(GroupKFold(5).split(X, y, patients))
    model = ElasticNetCV(l1_ratio=l1_ratio, alphas=20, eps=0.03, tol=1e-3, cv=folds).fit(X, y)
    return np.flatnonzero(model.coef_), model.predict(new)


def tuned_l1(X, y, patients, new, task):
    if task == "regression":
        return _tuned_least_squares(X, y, patients, new, 1.0)
    if task == "survival":
        return _tuned_cox(X, y, patients, new)
    grid = {"Cs": np.logspace(-1.5, 1.5, 7), "l1_ratios": [1], "scoring": "neg_log_loss", "cv": 3}
    one = LogisticRegressionCV(**grid, solver="liblinear", class_weight="balanced", random_state=0)
    model = OneVsRestClassifier(one).fit(X, y)
    coefficients = np.vstack([each.coef_ for each in model.estimators_ if hasattr(each, "coef_")])
    return np.flatnonzero(coefficients.any(axis=0)), _predictions(model, new, task)


def tuned_elastic_net(X, y, patients, new, task):
    return _tuned_least_squares(X, y, patients, new, 0.5)


def _tuned_cox(X, y, patients, new):
    def coefficients(penalty, rows):
        return CoxEstimator(penalty, l1_ratio=1.0, method="breslow").fit(X[rows], y[rows]).coef_

    def held_out(penalty):
        splits = GroupKFold(3).split(X, groups=patients)
        return sum(concordance_index(*y[test].T, X[test] @ coefficients(penalty, train)) for train, test in splits)

    best = coefficients(max(np.geomspace(0.2, 0.04, 6), key=held_out), slice(None))
    return np.flatnonzero(best), new @ best


AT_A_SIZE = {
    "binary": {"LASSO path": lasso, "mRMR": mrmr, "abess": best_subset, "uniLasso": univariate_guided},
    "regression": {"LASSO path": lasso, "mRMR": mrmr, "abess": best_subset, "uniLasso": univariate_guided},
    "multiclass": {"F test": f_test, "mRMR": mrmr},
    "survival": {},
}
TUNED = {
    "binary": {"L1": tuned_l1, "elastic net": tuned_elastic_net},
    "regression": {"L1": tuned_l1, "elastic net": tuned_elastic_net},
    "multiclass": {"L1": tuned_l1},
    "survival": {"L1": tuned_l1},
}


def every_peer(X, y, patients, new, task, sizes):
    """For each peer and size: its markers' names, and its predictions for `new`."""
    X, new, names = prepared(X, new)
    with warnings.catch_warnings(action="ignore"):
        found = {(name, "own"): peer(X, y, patients, new, task) for name, peer in TUNED[task].items()}
        for name, peer in AT_A_SIZE[task].items():
            found |= {(name, str(size)): peer(X, y, patients, new, task, size) for size in sizes}
    return {key: (list(names[picked]), predicted) for key, (picked, predicted) in found.items()}
