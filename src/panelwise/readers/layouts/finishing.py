"""What a vendor's description says after the layout is read: its controls, its scale and its patients."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset, spell
from panelwise.dataset.measurements import ABOVE
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import names
from panelwise.readers.assemble import (
    as_intensities,
    as_linear,
    with_subject,
    without_control_features,
    without_control_samples,
)
from panelwise.readers.layouts.quantities import Kind, are_named_as_cycles
from panelwise.readers.layouts.vendor import CONTROL, Flag, Reading, Vendor, columns_of, reasons
from panelwise.readers.request import Request
from panelwise.readers.shaping import repeats
from panelwise.readers.undetected import as_ct
from panelwise.spelling import option

# These are left out of every table, since they survive in tables whose vendor can no longer be recognised.
_NEVER_MARKERS = (
    Flag("tally of unassigned reads", names.READ_TALLY.pattern),
    Flag("spike-in", names.SPIKE_IN.pattern),
)
_SMALLEST_CT = 5
_LARGEST_CT = 50
_NO_CT = 999  # Fluidigm's number for no amplification
_LARGEST_LOG = 64


def finish(reading: Reading, request: Request, vendor: Vendor) -> Dataset:
    data, options = reading.data, request.options
    data = _without_control_features(replace(data, format=vendor.format or data.format), request)
    if vendor.finish:
        data = vendor.finish(data, request)
    if vendor.control_samples:
        data = without_control_samples(data, _control_samples(data, vendor), options)
    kind = reading.kind or vendor.kind or ("ct" if _holds_named_cycles(data) else None)
    data = _on_scale(data, kind, vendor.name, options)
    id_name = str(data.samples.index.name)
    is_asked = str(options.average_replicates).strip().casefold() == id_name.casefold()
    if vendor.has_replicate_wells and not data.samples.index.is_unique and not is_asked:
        data = repeats.average(data, id_name)
    return with_subject(data, *vendor.subjects) if vendor.subjects else data


def _without_control_features(data: Dataset, request: Request) -> Dataset:
    ids = data.features.index
    kinds = np.full(len(ids), "", dtype=object)
    # One pass over what may be a million ids.
    found = names.matching(names.either(names.READ_TALLY, names.SPIKE_IN), ids.tolist())
    kinds[found] = reasons(_NEVER_MARKERS, ids[found].tolist(), lambda _: ())
    if CONTROL in data.features:
        kinds = np.where(data.features[CONTROL] != "", data.features[CONTROL], kinds)
        data = replace(data, features=data.features.drop(columns=CONTROL))
    # A saved panel needs its markers, whatever they are.
    if request.hints.feature_ids:
        kinds[ids.isin(request.hints.feature_ids)] = ""
    return without_control_features(data, kinds, request.options)


def _control_samples(data: Dataset, vendor: Vendor) -> np.ndarray:
    def cells_of(name: str) -> list[str]:
        found = columns_of(list(data.samples.columns), name)
        return list(map(spell, data.samples.iloc[:, found[0]])) if found else []

    ids = data.samples.index.tolist()
    by_column = reasons((flag for flag in vendor.control_samples if flag.column), ids, cells_of)
    by_id = reasons((flag for flag in vendor.control_samples if not flag.column), ids, cells_of)
    # Where every id has QC in it, that is the study's name.
    return by_column if (by_id != "").all() else np.where(by_column != "", by_column, by_id)


def _holds_named_cycles(data: Dataset) -> bool:
    """The values tell a qPCR's cycles from the measures of a CT scan."""
    if not are_named_as_cycles(data.features.index[:100].tolist()):
        return False
    return not ((data.values < _SMALLEST_CT) | (data.values > _LARGEST_CT)).any()


def _as_cycles(data: Dataset) -> Dataset:
    if (is_code := data.values == _NO_CT).any():
        censored = np.where(is_code, np.int8(ABOVE), data.measurements.sides)
        data = replace(data, values=np.where(is_code, np.nan, data.values), censored=censored)
        data = data.noting(f"Read as not amplified: {is_code.sum():,} values of {_NO_CT}.")
    if (data.values > _LARGEST_CT).sum() > (data.values <= _LARGEST_CT).sum():
        raise InputError(
            f"Its values, up to {np.nanmax(data.values):,.0f}, are too large for Ct values. Name the decimal mark "
            f"with {option('decimal')}, or use {option('scale', 'linear')} if they are amounts."
        )
    return as_ct(data).noting("Read as Ct values, where more cycles mean less.")


def _on_scale(data: Dataset, kind: Kind | None, software: str, options: ReadOptions) -> Dataset:
    """The scale that the vendor writes, unless the values show that someone has transformed them since."""
    if kind is None or not data.values.size:
        return data
    values = data.values[:, :: data.n_features // 1000 + 1]
    if kind == "intensity" or (kind == "log" and (values > _LARGEST_LOG).mean() > 0.5):
        return as_linear(data, software) if options.zeros == "values" else as_intensities(data, software)
    if kind == "log":
        return replace(data, scale="log")
    if kind == "ct":
        return _as_cycles(data) if options.scale in ("auto", "ct") else data
    if (values < 0).mean() > 0.2:
        return data
    if kind == "counts" and not (np.nan_to_num(values) % 1).any():
        return replace(data, scale="counts")
    # Counts with decimals were normalised: to shares, to a common total, or as logs.
    is_known = kind == "linear" or not (values > 1).any()
    return replace(data, scale="linear") if is_known else as_linear(data, software)
