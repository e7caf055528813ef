import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from panelwise.study.splits import as_splits, assign_folds, bootstrap_weights, gather, permuted
from panelwise.study.study import Design
from panelwise.tasks import Binary
from panelwise.validation.choice import Choice, HeldOutScores
from panelwise.validation.permutation import sequential_test

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 10))
def test_folds_are_even_in_every_class_and_gather_undoes_them(seed, count):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 3, 47)
    folds = assign_folds(y, np.arange(47), count, 2, rng)
    assert all(np.ptp(np.bincount(repeat[y == code], minlength=count)) <= 1 for repeat in folds for code in range(3))
    assert gather(folds, [test for _, test in as_splits(folds)]).tolist() == [list(range(47))] * 2


@given(seeds)
def test_folds_bootstraps_and_permutations_keep_patients_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 25, 60)
    y = rng.integers(0, 2, 25)[groups]
    shuffled = permuted(y, groups, rng)
    for row in (*assign_folds(y, groups, 5, 2, rng), *bootstrap_weights(groups, 3, rng), shuffled):
        assert all(np.ptp(row[groups == patient]) == 0 for patient in groups)
    first = np.unique(groups, return_index=True)[1]
    assert shuffled[first].sum() == y[first].sum()


@given(seeds)
def test_labels_that_vary_within_a_patient_are_shuffled_there(seed):
    groups, y = np.arange(80) // 2, np.arange(80) % 2
    shuffled = permuted(y, groups, np.random.default_rng(seed))
    assert (np.bincount(groups, shuffled) == 1).all()
    assert (shuffled != y).any()


def test_the_sequential_p_value_is_valid_and_stops_early():
    draws = np.random.default_rng(0).random((4000, 100))
    tests = [sequential_test(row[0], row[1:], 99) for row in draws]
    for level in (0.01, 0.05, 0.3):
        assert abs(np.mean([test.p_value <= level for test in tests]) - level) < 0.1 * np.sqrt(level) / 2
    assert np.median([len(test.null) for test in tests]) < 25
    assert sequential_test(1.0, draws[0, :5], 5).signal is None


def plain_design(y):
    return Design(y, Binary(("a", "b")), np.arange(len(y)), np.zeros(len(y), int), 0)


def choice_among(scores, y):
    held = HeldOutScores(plain_design(y), np.zeros((len(scores), len(y)), int), scores[..., None])
    return Choice(held, bootstrap_weights(np.arange(len(y)), 300, np.random.default_rng(0)))


def test_the_correction_allows_for_luck_that_cross_validation_shares_among_samples():
    """Each candidate is one noise feature, whose sign is learned from the other samples."""
    rng, y, biases = np.random.default_rng(0), np.arange(60) % 2, []
    for X in rng.normal(size=(150, 60, 6)):
        folds, scores = assign_folds(y, np.arange(60), 10, 1, rng), np.zeros((1, 60, 6, 1))
        for train, test in as_splits(folds):
            scores[0, test, :, 0] = X[test] * ((y[train] - 0.5) @ X[train])
        choice = Choice(HeldOutScores(plain_design(y), folds, scores), bootstrap_weights(np.arange(60), 100, rng))
        biases.append((choice.values.max() - 0.5, choice.value - 0.5))
    best, corrected = np.mean(biases, axis=0)
    assert best > 0.09
    assert abs(corrected) < 0.03


def test_a_tie_goes_to_the_simpler_candidate_and_repeats_do_not_narrow_the_interval():
    y = np.arange(60) % 2
    noise, good = np.random.default_rng(1).normal(size=(2, 60)) + [[0], [2]] * y
    scores = np.column_stack([noise, good, good])[None]
    once, often = choice_among(scores, y), choice_among(np.repeat(scores, 20, axis=0), y)
    assert once.best == 1
    np.testing.assert_allclose(once.estimate(), often.estimate())
