import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.stats import CensoredData, ecdf
from simulate import concordance_index
from sklearn.metrics import roc_auc_score
from statsmodels.duration.hazard_regression import PHReg

from panelwise.kernels.concordance import concordance
from panelwise.kernels.cox import RiskSets, cox_lasso_path, cox_ridge, cox_scores
from panelwise.tasks import Predictions, Survival


def censored(seed, tied=True):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(70, 6))
    times = rng.exponential(size=70) * np.exp(-X[:, 0] + X[:, 1] / 2)
    return X - X.mean(axis=0), np.ceil(4 * times) if tied else times, 1.0 * (rng.random(70) < 0.7)


def breslow(beta, X, times, events):
    """The log partial likelihood, from its definition."""
    eta = X @ beta
    return sum(eta[i] - np.log(np.exp(eta[times >= times[i]]).sum()) for i in np.flatnonzero(events))


@pytest.mark.parametrize("tied", [False, True])
def test_cox_equals_statsmodels(tied):
    X, times, events = censored(0, tied)
    reference = PHReg(times, X, status=events, ties="breslow").fit()
    coef, covariance = cox_ridge(X, RiskSets(times, events), 1e-9)
    np.testing.assert_allclose(coef, reference.params, atol=1e-4)
    np.testing.assert_allclose(np.sqrt(np.diag(covariance)), reference.bse, atol=1e-4)


def test_cox_maximises_breslows_likelihood_with_ties():
    X, times, events = censored(1)
    reference = minimize(lambda beta: 2.5 * beta @ beta - breslow(beta, X, times, events), np.zeros(6)).x
    np.testing.assert_allclose(cox_ridge(X, RiskSets(times, events), 5.0)[0], reference, atol=1e-4)


def test_score_statistic_with_ties():
    X, times, events = censored(2)
    low, middle, high = np.array([[breslow([h], x[:, None], times, events) for x in X.T] for h in (-1e-3, 0, 1e-3)])
    expected = ((high - low) / 2) ** 2 / (2 * middle - high - low)
    np.testing.assert_allclose(cox_scores(X.T, RiskSets(times, events)), expected, rtol=1e-3)


@given(st.integers(0, 10_000))
def test_cox_lasso_is_optimal_with_ties(seed):
    X, times, events = censored(seed)
    beta = cox_lasso_path(X.T, RiskSets(times, events), np.array([12.0, 4.0]), 99, 1e-8)[-1]
    gradient = approx_fprime(beta, breslow, 1e-7, X, times, events)
    assert beta.any()
    assert abs(gradient).max() < 4.001
    np.testing.assert_allclose(gradient[beta != 0], 4 * np.sign(beta[beta != 0]), atol=1e-3)


@given(st.integers(0, 10_000))
def test_weighted_concordance_equals_its_definition_and_the_auc(seed):
    X, times, events = censored(seed)
    risks, weights = X[:, :1].round(1), np.random.default_rng(seed).integers(0, 3, (1, 70))
    rows = np.repeat(np.arange(70), weights[0])
    ours = np.divide(*concordance(risks, times, events, weights)).item()
    assert ours == pytest.approx(concordance_index(times[rows], events[rows], risks[rows, 0]))
    auc = np.divide(*concordance(risks, 1 - events, events, weights)).item()
    assert auc == pytest.approx(roc_auc_score(events[rows], risks[rows, 0]))


def test_kaplan_meier_equals_scipy():
    X, times, events = censored(3)
    table = Survival().tables(np.column_stack([times, events]), Predictions(X[:, :1], np.zeros(70)))["kaplan_meier"]
    high, own = table[table["risk_group"] == "high"], X[:, 0] > 0
    reference = ecdf(CensoredData.right_censored(times[own], events[own] == 0)).sf.evaluate(high["time"])
    np.testing.assert_allclose(high["survival"], reference, atol=1e-12)


def test_cox_and_its_lasso_equal_r_with_ties(tmp_path):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(glmnet)"], capture_output=True).returncode
    ):
        pytest.skip("R with glmnet is not installed")
    X, times, events = censored(4)
    np.savetxt(tmp_path / "table", np.column_stack([times, events, X]))
    script = (
        "library(survival); d <- as.matrix(read.table('table')); y <- Surv(d[, 1], d[, 2]); x <- d[, -(1:2)];"
        "lasso <- glmnet::glmnet(x, y, 'cox', lambda = 4 / 70, standardize = FALSE, thresh = 1e-14);"
        "cat(coef(coxph(y ~ x, ties = 'breslow')), as.vector(coef(lasso)))"
    )
    printed = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True, cwd=tmp_path).stdout
    plain, penalised = np.array(printed.split(), float).reshape(2, 6)
    sets = RiskSets(times, events)
    np.testing.assert_allclose(cox_ridge(X, sets, 1e-9)[0], plain, atol=1e-5)
    np.testing.assert_allclose(cox_lasso_path(X.T, sets, np.array([4.0]), 99, 1e-8)[0], penalised, atol=1e-3)
