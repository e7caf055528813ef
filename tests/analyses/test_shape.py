"""Forced markers, candidates, swaps, fixed panels and signatures."""

import html
import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cases import quick, run, study_of, write_tidy
from simulate import World
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import panelwise as pw
from panelwise.analyses.common.naming import FeatureFinder
from panelwise.analyses.discover.method import method_for
from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.cli import main
from panelwise.study.splits import as_splits
from panelwise.validation.estimate import outer_folds

WORLD = World(n=80, p=60, markers=3, effect=1.3)
NOISE = World(n=50, p=300, effect=0)
A, B, C = "f000000", "f000001", "f000002"


def with_twin(X, marker, seed=0, noise=0.5):
    return X.assign(twin=X[marker] + noise * np.random.default_rng(seed).normal(size=len(X)))


def baseline(result, name):
    return next(row for row in result.baselines if row.baseline == name)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "survival"])
def test_every_wish_is_followed_in_every_task(task):
    candidates = [f"f{column:06}" for column in (0, 2, *range(10, 30))]
    wishes = {"include": "f000050", "candidates": candidates, "swap": {A: "f000040"}, "signature": {"known": [B]}}
    result = run(replace(WORLD, task=task), permutations=19, **wishes)
    assert result.panel[0] == "f000050" and {C, "f000040"} <= set(result.panel)
    assert set(result.ranking["feature"]) <= {*candidates, "f000050", "f000040"} - {A}
    assert result.tables["panel"]["frequency"][0] == 1
    assert baseline(result, "known").value > baseline(result, "forced markers alone").value
    fixed = run(replace(WORLD, task=task), panel=[C, A, B], permutations=19)
    assert fixed.panel == [C, A, B] and fixed.signal and fixed.stability is None
    assert "only if the markers were chosen without these samples" in fixed.verdict


@pytest.mark.parametrize("selector", ["effects", "vote", "bw"])
def test_others_are_chosen_for_what_they_add_to_a_forced_marker(selector):
    X, samples = World(n=200, p=30, markers=2, effect=1.0).draw(0)
    X[A] += samples["y"]
    X = with_twin(X, A)
    assert quick(X.drop(columns=A), samples, selector=selector, max_features=1).panel == ["twin"]
    assert quick(X, samples, include=A, selector=selector, min_features=2, max_features=2).panel == [A, B]


def test_forced_markers_stay_though_they_copy_each_other():
    X, samples = WORLD.draw(0)
    assert quick(with_twin(X, A, noise=0.01), samples, include=f"{A},twin").panel[:2] == [A, "twin"]


def test_a_forced_marker_is_prepared_as_any_feature():
    X, samples = WORLD.draw(0)
    X = 2 ** (2 * X + 10)
    X.iloc[:5, 9] = np.nan
    result = quick(X, samples, include="f000009")
    assert result.n_samples == 80 and "log2(f000009)" in result.formula[0].terms


def test_a_signature_and_a_fixed_panel_match_scikit_learn_on_the_same_folds():
    X, samples = WORLD.draw(0)
    study, names = study_of(X, samples).study, [A, "f000007"]
    areas, pairs = [], []
    for train, test in as_splits(outer_folds(study, method_for(study, DiscoverOptions()), 1)):
        values = X[names].to_numpy()
        values = (values - values[train].mean(axis=0)) / values[train].std(axis=0)
        model = LogisticRegression(alpha=20, class_weight="balanced").fit(values[train], study.y[train])
        areas.append(roc_auc_score(study.y[test], model.decision_function(values[test])))
        pairs.append(np.bincount(study.y[test]).prod())
    expected = np.average(areas, weights=pairs)
    result = quick(X, samples, signature=[f"old={A},f000007,absent", "f000008"])
    assert baseline(result, "old").value == pytest.approx(expected)
    assert quick(X, samples, panel=names).estimate.value == pytest.approx(expected, abs=0.01)
    assert "does better than f000008" in result.verdict
    assert any("2 of its 3 markers" in text for text in result.warnings)


def test_a_stand_in_costs_what_the_report_says_and_its_command_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, samples = World(n=200, p=30, markers=2, effect=1.0).draw(1)
    X[A] += samples["y"]
    write_tidy(tmp_path, with_twin(X, A, noise=0.8).rename(columns={"twin": "a <twin>, 2"}), samples)
    monkeypatch.setattr("panelwise.report.figures.catalogue.available", lambda record: {})
    before = pw.discover("data.csv", target="y", max_features=1, repeats=1, permutations=0, jobs=1, out="run")
    (row,) = before.tables["stand_ins"].itertuples()
    (command,) = re.findall(r"<pre>(panelwise .*--swap.*)</pre>", (tmp_path / "run/report.html").read_text("utf-8"))
    main(shlex.split(html.unescape(command))[1:])
    after = pw.load("swapped")
    assert before.panel == [A] and after.panel == ["a <twin>, 2"]
    assert "stand_ins" not in after.tables  # the marker that was swapped out is not offered again
    assert row.difference < -0.02 and row.difference_low < row.difference < row.difference_high
    assert after.estimate.value - before.estimate.value == pytest.approx(row.difference, abs=0.005)


def test_a_swap_on_noise_stays_at_chance_where_cutting_the_table_does_not():
    swapped, cut = [], []
    for seed in range(4):
        X, samples = NOISE.draw(seed)
        panel = quick(X, samples, min_features=5).panel
        X = with_twin(X, panel[0], seed)
        swapped.append(quick(X, samples, min_features=5, swap={panel[0]: "twin"}, permutations=19))
        cut.append(quick(X[["twin", *panel[1:]]], samples, min_features=5))
        assert "twin" in swapped[-1].panel and panel[0] not in swapped[-1].panel
    assert np.mean([each.estimate.value for each in swapped]) < 0.6
    assert sum(each.signal for each in swapped) <= 1
    assert np.mean([each.estimate.value for each in cut]) > 0.8


def test_a_swap_that_changes_nothing_says_so():
    assert "did not choose 'f000030'" in run(WORLD, swap="f000030=f000031", max_features=2).warnings[0]


@pytest.mark.parametrize(("keyword", "count"), [("panel", 6), ("include", 6), ("candidates", 10)])
def test_markers_that_were_picked_from_these_samples_are_refused(keyword, count):
    X, samples = NOISE.draw(0)
    luckiest = X.corrwith(samples["y"]).abs().nlargest(count).index
    with pytest.raises(pw.InputError, match="picked from these same samples"):
        quick(X, samples, max_features=6, **{keyword: luckiest})
    assert quick(X, samples, max_features=6, chosen_elsewhere=True, **{keyword: luckiest}).estimate.value > 0.65
    assert quick(*NOISE.draw(1), max_features=6, **{keyword: luckiest}).estimate.low < 0.5


def test_the_true_markers_are_not_refused():
    for seed, effect in enumerate([0.5, 0.8, 1.0, 1.5, 3.0]):
        world = World(n=60, p=200, effect=effect)
        assert len(run(world, seed, panel=[f"f{column:06}" for column in world.true_markers]).panel) == 5


def test_the_panel_of_a_run_is_refitted_only_to_other_samples(tmp_path, without_report):
    first = run(WORLD, max_features=1, out=tmp_path / "first")
    with pytest.raises(pw.InputError, match="chosen with 80 of these samples"):
        run(WORLD, panel=tmp_path / "first")
    assert run(WORLD, seed=1, panel=tmp_path / "first" / "panel.csv").panel == first.panel


def test_candidates_come_from_a_list_or_from_another_cohort(tmp_path):
    X, samples = WORLD.draw(0)
    other, others_samples = WORLD.draw(1)
    write_tidy(tmp_path, other.drop(columns=A).assign(**{B: np.nan}), others_samples, "other.csv")
    other.drop(columns=[A, B]).T.to_csv(tmp_path / "rows.csv")
    (tmp_path / "assays.txt").write_text("\n".join([*X.columns[2:], "absent"]))
    cut = quick(X.drop(columns=[A, B]), samples)
    for given in ("other.csv", "rows.csv", "assays.txt"):
        result = quick(X, samples, candidates=tmp_path / given)
        assert result.shape.n_candidates == 58 and result.inputs[-1]["file"].endswith(given)
        assert (result.panel, result.estimate.value) == (cut.panel, pytest.approx(cut.estimate.value))
        assert [row.value for row in result.baselines] == pytest.approx([row.value for row in cut.baselines])
    assert quick(X, samples, candidates=other.drop(columns=[A, B])).panel == cut.panel


@pytest.mark.parametrize(("measured_as", "normalize"), [("intensities", "median"), ("counts", "total")])
def test_a_panel_from_candidates_needs_nothing_that_the_other_cohort_lacks(measured_as, normalize):
    world = replace(WORLD, p=200, measured_as=measured_as)
    other, outcomes = world.draw(1)
    other = other.iloc[:, ::2]
    result = run(world, candidates=other, normalize=normalize)
    assert result.references and {*result.panel, *result.references} <= set(other)
    assert result.validate(other, outcomes["y"]).estimate.value > 0.75


def test_each_layer_alone_keeps_its_own_wishes():
    X, samples = WORLD.draw(0)
    layers = {"first": X.iloc[:, :30], "second": X.iloc[:, 30:]}
    assert list(quick(layers, samples, panel=[A, B]).tables["layers"]["layer"]) == ["first"]
    alone = quick(layers, samples, include="f000040", swap={A: "f000041"}).tables["layers"]
    assert alone["in_panel"].tolist()[1] >= 2 and alone["value"][0] > alone["value"][1]


def test_the_verdict_says_whether_the_panel_adds_to_the_covariates():
    world = World(n=150, p=60, markers=3, effect=0, confounded=True)
    assert "adds nothing to age" in run(world).verdict
    assert "adds nothing to age" in run(world, permutations=19).verdict
    assert "The panel adds to age" in run(replace(world, effect=1.5)).verdict


def test_features_are_found_by_id_gene_uniprot_id_or_name():
    features = pd.DataFrame(
        {
            "gene": ["CGA|FSHB", "FSHB", "HLA-A", ""],
            "uniprot": ["P01215 P01225", "P01225", "P04439", ""],
            "name": ["FSH", "FSH beta", "HLA class I", "1,5-anhydroglucitol"],
        },
        index=["1-1", "2-2", "3-3", "4-4"],
    )
    data = pw.Dataset(np.ones((2, 4)), pd.DataFrame(index=["a", "b"]), features)
    finder = FeatureFinder(data)
    found = {name: finder.find(name) for name in ("2-2", "fshb", "P01215", "HLA.A", "FSH", "TP53", "")}
    assert found == {"2-2": [1], "fshb": [1, 0], "P01215": [0], "HLA.A": [2], "FSH": [0], "TP53": [], "": []}
    assert finder.split("FSHB, 1,5-anhydroglucitol,3-3,") == ["FSHB", "1,5-anhydroglucitol", "3-3"]
    by_protein = replace(data, values=np.ones((2, 2)), features=pd.DataFrame(index=["P04439", "CGA"]))
    assert finder.shared_with(by_protein) == [0, 2]
    # On the same platform, another assay of the gene would not be found there.
    assert finder.shared_with(data.take_features(np.array([1, 2]))) == [1, 2]


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"include": "f00001"}, "no feature, gene, UniProt id or file called 'f00001'. Did you mean"),
        ({"include": "age"}, "--covariates"),
        ({"include": "sparse"}, "--max-missing"),
        ({"include": ","}, "names 0 markers"),
        ({"swap": f"{A}=flat"}, "the same value of 'flat'"),
        ({"include": [A, B], "max_features": 1}, "more than --max-features"),
        ({"panel": A, "include": B}, "--include has no use"),
        ({"swap": A}, "OLD=NEW"),
        ({"swap": f"{A}={A}"}, "other than itself"),
        ({"swap": [f"{A}={B}", f"{A}={C}"]}, "one replacement"),
        ({"candidates": "absent.txt"}, "names no file or feature"),
        ({"candidates": "flat"}, "constant"),
        ({"signature": "old=absent"}, "called 'absent'"),
        ({"signature": "old="}, "NAME=A,B,C"),
        ({"signature": f"all features={A}"}, "another name"),
    ],
)
def test_a_wish_that_cannot_be_met_names_its_remedy(wishes, message):
    X, samples = WORLD.draw(0)
    with pytest.raises(pw.InputError, match=message):
        quick(X.assign(flat=1.0, sparse=X[A].where(np.arange(80) < 9)), samples, **wishes)
