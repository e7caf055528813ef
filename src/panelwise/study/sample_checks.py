"""Each sample's values beside the cohort's: which samples are unusual, and which have plainly failed.

Nothing here sees an outcome. The cohort is described by medians, so one failed sample cannot hide another.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import listing
from panelwise.notices import note
from panelwise.preprocessing import scales
from panelwise.preprocessing.loading import centred_ranks, row_medians
from panelwise.spelling import option
from panelwise.study.flow import Flow
from panelwise.study.related.likeness import probe_of, unit_rows
from panelwise.wording import counted

FEWEST_SAMPLES = 10
# With fewer features, a patient's biology could move most of them.
_FEWEST_FEATURES, _FEWEST_FOR_GAPS, _FEWEST_FOR_FLAGS = 20, 10, 5
_COMMON = 0.8  # a feature is common if this share of the samples has a value for it
_OUTLYING = 5.0  # robust standard deviations among the samples
# Each pair is the limit for a flag, then that for failure.
_PRESENT = (0.6, 0.25)  # the share of the common features that a sample has
_FOLD = (8.0, 100.0)  # times the usual signal, or that fraction of it
_DISTANCE = (4.0, 10.0)  # robust standard deviations between a sample and the cohort, in its median feature
_LIKENESS = (0.75, 0.4)  # as a share of the usual likeness
# The usual likeness that a profile needs. Standardised features have none, and a gut may lose a loose one to disease.
_CLEAR_PROFILE = (0.5, 0.7)
_LARGEST_ACCIDENT = (4, 0.05)  # samples, or share of them. More with one fault are a batch or a kind of sample


@dataclass(frozen=True)
class Finding:
    sample: int
    flag: str
    detail: str
    has_failed: bool = False


@dataclass(frozen=True)
class LayerMeasures:
    """One assay's measures of each sample. One that the table is too small for is NaN."""

    name: str
    features: np.ndarray  # the places of the features that stand for the layer
    values: np.ndarray  # (samples, those features), as log2 if they were amounts
    is_linear: bool
    present: np.ndarray  # the share of the common features that have a value
    signal: np.ndarray  # above the usual: in log2 for amounts, and else in the file's units
    distance: np.ndarray
    likeness: np.ndarray  # the rank correlation with the cohort's median profile
    profiles: np.ndarray  # whose products are the samples' rank correlations

    def judged(self, is_unusual: np.ndarray, is_extreme: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which samples are flagged for their level, and which fail. A small panel only flags the extreme ones."""
        if len(self.features) < _FEWEST_FEATURES:
            return is_unusual & is_extreme, np.zeros(len(is_unusual), bool)
        return is_unusual, _if_rare(is_unusual & is_extreme)


def robust_spread(values: np.ndarray) -> np.ndarray:
    """Of each row: the median absolute deviation, scaled to be a standard deviation."""
    return 1.4826 * row_medians(abs(values - row_medians(values)[:, None]))


def measure_layers(data: Dataset, ignored: Collection[str] = ()) -> list[LayerMeasures]:
    """The `ignored` features are the outcome, where that is one of the measurements."""
    is_used = ~data.features.index.isin(ignored)
    names = data.features["layer"].to_numpy() if "layer" in data.features else np.full(data.n_features, "")
    # By id, so that the order of the file's columns cannot matter.
    order = data.features.index.argsort()
    layers = {name: order[(is_used & (names == name))[order]] for name in pd.unique(names[is_used])}
    return [_measure(data, str(name), features) for name, features in layers.items()]


def _measure(data: Dataset, name: str, features: np.ndarray) -> LayerMeasures:
    features = probe_of(np.broadcast_to(features, (data.n_samples, len(features))))[0]
    as_read = np.ascontiguousarray(data.values[:, features].T, dtype=float)
    scale = data.scale or (data.features["scale"].iloc[features[0]] if "scale" in data.features else None)
    is_linear = scale in ("linear", "counts") or (scale != "log" and _are_amounts(as_read))
    # Among amounts, and among values that are never negative, a zero is as good as a gap.
    has_value = np.isfinite(as_read) & ((as_read != 0) | (not is_linear and bool((as_read < 0).any())))
    is_common = (has_value.mean(axis=1) >= _COMMON) & scales.are_continuous(as_read)
    values = scales.log_scale(as_read.copy(), scales.cofactors_for(as_read)) if is_linear else as_read

    unknown = np.full(data.n_samples, np.nan)
    is_sparse = is_common.sum() < _FEWEST_FEATURES <= len(features)
    # Where hardly a feature is common, only empty cells count, in the features that half of the samples have.
    is_filled = np.isfinite(as_read)
    expected = has_value[is_common] if is_common.sum() >= _FEWEST_FOR_GAPS else is_filled[is_filled.mean(axis=1) >= 0.5]
    is_judged = is_common.sum() >= _FEWEST_FOR_GAPS or (is_sparse and len(expected) >= _FEWEST_FEATURES)
    present = expected.mean(axis=0) if is_judged else unknown
    signal, distance = unknown, unknown
    if not is_sparse and is_common.sum() >= _FEWEST_FOR_FLAGS:
        common = as_read[is_common]
        common = np.log2(np.where(common > 0, common, np.nan)) if is_linear else common
        deviations = np.where(has_value[is_common], common - row_medians(common)[:, None], np.nan)
        spreads = robust_spread(deviations)
        signal = row_medians(deviations.T)
        distance = (
            row_medians(abs(deviations[spreads > 0] / spreads[spreads > 0, None]).T) if spreads.any() else unknown
        )
    elif is_sparse and is_linear and not (as_read < 0).any():
        totals = np.log2(np.nansum(as_read, axis=0).clip(1e-300))  # a sparse table, as of microbes
        signal = (totals - np.median(totals)).clip(-30)

    likeness, profiles = unknown, np.zeros((data.n_samples, 0))
    if scales.are_continuous(as_read).sum() >= _FEWEST_FEATURES:
        profiles = unit_rows(centred_ranks(np.ascontiguousarray(as_read.T)))
        usual = np.where(np.isnan(as_read.T), 0, centred_ranks(row_medians(as_read)[None]))
        usual -= np.isfinite(as_read.T) * (usual.sum(axis=1) / np.isfinite(as_read).sum(axis=0).clip(1))[:, None]
        likeness = (profiles * unit_rows(usual)).sum(axis=1)
    return LayerMeasures(name, features, values.T, is_linear, present, signal, distance, likeness, profiles)


def _are_amounts(as_read: np.ndarray) -> bool:
    """Judged without the samples at either extreme, since one wild sample would make any table look skewed."""
    sizes = row_medians(abs(as_read.T))
    low, high = np.quantile(sizes, [0.05, 0.95])
    probe = as_read[:: len(as_read) // 400 + 1, (sizes >= low) & (sizes <= high)]
    return scales.are_counts(probe) or scales.wants_logs(scales.continuous(probe))


def findings(data: Dataset, ignored: Collection[str], layers: list[LayerMeasures] | None = None) -> list[Finding]:
    """Cohorts may differ in platform and units, so each is judged by itself. `layers` saves measuring a table twice."""
    if data.cohort is None:
        return _findings(layers or measure_layers(data, ignored))
    codes = pd.factorize(as_levels(data.column(data.cohort))[0], use_na_sentinel=False)[0]
    cohorts = [np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes) >= FEWEST_SAMPLES)]
    return [
        replace(each, sample=int(rows[each.sample]))
        for rows in cohorts
        for each in _findings(measure_layers(data.take_samples(rows), ignored))
    ]


def _findings(layers: list[LayerMeasures]) -> list[Finding]:
    """At most one for each sample in each layer: the gravest, since one fault upsets several measures."""
    found: list[Finding] = []
    for layer in layers:
        if len(layer.present) < FEWEST_SAMPLES:
            continue
        own: dict[int, Finding] = {}
        every = [*_gaps(layer), *_signal(layer), *_profile(layer), *_distance(layer)]
        for each in sorted(every, key=lambda each: not each.has_failed):
            detail = f"{layer.name}: {each.detail}" if layer.name else each.detail
            own.setdefault(each.sample, Finding(each.sample, each.flag, detail, each.has_failed))
        found += own.values()
    return found


def without_failed(data: Dataset, rows: np.ndarray, ignored: Collection[str], flow: Flow) -> np.ndarray:
    """The `rows` that have not plainly failed. They are judged among their cohort, with an outcome or without."""
    failed = {each.sample: each.flag for each in findings(data, ignored) if each.has_failed and each.sample in rows}
    if not failed:
        return rows
    names = list(data.samples.index[list(failed)])
    text = (
        f"Left out {counted(len(names), 'sample')} that plainly failed ({', '.join(dict.fromkeys(failed.values()))}): "
        f"{listing(names)}. {option('keep_failed', True)} keeps them."
    )
    flow.notices.append(note("samples_failed", text, "keep_failed", samples=names))
    flow.add("Without failed samples", samples=len(rows) - len(failed))
    return rows[~np.isin(rows, list(failed))]


def _outlying(measure: np.ndarray) -> np.ndarray:
    """1 for a sample far above the others, -1 for one far below, and else 0."""
    deviations = np.nan_to_num(measure - row_medians(measure[None]))
    return np.sign(deviations) * (abs(deviations) > _OUTLYING * robust_spread(measure[None]))


def _if_rare(has_fault: np.ndarray) -> np.ndarray:
    count, share = _LARGEST_ACCIDENT
    return has_fault & (has_fault.sum() <= max(count, share * len(has_fault)))


def _gaps(layer: LayerMeasures) -> list[Finding]:
    flag, failure = _PRESENT
    is_flagged = (layer.present < flag) & (_outlying(layer.present) < 0)
    return [
        Finding(
            sample,
            "mostly empty" if layer.present[sample] < failure else "many gaps",
            f"it lacks {1 - layer.present[sample]:.0%} of the features that most samples have",
            layer.present[sample] < failure,
        )
        for sample in np.flatnonzero(is_flagged).tolist()
    ]


def _signal(layer: LayerMeasures) -> list[Finding]:
    """The base of values that came as logs is unknown, so those are left to `_distance`."""
    if not layer.is_linear:
        return []
    found, folds = [], np.exp2(abs(layer.signal))
    for side, flag, relation in ((1, "high signal", "times"), (-1, "low signal", "times below")):
        is_flagged, has_failed = layer.judged((_outlying(layer.signal) == side) & (folds > _FOLD[0]), folds > _FOLD[1])
        found += [
            Finding(sample, flag, f"its signal is {folds[sample]:,.0f} {relation} the usual", has_failed[sample])
            for sample in np.flatnonzero(is_flagged).tolist()
        ]
    return found


def _distance(layer: LayerMeasures) -> list[Finding]:
    is_unusual = (layer.distance > _DISTANCE[0]) & (_outlying(layer.distance) > 0)
    # Amounts that only differ in loading are put right by normalising.
    is_flagged, has_failed = layer.judged(is_unusual, (layer.distance > _DISTANCE[1]) & (not layer.is_linear))
    detail = "half its features are over {:,.0f} standard deviations from the usual"
    return [
        Finding(sample, "extreme values", detail.format(np.floor(layer.distance[sample])), has_failed[sample])
        for sample in np.flatnonzero(is_flagged).tolist()
    ]


def _profile(layer: LayerMeasures) -> list[Finding]:
    usual = float(row_medians(layer.likeness[None])[0])
    if usual < _CLEAR_PROFILE[0]:
        return []
    is_flagged = (layer.likeness < _LIKENESS[0] * usual) & (_outlying(layer.likeness) < 0)
    has_failed = is_flagged & (layer.likeness < _LIKENESS[1] * usual) & (usual >= _CLEAR_PROFILE[1])
    # A sample that resembles two others is of a rare kind, and no accident.
    has_failed[has_failed] = (layer.profiles[has_failed] @ layer.profiles.T > _LIKENESS[0] * usual).sum(axis=1) < 3
    detail = f"its correlation with the cohort's profile is {{:z.2f}}, where {usual:.2f} is usual"
    return [
        Finding(sample, "unlike the rest", detail.format(layer.likeness[sample]), has_failed[sample])
        for sample in np.flatnonzero(is_flagged).tolist()
    ]
