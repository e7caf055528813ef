"""`features`, `annotations`, `exclude` and `complete`: choosing the features."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import MISSING_WORDS, Dataset, Measurements, spell
from panelwise.dataset.measurements import BELOW
from panelwise.dataset.table import OTHER_NAMES
from panelwise.errors import InputError, listing, suggestion
from panelwise.readers import names
from panelwise.readers.grids.numbers import parse_numbers, read_limits
from panelwise.readers.two_levels import as_indicator
from panelwise.spelling import option
from panelwise.wording import counted

ANNOTATION_LAYER = "annotations"


def exclude(data: Dataset, patterns: Iterable[str]) -> Dataset:
    whole = data
    for pattern in patterns:
        fits = _fitting(data, pattern)
        if fits.any():
            note = (
                f"{option('exclude', pattern)} left out {counted(fits.sum(), 'feature')}: "
                f"{listing(data.features.index[fits], 3)}."
            )
            data = data.take_features(~fits).noting(note)
        elif names.matching(names.wildcards([pattern]), data.samples.columns) or _fitting(whole, pattern).any():
            data = data.noting(
                f"{option('exclude', pattern)} matches only columns that are not features, or are left out already."
            )
        else:
            hint = suggestion(pattern, whole.features.index[:20_000]) or " Use * for any text, as in 'Unknown*'."
            raise InputError(f"{option('exclude', pattern)} fits no feature.{hint}")
    return data


def _fitting(data: Dataset, pattern: str) -> np.ndarray:
    wanted = names.wildcards([pattern])
    fits = np.array([any(map(wanted.fullmatch, genes)) for genes in data.genes()], dtype=bool)
    for texts in (data.features.index, *(data.features[key] for key in OTHER_NAMES if key in data.features)):
        fits[names.matching(wanted, map(str, texts))] = True
    return fits


def complete(data: Dataset) -> Dataset:
    has_gaps = np.isnan(data.values).any(axis=0)
    if has_gaps.all() and data.n_features:
        raise InputError(f"Every feature has a missing value, so {option('complete', True)} leaves none.")
    return data.take_features(~has_gaps).noting(
        f"{option('complete', True)} left out {counted(has_gaps.sum(), 'feature')} with missing values."
    )


def as_annotations(data: Dataset, patterns: Sequence[str]) -> Dataset:
    """Move features to the sample columns. A plain table has done so already, as it was read."""
    for pattern in patterns:
        known = [*data.samples.columns, *data.features.columns, *data.features.index]
        if not names.matching(names.wildcards([pattern]), known):
            raise InputError(f"{option('annotations', pattern)} fits no column.{suggestion(pattern, known[:20000])}")
    moved = names.matching(names.wildcards(patterns), data.features.index) if patterns else []
    if not moved:
        return data
    columns = {data.features.index[place]: data.values[:, place] for place in moved}
    samples = pd.concat([data.samples, pd.DataFrame(columns, index=data.samples.index)], axis=1)
    kept = replace(data, samples=samples).take_features(np.setdiff1d(np.arange(data.n_features), moved))
    return kept.noting(f"Taken as annotations, as asked: {listing(columns)}.")


def _as_measurements(column: pd.Series) -> Measurements | None:
    """A sample column of numbers and limits such as <0.5; None if it holds other text."""
    cells = np.array([spell(cell) for cell in column], dtype=object)
    numbers, places, words = parse_numbers(cells, ".")
    censored = np.zeros(len(cells), np.int8)
    numbers[places], censored[places] = read_limits(words, ".")
    if not np.isfinite(numbers).any() or any(
        word.casefold() not in MISSING_WORDS for word in words[censored[places] == 0]
    ):
        return None
    return Measurements(numbers[:, None], np.maximum(censored, BELOW)[:, None] if censored.any() else None)


def from_annotations(data: Dataset, patterns: Iterable[str]) -> Dataset:
    """Move sample columns to the features. A pattern with wildcards passes over those that cannot be one."""
    columns: dict[str, Measurements] = {}
    described = []
    for pattern in patterns:
        wanted = names.wildcards([pattern])
        fitting = list(filter(wanted.fullmatch, data.samples.columns))
        if not fitting and not names.matching(wanted, data.features.index):
            raise InputError(
                f"{option('features', pattern)} fits no column.{suggestion(pattern, data.samples.columns)}"
            )
        for name in fitting:
            if numbers := _as_measurements(data.samples[name]):
                columns[name] = numbers
                described.append(name)
            elif indicator := as_indicator(data.samples[name]):
                columns[name] = Measurements(indicator[0][:, None])
                described.append(f"{name} ({indicator[1]})")
            elif len(fitting) == 1:
                raise InputError(
                    f"{name!r} cannot be a feature: it is neither numbers nor two levels. {option('merge')} can "
                    "reduce it to two."
                )
    if not columns:
        return data
    features, added = data.features, pd.DataFrame(index=list(columns))
    if data.n_features and (data.scale or "layer" in features):
        # An age is not on the assay's scale, and must not be logged or normalised with it.
        features = features if "layer" in features else features.assign(layer=data.format, scale=data.scale)
        added = added.assign(layer=ANNOTATION_LAYER, scale=None)
    ids = pd.Index(names.made_unique([*features.index, *columns]), dtype=object, name="feature")
    added = added.assign(**{key: "" for key in features if key not in added})
    return data.holding(
        Measurements.side_by_side([data.measurements, *columns.values()]),
        samples=data.samples.drop(columns=list(columns)),
        features=pd.concat([features, added]).set_axis(ids),
        scale=None,
        subject=None if data.subject in columns else data.subject,
    ).noting(f"Also taken as features, as asked: {listing(described, 12)}.")
