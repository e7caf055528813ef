"""The design of a study. It alone says what may be split, resampled, shuffled and compared."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from panelwise.kernels.groups import group_means, minus_group_means
from panelwise.kernels.relevance import dependence
from panelwise.lazy import rankdata
from panelwise.preprocessing import Layer, Outcomes, Preparation, Preprocessor, Samples
from panelwise.study import splits
from panelwise.study.splits import Stream, generator
from panelwise.tasks import Task

RESAMPLES = 500
_FEWEST_TO_TRAIN = 3  # patients of each class
_VARIANCE_WITHIN_PATIENTS = 0.3  # share of the outcome's variance from which patients are compared with themselves
_VISITS_TIED = 0.1  # p-value under which the number of visits goes with the outcome


@dataclass(frozen=True)
class Design:
    """Each sample's outcome, patient and batch.

    A patient's samples are never on both sides of a split. Samples are compared only within a batch.
    """

    y: np.ndarray
    task: Task
    patients: np.ndarray
    batches: np.ndarray  # all alike if there are none
    seed: int

    @property
    def everyone(self) -> np.ndarray:
        return np.arange(len(self.y))

    @property
    def n_patients(self) -> int:
        return len(np.unique(self.patients))

    @cached_property
    def has_batches(self) -> bool:
        return len(np.unique(self.batches)) > 1

    def of(self, rows: np.ndarray | slice) -> Design:
        """The design of some of the samples."""
        return Design(self.y[rows], self.task, self.patients[rows], self.batches[rows], self.seed)

    def design_fields(self) -> dict[str, Any]:
        """For building a subclass from a design."""
        return {each.name: getattr(self, each.name) for each in fields(Design)}

    def shortfall(self, least: int) -> str:
        """What has fewer than `least` patients, if anything."""
        return self.task.shortfall(self.y, self.patients, least)

    def folds(self, n_folds: int, repeats: int, rng: np.random.Generator) -> np.ndarray:
        """Shape (repeats, n): each sample's fold, with the outcomes shared out evenly."""
        return splits.assign_folds(self.task.strata(self.y), self.patients, n_folds, repeats, rng)

    def scoring_folds(self, n_folds: int, repeats: int, rng: np.random.Generator, blind: bool = False) -> np.ndarray:
        """Folds whose samples can be compared with each other, since each holds as few batches as possible.

        `blind` folds ignore the outcome, so that they treat every shuffle of it alike.
        """
        strata = np.zeros(len(self.y), int) if blind else self.task.strata(self.y)
        if self.has_batches:
            folds = splits.assign_folds_by_batch(strata, self.patients, self.batches, n_folds, repeats, rng)
            if blind or not any(self.of(train).shortfall(2) for train, _ in splits.as_splits(folds)):
                return folds
        return splits.assign_folds(strata, self.patients, n_folds, repeats, rng)

    def bootstraps(self) -> np.ndarray:
        """Shape (RESAMPLES, n): how often each sample's patient was drawn."""
        return splits.bootstrap_weights(self.patients, RESAMPLES, generator(self.seed, Stream.BOOTSTRAP))

    def shuffled(self, rng: np.random.Generator, blocks: np.ndarray | None = None) -> np.ndarray:
        """The outcomes, swapped only among patients of the same batches, and of the same block if those are given."""
        patient = np.unique(self.patients, return_inverse=True)[1]
        batch_mix = group_means(np.column_stack([self.batches, self.batches**2]), patient)[patient]
        keys = batch_mix if blocks is None else np.column_stack([batch_mix, blocks])
        return splits.permuted(self.y, self.patients, rng, np.unique(keys, axis=0, return_inverse=True)[1])

    def within_batches(self, values: np.ndarray) -> np.ndarray:
        """The values (a row for each sample) less the differences between the batches' means."""
        if not self.has_batches:
            return values
        centred = minus_group_means(values, self.batches)
        centred += values.mean(axis=0)
        return centred

    def without_batch_effects(self, values: np.ndarray) -> np.ndarray:
        """For describing markers: unlike `within_batches`, this keeps the whole difference between outcomes."""
        if not self.has_batches:
            return values
        responses = self.task.responses(self.y)
        centred = minus_group_means(responses, self.batches)
        effects = np.linalg.lstsq(centred, minus_group_means(values, self.batches), rcond=1e-9)[0]
        return self.within_batches(values - responses @ effects) + responses @ effects

    def balancing_weights(self) -> np.ndarray:
        """Weights under which a sample's batch says nothing of its class: the overlap weights of Li et al. (2018)."""
        if not (self.has_batches and self.task.has_classes):
            return np.ones(len(self.y))
        classes = np.eye(len(self.task.levels))[self.y]
        other_in_batch = minus_group_means(classes, self.batches)[self.everyone, self.y]
        weights = other_in_batch / np.maximum(1 - classes.mean(axis=0)[self.y], 1e-9)
        return weights / weights.mean() if weights.any() else np.ones(len(self.y))

    def outcomes(self) -> Outcomes:
        """For the preprocessing."""
        smallest_share = np.unique(self.task.strata(self.y), return_counts=True)[1].min() / len(self.y)
        return Outcomes(self.within_batches(self.task.responses(self.y)), self.n_patients, smallest_share)

    def comparable_within_batches(self) -> np.ndarray:
        """Which samples share their batch with another outcome."""
        return splits.varies_within_group(self.y, self.batches)

    @cached_property
    def is_compared_within_patients(self) -> bool:
        """Whether the outcome varies mainly from visit to visit, as time or treatment does and body mass does not."""
        responses = self.task.responses(self.y)
        within = minus_group_means(responses, self.patients)
        return bool(within.var(axis=0).sum() > _VARIANCE_WITHIN_PATIENTS * responses.var(axis=0).sum())

    def exchangeable_samples(self) -> np.ndarray:
        """The samples for a test by shuffling, thinned so that the number of visits says nothing of the outcome."""
        _, first, patient, visits = np.unique(self.patients, return_index=True, return_inverse=True, return_counts=True)
        if visits.max() == 1 or self.is_compared_within_patients:
            return self.everyone
        if splits.varies_within_group(self.y, self.patients).mean() > 0.5:
            most = 1  # so that each patient has one outcome
        elif dependence(rankdata(visits)[:, None], self.task.responses(self.y)[first], len(first))[1] < _VISITS_TIED:
            most = int(visits.min())  # otherwise the class with fewer visits would be the noisier one
        else:
            return self.everyone
        order = np.lexsort((generator(self.seed, Stream.THINNING).random(len(patient)), patient))
        return np.sort(order[np.arange(len(order)) - (visits.cumsum() - visits)[patient[order]] < most])


@dataclass(frozen=True)
class Study(Design):
    """A design with its values. It holds all the numbers of one question and no names: a worker receives this."""

    X: np.ndarray  # (n, p), column-major, as read; -inf and inf lie beyond a limit
    covariates: np.ndarray  # (n, c)
    layers: tuple[Layer, ...]
    preparation: Preparation
    cohorts: np.ndarray | None = None  # each is prepared by itself. Batches lie within them

    @cached_property
    def holds_out_cohorts(self) -> bool:
        """Whether there are cohorts, and the others can train a panel without any one of them."""
        if self.cohorts is None or not self.cohorts.any():
            return False
        others = (self.of(train) for train, _ in splits.as_splits(self.cohorts[None]))
        compared = (each.of(each.comparable_within_batches()) for each in others)
        return all(len(each.y) and not each.shortfall(_FEWEST_TO_TRAIN) for each in compared)

    def home_cohort(self, rows: np.ndarray) -> int:
        """The cohort with the most of these samples to compare. A panel reads values on its scale."""
        assert self.cohorts is not None
        return int(np.bincount(self.cohorts[rows], 1e-6 + self.of(rows).comparable_within_batches()).argmax())

    @cached_property
    def prepared_cohorts(self) -> dict[bytes, tuple[Preprocessor, np.ndarray]]:
        """Kept from fold to fold: the steps and z-scores of each whole cohort, by its rows."""
        return {}

    def samples(self, rows: np.ndarray | None = None) -> Samples:
        """For a preprocessor."""
        return Samples(self.X, rows, self.covariates)
