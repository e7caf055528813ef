"""The 95% band around each ROC curve."""

import numpy as np
import pandas as pd

from panelwise.analyses.common.performance import resampling
from panelwise.statistics.intervals import bootstrap_error, interval
from panelwise.study.study import Design
from panelwise.tasks import Predictions

_FALSE_POSITIVE_RATES = np.arange(101) / 100


def roc_band(design: Design, predictions: Predictions, inflation: float) -> dict[str, pd.DataFrame]:
    """The sensitivity's interval at each specificity, for the positive class or for each of several."""
    task = design.task
    if not task.has_classes:
        return {}
    weights, rows = resampling(design) * design.balancing_weights(), []
    codes = [1] if task.positive is not None else range(len(task.levels))
    for code, scores in zip(codes, predictions.outputs.T, strict=True):
        in_class = design.y == code
        n_inside, n_outside = (len(np.unique(design.patients[each])) for each in (in_class, ~in_class))
        if not (weights[0] @ in_class and weights[0] @ ~in_class):
            continue
        for rate, found in zip(_FALSE_POSITIVE_RATES, _sensitivities(in_class, scores, weights).T, strict=True):
            _, low, high = interval(
                found[0], np.sqrt(inflation) * bootstrap_error(found[1:]), "share", n_inside / inflation
            )
            # No resample can show what happens beyond the highest score of the other classes.
            rows.append((task.levels[code], 1 - rate, found[0], low if rate * n_outside >= 1 else 0.0, high))
    return {"roc": pd.DataFrame(rows, columns=["class", "specificity", "sensitivity", "low", "high"])}


def _sensitivities(in_class: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (resamples, rates). Resamples that lack a class are left out."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # of each run of tied scores
    found, false = ((weights * each)[:, order].cumsum(axis=1)[:, ends] for each in (in_class, ~in_class))
    return np.array(
        [
            np.interp(_FALSE_POSITIVE_RATES + 1e-9, np.r_[0, x / x[-1]], np.r_[0, y / y[-1]])
            for x, y in zip(false, found, strict=True)
            if x[-1] and y[-1]
        ]
    )
