import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, spearmanr
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

import panelwise as pw
from panelwise.cli import main

QUICK = {"jobs": 1, "repeats": 1, "permutations": 0, "max_features": 3}
SCALES = {
    "amounts": np.exp2,
    "logs": lambda logs: logs,
    "counts": lambda logs: np.random.default_rng(0).poisson(np.exp2(logs - 6)).astype(float),
}


def cohort(n=60, p=120, seed=0):
    """Log2 intensities, whose first three features differ between the classes."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(12, 2.5, p) + rng.normal(0, 0.6, (n, p)) + rng.normal(0, 0.2, (n, 1))
    y = pd.Series(np.where(np.arange(n) % 2, "ill", "well"), [f"s{i:02}" for i in range(n)], name="status")
    logs[:, :3] += (y == "ill").to_numpy()[:, None]
    return pd.DataFrame(logs, y.index, [f"G{j}" for j in range(p)]), y


def spoiled(X):
    X = X.copy()
    X.iloc[0, 12:] = np.nan
    X.iloc[1] = np.random.default_rng(1).permutation(X.iloc[1])
    X.iloc[2] *= 1000
    X.iloc[5] = X.iloc[3]
    return X


@pytest.mark.parametrize("scale", SCALES)
def test_four_faults_are_found_and_nothing_else(scale):
    X = SCALES[scale](cohort()[0])
    X = pd.DataFrame(X, cohort()[0].index, cohort()[0].columns)
    assert pw.qc(X).flagged == []
    found = pw.qc(spoiled(X))
    assert found.failed == ["s00", "s01", "s02"]
    assert found.flagged == ["s00", "s01", "s02", "s03", "s05"]


def test_the_command_writes_a_row_for_each_sample(tmp_path):
    X, y = cohort()
    spoiled(np.exp2(X)).assign(status=y).rename_axis("id").to_csv(tmp_path / "data.csv")
    main(["qc", str(tmp_path / "data.csv"), "--target", "status", "--out", str(tmp_path / "qc"), "--jobs", "1"])
    flags = pd.read_csv(tmp_path / "qc/samples.csv", index_col="sample_id")["flags"]
    assert list(flags.index) == list(X.index)
    assert list(flags.dropna()) == ["mostly empty", "unlike the rest", "high signal", "duplicate", "duplicate"]
    assert json.loads((tmp_path / "qc/result.json").read_text())["failed"] == pw.load(tmp_path / "qc").failed
    assert "could not be drawn" not in (tmp_path / "qc/report.html").read_text()


def test_a_failed_sample_reaches_no_fit_and_is_counted():
    X, y = cohort()
    X = spoiled(np.exp2(X))
    result, by_hand = pw.discover(X, y, **QUICK), pw.discover(X[3:], y[3:], **QUICK)
    assert result.formula == by_hand.formula and result.estimate.value == by_hand.estimate.value
    assert ("Without failed samples", 57) in [(step.step, step.samples) for step in result.flow]
    assert result.quality.failed == ["s00", "s01", "s02"] and not result.warnings
    kept = pw.discover(X, y, keep_failed=True, **QUICK)
    assert kept.n_samples == 60 and "failed_samples_kept" in [notice.code for notice in kept.notices]


def test_the_outcome_changes_no_flag():
    X, y = cohort()
    blind, told = pw.qc(spoiled(X)).samples, pw.qc(spoiled(X), y).samples
    pd.testing.assert_frame_equal(blind, told.drop(columns="outcome"))


def test_a_kind_of_sample_or_a_centre_is_no_failure():
    X = np.exp2(cohort()[0])
    X.iloc[:3] = np.exp2(cohort(seed=1)[0][:3])  # another tissue
    X.iloc[10:18] *= 1000  # a centre with other units
    found = pw.qc(X)
    assert found.failed == [] and len(found.flagged) == 11


def test_a_few_markers_that_rise_together_are_no_failure():
    X = np.exp2(cohort(p=8)[0])
    X.iloc[0] *= 1000
    found = pw.qc(X)
    assert found.failed == [] and found.flagged == ["s00"]


def test_a_fault_in_one_layer_is_named():
    first, second = cohort()[0], np.exp2(cohort(seed=1)[0]).add_prefix("m")
    second.iloc[7] /= 500
    found = pw.qc({"proteins": first, "lipids": second})
    assert found.failed == ["s07"] and found.samples["details"][7].startswith("lipids: ")


def test_a_second_run_is_flagged_unless_it_is_known_to_be_one():
    X, _ = cohort()
    X.iloc[9] = X.iloc[4] + np.random.default_rng(2).normal(0, 0.1, 120)
    assert pw.qc(X).flagged == ["s04", "s09"]
    assert pw.qc(X, groups=X.index.to_series().replace("s09", "s04").rename("donor")).flagged == []


def test_a_wrong_sex_is_found_without_gene_names():
    X, _ = cohort()
    sex = pd.Series(np.repeat(["F", "M"], 30), X.index, name="sex")
    assert pw.qc(X, samples=sex.to_frame()).quality.sex.features == []
    X.loc[sex == "M", "G10"] += 5
    X.loc[sex == "F", "G11"] += 5
    X.loc[sex == "F", "G12"] = np.nan
    sex[["s04", "s40"]] = ["M", "F"]
    found = pw.qc(X, samples=sex.to_frame())
    assert found.flagged == found.quality.sex.mismatched == ["s04", "s40"] and found.failed == []


def test_drift_agrees_with_scipy():
    X, _ = cohort()
    order = pd.Series(np.random.default_rng(3).permutation(60), X.index, name="InjectionOrder")
    assert pw.qc(X, samples=order.to_frame()).quality.drift.share < 0.02
    X.iloc[:, :40] += order.to_numpy()[:, None] / 40
    tests = [spearmanr(X[name], order) for name in X]
    drifts = (false_discovery_control([each.pvalue for each in tests]) < 0.05) & [abs(each[0]) >= 0.3 for each in tests]
    assert pw.qc(X, samples=order.to_frame()).quality.drift.share == pytest.approx(drifts.mean())
    with pytest.raises(pw.InputError, match="numbers or dates"):
        pw.qc(X, samples=(order % 2).to_frame(), run_order="InjectionOrder")


def test_precision_is_that_of_the_qc_samples():
    X = np.exp2(cohort()[0])
    pools = X.mean().to_numpy() * np.random.default_rng(4).normal(1, 0.1, (6, 120))
    pools = pd.DataFrame(pools, [f"QC{i}" for i in range(6)], X.columns)
    found = pw.qc(pd.concat([X, pools]))
    assert found.n_samples == 60
    np.testing.assert_allclose(found.precision["cv"], pools.std() / pools.mean())
    joined = pw.qc({"a": pw.read(pd.concat([X, pools])), "b": X}).precision.set_index("feature")["cv"]
    assert joined["a:G0"] == pytest.approx(found.precision["cv"][0]) and np.isnan(joined["b:G0"])


def test_the_components_agree_with_scikit_learn():
    X, _ = cohort()
    plate = pd.Series(np.repeat(["A", "B", "C"], 20), X.index, name="plate")
    X.loc[plate == "A", "G20":"G60"] += 1.5
    X.loc[plate == "B", "G61":"G90"] += 1.5
    found, reference = pw.qc(X, samples=plate.to_frame()), PCA(2).fit((X - X.mean()) / X.std())
    np.testing.assert_allclose(found.quality.explained, reference.explained_variance_ratio_, rtol=0.01)
    scores, plates = reference.transform((X - X.mean()) / X.std()), pd.get_dummies(plate)
    between = r2_score(scores, LinearRegression().fit(plates, scores).predict(plates), multioutput="variance_weighted")
    assert found.quality.batch == "plate" and found.quality.batch_share == pytest.approx(between, abs=0.02)


def test_too_few_samples_are_refused():
    with pytest.raises(pw.InputError, match="at least 10"):
        pw.qc(cohort(n=6)[0])


def test_each_cohort_is_judged_by_itself():
    X = np.exp2(cohort(n=100)[0])
    X.iloc[:12, 20:] = np.nan  # a small study on a smaller platform
    X.iloc[0] *= 1000
    study = pd.Series(["small"] * 12 + ["large"] * 88, X.index, name="study")
    assert pw.qc(X, cohort=study).failed == ["s00"]


def test_an_empty_sample_fails_where_every_feature_has_gaps():
    X, _ = cohort(p=300)
    assert pw.qc(X.mask(np.random.default_rng(5).random(X.shape) < np.c_[[0.93] + [0.35] * 59])).failed == ["s00"]


def test_a_failed_sample_does_not_set_an_adapted_panels_levels():
    result, new = pw.discover(*cohort(), **QUICK), spoiled(1.2 * cohort(seed=0)[0].sample(frac=1, random_state=0) + 1)
    adapted, by_hand = (pw.adapt(result, each, prevalence=0.5) for each in (new, new[3:]))
    assert adapted.formula == by_hand.formula
    assert [step.samples for step in adapted.flow] == [60, 57, 57]
