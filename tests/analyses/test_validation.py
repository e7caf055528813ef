"""A validation says everything at once."""

import numpy as np
import pytest
from cases import quick
from simulate import World
from sklearn.metrics import roc_auc_score

import panelwise as pw

WORLD = World(n=120, p=12, markers=6, effect=1.3)
NEW, SAMPLES = WORLD.draw(1)


@pytest.fixture(scope="module")
def result():
    X, samples = WORLD.draw(0)
    return quick(2 ** (10 + X / 3), samples, min_features=6, max_features=6, covariates="age", transform="log2")


def validate(result, X):
    return result.validate(2 ** (10 + X / 3), samples=SAMPLES, target="y")


@pytest.mark.parametrize("factor", [3, 1000])
def test_every_obstacle_is_in_one_message(result, factor):
    X = factor * 2 ** (10 + NEW.drop(columns=result.panel[0]) / 3)
    with pytest.raises(pw.InputError, match="4 things") as error:
        result.validate(X, SAMPLES["y"].map({0: "no", 1: "yes"}))
    for part in ("lack 1 of the panel's 6 markers", "covariate 'age'", "another scale", "the panel knows"):
        assert part in str(error.value)


@pytest.mark.parametrize("shift", [4, 30])
def test_a_shifted_cohort_is_ranked_as_if_it_were_not(result, shift):
    plain, shifted = validate(result, NEW), validate(result, NEW + shift)
    assert shifted.estimate.value == pytest.approx(plain.estimate.value, abs=0.005)
    assert shifted.estimate.value == pytest.approx(roc_auc_score(SAMPLES["y"], shifted.predictions["score"]))
    assert shifted.predictions["prediction"].isna().all() and "`adapt`" in shifted.verdict


def test_a_threshold_that_fails_is_in_the_headline_and_no_control_is_a_suspect(result):
    plain, moved = validate(result, NEW), validate(result, NEW + 1.7 * (NEW.columns < "f000006"))
    assert plain.warnings == [] and "calibration slope" in plain.verdict and "sensitivity" in plain.verdict
    assert f"specificity {moved.metrics['specificity'].value:.2f}" in moved.verdict and "too high" in moved.verdict
    assert [each.code for each in moved.notices if each.severity == "warning"] == ["level_moved"]
    assert moved.suspects == []


def test_effects_baseline_and_cohort_table(result):
    X = NEW.assign(**{result.panel[-1]: 1.3 - NEW[result.panel[-1]]})
    validated = validate(result, X)
    effects, (cases, controls) = validated.marker_effects, (X[SAMPLES["y"] == code][result.panel] for code in (1, 0))
    np.testing.assert_allclose(
        effects["effect"], (cases.mean() - controls.mean()) / np.sqrt((cases.var() + controls.var()) / 2)
    )
    assert effects["effect_in_training"].tolist() == result.tables["panel"]["effect"].tolist()
    assert effects["finding"].tolist() == ["confirmed"] * 5 + ["reversed"]
    by_age = roc_auc_score(SAMPLES["y"], SAMPLES["age"])
    assert abs(validated.baselines["value"][0] - 0.5) == pytest.approx(abs(by_age - 0.5))
    assert validated.cohort.iloc[0].tolist() == ["samples", "", "120", "60", "60"]
