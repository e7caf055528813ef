"""What happens to held-out samples changes nothing that is fitted, and a leak planted at any stage is caught."""

from dataclasses import replace
from unittest import mock

import joblib
import numpy as np
import pytest
from simulate import World

import panelwise as pw
from panelwise.analyses.discover import stand_ins
from panelwise.analyses.discover.method import method_for
from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.analyses.discover.shape import Shape
from panelwise.analyses.published import audit as auditing
from panelwise.analyses.published import protocol
from panelwise.analyses.stratify import procedure as strata
from panelwise.execution.workers import Workers
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Preparation
from panelwise.selection import smooth_vote
from panelwise.selection.between_within import BetweenWithin
from panelwise.study import splits
from panelwise.study.question import build_study
from panelwise.validation import choice, estimate, fold, permutation
from panelwise.validation import method as methods
from panelwise.validation.baselines import Rivals
from panelwise.validation.models import Markers

TRAIN, TEST = np.arange(36), np.arange(36, 48)


def raw_cohort(task="binary", **preparation):
    """Intensities with gaps, uneven loading, plates and a covariate: every step has something to learn."""
    world, rng = World(n=48, p=120, task=task, effect=1.5), np.random.default_rng(0)
    X, samples = world.draw(0)
    X = (2 ** (X + rng.normal(size=(48, 1)))).mask((rng.random(X.shape) < 0.1) & (np.arange(120) > 90))
    data = pw.read(X, samples=samples.assign(plate=np.arange(48) % 2))
    return build_study(
        data, QuestionOptions(**world.question()), Preparation(**preparation), 0, covariates=["age"]
    ).study


def with_other_values(study, rows):
    X, covariates = study.X.copy(order="F"), study.covariates.copy(order="F")
    X[rows], covariates[rows] = X[rows, ::-1] * 1e3, 99
    X[rows, 5::3] = np.nan
    return replace(study, X=X, covariates=covariates)


def with_other_outcomes(study, rows):
    y = study.y.copy()
    y[rows] = y[rows[::-1] - len(rows)]
    assert (y != study.y).any()
    return replace(study, y=y)


def small_method(study, vote="smooth"):
    return method_for(study, DiscoverOptions(max_features=3, vote=vote, models=study.task.default_models))


def candidates(study, vote="smooth"):
    estimate._score_candidates(study, (TRAIN, TEST, small_method(study, vote), Rivals()))


def calibrated(study):
    method, markers = small_method(study), Markers(np.arange(3), np.ones(3))
    estimate._predict(study, (TRAIN, TEST, method, method.candidates[-1], markers))


def signal_test(study):
    permutation._fold_scores(study, (TRAIN, TEST, study.y[None], smooth_vote.SmoothVote()))


def shaped(study, shape):
    method = method_for(study, DiscoverOptions(max_features=4), shape)
    estimate._score_candidates(study, (TRAIN, TEST, method, shape.rivals))
    estimate._predict(study, (TRAIN, TEST, method, method.candidates[-1], Markers(np.arange(3), np.ones(3))))
    permutation._fold_scores(study, (TRAIN, TEST, study.y[None], method.selectors[0]))


def steered(study):
    shaped(study, Shape((95,), candidates=tuple(range(0, 120, 2)), swaps=((0, 7),), signatures={"old": (1, 100)}))


def fixed_panel(study):
    shaped(study, Shape((1, 95), is_fixed=True))


def priced_swaps(study):
    markers = Markers(np.arange(3), np.ones(3))
    stand_ins._score_swaps(study, (TRAIN, TEST, "LR", markers.first(2), markers, ((0, 95), (0, 1))))


def audit(study):
    study = replace(study, X=study.X[:, :4], covariates=study.covariates[:, :0], layers=())
    auditing._unseen_score(study, (TRAIN, TEST, protocol.Selectors(0.05, "quotient")))


def stratified(study):
    """Each patient has a sample in both strata."""
    study = replace(study, patients=np.arange(48) // 2, covariates=np.zeros((48, 0)))
    codes, procedure = np.arange(48) % 2, strata.Procedure(BetweenWithin(), 10, 10, 5, 4, keep_shared=False)
    with mock.patch.object(strata, "run_fold", fold.run_fold):
        whole = [each["kept"] for each in strata.rank_strata(study, codes, procedure, Workers())]
    strata._run_round(study, (strata.Round(1, TEST, TEST), codes, whole, procedure))


def all_that_is_fitted(stage, study):
    fits = []

    def recorded(*arguments):
        fits.append(fold.run_fold(*arguments))
        return fits[-1]

    with pytest.MonkeyPatch.context() as patch:
        for module in (estimate, permutation, auditing, strata, stand_ins):
            patch.setattr(module, "run_fold", recorded)
        stage(study)
    assert fits
    return joblib.hash([replace(each, scores=None) for each in fits])


def leaks(stage, study, before_each=lambda study: None):
    """Whether the values or the outcomes of the held-out samples reach a fit."""
    fits = set()
    for each in (study, with_other_values(study, TEST), with_other_outcomes(study, TEST)):
        before_each(each)
        fits.add(all_that_is_fitted(stage, each))
    return len(fits) > 1


@pytest.mark.parametrize("stage", [candidates, calibrated, signal_test])
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "survival"])
def test_discover_fits_nothing_to_held_out_samples(task, stage):
    assert not leaks(stage, raw_cohort(task))


@pytest.mark.parametrize("stage", [steered, fixed_panel, priced_swaps])
def test_a_shaped_panel_fits_nothing_to_held_out_samples(stage):
    assert not leaks(stage, raw_cohort())


@pytest.mark.parametrize(
    "stage", [lambda study: candidates(study, "papers"), audit, stratified], ids=["vote", "audit", "strata"]
)
def test_the_papers_procedures_fit_nothing_to_held_out_samples(stage):
    assert not leaks(stage, raw_cohort())


@pytest.mark.parametrize(
    ("stage", "module", "name"),
    [
        (candidates, methods.Method, "rank"),
        (candidates, methods, "fit_model"),
        (candidates, estimate, "fit_baselines"),
        (calibrated, methods, "_unseen_scores"),
        (steered, methods.Method, "rank"),
        (priced_swaps, stand_ins, "fit_model"),
        (audit, auditing, "best_cell"),
        (stratified, strata, "_ranking"),
        (stratified, strata, "fit_lists"),
    ],
    ids=[
        "selection",
        "model",
        "baselines",
        "calibration",
        "a shaped search",
        "a swap",
        "the audit's winner",
        "a stratum's list",
        "its model",
    ],
)
def test_a_step_that_is_given_all_samples_is_caught(monkeypatch, stage, module, name):
    honest, everyone = getattr(module, name), []

    def prepare(study):
        fold.fit_everyone(study, lambda training: everyone.append(training) or fold.Fitted([]))

    def on_everyone(training):
        width, covariates = training.X.shape[1], training.covariates.shape[1]
        return replace(everyone[-1], X=everyone[-1].X[:, :width], covariates=everyone[-1].covariates[:, :covariates])

    def leaky(*arguments, **named):
        return honest(*(on_everyone(each) if isinstance(each, fold.Training) else each for each in arguments), **named)

    monkeypatch.setattr(module, name, leaky)
    assert leaks(stage, raw_cohort(), prepare)


def test_preprocessing_that_is_learned_from_all_samples_is_caught(monkeypatch):
    honest = fold.learn

    def leaky(samples, asked, layers=(), outcomes=None):
        fitted, prepared = honest(replace(samples, rows=None), asked, layers)
        return fitted, np.asfortranarray(prepared[samples.rows])

    monkeypatch.setattr(fold, "learn", leaky)
    assert leaks(candidates, raw_cohort())


def choice_leaks():
    """Whether a fold's own held-out scores change the candidate that gives its predictions."""
    study = raw_cohort()
    method, chosen = small_method(study), set()
    folds = estimate.outer_folds(study, method, 1)
    validation = estimate.cross_validate(study, method, folds, Workers(), "")
    own = folds[0] == 0
    for favoured in (0, -1):
        scores = np.zeros_like(validation.choice.held_out.scores)
        scores[0, own, favoured, 0] = study.y[own]
        tilted = replace(
            validation, choice=choice.Choice(choice.HeldOutScores(study, folds, scores), study.bootstraps())
        )
        chosen.add(estimate.held_out_predictions(study, tilted, Workers()).outputs[own].tobytes())
    return len(chosen) > 1


def test_a_fold_has_no_say_in_the_choice_of_its_candidate():
    assert not choice_leaks()


def test_a_choice_that_is_made_with_all_samples_is_caught(monkeypatch):
    monkeypatch.setattr(choice.Choice, "among", lambda self, masks: np.full(len(masks), self.best))
    assert choice_leaks()


@pytest.mark.parametrize("vote", ["smooth", "papers"])
def test_every_split_of_a_run_keeps_patients_whole(monkeypatch, vote):
    """Each patient's samples are equal, so a split inside a patient would show as signal."""
    original, sizes = splits.training_masks, []

    def checked(folds):
        # Patients have three neighbouring samples, in every subset too.
        assert (np.ptp(folds.reshape(len(folds), -1, 3), axis=2) == 0).all()
        sizes.append(folds.shape[1])
        return original(folds)

    monkeypatch.setattr(splits, "training_masks", checked)
    monkeypatch.setattr(smooth_vote, "training_masks", checked)
    X, samples = World(n=72, p=40, effect=0, visits=3).draw(0)
    X.iloc[:] = np.repeat(X.to_numpy()[::3], 3, axis=0)
    options = {"vote": vote, "models": "SVM", "repeats": 1, "permutations": 19, "jobs": 1, "quiet": True}
    assert pw.discover(X, samples=samples, target="y", groups="patient", **options).estimate.value < 0.8
    assert min(sizes) < 56 < 72 == max(sizes)
