"""The permutation test: real and shuffled outcomes go through the same selector and a quick model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from panelwise.execution.workers import Workers
from panelwise.kernels.groups import crossed, minus_group_means
from panelwise.kernels.ridge import residuals
from panelwise.models.fitting import ridge_regression
from panelwise.selection.base import Selector
from panelwise.study.splits import Stream, as_splits, gather, generator
from panelwise.study.study import Study
from panelwise.tasks import Task
from panelwise.validation.fold import Fitted, Predictor, Training, run_fold
from panelwise.validation.models import for_plain_inputs, input_weights

LEVEL = 0.05
_SIZES = (1, 3, 10)
_PENALTY = 30.0
_FOLDS = 5
_BATCH = 25
_BLOCK = 6  # patients with a like covariate risk, among whom outcomes are swapped


@dataclass(frozen=True)
class Permutations:
    statistic: float
    null: np.ndarray
    p_value: float
    stopped_early: bool = False

    @property
    def signal(self) -> bool | None:
        """None if there were too few shuffles for any result to be significant."""
        return self.p_value <= LEVEL if self.stopped_early or (len(self.null) + 1) * LEVEL >= 1 else None


def enough_exceedances(planned: int) -> int:
    """After this many shuffles do as well as the real labels, the answer is "no" (Besag and Clifford 1991)."""
    return max(10, int(LEVEL * (planned + 1)) + 1)


def sequential_test(statistic: float, null: np.ndarray, planned: int) -> Permutations:
    """The p-value from the shuffles so far, cut at the one that settled it, so that batching cannot matter."""
    exceeded = np.cumsum(~(null < statistic - 1e-12))
    enough = enough_exceedances(planned)
    if exceeded[-1] >= enough:
        used = int(np.argmax(exceeded >= enough)) + 1
        return Permutations(statistic, null[:used], enough / used, stopped_early=True)
    return Permutations(statistic, null, float(exceeded[-1] + 1) / (len(null) + 1))


def _balanced_responses(task: Task, y: np.ndarray) -> np.ndarray:
    """With equal spreads, so that a small class counts as much as a large one."""
    responses = task.responses(y)
    return responses / np.maximum(responses.std(axis=0), 1e-300) if responses.shape[1] > 1 else responses


def _quick_panels(training: Training, selector: Selector) -> Fitted:
    """For each outcome: the selector's ranking, then ridge regression without markers and with each size."""
    outcomes = training.shuffled_outcomes
    assert outcomes is not None
    responses = np.array([training.adjusted_responses(y) for y in outcomes])
    rankings = selector.rank_shuffles(training.for_selection, outcomes, responses, max(_SIZES))
    predictors = []
    for y, ranking in zip(outcomes, rankings, strict=True):
        balanced = _balanced_responses(training.task, y)
        ranked = ranking.after_swaps()
        # Forced markers are tried alone, and then with each number of others.
        for size in sorted({0, *(ranking.n_forced + size for size in (0, *_SIZES))}):
            features = ranked.features[:size]
            weights = input_weights(training, ranked.penalty_weights[:size])
            model = ridge_regression(training.within_batches(training.inputs(features)) * weights, balanced, _PENALTY)
            predictors.append(Predictor(features, for_plain_inputs(model, weights)))
    return Fitted(predictors)


def _fold_scores(study: Study, unit: tuple[np.ndarray, np.ndarray, np.ndarray, Selector]) -> dict[str, np.ndarray]:
    train, test, outcomes, selector = unit
    scores = run_fold(study, train, test, partial(_quick_panels, selector=selector), outcomes).scores
    return {"scores": scores.reshape(len(test), len(outcomes), -1, scores.shape[2])}


def _statistic(responses: np.ndarray, scores: np.ndarray, cells: list[np.ndarray] | None) -> float:
    """The best correlation, over the sizes, between what the markers add to a prediction and what was left to explain.

    Unlike an AUC it has no ties, which in a tiny cohort would hide even a perfect marker.
    `scores` is (repeats, samples, sizes, k), with the model without markers first. With batches, `cells` has
    each repeat's groups of one fold and one batch, within which alone samples are compared.
    """
    left, added = responses[:, None] - scores[:, :, :1], scores[:, :, 1:] - scores[:, :, :1]
    if cells is not None:
        left, added = (np.array(list(map(minus_group_means, each, cells, strict=True))) for each in (left, added))
    products, squares = ((added * other).sum(axis=(0, 1, 3)) for other in (left, added))
    return float((products / np.maximum(np.sqrt(squares * (left**2).sum()), 1e-300)).max())


def covariate_blocks(study: Study) -> np.ndarray | None:
    """Patients whom the covariates give about the same outcome. Swapping only these keeps the covariates' effect."""
    if not study.covariates.size:
        return None
    _, first, patient = np.unique(study.patients, return_index=True, return_inverse=True)
    covariates, responses = study.covariates[first], study.task.responses(study.y)[first]
    covariates = covariates - covariates.mean(axis=0)
    covariates /= np.maximum(covariates.std(axis=0), 1e-300)
    cells, cell = np.unique(covariates, axis=0, return_inverse=True)
    if len(cells) * _BLOCK <= len(first):
        return cell[patient]
    expected = responses - residuals(responses, covariates)
    order = np.lexsort((cell, expected.max(axis=1), expected.argmax(axis=1), study.batches[first]))
    return (np.argsort(order) // _BLOCK)[patient]


def permutation_test(study: Study, selector: Selector, planned: int, workers: Workers) -> Permutations:
    rows = study.exchangeable_samples()
    design = study.of(rows)
    # Folds ignore the outcome, so that they treat every shuffle alike and their preprocessing can be shared.
    rng, blocks = generator(study.seed, Stream.PERMUTATION_FOLDS), covariate_blocks(study)
    folds = design.scoring_folds(_FOLDS, 2 if len(rows) <= 300 else 1, rng, blind=True)
    if study.cohorts is not None and study.holds_out_cohorts:
        folds = study.cohorts[None, rows] % _FOLDS  # whole cohorts, so that only what carries over to another counts
    cells = [crossed(repeat, design.batches) for repeat in folds] if design.has_batches else None
    splits = [(rows[train], rows[test]) for train, test in as_splits(folds)]

    def outcome(number: int) -> np.ndarray:
        y, rng = study.y.copy(), generator(study.seed, Stream.PERMUTATION, number)
        if number:
            y[rows] = design.shuffled(rng, None if blocks is None else blocks[rows])
        return y

    statistics: list[float] = []
    while len(statistics) <= planned:
        # The first batch is small because noise is usually settled by it.
        numbers = range(len(statistics), min(len(statistics) + (3 * _BATCH if statistics else _BATCH), planned + 1))
        outcomes = np.array([outcome(number) for number in numbers])
        units = [(train, test, outcomes, selector) for train, test in splits]
        stage = f"Testing against chance, up to shuffle {numbers[-1]}"
        results = workers.map(_fold_scores, study, units, stage)
        scores = gather(folds, [result["scores"] for result in results])
        for index, y in enumerate(outcomes):
            statistics.append(_statistic(_balanced_responses(study.task, y[rows]), scores[:, :, index], cells))
        result = sequential_test(statistics[0], np.array(statistics[1:]), planned)
        if result.stopped_early:
            break
    return result
