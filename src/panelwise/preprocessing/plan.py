"""What a layer needs, judged from a spread of its features in the training samples."""

from dataclasses import dataclass

import numpy as np

from panelwise.preprocessing import gaps, loading, scales
from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.reads import Reads, hidden_reads
from panelwise.preprocessing.settings import SMALL_TABLE, Layer, Outcomes, Preparation

_PROBE = 400  # features that stand for their layer


@dataclass(frozen=True)
class Plan:
    logs: bool
    normaliser: Normaliser | None = None
    log_sizes: np.ndarray | None = None  # log2 of each training sample's depth or loading
    is_tied: bool = False  # whether depth or loading goes with the outcome
    shallow_read: float | None = None  # for counts, what one read of a shallow sample is worth once normalised
    gaps: str = "average"  # or "undetected", or "by feature"


def plan_layer(
    columns: np.ndarray, rows: np.ndarray, layer: Layer, asked: Preparation, outcomes: Outcomes | None
) -> Plan:
    """`columns` is the whole table with a row for each feature, and `rows` are the training samples."""
    if asked.transform != "auto" and asked.normalize == "none" and asked.gaps != "auto":
        return Plan(asked.transform == "log2", gaps=asked.gaps)
    possible = layer.possible_references
    probed = possible[np.unique(np.linspace(0, len(possible) - 1, _PROBE).astype(int))]
    as_read = columns[np.ix_(probed, rows)]
    probe = loading.finite(as_read)

    reads = _reads(probe, layer, asked, outcomes)
    is_linear = reads is not None or layer.scale == "linear" or asked.transform == "log2"
    is_linear = is_linear or (layer.scale is None and scales.wants_logs(scales.continuous(probe)))

    if asked.normalize == "none":
        found = loading.Loading(None)
    elif reads:
        found = loading.depth_of_counts(columns, rows, layer, probed, asked.normalize, reads, outcomes)
    else:
        found = loading.loading_of_intensities(columns, rows, layer, probed, asked.normalize, is_linear, outcomes)
    normaliser = found.normaliser
    log_sizes = normaliser.log_sizes(columns[np.ix_(normaliser.features, rows)]) if normaliser else None
    shallow_read = None
    if reads and log_sizes is not None:
        shallow_read = float(np.quantile(reads.units / np.exp2(log_sizes), 0.9))

    kind = asked.gaps
    if kind == "auto":
        is_gap = np.isnan(as_read)
        # Where depth goes with the outcome, a common detection limit deals with the gaps that it causes.
        if is_gap.any() and (
            gaps.follow_plexes(is_gap) or (not found.is_tied and gaps.follow_sample_quality(is_gap, outcomes))
        ):
            kind = "average"
        elif is_gap.any() and gaps.are_non_detects(_log_amounts(probe, is_linear, layer)):
            kind = "undetected"
        else:
            # In a table of a few tests, one that a group lacks was more likely not ordered.
            kind = "by feature" if len(probed) >= 20 else "average"
    return Plan(is_linear and asked.transform != "none", normaliser, log_sizes, found.is_tied, shallow_read, kind)


def _reads(probe: np.ndarray, layer: Layer, asked: Preparation, outcomes: Outcomes | None) -> Reads | None:
    """None unless the layer is to be handled as counts. Those in disguise are, where depth goes with the outcome."""
    plain = Reads(0.0, np.ones(probe.shape[1]))
    if layer.scale == "counts" or (layer.scale is None and scales.are_counts(probe)):
        return plain
    if outcomes is None or len(probe) < SMALL_TABLE:
        return None
    if layer.scale is None and scales.could_be_counts(probe):
        return plain if loading.depth_is_tied(probe, outcomes) else None
    found = None if asked.normalize == "none" else hidden_reads(probe)
    return (
        found if found and loading.depth_is_tied(scales.undo_log1p(probe, found.base) / found.units, outcomes) else None
    )


def _log_amounts(probe: np.ndarray, is_linear: bool, layer: Layer) -> np.ndarray:
    if is_linear:
        return np.log2(np.where(probe > 0, probe, np.nan))
    return -probe if layer.is_ct else probe
