"""The permutation test: real and shuffled outcomes go through the same cheap selection and model."""

from dataclasses import dataclass

import numpy as np

from panelwise.evaluation.fold import Fitted, Predictor, Training, run_fold
from panelwise.evaluation.method import input_trust, layer_priors, with_trust
from panelwise.evaluation.workers import Workers
from panelwise.kernels.groups import crossed, less_group_means
from panelwise.kernels.ridge import residuals
from panelwise.models.fitting import ridge_regression
from panelwise.selection.papers_vote import by_votes
from panelwise.selection.smooth_vote import subsample_points
from panelwise.study.splits import Stream, as_splits, gather, generator
from panelwise.study.study import Study
from panelwise.tasks import Task

LEVEL = 0.05
_SIZES = (1, 3, 10)
_PENALTY = 30.0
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


def _cheap_panels(training: Training) -> Fitted:
    """For each outcome: one vote on the whole training part, and ridge without markers and with each size."""
    outcomes, task = training.alternatives, training.task
    assert outcomes is not None
    responses = np.array([training.adjusted_responses(y) for y in outcomes])
    masks = np.ones(responses.shape[:2], bool)
    ranker = task.ranker(outcomes, responses, masks)
    voted = subsample_points(training.adjusted, responses, masks, ranker, max(_SIZES), layer_priors(training.layers))
    predictors = []
    for y, (pool, points) in zip(outcomes, voted, strict=True):
        votes, plain = (1, 2) @ points, _balanced_responses(task, y)
        order = by_votes(votes)
        for size in (0, *_SIZES):
            features, scale = pool[order[:size]], input_trust(training, np.sqrt(votes[order[:size]] / 3))
            model = ridge_regression(training.within_batches(training.inputs(features)) * scale, plain, _PENALTY)
            predictors.append(Predictor(features, with_trust(model, scale)))
    return Fitted(predictors)


def _fold_scores(study: Study, unit: tuple[np.ndarray, np.ndarray, np.ndarray]) -> dict[str, np.ndarray]:
    train, test, outcomes = unit
    scores = run_fold(study, train, test, _cheap_panels, outcomes).scores
    return {"scores": scores.reshape(len(test), len(outcomes), -1, scores.shape[2])}


def _statistic(responses: np.ndarray, scores: np.ndarray, cells: list[np.ndarray] | None) -> float:
    """The best correlation, over the sizes, between what the markers add to a prediction and what was left to explain.

    Unlike an AUC it has no ties, which in a tiny cohort would hide even a perfect marker.
    `scores` is (repeats, samples, sizes, k), with the model without markers first. With batches, `cells` has
    each repeat's groups of one fold and one batch, within which alone samples are compared.
    """
    left, added = responses[:, None] - scores[:, :, :1], scores[:, :, 1:] - scores[:, :, :1]
    if cells is not None:
        left, added = (np.array(list(map(less_group_means, each, cells))) for each in (left, added))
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


def permutation_test(study: Study, planned: int, workers: Workers) -> Permutations:
    rows = study.exchangeable_samples()
    design = study.of(rows)
    # Folds ignore the outcome, so that they treat every shuffle alike and their preprocessing can be shared.
    rng, blocks = generator(study.seed, Stream.PERMUTATION_FOLDS), covariate_blocks(study)
    folds = design.scoring_folds(5, 2 if len(rows) <= 300 else 1, rng, blind=True)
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
        units = [(train, test, outcomes) for train, test in splits]
        results = workers.map(_fold_scores, study, units, f"Permutations {max(numbers[0], 1)} to {numbers[-1]}")
        scores = gather(folds, [result["scores"] for result in results])
        for index, y in enumerate(outcomes):
            statistics.append(_statistic(_balanced_responses(study.task, y[rows]), scores[:, :, index], cells))
        result = sequential_test(statistics[0], np.array(statistics[1:]), planned)
        if result.stopped_early:
            break
    return result
