"""The same panel, for values from another laboratory or platform."""

from dataclasses import dataclass, replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.models.fitting import linear
from panelwise.models.frozen import Model
from panelwise.panel.matching import neighbours_of_namesakes
from panelwise.panel.panel import Panel
from panelwise.panel.ranges import Ranges, training_ranges
from panelwise.preprocessing import Preparation, Preprocessor, Samples
from panelwise.preprocessing.alignment import Alignment, align_to_mix, align_to_pairs
from panelwise.preprocessing.platform import learn_platform
from panelwise.spelling import option
from panelwise.study.question import layers_of
from panelwise.study.study import Design, Study

_FEWEST_VALUES = 3
_OFTEN_ZERO = 0.3


@dataclass(frozen=True)
class Anchors:
    """The new samples that set the markers' levels, and what is known of them: their mix, or their inputs at home."""

    rows: np.ndarray
    shares: np.ndarray | None = None  # of the strata
    at_home: np.ndarray | None = None  # (rows, markers)


@dataclass(frozen=True)
class Counterparts:
    """Each marker on the new platform."""

    places: np.ndarray  # its column, or -1
    signs: np.ndarray  # -1 where one platform gives cycles and the other amounts


@dataclass(frozen=True)
class Adapted:
    panel: Panel
    is_present: np.ndarray  # for each marker of the panel at home
    refitted: Model  # of all the markers at home, as they were measured there


def adapted(panel: Panel, data: Dataset, found: Counterparts, anchors: Anchors, asked: Preparation) -> Adapted:
    """All samples show what kind of values these are. Only the anchors set the markers' levels and spreads."""
    assert panel.home is not None
    samples = Samples(data.measurements.with_infinities(stated_too=True))
    with_references = np.concatenate([found.places, data.features.index.get_indexer(list(panel.references))])
    own = learn_platform(panel.preprocessor, with_references, samples.table, layers_of(data), asked)
    markers = np.flatnonzero(found.places >= 0)
    values = own.on_model_scale(samples, found.places[markers]).T[anchors.rows]
    is_known = (~np.isnan(values)).sum(axis=0) >= _FEWEST_VALUES
    varies = _aligned(values, panel, markers, found, anchors, bounded=False).spreads > 0
    markers, values = markers[is_known & varies], values[:, is_known & varies]
    is_present = np.isin(np.arange(len(panel.markers)), markers)
    refitted = _refitted(panel, is_present, found.signs)

    plain = _aligned(values, panel, markers, found, anchors, bounded=False)
    final = _aligned(values, panel, markers, found, anchors, bounded=panel.target.task.has_classes)
    signs, places = found.signs[markers], found.places[markers]
    scaling = panel.preprocessor.scaling
    lows, highs = _moved(np.array([scaling.lows, scaling.highs]), panel, markers, signs, plain)
    needed, narrow = own.narrowed(places)
    scaled = replace(
        narrow.scaling,
        means=final.means,
        spreads=final.spreads,
        lows=np.where(np.isfinite(final.lows), final.lows, lows),
        highs=np.where(np.isfinite(final.highs), final.highs, highs),
    )
    names = tuple(data.features.index[needed])
    new = replace(
        panel,
        reading=replace(
            panel.reading,
            recipe=data.reading,
            assay=data.assay,
            layers=_layer_names(panel, data),
            width=data.n_features if data.format == "array" else None,
            neighbours=neighbours_of_namesakes(data.features.index, names[: len(markers) + 100]),
            cohort_column=None,
            home_cohort=None,
        ),
        markers=names[: len(markers)],
        references=names[len(markers) :],
        preprocessor=Preprocessor(narrow.steps | {"scaling": scaled}),
        model=_for_markers(refitted, markers, signs, len(is_present)),
        home=panel.home.of_markers(markers, signs),
    )
    limits = _moved(np.array([panel.ranges.lower_limits, panel.ranges.upper_limits]), panel, markers, signs, plain)
    if np.isfinite(final.highs).all():
        # A few samples cannot show how high a marker goes that most of them lack, and its bound makes that harmless.
        limits[1, (values == 0).mean(axis=0) >= _OFTEN_ZERO] = np.inf
    ranges = _ranges(new, data, samples, own, places, plain)
    return Adapted(
        replace(new, ranges=_as_lenient_as_at_home(ranges, panel.ranges, markers, limits)), is_present, refitted
    )


def _aligned(
    values: np.ndarray, panel: Panel, markers: np.ndarray, found: Counterparts, anchors: Anchors, bounded: bool
) -> Alignment:
    assert panel.home is not None
    if anchors.at_home is not None:
        return align_to_pairs(values, anchors.at_home[:, markers] * found.signs[markers])
    assert anchors.shares is not None
    return align_to_mix(values, panel.home.of_markers(markers, found.signs[markers]).profile, anchors.shares, bounded)


def _refitted(panel: Panel, is_present: np.ndarray, signs: np.ndarray) -> Model:
    assert panel.home is not None
    absent = np.array(panel.markers, object)[~is_present]
    again = f"Find a panel among the features that both platforms measure, with `discover` and {option('candidates')}."
    if not is_present.any():
        raise InputError(f"None of the panel's markers ({listing(absent)}) varies in these samples. {again}")
    if panel.model.kind != "linear" and (len(absent) or (signs < 0).any()):
        change = f"do without {listing(absent)}" if len(absent) else "take cycles for amounts"
        raise InputError(f"The panel's model, {panel.model_name}, is no weighted sum, so it cannot {change}. {again}")
    return panel.home.refitted(panel.model, is_present, panel.target.task) if len(absent) else panel.model


def _for_markers(model: Model, markers: np.ndarray, signs: np.ndarray, count: int) -> Model:
    if model.kind != "linear":
        return model
    weights = model.arrays["coef"]
    return linear(np.hstack([weights[:, markers] * signs, weights[:, count:]]), model.arrays["intercept"])


def _moved(ends: np.ndarray, panel: Panel, markers: np.ndarray, signs: np.ndarray, plain: Alignment) -> np.ndarray:
    """Lower and upper bounds at home, in the new units."""
    scaling = panel.preprocessor.scaling
    inputs = (ends[:, markers] - scaling.means[markers]) / scaling.spreads[markers] * signs
    return np.sort(plain.means + inputs * plain.spreads, axis=0)


def _layer_names(panel: Panel, data: Dataset) -> tuple[str, ...]:
    """The markers' ids keep the names that their layers had at home."""
    given, trained = tuple(data.features["layer"].unique()) if "layer" in data.features else (), panel.reading.layers
    return trained if len(given) == len(trained) and set(given) != set(trained) else given


def _ranges(
    panel: Panel, data: Dataset, samples: Samples, own: Preprocessor, places: np.ndarray, plain: Alignment
) -> Ranges:
    """Of the new samples as one stratum, and of each class where it should lie, so that any later mix passes."""
    assert panel.home is not None
    rows, count = np.arange(data.n_samples), len(places)
    alike = np.zeros(data.n_samples, int)
    design = Design(alike, panel.target.task, rows, alike, seed=0)
    study = Study(
        **design.design_fields(),
        X=samples.table,
        covariates=np.zeros((len(rows), 0)),
        layers=layers_of(data),
        preparation=Preparation(),
    )
    ranges = training_ranges(study, rows, own, places, panel.weights()[:count], data, strata=alike)
    n_strata = 1 + len(panel.home.means)
    levels, spreads, counts = (each.repeat(n_strata, axis=0) for each in (ranges.levels, ranges.spreads, ranges.counts))
    narrowing = np.minimum(panel.home.profile.within * plain.spreads / own.scaling.spreads[places], 1)
    shifts = plain.means + panel.home.means * plain.spreads - own.scaling.means[places]
    seen = ranges.levels[0, :, :count]
    levels[1:, :, :count] = seen[1] + shifts[:, None] + (seen - seen[1]) * narrowing
    spreads[1:, :count] *= narrowing
    return replace(ranges, levels=levels, spreads=spreads, counts=counts / n_strata)


def _as_lenient_as_at_home(ranges: Ranges, home: Ranges, markers: np.ndarray, limits: np.ndarray) -> Ranges:
    """The new samples may lack the class in which a marker is extreme, or is often undetected."""
    shares = {name: getattr(ranges, name).copy() for name in ("blank_shares", "undetected_shares")}
    for name, own in shares.items():
        own[: len(markers)] = np.maximum(own[: len(markers)], getattr(home, name)[markers])
    return replace(
        ranges,
        **shares,
        lower_limits=np.fmin(ranges.lower_limits, limits[0]),
        upper_limits=np.fmax(ranges.upper_limits, limits[1]),
    )
