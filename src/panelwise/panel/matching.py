"""Finding a panel's features in new data."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements
from panelwise.errors import InputError, Obstacles, listing
from panelwise.notices import Notice, warning
from panelwise.options.guards import GuardOptions
from panelwise.panel.panel import Panel, PanelSet
from panelwise.panel.ranges import undetected
from panelwise.spelling import option
from panelwise.study.columns import Covariate

RARELY_BLANK = 0.1  # share of the training samples
_SUFFIX = re.compile(r" \(\d+\)$")  # that tells a repeated name apart
_ENOUGH_TO_MISS = 5  # samples
_COINCIDENCE = 0.2**_ENOUGH_TO_MISS  # the chance that a marker was measured and no sample has any
_LITTLE_OF_THE_SCORE = 0.2
_FEW_REFERENCES_ABSENT = 0.2


def neighbours_of_namesakes(features: pd.Index, names: Iterable[str]) -> dict[str, list[str]]:
    """For each of the names that the file repeats, the features on either side. Only its place tells which it is."""
    found = {}
    for name in names:
        stem = _SUFFIX.sub("", name)
        if name in features and stem in features and f"{stem} (2)" in features:
            place = features.get_loc(name)
            found[name] = [features[at] if 0 <= at < len(features) else "" for at in (place - 1, place + 1)]
    return found


def named_as_in_training(panels: PanelSet, data: Dataset) -> Dataset:
    """A name that several layers share has its layer's before it. New layers take the old names, in their order."""
    reading = panels.reading
    if data.format == "array" and reading.width not in (None, data.n_features):
        raise InputError(
            f"The panel came from an array of {reading.width:,} columns, and this one has {data.n_features:,}. "
            "Pass all of them, or a DataFrame that names the panel's."
        )
    given = list(data.features["layer"].unique()) if "layer" in data.features else []
    if not given or len(given) != len(reading.layers):
        return data
    trained = dict(zip(given, given if set(given) == set(reading.layers) else reading.layers, strict=True))
    needed = set(panels.features)
    names = [
        old if (old := f"{trained[layer]}:{name.removeprefix(f'{layer}:')}") in needed else name
        for name, layer in data.features["layer"].items()
    ]
    return replace(data, features=data.features.set_axis(pd.Index(names, dtype=object)))


def matched(panel: Panel, data: Dataset, asked: GuardOptions, obstacles: Obstacles) -> tuple[Dataset, list[Notice]]:
    """The data with a column for every marker, and warnings. What they lack is added to `obstacles`."""
    absent = _absent_markers(panel, data)
    fills = {name: _fill(panel, panel.markers.index(name)) for name in absent}
    warnings = []
    with obstacles.noted():
        refuse_namesakes(panel, data)
    with obstacles.noted():
        warnings += _check_markers(panel, data, fills, asked)
    with obstacles.noted():
        warnings += _check_references(panel, data, asked)
    return _with_columns(data, {name: 0 if fill == "zero" else np.nan for name, fill in fills.items()}), warnings


def _check_markers(panel: Panel, data: Dataset, fills: dict[str, str], asked: GuardOptions) -> list[Notice]:
    """`fills` says what each absent marker would count as."""
    if not (absent := list(fills)):
        return []
    if not asked.allow_missing_markers:
        refuse_text(absent, data)
    if not data.features.index.isin(panel.ranges.watched).any():
        raise none_of_the_markers(panel, data)
    counted_as = "; ".join(
        f"{listing([name for name in absent if fills[name] == fill], 20)} as {fill}"
        for fill in dict.fromkeys(fills.values())
    )
    if not asked.allow_missing_markers:
        empty = [name for name in absent if name in data.features.index]
        why = f" Unlike in training, every value of {listing(empty)} is empty, zero or undetected." * bool(empty)
        raise InputError(
            f"The data lack {len(absent)} of the panel's {len(panel.markers)} markers.{why} Add them, fit the panel to "
            f"the rest with `adapt`, or pass {option('allow_missing_markers', True)} to count {counted_as}."
        )
    text = f"Absent from the data, and counted: {counted_as}."
    return [warning("markers_absent", text, "allow_missing_markers", markers=absent)]


def refuse_text(absent: list[str], data: Dataset) -> None:
    """A marker with a stray word among its values was read as a sample column."""
    if as_text := [name for name in absent if name in data.samples]:
        cells = data.samples[as_text[0]].dropna().unique()
        raise InputError(
            f"The marker {as_text[0]!r} was not read as numbers: it has {listing(cells, 3)}. Correct that."
        )


def none_of_the_markers(panel: Panel, data: Dataset) -> InputError:
    return InputError(
        f"The data have none of the panel's markers ({listing(panel.markers)}); their features are "
        f"{listing(data.features.index, 3)}. Name the features as in training."
    )


def check_covariates(panel: Panel, data: Dataset) -> list[Notice]:
    warnings = []
    with Obstacles() as obstacles:
        for covariate in panel.covariates:
            with obstacles.noted():
                warnings += _check_covariate(covariate, data)
    return warnings


def _check_covariate(covariate: Covariate, data: Dataset) -> list[Notice]:
    try:
        data.column(covariate.name)
    except InputError as error:
        raise InputError(f"The panel needs the covariate {covariate.name!r}. {error}") from None
    if (gaps := np.isnan(covariate.encode(data)[:, 0])).all():
        raise InputError(f"The covariate {covariate.name!r} is empty, and the panel needs it. Fill it in.")
    text = f"{listing(data.samples.index[gaps])} lack {covariate.name!r}, and got its training mean."
    return [warning("covariate_missing", text, covariate=covariate.name)] if gaps.any() else []


def refuse_namesakes(panel: Panel, data: Dataset) -> None:
    if tuple(data.features.index) == panel.markers + panel.references:
        return
    here = neighbours_of_namesakes(data.features.index, panel.markers + panel.references[:100])
    if unclear := [name for name, sides in here.items() if panel.reading.neighbours.get(name) != sides]:
        raise InputError(
            f"Several features are called {_SUFFIX.sub('', unclear[0])!r}, and not in the places that they had in "
            f"training, so it is unclear which is the panel's. Keep only that one, and name it {unclear[0]!r}."
        )


def _absent_markers(panel: Panel, data: Dataset) -> list[str]:
    """A column that is empty or zero in a sample or two, or whose marker is often undetected, is not absent."""
    count = len(panel.markers)
    is_empty = np.isnan(panel.values(data)[:, :count]).all(axis=0)
    is_empty &= (panel.preprocessor.gaps.gap_sides == 0) | (panel.ranges.blank_shares[:count] < RARELY_BLANK)
    # Another cohort may well have somewhat more undetected values.
    chances = np.minimum(panel.ranges.undetected_shares[:count] + RARELY_BLANK, 1) ** data.n_samples
    is_lost = undetected(data, panel.markers).all(axis=0) & (chances < _COINCIDENCE)
    # A faint marker can be below another laboratory's limit throughout. That is no reason to stop if it weighs little.
    is_faint = is_lost & (panel.ranges.undetected_shares[:count] >= RARELY_BLANK)
    is_empty |= is_lost & ~(is_faint & (panel.weights()[:count] @ is_faint < _LITTLE_OF_THE_SCORE))
    is_empty &= data.n_samples >= _ENOUGH_TO_MISS
    return [
        name for name, empty in zip(panel.markers, is_empty, strict=True) if empty or name not in data.features.index
    ]


def _fill(panel: Panel, marker: int) -> str:
    """Tables of counts and of taxa leave out the features that no sample has."""
    normaliser = panel.preprocessor.loading.normaliser_of(marker)
    is_count = normaliser is not None and normaliser.method in ("total", "ratio")
    zero_share = panel.ranges.zero_shares[marker]
    if panel.preprocessor.logs.cofactors[marker] > 0 and (zero_share >= RARELY_BLANK or (is_count and zero_share)):
        return "zero"
    return "undetected" if panel.preprocessor.gaps.gap_sides[marker] else "the training mean"


def _with_columns(data: Dataset, values: dict[str, float]) -> Dataset:
    """With one value in all of each of these columns."""
    if not values:
        return data
    data = data.take_features(~data.features.index.isin(list(values)))
    added = Measurements(np.tile(np.array(list(values.values()), float), (data.n_samples, 1)))
    features = data.features.reindex([*data.features.index, *values])
    return data.holding(Measurements.side_by_side([data.measurements, added]), features=features)


def _check_references(panel: Panel, data: Dataset, asked: GuardOptions) -> list[Notice]:
    first = len(panel.markers)
    references = panel.ranges.watched[first : first + panel.ranges.n_references] or panel.references
    absent = [name for name in references if name not in data.features.index]
    if not absent:
        return []
    is_total = any(each and each.method == "total" for each in panel.preprocessor.loading.normalisers)
    against = f"the total of {len(panel.references):,}" if is_total else f"{len(panel.references):,} reference"
    problem = (
        f"The panel measures each sample's loading by {against} features, and the data lack {listing(absent, 20)}."
    )
    if len(absent) > len(references) / 2:
        raise InputError(f"{problem} Add them: without them a fuller sample would pass for a change in the markers.")
    if len(absent) > _FEW_REFERENCES_ABSENT * len(references) and not asked.allow_missing_markers:
        raise InputError(f"{problem} Add them, or pass {option('allow_missing_markers', True)} to use the rest.")
    return [warning("references_absent", f"{problem} The rest were used.", references=absent)]
