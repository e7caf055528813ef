"""New samples are read as training was, and get no call if they failed or are in other units, however few they are."""

import numpy as np
import pandas as pd
import pytest
from cases import quick
from simulate import World

import panelwise as pw
from panelwise import readers

WORLD = World(n=100, p=30, markers=3, effect=1.5)
SCALES = {"amounts": lambda X: 2 ** (2 + X / 2), "intensities": lambda X: 2 ** (15 + X / 2), "logs": lambda X: X}


@pytest.fixture(scope="module", params=SCALES)
def trained(request):
    """A result, and new samples on its scale."""
    (X, samples), scale = WORLD.draw(0), SCALES[request.param]
    return quick(scale(X), samples, min_features=3, max_features=3), scale(WORLD.draw(1)[0])


@pytest.fixture(scope="module")
def tight():
    """Of markers that vary by less than a tenth, so that a factor of 2 can be told in one sample."""
    (X, samples), (new, outcomes) = WORLD.draw(0), WORLD.draw(1)
    return quick(2 ** (10 + X / 12), samples, min_features=3, max_features=3), 2 ** (10 + new / 12), outcomes["y"]


def read_like(training, cell, **options):
    """The side of the limit on which one new cell is put, and whether it has a value."""
    recipe = pw.read(training, **options).reading
    new = pd.DataFrame({"f000000": [cell], "f000001": [3.5]}, ["new"])
    data = readers.read(new, replayed=recipe)
    return data.measurements.sides[0, 0], not np.isnan(data.values[0, 0])


@pytest.mark.parametrize(
    ("scale", "side"),
    [(SCALES["intensities"], -1), (SCALES["amounts"], -1), (lambda X: X + 28, 1), (SCALES["logs"], 0)],
    ids=["intensities", "small amounts", "cycles", "logs or differences of cycles"],
)
def test_training_decides_what_undetermined_means(scale, side):
    assert read_like(scale(WORLD.draw(0)[0]), "Undetermined") == (side, False)


def test_training_decides_what_zero_means():
    X = WORLD.draw(0)[0]
    assert [read_like(scale(X), 0)[1] for scale in SCALES.values()] == [True, False, True]


def test_a_table_that_was_read_before_keeps_each_layers_recipe_and_takes_a_stated_scale():
    X = WORLD.draw(0)[0]
    layers = {"pcr": pw.read(X + 28, scale="ct"), "protein": pw.read(2**X)}
    assert [each["scale"] for each in pw.read(layers).reading["layers"]] == ["ct", "auto"]
    assert pw.read(pw.read(X), scale="ct").reading["layers"][0]["scale"] == "ct"


@pytest.mark.parametrize("opened", [pd.DataFrame, pw.read])
def test_a_lone_undetermined_amount_is_low(opened):
    X, samples = World(n=60, p=10, markers=1, effect=4).draw(0)
    result = quick(2 ** (X + 3), samples, max_features=1)
    assert result.predict(opened(pd.DataFrame({"f000000": ["Undetermined"]}, ["new"])))["prediction"].tolist() == ["0"]


@pytest.mark.parametrize("cell", [0, "<LOD", "<0.5"])
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("only_markers", [False, True])
def test_a_sample_in_which_nothing_was_detected_gets_no_call(trained, cell, count, only_markers):
    result, X = trained
    X = X[result.panel if only_markers else X.columns][:count].astype(object)
    X.iloc[0] = cell
    predicted = result.predict(X)
    assert predicted["prediction"].isna().tolist() == [True] + [False] * (count - 1)
    assert "failed" in predicted["reason"][0]


@pytest.mark.parametrize("cell", [0, "<LOD"])
def test_a_marker_that_no_sample_has_is_absent(trained, cell):
    result, X = trained
    marker = result.panel[-1]
    with pytest.raises(pw.InputError, match=f"every value of '{marker}' is empty, zero or undetected"):
        result.predict(X.assign(**{marker: cell}))
    given, dropped = (
        result.predict(each, allow_missing_markers=True)
        for each in (X.assign(**{marker: cell}), X.drop(columns=marker))
    )
    pd.testing.assert_frame_equal(given, dropped)


def test_controls_without_any_marker_of_the_cases_are_called():
    def cohort(seed):
        X, samples = World(n=60, p=10, effect=0).draw(seed)
        X = 2**X
        X.iloc[:, :3] *= samples[["y"]].to_numpy()
        return X, samples

    result, (X, samples) = quick(*cohort(0), min_features=3, max_features=3), cohort(1)
    assert set(result.predict(X.loc[samples["y"] == 0, result.panel])["prediction"]) == {"0"}


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("factor", [2, 1 / 2, 10, 1000])
@pytest.mark.parametrize("changed", ["one", "all"])
def test_a_few_samples_in_other_units_get_no_calls(tight, count, factor, changed):
    result, X, _ = tight
    X = X[result.panel][:count].copy()
    X[result.panel[-1:] if changed == "one" else result.panel] *= factor
    assert result.predict(X)["prediction"].isna().all()


def test_one_amount_that_was_not_logged_cannot_be_a_hundredth_of_the_usual():
    X, samples = WORLD.draw(0)
    result, new = quick(50 + 10 * X, samples, min_features=3, max_features=3), 50 + 10 * WORLD.draw(1)[0][:1]
    new[result.panel[-1]] /= 100
    assert "other units" in result.predict(new)["reason"][0]


def test_the_other_features_give_away_the_units_of_one_sample(trained):
    result, X = trained
    reason = result.predict(X[:1] * 2 if (X > 0).all(axis=None) else X[:1] + 2)["reason"][0]
    assert f"other units than in training: '{result.panel[0]}' is " in reason and ", against " in reason


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_cases_in_the_right_units_are_scored(tight, count):
    result, X, y = tight
    for start in range(0, 48, 4):
        assert result.predict(X[y == 1][start : start + count])["prediction"].notna().all()


def test_a_validation_keeps_shallow_strangers_and_drops_multiplied_training_samples():
    world = World(n=60, p=150, markers=3, effect=2, measured_as="counts")
    (X, samples), (new, outcomes) = world.draw(0), world.draw(1)
    X.iloc[0], shallow = X.iloc[0] // 8, new // 8
    mixed = pd.concat([X[:20] * 1000, shallow]).set_axis([f"new{number}" for number in range(80)])
    validated = quick(X, samples).validate(mixed, [*samples["y"][:20], *outcomes["y"]], allow_scale_shift=True)
    (seen,) = (each for each in validated.summary["notices"] if each["code"] == "seen_in_training")
    assert seen["facts"]["samples"] == list(mixed.index[:20])
