"""Samples by features, with what is known about each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from panelwise.dataset.measurements import Measurements
from panelwise.errors import InputError, listing, suggestion
from panelwise.spelling import option

Scale = Literal["linear", "log", "counts"]
# The columns of `Dataset.features`, besides the gene, by which a user may name a feature.
OTHER_NAMES = ("alias", "name", "uniprot")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """An omics table.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features)
        Finite floats, with NaN for missing.
    samples : DataFrame
        Annotations, indexed by unique text ids. They are never features.
    features : DataFrame
        Indexed by unique text ids. May have the text columns ``gene``, ``name`` and ``uniprot``, and,
        when several tables were joined, ``layer`` and that layer's ``scale``. A true ``control`` marks a control
        probe that stays in the table but is no predictor, and a true ``ct`` a qPCR target, whose Ct falls as its
        amount rises. ``alias`` is the file's spelling of an id that was made uniform, and ``flag`` names the vendor's
        check that flagged a feature.
    format : str
        The format that was read.
    scale : {"linear", "log", "counts"} or None
        The scale of the values, where the format states it.
    subject : str or None
        The sample column that names the patient, where the format states it.
    notes : tuple of str
        What was dropped or changed, and why.
    sources : tuple of dict
        ``file`` and ``sha256`` of each input.
    censored : ndarray of the shape of `values`, or None
        -1 for a value below a limit, such as ``<LOD``, 1 for one above it, and otherwise 0. In `values` such a cell
        holds its limit, or NaN if the file states none.
    gap_codes : tuple of float
        The numbers that were read as missing, such as -999.
    assay : str or None
        What makes the values incomparable with those of a file that differs in it, such as
        ``"SomaScan v4.1, plasma"``, where the format states it. A file may state only the first of its parts.
    reading : dict
        The options that changed what the values mean, which a saved panel applies to new data.
    qc_samples : DataFrame or None
        The values of the pooled QC samples that were left out, indexed by their kind, with a column for each feature.
    cohort : str or None
        The sample column that names the cohort, where several tables were read as cohorts.
    """

    values: np.ndarray
    samples: pd.DataFrame
    features: pd.DataFrame
    format: str = "table"
    scale: Scale | None = None
    subject: str | None = None
    notes: tuple[str, ...] = ()
    sources: tuple[dict[str, str], ...] = ()
    censored: np.ndarray | None = None
    gap_codes: tuple[float, ...] = ()
    assay: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    qc_samples: pd.DataFrame | None = None
    cohort: str | None = None

    def __repr__(self) -> str:
        return f"<Dataset: {self.n_samples:,} samples × {self.n_features:,} features ({self.format})>"

    @property
    def n_samples(self) -> int:
        return self.values.shape[0]

    @property
    def n_features(self) -> int:
        return self.values.shape[1]

    @property
    def measurements(self) -> Measurements:
        return Measurements(self.values, self.censored)

    def is_ct(self) -> np.ndarray:
        """Which features are qPCR cycles, which fall as the amount rises."""
        return self.features["ct"].eq(True).to_numpy() if "ct" in self.features else np.zeros(self.n_features, bool)

    def holding(self, measurements: Measurements, **changes: Any) -> Self:
        """The same table with other values, and any other changes."""
        return replace(self, values=measurements.values, censored=measurements.censored, **changes)

    def to_frame(self) -> pd.DataFrame:
        """The values, labelled by sample and feature."""
        return pd.DataFrame(self.values, index=self.samples.index, columns=self.features.index)

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)

    def take_samples(self, rows: np.ndarray) -> Self:
        """Keep samples by position or mask."""
        return self.holding(self.measurements[rows], samples=self.samples.iloc[rows])

    def take_features(self, columns: np.ndarray) -> Self:
        """Keep features by position or mask."""
        return self.holding(self.measurements[:, columns], features=self.features.iloc[columns])

    def genes(self) -> list[list[str]]:
        """The gene symbols of each feature; one that measures a complex has several."""
        return gene_symbols(self.features)

    def column(self, name: str) -> pd.Series:
        """A sample column, or a feature by id, gene symbol or name. The series is named as the table spells it."""
        name = str(name).strip()
        for same in (name.__eq__, lambda other: other.casefold() == name.casefold()):
            if found := [column for column in self.samples.columns if same(str(column))]:
                return self.samples[_only(name, found)]
            if found := [feature for feature in self.features.index if same(feature)]:
                return self._feature(_only(name, found))
        measuring = [
            (len(genes), feature)
            for feature, genes in zip(self.features.index, self.genes(), strict=True)
            if name.casefold() in map(str.casefold, genes)
        ]
        if measuring:
            return self._feature(min(measuring)[1])
        for key in self.features.columns.intersection(OTHER_NAMES):
            if (is_named := self.features[key].astype(str).str.casefold() == name.casefold()).any():
                return self._feature(min(self.features.index[is_named]))
        if name.casefold() == str(self.samples.index.name).casefold():
            return self.samples.index.to_series()
        hint = suggestion(name, [*self.samples.columns, *self.features.index[:20_000]])
        if len(self.samples.columns):
            hint = hint or f" The sample columns are {listing(self.samples.columns, 12)}."
        raise InputError(
            f"There is no column or feature called {name!r}."
            + (hint or f" If it is in a separate table, pass that with {option('samples')}.")
        )

    def _feature(self, feature: str) -> pd.Series:
        return pd.Series(self.values[:, self.features.index.get_loc(feature)], self.samples.index, name=feature)


def gene_symbols(features: pd.DataFrame) -> list[list[str]]:
    if "gene" not in features:
        return [[] for _ in range(len(features))]
    return features["gene"].fillna("").str.findall(r"[^|;,/\s]+").tolist()


def _only(name: str, found: list[str]) -> str:
    if len(found) > 1:
        raise InputError(f"{name!r} could mean {listing(found)}. Spell it as the table does.")
    return found[0]
