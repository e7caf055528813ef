"""A plate is no signal, and a signal beside a plate is kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cases import quick, study_of
from simulate import World
from sklearn.metrics import roc_auc_score

import panelwise as pw

PLATES = World(n=80, p=100, effect=0, plate_tie=0.85)


def plates(name="plate", seed=0, **changes):
    X, samples = replace(PLATES, **changes).draw(seed)
    return X, samples.rename(columns={"plate": name})


@pytest.mark.parametrize(("name", "options"), [("PlateId", {}), ("TMT plex", {}), ("freezer", {"batch": "freezer"})])
def test_a_plate_effect_is_no_signal(name, options):
    results = [quick(*plates(name, seed), permutations=19, **options) for seed in range(5)]
    assert all(result.batch == [name] for result in results)
    assert np.mean([result.estimate.value for result in results]) < 0.62
    assert sum(result.signal for result in results) <= 1


def test_the_plate_effect_would_pass_for_signal():
    assert quick(*plates(), batch="none").estimate.value > 0.75


def test_markers_are_found_beside_a_plate_effect_and_work_without_it():
    result = quick(*plates(effect=2.0, markers=3), permutations=19)
    X, samples = replace(PLATES, effect=2.0, markers=3).fair.draw(1)
    assert result.signal and set(result.panel[:2]) <= set(X.columns[:3])
    assert roc_auc_score(samples["y"], result.predict(X, allow_scale_shift=True)["probability"]) > 0.9


def test_shuffles_stay_within_their_batches():
    study = study_of(*plates()).study
    shuffled = study.shuffled(np.random.default_rng(0))
    assert (shuffled != study.y).any()
    assert (np.bincount(study.batches, shuffled) == np.bincount(study.batches, study.y)).all()


def test_a_batch_that_determines_the_outcome_stops_the_run():
    with pytest.raises(pw.InputError, match="'plate' determines 'y'"):
        quick(*plates(plate_tie=1.0))


@pytest.mark.parametrize("tie", [0.85, 1.0])
def test_no_signal_is_claimed_that_an_unknown_column_explains(tie):
    table = plates("freezer", seed=1, plate_tie=tie)
    result = quick(*table, permutations=39)
    assert result.signal is False
    assert "--clinical freezer" in result.verdict
    assert quick(*table, permutations=39, clinical="freezer").signal is True


def test_a_signal_that_survives_within_a_tied_column_is_claimed():
    X, samples = World(n=80, p=100, markers=3, effect=2).draw(0)
    ward = samples["y"] == (np.random.default_rng(0).random(80) < 0.8)
    result = quick(X, samples.assign(ward=np.where(ward, "east", "west")), permutations=39)
    assert (result.signal, result.batch) == (True, [])


@pytest.mark.parametrize(
    ("name", "levels"), [("diagnosis", ("healthy", "ill")), ("is_case", (0, 1)), ("y_code", (1, 2))]
)
def test_a_second_coding_of_the_outcome_is_no_batch(name, levels):
    X, samples = World(n=60, p=40, markers=3, effect=2).draw(0)
    assert quick(X, samples.assign(**{name: np.array(levels)[samples["y"]]}), permutations=39).signal is True


def test_a_run_order_is_cut_into_runs_of_neighbours():
    X, samples = World(n=72, p=20).draw(0)
    assert np.bincount(study_of(X, samples.assign(order=range(72)), batch="order").study.batches).tolist() == [12] * 6


def test_the_site_of_a_tumour_is_no_batch():
    assert not study_of(*plates("tumour site")).study.has_batches


def with_column(name, control, case):
    X, samples = World(n=60, p=20).draw(0)
    return X, samples.assign(**{name: np.where(samples["y"], case, control)})


@pytest.mark.parametrize("name", ["batch_label", "plate_group"])
def test_a_vague_word_does_not_hide_a_plate(name):
    with pytest.raises(pw.InputError, match=f"'{name}' determines 'y'"):
        study_of(*with_column(name, "A", "B"))


@pytest.mark.parametrize(
    "column",
    [
        ("kit_no", 1, 2),
        ("tube_type", "EDTA", "heparin"),
        ("source", "NC", "Mayo"),
        ("origin", "University", "Cancer Center"),
        ("shelf_group", "A", "B"),
        ("sample_type", "serum", "plasma"),
        ("fasting", "no", "yes"),
        ("sex", "F", "M"),
    ],
)
def test_a_word_does_not_excuse_a_column_that_determines_the_outcome(column):
    assert [tied.name for tied in study_of(*with_column(*column)).roles.tied] == [column[0]]


@pytest.mark.parametrize("column", [("group", "A", "B"), ("cohort", "Healthy donor", "IBD"), ("ClinicalDx", 0, 1)])
def test_passing_over_a_column_is_said(column):
    question = study_of(*with_column(*column))
    assert not question.roles.tied
    assert any(f"--batch {column[0]} overrules" in notice.text for notice in question.notices)


@pytest.mark.parametrize(
    "column", [("days_in_hospital", 0, 5), ("admitted_to_hospital", 0, 1), ("ICU_admission", "no", "yes")]
)
def test_a_stay_in_hospital_is_no_batch(column):
    question = study_of(*with_column(*column))
    assert not question.study.has_batches
    assert all(tied.is_clinical for tied in question.roles.tied)


def dated(name, spelling, days_apart):
    """The cases came `days_apart` later, and each class over 200 days. No run of 12 ends where the controls do."""
    X, samples = World(n=66, p=40, effect=0, prevalence=0.4, plate_tie=1.0).draw(0)
    days = np.random.default_rng(0).permutation(200)[:66] + days_apart * samples["y"]
    dates = pd.Timestamp("2019-01-01") + pd.to_timedelta(days, "D")
    return X, samples.drop(columns="plate").assign(**{name: dates.dt.strftime(spelling) if spelling else dates})


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%Y", "%Y%m%d", "%d.%m.%Y %H:%M", None])
@pytest.mark.parametrize(("days_apart", "is_tied"), [(0, False), (130, True)])
def test_a_date_is_checked_as_a_possible_batch(spelling, days_apart, is_tied):
    assert bool(study_of(*dated("collection_date", spelling, days_apart)).roles.tied) == is_tied


def test_no_signal_is_claimed_for_classes_collected_one_after_the_other():
    result = quick(*dated("taken", "%Y-%m-%d", 200), permutations=39)
    assert result.signal is False
    assert "--clinical taken" in result.verdict
    assert result.tables["confounders"].set_index("factor").loc["taken", "tied"]


def test_a_date_of_birth_is_no_batch():
    assert not study_of(*dated("date_of_birth", "%Y-%m-%d", 200)).roles.tied
