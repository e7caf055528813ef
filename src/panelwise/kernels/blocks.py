"""Work on many features a block at a time, so that its temporary arrays stay small."""

import numpy as np

_VALUES = 2**18


def in_blocks(features: np.ndarray, n_samples: int) -> list[np.ndarray]:
    return np.array_split(features, 1 + len(features) * n_samples // _VALUES)
