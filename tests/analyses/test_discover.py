import numpy as np
import pandas as pd
import pytest
from cases import QUICK, SMALL, quick, read_cohort, run
from scipy.stats import false_discovery_control, mannwhitneyu, spearmanr
from simulate import World
from sklearn.metrics import confusion_matrix, recall_score

import panelwise as pw

PLANTED = ["f000000", "f000001", "f000002"]


@pytest.fixture(scope="module")
def table():
    return SMALL.draw(0)


@pytest.fixture(scope="module")
def result(table):
    return quick(*table, permutations=39)


def test_the_planted_markers_are_found_and_described(table, result):
    X, samples = table
    panel = result.tables["panel"].set_index("feature")
    cases, controls = (X.loc[samples["y"] == code, PLANTED] for code in (1, 0))
    assert set(result.panel) >= set(PLANTED)
    assert result.signal is True
    assert result.estimate.low < result.estimate.value < result.estimate.high
    assert set(panel.loc[PLANTED, "direction"]) == {"higher in 1"}
    cohens_d = (cases.mean() - controls.mean()) / np.sqrt((cases.var() + controls.var()) / 2)
    np.testing.assert_allclose(panel.loc[PLANTED, "effect"], cohens_d)
    assert (panel.loc[PLANTED, "expected_false"] < 0.01).all()


def test_error_rates_agree_with_a_rank_test(table, result):
    X, samples = table
    ranking = result.ranking.set_index("feature")
    p_values = pd.Series(mannwhitneyu(X[samples["y"] == 1], X[samples["y"] == 0]).pvalue, X.columns)
    discoveries = X.columns[false_discovery_control(p_values) < 0.05]
    assert spearmanr(ranking["p_value"], p_values[ranking.index]).statistic > 0.9
    assert set(ranking.index[ranking["p_adjusted"] < 0.05]) == set(discoveries)


def test_metrics_and_the_confusion_matrix_follow_from_the_predictions(result):
    predictions = result.predictions
    observed, called = predictions["observed"], predictions["prediction"]
    assert result.confusion.iloc[:, 1:].to_numpy().tolist() == confusion_matrix(observed, called).tolist()
    assert result.metrics["sensitivity"]["value"] == pytest.approx(recall_score(observed, called, pos_label="1"))
    assert predictions["probability"][called == "1"].min() > predictions["probability"][called == "0"].max()


def test_baselines_are_paired_with_the_estimate(result):
    baselines = {row["baseline"]: row for row in result.baselines}
    assert list(baselines) == ["no information", "best single marker", "plain LASSO", "all features"]
    assert baselines["best single marker"]["value"] < baselines["plain LASSO"]["value"]
    assert all(row["value"] + row["difference"] == pytest.approx(result.estimate.value) for row in baselines.values())


def test_no_signal_is_the_first_thing_said():
    result = run(World(n=60, p=80, effect=0), permutations=99)
    assert repr(result).startswith("No signal was found")
    assert result.signal is False
    assert not result.tables["panel"]["supported"].any()
    assert result.design.permutations < 99


def test_without_permutations_nothing_is_claimed(table):
    result = quick(*table)
    assert (result.p_value, result.signal) == (None, None)


@pytest.mark.parametrize("task", ["multiclass", "regression", "survival"])
def test_other_tasks(task):
    result = run(World(n=150, p=80, markers=3, effect=2, task=task), permutations=19)
    assert (result.task, result.signal) == (task, True)
    assert result.panel[0] in PLANTED
    assert set(result.ranking.nsmallest(3, "p_value")["feature"]) == set(PLANTED)
    assert result.estimate.low > result.chance


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_papers_vote_with_their_models(task):
    result = run(World(n=30, p=12, markers=1, effect=3, task=task), vote="papers", max_features=1, alpha=0.1)
    expected = ["LR", "SVM", "KNN", "AdaBoost", "RF", "Voting"] if task == "binary" else ["SVR", "RF"]
    assert list(result.sweep.columns[3:]) == expected
    assert result.sweep[["lasso_weight", "mrmr_weight"]].to_numpy().tolist() == [[1, 2], [2, 1]]
    assert result.tables["panel"][["feature", "votes"]].to_numpy().tolist() == [["f000000", 15]]


def test_order_and_units_do_not_matter(table, result):
    X, samples = table
    shuffled = quick(
        X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0), samples[::-1], permutations=39
    )
    assert (shuffled.panel, shuffled.estimate, shuffled.p_value) == (result.panel, result.estimate, result.p_value)
    assert shuffled.predictions.equals(result.predictions)
    raw = [quick(2 ** (X + 10) * scale, samples) for scale in (1e-13, 1e7)]
    assert raw[0].panel == raw[1].panel == result.panel
    assert raw[0].estimate == pytest.approx(result.estimate, abs=1e-3)


def test_constants_copies_sparse_columns_and_a_perfect_marker(table):
    X, samples = table
    few = X["f000001"].where(np.arange(60) < 3)
    X = X.assign(
        twos=2.0, tenths=0.1, once=np.arange(60) == 0, sparse=few, twin=X["f000000"], zperfect=7.0 * samples["y"]
    )
    result = quick(X.astype(float), samples, min_features=4, features="zperfect")
    assert result.panel[0] == "zperfect"
    assert not {"twos", "tenths", "sparse"} & set(result.ranking["feature"])
    assert "twin" not in result.panel
    assert result.tables["panel"].set_index("feature").loc["f000000", "stand_ins"] == "twin: r = 1.00"


@pytest.mark.parametrize(
    "options", [{}, {"vote": "papers", "alpha": 100, "models": "LR"}, {"vote": "papers", "alpha": 1e-9, "models": "LR"}]
)
@pytest.mark.parametrize("width", [1, 2])
def test_very_few_features(table, width, options):
    result = quick(table[0].iloc[:, :width], table[1], permutations=19, **options)
    assert result.panel
    assert result.signal is True


def test_a_rare_class_is_still_called():
    result = run(World(n=150, p=60, markers=3, effect=1.0, prevalence=0.12))
    assert min(result.metrics[name]["value"] for name in ("sensitivity", "specificity")) > 0.55
    assert result.threshold == pytest.approx(0.12)


def test_swapped_labels_are_suspects():
    X, samples = World(n=80, p=40, markers=2, effect=6).draw(0)
    samples.loc[["s00003", "s00040"], "y"] ^= 1
    assert quick(X, samples).suspects == ["s00003", "s00040"]


def test_markers_of_a_covariate_add_nothing_to_it():
    X, samples = World(n=150, p=60, effect=0, confounded=True).draw(0)
    assert quick(X, samples, permutations=39).signal is True
    adjusted = quick(X, samples, covariates="age", permutations=39)
    assert adjusted.verdict.startswith("No signal was found beyond age")
    assert adjusted.baselines[-1]["baseline"] == "covariates alone"
    assert adjusted.baselines[-1]["value"] > 0.75


def test_markers_that_add_to_a_covariate_are_found():
    result = run(World(n=200, p=60, markers=3, effect=1.5, confounded=True), permutations=39)
    assert set(result.ranking["feature"][:3]) == set(PLANTED)
    assert result.signal is True
    assert result.baselines[-1]["difference_low"] > 0


def test_before_and_after_within_patients():
    X, samples = World(n=40, p=40, effect=0, visits=2).draw(0)
    samples["y"] = ["before", "after"] * 20
    X["f000005"] += 2.5 * (samples["y"] == "after")
    result = quick(X, samples, groups="patient", permutations=39)
    assert (result.panel[0], result.signal, result.n_patients) == ("f000005", True, 20)


def test_site_level_and_missingness_tied_to_the_label_are_pointed_out(table, result):
    X, samples = table
    rng, y = np.random.default_rng(0), samples[["y"]].to_numpy()
    samples = samples.assign(Site=np.where(rng.random(60) < 0.1 + 0.8 * y[:, 0], "A", "B"))
    tied = quick((X + 0.6 * y).mask(rng.random(X.shape) < 0.15 * y), samples).confounders
    assert tied.set_index("factor")["tied"].to_dict() == {
        "Site": True,
        "total signal": True,
        "missing values": True,
    }
    assert result.warnings == []


def test_performance_by_sex_shows_where_the_panel_fails():
    X, samples = World(n=160, p=30, effect=0).draw(0)
    samples["Gender"] = ["F", "M"] * 80
    X["f000000"] += 3 * samples["y"] * (samples["Gender"] == "F")
    by_sex = quick(X, samples).subgroups.set_index("level")
    assert by_sex.loc["F", "low"] > by_sex.loc["M", "high"]


def test_a_small_layer_is_not_drowned_by_a_large_one():
    small, samples = World(n=80, p=10, markers=2, effect=1.2).draw(0)
    large = 2 ** World(n=80, p=3000, effect=0).draw(1)[0].add_prefix("g")
    result = quick({"small": small, "large": large[::-1]}, samples)
    layers = result.layers.set_index("layer")
    assert result.tables["panel"]["layer"][:2].tolist() == ["small", "small"]
    assert layers.loc["small", "value"] > 0.8 > layers.loc["large", "value"]
    assert ["log2 was taken" in note for note in result.preprocessing] == [True, False]


def test_objects_may_stand_for_columns(table, result):
    X, samples = table
    assert pw.discover(X, samples["y"][::-1], jobs=1, repeats=1, permutations=0, max_features=5).panel == result.panel
    groups, covariates = np.arange(60) // 2, samples[["age"]].to_numpy()
    plain = pw.discover(X.to_numpy(), samples["y"].to_numpy(), groups=groups, covariates=covariates, jobs=1, repeats=1)
    assert (plain.n_patients, len(plain.covariates), plain.signal) == (30, 1, True)


def test_the_demo_finds_the_papers_markers():
    result = pw.demo(jobs=1, quiet=True)
    assert result.tables["panel"]["gene"][0] == "KLK3"
    assert result.estimate.value > 0.95
    assert {"PZP", "SPINT3", "FSHB"} <= set(" ".join(result.ranking["gene"][:10]).replace("|", " ").split())
    assert any("vendor altered" in note for note in result.notes)


def test_site_confounding_in_a_real_cohort(shared):
    result = quick(read_cohort(shared, "alzheimer_csf"), None, target="label")
    assert result.batch == ["site"]
    assert result.target.positive == "biochemical AD"


def test_two_real_layers(shared):
    folders = [shared / "data" / "cohorts" / name for name in ("ssi_proteomics", "ssi_cytof")]
    result = quick([each / "features.csv.gz" for each in folders], folders[0] / "samples.csv", target="label")
    assert result.layers.set_index("layer")["n_features"].to_dict() == {"ssi_cytof": 1125, "ssi_proteomics": 721}


def test_a_perfect_marker_in_a_tiny_cohort_is_signal():
    assert all(run(World(n=12, p=40, markers=1, effect=8), seed, permutations=99).signal for seed in range(3))


def test_an_outcome_that_differs_mainly_between_patients():
    X, samples = World(n=80, p=40, markers=1, effect=3, task="regression", visits=2).draw(0)
    samples["y"] += np.random.default_rng(0).normal(0, 0.05, 80)
    result = quick(X, samples, groups="patient", permutations=39)
    assert result.signal is True
    assert result.tables["panel"]["p_adjusted"][0] < 1e-6


def test_easy_classes_do_not_take_the_whole_panel():
    X, y = World(n=90, p=100, effect=0).draw(0)[0], np.arange(90) % 5
    for code, columns in enumerate((range(15), range(15, 30), [30], [31], [32])):
        X += np.outer(y == code, np.isin(range(100), columns)) * (8 if code < 2 else 3)
    panel = pw.discover(X, y, min_features=5, **QUICK).tables["panel"]
    assert sorted(panel["direction"]) == [f"higher in {code}" for code in range(5)]
    assert (panel["stand_ins"] != "").tolist() == panel["direction"].isin(["higher in 0", "higher in 1"]).tolist()


def test_a_missing_target_is_answered_with_the_columns_and_no_command():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 5))).add_prefix("f").rename(index="s{}".format)
    with pytest.raises(pw.InputError, match=r"--target\. The sample columns include 'relapse'\.$"):
        pw.discover(X.assign(relapse=["yes", "no"] * 10))
    with pytest.raises(pw.InputError, match="Add a table with --samples"):
        pw.discover(X)
