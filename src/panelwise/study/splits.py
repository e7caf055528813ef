"""Folds, bootstraps and permutations that keep each patient's samples together."""

from enum import IntEnum, auto

import numpy as np

_FEWEST_TO_REVERSE = 8


class Stream(IntEnum):
    """Every random draw derives from the seed, its purpose and its unit of work, never from the worker."""

    OUTER = auto()
    VOTE = auto()
    CALIBRATION = auto()
    BOOTSTRAP = auto()
    PERMUTATION = auto()
    PERMUTATION_FOLDS = auto()
    BASELINE = auto()
    AUDIT = auto()
    STRATIFY = auto()
    TIES = auto()
    THINNING = auto()
    HINDSIGHT = auto()
    LEARNING_CURVE = auto()


def generator(seed: int, stream: Stream, *unit: int) -> np.random.Generator:
    return np.random.default_rng([seed, stream, *unit])


def assign_folds(
    strata: np.ndarray, groups: np.ndarray, n_folds: int, repeats: int, rng: np.random.Generator
) -> np.ndarray:
    """Shape (repeats, n): each sample's fold. Patients go to the folds in turn, stratum by stratum."""
    _, patient = np.unique(groups, return_inverse=True)
    _, stratum, counts = np.unique(strata, return_inverse=True, return_counts=True)
    # A patient with samples in several strata counts for the rarest, which most needs sharing out.
    rarity = np.argsort(np.argsort(counts, kind="stable"))[stratum]
    rarest = np.full(patient.max() + 1, len(counts))
    np.minimum.at(rarest, patient, rarity)
    turns = np.argsort(np.argsort(rarest + rng.random((repeats, len(rarest))), axis=1), axis=1)
    return (turns % n_folds)[:, patient]


def assign_folds_by_batch(
    strata: np.ndarray, groups: np.ndarray, batches: np.ndarray, n_folds: int, repeats: int, rng: np.random.Generator
) -> np.ndarray:
    """As `assign_folds`, but patients are lined up batch after batch, strata interleaved, and the line is cut."""
    _, first, patient = np.unique(groups, return_index=True, return_inverse=True)
    batch = np.unique(batches[first], return_inverse=True)[1]
    _, cell, sizes = np.unique(np.column_stack([batch, strata[first]]), axis=0, return_inverse=True, return_counts=True)
    folds = np.empty((repeats, len(first)), int)
    for repeat in folds:
        place_in_cell = np.argsort(np.lexsort((rng.random(len(cell)), cell))) - (sizes.cumsum() - sizes)[cell]
        place_in_batch = (place_in_cell + rng.random(len(sizes))[cell]) / sizes[cell]
        line = np.lexsort((place_in_batch, rng.permutation(batch.max() + 1)[batch]))
        repeat[line] = np.arange(len(line)) * n_folds // len(line)
    return folds[:, patient]


def training_masks(folds: np.ndarray) -> np.ndarray:
    """One row for each fold of each repeat: the samples outside it."""
    return np.array([repeat != fold for repeat in folds for fold in np.unique(repeat)])


def as_splits(folds: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in training_masks(folds)]


def gather(folds: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    """Put each split's held-out rows back in sample order: shape (repeats, n, ...)."""
    stacked = np.concatenate(parts).reshape(*folds.shape, *parts[0].shape[1:])
    whole = np.empty_like(stacked)
    whole[np.arange(len(folds))[:, None], np.argsort(folds, axis=1, kind="stable")] = stacked
    return whole


def bootstrap_weights(groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Shape (count, n): how often each sample's patient was drawn."""
    _, patient = np.unique(groups, return_inverse=True)
    patients = patient.max() + 1
    return rng.multinomial(patients, np.full(patients, 1 / patients), count)[:, patient].astype(float)


def varies_within_group(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each sample, whether its group has more than one outcome."""
    _, first, patient = np.unique(groups, return_index=True, return_inverse=True)
    differs = (y != y[first][patient]).reshape(len(y), -1).any(axis=1)
    return np.bincount(patient, differs)[patient] > 0


def _shuffle_within(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    source = np.empty(len(blocks), int)
    source[np.argsort(blocks, kind="stable")] = np.lexsort((rng.random(len(blocks)), blocks))
    return source


def permuted(
    y: np.ndarray, groups: np.ndarray, rng: np.random.Generator, blocks: np.ndarray | None = None
) -> np.ndarray:
    """Outcomes shuffled within each patient whose outcome varies, and among the other patients as wholes.

    Visits that lie close together are alike, so a patient's outcomes are either kept or reversed, the highest for the
    lowest. Only if too few patients vary for that are they shuffled freely. With `blocks`, whole patients swap only
    within their block.
    """
    _, first, patient = np.unique(groups, return_index=True, return_inverse=True)
    varies = varies_within_group(y, groups)
    pools = np.where(varies[first], -1, 0 if blocks is None else blocks[first])
    between = first[_shuffle_within(pools, rng)][patient]
    within = _shuffle_within(patient, rng)
    if varies[first].sum() >= _FEWEST_TO_REVERSE:
        rank, within = np.argsort(np.lexsort((y.reshape(len(y), -1)[:, 0],))), np.empty(len(y), int)
        signs = rng.choice([-1, 1], len(first))[patient]
        within[np.lexsort((rank, patient))] = np.lexsort((signs * rank, patient))
    return y[np.where(varies, within, between)]
