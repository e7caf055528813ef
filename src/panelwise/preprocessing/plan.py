"""What a layer needs, judged from a spread of its features in the training samples."""

from dataclasses import dataclass

import numpy as np

from panelwise.preprocessing import gaps, loading, scales
from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation

_PROBE = 400  # features that stand for their layer


@dataclass(frozen=True)
class Plan:
    logs: bool
    normaliser: Normaliser | None = None
    log_sizes: np.ndarray | None = None  # log2 of each training sample's depth or loading
    shallow_log_size: float | None = None  # that of a shallow sample; None unless depth goes with the outcome
    counts: bool = False
    gaps: str = "average"  # or "undetected", or "by feature"


def plan_layer(
    columns: np.ndarray, rows: np.ndarray, layer: Layer, asked: Preparation, outcomes: Outcomes | None
) -> Plan:
    """`columns` is the whole table with a row for each feature, and `rows` are the training samples."""
    if asked.transform != "auto" and asked.normalize == "none" and asked.gaps != "auto":
        return Plan(asked.transform == "log2", gaps=asked.gaps)
    probed = np.unique(np.linspace(layer.start, layer.stop - 1, _PROBE).astype(int))
    as_read = columns[np.ix_(probed, rows)]
    probe = loading.finite(as_read)

    are_counts = layer.scale == "counts"
    if layer.scale is None and scales.could_be_counts(probe):
        are_counts = scales.are_counts(probe) or loading.depth_is_tied(probe, outcomes)
    is_linear = are_counts or layer.scale == "linear" or asked.transform == "log2"
    is_linear = is_linear or (layer.scale is None and scales.wants_logs(scales.continuous(probe)))

    if asked.normalize == "none":
        found = loading.Loading(None)
    elif are_counts:
        found = loading.depth_of_counts(columns, rows, layer, probed, asked.normalize, outcomes)
    else:
        found = loading.loading_of_intensities(columns, rows, layer, probed, asked.normalize, is_linear, outcomes)
    normaliser = found.normaliser
    log_sizes = normaliser.log_sizes(columns[np.ix_(normaliser.features, rows)]) if normaliser else None
    shallow = float(np.quantile(log_sizes, 0.1)) if log_sizes is not None and found.is_tied else None

    kind = asked.gaps
    if kind == "auto":
        is_gap = np.isnan(as_read)
        # Where depth goes with the outcome, a common detection limit deals with the gaps that it causes.
        if is_gap.any() and (
            gaps.follow_plexes(is_gap) or (shallow is None and gaps.follow_sample_quality(is_gap, outcomes))
        ):
            kind = "average"
        elif is_gap.any() and gaps.are_non_detects(_log_amounts(probe, is_linear, layer)):
            kind = "undetected"
        else:
            # In a table of a few tests, one that a group lacks was more likely not ordered.
            kind = "by feature" if len(probed) >= 20 else "average"
    return Plan(is_linear and asked.transform != "none", normaliser, log_sizes, shallow, are_counts, kind)


def _log_amounts(probe: np.ndarray, is_linear: bool, layer: Layer) -> np.ndarray:
    if is_linear:
        return np.log2(np.where(probe > 0, probe, np.nan))
    return -probe if layer.is_ct else probe
