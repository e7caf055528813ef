"""What is asked is understood, or refused with the remedy, before anything is fitted."""

import numpy as np
import pytest
from cases import quick, read_cohort, study_of
from simulate import World

import panelwise as pw
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Preparation
from panelwise.study.question import build_study

X, SAMPLES = World(n=40, p=12).draw(0)


def posed(columns, features=X, **asked):
    return study_of(features, SAMPLES.assign(**columns), **asked)


@pytest.mark.parametrize(
    ("y", "asked", "task", "levels"),
    [
        (["M", "m ", "M", "F"], {}, "binary", ("F", "M")),
        (["case", "control"], {}, "binary", ("control", "case")),
        (["Responder", "Non-responder"], {}, "binary", ("Non-responder", "Responder")),
        (["case", "control"], {"positive": "CONTROL"}, "binary", ("case", "control")),
        (["AD", "CN"], {}, "binary", ("CN", "AD")),
        (["Mild impairment", "Normal"], {}, "binary", ("Normal", "Mild impairment")),
        (["Non-survivor", "Survivor"], {}, "binary", ("Survivor", "Non-survivor")),
        ([2, 10], {"positive": 2}, "binary", ("10", "2")),
        (["yes", "no", "unknown", ""], {}, "binary", ("no", "yes")),
        ([1, 2, 3, 3], {}, "multiclass", ("1", "2", "3")),
        ([1, 2, 3, 3], {"task": "regression"}, "regression", ()),
        ([0.13, 2.7, 5, 6], {}, "regression", ()),
    ],
)
def test_the_task_is_inferred(y, asked, task, levels):
    found = posed({"y": y * (40 // len(y))}, **asked).study.task
    assert (found.name, found.levels) == (task, levels)


def test_unknown_labels_are_left_out_and_counted():
    question = posed({"y": ["a", "b", "unknown", None] * 10})
    assert question.data.n_samples == 20
    assert "for lack of 'y': 20 of the samples" in question.notices[-1].text


@pytest.mark.parametrize(
    ("columns", "asked", "message"),
    [
        ({}, {"target": None}, "--target"),
        ({"outcome": 1}, {"target": "outcom"}, "Did you mean 'outcome'"),
        ({"y": "a"}, {}, "only one value"),
        ({"y": ["a"] * 38 + ["b"] * 2}, {}, "'b' has 2"),
        ({"y": [f"P{i}" for i in range(40)]}, {}, "neither a number nor a class"),
        ({"lab_id": range(40)}, {"target": "lab_id"}, "id column"),
        ({"y": [*range(39), ">90"]}, {}, "text such as '>90'"),
        ({}, {"positive": "yes"}, "not a level"),
        ({"y": list("abcd") * 10}, {"task": "binary"}, "--merge"),
        ({"Patient ID": np.arange(40) // 2}, {}, "--groups 'Patient ID'.*--groups none"),
        ({"y": [0] * 30 + [1] * 10, "donor": np.arange(40) // 5}, {"groups": "donor"}, "patients.*'1' has 2"),
        ({"Patient #": np.arange(40) // 2}, {}, "--groups"),
        ({"donor": np.arange(40) // 10}, {}, "--groups"),
        ({"patient": [each for i in range(20) for each in (i, None)]}, {"groups": "patient"}, "merged cells"),
        ({"y": [*range(9)] * 4 + [9, 9, 0, 0]}, {}, "--task regression"),
        ({"censored": [0, 1] * 20}, {"event": "censored"}, "--positive"),
        ({}, {"task": "survival"}, "--event"),
        ({"status": [1, 2] * 20}, {"event": "status"}, "--positive"),
        ({"status": [0, 1] * 20}, {"target": "age", "event": "status"}, "negative times"),
    ],
)
def test_refusals(columns, asked, message):
    with pytest.raises(pw.InputError, match=message):
        posed(columns, **asked)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_feature": 3}, "Did you mean 'max_features'"),
        ({"max_features": 0}, "--max-features must be a whole number"),
        ({"permutations": -1}, "--permutations"),
        ({"max_missing": 30}, "from 0 to 1"),
        ({"transform": "ln"}, "--transform must be one of"),
        ({"models": "XGB"}, "--models has"),
        ({"alpha": 0.1}, "--vote papers"),
        ({"covariates": "y"}, "cannot be a covariate"),
        ({"jobs": 0}, "--jobs"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pw.InputError, match=message):
        quick(X, SAMPLES, **options)


def test_nothing_to_select_from():
    with pytest.raises(pw.InputError, match="every feature is constant"):
        quick(X * 0 + 2, SAMPLES)


def test_the_user_can_say_that_samples_are_independent():
    assert len(set(posed({"patient": np.arange(40) // 2}, groups="none").study.patients)) == 40


def test_a_feature_as_the_target_takes_its_gene_along():
    data = pw.read(2 ** (X + 5), scale="linear")
    data.features["gene"] = ["MGMT", "MGMT|OTHER", *"ABCDEFGHIJ"]
    question = build_study(data, QuestionOptions(target="mgmt"), Preparation(), 0)
    assert list(question.data.features.index) == list(X.columns[2:])
    np.testing.assert_allclose(question.study.y, X["f000000"] + 5)


@pytest.mark.parametrize(
    "status", [["1:DECEASED", "0:LIVING"], ["Deceased", "living"], ["Dead", "Alive"], [1, 0], [True, False]]
)
@pytest.mark.parametrize("target", ["death,contact", "contact,death"])
def test_survival_as_clinics_record_it(status, target):
    columns = {"status": status * 20, "death": [100, None] * 20, "contact": [90, 300] * 20}
    assert posed(columns, target=target, event="status").study.y.tolist() == [[100, 1], [300, 0]] * 20


def test_survival_refuses_to_drop_the_censored():
    columns = {"status": [1, 0] * 20, "days_to_death": [100, None] * 20, "days_followed": [None, 300] * 20}
    with pytest.raises(pw.InputError, match=r"20 of 20 censored.*--target days_to_death,days_followed"):
        posed(columns, target="days_to_death", event="status")


def test_survival_in_a_real_cohort(shared):
    data = read_cohort(shared, "cptac_gbm_metabolome")
    result = quick(data, None, target="days_to_death,days_to_last_contact", event="vital_status")
    assert result.target.counts == {"event": 37, "censored": 34}
    assert set(result.kaplan_meier["risk_group"]) == {"high", "low"}


def test_control_probes_in_a_plain_table_are_no_predictors():
    features = X.rename(columns={"f000000": "AFFX-BioB-5_at"})
    assert "AFFX-BioB-5_at" not in posed({}, features).data.features.index
    features["AFFX-BioB-5_at"] += 20 * SAMPLES["y"]
    assert quick(features, SAMPLES, keep_controls=True).panel[0] == "AFFX-BioB-5_at"


def test_covariates_with_gaps_or_stray_text():
    ages = np.arange(40) % 15 + 50.0
    assert quick(X, SAMPLES.assign(age=np.where(ages == 50, np.nan, ages)), covariates="age").n_samples == 37
    with pytest.raises(pw.InputError, match="'>89' among its numbers"):
        quick(X, SAMPLES.assign(age=[">89", *ages[1:]]), covariates="age")


def test_one_wild_outcome_stops_the_run():
    with pytest.raises(pw.InputError, match="'s00000' has 9999"):
        posed({"y": [9999, *np.linspace(0, 5, 39)]})


def test_survival_without_comparable_patients():
    with pytest.raises(pw.InputError, match="no C-index"):
        quick(X, SAMPLES.assign(y=[5, 9] * 20, status=[0, 1] * 20), event="status")
