import numpy as np
import pytest

from panelwise.preprocessing.alignment import Profile, align_to_mix


def cohort(n, prevalence, seed):
    y = (np.arange(n) < prevalence * n).astype(int)
    return np.random.default_rng(seed).normal(size=(n, 3)) + np.outer(y, [2, -1, 0]), y


@pytest.mark.parametrize("prevalence", [0, 0.1, 0.5, 1])
def test_the_home_values_are_recovered_whatever_the_mix_of_cases(prevalence):
    home = Profile.of(*cohort(20_000, 0.4, seed=0))
    truth, _ = cohort(20_000, prevalence, seed=1)
    measured = truth * [3, 0.5, 1] + [10, -4, 0]
    aligned = align_to_mix(measured, home, np.array([1 - prevalence, prevalence]), bounded=False).apply(measured)
    assert np.abs(aligned - truth).mean() < 0.05


def test_a_gap_and_a_constant_marker_count_as_average():
    values, y = cohort(50, 0.5, seed=0)
    home = Profile.of(values, y)
    values[0, 0], values[:, 1], values[:, 2] = np.nan, 7.0, np.nan
    aligned = align_to_mix(values, home, np.array([0.5, 0.5])).apply(values)
    assert aligned[0, 0] == 0 and not aligned[:, 1:].any() and aligned[1:, 0].all()


@pytest.mark.parametrize("prevalence", [0, 0.05, 0.5, 1])
def test_bounded_inputs_are_the_same_whatever_the_mix_that_they_were_learned_from(prevalence):
    home = Profile.of(*cohort(20_000, 0.4, seed=0))
    learned = align_to_mix(3 * cohort(20_000, prevalence, seed=1)[0] + 10, home, np.array([1 - prevalence, prevalence]))
    truth, _ = cohort(20_000, 0.5, seed=2)
    held = truth.clip([-0.5, -1.5, -0.5], [2.5, 0.5, 0.5])
    expected = (held - held.mean(axis=0)) / held.std(axis=0) * truth.std(axis=0) + truth.mean(axis=0)
    assert np.abs(learned.apply(3 * truth + 10) - expected).mean() < 0.05
