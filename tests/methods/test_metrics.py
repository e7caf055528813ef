import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn import metrics as reference

from panelwise.analyses.common.performance import main_metric
from panelwise.statistics.intervals import interval
from panelwise.statistics.stability import nogueira_stability
from panelwise.study.study import Design
from panelwise.tasks import Binary, Multiclass, Predictions, Regression


def measured(task, y, outputs, weights):
    held = Predictions(outputs, np.full(len(y), 0.4))
    main = main_metric(Design(y, task, np.arange(len(y)), np.zeros(len(y), int), 0), held, weights[None])
    others = task.other_metrics(y, held, weights[None])
    return {task.metric.name: main[0]} | {name: metric.values[0] for name, metric in others.items()}


@given(st.integers(0, 10_000))
def test_two_class_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    y, weights = np.arange(60) % 3 // 2, rng.integers(1, 4, 60).astype(float)
    chances = expit(rng.normal(size=60) + y - 0.5).round(1)
    ours, called, weighted = (
        measured(Binary(("a", "b")), y, chances[:, None], weights),
        chances >= 0.4,
        {"sample_weight": weights},
    )
    expected = {
        "AUC": reference.roc_auc_score(y, chances, **weighted),
        "PR-AUC": reference.average_precision_score(y, chances, **weighted),
        "Brier score": reference.brier_score_loss(y, chances, **weighted),
        "accuracy": reference.accuracy_score(y, called, **weighted),
        "balanced accuracy": reference.balanced_accuracy_score(y, called, **weighted),
        "MCC": reference.matthews_corrcoef(y, called, **weighted),
        "sensitivity": reference.recall_score(y, called, **weighted),
        "specificity": reference.recall_score(y, called, pos_label=0, **weighted),
        "PPV": reference.precision_score(y, called, **weighted),
        "NPV": reference.precision_score(y, called, pos_label=0, **weighted),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_metrics_for_three_classes_and_for_numbers():
    rng = np.random.default_rng(0)
    y, ones = rng.integers(0, 3, 60), np.ones(60)
    chances = softmax(rng.normal(size=(60, 3)) + np.eye(3)[y], axis=1)
    ours = measured(Multiclass(("a", "b", "c")), y, chances, ones)
    assert ours["balanced accuracy"] == pytest.approx(reference.balanced_accuracy_score(y, chances.argmax(axis=1)))
    assert ours["MCC"] == pytest.approx(reference.matthews_corrcoef(y, chances.argmax(axis=1)))
    truth, guess = chances[:, 0], chances[:, :1] + rng.normal(0, 0.1, (60, 1))
    scorers = {
        "R²": reference.r2_score,
        "RMSE": reference.root_mean_squared_error,
        "MAE": reference.mean_absolute_error,
    }
    assert measured(Regression(), truth, guess, ones) == pytest.approx({k: f(truth, guess) for k, f in scorers.items()})


@pytest.mark.parametrize("right", [0, 7, 20])
def test_a_share_gets_wilsons_interval(right):
    share = right / 20
    ours = interval(share, np.sqrt(share * (1 - share) / 20), "share", 20)
    assert ours[1:] == pytest.approx(tuple(binomtest(right, 20).proportion_ci(method="wilson")), abs=1e-4)


def test_stability_is_kunchevas_index_for_panels_of_one_size():
    panels = [np.array([0, 1, 2]), np.array([0, 1, 3]), np.array([0, 4, 5])]
    assert nogueira_stability(panels, 50) == pytest.approx(np.mean([(r * 50 - 9) / (3 * 47) for r in (2, 1, 1)]))
    assert nogueira_stability(panels[:1] * 3, 50) == 1
