"""Whether a cohort is on the scale of the training samples, whatever its mix of cases and controls."""

from dataclasses import dataclass

import numpy as np

from panelwise.dataset import Dataset
from panelwise.panel.panel import Panel
from panelwise.panel.ranges import Ranges, columns_of, levels_and_spread
from panelwise.preprocessing.scales import undo_log_scale
from panelwise.study.columns import encode_all

_LEAST_SHIFT = 0.7  # log2, so that a factor of 2 is found
_SURE = 3.5  # standard errors
_GROSS = 4.0  # standard deviations
_THIRD_ERROR = 1.3  # the standard error of the mean of a third, against that of the mean
_WIDEST_LOG = 2.0  # standard deviation up to which values may be logs
_LEAST_STRETCH, _GROSS_STRETCH = 1.7, 5.0
_FEWEST = 5  # samples; fewer are judged one by one
_FEWEST_FOR_A_SPREAD = 10
MOST_MOVE = 0.8  # the share of a layer's features that other units move the same way
_MOST_SHOWN = 5
# Standard errors, for fewer samples. Real values have long tails, and one marker's are longer than a mean's.
_SURE_OF_ONE, SURE_OF_ALL = 5.0, 4.0


@dataclass(frozen=True)
class Mismatch:
    message: str
    is_gross: bool  # so that not even the order of the scores can be trusted
    far_shifts: np.ndarray | float = 0.0  # of each marker whose level is far from any in training; 0 for the others


def mismatch(panel: Panel, data: Dataset) -> Mismatch | None:
    trained, given = (str(each or "").casefold().split(", ") for each in (panel.reading.assay, data.assay))
    if any(ours and theirs and ours != theirs for ours, theirs in zip(trained, given, strict=False)):
        message = f"The panel was trained on {panel.reading.assay}, and these data are {data.assay}."
        if trained[0] != given[0] and trained[0].startswith("somascan") and given[0].startswith("somascan"):
            message += " SomaLogic's software can lift them to the panel's version."
        return Mismatch(message, True)
    comparison = _Comparison(panel, data)
    needed = np.arange(len(panel.ranges.watched)) < len(panel.markers) + panel.ranges.n_references
    is_far, is_gross = comparison.far() & needed, comparison.distorted() & needed
    is_off = is_far | is_gross | comparison.shifted() | comparison.stretched(_LEAST_STRETCH) | comparison.all_shifted()
    covariates = _covariates_in_other_units(panel, data)
    described = covariates + [comparison.describe(feature) for feature in np.flatnonzero(is_off & needed).tolist()]
    if not described:
        return None
    rest = f"; and {len(described) - _MOST_SHOWN} more" * (len(described) > _MOST_SHOWN)
    message = f"The data look to be on another scale than in training: {'; '.join(described[:_MOST_SHOWN])}{rest}."
    # Without a spread to check, a far level could as well be other logs or units.
    is_gross |= is_far & ~(comparison.is_measured & (comparison.count >= _FEWEST_FOR_A_SPREAD))
    is_gross |= is_far & comparison.stretched(_LEAST_STRETCH)
    far_shifts = np.where(is_far, comparison.shift, 0)[: len(panel.markers)]
    return Mismatch(message, bool(is_gross.any() or covariates), far_shifts)


def mismatches_of_few(panel: Panel, data: Dataset) -> np.ndarray:
    """For too few samples to have a spread: why each looks to be in other units, or nothing. They may just be odd."""
    reasons = np.full(data.n_samples, "", object)
    if data.n_samples >= _FEWEST:
        return reasons
    comparison, everyone = _Comparison(panel, data), np.arange(data.n_samples)
    for rows in [*everyone[:, None], everyone]:
        if described := comparison.describe_few(rows, len(panel.markers)):
            reasons[rows] = f"looks to be in other units than in training: {'; '.join(described[:_MOST_SHOWN])}"
    return reasons


class Trained:
    """What training showed, as arrays with one entry for each watched feature. A comparison with NaN finds nothing."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.is_logged = ~np.isnan(ranges.preprocessor.logs.cofactors)
        # Flags and features that are mostly zero have no level or spread to speak of.
        self.is_measured = (ranges.zero_shares < 0.3) & (ranges.spreads > 0).any(axis=0)

        counts = np.where(np.isnan(ranges.spreads), 0, ranges.counts)
        self.n_trained = np.maximum(counts.sum(axis=0), 1e-9)
        self.n_smallest = np.fmin.reduce(np.where(counts > 0, counts, np.nan), axis=0)
        self.usual = np.nansum(ranges.levels[:, 1] * counts, axis=0) / self.n_trained
        self.within = np.sqrt(np.nansum(ranges.spreads**2 * counts, axis=0) / self.n_trained)
        self.within = np.where(self.within > 0, self.within, ranges.preprocessor.scaling.spreads)
        self.lowest, self.highest = np.fmin.reduce(ranges.levels, axis=0), np.fmax.reduce(ranges.levels, axis=0)
        self.class_means = np.where(np.isnan(ranges.levels[:, 1]), self.usual, ranges.levels[:, 1])

        # The least shifts that other units would cause. Values that we did not log may be logs already, or amounts.
        as_logs = np.where(self.within <= _WIDEST_LOG, np.maximum(_LEAST_SHIFT, 0.75 * self.within), np.inf)
        as_logs = np.where(self.is_logged, _LEAST_SHIFT, as_logs)
        amount = np.where(~self.is_logged & (self.usual > 2 * self.within), self.usual, np.inf)
        self.least_rise = np.minimum(as_logs, amount * (2**_LEAST_SHIFT - 1))
        self.least_fall = np.minimum(as_logs, amount * (1 - 2**-_LEAST_SHIFT))

    def bounds_of_each(self, n_samples: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean of a few samples is in other units below the first or above the second. The third is for amounts.

        An amount that was not logged cannot fall by many standard deviations, however small its unit. So it is also
        off if it is positive and below the third.
        """
        gaps, widest = self.ranges.preprocessor.gaps, np.fmax(np.fmax.reduce(self.ranges.spreads, axis=0), self.within)
        reach = _SURE_OF_ONE * widest * np.sqrt(1 / n_samples + 1 / self.n_smallest)
        lows = np.min([gaps.floors, self.lowest[1] - reach, self.usual - self.least_fall], axis=0)
        highs = np.max([gaps.ceilings, self.highest[1] + reach, self.usual + self.least_rise], axis=0)
        tiny = np.where(~self.is_logged & (gaps.floors > widest), gaps.floors / 3, 0)
        return np.where(np.isnan(lows), -np.inf, lows), np.where(np.isnan(highs), np.inf, highs), tiny


class _Comparison(Trained):
    """New samples beside those of training."""

    def __init__(self, panel: Panel, data: Dataset) -> None:
        super().__init__(ranges := panel.ranges)
        self.values = ranges.preprocessor.measured(panel.samples(data, ranges.columns))
        self.raw = columns_of(data, ranges.watched)
        summaries = np.array([levels_and_spread(row) for row in self.values]).T
        summaries[:4, summaries[4] < _FEWEST] = np.nan
        self.levels, self.spread, self.count = summaries[:3], summaries[3], np.maximum(summaries[4], 1)
        self.shift = self.levels[1] - self.usual
        # How far each level lies beyond what any mix of the classes could give, in the direction of the shift.
        self.excess = np.where(self.shift > 0, self.levels - self.highest, self.lowest - self.levels)

    def _is_large(self, shift: np.ndarray) -> np.ndarray:
        return (shift >= self.least_rise) | (shift <= -self.least_fall)

    def shifted(self) -> np.ndarray:
        error = np.sqrt(np.fmax(self.spread, self.within) ** 2 / self.count + self.within**2 / self.n_smallest)
        errors = error * np.array([_THIRD_ERROR, 1, _THIRD_ERROR])[:, None]
        is_sure = (self.excess > np.maximum(_SURE * errors, 0.5 * self.within)).any(axis=0)
        # Other units move the lowest and the highest values alike, where a graver disease stretches only one end.
        moves_all = (self.excess + self.highest - self.lowest > 0.5 * _LEAST_SHIFT * self.is_logged).all(axis=0)
        return is_sure & moves_all & self._is_large(self.shift) & self.is_measured

    def stretched(self, factor: float) -> np.ndarray:
        """A change of units leaves the spread of logs alone, so theirs counts only if it is gross."""
        error = 1.5 * np.sqrt(0.5 / self.count + 0.5 / self.n_smallest)
        factors = np.maximum(np.where(self.is_logged, _GROSS_STRETCH, factor), np.exp(_SURE * error))
        widest = np.hypot(np.fmax.reduce(self.ranges.spreads, axis=0), (self.highest - self.lowest)[1] / 2)
        narrowest = np.fmin.reduce(self.ranges.spreads, axis=0)
        is_off = (self.spread > factors * widest) | ((self.spread < narrowest / factors) & (self.spread > 0))
        return is_off & self.is_measured & (self.count >= _FEWEST_FOR_A_SPREAD)

    def far(self) -> np.ndarray:
        within = np.fmax.reduce(self.ranges.spreads, axis=0, initial=0)
        within = np.where(self.is_measured, np.maximum(within, self.within), self.ranges.preprocessor.scaling.spreads)
        return (self.excess > _GROSS * np.where(within > 0, within, np.nan)).all(axis=0)

    def distorted(self) -> np.ndarray:
        are_logs = (self.ranges.preprocessor.logs.cofactors == 0) & (self._negatives().mean(axis=0) > 0.2)
        return are_logs | self.stretched(_GROSS_STRETCH)

    def _negatives(self) -> np.ndarray:
        return (self.raw < 0) & np.isfinite(self.raw)

    def all_shifted(self) -> np.ndarray:
        """The features of each layer that moved together by more than chance and the mix of classes explain."""
        found, layers = np.zeros(len(self.shift), bool), self.ranges.preprocessor.loading.layers
        for layer in np.unique(layers):
            own = (layers == layer) & self.is_measured & np.isfinite(self.shift) & (self.within > 0)
            if own.sum() < 3:
                continue
            common, within = float(np.median(self.shift[own])), self.within[own]
            in_spreads = (self.values[own] - self.usual[own, None]) / within[:, None]
            by_sample = np.where(np.isfinite(in_spreads), in_spreads, 0).mean(axis=0)
            error = by_sample.std() * np.sqrt(1 / len(by_sample) + 1 / self.n_trained[own].mean())
            beyond = (self.levels - self.highest if common > 0 else self.lowest - self.levels)[1, own] / within
            is_large = self._is_large(np.full(len(own), common))[own].mean() > 0.5
            if is_large and (self.shift[own] * common > 0).mean() >= MOST_MOVE and beyond.mean() > _SURE * error:
                found |= own
        return found

    def describe_few(self, rows: np.ndarray, n_markers: int) -> list[str]:
        """The markers in which these samples are all off, alone or with the rest of their layer."""
        values = np.where(np.isfinite(self.values[:, rows]), self.values[:, rows], np.nan)
        is_marker, layers = np.arange(len(values)) < n_markers, self.ranges.preprocessor.loading.layers
        is_known = self.is_measured & (self.within > 0) & ~np.isnan(values).any(axis=1)
        is_off = is_known & self._each_off(values)
        for layer in np.unique(layers):
            for own in (is_known & (layers == layer) & among for among in (is_marker, True)):
                is_off |= own & (own.sum() > 1 and self._all_off(values, own, is_marker))
        levels = np.array([values.min(axis=1), values.mean(axis=1), values.max(axis=1)])
        return [self.describe(feature, levels) for feature in np.flatnonzero(is_off & is_marker).tolist()]

    def _each_off(self, values: np.ndarray) -> np.ndarray:
        """The features in which every sample is beyond all training values, and their mean far from every class's."""
        gaps, mean = self.ranges.preprocessor.gaps, values.mean(axis=1)
        lows, highs, tiny = self.bounds_of_each(values.shape[1])
        is_beyond = (values.min(axis=1) > gaps.ceilings) | (values.max(axis=1) < gaps.floors)
        is_tiny = ((values > 0) & (values < tiny[:, None])).all(axis=1)
        return is_tiny | (is_beyond & ((mean < lows) | (mean > highs)))

    def _all_off(self, values: np.ndarray, own: np.ndarray, is_marker: np.ndarray) -> bool:
        """Whether the `own` features moved together, from every class, by more than a sample's level varies."""
        shift = values.mean(axis=1) - self.usual
        direction, count = np.sign(np.median(shift[own])), own.sum()
        if (shift[own] * direction > 0).mean() < MOST_MOVE or self._is_large(shift)[own].mean() <= 0.5:
            return False
        means = self.class_means[:, own]
        by_sample = (direction * (values[own] - means[:, :, None]) / self.within[own, None]).mean(axis=1).min(axis=0)
        peers = own if is_marker[own].all() else own & ~is_marker
        spread = np.sqrt((1 + (count - 1) * max(self.ranges.correlations[peers].mean(), 0)) / count)
        error = spread * np.sqrt(1 / len(by_sample) + 1 / np.nanmean(self.n_smallest[own]))
        return bool(by_sample.mean() > SURE_OF_ALL * error and by_sample.min() > spread)

    def describe(self, feature: int, levels: np.ndarray | None = None) -> str:
        frozen, name = self.ranges.preprocessor, self.ranges.watched[feature]
        here = (self.levels if levels is None else levels)[:, feature]
        trained = np.array([self.lowest[0, feature], self.usual[feature], self.highest[2, feature]])
        here, trained = (undo_log_scale(each, frozen.logs.cofactors[feature]) for each in (here, trained))
        if frozen.logs.cofactors[feature] == 0 and self._negatives()[:, feature].any():
            here = np.quantile(self.raw[np.isfinite(self.raw[:, feature]), feature], [0.15, 0.5, 0.85])
        is_normalised = frozen.loading.normaliser_of(feature) is not None
        return _both_ranges(f"{name!r}{', once normalised,' * is_normalised}", here, trained)


def _both_ranges(name: str, here: np.ndarray, trained: np.ndarray) -> str:
    span = _short(here[0]) if here[0] == here[2] else f"mostly {_short(here[0])} to {_short(here[2])}"
    text = f"{name} is {span}, against {_short(trained[0])} to {_short(trained[2])}"
    ratio = here[1] / trained[1] if min(here[0], trained[0]) > 0 else 1.0
    if 1 / 1.5 < ratio < 1.5:
        return text
    return f"{text} (about {_short(max(ratio, 1 / ratio), 2)} times as {'high' if ratio > 1 else 'low'})"


def _short(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if 100 <= abs(rounded) < 1e9 else f"{rounded:g}"


def _covariates_in_other_units(panel: Panel, data: Dataset) -> list[str]:
    """Another cohort may well be older or more alike, so only a gross difference counts."""
    frozen, terms = panel.covariate_preprocessor, [each for each in panel.covariates for _ in each.terms]
    found: list[str] = []
    if not terms:
        return found
    for covariate, values, mean, spread in zip(
        terms, encode_all(panel.covariates, data).T, frozen.scaling.means, frozen.scaling.spreads, strict=True
    ):
        here = np.nanquantile(values, [0.15, 0.5, 0.85])
        if not covariate.levels and abs(here[1] - mean) > _GROSS * spread > 0:
            found.append(_both_ranges(repr(covariate.name), here, mean + spread * np.array([-1, 0, 1])))
    return found
