"""What was learned about each feature, and its application to any samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.scales import log_scale

PER_FEATURE = {
    "kept": bool,
    "layers": int,
    "cofactors": float,
    "floors": float,
    "ceilings": float,
    "gap_sides": int,
    "lows": float,
    "highs": float,
    "means": float,
    "spreads": float,
}


def _picked(X: np.ndarray, features: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
    return X.T[features] if rows is None else X.T[np.ix_(features, rows)]


@dataclass(frozen=True)
class Preprocessor:
    """Arrays with one entry a feature. From `floors` on they are on the model's scale: normalised, then logged."""

    kept: np.ndarray
    layers: np.ndarray
    cofactors: np.ndarray
    floors: np.ndarray  # what a value below the detection limit counts as
    ceilings: np.ndarray  # and one above the upper limit
    gap_sides: np.ndarray  # a gap counts as the floor (-1), the mean (0) or the ceiling (1)
    lows: np.ndarray  # a value is held between these, so that one wild reading cannot decide a score
    highs: np.ndarray
    means: np.ndarray
    spreads: np.ndarray  # 0 for a feature that is constant or was dropped
    normalisers: tuple[Normaliser | None, ...]  # one a layer
    standardise: bool = True

    def measured(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The features (rows of the result) normalised and logged. Gaps stay NaN, and values beyond a limit ±inf."""
        columns = _picked(X, features, rows).astype(float, copy=False)
        for layer, normaliser in enumerate(self.normalisers):
            if normaliser is not None and (own := self.layers[features] == layer).any():
                sizes = normaliser.log_sizes(_picked(X, normaliser.features, rows))
                columns[own] = normaliser.remove(columns[own], sizes)
        if np.isnan(self.cofactors[features]).all():
            return columns
        # A zero where training saw none was not detected.
        undetected = (columns <= 0) & (self.cofactors[features, None] == 0)
        return np.where(undetected, -np.inf, log_scale(columns, self.cofactors[features]))

    def on_model_scale(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """As `measured`, with undetected values at their floor or ceiling. Other gaps stay NaN."""
        columns = self.measured(X, features, rows)
        if not np.isfinite(columns).all():
            sides = np.where(np.isnan(columns), self.gap_sides[features, None], np.sign(columns) * np.isinf(columns))
            np.copyto(columns, self.floors[features, None], where=sides < 0)
            np.copyto(columns, self.ceilings[features, None], where=sides > 0)
        return columns

    def terms(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Shape (samples, features): the numbers that a formula weighs."""
        columns = self.on_model_scale(X, features, rows).clip(self.lows[features, None], self.highs[features, None])
        return np.where(np.isnan(columns), self.means[features, None], columns).T

    def apply(self, X: np.ndarray, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The given features of the given samples, ready for a model."""
        terms, spreads = self.terms(X, features, rows), self.spreads[features]
        return (terms - self.means[features]) / np.where(spreads > 0, spreads, np.inf) if self.standardise else terms

    def narrowed(self, features: np.ndarray) -> tuple[np.ndarray, Self]:
        """The columns that `features` need (themselves first), and the preprocessor for a table of only those."""
        used = [
            normaliser if layer in self.layers[features] else None for layer, normaliser in enumerate(self.normalisers)
        ]
        references = np.concatenate([features, *(normaliser.features for normaliser in used if normaliser)])
        needed = np.concatenate([features, np.setdiff1d(references, features)])
        position = np.zeros(len(self.kept), int)
        position[needed] = np.arange(len(needed))
        arrays = {name: getattr(self, name)[features] for name in PER_FEATURE}
        normalisers = tuple(each and replace(each, features=position[each.features]) for each in used)
        return needed, replace(self, normalisers=normalisers, **arrays)
