"""Values beyond a limit keep their side, and numbers that stand for gaps are gaps."""

import numpy as np
import pandas as pd
import pytest

import panelwise as pw


def frame(values):
    return pd.DataFrame(values).add_prefix("f").rename("s{:02}".format)


def with_cell(word, level=20.0):
    table = frame(np.random.default_rng(0).normal(level, 1, (12, 3))).astype(object)
    table.iloc[2, 1] = word
    return table


@pytest.mark.parametrize(
    ("word", "value", "side"),
    [
        ("<LOD", np.nan, -1),
        ("< 0.5", 0.5, -1),
        ("N.D.", np.nan, -1),
        ("OOR <", np.nan, -1),
        (-np.inf, np.nan, -1),
        (">1000", 1000, 1),
        ("≥1e3 pg/ml", 1000, 1),
        (">ULOQ", np.nan, 1),
        ("Undetermined", np.nan, 1),
    ],
)
def test_a_limit_keeps_its_side(word, value, side):
    data = pw.read(with_cell(word))
    np.testing.assert_equal(data.values[2, 1], value)
    assert data.censored[2, 1] == data.censored.sum() == side
    assert pw.read(with_cell(word).T, orientation="columns", where="f0>0", exclude="f0").censored[2, 0] == side


def test_undetermined_is_high_only_among_ct_values():
    assert pw.read(with_cell("Undetermined")).features["ct"].all()
    assert pw.read(with_cell("Undetermined", level=500)).censored[2, 1] == -1
    assert pw.read(with_cell("not detected"), scale="ct").censored[2, 1] == 1


def test_limits_pass_through_layers_averages_and_changes():
    table = with_cell("<LOD")
    samples = pd.DataFrame({"patient": np.arange(12) // 2, "visit": ["a", "b"] * 6, "crp": ["<5", 7] * 6}, table.index)
    assert pw.read({"one": with_cell(1.0), "two": table}).censored[2].tolist() == [0, 0, 0, 0, -1, 0]
    assert pw.read(table, samples=samples, features="crp").censored[:2, -1].tolist() == [-1, 0]
    assert not pw.read(table, samples=samples, average_replicates="patient").censored.any()
    assert pw.read(table, samples=samples, change="visit=a,b", pair_by="patient").censored[1, 1] == 1


RNG = np.random.default_rng(0)
LOGS = RNG.normal(size=(40, 60)) + RNG.normal(10, 2, 60)
COUNTS = RNG.poisson(2 ** (LOGS - 8)).astype(float)
GAPS = RNG.random(LOGS.shape) < 0.1


@pytest.mark.parametrize(("values", "code"), [(LOGS, 0), (LOGS, -999), (LOGS - 10, -99), (2 ** (LOGS + 10), 0)])
def test_a_heap_apart_from_the_rest_is_gaps(values, code):
    data = pw.read(frame(np.where(GAPS, code, values)))
    assert (np.isnan(data.values) == GAPS).all()
    assert data.gap_codes == (code,)


@pytest.mark.parametrize(
    "values",
    [
        COUNTS,
        np.log2(COUNTS + 1),
        np.log1p(1e6 * COUNTS / COUNTS.sum(axis=1, keepdims=True) / 1e3),
        COUNTS / COUNTS.sum(axis=1, keepdims=True),
        np.round(LOGS - 10, 1),
        RNG.integers(-1, 2, LOGS.shape),
    ],
    ids=["counts", "logged counts", "logged rates", "shares", "centred", "copy numbers"],
)
def test_true_zeros_stay(values):
    assert (values == 0).any()
    assert not np.isnan(pw.read(frame(values)).values).any()


def test_the_user_can_say_what_a_zero_is():
    assert not np.isnan(pw.read(frame(np.where(GAPS, 0, LOGS)), zeros="values").values).any()
    assert (np.isnan(pw.read(frame(COUNTS), zeros="missing").values) == (COUNTS == 0)).all()
