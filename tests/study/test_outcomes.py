"""The event and the positive class are read right, and a copy of the outcome is no marker."""

import numpy as np
import pytest
from cases import quick, study_of
from simulate import World

import panelwise as pw
from panelwise.study.outcome.as_trained import known_outcome

CLASSES, SURVIVAL = World(n=60, p=30), World(n=80, p=30, task="survival", effect=1.5)


@pytest.mark.parametrize(
    ("control", "case"),
    [
        ("control", "AD"),
        ("HC", "Crohn"),
        ("non-responder", "Responder"),
        ("Normal", "Cancer"),
        ("WT", "KO"),
        ("HealthyControl", "AD"),
        ("NormalTissue", "Adenocarc"),
        ("ADControl", "AD"),
    ],
)
def test_the_control_is_not_the_positive_class(control, case):
    X, samples = CLASSES.draw(0)
    assert study_of(X, samples.assign(y=np.where(samples["y"], case, control))).study.task.levels == (control, case)


@pytest.mark.parametrize(
    ("name", "control", "case"),
    [
        ("healthy", "yes", "no"),
        ("is_control", "1", "0"),
        ("IsNormal", "True", "False"),
        ("relapse_free", "1", "0"),
        ("case_control", "0", "1"),
        ("disease_control", "0", "1"),
        ("non_survivor", "no", "yes"),
    ],
)
def test_the_name_says_whether_yes_is_the_control(name, control, case):
    X, samples = CLASSES.draw(0)
    question = study_of(X, samples.assign(**{name: np.where(samples.pop("y"), case, control)}), target=name)
    assert question.study.task.levels == (control, case)


def read_as_trained(trained, given, flipped=False, positive=None):
    """The outcomes as the training coded them, and as they are read from a column of another name."""
    X, samples = CLASSES.draw(0)
    question = study_of(X, samples.rename(columns={"y": trained}), target=trained)
    new = pw.read(X, samples=samples.assign(**{given: samples.pop("y") ^ int(flipped)}))
    return question.study.y.tolist(), known_outcome(new, question.target, given, None, positive).y.tolist()


@pytest.mark.parametrize(
    ("trained", "given", "flipped"),
    [
        ("dead", "survived", True),
        ("alive", "died", True),
        ("responder", "non_responder", True),
        ("is_male", "is_female", True),
        ("dead", "deceased", False),
        ("survived", "alive", False),
        ("label", "relapse", False),
    ],
)
def test_a_new_cohort_may_ask_the_opposite_question(trained, given, flipped):
    expected, found = read_as_trained(trained, given, flipped)
    assert found == expected


@pytest.mark.parametrize(("trained", "given"), [("dead", "survival_5y"), ("label", "survived")])
def test_a_new_column_that_may_be_reversed_is_asked_about(trained, given):
    with pytest.raises(pw.InputError, match=r"other way round.*--positive"):
        read_as_trained(trained, given, flipped=True)
    expected, found = read_as_trained(trained, given, flipped=True, positive="0")
    assert found == expected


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


@pytest.mark.parametrize("name", ["no_relapse", "surviving", "EventFree", "not_dead", "alive_without_disease"])
@pytest.mark.parametrize("levels", [(1, 0), ("yes", "no")])
def test_no_is_the_event_where_the_name_asks_who_is_well(name, levels):
    assert study_of(*coded(name, *levels), event=name).target.event_levels == (str(levels[1]),)


def test_an_unclear_event_in_a_new_cohort_is_not_read_as_in_training():
    target = study_of(*coded("status", 0, 1), event="status").target
    X, samples = coded("survival_5y", 1, 0)
    with pytest.raises(pw.InputError, match="--positive"):
        known_outcome(pw.read(X, samples=samples), target, "y", "survival_5y", None)


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [("status", 1, 2), ("censored", 1, 0), ("relapse_free_status", 1, 0), ("survival_5y", 1, 0)],
)
def test_an_unclear_event_is_asked_about(name, censored, event):
    with pytest.raises(pw.InputError, match="--positive"):
        quick(*coded(name, censored, event), event=name)


@pytest.mark.parametrize("in_one_file", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        "os_days status",
        "futime fustat",
        "duration observed",
        "time delta",
        "days outcome",
        "t2death death",
        "ttr relapse",
        "days_to_stroke stroke",
    ],
)
def test_censoring_is_not_ignored(names, in_one_file):
    time, status = names.split()
    X, samples = World(n=40, p=300, task="survival").draw(0)
    samples = samples.rename(columns={"y": time, "status": status})
    with pytest.raises(pw.InputError, match=f"--event {status}"):
        study_of(*((X.join(samples), None) if in_one_file else (X, samples)), target=time)


@pytest.mark.parametrize(
    ("target", "other", "warns"),
    [
        ("weeks", "smoking_status", True),
        ("latency", "event", True),
        ("bmi", "death", False),
        ("Survivin", "death", False),
    ],
)
def test_a_number_that_may_be_no_time_does_not_stop_the_run(target, other, warns):
    X, samples = SURVIVAL.draw(0)
    question = study_of(X, samples.rename(columns={"y": target, "status": other}), target=target)
    assert any(notice.code == "censoring_possible" for notice in question.notices) == warns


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
    assert result.tables["roles"].query("subject == 'grp'")["role"].tolist() == ["sample column", "passed over"]


@pytest.mark.parametrize("permutations", [0, 19])
def test_the_verdict_says_predicts_only_of_an_interval_above_chance(permutations):
    results = [
        quick(*World(n=40, p=30, effect=effect).draw(seed), permutations=permutations)
        for effect in (0, 0.8, 2)
        for seed in range(3)
    ]
    claims = [" predicts " in result.verdict for result in results]
    assert claims == [result.estimate.low > 0.5 and result.signal is not False for result in results]
    assert 0 < sum(claims) < len(claims)


def test_no_gain_is_counted_from_below_chance():
    below = 0
    for seed in range(4):
        result = quick(*World(n=40, p=30, effect=0).draw(seed))
        below += (result.tables["baselines"]["value"] < 0.5).sum()
        assert (result.tables["baselines"]["difference"] <= result.estimate.value - 0.5 + 1e-9).all()
    assert below
