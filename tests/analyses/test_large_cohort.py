"""A large cohort is worked through in blocks, which changes no result."""

import numpy as np
import pytest
from cases import run
from simulate import World

from panelwise.analyses.common import performance
from panelwise.study.related import likeness


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_resamples_in_blocks_give_the_same_intervals(monkeypatch, task):
    def intervals():
        return run(World(n=60, p=12, task=task), repeats=1, permutations=0).tables["metrics"].select_dtypes("number")

    at_once = intervals()
    monkeypatch.setattr(performance, "_WEIGHTS_AT_ONCE", 7000)
    np.testing.assert_allclose(intervals(), at_once, rtol=1e-5)


def test_repeated_samples_are_found_across_blocks_of_pairs(monkeypatch):
    monkeypatch.setattr(likeness, "_PAIRS_AT_ONCE", 1000)
    monkeypatch.setattr(likeness, "_FEWEST_ROWS", 30)
    rng = np.random.default_rng(0)
    X, tube = rng.normal(size=(200, 300)), np.arange(200)
    tube[[1, 75, 199]] = 0, 40, 3
    found = likeness.Likeness(X[tube] + 0.1 * rng.normal(size=X.shape), np.zeros(200, int)).replicates()
    assert found.tolist() == tube.tolist()
