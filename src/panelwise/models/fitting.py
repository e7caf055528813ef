"""Fit each kind of model. Labels are coded 0, 1, …; a float target means regression."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR

from panelwise.kernels.adaboost import samme_r
from panelwise.kernels.cox import RiskSets, cox_ridge
from panelwise.kernels.dlda import dlda
from panelwise.kernels.logistic import logistic_ridge
from panelwise.kernels.relevance import class_indicators
from panelwise.kernels.ridge import ridge
from panelwise.kernels.scaling import moments
from panelwise.models.calibration import fit_sigmoid
from panelwise.models.frozen import WIDE, Model, contrast, similarities


def linear(coef: np.ndarray, intercept: np.ndarray) -> Model:
    return Model("linear", {"coef": coef, "intercept": intercept})


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Weights with mean one that give each class the same total."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def papers_logistic(X: np.ndarray, labels: np.ndarray) -> Model:
    # The papers keep the default of 100 iterations, converged or not.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression().fit(X, labels)
    return linear(fitted.coef_, fitted.intercept_)


def shrunk_logistic(X: np.ndarray, labels: np.ndarray) -> Model:
    """Strongly penalised, since the markers were picked for fitting these very samples."""
    # Weights of 0.05 are the penalty C = 0.05, under a name that every version of scikit-learn knows.
    weights = 0.05 * balancing_weights(labels)
    if labels.max() == 1:
        coef, intercept = logistic_ridge(X, labels, weights)
        return linear(coef[None], np.array([intercept]))
    fitted = LogisticRegression(max_iter=1000).fit(X, labels, weights)
    return linear(fitted.coef_, fitted.intercept_)


def diagonal_lda(X: np.ndarray, labels: np.ndarray) -> Model:
    coef, intercept = dlda(X, labels, int(labels.max()) + 1)
    return linear(contrast(coef.T).T, contrast(intercept))


def ridge_regression(X: np.ndarray, responses: np.ndarray, penalty: float) -> Model:
    return linear(*ridge(X, responses.reshape(len(X), -1), penalty))


def cox_regression(X: np.ndarray, outcome: np.ndarray, penalty: float) -> Model:
    coef, _ = cox_ridge(X, RiskSets(*outcome.T), penalty)
    return linear(coef[None], -X.mean(axis=0) @ coef[:, None])


def _gamma(X: np.ndarray) -> float:
    """scikit-learn's ``gamma="scale"``."""
    variance = moments(X.reshape(1, -1, order="A"))[2][0] ** 2 if X.shape[1] > WIDE else X.var()  # spares a copy
    return float(1 / (X.shape[1] * variance)) if variance else 1.0


def _fit_machine(kind: type[SVC | SVR], X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> SVC | SVR:
    gamma = _gamma(X)
    if X.shape[1] > WIDE:
        return kind(kernel="precomputed", gamma=gamma).fit(similarities(X, X, gamma), y, weights)
    return kind(gamma=gamma).fit(X, y, weights)


def _kernel_model(fitted: SVC | SVR, X: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> Model:
    if X.shape[1] > WIDE:  # nearly all samples are support vectors, so they are not copied
        vectors, weights = np.asarray(X, float), np.zeros((len(X), coef.shape[1]))
        weights[fitted.support_] = coef
    else:
        vectors, weights = fitted.support_vectors_, coef
    return Model(
        "kernel", {"vectors": vectors, "coef": weights, "intercept": intercept, "gamma": np.array(fitted.gamma)}
    )


def svm(X: np.ndarray, labels: np.ndarray, balanced: bool = False) -> Model:
    fitted = _fit_machine(SVC, X, labels, balancing_weights(labels) if balanced else None)
    own = labels[fitted.support_]
    coef = [
        fitted.dual_coef_[b - 1] * (own == a) + fitted.dual_coef_[a] * (own == b)
        for a, b in combinations(range(len(fitted.classes_)), 2)
    ]
    return _kernel_model(fitted, X, np.transpose(coef), fitted.intercept_)


def _with_sigmoid(model: Model, X: np.ndarray, labels: np.ndarray) -> Model:
    """An SVM with Platt's probabilities, fitted on five internal folds as libsvm fits them."""
    # Assigned within each class, so that the folds do not depend on how the classes are coded.
    folds = class_indicators(labels).cumsum(axis=0)[np.arange(len(labels)), labels] % 5
    scores = model.scores(X)
    for fold in range(5):
        test = folds == fold
        if test.any() and len(np.unique(labels[~test])) == labels.max() + 1:
            scores[test] = svm(X[~test], labels[~test]).scores(X[test])
    return replace(model, arrays=model.arrays | {"sigmoid": np.array(fit_sigmoid(scores, labels))})


def soft_voter(members: Iterable[Model], X: np.ndarray, labels: np.ndarray) -> Model:
    """The mean probability of models that are already fitted to these samples."""
    voters = (_with_sigmoid(member, X, labels) if member.kind == "kernel" else member for member in members)
    return Model("average", members=tuple(voters))


def svr(X: np.ndarray, y: np.ndarray, standardise: bool = False) -> Model:
    # The margin and the cost are in the target's units, so `standardise` makes them mean the same for any target.
    centre, spread = (y.mean(), y.std() or 1.0) if standardise else (0.0, 1.0)
    fitted = _fit_machine(SVR, X, (y - centre) / spread)
    return _kernel_model(fitted, X, fitted.dual_coef_.T * spread, fitted.intercept_ * spread + centre)


def neighbours(X: np.ndarray, labels: np.ndarray) -> Model:
    return Model("neighbours", {"points": X, "values": class_indicators(labels), "count": np.array(min(5, len(X)))})


def adaboost(X: np.ndarray, labels: np.ndarray) -> Model:
    features, thresholds, leaves = samme_r(X, labels, int(labels.max()) + 1)
    return Model("stumps", {"features": features, "thresholds": thresholds, "leaves": leaves})
