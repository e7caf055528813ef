import json

import numpy as np
import pandas as pd
import pytest
from cases import SMALL, quick, read_cohort, run
from scipy.special import expit
from simulate import World
from sklearn.metrics import r2_score, roc_auc_score

import panelwise as pw


def raw(seed):
    X, samples = SMALL.draw(seed)
    return 2 ** (X + 10), samples.assign(sex=["F", "M"] * 30)


NEW, NEW_SAMPLES = raw(1)


@pytest.fixture(scope="module")
def result():
    return quick(*raw(0), min_features=3, models="LR")


def test_the_formula_gives_the_probability():
    result = quick(*raw(0), models="LR", covariates="age,sex")
    (formula,) = result.formula
    terms = np.log2(NEW).add_prefix("log2(").add_suffix(")").assign(age=NEW_SAMPLES["age"])
    terms["sex is M"] = 1 * (NEW_SAMPLES["sex"] == "M")
    odds = formula["intercept"] + sum(weight * terms[name] for name, weight in formula["terms"].items())
    predicted = result.predict(NEW, samples=NEW_SAMPLES)
    np.testing.assert_allclose(predicted["probability"], expit(odds))
    assert (predicted["prediction"] == "1").tolist() == (expit(odds) >= result.threshold).tolist()


def test_only_the_panels_columns_in_any_order_and_a_single_row(result):
    whole = result.predict(NEW)
    pd.testing.assert_frame_equal(result.predict(NEW[result.panel[::-1]]), whole)
    pd.testing.assert_frame_equal(result.predict(NEW[result.panel][:1]), whole[:1])


def test_validation_scores_the_frozen_panel(result):
    samples = NEW_SAMPLES.assign(y=NEW_SAMPLES["y"].mask(np.arange(60) < 4))
    validated, plain = result.validate(NEW, samples=samples, target="y"), result.predict(NEW)
    assert validated.predictions["probability"].equals(plain["probability"])
    assert validated.estimate.value == pytest.approx(roc_auc_score(samples["y"][4:], plain["probability"][4:]))
    assert validated.estimate.low < validated.estimate.value < validated.estimate.high
    assert validated.warnings == []


def test_training_samples_are_left_out_of_a_validation_whatever_their_ids(result):
    X, samples = raw(0)
    with pytest.raises(pw.InputError, match="they trained the panel"):
        result.validate(X, samples["y"])
    ids = [f"new{number}" for number in range(80)]
    mixed, y = pd.concat([X[:20], NEW]).set_axis(ids), pd.concat([samples[:20], NEW_SAMPLES])["y"].set_axis(ids)
    validated = result.validate(mixed, y)
    assert validated.n_validated == 60
    assert validated.estimate.value == result.validate(NEW, NEW_SAMPLES["y"]).estimate.value


def test_new_visits_of_training_patients_are_left_out(tmp_path, without_report):
    X, samples = World(n=90, p=30, visits=3).draw(0)
    later, is_new = np.arange(90) % 3 == 2, samples["patient"] >= 20
    trained = ~later & ~is_new
    pw.discover(X[trained], samples=samples, target="y", groups="patient", permutations=0, jobs=1).save(tmp_path)
    saved, asked = pw.load(tmp_path), {"samples": samples, "target": "y"}
    assert saved.validate(X[later], **asked).n_validated == 10
    assert saved.validate(X[is_new], **asked).warnings == []


def test_a_missing_marker_is_refused_by_name(result):
    lacking = NEW.drop(columns=result.panel[1])
    with pytest.raises(pw.InputError, match=f"--allow-missing-markers.*{result.panel[1]}"):
        result.predict(lacking)
    assert set(result.predict(lacking, allow_missing_markers=True)["missing_markers"]) == {1}


@pytest.mark.parametrize("change", [np.log2, lambda X: X * 1000, lambda X: (X - NEW.mean()) / NEW.std()])
def test_another_scale_is_refused(result, change):
    with pytest.raises(pw.InputError, match=f"another scale.*{result.panel[0]}.*--allow-scale-shift"):
        result.predict(change(NEW))
    assert result.predict(change(NEW), allow_scale_shift=True)["prediction"].notna().all()


@pytest.mark.parametrize("change", [np.log2, lambda X: X * 1000])
def test_one_sample_on_another_scale_gets_no_call(result, change):
    predicted = result.predict(change(NEW[:1])).iloc[0]
    assert pd.isna(predicted["prediction"])
    assert "far outside the training range" in predicted["reason"]


def test_unknown_classes_are_refused(result):
    with pytest.raises(pw.InputError, match="the panel knows '0', '1'"):
        result.validate(NEW, NEW_SAMPLES["y"].map({0: "no", 1: "yes"}))


def test_a_normalised_panel_ignores_depth_and_needs_only_its_references():
    X, samples = World(n=60, p=150, markers=3, effect=2).draw(0)
    counts = np.rint(2 ** (X + 8 + np.random.default_rng(0).normal(0, 0.5, (60, 1))))
    result = quick(counts, samples, scale="counts", models="LR")
    np.testing.assert_allclose(result.predict(counts * 3)["probability"], result.predict(counts)["probability"])
    assert len(result.references) <= 20
    pd.testing.assert_frame_equal(result.predict(counts[result.panel + result.references]), result.predict(counts))
    with pytest.raises(pw.InputError, match=result.references[0]):
        result.predict(counts[result.panel])


@pytest.mark.parametrize(
    ("task", "model"),
    [
        *(("binary", model) for model in ("LR", "DLDA", "SVM", "Voting")),
        ("multiclass", "SVM"),
        ("regression", "SVR"),
        ("survival", "Cox"),
    ],
)
def test_every_kind_of_panel_survives_saving(tmp_path, task, model, without_report):
    world = World(n=30, p=10, markers=3, task=task, effect=2)
    result, (X, samples) = run(world, models=model, max_features=2, min_features=2, out=tmp_path), world.draw(1)
    for path in (tmp_path, tmp_path / "panel.json"):
        pd.testing.assert_frame_equal(pw.load(path).predict(X), result.predict(X))
    assert pw.load(tmp_path).validate(X, samples=samples, target="y").estimate.value > result.chance
    text = (tmp_path / "panel.json").read_text()
    assert "s000" not in text
    assert result.holds_sample_values == (model in ("SVM", "SVR", "Voting")) == ("vectors" in text)
    assert any("holds training samples" in note for note in result.notes) == result.holds_sample_values


def test_a_forest_with_a_loop_is_refused(tmp_path, without_report):
    run(World(n=20, p=3, markers=1, effect=2), models="RF", max_features=1, out=tmp_path)
    content = json.loads((tmp_path / "panel.json").read_text())
    content["panels"][""]["model"]["arrays"]["children"][0] = [0, 0]
    (tmp_path / "panel.json").write_text(json.dumps(content))
    with pytest.raises(pw.InputError, match="damaged"):
        pw.load(tmp_path)


def test_the_labour_cohorts(shared):
    options = {"target": "label", "groups": "patient_id", "max_features": 20}
    proteins = quick(read_cohort(shared, "labor_proteomics"), None, **options)
    validated = proteins.validate(read_cohort(shared, "labor_proteomics/validation"), target="label")
    assert validated.estimate.value == pytest.approx(
        r2_score(*validated.predictions[["observed", "prediction"]].T.values)
    )
    assert validated.estimate.value > 0.4
    with pytest.raises(pw.InputError, match="another scale"):
        quick(read_cohort(shared, "labor_cytof"), None, **options).predict(
            read_cohort(shared, "labor_cytof/validation")
        )


def test_covariates_are_checked_too():
    X, samples = raw(0)
    result = quick(X, samples.assign(age=60 + 10 * samples["age"]), covariates="age")
    for ages, message in ((365 * 60, "another scale.*'age'"), (None, "'age' is empty")):
        with pytest.raises(pw.InputError, match=message):
            result.predict(NEW, samples=NEW_SAMPLES.assign(age=ages))


def test_an_array_must_keep_its_width():
    X, samples = raw(0)
    with pytest.raises(pw.InputError, match="80 columns"):
        quick(X.to_numpy(), None, target=samples["y"].to_numpy()).predict(NEW.to_numpy()[:, 5:])


def test_layers_with_shared_names_are_matched_in_order():
    (X, samples), noise = raw(0), NEW.sample(frac=1, random_state=0).set_axis(NEW.index)
    result = quick({"rna": X, "protein": noise}, samples)
    expected = result.predict({"protein": noise, "rna": NEW})
    assert result.panel[0].startswith("rna:")
    pd.testing.assert_frame_equal(result.predict({"new rna": NEW, "new protein": noise}), expected)
