"""A training sample is known again by its values, and no stranger is taken for one."""

import numpy as np
import pytest

from panelwise.study.related.fingerprints import Fingerprints

LEVELS = 300 * np.random.default_rng(0).lognormal(0, 1, 48)


def amounts(depths, seed):
    return np.outer(depths, LEVELS) * np.random.default_rng(seed).lognormal(0, 0.4, (len(depths), len(LEVELS)))


def counts(depths, seed):
    return 1.0 * np.random.default_rng(seed).poisson(amounts(depths, seed))


def seen(trained, new, layers=0):
    return Fingerprints(trained, new, np.zeros(trained.shape[1], int) + layers).same_samples(np.arange(len(trained)))


@pytest.mark.parametrize("measure", [amounts, counts, lambda *given: np.log2(amounts(*given))])
@pytest.mark.parametrize("depth", [0.1, 0.01, 0.001])
def test_shallow_strangers_are_new_and_a_shallow_copy_is_not(measure, depth):
    trained = measure([depth] + [1] * 59, 1)
    assert not seen(trained, measure([depth] * 200, 2)).any()
    assert seen(trained, trained[:5]).all()


@pytest.mark.parametrize("measure", [amounts, counts])
@pytest.mark.parametrize(
    "change", [lambda X: X * 1000, lambda X: (X / 7).round(1), lambda X: 1e6 * X / X.sum(axis=1, keepdims=True)]
)
def test_training_samples_are_known_in_other_units(measure, change):
    trained = measure(np.linspace(0.5, 2, 60), 1)
    assert seen(trained, change(np.vstack([trained[:20], measure([1] * 40, 2)]))).tolist() == [1] * 20 + [0] * 40


def test_logs_may_be_shifted_and_each_layer_by_its_own_amount():
    trained, layers = np.log2(amounts([1] * 60, 1)), np.arange(48) // 24
    assert seen(trained, trained + 10 * layers, layers).all()


def test_flags_and_a_rounded_marker_identify_nobody():
    rng = np.random.default_rng(0)
    for table in (1.0 * (rng.random((400, 8)) < 0.3), rng.normal(20, 2, (400, 1)).round(1)):
        assert not seen(table[:100], table[100:]).any()
