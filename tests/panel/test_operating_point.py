"""Thresholds, the grey zone and the prevalence."""

from dataclasses import replace

import numpy as np
import pytest
from cases import quick, study_of
from scipy.special import logit
from scipy.stats import norm
from simulate import World
from sklearn.metrics import recall_score, roc_curve

import panelwise as pw
from panelwise.analyses.discover.method import method_for
from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.errors import InputError
from panelwise.execution.workers import Workers
from panelwise.report import page
from panelwise.report.figures.predictions import each_class
from panelwise.statistics.intervals import interval
from panelwise.statistics.thresholds import class_quantiles, clear_of_ties, predictive_values, thresholds_for
from panelwise.validation.estimate import cross_validate, held_out_predictions, outer_folds
from panelwise.validation.operating import at_operating_point

WORLD = World(n=100, p=30, markers=3, effect=1.0)


@pytest.fixture(scope="module")
def plain():
    return quick(*WORLD.draw(0))


@pytest.fixture(scope="module")
def specific():
    return quick(*WORLD.draw(0), specificity=0.9, prevalence=0.05)


@pytest.fixture(scope="module")
def new():
    return WORLD.draw(1, 400)


@pytest.mark.parametrize(("count", "required"), [(20, 0.9), (50, 0.95), (30, 0.99)])
def test_a_threshold_meets_its_requirement_on_average(count, required):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], count)
    quantiles = np.array([class_quantiles(rng.normal(y), y, np.ones(len(y))) for _ in range(600)])
    specificities = norm.cdf(logit(thresholds_for({"specificity": required}, quantiles)[0]))
    sensitivities = norm.sf(logit(thresholds_for({"sensitivity": required}, quantiles)[0]) - 1)
    assert [specificities.mean(), sensitivities.mean()] == pytest.approx([required, required], abs=0.01)


def test_a_threshold_never_splits_samples_with_one_score():
    """Three in ten cases have the marker undetected. To find nine in ten, the test must call those too."""
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 50)
    scores = np.where(np.arange(100) % 50 < np.where(y, 15, 40), 0.0, rng.uniform(1, 2, 100))
    unseen = class_quantiles(scores + rng.normal(0.05, 0.01, 100), y, np.ones(100))
    threshold, _ = thresholds_for({"sensitivity": 0.9}, clear_of_ties(unseen, scores, y))
    assert logit(threshold) < 0


def test_the_ppv_keeps_its_doubt_when_no_control_was_called():
    sensitivity, specificity = interval(0.8, 0, "share", 40), interval(1.0, 0, "share", 40)
    ppv, npv = predictive_values(sensitivity, specificity, 0.05)
    assert (ppv.value, ppv.high) == (1, 1)
    assert ppv.low == pytest.approx(0.05 * 0.8 / (0.05 * 0.8 + 0.95 * (1 - specificity.low)), abs=0.02)
    assert npv.low < npv.value == pytest.approx(0.95 / (0.95 + 0.05 * 0.2))


def test_a_held_out_sample_has_no_say_in_its_threshold():
    study = study_of(*replace(WORLD, n=40).draw(0)).study
    method = method_for(study, DiscoverOptions(max_features=3))
    folds = outer_folds(study, method, 1)
    own = folds[0] == 0

    def thresholds(each):
        validation = cross_validate(each, method, folds, Workers(), "")
        return at_operating_point(held_out_predictions(each, validation, Workers()), {"specificity": 0.9}).thresholds

    before, after = thresholds(study), thresholds(replace(study, X=np.asfortranarray(study.X + 3 * own[:, None])))
    assert np.array_equal(before[own], after[own])
    assert not np.allclose(before[~own], after[~own])


def test_the_reported_figures_are_those_of_the_held_out_calls(specific):
    table, point = specific.tables["predictions"], specific.summary["operating_point"]
    assert ((table["probability"] >= table["threshold"]) == (table["prediction"] == "1")).all()
    found, cleared = (recall_score(table["observed"], table["prediction"], pos_label=each) for each in "10")
    assert (point["sensitivity"], point["specificity"]) == pytest.approx((found, cleared))
    assert point["ppv"] == pytest.approx(0.05 * found / (0.05 * found + 0.95 * (1 - cleared)))
    assert point["npv"] == pytest.approx(0.95 * cleared / (0.95 * cleared + 0.05 * (1 - found)))
    assert point["intervals"]["specificity"]["low"] < 0.9 < point["intervals"]["specificity"]["high"]
    assert specific.metrics["PPV"].value == pytest.approx(point["ppv"])
    assert each_class(specific.record)[0].share == pytest.approx(0.05)


def test_the_choice_changes_neither_the_panel_nor_its_estimate(plain, specific):
    assert (specific.panel, specific.estimate, specific.suspects) == (plain.panel, plain.estimate, plain.suspects)


def test_a_prevalence_moves_probabilities_by_bayes_rule_and_no_call(plain, new):
    before, after = plain.predict(new[0]), pw.predict(plain, new[0], prevalence=0.05, quiet=True)
    odds = before["probability"] / (1 - before["probability"]) * 0.05 / 0.95
    assert after.predictions["probability"].to_numpy() == pytest.approx(odds / (1 + odds))
    assert after.predictions["prediction"].equals(before["prediction"])
    point = after.operating_point
    assert point.sensitivity == plain.operating_point.sensitivity
    assert point.ppv == pytest.approx(point.sensitivity / (point.sensitivity + 19 * (1 - point.specificity)))


@pytest.mark.usefixtures("without_report")
def test_a_saved_panel_takes_a_requirement_that_no_new_sample_affects(plain, specific, new, tmp_path):
    X, samples = new
    saved = plain.save(tmp_path / "run") / "panel.json"
    later = pw.predict(saved, X, samples=samples, target="y", specificity=0.9, prevalence=0.05, quiet=True)
    assert later.operating_point.threshold == pytest.approx(specific.threshold)
    assert later.predictions["prediction"].equals(specific.predict(X)["prediction"])
    cleared = (later.predictions["prediction"].to_numpy()[samples["y"] == 0] == "0").mean()
    assert later.operating_point.specificity == pytest.approx(cleared)
    assert cleared == pytest.approx(0.9, abs=0.08)


def test_a_given_threshold_is_a_probability_at_the_given_prevalence(plain, new):
    table = plain.predict(new[0], threshold=0.2, prevalence=0.1)
    assert (table["threshold"] == 0.2).all()
    assert ((table["probability"] >= 0.2) == (table["prediction"] == "1")).all()


def test_a_grey_zone_lies_between_ruling_out_and_ruling_in(new):
    X, samples = new
    result = quick(*WORLD.draw(0), rule_in=0.95, rule_out=0.95).validate(X, samples=samples, target="y")
    point, table = result.operating_point, result.predictions
    expected = np.select(
        [table["probability"] >= point.threshold, table["probability"] < point.rule_out.threshold],
        ["1", "0"],
        "grey zone",
    )
    assert list(table["prediction"]) == list(expected)
    assert point.grey_zone.value == pytest.approx((expected == "grey zone").mean())
    assert point.rule_out.sensitivity == pytest.approx((expected[samples["y"] == 1] != "0").mean())
    assert result.tables["confusion"].iloc[:, 1:].sum().tolist() == [
        (expected == each).sum() for each in ("0", "grey zone", "1")
    ]
    assert "Between them lies the grey zone" in page.html(result.record)


def test_thresholds_that_cross_leave_no_grey_zone(plain, new):
    table = plain.predict(new[0], rule_in=0.5, rule_out=0.5)
    assert table["threshold"].equals(table["rule_out_threshold"])
    assert set(table["prediction"]) == {"0", "1"}


def test_a_requirement_that_new_samples_miss_is_a_warning(specific, new):
    X, samples = new
    result = specific.validate(X + 0.6, samples=samples, target="y", allow_scale_shift=True)
    assert "requirement_missed" in [notice.code for notice in result.notices]


def test_the_band_surrounds_the_roc_curve(plain):
    table, band = plain.tables["predictions"], plain.tables["roc"]
    false, found, _ = roc_curve(table["observed"] == "1", table["probability"])
    assert band["sensitivity"].tolist() == pytest.approx(
        [found[false <= 1 - each + 1e-9].max() for each in band["specificity"]]
    )
    assert band["sensitivity"].between(band["low"], band["high"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"specificity": 0.9, "sensitivity": 0.8}, "--rule-in 0.9 and --rule-out 0.8"),
        ({"rule_in": 0.9}, "needs both"),
        ({"specificity": 90}, "from 0.01 to 0.999"),
        ({"prevalence": 0.1, "target": "age"}, "two classes"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_remedy(options, message):
    with pytest.raises(InputError, match=message):
        quick(*WORLD.draw(0), **options)
