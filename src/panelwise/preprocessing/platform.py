"""How another platform's values are prepared: as at home, except where they show that they need something else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelwise.kernels.scaling import moments
from panelwise.preprocessing import scales
from panelwise.preprocessing.loading import Normaliser, finite
from panelwise.preprocessing.plan import Plan, plan_layer
from panelwise.preprocessing.preprocessor import Preprocessor, learn_as_planned
from panelwise.preprocessing.settings import SMALL_TABLE, Layer, Preparation
from panelwise.preprocessing.step import Samples

_CLEARLY_LESS_SKEWED = 0.3
_NARROWER = 4.0  # times
_PROBE = 400  # features that stand for their layer


def learn_platform(
    home: Preprocessor, places: np.ndarray, table: np.ndarray, layers: Sequence[Layer], asked: Preparation
) -> Preprocessor:
    """Steps for all the features of `table`. No outcome is used.

    `places` has the column in `table`, or -1, of each of the features at home: the markers, then any references.
    """
    table, markers, plans = np.asfortranarray(table, float), places[: home.n_features], []
    for layer in layers:
        own = np.flatnonzero((markers >= layer.start) & (markers < layer.stop))
        plans.append(_plan(home, own, places, table.T, layer, asked) if len(own) else Plan(logs=False))
    return learn_as_planned(Samples(table), replace(asked, max_missing=1.0, precision="float64"), layers, plans)[0]


def _plan(
    home: Preprocessor, markers: np.ndarray, places: np.ndarray, columns: np.ndarray, layer: Layer, asked: Preparation
) -> Plan:
    rows = np.arange(columns.shape[1])
    normaliser = home.loading.normalisers[home.loading.layers[markers[0]]]
    own = finite(columns[layer.start : layer.stop : layer.width // _PROBE + 1])
    is_linear = _is_linear(own, home, markers, normaliser, layer, asked)
    if layer.scale is None and not (is_linear and scales.are_counts(own)):
        layer = replace(layer, scale="linear" if is_linear else "log")

    kept = (
        normaliser and _remeasured(normaliser, places[normaliser.features], columns, is_linear)
        if asked.normalize == "auto"
        else None
    )
    if asked.normalize == "auto" and layer.scale is not None and layer.scale != "counts":
        # New references are more assays to run, so they are taken only in place of lost ones.
        are_lost = (
            normaliser is not None and kept is None and layer.width >= SMALL_TABLE + min(len(markers), SMALL_TABLE)
        )
        asked = replace(asked, normalize="median" if are_lost else "none")
    plan = plan_layer(columns, rows, layer, asked, outcomes=None)
    if kept:
        log_sizes = kept.log_sizes(columns[kept.features])
        plan = replace(plan, normaliser=kept, log_sizes=log_sizes, logs=plan.logs or bool(kept.base))
    is_undecided = asked.gaps == "auto" and (plan.gaps == "by feature" or layer.width < SMALL_TABLE)
    return replace(plan, gaps="undetected") if is_undecided and home.gaps.gap_sides[markers].any() else plan


def _is_linear(
    values: np.ndarray,
    home: Preprocessor,
    markers: np.ndarray,
    normaliser: Normaliser | None,
    layer: Layer,
    asked: Preparation,
) -> bool:
    """Whether the values are amounts, of which logs are to be taken. In doubt they are what those at home were."""
    if asked.transform == "log2" or layer.scale is not None:
        return asked.transform == "log2" or layer.scale != "log"
    home_cofactors = home.logs.cofactors[markers]
    was_linear = not np.isnan(home_cofactors).all() and not (normaliser and normaliser.base)
    values = scales.continuous(values)
    if layer.is_ct or not len(values):
        return was_linear and not layer.is_ct
    logs = scales.log_scale(values.copy(), scales.cofactors_for(values))
    skew = np.median(scales.skews(values))
    gain = abs(skew) - abs(np.median(scales.skews(logs)))
    if was_linear:
        has_new_negatives = (values < 0).mean() > 0.05 and ((home_cofactors == 0).all() or skew < _CLEARLY_LESS_SKEWED)
        # The log of a log hardly varies.
        are_narrow = _NARROWER * np.median(moments(logs)[2]) < np.median(home.scaling.spreads[markers])
        return not (has_new_negatives or are_narrow or gain < -_CLEARLY_LESS_SKEWED)
    return scales.wants_logs(values) and gain > _CLEARLY_LESS_SKEWED


def _remeasured(home: Normaliser, places: np.ndarray, columns: np.ndarray, is_linear: bool) -> Normaliser | None:
    """The same references at their new levels, or None if under half of them were measured."""
    places = places[places >= 0]
    base = 0.0 if is_linear else home.base
    values = scales.undo_log1p(finite(columns[places]), base)
    are_amounts = is_linear or bool(base)
    method = home.method if are_amounts or home.method == "median" else "mean"
    if method != "total":
        is_seen = (values > 0 if are_amounts else ~np.isnan(values)).mean(axis=1) >= 0.5
        places, values = places[is_seen], values[is_seen]
    if len(places) < len(home.features) / 2 or (home.method == "total" and not are_amounts):
        return None
    if method == "total":
        levels = np.log2([np.nansum(values, axis=0).mean() or 1.0])
    elif method == "ratio":
        levels = np.log2(moments(values)[1])
    else:
        levels = moments(np.log2(np.where(values > 0, values, np.nan)) if are_amounts else values)[1]
    return Normaliser(method, not are_amounts, places, levels, base)
