"""Each feature's own association with the outcome, with error rates over all features tested."""

import numpy as np
from scipy.special import fdtrc, ndtri

from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.groups import group_means
from panelwise.kernels.relevance import class_indicators, explained_ratios
from panelwise.kernels.ridge import residuals
from panelwise.lazy import false_discovery_control, rankdata
from panelwise.preprocessing import Preprocessor
from panelwise.study.splits import Stream, generator, varies_within_group
from panelwise.study.study import Study


def normal_scores(columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's values replaced by normal quantiles of their ranks; 0 where missing.

    Ties are broken at random. Shared ranks would give a rare mutation p-values far smaller than it can earn.
    """
    n = columns.shape[1]
    order = np.argsort(columns, axis=1)
    rises = np.diff(np.take_along_axis(columns, order, axis=1), axis=1, prepend=np.nan) != 0
    tied = ~rises.all(axis=1)
    lots = np.take_along_axis(rng.random((tied.sum(), n)), order[tied], axis=1)
    order[tied] = np.take_along_axis(order[tied], np.argsort(rises[tied].cumsum(axis=1) + lots, axis=1), axis=1)
    counts, places = np.unique((~np.isnan(columns)).sum(axis=1), return_inverse=True)
    quantiles = np.nan_to_num(ndtri((np.arange(n) + 0.625) / (counts[:, None] + 0.25)))
    scores = np.empty(columns.shape)
    np.put_along_axis(scores, order, quantiles[places], axis=1)
    return scores


def _adjustments(covariates: np.ndarray) -> np.ndarray:
    """The covariates, and their normal scores too: a skewed one acts on features through its logarithm."""
    scores = ndtri((rankdata(covariates, axis=0) - 0.375) / (len(covariates) + 0.25))
    both = np.hstack([covariates - covariates.mean(axis=0), scores - scores.mean(axis=0)])
    return both / np.maximum(both.std(axis=0), 1e-300)


def _between_patients(scores: np.ndarray, responses: np.ndarray, adjustments: np.ndarray) -> np.ndarray:
    """An F test, on a row for each patient."""
    k = max(responses.shape[1] - 1, 1)
    freedom = max(len(scores) - 1 - k - (np.linalg.matrix_rank(adjustments) if adjustments.size else 0), 1)
    ratios = explained_ratios(residuals(scores, adjustments), residuals(responses, adjustments))[0]
    return fdtrc(k, freedom, ratios * freedom / k)


def _within_patients(
    scores: np.ndarray, responses: np.ndarray, adjustments: np.ndarray, patient: np.ndarray
) -> np.ndarray:
    """A t test of the patients' own trends, since one patient's visits are not independent. Bonferroni over classes."""
    scores, responses, adjustments = (
        each - group_means(each, patient)[patient] for each in (scores, responses, adjustments)
    )
    scores, count, p_values = residuals(scores, adjustments), patient.max() + 1, []
    for response in residuals(responses, adjustments).T:
        trends = group_means(scores * response[:, None], patient)
        statistic = count * trends.mean(axis=0) ** 2 / np.maximum(trends.var(axis=0, ddof=1), 1e-20)
        p_values.append(fdtrc(1, count - 1, statistic))
    return np.minimum(len(p_values) * np.min(p_values, axis=0), 1)


def feature_p_values(study: Study, preprocessor: Preprocessor) -> np.ndarray:
    """A test on each feature's normal scores, given covariates and batches. NaN for a dropped or constant feature."""
    varies = varies_within_group(study.y, study.patients)
    within = study.is_compared_within_patients and len(np.unique(study.patients[varies])) > 1
    rows = np.flatnonzero(varies) if within else study.exchangeable_samples()
    patient = np.unique(study.patients[rows], return_inverse=True)[1]
    responses, adjustments = study.task.responses(study.y[rows]), _adjustments(study.covariates[rows])
    adjustments = np.hstack([adjustments, class_indicators(study.batches[rows])[:, 1:]])
    p_values, rng = np.full(study.X.shape[1], np.nan), generator(study.seed, Stream.TIES)
    tested = preprocessor.usable
    for part in in_blocks(tested, len(rows)):
        scores = normal_scores(preprocessor.on_model_scale(study.samples(rows), part), rng).T
        if within:
            p_values[part] = _within_patients(scores, responses, adjustments, patient)
        else:
            p_values[part] = _between_patients(
                *(group_means(each, patient) for each in (scores, responses, adjustments))
            )
    return p_values


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment over the p-values that are not NaN."""
    tested, adjusted = ~np.isnan(p_values), p_values.copy()
    adjusted[tested] = false_discovery_control(p_values[tested])
    return adjusted


def expected_false(p_values: np.ndarray) -> np.ndarray:
    """How many unrelated features, at most, are expected to do as well. This holds in any subset, so in a panel."""
    return p_values * (~np.isnan(p_values)).sum()
