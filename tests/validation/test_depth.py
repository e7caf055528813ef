"""Depth and loading are no signal, however the table was written, and removing them costs no real marker."""

import numpy as np
import pandas as pd
import pytest
from cases import quick, study_of
from simulate import World

import panelwise as pw
from panelwise.preprocessing import Preparation, Samples, learn
from panelwise.validation.depth import depth_bins, detection_is_tied
from panelwise.validation.fold import preprocess_everyone

CASES = np.arange(80) % 2
SAMPLES = pd.DataFrame({"y": CASES})


def table(form, width=200, effect=0.0, fold=3.0, seed=0):
    """Cases are `fold` times as deep. The first two features are up by `effect` in them, and the third is down."""
    rng = np.random.default_rng(seed)
    abundances = np.concatenate([[2, 2, 3], rng.normal(0, 1.5, width - 3)])
    logs = abundances + rng.normal(0, 0.7, (80, width)) + (np.log2(fold) * CASES + rng.normal(0, 0.4, 80))[:, None]
    logs[:, :3] += effect * np.outer(CASES, [1, 1, -1])
    counts = rng.poisson(2**logs)
    totals = counts.sum(axis=1, keepdims=True)
    seen = pd.DataFrame(np.where(logs > rng.normal(-0.5, 0.3, logs.shape), 1e5 * 2**logs, np.nan))
    cycles = pd.DataFrame(39.5 - logs).round(2)
    forms = {
        "counts": counts,
        "log2(count + 1)": np.log2(counts + 1).round(3),
        "ln(CPM + 1)": np.log1p(1e6 * counts / totals),
        "CPM": (1e6 * counts / totals).round(2),
        "intensities": 1e5 * 2**logs,
        "non-detects": seen,
        "filled with the minimum": seen.fillna(seen.min()),
        "filled with half of it": seen.fillna(seen.min() / 2),
        "Undetermined": cycles.astype(object).mask(cycles > 40, "Undetermined"),
        "capped at 40": cycles.clip(upper=40),
        "filled at random": np.log2(seen).fillna(pd.DataFrame(rng.normal(15.5, 0.5, logs.shape))),
        "log CPM with half a read": np.log2(1e6 * (counts + 0.5) / totals),
    }
    return pd.DataFrame(forms[form]).add_prefix("g")


REMOVABLE = [
    ("log2(count + 1)", 200),
    ("ln(CPM + 1)", 200),
    ("CPM", 200),
    ("non-detects", 200),
    ("filled with the minimum", 200),
    ("filled with half of it", 200),
    ("Undetermined", 200),
    ("capped at 40", 200),
    ("counts", 40),
    ("intensities", 45),
    ("Undetermined", 24),
]


def prepared(X):
    study = study_of(X, SAMPLES).study
    return study, preprocess_everyone(study)


@pytest.mark.parametrize(("form", "width"), REMOVABLE)
def test_the_prepared_features_differ_between_the_groups_only_by_chance(form, width):
    study, preprocessor = prepared(table(form, width))
    values = preprocessor.apply(study.samples(), preprocessor.usable)
    squared_t = len(values) * np.corrcoef(study.y, values.T)[0, 1:] ** 2
    assert squared_t.mean() < 1.6  # 1 by chance


@pytest.mark.parametrize(("form", "width"), REMOVABLE[::2])
def test_real_markers_are_found_beside_unequal_depth(form, width):
    result = quick(table(form, width, effect=1.5), SAMPLES)
    assert result.panel[0] in {"g0", "g1", "g2"}
    assert result.estimate.value > 0.85
    assert not result.summary["batch"] and not result.summary["unexplained"]


@pytest.mark.parametrize("form", ["log2(count + 1)", "capped at 40"])
def test_a_saved_panel_replays_the_removal_of_depth(form, tmp_path):
    training = table(form, effect=1.5)
    result = quick(training, SAMPLES, out=tmp_path / "run")
    reopened = pw.load(tmp_path / "run").predict(training)["probability"]
    np.testing.assert_allclose(reopened, result.predict(training)["probability"])
    assert reopened[CASES == 1].mean() > reopened[CASES == 0].mean() + 0.5


@pytest.mark.parametrize("fold", [1.5, 3])
@pytest.mark.parametrize("form", ["filled at random", "log CPM with half a read"])
def test_depth_that_cannot_be_removed_is_not_called_signal(form, fold):
    result = quick(table(form, fold=fold), SAMPLES, permutations=19)
    assert result.signal is False
    assert "depth or loading" in result.summary["verdict"]


def test_a_real_signal_survives_within_bins_of_depth():
    X = table("filled at random", effect=2, fold=1.5)
    assert depth_bins(*prepared(X)) is not None
    assert quick(X, SAMPLES, permutations=19).signal


@pytest.mark.parametrize(("width", "raised"), [(10, 10), (10, 8), (30, 24), (45, 30)])
def test_a_targeted_panel_that_mostly_rises_is_left_as_it_is(width, raised):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(80, width)) + rng.normal(0, 0.5, (80, 1)) + np.outer(CASES, np.arange(width) < raised)
    study, preprocessor = prepared(pd.DataFrame(20 * 2**logs).add_prefix("cytokine"))
    assert preprocessor.loading.normalisers == (None,)
    assert depth_bins(study, preprocessor) is None


def test_a_flag_does_not_take_on_the_loading():
    flag = np.arange(80) // 2 % 2
    samples = Samples(np.column_stack([flag, table("intensities")]))
    preprocessor, values = learn(samples, Preparation(normalize="median"))
    assert len(np.unique(values[:, 0])) == len(np.unique(preprocessor.apply(samples)[:, 0])) == 2


def test_loading_is_removed_from_a_small_table_in_which_every_feature_has_gaps():
    X = table("intensities", 30)
    _, preprocessor = prepared(X.mask(X.rank() <= 16))
    assert preprocessor.loading.normalisers[0] is not None


@pytest.mark.parametrize(("loading", "is_tied"), [(1, False), (2, True)])
def test_detection_that_goes_with_the_outcome_is_noticed(loading, is_tied):
    study = study_of(*World(p=100, effect=0, measured_as="intensities", depth_tie=loading).draw(0)).study
    assert detection_is_tied(study) is is_tied
