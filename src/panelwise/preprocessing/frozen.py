"""What was learned about each feature, and its application to any samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelwise.kernels.scaling import z_scores

CLIP = 8.0  # standard deviations; one wild value must not decide a prediction


def log_scale(columns: np.ndarray, cofactors: np.ndarray) -> np.ndarray:
    """Transform features (rows) in place: by log2 at cofactor 0, by arcsinh at a positive one, not at all at NaN.

    The arcsinh is scaled to be log2 far from zero, and also takes zeros and negative values.
    """
    plain, soft = cofactors == 0, cofactors > 0
    if plain.all():
        return np.log2(np.maximum(columns, 1e-300, out=columns), out=columns)
    columns[plain] = np.log2(np.maximum(columns[plain], 1e-300))
    columns[soft] = np.arcsinh(columns[soft] / cofactors[soft, None]) / np.log(2)
    return columns


def row_medians(values: np.ndarray) -> np.ndarray:
    """The median of each row's observed values, or 0 where it has none."""
    ordered, counts = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1)
    rows = np.arange(len(values))
    return np.nan_to_num((ordered[rows, np.maximum(counts - 1, 0) // 2] + ordered[rows, counts // 2]) / 2)


def _picked(X: np.ndarray, features: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
    return X.T[features] if rows is None else X.T[np.ix_(features, rows)]


@dataclass(frozen=True)
class Normaliser:
    """Removes each sample's depth or loading, measured against reference features of the training samples."""

    method: str  # "median" of ratios, or "total"
    logged: bool  # whether the values arrive as logs
    features: np.ndarray
    levels: np.ndarray  # typical log2 value of each reference feature, or of their total

    def log_sizes(self, reference_columns: np.ndarray) -> np.ndarray:
        if self.method == "total":
            totals = np.nansum(reference_columns, axis=0)
            return np.log2(totals, out=np.full(len(totals), self.levels[0]), where=totals > 0) - self.levels[0]
        logs = reference_columns if self.logged else np.log2(np.where(reference_columns > 0, reference_columns, np.nan))
        return row_medians(logs.T - self.levels)

    def remove(self, columns: np.ndarray, log_sizes: np.ndarray) -> np.ndarray:
        return columns - log_sizes if self.logged else columns / np.exp2(log_sizes)


@dataclass(frozen=True)
class Preprocessor:
    """Arrays with one entry a feature. A missing value becomes the training mean."""

    kept: np.ndarray
    cofactors: np.ndarray
    means: np.ndarray
    spreads: np.ndarray  # 0 for a feature that is constant or was dropped
    layers: np.ndarray
    normalisers: tuple[Normaliser | None, ...]  # one a layer
    standardise: bool = True
    clip: float = CLIP

    def on_model_scale(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The features (rows of the result) normalised and logged, with missing values still missing."""
        columns = _picked(X, features, rows).astype(float, copy=False)
        for layer, normaliser in enumerate(self.normalisers):
            if normaliser is not None and (own := self.layers[features] == layer).any():
                sizes = normaliser.log_sizes(_picked(X, normaliser.features, rows))
                columns[own] = normaliser.remove(columns[own], sizes)
        if np.isnan(self.cofactors[features]).all():
            return columns
        # A zero where training saw none is a low reading, not an infinitely low one.
        unseen = (columns <= 0) & (self.cofactors[features, None] == 0)
        low = self.means[features] - 3 * self.spreads[features]
        return np.where(unseen, low[:, None], log_scale(columns, self.cofactors[features]))

    def finish(self, columns: np.ndarray, features: np.ndarray | slice) -> np.ndarray:
        """Impute and scale, in place, features that are on the model's scale."""
        if self.standardise:
            z_scores(columns, self.means[features], self.spreads[features], self.clip)
        else:
            np.copyto(columns, self.means[features, None], where=np.isnan(columns))
        return columns

    def apply(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The given features of the given samples, ready for a model."""
        return self.finish(self.on_model_scale(X, features, rows), features).T

    def narrowed(self, features: np.ndarray) -> tuple[np.ndarray, Self]:
        """The columns that `features` need (themselves first), and the preprocessor for a table of only those."""
        used = [
            normaliser if layer in self.layers[features] else None for layer, normaliser in enumerate(self.normalisers)
        ]
        references = np.concatenate([features, *(normaliser.features for normaliser in used if normaliser)])
        needed = np.concatenate([features, np.setdiff1d(references, features)])
        position = np.zeros(len(self.kept), int)
        position[needed] = np.arange(len(needed))
        arrays = {name: getattr(self, name)[features] for name in ("kept", "cofactors", "means", "spreads", "layers")}
        normalisers = tuple(each and replace(each, features=position[each.features]) for each in used)
        return needed, replace(self, normalisers=normalisers, **arrays)
