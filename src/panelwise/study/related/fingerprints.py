"""Knowing a training sample again by its values, though it was renamed, rounded or put in other units."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.lazy import rankdata
from panelwise.study.related.likeness import identical_samples

_FEATURES = 48
_COINCIDENCE = 1e-3  # the chance that another patient's sample is taken for a training sample
_MOST_COMPARED = 300  # samples
_CLOSE = 0.2  # the share of other training samples that are closer than the one with the same id
_SMALL_COUNT = 10
_COMMON = 0.1  # share of the training samples with one value
_FAINT = 0.4  # a sample's amounts, against the usual ones
_FEWEST_IF_TIED = 4  # features
_ROUNDING_ERROR = 1e-13
_SERIAL_NUMBER = re.compile(r"\D*0*\d{1,4}")


def fingerprint_table(data: Dataset, markers: Sequence[str]) -> pd.DataFrame:
    """Each sample's values as read: of the markers, which any new data have, and of a few well-measured others."""
    probed = np.arange(0, data.n_features, data.n_features // (8 * _FEATURES) + 1)
    distinct = (np.diff(np.sort(data.values[:200, probed], axis=0), axis=0) > 0).sum(axis=0)
    others = data.features.index[probed[np.argsort(-distinct, kind="stable")[:_FEATURES]]]
    names = list(dict.fromkeys([*markers, *others]))
    table = pd.DataFrame(data.values[:, data.features.index.get_indexer(names)], columns=names)
    table.insert(0, "sample_id", data.samples.index.to_numpy(), allow_duplicates=True)
    return table


def is_serial_number(name: object) -> bool:
    """Many cohorts number their samples from 1, so such an id alone shows nothing."""
    return bool(_SERIAL_NUMBER.fullmatch(str(name)))


class Fingerprints:
    """Training samples and new ones, for the same features (columns). Each of the `layers` may have other units."""

    def __init__(self, trained: np.ndarray, new: np.ndarray, layers: np.ndarray) -> None:
        given = np.isfinite(new).any(axis=0)
        # Copies are known even where all their values are small counts.
        codes = identical_samples(np.vstack([trained, new])[:, given | ~given.any()])
        self.is_copy = codes[len(trained) :] < len(trained)
        is_telling = _telling_values(trained)
        usable = (np.isfinite(trained) & (trained != 0)).any(axis=0) & (np.isfinite(new) & (new != 0)).any(axis=0)
        self.n_telling = int(is_telling[:, usable].any(axis=0).sum())
        both, is_telling, layers = np.vstack([trained, new])[:, usable], is_telling[:, usable], layers[usable]
        # Zeros are left out like gaps, since shallow samples have most of theirs in common.
        values = np.where(np.isfinite(both) & (both != 0), both, np.nan)
        logs = np.log(abs(values))
        as_given = np.where((trained[:, usable] < 0).any(axis=0), values, logs)
        # As they are, times any factor, and plus any number, which is a factor if the values are logs already.
        views = [(as_given, None), (logs, layers), *[(values, layers)] * (not _has_faint_samples(trained))]
        self.views = [_View(each, is_telling, free) for each, free in views] if self.n_telling else []

    def same_samples(self, patients: np.ndarray) -> np.ndarray:
        """Which new samples are far closer to one of the training `patients` than strangers come."""
        return np.any([self.is_copy, *(view.matches(patients) for view in self.views)], axis=0)

    def same_ids(self, trained_ids: np.ndarray, new_ids: np.ndarray) -> np.ndarray:
        """Which new samples have a training id that is the same person's, going by the values or else by its form."""
        trained_ids, new_ids = (np.char.lower(np.asarray(each, str)) for each in (trained_ids, new_ids))
        is_shared = np.isin(new_ids, trained_ids) & (new_ids != "")
        rows = np.flatnonzero(is_shared)[:: is_shared.sum() // _MOST_COMPARED + 1]
        if len(rows) >= 3 and self.views:
            # Without a tie between id and person, this is a mean of uniform shares.
            closer = min(view.share_closer(rows, new_ids[rows, None] == trained_ids) for view in self.views)
            if closer < min(_CLOSE, 0.5 - 3 / np.sqrt(12 * len(np.unique(new_ids[rows])))):
                return is_shared
            if len(rows) >= 10 and (self.n_telling >= 10 or closer > 0.35):
                return np.zeros(len(new_ids), bool)
        return is_shared & ~np.array([is_serial_number(name) for name in new_ids], bool)


def _telling_values(trained: np.ndarray) -> np.ndarray:
    """The values that a stranger is unlikely to have too: no flag, small count or common limit."""
    is_telling = np.isfinite(trained) & ((abs(trained) >= _SMALL_COUNT) | (np.round(trained) != trained))
    for column, values in zip(is_telling.T, trained.T, strict=True):
        levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        column &= (counts[codes] <= max(_COMMON * len(values), 3)) & (len(levels) > min(len(values) / 4, 20))
    return is_telling


def _has_faint_samples(trained: np.ndarray) -> bool:
    """Two faint samples differ little in any amount, so only their logs can tell them apart."""
    sizes = pd.DataFrame(abs(trained))
    return bool((sizes / sizes.mean()).mean(axis=1).min() < _FAINT)


class _View:
    """Distances on one scale. Between two samples, all features of one of the `layers` may differ by any level."""

    def __init__(self, both: np.ndarray, is_telling: np.ndarray, layers: np.ndarray | None) -> None:
        trained = pd.DataFrame(both[: len(is_telling)])
        spreads = trained.std().to_numpy()
        varies = spreads > 1e-9 * trained.abs().max().to_numpy()
        self.weights = np.divide(1, spreads**2, out=np.zeros(len(spreads)), where=varies)
        self.trained, self.new = np.split(both - trained.mean().to_numpy(), [len(is_telling)])
        self.is_telling = is_telling
        self.levels = [] if layers is None else [layers == layer for layer in np.unique(layers)]

    def distances(self, samples: np.ndarray) -> np.ndarray:
        """From each sample to each training sample, in standard deviations, over the features that both have."""
        has, have = np.isfinite(samples) * 1.0, np.isfinite(self.trained).T * 1.0
        ours, theirs = np.nan_to_num(samples), np.nan_to_num(self.trained).T
        squares = (ours**2 * self.weights) @ have + (has * self.weights) @ theirs**2 - 2 * ours * self.weights @ theirs
        shared = has @ have
        free = shared.copy()
        for layer in self.levels:
            weights = self.weights * layer
            total = (has * weights) @ have
            squares -= ((ours * weights) @ have - (has * weights) @ theirs) ** 2 / np.maximum(total, 1e-300)
            free -= total > 0
        is_comparable = (free > 0) & (2 * shared >= np.maximum(has.sum(axis=1)[:, None], have.sum(axis=0)))
        squares = np.where(squares > _ROUNDING_ERROR, squares, 0)
        return np.where(is_comparable, np.sqrt(squares / np.maximum(free, 1)), np.inf)

    def matches(self, patients: np.ndarray) -> np.ndarray:
        rows = np.arange(0, len(patients), len(patients) // _MOST_COMPARED + 1)
        apart = np.where(patients[rows, None] == patients, np.inf, self.distances(self.trained[rows])).min(axis=1)
        parts = np.array_split(self.new, len(self.new) // _MOST_COMPARED + 1)
        return np.concatenate([self._matches(part, patients, apart) for part in parts])

    def _matches(self, samples: np.ndarray, patients: np.ndarray, apart: np.ndarray) -> np.ndarray:
        """`apart` is how close the training samples come to another patient's."""
        distances = self.distances(samples)
        nearest = distances.argmin(axis=1)
        next_patient = np.where(patients[nearest, None] == patients, np.inf, distances).min(axis=1)
        dimensions = (np.isfinite(samples) & self.is_telling[nearest]).sum(axis=1) - len(self.levels)
        # A few rounded values can be equal by chance, and then two training patients show it.
        is_enough = dimensions >= (1 if apart.all() else _FEWEST_IF_TIED)
        # In k dimensions, a distance r times a stranger's has a chance of about r^k. Correlated features count half.
        shares = np.minimum(_COINCIDENCE ** (2 / np.maximum(dimensions, 1)), 0.5)
        usual = min(np.quantile(apart, 0.25, method="lower"), np.sqrt(2))
        return is_enough & (distances.min(axis=1) < shares * np.minimum(next_patient, usual))

    def share_closer(self, rows: np.ndarray, is_own: np.ndarray) -> float:
        """The mean share of other training samples that are closer to a new one than those with its own id."""
        ranks = rankdata(self.distances(self.new[rows]), axis=1)
        own = (ranks * is_own).sum(axis=1) / is_own.sum(axis=1) - (is_own.sum(axis=1) + 1) / 2
        return float((own / np.maximum((~is_own).sum(axis=1), 1)).mean())
