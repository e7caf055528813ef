"""A few patients with many samples each, which show as tight clusters with clear space between them."""

import numpy as np
import pandas as pd

from panelwise.kernels.groups import group_means
from panelwise.lazy import fcluster, linkage, squareform

_MOST_SAMPLES = 1200  # that are clustered; the others join the closest cluster
_CUTS_TRIED = 12
_SMALL_CLUSTER = 6  # up to this size, the likeness of pairs finds a patient's samples better
# A sample's margin is its mean correlation with its own cluster, less that with the next closest.
_LEAST_MARGIN = 0.1
_LEAST_CLARITY = 2.5  # the margins' mean over their spread; a smooth cloud cut into pieces has many near zero


def tight_clusters(profiles: np.ndarray, fewest: int) -> np.ndarray | None:
    """A code for each sample, if the samples fall into at least `fewest` clusters of three or more on average.

    `profiles` are rows of unit length, so that their products are correlations.
    """
    probe = profiles[np.sort(np.random.default_rng(0).permutation(len(profiles))[:_MOST_SAMPLES])]
    counts = np.arange(fewest, len(probe) // 3 + 1)
    if not len(counts):
        return None
    correlations = probe @ probe.T
    tree = linkage(squareform(np.clip(1 - correlations, 0, None), checks=False), "average")
    # With k clusters, the last k - 1 merges are undone. The right k lies where the next merge is much looser.
    jumps = tree[len(probe) - counts, 2] - tree[len(probe) - counts - 1, 2]
    cuts = [fcluster(tree, count, "maxclust") - 1 for count in counts[np.argsort(-jumps)[:_CUTS_TRIED]]]
    clusters = max(cuts, key=lambda cut: _margins(correlations, cut).sum())
    margins = _margins(correlations, clusters)
    is_clear = margins.mean() >= max(_LEAST_MARGIN, _LEAST_CLARITY * margins.std())
    # With most samples in one cluster, or with few real clusters, these are a cohort or its classes, and outliers.
    if not is_clear or not _SMALL_CLUSTER < np.bincount(clusters).max() <= len(probe) / 2 or n_real(clusters) < fewest:
        return None
    if len(probe) < len(profiles):
        return pd.factorize((profiles @ group_means(probe, clusters).T).argmax(axis=1))[0]
    # An early merge by chance can leave a sample in the wrong cluster.
    return pd.factorize(_likeness_to_clusters(correlations, clusters).argmax(axis=0))[0]


def n_real(clusters: np.ndarray) -> int:
    """An outlier or two is no cluster."""
    return int((np.bincount(clusters) >= 3).sum())


def _likeness_to_clusters(correlations: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Shape (clusters, n): each sample's mean correlation with the other members. It is 1 where there are none."""
    means, sizes = group_means(correlations, clusters), np.bincount(clusters)[clusters]
    own = clusters, np.arange(len(clusters))
    means[own] = np.where(sizes > 1, (means[own] * sizes - 1) / np.maximum(sizes - 1, 1), 1)
    return means


def _margins(correlations: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Of the samples that are not alone in their cluster."""
    means = _likeness_to_clusters(correlations, clusters)
    is_own = np.arange(len(means))[:, None] == clusters
    margins = means[clusters, np.arange(len(clusters))] - np.where(is_own, -1, means).max(axis=0)
    return margins[np.bincount(clusters)[clusters] > 1]
