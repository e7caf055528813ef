"""The event and the positive class are read right, and a copy of the outcome is no marker."""

import numpy as np
import pytest
from cases import quick, study_of
from simulate import World

import panelwise as pw

CLASSES, SURVIVAL = World(n=60, p=30), World(n=80, p=30, task="survival", effect=1.5)


@pytest.mark.parametrize(
    ("control", "case"),
    [("control", "AD"), ("HC", "Crohn"), ("non-responder", "Responder"), ("Normal", "Cancer"), ("WT", "KO")],
)
def test_the_control_is_not_the_positive_class(control, case):
    X, samples = CLASSES.draw(0)
    assert study_of(X, samples.assign(y=np.where(samples["y"], case, control))).study.task.levels == (control, case)


def coded(name, censored, event, seed=0):
    X, samples = SURVIVAL.draw(seed)
    return X, samples.drop(columns="status").assign(**{name: np.where(samples["status"], event, censored)})


@pytest.mark.parametrize(
    ("name", "censored", "event", "options"),
    [
        ("survived", "yes", "no", {}),
        ("alive", 1, 0, {}),
        ("vital", "Living", "Deceased", {}),
        ("status", 1, 2, {"positive": 2}),
        ("status", 1, 0, {"positive": 0}),
    ],
)
def test_the_event_is_the_same_in_training_and_validation(name, censored, event, options):
    result = quick(*coded(name, censored, event), event=name, **options)
    X, samples = coded(name, censored, event, seed=1)
    plain = quick(*coded("status", 0, 1), event="status")
    assert result.target.counts == plain.target.counts
    expected = plain.validate(X, samples=coded("status", 0, 1, seed=1)[1], target="y").estimate
    assert result.validate(X, samples=samples, target="y").estimate == expected


@pytest.mark.parametrize(("name", "censored", "event"), [("status", 1, 2), ("censored", 1, 0)])
def test_an_unclear_event_is_asked_about(name, censored, event):
    with pytest.raises(pw.InputError, match="--positive"):
        quick(*coded(name, censored, event), event=name)


def test_censoring_is_not_ignored():
    X, samples = SURVIVAL.draw(0)
    with pytest.raises(pw.InputError, match="--event status"):
        quick(X, samples.rename(columns={"y": "os_days"}), target="os_days")


def test_another_time_is_no_marker():
    X, samples = SURVIVAL.draw(0)
    assert "t2" not in study_of(X.assign(t2=samples["y"] / 30.4), samples, event="status").data.features.index


def test_the_birth_year_is_no_marker_of_age():
    X, samples = World(n=60, p=30, task="regression").draw(0)
    age = (60 + 10 * samples["y"]).round()
    assert "born" not in study_of(X.assign(born=2020 - age), samples.assign(y=age)).data.features.index


def test_a_second_coding_is_no_marker_but_a_perfect_protein_is():
    X, samples = CLASSES.draw(0)
    result = quick(X.assign(grp=samples["y"] + 1, XIST=X["f000010"] + 20 * samples["y"]), samples)
    assert result.panel == ["XIST"]
    assert result.tables["roles"].set_index("subject").loc["grp", "role"] == "outcome's copy"


@pytest.mark.parametrize("permutations", [0, 19])
def test_the_verdict_says_predicts_only_of_an_interval_above_chance(permutations):
    results = [
        quick(*World(n=40, p=30, effect=effect).draw(seed), permutations=permutations)
        for effect in (0, 0.8, 2)
        for seed in range(3)
    ]
    claims = [" predicts " in result.verdict for result in results]
    assert claims == [result.estimate.low > 0.5 for result in results]
    assert 0 < sum(claims) < len(claims)


def test_no_gain_is_counted_from_below_chance():
    below = 0
    for seed in range(4):
        result = quick(*World(n=40, p=30, effect=0).draw(seed))
        below += (result.tables["baselines"]["value"] < 0.5).sum()
        assert (result.tables["baselines"]["difference"] <= result.estimate.value - 0.5 + 1e-9).all()
    assert below
