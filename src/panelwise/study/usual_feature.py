"""What a table's features look like, so that a column of another kind stands out among them."""

import re

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.study.related.likeness import probe_of

_NAMES_PROBED = 1000


class UsualFeature:
    def __init__(self, data: Dataset) -> None:
        probe = pd.DataFrame(probe_of(data.values)).dropna(axis=1, how="all")
        self.are_measured = bool((probe.nunique() > 3).mean() >= 0.5)  # not calls, such as mutations or genotypes
        self.are_whole = bool((probe.fillna(0) % 1 == 0).all().mean() >= 0.5)
        self._log_sizes = np.log(probe.abs().mean().clip(lower=1e-300))
        names = data.features.index[:: data.n_features // _NAMES_PROBED + 1]
        counts = names.map(_without_numbers).value_counts()
        self._series = set(counts.index[(counts >= 0.2 * len(names)) & (counts > 2)])

    def is_named_like_them(self, name: str) -> bool:
        """Whether the name is one of a numbered series, such as cg00000029, that many features belong to."""
        return _without_numbers(name) in self._series and bool(re.search(r"\d", name))

    def is_of_another_size(self, values: np.ndarray) -> bool:
        typical = self._log_sizes.median()
        spread = max(1.4826 * (self._log_sizes - typical).abs().median(), 0.2)
        return bool(abs(np.log(max(abs(values).mean(), 1e-300)) - typical) > 5 * spread)


def _without_numbers(name: str) -> str:
    return re.sub(r"\d+", "0", name)
