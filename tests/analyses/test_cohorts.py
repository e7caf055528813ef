"""Several cohorts: each held out, their differences, and the range for the next."""

import numpy as np
import pandas as pd
import pytest
from cases import QUICK, quick
from scipy.special import logit
from simulate import several_cohorts
from sklearn.metrics import roc_auc_score

import panelwise as pw
from panelwise.statistics.intervals import Interval
from panelwise.statistics.main_metrics import AUC
from panelwise.statistics.meta_analysis import pool
from panelwise.validation.next_cohort import from_one_cohort, from_several_cohorts

MARKERS = {"f0", "f1", "f2", "f3"}


def across(X, samples, **options):
    return quick(X, samples, cohort="centre", **options)


def probabilities(result):
    return result.tables["predictions"].set_index("sample_id")["probability"]


@pytest.fixture(scope="module")
def world():
    return several_cohorts(0)


@pytest.fixture(scope="module")
def result(world):
    return across(*world, permutations=19)


def test_each_row_is_the_auc_of_that_cohorts_predictions(world, result):
    table, samples = result.tables["cohorts"].set_index("cohort"), world[1]
    for name, own in samples.groupby("centre"):
        assert table["value"][name] == pytest.approx(roc_auc_score(own.y == "case", probabilities(result)[own.index]))
    assert result.estimate.value == pytest.approx(table["value"] @ table["weight"], abs=0.005)
    assert MARKERS.issubset(result.panel) and result.signal and not result.cohorts.failed
    assert table["balanced_accuracy"].min() > 0.75
    assert result.next_cohort.low < result.estimate.low < result.estimate.high <= result.next_cohort.high


def test_a_held_out_cohorts_outcomes_count_only_as_a_prevalence(world, result):
    X, samples = world
    own = samples.index[samples.centre == "B"]
    shuffled = samples.copy()
    shuffled.loc[own, "y"] = np.random.default_rng(0).permutation(samples.y[own].to_numpy())
    assert probabilities(across(X, shuffled))[own].to_numpy() == pytest.approx(probabilities(result)[own].to_numpy())


@pytest.mark.parametrize("absent", [[], ["f0", "f2"]])
def test_a_held_out_cohort_is_treated_as_adapt_treats_a_new_one(world, absent):
    X, samples = world[0].copy(), world[1]
    is_new = samples.centre == "B"
    X.loc[is_new, absent] = np.nan
    adapted = pw.adapt(across(X[~is_new], samples[~is_new]), X[is_new], prevalence=0.5, quiet=True)
    by_hand = pw.predict(adapted, X[is_new], quiet=True).predictions.set_index("sample_id")
    held_out = across(X, samples).tables["predictions"].set_index("sample_id").loc[by_hand.index]
    assert np.corrcoef(logit(by_hand.probability), logit(held_out.probability))[0, 1] > 0.9999
    assert (by_hand.prediction == held_out.prediction).mean() > 0.98


def test_a_cohort_may_be_on_another_scale(world, result):
    X, samples = world
    other = X.copy()
    other[samples.centre == "C"] = 1000 * 2 ** X[samples.centre == "C"]
    assert across(other, samples).tables["cohorts"]["value"].to_numpy() == pytest.approx(
        result.tables["cohorts"]["value"].to_numpy(), abs=0.03
    )


def test_level_and_prevalence_are_no_signal():
    found = across(*several_cohorts(1, shares=(0.1, 0.5, 0.9), effects=(0, 0, 0)), permutations=19)
    assert found.signal is False and found.estimate.low < 0.5 and "does not transfer" in found.verdict


def test_an_effect_in_one_cohort_makes_no_marker_and_a_cohort_without_any_is_named():
    X, samples = several_cohorts(2, sizes=[70] * 4, shares=[0.5] * 4, effects=(1.2, 1.2, 1.2, 0))
    X.loc[(samples.centre == "A") & (samples.y == "case"), "f9"] += 10
    found = across(X, samples)
    assert "f9" not in found.panel
    assert found.cohorts.failed == ["D"] and "does not transfer to 'D'" in found.verdict
    assert found.cohorts.p_value < 0.01


def test_one_cohort_without_signal_does_not_veto_the_markers_of_the_other_two():
    assert across(*several_cohorts(2, effects=(2, 2, 0))).cohorts.failed == ["C"]


def test_small_sites_that_are_only_unlucky_are_not_said_to_fail():
    found = across(*several_cohorts(1, "survival", [20] * 12, [0.5] * 12, [1.2] * 12), event="event")
    assert found.tables["cohorts"]["value"].min() < 0.65 and not found.cohorts.failed


def test_marker_effects_are_cohens_d(world, result):
    X, samples = world
    effects = result.tables["cohort_effects"].set_index(["feature", "cohort"])["effect"]
    cases, controls = (X["f0"][(samples.centre == "B") & (samples.y == level)] for level in ("case", "control"))
    expected = (cases.mean() - controls.mean()) / np.sqrt((cases.var() + controls.var()) / 2)
    assert effects["f0", "B"] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("task", "least"), [("multiclass", 0.55), ("regression", 0.4), ("survival", 0.65)])
def test_every_task(task, least):
    found = across(*several_cohorts(3, task), **({"event": "event"} if task == "survival" else {}))
    assert found.task == task and found.tables["cohorts"]["value"].min() > least
    assert found.next_cohort.low < found.estimate.value < found.next_cohort.high


def test_a_cohort_of_one_class_gives_that_classs_measure():
    row = across(*several_cohorts(4, shares=(0.5, 0.5, 0))).tables["cohorts"].iloc[2]
    assert row[["value", "sensitivity"]].isna().all() and row.weight == 0 and row.specificity > 0.7


def test_the_only_cohort_with_both_classes_is_not_held_out():
    found = across(*several_cohorts(4, shares=(0.5, 1, 0)))
    assert found.cohorts is None and found.estimate.value > 0.8
    assert "cohorts_not_held_out" in [notice.code for notice in found.notices]


def test_cohorts_that_determine_the_outcome_are_refused():
    with pytest.raises(pw.InputError, match="determine the outcome"):
        across(*several_cohorts(4, shares=(0, 1, 0)))


def test_small_cohorts_are_put_together_or_left_out():
    def names(sizes):
        return list(
            across(*several_cohorts(5, sizes=sizes, shares=[0.5] * 4, effects=[1] * 4)).tables["cohorts"].cohort
        )

    assert names((50, 50, 8, 8)) == ["A", "B", "C + D"]
    assert names((50, 50, 4)) == ["A", "B"]


def test_patient_ids_may_start_again_in_each_cohort_but_a_patient_is_in_only_one(world):
    X, samples = world
    assert across(X, samples.assign(patient=samples.index.str[1:]), groups="patient").n_patients == len(X)
    again = samples.assign(patient=samples.index.str.replace("B000", "A000"))
    assert across(X, again, groups="patient").n_samples == len(X) - 1


def test_sites_are_held_out_beside_the_estimate(world, result):
    found = quick(*world)
    assert not found.cohorts.gives_estimate and found.design.folds > 3
    pd.testing.assert_frame_equal(found.tables["cohorts"], result.tables["cohorts"])


def test_files_with_the_same_features_are_cohorts(world, result):
    X, samples = world
    tables = {name: X.loc[own.index] for name, own in samples.groupby("centre")}
    tables["B"] = tables["B"].iloc[:, ::-1].assign(extra=np.arange(60.0) ** 0.5)
    found = quick(tables, samples[["y"]])
    pd.testing.assert_frame_equal(found.tables["cohorts"], result.tables["cohorts"])


def test_files_that_share_ids_too_are_asked_about(world):
    X, samples = world
    ids = [f"s{row}" for row in range(50)]
    tables = [X.join(samples.y)[samples.centre == name].iloc[:50].set_axis(ids) for name in "BC"]
    with pytest.raises(pw.InputError, match="--join cohorts"):
        pw.read(tables)
    assert pw.discover(tables, target="y", join="cohorts", **QUICK).cohorts.count == 2
    assert pw.read(tables, join="layers").values.shape == (50, 120)
    remeasured = X.iloc[:50] + np.random.default_rng(0).normal(size=(50, 60))
    assert pw.read([X.iloc[:50], remeasured]).values.shape == (50, 120)


def test_the_report_has_both_forest_plots(result, tmp_path):
    result.save(tmp_path / "run")
    page = (tmp_path / "run" / "report.html").read_text()
    assert "figure-cohorts" in page and "figure-cohort_effects" in page and "could not be drawn" not in page
    assert len(pd.read_csv(tmp_path / "run" / "cohorts.csv")) == 3
    assert pw.load(tmp_path / "run").next_cohort.low == pytest.approx(result.next_cohort.low)


def test_pooling_agrees_with_statsmodels():
    meta_analysis = pytest.importorskip("statsmodels.stats.meta_analysis")
    values, variances = np.array([0.1, 0.9, 0.4, 1.3]), np.array([0.02, 0.05, 0.01, 0.1])
    ours, theirs = pool(values, variances), meta_analysis.combine_effects(values, variances, method_re="dl")
    assert (ours.mean, ours.variance, ours.between, ours.i_squared) == pytest.approx(
        (theirs.mean_effect_re, theirs.var_eff_w_re, theirs.tau2, theirs.i2)
    )


def test_the_range_narrows_with_cohorts_that_agree():
    good, poor = Interval(0.85, 0.79, 0.9), Interval(0.55, 0.47, 0.63)
    ranges = [from_one_cohort(AUC(), good), *(from_several_cohorts(AUC(), [good] * count) for count in (3, 12))]
    assert ranges[0][0] < ranges[1][0] < ranges[2][0] < good.low
    assert np.ptp(from_several_cohorts(AUC(), [good, poor] * 6)) > 2 * np.ptp(ranges[2])


def test_candidates_limit_the_search_across_cohorts(world):
    candidates = ["f0", "f1", "f10", "f11", "f12"]
    found = across(*world, candidates=candidates, chosen_elsewhere=True)
    assert {"f0", "f1"} <= set(found.panel) <= set(candidates)


def test_a_saved_panel_says_on_whose_scale_it_reads(world, result, tmp_path):
    (home,) = (notice.facts["cohort"] for notice in result.notices if notice.code == "home_cohort")
    result.save(tmp_path / "run")
    assert f"the cohort “{home}”" in (tmp_path / "run" / "assay.html").read_text()
    table = world[0].join(world[1][["centre"]])
    own = table[table.centre == home]

    def codes(run, samples):
        return {notice.code for notice in pw.predict(run, samples).notices} & {"home_cohort", "other_cohort"}

    assert codes(tmp_path / "run" / "panel.json", own) == {"home_cohort"}
    assert codes(result, own.assign(centre="elsewhere")) == {"other_cohort"}
    assert not codes(pw.adapt(result, own, prevalence=0.5), own.assign(centre="elsewhere"))
