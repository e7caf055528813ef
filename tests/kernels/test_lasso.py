import numpy as np
import pytest
from cases import KINDS, awkward_problem, read_cohort
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, LassoCV, lars_path

from panelwise.kernels.homotopy import entry_order
from panelwise.kernels.lasso import lasso, lasso_cv
from panelwise.selection.papers_picks import plain_folds

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def assert_same_as_lasso_cv(X, y):
    ours, reference = lasso_cv(X, y, plain_folds(len(y), 10)), LassoCV(cv=10, tol=1e-9, max_iter=100_000).fit(X, y)
    # Copies of a column may share its coefficient in any way.
    _, first, copy_of = np.unique(X, axis=1, return_index=True, return_inverse=True)
    merged = np.bincount(first[copy_of], reference.coef_, X.shape[1])
    assert np.count_nonzero(ours.coef)
    assert ours.alpha == pytest.approx(reference.alpha_)
    assert np.flatnonzero(ours.coef).tolist() == np.flatnonzero(abs(merged) > 1e-9).tolist()
    np.testing.assert_allclose(ours.coef, merged, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_tuned_lasso_equals_a_tightly_converged_lasso_cv(kind):
    assert_same_as_lasso_cv(*awkward_problem(kind, 1))


@pytest.mark.parametrize(("name", "target"), [("cptac_gbm_metabolome", "sex"), ("uci_glioma", "grade")])
def test_tuned_lasso_on_real_cohorts(shared, name, target):
    data = read_cohort(shared, name)
    assert_same_as_lasso_cv(data.values, np.unique(data.samples[target], return_inverse=True)[1].astype(float))


def test_fixed_penalty_equals_scikit_learn():
    X, y = awkward_problem("wide", 2)
    ours, reference = lasso(X, y, 0.02), Lasso(0.02, tol=1e-12, max_iter=100_000).fit(X, y)
    assert np.count_nonzero(ours.coef) > 10
    np.testing.assert_allclose(ours.coef, reference.coef_, atol=1e-7)
    assert ours.intercept == pytest.approx(reference.intercept_)


@given(st.sampled_from(KINDS), st.integers(0, 10_000), st.floats(1e-3, 0.9))
def test_every_solution_is_optimal(kind, seed, depth):
    X, y = awkward_problem(kind, seed)
    alpha = depth * abs(X.T @ (y - y.mean())).max() / len(y)
    fit = lasso(X, y, alpha)
    gradient, active = X.T @ (y - X @ fit.coef - fit.intercept) / len(y), fit.coef != 0
    assert active.any()
    assert abs(gradient).max() <= alpha * (1 + 1e-6)
    np.testing.assert_allclose(gradient[active], alpha * np.sign(fit.coef[active]), rtol=1e-5)


@pytest.mark.parametrize(("n", "p"), [(330, 40), (330, 900), (720, 700)])
def test_many_samples_give_an_optimal_solution_too(n, p):
    rng = np.random.default_rng(n + p)
    X = rng.normal(size=(n, p)) * rng.uniform(0.5, 3, p) + 2 * rng.normal(size=(n, 1))
    X[:, 7], X[:, 9] = X[:, 1], 2.0
    y = X[:, 1] - X[:, 4] + 3 * rng.normal(size=n)
    fit = lasso(X, y, 0.01)
    gradient, active = X.T @ (y - X @ fit.coef - fit.intercept) / n, fit.coef != 0
    assert active.sum() > min(n, p) / 2 and active[1] and not active[[7, 9]].any()
    assert abs(gradient).max() <= 0.01 * (1 + 1e-6)
    np.testing.assert_allclose(gradient[active], 0.01 * np.sign(fit.coef[active]), rtol=1e-5)


def test_nothing_is_picked_from_constants_or_at_a_huge_penalty():
    X, y = awkward_problem("tall", 0)
    assert not lasso(X, y, 1e3).coef.any()
    assert not lasso_cv(np.full((20, 3), 2.0), y[:20], plain_folds(20, 5)).coef.any()


def test_entry_order_is_that_of_lars():
    X, y = awkward_problem("wide", 3)
    X, y = X - X.mean(axis=0), y - y.mean()
    assert entry_order(np.ascontiguousarray(X.T), y, 6).tolist() == lars_path(X, y, method="lasso", max_iter=6)[1]
