import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtri
from scipy.stats import mannwhitneyu

import panelwise as pw
from panelwise.analyses.plan.sizes import measure_named
from panelwise.cli import main
from panelwise.statistics import study_size

QUICK = {"jobs": 1, "repeats": 1, "permutations": 0, "max_features": 5}


def cohort(n=80, p=12, planted=3, effect=1.0, seed=0):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, p)), [f"s{i:03}" for i in range(n)]).add_prefix("G")
    y = pd.Series(np.arange(n) % 2, X.index, name="ill")
    X.iloc[:, :planted] += effect * y.to_numpy()[:, None]
    return X, y


@pytest.fixture(scope="module")
def result():
    return pw.discover(*cohort(), **QUICK)


def test_the_sizes_are_those_that_pmvalsampsize_prints_for_the_example_of_riley_et_al():
    """It rounds the standard errors that it aims for, to 0.0255 and 0.246."""
    newcombe = partial(study_size.newcombe, prevalence=0.018)
    assert study_size.for_precision(newcombe, 0.8, 0.05) == pytest.approx(4252, rel=0.002)
    assert study_size.for_observed_over_expected(0.018, 0.5) == pytest.approx(905, rel=0.002)


def test_hanley_and_mcneils_variance_is_that_of_exponential_scores():
    rng = np.random.default_rng(0)
    aucs = mannwhitneyu(rng.exponential(4, (4000, 20)), rng.exponential(1, (4000, 80)), axis=1).statistic / 1600
    assert study_size.hanley_mcneil(0.8, 100, 0.2) == pytest.approx(aucs.var(), rel=0.07)


def test_a_study_of_the_planned_size_has_the_precision_and_the_power():
    rng, measure = np.random.default_rng(1), measure_named("AUC", 0.5, {})

    def aucs(n, truth):
        cases, others = rng.normal(size=(2, 1500, n // 2))
        return mannwhitneyu(cases + np.sqrt(2) * ndtri(truth), others, axis=1).statistic / (n // 2) ** 2

    assert 0.044 < 1.96 * aucs(measure.for_precision(0.75, 0.05), 0.75).std() < 0.051
    n = measure.to_beat(0.75, 0.65, 0.8)
    assert 0.79 < np.mean(aucs(n, 0.75) > np.quantile(aucs(n, 0.65), 0.975)) < 0.88


def test_the_calibration_slope_has_the_planned_precision():
    rng, gap, n = np.random.default_rng(2), np.sqrt(2) * ndtri(0.8), study_size.for_calibration_slope(0.8, 0.3, 0.2)
    y = rng.random((1000, n)) < 0.3
    X = np.stack([np.ones(y.shape), logit(0.3) + gap * (rng.normal(size=y.shape) + gap * (y - 0.5))], axis=2)
    fits = np.tile([[0.0], [1.0]], (len(y), 1, 1))
    for _ in range(4):  # Newton's method
        risks = expit(X @ fits)
        fits += np.linalg.solve(X.mT @ (X * risks * (1 - risks)), X.mT @ (y[..., None] - risks))
    assert 1.96 * fits[:, 1].std() == pytest.approx(0.2, rel=0.08)


def test_the_c_index_varies_as_in_simulated_studies():
    rng, values, shares = np.random.default_rng(3), [], []
    for _ in range(800):
        risks = rng.normal(size=150)
        times, ends = rng.exponential(np.exp(-risks)), rng.exponential(1, 150)
        is_first = (times < ends)[:, None] & (times[:, None] < np.minimum(times, ends))
        values.append((risks[:, None] > risks)[is_first].mean())
        shares.append(np.mean(times < ends))
    assert study_size.c_index(np.mean(values), 150, np.mean(shares)) ** 0.5 == pytest.approx(np.std(values), rel=0.1)


def test_the_plan_starts_from_the_low_end_and_follows_the_options(result):
    plan = partial(pw.plan, result, learning_curve=False)
    assert plan().expected == result.estimate.low and plan().prevalence == 0.5
    assert plan(precision=0.025).n_patients == pytest.approx(4 * plan().n_patients, rel=0.02)
    assert plan(prevalence=0.05).n_patients > 4 * plan().n_patients
    # 1.96² × 0.9 × 0.1 / 0.05² is 138.3 cases.
    assert plan(measure="sensitivity", expected=0.9, prevalence=0.1).n_cases == 139
    assert plan(beat=0.6, power=0.9).n_patients > plan(beat=0.6).n_patients
    beyond = plan(beat=0.99)
    assert beyond.n_patients is None and beyond.verdict.startswith("No study")


def test_every_task_and_a_validation_can_be_planned_for(result):
    X, _ = cohort(n=60)
    times = np.exp(np.random.default_rng(0).normal(size=60) / 2 - X["G0"]).rename("days")
    runs = {
        "R²": pw.discover(X, np.log(times), **QUICK),
        "C-index": pw.discover(X, times, event=np.arange(60) % 3 > 0, **QUICK),
        "balanced accuracy": pw.discover(X, pd.qcut(times, 3, labels=list("abc")).astype(str), **QUICK),
        "AUC": result.validate(*(each.rename(lambda name: f"new {name}") for each in cohort(seed=9))),
    }
    for metric, run in runs.items():
        plan = pw.plan(run, learning_curve=False)
        assert plan.estimate.metric == metric and 50 < plan.n_patients < 1000
    with pytest.raises(pw.InputError, match="two classes"):
        pw.plan(runs["R²"], prevalence=0.1)
    with pytest.raises(pw.InputError, match="measured performance"):
        pw.plan(result.validate(X))


def test_a_panel_that_was_adapted_without_outcomes_is_planned_from_its_figure_at_home(result):
    X, y = (each.rename(lambda name: f"new {name}") for each in cohort(seed=9))
    plan = pw.plan(pw.adapt(result, X + 3, prevalence=0.4))
    assert plan.n_patients == pw.plan(result, prevalence=0.4, learning_curve=False).n_patients
    assert pw.plan(pw.adapt(result, X.drop(columns=result.panel[-1]), prevalence=0.4)).expected < plan.expected
    with pytest.raises(pw.InputError, match="share of patients"):
        pw.plan(pw.adapt(result, X.assign(group=y.map({0: "well", 1: "ill"})), controls="group=well"))


def test_the_learning_curve_rises_only_where_more_samples_help():
    hard, easy = cohort(n=200, p=400, planted=5, effect=0.65), cohort(n=200, planted=1, effect=4)
    assert pw.plan(pw.discover(*hard, **QUICK), *hard, jobs=1).more_would_help is True
    assert pw.plan(pw.discover(*easy, **QUICK), *easy, jobs=1).more_would_help is False


def test_the_curve_needs_the_runs_own_data(result):
    assert "no_learning_curve" in [notice.code for notice in pw.plan(result).notices]
    X, y = cohort()
    with pytest.raises(pw.InputError, match="same samples"):
        pw.plan(result, X, 1 - y)


def test_the_command_finds_the_runs_files_from_another_folder(tmp_path, monkeypatch):
    X, y = cohort()
    monkeypatch.chdir(tmp_path)
    X.rename_axis("id").to_csv("my data.csv")
    y.rename_axis("id").to_csv("clinical.csv")
    found = pw.discover("my data.csv", samples="clinical.csv", target="ill", include="G7", out="run", **QUICK)
    monkeypatch.chdir(tmp_path.parent)
    main(["plan", str(tmp_path / "run"), "--out", str(tmp_path / "plan"), "--jobs", "1"])
    curve = pd.read_csv(tmp_path / "plan/learning_curve.csv")
    assert list(curve["n_training"]) == [18, 36, 54, 72]
    assert curve["value"].iloc[-1] == pytest.approx(found.estimate.value)
    assert json.loads((tmp_path / "plan/result.json").read_text())["n_patients"] == pw.plan(found, jobs=1).n_patients
