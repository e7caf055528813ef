"""Means within groups of samples, such as patients or batches."""

import numpy as np

from panelwise.lazy import sparse

_SMALL = 4000  # values, for which building a sparse matrix costs more than using it


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """One row for each group code, from a row for each sample."""
    shares = (1 / np.bincount(groups)[groups]).astype(np.result_type(values, np.float32))
    if values.size < _SMALL:
        means = np.zeros((groups.max() + 1, *values.shape[1:]), shares.dtype)
        np.add.at(means, groups, (values.T * shares).T)
        return means
    members = sparse.csc_array((shares, groups, np.arange(len(groups) + 1)))
    return (members @ values.reshape(len(values), -1)).reshape(members.shape[0], *values.shape[1:])


def minus_group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each sample's difference from the mean of its group, in the memory order of `values`."""
    means = group_means(values, groups)
    return np.subtract(values, means[groups], out=np.empty_like(values, means.dtype))


def crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each combination of two groupings that occurs."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]
