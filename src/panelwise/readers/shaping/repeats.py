"""`average_replicates` and `change`: one row from several samples."""

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements, as_levels
from panelwise.errors import InputError, listing
from panelwise.readers.shaping.where import is_level, split_condition, split_levels
from panelwise.spelling import option
from panelwise.wording import counted


def average(data: Dataset, name: str) -> Dataset:
    """The mean of the observed values of samples that share a level. A sample without one stays alone."""
    column = data.column(name)
    levels = as_levels(column)[0].to_numpy()
    codes, ids = pd.factorize(np.where(pd.isna(levels), data.samples.index, levels))
    if len(ids) == data.n_samples:
        raise InputError(f"No two samples share a value of {column.name!r}, so there are no replicates to average.")
    averaged = _averaged(data.measurements, codes)
    annotations = data.samples.drop(columns=column.name, errors="ignore").reset_index(drop=True)
    samples, differing = pd.DataFrame(index=range(len(ids))), []
    for label, cells in annotations.items():
        text = as_levels(cells)[0]
        agrees = text.groupby(codes).nunique() <= 1
        samples[label] = cells.where(text.notna()).groupby(codes).first().where(agrees)
        differing += [] if agrees.all() else [label]
    notes = [f"Averaged {data.n_samples:,} samples into {len(ids):,}, by {column.name!r}."]
    if differing:
        notes.append(f"Set to missing where replicates disagree: {listing(differing, 8)}.")
    samples = samples.dropna(axis=1, how="all").set_axis(pd.Index(ids, dtype=object, name=column.name))
    subject = data.subject if data.subject in samples.columns else None
    return data.holding(averaged, samples=samples, subject=subject).noting(*notes)


def _averaged(measured: Measurements, codes: np.ndarray) -> Measurements:
    """The mean is beyond a limit only if no replicate was measured."""
    values = pd.DataFrame(measured.values).groupby(codes).mean().to_numpy()
    if measured.censored is None:
        return Measurements(values)
    was_measured = pd.DataFrame(~np.isnan(measured.values) & (measured.censored == 0)).groupby(codes).any().to_numpy()
    sides = np.sign(pd.DataFrame(measured.censored).groupby(codes).sum().to_numpy())
    return Measurements(values, (sides * ~was_measured).astype(np.int8))


def change(data: Dataset, rule: str, pair_by: str | None) -> Dataset:
    """One row a patient: the later sample less the earlier, as a log2 ratio if the values are not logs."""
    name, _, listed = split_condition(data, rule, "change", "COL=BEFORE,AFTER")
    visits = data.column(name)
    if len(moments := split_levels(visits, listed)) != 2 or moments[0].casefold() == moments[1].casefold():
        raise InputError(f"{option('change')} takes two levels, as COL=BEFORE,AFTER, not {rule!r}.")
    if not (patient_column := pair_by or data.subject):
        raise InputError(
            f"{option('change')} needs the column that names the patient. Give it with {option('pair_by')}."
        )
    patients = as_levels(data.column(patient_column))[0]
    before, after = (_row_of_each(patients, is_level(visits, moment), moment) for moment in moments)
    paired = before.index.intersection(after.index, sort=False)
    if paired.empty:
        raise InputError(f"No {patients.name!r} has both a {moments[0]!r} and a {moments[1]!r} sample.")
    earlier, later = (data.take_samples(rows[paired].to_numpy()) for rows in (before, after))
    is_raw = np.isin(_scales(data), ["linear", "counts"])
    with np.errstate(invalid="ignore"):  # undetected at both visits, so the change is unknown
        changes = Measurements.of(_logged(later) - _logged(earlier))
    how = "log2 ratios" if is_raw.all() else "differences" if not is_raw.any() else "log2 ratios and differences"
    notes = [
        f"The features are the changes from {moments[0]!r} to {moments[1]!r} in {len(paired):,} patients, as {how}."
    ]
    if (_scales(data) == "").any():
        notes.append(f"If the values are not logs, {option('scale', 'linear')} gives log2 ratios, not differences.")
    if len(unpaired := before.index.symmetric_difference(after.index)):
        notes.append(
            f"Left out {counted(len(unpaired), 'patient')} with only one of the two samples: {listing(unpaired, 3)}."
        )
    samples = _paired_annotations(earlier.samples, later.samples, moments)
    samples = samples.drop(columns=patients.name, errors="ignore").set_axis(paired.rename(patients.name))
    features = data.features.assign(scale="log") if "scale" in data.features else data.features
    subject = data.subject if data.subject in samples.columns else None
    return data.holding(changes, samples=samples, features=features, scale="log", subject=subject).noting(*notes)


def _row_of_each(patients: pd.Series, is_moment: np.ndarray, moment: str) -> pd.Series:
    rows = np.flatnonzero(is_moment & patients.notna().to_numpy())
    index = pd.Index(patients.to_numpy()[rows], dtype=object)
    if not index.is_unique:
        raise InputError(
            f"{listing(index[index.duplicated()].unique(), 3)} has more than one {moment!r} sample. Choose one with "
            f"{option('where')}, or use {option('average_replicates')}."
        )
    return pd.Series(rows, index)


def _scales(data: Dataset) -> np.ndarray:
    scales = data.features["scale"] if "scale" in data.features else [data.scale] * data.n_features
    return np.array([scale if isinstance(scale, str) else "" for scale in scales])


def _logged(data: Dataset) -> np.ndarray:
    values, scales = data.measurements.with_infinities().copy(), _scales(data)
    layers = data.features["layer"].to_numpy() if "layer" in data.features else np.zeros(data.n_features)
    for layer in set(layers[scales == "counts"]):
        # Per million, since depth differs between the two samples and cannot be corrected afterwards.
        counts = values[:, layers == layer]
        values[:, layers == layer] = 1e6 * counts / np.maximum(np.nansum(counts, axis=1, keepdims=True), 1) + 1
    is_raw = np.isin(scales, ["linear", "counts"])
    with np.errstate(divide="ignore"):  # an amount of zero was not detected
        values[:, is_raw] = np.log2(np.maximum(values[:, is_raw], 0))
    return values


def _paired_annotations(earlier: pd.DataFrame, later: pd.DataFrame, moments: list[str]) -> pd.DataFrame:
    """One column where the two samples agree, and one for each where they do not."""
    columns = {}
    for name in earlier:
        first, second = (frame[name].reset_index(drop=True) for frame in (earlier, later))
        one, other = as_levels(pd.concat([first, second]))[0].to_numpy().reshape(2, -1)
        if (pd.isna(one) | pd.isna(other) | (one == other)).all():
            columns[name] = np.where(pd.isna(one), second, first)
        else:
            columns |= {f"{name} ({moments[0]})": first.to_numpy(), f"{name} ({moments[1]})": second.to_numpy()}
    return pd.DataFrame(columns, index=range(len(earlier)))
