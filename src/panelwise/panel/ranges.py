"""What the training samples looked like, as summaries that hold no patient's value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelwise.dataset import Dataset
from panelwise.preprocessing import Preprocessor
from panelwise.study.study import Study

_MOST_REFERENCES = 20
_SENTINELS = 30
_FEWEST_AVERAGED = 3
_FLAG_VALUES = (-2, -1, 0, 1, 2)  # among which a zero is a finding like any other
_NEARLY_ALL = 0.98
_WEIGHTY = 0.2  # share of the score
# A far value lies beyond all class means by the first figure, and beyond all training values by the second, in
# standard deviations within a class.
_FAR_IF_WEIGHTY, _FAR_OTHERWISE = (6.0, 2.0), (10.0, 4.0)


@dataclass(frozen=True)
class Ranges:
    """Of the watched features: the markers, then references, then sentinels.

    Sentinels are features outside the panel. New data need not have them, but where they do, sentinels tell a change
    of units from a cohort with more cases. Strata are the classes, or their like in other tasks.
    """

    columns: tuple[str, ...]  # the watched features, then any others that normalising them takes
    n_references: int
    preprocessor: Preprocessor
    levels: np.ndarray  # (strata, 3, watched): the mean of the lowest third, of all, and of the highest third
    spreads: np.ndarray  # (strata, watched)
    counts: np.ndarray  # (strata, watched): the patients with a value
    blank_shares: np.ndarray  # (watched,) in the stratum with most empty cells
    zero_shares: np.ndarray  # (watched,)
    undetected_shares: np.ndarray  # (watched,) in the stratum with most; see `undetected`. 1 for a flag or a genotype
    n_until_detected: int  # nearly every training sample had one of this many first features detected
    # (watched,) Within a stratum and a layer, the mean correlation of a marker with the other markers, and of any other
    # feature with all the rest.
    correlations: np.ndarray
    # (markers,) A sample beyond these is far outside the training range.
    lower_limits: np.ndarray
    upper_limits: np.ndarray

    @property
    def watched(self) -> tuple[str, ...]:
        return self.columns[: self.spreads.shape[1]]


def columns_of(data: Dataset, names: Sequence[str]) -> np.ndarray:
    """Features matched by name: NaN where absent, and -inf or inf beyond a limit."""
    places = data.features.index.get_indexer(list(names))
    return np.where(places >= 0, data.measurements[:, places].with_infinities(stated_too=True), np.nan)


def undetected(data: Dataset, names: Sequence[str]) -> np.ndarray:
    """Which cells show no amount: they are empty, zero, below a limit, or cycles that never ended."""
    values, is_ct = columns_of(data, names), data.is_ct()[data.features.index.get_indexer(list(names))]
    return np.isnan(values) | (values == 0) | (values == np.where(is_ct, np.inf, -np.inf))


def levels_and_spread(values: np.ndarray) -> np.ndarray:
    """The three levels of one feature's measured values, then their standard deviation and their count.

    In any mix of classes, each level lies between those of the classes.
    """
    seen = np.sort(values[np.isfinite(values)])
    if len(seen) < _FEWEST_AVERAGED:
        return np.array([np.nan] * 4 + [len(seen)])
    wild = len(seen) // 20
    seen = seen.clip(seen[wild], seen[-1 - wild])
    third = max(len(seen) // 3, _FEWEST_AVERAGED)
    return np.array([seen[:third].mean(), seen.mean(), seen[-third:].mean(), seen.std(ddof=1), len(seen)])


def training_ranges(
    study: Study,
    rows: np.ndarray,
    fitted: Preprocessor,
    markers: np.ndarray,
    weights: np.ndarray,
    data: Dataset,
    strata: np.ndarray | None = None,
) -> Ranges:
    """The `strata` of the rows are by default those of their outcomes."""
    references = np.setdiff1d(fitted.narrowed(markers)[0], markers)
    if len(references) > _MOST_REFERENCES:  # a total, which its largest parts stand for
        amounts = study.X[np.ix_(rows[:: len(rows) // 50 + 1], references)]
        references = references[np.argsort(-amounts.sum(axis=0, where=np.isfinite(amounts)))[:_MOST_REFERENCES]]
    others = np.flatnonzero(
        (fitted.scaling.spreads > 0) & np.isin(fitted.loading.layers, fitted.loading.layers[markers])
    )
    others = np.setdiff1d(others, [*markers, *references])
    watched = np.concatenate([markers, references, others[:: len(others) // _SENTINELS + 1]])
    needed, preprocessor = fitted.narrowed(watched)

    values, raw = fitted.measured(study.samples(rows), watched), study.X[np.ix_(rows, watched)]
    strata = study.task.strata(study.y[rows]) if strata is None else strata
    members = [strata == stratum for stratum in np.unique(strata)]
    summaries = np.array([[levels_and_spread(row[own]) for row in values] for own in members]).transpose(0, 2, 1)
    levels, spreads, counts = summaries[:, :3], summaries[:, 3], summaries[:, 4]
    own = slice(len(markers))
    lower_limits, upper_limits = _limits(fitted.narrowed(markers)[1], levels[:, 1, own], spreads[:, own], weights)
    names = data.features.index
    is_undetected = undetected(data, list(names[watched]))[rows]
    is_flag = np.array([np.isin(column[~np.isnan(column)], _FLAG_VALUES).all() for column in raw.T])
    first_detected = np.where(is_undetected.all(axis=1), len(watched), is_undetected.argmin(axis=1))
    return Ranges(
        columns=tuple(names[needed]),
        n_references=len(references),
        preprocessor=preprocessor,
        levels=levels,
        spreads=spreads,
        counts=counts * study.of(rows).n_patients / len(rows),
        blank_shares=np.max([np.isnan(raw[each]).mean(axis=0) for each in members], axis=0),
        zero_shares=(raw == 0).mean(axis=0),
        undetected_shares=np.max([is_flag, *(is_undetected[each].mean(axis=0) for each in members)], axis=0),
        n_until_detected=int(np.quantile(first_detected, _NEARLY_ALL, method="higher")) + 1,
        correlations=_correlations(values, members, levels[:, 1], preprocessor.loading.layers, len(markers)),
        lower_limits=lower_limits,
        upper_limits=upper_limits,
    )


def _correlations(
    values: np.ndarray, members: list[np.ndarray], means: np.ndarray, layers: np.ndarray, n_markers: int
) -> np.ndarray:
    residuals = np.hstack([values[:, own] - mean[:, None] for own, mean in zip(members, means, strict=True)])
    residuals = np.where(np.isfinite(residuals), residuals, 0)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-300)
    is_peer = (layers[:, None] == layers) & ~np.eye(len(layers), dtype=bool)
    is_peer[:n_markers, n_markers:] = False
    return (residuals @ residuals.T * is_peer).sum(axis=1) / np.maximum(is_peer.sum(axis=1), 1)


def _limits(markers: Preprocessor, means: np.ndarray, spreads: np.ndarray, weights: np.ndarray) -> np.ndarray:
    within = np.fmax.reduce(spreads, axis=0, initial=0)
    within = np.where(within > 0.1 * markers.scaling.spreads, within, markers.scaling.spreads)
    from_means, from_values = np.where(weights[:, None] >= _WEIGHTY, _FAR_IF_WEIGHTY, _FAR_OTHERWISE).T * within
    low = np.fmin(np.fmin.reduce(means, axis=0) - from_means, markers.gaps.floors - from_values)
    high = np.fmax(np.fmax.reduce(means, axis=0) + from_means, markers.gaps.ceilings + from_values)
    # No sample gets a call from a value that had to be cut, unless it was raised to a common detection limit.
    low = np.where(markers.scaling.lows < markers.gaps.floors, np.maximum(low, markers.scaling.lows), low)
    return np.array([low, np.minimum(high, markers.scaling.highs)])
