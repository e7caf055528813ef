"""A fitted model as plain arrays, so that it can be saved as text and outlive the library that fitted it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import expit, softmax

from panelwise.kernels.adaboost import stump_scores
from panelwise.kernels.trees import forest_means
from panelwise.lazy import NearestNeighbors, cdist

WIDE = 500  # features from which a kernel is best computed as a matrix product
_FEW_PAIRS = 100_000  # of samples, up to which comparing them all is quicker than setting up a search


@dataclass(frozen=True)
class Model:
    """Scores have one column for each class, or a single one for two classes, a number or a hazard."""

    kind: str
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    members: tuple[Model, ...] = ()

    def scores(self, X: np.ndarray) -> np.ndarray:
        if self.kind == "average":
            return soft_vote(self.members, [member.scores(X) for member in self.members])
        return SCORERS[self.kind](X, **self.arrays)

    @property
    def holds_samples(self) -> bool:
        return self.kind in ("kernel", "neighbours") or any(member.holds_samples for member in self.members)


def contrast(per_class: np.ndarray) -> np.ndarray:
    """Two classes need one score: the second's less the first's. Classes lie on the last axis."""
    return per_class[..., 1:] - per_class[..., :1] if per_class.shape[-1] == 2 else per_class


def _linear(X: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    return X @ coef.T + intercept


def similarities(X: np.ndarray, vectors: np.ndarray, gamma: float) -> np.ndarray:
    """The radial kernel of an SVM."""
    if X.shape[1] > WIDE and len(X) and len(vectors):
        X, vectors = np.asarray(X, float), np.asarray(vectors, float)
        exponents = X @ vectors.T
        exponents *= 2
        exponents -= np.einsum("ij,ij->i", X, X)[:, None]
        exponents -= np.einsum("ij,ij->i", vectors, vectors)
        exponents *= gamma
        return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)
    return np.exp(-gamma * cdist(X, vectors, "sqeuclidean"))


def _kernel(
    X: np.ndarray, vectors: np.ndarray, coef: np.ndarray, intercept: np.ndarray, gamma: np.ndarray, **_: np.ndarray
) -> np.ndarray:
    margins = similarities(X, vectors, float(gamma)) @ coef + intercept
    if margins.shape[1] == 1:
        return margins
    # One margin for each pair of classes: count the wins, and let the summed margins break ties.
    n_classes = round((1 + np.sqrt(1 + 8 * margins.shape[1])) / 2)
    sides = np.array([np.eye(n_classes)[a] - np.eye(n_classes)[b] for a, b in combinations(range(n_classes), 2)])
    confidence = margins @ sides
    return np.where(margins > 0, 0.5, -0.5) @ sides + confidence / (3 * (np.abs(confidence) + 1))


def _nearest(X: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    if count < len(points) and len(X) * len(points) <= _FEW_PAIRS:
        distances = cdist(X, points, "sqeuclidean")
        order = np.argpartition(distances, (count - 1, count))
        last, first_left_out = np.take_along_axis(distances, order[:, count - 1 : count + 1], axis=1).T
        if (first_left_out > last * (1 + 1e-6)).all():
            return order[:, :count]
    # The papers' tables rest on how scikit-learn breaks a tie for the last place.
    return NearestNeighbors(n_neighbors=count).fit(points).kneighbors(X, return_distance=False)


def _neighbours(X: np.ndarray, points: np.ndarray, values: np.ndarray, count: np.ndarray) -> np.ndarray:
    return contrast(values[_nearest(X, points, int(count))].mean(axis=1))


def _forest(X: np.ndarray, **arrays: np.ndarray) -> np.ndarray:
    return contrast(forest_means(np.ascontiguousarray(X, dtype=np.float32), **arrays))


def _stumps(X: np.ndarray, **arrays: np.ndarray) -> np.ndarray:
    return contrast(stump_scores(X, **arrays))


SCORERS: dict[str, Callable[..., np.ndarray]] = {
    "linear": _linear,
    "kernel": _kernel,
    "neighbours": _neighbours,
    "forest": _forest,
    "stumps": _stumps,
}


def soft_vote(members: tuple[Model, ...], scores: list[np.ndarray]) -> np.ndarray:
    """The mean of the members' class probabilities, from scores that they have already given."""
    shares = []
    for member, score in zip(members, scores, strict=True):
        if member.kind in ("neighbours", "forest"):
            shares.append(score)
            continue
        slope, offset = member.arrays.get("sigmoid", (1.0, 0.0))
        logits = slope * score + offset
        shares.append(2 * expit(logits) - 1 if score.shape[1] == 1 else softmax(logits, axis=1))
    return np.mean(shares, axis=0)
