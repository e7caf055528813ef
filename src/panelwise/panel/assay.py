"""A panel's markers in the units that a laboratory measures, for a sample of typical loading."""

import numpy as np
import pandas as pd

from panelwise.panel.panel import Panel
from panelwise.panel.units import Trained
from panelwise.preprocessing.scales import undo_log_scale
from panelwise.preprocessing.steps import FillGaps, RemoveLoading, Standardise, TakeLogs


def has_only_known_steps(panel: Panel) -> bool:
    """Whether its preprocessing can be written out, and undone. A step that extends panelwise cannot."""
    return [type(step) for step in panel.preprocessor.steps.values()] == [
        RemoveLoading,
        TakeLogs,
        FillGaps,
        Standardise,
    ]


def marker_limits(panel: Panel) -> pd.DataFrame:
    """A row for each marker: its typical value, its valid range, and what it counts as where it has no number."""
    frozen, ranges = panel.preprocessor, panel.ranges
    gaps, scaling = frozen.gaps, frozen.scaling
    below, above = (each.clip(scaling.lows, scaling.highs) for each in (gaps.floors, gaps.ceilings))
    trained, count = Trained(ranges), len(panel.markers)
    is_judged = (trained.is_measured & (trained.within > 0))[:count]
    lows, highs, tiny = (np.where(is_judged, each[:count], np.nan) for each in trained.bounds_of_each(n_samples=1))
    on_model_scale = {
        "typical": scaling.means,
        "valid_from": np.fmax(ranges.lower_limits, np.where(tiny > 0, np.maximum(lows, tiny), lows)),
        "valid_to": np.fmin(ranges.upper_limits, highs),
        "if_below_limit": below,
        "if_above_limit": above,
        "if_empty": np.select([gaps.gap_sides < 0, gaps.gap_sides > 0], [below, above], scaling.means),
    }
    rows = [_as_measured(panel, marker, row) for marker, row in enumerate(np.transpose(list(on_model_scale.values())))]
    return pd.DataFrame(rows, list(panel.markers), list(on_model_scale))


def _as_measured(panel: Panel, marker: int, values: np.ndarray) -> np.ndarray:
    """NaN where there is no bound."""
    with np.errstate(over="ignore"):
        values = undo_log_scale(values, panel.preprocessor.logs.cofactors[marker])
    if (normaliser := panel.preprocessor.loading.normaliser_of(marker)) and normaliser.base:
        values = np.log1p(values.clip(0)) / np.log(normaliser.base)
    return np.where(np.isfinite(values), values, np.nan)


def reference_levels(panel: Panel) -> dict[str, float]:
    """The typical value of each reference feature that is measured on its own, and not as part of a total."""
    names = panel.markers + panel.references
    levels: dict[str, float] = {}
    for normaliser in panel.preprocessor.loading.normalisers:
        if normaliser and normaliser.method != "total":
            typical = normaliser.levels if normaliser.logged else np.exp2(normaliser.levels)
            typical = np.log1p(typical) / np.log(normaliser.base) if normaliser.base else typical
            levels |= {names[place]: float(level) for place, level in zip(normaliser.features, typical, strict=True)}
    return levels
