"""The table of candidates: weights, panel sizes and models."""

from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.analyses.published.summary import PublishedSummary

_KEYS = {
    "lasso_weight": "LASSO weight",
    "mrmr_weight": "mRMR weight",
    "k": "Minimum votes",
    "n_features": "Markers",
    "model": "Model",
}


def model_columns(sweep: pd.DataFrame) -> list[str]:
    return [name for name in sweep.columns if name not in _KEYS]


def chosen_cell(record: Record) -> tuple[int, str]:
    """The row's position, and the model."""
    summary = record.summary
    sweep = record.tables["sweep"]
    matches = (sweep[list(summary.chosen)] == pd.Series(summary.chosen)).all(axis=1)
    return int(np.argmax(matches)), (summary.published if isinstance(summary, PublishedSummary) else summary).model


def shaded(record: Record, name: str) -> dict[str, Any]:
    """A table of scores for the page: each cell with its place from the worst (0) to the best (1)."""
    table = record.tables[name]
    columns = model_columns(table)
    scores = table[columns].to_numpy(float)
    sign = -1 if isinstance(record.summary, PublishedSummary) and record.summary.published.lower_is_better else 1
    # By rank, or one poor model would leave all the others the same shade.
    ranks = pd.Series(sign * scores.round(9).ravel()).rank(pct=True)
    places = ranks.fillna(0).to_numpy().reshape(scores.shape) ** 2
    chosen = chosen_cell(record) if name == "sweep" else None
    # A weight that is the same in every row tells the reader nothing.
    constant = [key for key in table if key.endswith("_weight") and table[key].nunique() == 1]
    table = table.drop(columns=constant)
    rows = [
        {
            "keys": list(table.drop(columns=columns).iloc[row]),
            "cells": [(scores[row, j], places[row, j], (row, column) == chosen) for j, column in enumerate(columns)],
        }
        for row in range(len(table))
    ]
    return {"headers": [_KEYS.get(name, name) for name in table.columns], "rows": rows}
