"""An adapted panel, against what the panel at home says of the same patients."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cases import quick, run
from scipy.special import expit
from simulate import World
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score

import panelwise as pw
from panelwise.models.fitting import linear
from panelwise.tasks import TASKS
from panelwise.validation import home

WORLD = World(n=160, p=12, markers=4, effect=1.3)
(NEW, NEW_SAMPLES), (LATER, LATER_SAMPLES) = WORLD.draw(1), WORLD.draw(2)


def at_home(X):
    return 2 ** (X + 10)


def elsewhere(X):
    """Every feature has another unit and another slope."""
    return 2 ** (X * np.linspace(0.7, 1.5, X.shape[1]) + np.linspace(6, 2, X.shape[1]))


@pytest.fixture(scope="module")
def result():
    X, samples = WORLD.draw(0)
    return quick(at_home(X), samples, min_features=4, max_features=4)


def accuracy(predictions):
    return balanced_accuracy_score(LATER_SAMPLES["y"].astype(str), predictions["prediction"])


MOSTLY_CASES = NEW.index[(NEW_SAMPLES["y"] == 1) | (np.arange(160) % 9 == 0)]
WAYS = {
    "labels": (MOSTLY_CASES, {"target": "y"}),
    "controls": (NEW.index[NEW_SAMPLES["y"] == 0], {"controls": "y=0"}),
    "prevalence": (MOSTLY_CASES, {"prevalence": NEW_SAMPLES["y"][MOSTLY_CASES].mean()}),
    "only cases": (NEW.index[NEW_SAMPLES["y"] == 1], {"prevalence": 1}),
    "bridge": (NEW.index[:12], {"bridge": at_home(NEW[:12])[::-1]}),
}


@pytest.mark.parametrize("way", WAYS)
def test_later_patients_are_called_as_well_as_at_home_even_one_at_a_time(result, way):
    rows, known = WAYS[way]
    adapted = pw.adapt(result, elsewhere(NEW).loc[rows], samples=NEW_SAMPLES.loc[rows], **known)
    predictions = adapted.predict(elsewhere(LATER))
    assert adapted.panel == result.panel
    assert accuracy(predictions) > accuracy(result.predict(at_home(LATER))) - 0.05
    alone = adapted.predict(elsewhere(LATER).iloc[7][adapted.panel])
    assert alone["probability"][0] == pytest.approx(predictions["probability"][7])
    assert (adapted.estimate is not None) == (way == "labels")


@pytest.mark.parametrize(
    ("platform", "options"),
    [(elsewhere, {}), (lambda X: X - 3, {}), (lambda X: X + 20, {}), (lambda X: 28 - X, {"scale": "ct"})],
)
def test_a_bridge_gives_the_probabilities_of_home(result, platform, options):
    adapted = pw.adapt(result, platform(NEW), bridge=at_home(NEW[:10]), **options)
    expected = result.predict(at_home(LATER))["probability"]
    np.testing.assert_allclose(adapted.predict(platform(LATER))["probability"], expected, atol=1e-6)


def test_the_folder_is_a_run_and_the_formula_gives_its_probability(result, tmp_path):
    pw.adapt(result, elsewhere(NEW), prevalence=0.5, out=tmp_path, jobs=1)
    saved = json.loads((tmp_path / "result.json").read_text())
    (formula,), odds = saved["formula"], 0
    for marker, rule, weight in zip(saved["panel"], saved["formula_terms"], formula["terms"].values(), strict=True):
        odds += weight * np.log2(elsewhere(LATER)[marker]).clip(rule["at_least"], rule["at_most"])
    predictions = pw.predict(tmp_path, elsewhere(LATER)).predictions
    np.testing.assert_allclose(predictions["probability"], expit(odds + formula["intercept"]))
    assert "50% were stated to be 1" in (tmp_path / "report.html").read_text()
    assert "s000" not in (tmp_path / "panel.json").read_text()
    with pytest.raises(pw.InputError, match="another scale"):
        pw.predict(tmp_path, at_home(LATER))


def test_a_held_out_sample_has_no_part_in_its_own_adaptation(result):
    X, y = elsewhere(NEW[:60]), NEW_SAMPLES["y"][:60]
    first = pw.adapt(result, X, y)
    X.iloc[0] *= 3
    moved = pw.adapt(result, X, y).predictions["probability"] != first.predictions["probability"]
    assert first.estimate.value == pytest.approx(roc_auc_score(y, first.predictions["probability"]))
    assert 60 - moved.sum() == 11  # the other samples of its fold


def test_samples_that_trained_or_recalibrated_the_panel_do_not_validate_it(result):
    labelled = pw.adapt(result, elsewhere(NEW[:60]), NEW_SAMPLES["y"][:60])
    assert labelled.validate(elsewhere(NEW), NEW_SAMPLES["y"]).n_validated == 100
    X, samples = WORLD.draw(0)
    with pytest.raises(pw.InputError, match="they trained the panel"):
        pw.adapt(result, 4 * at_home(NEW), prevalence=0.5).validate(4 * at_home(X), samples["y"])


def test_an_absent_marker_is_fitted_around_and_its_cost_is_measured(result):
    lost = result.panel[0]
    adapted = pw.adapt(result, elsewhere(NEW).drop(columns=lost), prevalence=0.5)
    validated = adapted.validate(elsewhere(LATER).drop(columns=lost), LATER_SAMPLES["y"])
    cost = result.validate(at_home(LATER), LATER_SAMPLES["y"]).estimate.value - validated.estimate.value
    assert adapted.refit.absent == [lost] and adapted.panel == result.panel[1:]
    assert 0 < adapted.refit.with_all - adapted.refit.without == pytest.approx(cost, abs=0.04)


def test_two_classes_that_merge_count_though_a_third_stays_far_off():
    codes = np.arange(120) % 3
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["far", "near"])
    X += np.column_stack([8 * (codes == 0), 3 * (codes == 1)])
    found = pw.discover(X, np.array(list("abc"))[codes], jobs=1, repeats=1, permutations=0, min_features=2)
    adapted = pw.adapt(found, X[["far"]].assign(group=np.array(list("abc"))[codes]), controls="group=a")
    assert adapted.refit.separation_kept == pytest.approx(2 / 3, abs=0.08)


def test_the_refit_of_a_discriminant_is_the_discriminant_of_the_rest(monkeypatch):
    monkeypatch.setattr(home, "_SHRINKAGE", 0)
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3)) + np.outer(y, [1, 0.5, -1])
    whole, rest = (LinearDiscriminantAnalysis(solver="lsqr").fit(each, y) for each in (X, X[:, 1:]))
    model = home.Home.of(X, y).refitted(linear(whole.coef_, whole.intercept_), np.arange(3) > 0, TASKS["binary"]("ab"))
    np.testing.assert_allclose(model.scores(X)[:, 0], rest.decision_function(X[:, 1:]), atol=1e-5)


@pytest.mark.parametrize("task", ["multiclass", "regression", "survival"])
def test_every_task_is_adapted_from_labels_and_ranked_without(task):
    world = World(n=120, p=8, markers=3, task=task, effect=2)
    found, (X, samples), (later, outcomes) = run(world, max_features=3), world.draw(1), world.draw(2)
    expected = found.validate(later, samples=outcomes, target="y").estimate.value
    adapted = pw.adapt(found, 3 * X + 20, samples=samples, target="y")
    assert adapted.validate(3 * later + 20, samples=outcomes, target="y").estimate.value > expected - 0.07
    shifted = found.validate(later + 20, samples=outcomes, target="y")
    assert shifted.n_called == 0 and shifted.estimate.value > 0.65
    if task == "regression":
        assert adapted.estimate.value == pytest.approx(r2_score(samples["y"], adapted.predictions["prediction"]))
        assert shifted.estimate.value == pytest.approx(
            shifted.predictions["score"].corr(outcomes["y"].reset_index(drop=True))
        )


@pytest.mark.parametrize(
    ("rows", "known", "message"),
    [
        (160, {}, "say what is known.*--target.*--controls.*--prevalence.*--bridge"),
        (160, {"prevalence": 0.5, "target": "y"}, "Keep one"),
        (8, {"prevalence": 0.5}, "at least 15 samples, and there are 8"),
        (160, {"controls": "y=healthy"}, "No sample has 'healthy'"),
        (20, {"bridge": at_home(NEW[:20]).set_axis(NEW.index[:20][::-1])}, "do not agree"),
        (20, {"bridge": elsewhere(NEW[:20])}, "as they were measured at home"),
    ],
)
def test_refusals(result, rows, known, message):
    with pytest.raises(pw.InputError, match=message):
        pw.adapt(result, elsewhere(NEW[:rows]), samples=NEW_SAMPLES[:rows], **known)


def test_cycles_that_are_not_declared_are_noticed(result):
    with pytest.raises(pw.InputError, match=r"wrong way round.*--scale ct"):
        pw.adapt(result, 28 - NEW, NEW_SAMPLES["y"])
    assert "--scale ct" in pw.adapt(result, 28 - NEW, prevalence=0.5).warnings[0]


def test_markers_are_matched_by_gene(result):
    data = pw.read(elsewhere(NEW))
    features = data.features.assign(gene=data.features.index).set_axis("assay " + data.features.index)
    adapted = pw.adapt(result, replace(data, features=features), prevalence=0.5)
    assert adapted.panel == [f"assay {name}" for name in result.panel]


def test_a_run_of_format_1_is_adapted():
    saved = Path(__file__).parents[1] / "product" / "format_1"
    old, new = pw.load(saved / "discover"), pw.read(saved / "new.csv")
    new = new.take_samples(np.arange(12) % new.n_samples)
    new = replace(new, samples=new.samples.set_axis([f"bridge {number}" for number in range(12)]))
    doubled = replace(new, values=2 * new.values)
    expected = old.predict(new)["probability"]
    adapted = pw.adapt(old, doubled, bridge=new).predict(doubled)["probability"]
    np.testing.assert_allclose(adapted, expected, atol=0.02)


def test_sweden_is_ranked_as_it_is_and_called_once_adapted(shared):
    def cohort(name):
        folder = shared / "data" / "families" / "alzheimer_csf" / name
        return [pd.read_csv(folder / file, index_col=0) for file in ("features.csv.gz", "samples.csv")]

    X, samples = (pd.concat(parts) for parts in zip(cohort("berlin"), cohort("magdeburg_kiel"), strict=True))
    found, (new, outcomes) = quick(X, samples[["label"]], target="label", max_features=15), cohort("sweden")
    as_it_is = found.validate(new, outcomes["label"])
    assert as_it_is.estimate.value > 0.85 and "`adapt`" in " ".join([as_it_is.verdict, *as_it_is.warnings])
    adapted = pw.adapt(found, new, prevalence=0.5).validate(new, outcomes["label"])
    assert adapted.n_called >= 58 and adapted.metrics["balanced accuracy"].value > 0.8
