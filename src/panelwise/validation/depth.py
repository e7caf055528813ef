"""What the preprocessing has left of a depth or loading that goes with the outcome.

Some tables cannot be put right, such as those whose gaps were filled at random. What is left of their depth shows as
a shift that most features of like abundance share, which a few markers never give.
"""

import numpy as np

from panelwise.kernels.ridge import residuals
from panelwise.kernels.scaling import moments
from panelwise.lazy import rankdata
from panelwise.preprocessing import Outcomes, Preprocessor
from panelwise.preprocessing.gaps import heaps
from panelwise.preprocessing.loading import centred_ranks, finite
from panelwise.preprocessing.settings import LARGE_TABLE, SMALL_TABLE
from panelwise.study.study import Study

_PROBE = 900  # features that stand for their layer
_TIED, _CLEARLY_TIED = 0.05, 0.01  # p-values
_MOST_FEATURES = 0.5  # the share of features that lean one way, less those that lean the other
_MARKERS = 0.15  # the share of features, those most tied to the outcome, that are set aside as possible markers
_BIN = 6  # samples
_MOST_BINS = 30


def depth_bins(study: Study, preprocessor: Preprocessor) -> np.ndarray | None:
    """Bins of samples of like depth, within which a signal must survive. None if no depth is left to mislead."""
    if study.preparation.normalize == "none":
        return None
    outcomes, n = study.outcomes(), len(study.y)
    measures = [each for layer in range(len(study.layers)) for each in _measures(study, preprocessor, outcomes, layer)]
    if not measures:
        return None
    # Each measure is rough, and markers could add to any one of them by measuring depth better. So all are pooled.
    centred = study.within_batches(np.column_stack(measures))
    contrast = outcomes.contrast(measures[-1])
    depths = contrast - residuals(contrast[:, None], centred - centred.mean(axis=0))[:, 0]
    return (rankdata(depths, "min") - 1) * min(max(n // _BIN, 2), _MOST_BINS) // n


def detection_is_tied(study: Study) -> bool:
    """Whether the number of undetected features goes with the outcome, as it does when loading differs."""
    probe = np.arange(0, study.X.shape[1], -(-study.X.shape[1] // _PROBE))
    undetected = np.isnan(finite(study.samples().values(probe))).sum(axis=0)
    if len(probe) < SMALL_TABLE or not np.ptp(undetected):
        return False
    return bool(study.outcomes().p_values(undetected[None].astype(float))[0] < _CLEARLY_TIED)


def _measures(study: Study, preprocessor: Preprocessor, outcomes: Outcomes, number: int) -> list[np.ndarray]:
    """Each sample's depth in a layer, measured in several ways. Empty unless some of it is left and is tied."""
    layer, usable = study.layers[number], preprocessor.usable
    features = usable[(usable >= layer.start) & (usable < layer.stop)]
    normaliser = preprocessor.loading.normalisers[number]
    # In a small table that was not normalised, a shared rise was taken for biology.
    if len(features) < (SMALL_TABLE if normaliser else LARGE_TABLE):
        return []
    # Counts lose their depth exactly. If they still shift together, it is because markers take a share of the reads.
    if normaliser and normaliser.method != "mean" and study.preparation.normalize != "total":
        return []
    features = features[:: -(-len(features) // _PROBE)]
    measured = finite(study.samples().values(features))
    undetected = np.isnan(measured) | (heaps(measured) != 0)
    lowest = np.where(np.isnan(measured), np.inf, measured).min(axis=0)  # a sample's own detection limit
    as_read = np.array([centred_ranks(measured).mean(axis=0), undetected.sum(axis=0), rankdata(lowest)])
    if outcomes.p_values(as_read).min() >= _CLEARLY_TIED:
        return []
    by_abundance = preprocessor.apply(study.samples(), features[np.argsort(moments(measured)[1])]).T
    parts = np.array_split(by_abundance, min(max(len(features) // SMALL_TABLE, 1), 3))
    left = [part.mean(axis=0) for part in parts if _shift_together(part, outcomes)]
    return [*as_read, *left] if left else []


def _shift_together(prepared: np.ndarray, outcomes: Outcomes) -> bool:
    others = prepared[np.argsort(outcomes.p_values(prepared))[int(_MARKERS * len(prepared)) :]]
    level = others.mean(axis=0)
    return bool(outcomes.p_values(level[None])[0] < _TIED and outcomes.leaning(others, level) >= _MOST_FEATURES)
