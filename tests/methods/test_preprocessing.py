import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

from panelwise.preprocessing import Layer, Preparation, Samples, learn

TRAIN, TEST = np.arange(40), np.arange(40, 50)


def logs(seed=0, p=200):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(50, p)) + rng.normal(10, 2, p)


@given(st.integers(0, 10_000))
def test_new_samples_are_scaled_and_imputed_by_the_training_samples(seed):
    X = logs(seed, 8)
    X[np.random.default_rng(seed).random(X.shape) < 0.1] = np.nan
    fitted, prepared = learn(Samples(X, TRAIN), Preparation(max_missing=1, transform="none"))
    expected = np.nan_to_num(StandardScaler().fit(X[TRAIN]).transform(X))
    np.testing.assert_allclose(prepared, expected[TRAIN], atol=1e-5)
    np.testing.assert_allclose(fitted.apply(Samples(X, TEST), np.arange(8)), expected[TEST], atol=1e-9)


@pytest.mark.parametrize("scale", [1e-10, 1, 1e10])
def test_logs_go_by_shape_not_by_size(scale):
    assert (learn(Samples(2 ** logs() * scale, TRAIN), Preparation())[0].logs.cofactors == 0).all()
    assert np.isnan(learn(Samples(logs() * scale, TRAIN), Preparation())[0].logs.cofactors).all()


def test_zeros_and_negatives_under_a_log_stay_finite_and_in_order():
    X = 2 ** logs()
    X[:3, 0], X[45, 1] = [-5, 0, 1], 0
    fitted, prepared = learn(Samples(X, TRAIN), Preparation(transform="log2"))
    assert prepared[0, 0] < prepared[1, 0] < prepared[2, 0]
    assert prepared[:, 1].min() - 1 < fitted.apply(Samples(X, TEST), np.arange(2))[5, 1] < prepared[:, 1].min()


@pytest.mark.parametrize("counts", [True, False])
def test_depth_and_loading_are_removed(counts):
    rng = np.random.default_rng(0)
    depth = rng.normal(size=50)
    X = 2 ** (logs() / 2 + depth[:, None])
    X = rng.poisson(X).astype(float) if counts else X
    X[0, 0] = 0 if counts else X[0, 0]

    def shared_with_depth(normalize):
        prepared = learn(Samples(X, TRAIN), Preparation(normalize=normalize))[1]
        return np.median(np.corrcoef(depth[TRAIN], prepared.T)[0, 1:])

    assert shared_with_depth("none") > 0.7
    assert max(abs(shared_with_depth(method)) for method in ("auto", "median", "total")) < 0.15


def test_sparse_and_constant_features_are_zero():
    X = logs()
    X[3:, 0], X[:, 1], X[TRAIN, 2] = np.nan, 0.1, 2
    fitted, prepared = learn(Samples(X, TRAIN), Preparation())
    assert fitted.gaps.kept[:3].tolist() == [False, True, True]
    assert not prepared[:, :3].any()
    assert not fitted.apply(Samples(X, TEST), np.arange(3)).any()


def test_each_layer_is_judged_on_its_own():
    X = np.hstack([2 ** logs(p=30), logs()])
    cofactors = learn(Samples(X, TRAIN), Preparation(), [Layer(0, 30), Layer(30, 230)])[0].logs.cofactors
    assert (cofactors[:30] == 0).all()
    assert np.isnan(cofactors[30:]).all()
