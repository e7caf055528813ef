"""Whether rows that carry the same id are more alike than strangers."""

import numpy as np
import pandas as pd

_PROBE = 2000  # features
_MOST_PAIRS = 300
_CLEAR = 4.0  # standard errors


def are_the_same_people(table: np.ndarray, first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> bool:
    """`first` and `second` are the rows of each pair. Values are ranked within `groups`, whose scales may differ."""
    probe = pd.DataFrame(table[:, :: -(-table.shape[1] // _PROBE)])
    ranks = probe.groupby(groups).rank(pct=True)
    ranks = (ranks - ranks.groupby(groups).transform("mean")).fillna(0).to_numpy()
    likeness = ranks[first[:_MOST_PAIRS]] @ ranks[second[:_MOST_PAIRS]].T
    # The strangers are each pair's neighbours, since tables that are sorted by class make those alike too.
    gains = np.diag(likeness)[1:] - np.diag(likeness, 1)
    return len(gains) > 1 and bool(gains.mean() > _CLEAR * gains.std(ddof=1) / np.sqrt(len(gains)))
