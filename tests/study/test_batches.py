"""A plate is no signal, and a signal beside a plate is kept."""

from dataclasses import replace

import numpy as np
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
