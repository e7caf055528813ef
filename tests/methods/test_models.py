import numpy as np
import pytest
from cases import awkward_problem
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

import panelwise as pw
from panelwise.kernels.adaboost import samme_r, stump_scores
from panelwise.kernels.logistic import logistic_line
from panelwise.models import fitting
from panelwise.models.forest import forest, regression_forest


def problem(k):
    X, _ = awkward_problem("tall", 0)
    noisy = X[:, 0] + X[:, 1] + 2 * np.random.default_rng(1).normal(size=len(X))
    return X[:80], np.digitize(noisy, np.quantile(noisy, np.arange(1, k) / k))[:80], X[80:]


def called(scores):
    return 1 * (scores[:, 0] > 0) if scores.shape[1] == 1 else scores.argmax(axis=1)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(
    ("fit", "reference"),
    [
        (fitting.svm, SVC(break_ties=True)),
        (fitting.papers_logistic, LogisticRegression()),
        (fitting.neighbours, KNeighborsClassifier()),
        (forest, RandomForestClassifier(random_state=0)),
    ],
)
def test_frozen_classifiers_predict_as_scikit_learn_does(fit, reference, k):
    X, y, new = problem(k)
    assert called(fit(X, y).scores(new)).tolist() == reference.fit(X, y).predict(new).tolist()


@pytest.mark.parametrize(
    ("fit", "reference"),
    [
        (fitting.svr, SVR()),
        (regression_forest, RandomForestRegressor(random_state=0)),
        (lambda X, y: fitting.ridge_regression(X, y, 7.0), Ridge(7.0)),
    ],
)
@pytest.mark.parametrize("kind", ["tall", "plain"])
def test_frozen_regressors_predict_as_scikit_learn_does(fit, reference, kind):
    X, _ = awkward_problem(kind, 0)
    train, y, new = X[:40, 1:], X[:40, 0], X[40:, 1:]
    np.testing.assert_allclose(fit(train, y).scores(new)[:, 0], reference.fit(train, y).predict(new), atol=1e-8)


@pytest.mark.parametrize(("n", "p", "k"), [(50, 700, 2), (50, 700, 3), (230, 8, 2)])
def test_larger_tables_take_other_routes_to_the_same_models(n, p, k):
    rng = np.random.default_rng(p + k)
    y = np.arange(n) % k
    X, new = 1000 + rng.normal(size=(2, n, p)) + 0.4 * y[:, None]
    margins = SVC().fit(X, y).decision_function(new)
    np.testing.assert_allclose(fitting.svm(X, y).scores(new).squeeze(), margins - (k > 2), atol=1e-5)
    np.testing.assert_allclose(fitting.svr(X, 1.0 * y).scores(new)[:, 0], SVR().fit(X, y).predict(new), atol=1e-5)
    shares = RandomForestClassifier(random_state=0).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(forest(X, y).scores(new), np.diff(shares) if k == 2 else shares, atol=1e-12)


def test_tied_neighbours_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    (X, new), y = 1.0 * (rng.random((2, 60, 4)) < 0.3), np.arange(60) % 3
    expected = KNeighborsClassifier().fit(X, y).predict_proba(new)
    np.testing.assert_allclose(fitting.neighbours(X, y).scores(new), expected)


@pytest.mark.parametrize("k", [2, 3])
def test_samme_r_equals_the_published_algorithm_on_scikit_learns_stumps(k):
    X, y, new = problem(k)
    weights, total = np.full(len(y), 1 / len(y)), 0
    for _ in range(8):
        stump = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y, weights)
        seen, unseen = (np.log(stump.predict_proba(rows).clip(np.finfo(float).eps)) for rows in (X, new))
        total += (k - 1) * (unseen - unseen.mean(axis=1, keepdims=True))
        weights *= np.exp(-(k - 1) / k * (np.where(np.eye(k)[y], 1, -1 / (k - 1)) * seen).sum(axis=1))
        weights /= weights.sum()
    ours = softmax(stump_scores(new, *samme_r(X, y, k, 8)), axis=1)
    np.testing.assert_allclose(ours, softmax(total / 8 / (k - 1), axis=1), atol=1e-9)


def test_diagonal_lda_picks_the_nearest_mean_in_pooled_standard_deviations():
    X, y, new = problem(3)
    means = np.array([X[y == code].mean(axis=0) for code in range(3)])
    distances = ((new[:, None] - means) ** 2 / (X - means[y]).var(axis=0, ddof=3)).sum(axis=2)
    np.testing.assert_allclose(pw.DiagonalLDA().fit(X, y).predict_proba(new), softmax(-distances / 2, axis=1))


def test_logistic_line_equals_an_unpenalised_fit():
    X, y, _ = problem(2)
    reference = LogisticRegression(tol=1e-10).fit(X[:, :1], y, np.full(len(y), 1e10))
    line = np.ravel(logistic_line(X[:, 0], y, np.ones((1, len(y)))))
    np.testing.assert_allclose(line, [reference.coef_.item(), reference.intercept_.item()], atol=1e-4)
