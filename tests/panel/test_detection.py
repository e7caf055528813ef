"""An undetected value is low, and depth is no signal, from the file to a new patient's call."""

import numpy as np
import pandas as pd
import pytest
from cases import cohort_files, quick, read_cohort, study_of
from simulate import World

import panelwise as pw
from panelwise.validation.fold import preprocess_everyone

LABEL_FREE = World(n=60, p=150, effect=0, measured_as="intensities")


@pytest.mark.parametrize("world", [LABEL_FREE, World(n=60, p=150, effect=0)], ids=["label-free", "otherwise complete"])
def test_a_protein_that_only_cases_have_is_the_marker(world):
    def cohort(seed):
        X, samples = world.draw(seed)
        return X.assign(on=X[X.mean().idxmax()].where(samples["y"] == 1)), samples

    result, (X, samples) = quick(*cohort(0)), cohort(1)
    assert result.panel[0] == "on"
    assert (result.predict(X)["prediction"].to_numpy() == samples["y"].astype(str)).mean() > 0.9


def test_the_kind_of_gaps_is_learned():
    X, samples = LABEL_FREE.draw(0)
    at_random = World(n=60, p=150).draw(0)[0].mask(np.random.default_rng(0).random(X.shape) < 0.1)
    assert (preprocess_everyone(study_of(X, samples).study).gaps.gap_sides == -1).all()
    assert (preprocess_everyone(study_of(at_random, samples).study).gaps.gap_sides == 0).all()


@pytest.mark.parametrize(("cell", "call"), [("<LOD", "0"), ("<0.5", "0"), (">1000", "1")])
def test_a_value_beyond_a_limit_keeps_its_side_in_predict(cell, call):
    X, samples = World(n=60, p=10, markers=1, effect=4).draw(0)
    result = quick(2 ** (X + 3), samples, max_features=1)
    assert result.predict(pd.DataFrame({"f000000": [cell]}, ["new"]))["prediction"].tolist() == [call]


def test_more_cycles_are_less_and_undetermined_is_least():
    X, samples = World(n=60, p=10, markers=1, effect=-4).draw(0)
    cycles = (X + 34).round(2).astype(object).mask(X > 1, "Undetermined")
    result = quick(cycles, samples, max_features=1)
    assert result.tables["panel"]["direction"][0] == "higher in 1"
    assert result.predict(pd.DataFrame({"f000000": ["Undetermined"]}, ["new"]))["prediction"].tolist() == ["0"]


@pytest.mark.parametrize("reads", [0.3, 5, 1000])
@pytest.mark.parametrize("options", [{}, {"normalize": "median"}, {"normalize": "total"}], ids=str)
def test_depth_is_no_signal_at_any_count_level(reads, options):
    y, values = np.arange(80) % 2, []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        expected = np.outer(3.0**y * rng.lognormal(0, 0.3, 80), reads * rng.lognormal(0, 1, 200))
        counts = pd.DataFrame(rng.poisson(expected * rng.gamma(5, 0.2, expected.shape))).add_prefix("g")
        values.append(pw.discover(counts, y, jobs=1, quiet=True, repeats=1, permutations=0, **options).estimate.value)
    assert np.mean(values) < 0.63


def test_loading_is_no_signal_though_it_decides_what_is_detected():
    world = World(n=80, p=200, effect=0, measured_as="intensities", depth_tie=2)
    assert np.mean([quick(*world.draw(seed)).estimate.value for seed in range(15)]) < 0.58


def test_a_panel_from_other_countries_works_in_sweden(shared):
    features, samples = cohort_files(shared, "alzheimer_csf")
    trained = read_cohort(shared, "alzheimer_csf", where="site!=Sweden")
    result = pw.discover(trained, target="label", permutations=0, jobs=1, quiet=True)
    validated = result.validate(features, samples=samples, where="site=Sweden", target="label")
    assert validated.estimate.value >= 0.88
    assert validated.n_validated >= 58  # the two samples with the most gaps may get no call
