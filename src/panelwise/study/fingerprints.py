"""Knowing a training sample again by its values, though it was renamed or rounded."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin

from panelwise.dataset import Dataset

_FEATURES = 48
_COINCIDENCE = 1e-3  # the chance that another patient's sample is taken for a training sample
_MOST_COMPARED = 300  # samples
_CLOSE = 0.2  # the share of other training samples that are closer than the one with the same id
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
    """Training samples and new ones as quantiles of the training samples, for the same features (columns)."""

    def __init__(self, trained: np.ndarray, new: np.ndarray) -> None:
        usable = np.isfinite(trained).any(axis=0) & np.isfinite(new).any(axis=0)
        both = np.vstack([trained, new])[:, usable]
        quantiles, self.n_telling = np.full(both.shape, -0.5), 0
        for column, values in zip(quantiles.T, both.T, strict=True):
            own = values[: len(trained)]
            levels, counts = np.unique(own[np.isfinite(own)], return_counts=True)
            width = np.ptp(levels) or 1.0
            anchors = [levels[0] - width, *levels, levels[-1] + width]
            shares = [-1, *((counts.cumsum() - counts / 2) / counts.sum()), 2]
            column[np.isfinite(values)] = np.interp(values[np.isfinite(values)], anchors, shares)
            self.n_telling += len(levels) > min(len(trained) / 2, 20)
        self.trained, self.new = np.split(quantiles, [len(trained)])

    def same_samples(self, patients: np.ndarray) -> np.ndarray:
        """Which new samples are far closer to a training sample than two of the training `patients` come."""
        if not self.n_telling:
            return np.zeros(len(self.new), bool)
        rows = np.arange(0, len(patients), len(patients) // _MOST_COMPARED + 1)
        apart = np.where(patients[rows, None] == patients, np.inf, cdist(self.trained[rows], self.trained)).min(axis=1)
        nearest = self.trained[pairwise_distances_argmin(self.new, self.trained)]
        # In k dimensions, a distance r times the usual one has a chance of about r^k. Correlated features count half.
        share = min(_COINCIDENCE ** (2 / self.n_telling), 0.5)
        return np.linalg.norm(self.new - nearest, axis=1) < share * np.quantile(apart, 0.25)

    def same_ids(self, trained_ids: np.ndarray, new_ids: np.ndarray) -> np.ndarray:
        """Which new samples have a training id that is the same person's, going by the values or else by its form."""
        trained_ids, new_ids = (np.char.lower(np.asarray(each, str)) for each in (trained_ids, new_ids))
        is_shared = np.isin(new_ids, trained_ids) & (new_ids != "")
        rows = np.flatnonzero(is_shared)[:: is_shared.sum() // _MOST_COMPARED + 1]
        if len(rows) >= 3 and self.n_telling:
            distances, is_own = cdist(self.new[rows], self.trained), new_ids[rows, None] == trained_ids
            own = (distances * is_own).sum(axis=1) / is_own.sum(axis=1)
            closer = ((distances <= own[:, None]) & ~is_own).sum(axis=1) / np.maximum((~is_own).sum(axis=1), 1)
            # Without a tie between id and person, these shares are uniform.
            if closer.mean() < min(_CLOSE, 0.5 - 3 / np.sqrt(12 * len(np.unique(new_ids[rows])))):
                return is_shared
            if len(rows) >= 10 and (self.n_telling >= 10 or closer.mean() > 0.35):
                return np.zeros(len(new_ids), bool)
        return is_shared & ~np.array([is_serial_number(name) for name in new_ids], bool)
