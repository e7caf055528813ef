"""Markers that rise and fall together. They are chosen together too, so they are one finding and not several."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.dataset import Dataset
from panelwise.lazy import fcluster, linkage, squareform

TABLE = "correlated"

_LEAST_CORRELATION = 0.2
_STANDARD_ERRORS = 1.5  # in a small cohort a correlation must also stand out from noise
_MOST_MARKERS = 3000
_MOST_SAMPLES = 500
_LOADING_FEATURES = range(100, 500)  # fewer cannot tell a sample's loading from the markers' own pattern


def with_correlated_groups(record: Record, data: Dataset) -> Record:
    """Add the group of each ranked feature, since a saved run has the values of its panel only."""
    ranked = pd.concat([record.tables[name]["feature"] for name in ("panel", "ranking")]).unique()[:_MOST_MARKERS]
    outcomes = record.tables["outcomes"]
    outcomes = outcomes.iloc[_spread(len(outcomes), _MOST_SAMPLES)]
    rows = data.samples.index.get_indexer(outcomes["sample_id"])
    values = data.values[np.ix_(rows, data.features.index.get_indexer(ranked))]
    loading = None
    if data.n_features >= _LOADING_FEATURES.start:
        usual = _spread(data.n_features, _LOADING_FEATURES.stop)
        loading = _centred_ranks(data.values[np.ix_(rows, usual)]).mean(axis=1)
    table = pd.DataFrame({"feature": ranked, "group": _groups(residuals(values, outcomes, loading))})
    return replace(record, tables=record.tables | {TABLE: table})


def groups_of(record: Record) -> dict[str, int]:
    """The group of each feature for which the run can tell. A run of format 1 can for its panel."""
    if TABLE in record.tables:
        return dict(zip(record.tables[TABLE]["feature"], record.tables[TABLE]["group"], strict=True))
    if "values" not in record.tables:
        return {}
    values = record.tables["values"].iloc[:, 1:]
    return dict(zip(values, _groups(residuals(values.to_numpy(float), record.tables["outcomes"])), strict=True))


def residuals(values: np.ndarray, outcomes: pd.DataFrame, loading: np.ndarray | None = None) -> np.ndarray:
    """The columns' ranks less what the outcome explains, scaled so that inner products are partial correlations.

    True markers of one outcome correlate through it, and are separate findings all the same.
    """
    outcome = pd.get_dummies(outcomes.filter(["observed", "time", "event", "stratum"])).to_numpy(float)
    explaining = _centred_ranks(outcome if loading is None else np.column_stack([outcome, loading]))
    ranks = _centred_ranks(values)
    rest = ranks - explaining @ np.linalg.lstsq(explaining, ranks)[0]
    return rest / np.maximum(np.linalg.norm(rest, axis=0), 1e-6)


def _groups(unit_columns: np.ndarray) -> np.ndarray:
    n_samples, n_markers = unit_columns.shape
    if n_markers < 2:
        return np.ones(n_markers, int)
    distances = squareform(1 - np.abs(unit_columns.T @ unit_columns).clip(max=1), checks=False)
    least = max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(n_samples))
    return fcluster(linkage(distances, "average"), 1 - least, "distance")


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(values).rank()
    return (ranks - ranks.mean()).fillna(0).to_numpy()


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
