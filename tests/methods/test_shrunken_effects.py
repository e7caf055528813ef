import numpy as np
import pandas as pd
import pytest

import panelwise as pw
from panelwise.kernels.forward import forward_search
from panelwise.kernels.shrinkage import real_shares
from panelwise.selection.base import Ranking
from panelwise.selection.markers import size_worth_its_cost

QUICK = {"permutations": 0, "repeats": 1, "jobs": 1}


@pytest.mark.parametrize("variance", [1, 4, 16])
def test_normal_effects_are_estimated_nearly_as_well_as_with_their_variance_known(variance):
    rng = np.random.default_rng(variance)
    truth = rng.normal(size=20_000) * np.sqrt(variance)
    z = truth + rng.normal(size=len(truth))
    best_possible = variance / (1 + variance)
    assert np.mean((z * real_shares(z) - truth) ** 2) < 1.04 * best_possible


def test_noise_is_shrunk_away_and_a_clear_effect_is_not():
    shares = real_shares(np.r_[8, np.random.default_rng(0).normal(size=5000)])
    assert shares[0] > 0.8
    assert np.median(shares) < 0.1


@pytest.mark.parametrize("seed", range(10))
def test_the_search_equals_trying_every_feature(seed):
    rng = np.random.default_rng(seed)
    units = rng.normal(size=(15, 40)) + rng.normal(size=40)
    units -= units.mean(axis=1, keepdims=True)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    effects, correlations = rng.normal(size=15), 0.4 * units @ units.T + 0.6 * np.eye(15)

    def fit(features):
        weights = np.linalg.solve(correlations[np.ix_(features, features)], effects[features])
        return weights @ effects[features] if weights[-1] * effects[features[-1]] > 0 else 0

    expected = []
    for _ in range(5):
        expected.append(max(set(range(15)) - set(expected), key=lambda each: fit([*expected, each])))
    picks, gains = forward_search(units, effects[None], 0.4, 5, 0.95)
    assert list(picks) == expected
    assert gains.sum() == pytest.approx(fit(expected))


def test_the_size_stops_where_gains_do():
    assert size_worth_its_cost(np.array([5, 4, 0.01, 0.01, 0.01]), (1, 2, 3, 5)) == 2
    assert size_worth_its_cost(np.array([5, 4, 0.01, 0.01, 0.01]), (3, 5)) == 3
    assert size_worth_its_cost(np.ones(20), (1, 5, 20)) == 20


def cohort(seed, n_markers, effect):
    y = np.arange(120) % 2
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(120, 500))).add_prefix("f")
    X.iloc[:, :n_markers] += effect * y[:, None]
    return X, y


@pytest.mark.parametrize("seed", range(3))
def test_two_real_markers_give_a_small_panel(seed):
    panel = pw.discover(*cohort(seed, 2, 1.3), **QUICK).panel
    assert set(panel[:2]) == {"f0", "f1"}
    assert len(panel) <= 5


def test_the_table_of_sizes_shows_where_markers_stop_paying():
    result = pw.discover(*cohort(0, 3, 1.2), **QUICK)
    sizes = result.tables["sizes"].set_index("n_features")
    assert list(sizes["value"]) == list(result.tables["sweep"]["LR"])
    assert sizes.loc[2:3, "difference"].sum() > 0.05
    assert (sizes.loc[7:, "difference_low"] <= 0).all()
    assert sizes["value"].between(sizes["low"], sizes["high"]).all()


@pytest.mark.parametrize("n_features", [4, 8])
def test_a_denominator_is_found_although_luck_ranks_it_second(n_features):
    y, rng = np.arange(60) % 2, np.random.default_rng(0)
    X = rng.normal(size=(60, n_features))
    X -= np.array([X[y == each].mean(axis=0) for each in (0, 1)])[y]  # no effects but those that are added below
    X[:, 0] = X[:, 1] + 1.5 * y + 0.1 * X[:, 0]
    X[:, 1] += 0.05 * y
    assert list(pw.PanelClassifier(repeats=1).fit(X, y).markers_) == [0, 1]


@pytest.mark.parametrize("others", ["constant", "copies"])
def test_a_panel_that_cannot_reach_min_features_says_so(others):
    X, y = cohort(0, 1, 2)
    X = X[["f0"]].assign(**dict.fromkeys(("f1", "f2", "f3"), 1.0 if others == "constant" else X["f0"]))
    result = pw.discover(X, y, min_features=3, **QUICK)
    assert result.panel == ["f0"]
    assert "fewer_markers_than_asked" in [notice.code for notice in result.notices]


def test_a_signed_score_is_refused_rather_than_half_ignored():
    assert list(Ranking.from_scores(np.array([1, 0, np.nan, 2])).features) == [3, 0]
    with pytest.raises(ValueError, match="absolute value"):
        Ranking.from_scores(np.array([1.0, -5.0]))
