"""Small, seeded versions of the simulation studies in benchmarks/."""

import numpy as np
import pandas as pd
import pytest
from calibration import summarise, trial
from cases import quick
from simulate import World

import panelwise as pw
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Preparation
from panelwise.study.question import build_study
from panelwise.validation.association import expected_false, feature_p_values
from panelwise.validation.fold import preprocess_everyone

QUICK = {"repeats": 1, "permutations": 19, "max_features": 3, "models": "LR"}


@pytest.mark.parametrize(
    "world",
    [World(n=50, p=60, effect=0), World(n=60, p=60, effect=0, visits=3), World(n=60, p=60, effect=0, confounded=True)],
    ids=["noise", "repeated samples", "covariate"],
)
def test_noise_is_seldom_called_signal(world):
    figures = summarise([trial(world, seed, **QUICK) for seed in range(16)])
    assert figures["called signal"] <= 3 / 16
    assert abs(figures["bias"]) < 0.08
    assert figures["coverage"] >= 13 / 16  # a true 95% does worse once in 140 sets of seeds


@pytest.mark.parametrize(("task", "model"), [("binary", "LR"), ("regression", "Ridge")])
def test_signal_is_found_and_the_interval_covers_the_truth(task, model):
    world = World(n=70, p=60, markers=3, task=task, effect=1.3 if task == "binary" else 0.8)
    figures = summarise([trial(world, seed, **QUICK | {"models": model}) for seed in range(12)])
    assert figures["called signal"] >= 11 / 12
    assert abs(figures["bias"]) < 0.06
    assert figures["coverage"] >= 11 / 12
    assert figures["width"] < 0.6


def test_wide_noise_averages_an_auc_of_one_half():
    trials = [trial(World(n=90, p=8838, effect=0), seed, repeats=1, permutations=0) for seed in range(5)]
    assert np.mean([each["value"] for each in trials]) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("kind", ["correlated", "rare mutations", "repeated samples", "covariate"])
def test_p_values_of_unrelated_features_hold_far_into_the_tail(kind):
    world = World(
        n=90,
        p=10_000,
        effect=0,
        prevalence=0.15,
        correlation=0.6 * (kind == "correlated"),
        visits=3 if kind == "repeated samples" else 1,
        confounded=kind == "covariate",
    )
    X, samples = world.draw(0)
    X = 1.0 * (X > 1.9) if kind == "rare mutations" else X + world.confounded * samples[["age"]].to_numpy()
    asked, covariates = QuestionOptions(target="y", groups=world.question().get("groups")), ["age"] * world.confounded
    question = build_study(pw.read(X, samples=samples), asked, Preparation(), 0, covariates=covariates)
    p_values = feature_p_values(question.study, preprocess_everyone(question.study))
    assert 0.035 < (p_values[~np.isnan(p_values)] < 0.05).mean() < 0.065
    assert (expected_false(p_values) <= 2).sum() <= 6


def awkward_null(kind, seed, p):
    """No feature is related to the outcome, but samples are far from independent or alike."""
    rng, asked = np.random.default_rng(seed), {"groups": "patient"}
    if kind == "drift":
        patient, y = np.arange(120) // 4, np.arange(120) % 4 + rng.random(120) / 10
        X = rng.normal(size=(30, 4, p)).cumsum(axis=1).reshape(120, p)
    elif kind == "triplicates":
        patient, y, X = np.arange(90) // 6, np.arange(90) // 3 % 2, rng.normal(size=(30, p)).repeat(3, axis=0)
        X += rng.normal(0, 0.1, X.shape)
    elif kind == "unequal visits":
        patient = np.arange(40).repeat([1] * 10 + [6] * 30)
        y, X = 1 * (patient < 10), rng.normal(size=(190, p))
    else:
        patient, z, asked = np.arange(120), rng.normal(size=120), {"covariates": "marker level"}
        y, X = 2 * z + rng.normal(size=120), rng.normal(size=(120, p)) + 2 * z[:, None] * (np.arange(p) < 10)
    samples = pd.DataFrame({"y": y, "patient": patient} | ({} if "groups" in asked else {"marker level": np.exp(z)}))
    return pd.DataFrame(X).add_prefix("f").rename("s{:03}".format), samples.rename("s{:03}".format), asked


@pytest.mark.parametrize("kind", ["drift", "triplicates", "unequal visits", "skewed covariate"])
def test_dependent_samples_give_no_false_findings(kind):
    tables = [awkward_null(kind, seed, 60) for seed in range(10)]
    results = [quick(X, samples, **asked | {"permutations": 19, "max_features": 1}) for X, samples, asked in tables]
    assert sum(result.signal for result in results) <= 2
    assert sum((result.ranking["p_adjusted"] <= 0.05).any() for result in results) <= 2
