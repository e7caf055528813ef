"""Prepare a fold whose samples come from several cohorts, so that no difference between cohorts is a signal."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from panelwise.lazy import false_discovery_control
from panelwise.preprocessing import Preprocessor, learn
from panelwise.preprocessing.alignment import Profile, align_to_mix
from panelwise.preprocessing.cohorts import CohortPreprocessor, of_values, with_alignment
from panelwise.preprocessing.platform import learn_platform
from panelwise.study.study import Design, Study

_DISAGREEMENT, _SOME_SIGNAL = 0.05, 0.1  # q-values
_LEFT_WITHOUT_ONE = 0.6  # share of a feature's pooled effect that must remain without any one cohort


@dataclass(frozen=True)
class _Cohort:
    """One cohort's training samples, prepared by themselves."""

    code: int
    places: np.ndarray  # among the training samples
    design: Design
    preprocessor: Preprocessor
    z_scores: np.ndarray


def learn_cohorts(study: Study, train: np.ndarray, test: np.ndarray) -> tuple[Preprocessor, np.ndarray, np.ndarray]:
    """Returns the preprocessor, the prepared training samples, and which features the cohorts disagree on.

    A cohort that only `test` has is adapted as a new one is: by its own values and its mix of cases, after the
    training samples are settled. No sample's own outcome is used for it.
    """
    assert study.cohorts is not None
    cohorts = [_learn_cohort(study, train, code) for code in np.unique(study.cohorts[train])]
    telling = [each for each in cohorts if each.design.comparable_within_batches().any()] or cohorts
    pooled, task = study.of(train[np.concatenate([each.places for each in telling])]), study.task
    z_scores = pooled.without_batch_effects(np.concatenate([each.z_scores for each in telling]))
    profile = Profile.of(z_scores, task.strata(pooled.y))

    steps = {}
    X = np.empty((len(train), study.X.shape[1]), study.preparation.precision, order="F")
    for each in cohorts:
        alignment = align_to_mix(each.z_scores, profile, task.mix(each.design.y, pooled.y), bounded=False)
        steps[each.code] = with_alignment(each.preprocessor, of_values(alignment, each.preprocessor))
        X[each.places] = alignment.apply(each.z_scores)
    home = steps[study.home_cohort(train)]
    X[:, home.scaling.spreads == 0] = 0  # the saved panel could not read these

    for code in np.setdiff1d(study.cohorts[test], list(steps)):
        rows = test[study.cohorts[test] == code]
        own = _as_new_platform(study, home, rows)
        values, shares = own.on_model_scale(study.samples(rows)).T, task.mix(study.y[rows], pooled.y)
        steps[code] = with_alignment(own, align_to_mix(values, profile, shares, bounded=task.has_classes))
    return CohortPreprocessor(home.steps, study.cohorts, steps), X, _are_inconsistent(telling)


def learn_cohorts_for_shuffles(study: Study, train: np.ndarray, test: np.ndarray) -> tuple[Preprocessor, np.ndarray]:
    """Plain z-scores within each cohort. Aligning them by the real outcomes would favour those over shuffled ones."""
    assert study.cohorts is not None
    cohorts = [_learn_cohort(study, train, code) for code in np.unique(study.cohorts[train])]
    steps = {each.code: each.preprocessor for each in cohorts}
    X = np.empty((len(train), study.X.shape[1]), study.preparation.precision, order="F")
    for each in cohorts:
        X[each.places] = each.z_scores
    home = steps[study.home_cohort(train)]
    for code in np.setdiff1d(study.cohorts[test], list(steps)):
        steps[code] = _as_new_platform(study, home, test[study.cohorts[test] == code])
    return CohortPreprocessor(home.steps, study.cohorts, steps), X


def _as_new_platform(study: Study, home: Preprocessor, rows: np.ndarray) -> Preprocessor:
    return learn_platform(home, np.arange(home.n_features), study.X[rows], study.layers, study.preparation)


def _learn_cohort(study: Study, train: np.ndarray, code: int) -> _Cohort:
    assert study.cohorts is not None
    places = np.flatnonzero(study.cohorts[train] == code)
    rows = train[places]
    design = study.of(rows)
    if (learned := study.prepared_cohorts.get(rows.tobytes())) is None:
        outcomes = design.outcomes() if design.comparable_within_batches().any() else None
        learned = learn(study.samples(rows), study.preparation, study.layers, outcomes)
        if len(rows) == (study.cohorts == code).sum():  # a whole cohort recurs in fold after fold
            study.prepared_cohorts[rows.tobytes()] = learned
    return _Cohort(code, places, design, *learned)


def _are_inconsistent(cohorts: list[_Cohort]) -> np.ndarray:
    """The features whose effects differ between cohorts beyond chance (Cochran's Q), and rest on one of them."""
    n_features = cohorts[0].z_scores.shape[1]
    if len(cohorts) < 2:
        return np.zeros(n_features, bool)
    effects, weights = (np.array(each) for each in zip(*map(_effects, cohorts), strict=True))
    totals, total_weights = (weights * effects).sum(axis=0), np.maximum(weights.sum(axis=0), 1e-9)
    pooled = totals / total_weights
    freedom = np.maximum((weights > 0).sum(axis=0) - 1, 1).sum(axis=0)
    p_values = chdtrc(freedom, (weights * (effects - pooled) ** 2).sum(axis=(0, 1)))
    if not (differs := false_discovery_control(p_values) < _DISAGREEMENT).any():
        return differs
    other_weights = np.maximum(total_weights - weights, 1e-9)
    without_one = (totals - weights * effects) / other_weights
    rests_on = (without_one * pooled).sum(axis=1) < _LEFT_WITHOUT_ONE * (pooled**2).sum(axis=0)
    # Cohorts in which no feature has an effect cannot speak against one. The fault may be theirs.
    in_others = chdtrc(1, without_one**2 * other_weights).reshape(len(cohorts), -1)
    others_have_signal = false_discovery_control(in_others, axis=1).min(axis=1) < _SOME_SIGNAL
    is_inconsistent = rests_on[others_have_signal].any(axis=0) & differs
    # If the cohorts agree on nothing, the panel is left to fail in the open.
    return is_inconsistent & (pooled.any(axis=0) & ~is_inconsistent).any()


def _effects(cohort: _Cohort) -> tuple[np.ndarray, np.ndarray]:
    """Shape (responses, features): Fisher's z of each correlation with the outcome, and its inverse variance."""
    design = cohort.design
    X, responses = (design.within_batches(each) for each in (cohort.z_scores, design.task.responses(design.y)))
    responses = responses - responses.mean(axis=0)
    lengths = np.outer(np.linalg.norm(responses, axis=0), np.linalg.norm(X, axis=0))
    correlations = responses.T.astype(X.dtype) @ X / np.maximum(lengths, 1e-9)
    return np.arctanh(correlations.clip(-0.999, 0.999)), max(design.n_patients - 3, 1) * (lengths > 1e-9)
