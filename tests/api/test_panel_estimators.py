"""The whole method inside someone else's cross-validation."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from cases import quick
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import panelwise as pw

CLASSIFIER, REGRESSOR = pw.PanelClassifier(3, repeats=1), pw.PanelRegressor(3, repeats=1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [CLASSIFIER, REGRESSOR], ids=lambda each: type(each).__name__)
def test_scikit_learns_checks_pass(estimator):
    failed = [each["check_name"] for each in check_estimator(estimator, on_fail=None) if each["status"] == "failed"]
    assert failed == []


@pytest.mark.parametrize(("estimator", "task"), [(CLASSIFIER, "binary"), (REGRESSOR, "regression")])
def test_they_work_in_a_pipeline_with_gaps(world, estimator, task):
    X, samples = replace(world, task=task).draw(0)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.03)
    assert cross_val_score(make_pipeline(StandardScaler(), estimator), X, samples["y"], cv=3).mean() > 0.7


def test_the_classifier_is_discovers_panel_and_survives_pickling(world):
    (X, samples), new = world.draw(0), world.draw(1)[0]
    fitted = pickle.loads(pickle.dumps(clone(CLASSIFIER).fit(X, samples["y"].map({0: "a", 1: "b"}))))
    result = quick(X, samples[["y"]], max_features=3)
    assert list(X.columns[fitted.markers_]) == result.panel
    np.testing.assert_allclose(fitted.predict_proba(new)[:, 1], result.predict(new)["probability"])
    assert fitted.predict(new).tolist() == result.predict(new)["prediction"].map({"0": "a", "1": "b"}).tolist()


def test_a_rare_class_is_named_by_its_label(world):
    with pytest.raises(ValueError, match="merge 'rare'"):
        clone(CLASSIFIER).fit(world.draw(0)[0], ["rare"] + ["a", "b"] * 29 + ["a"])
