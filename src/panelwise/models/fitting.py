"""Fit each kind of model. Labels are coded 0, 1, …; a float target means regression."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from panelwise.kernels.adaboost import samme_r
from panelwise.kernels.cox import RiskSets, cox_ridge
from panelwise.kernels.dlda import dlda
from panelwise.kernels.logistic import logistic_ridge
from panelwise.kernels.relevance import class_indicators
from panelwise.kernels.ridge import ridge
from panelwise.lazy import LogisticRegression
from panelwise.models.calibration import fit_sigmoid
from panelwise.models.frozen import Model, contrast
from panelwise.models.machines import fit_machine


def linear(coef: np.ndarray, intercept: np.ndarray) -> Model:
    return Model("linear", {"coef": coef, "intercept": intercept})


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Weights with mean one that give each class the same total."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def papers_logistic(X: np.ndarray, labels: np.ndarray) -> Model:
    """scikit-learn's own solver, since on unscaled values it stops early, at a point that depends on its rounding."""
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


def svm(X: np.ndarray, labels: np.ndarray, balanced: bool = False) -> Model:
    machine = fit_machine("classes", X, labels, balancing_weights(labels) if balanced else np.ones(len(X)))
    own, n_classes = labels[machine.support], len(machine.coef) + 1
    if n_classes == 2:  # libsvm's margin is positive for the first class
        return machine.model(-machine.coef.T, -machine.intercept)
    coef = [
        machine.coef[b - 1] * (own == a) + machine.coef[a] * (own == b) for a, b in combinations(range(n_classes), 2)
    ]
    return machine.model(np.transpose(coef), machine.intercept)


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
    machine = fit_machine("number", X, (y - centre) / spread, np.ones(len(X)))
    return machine.model(machine.coef.T * spread, machine.intercept * spread + centre)


def neighbours(X: np.ndarray, labels: np.ndarray) -> Model:
    return Model("neighbours", {"points": X, "values": class_indicators(labels), "count": np.array(min(5, len(X)))})


def adaboost(X: np.ndarray, labels: np.ndarray) -> Model:
    features, thresholds, leaves = samme_r(X, labels, int(labels.max()) + 1)
    return Model("stumps", {"features": features, "thresholds": thresholds, "leaves": leaves})
