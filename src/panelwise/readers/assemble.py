"""The last steps that every format shares: ids, annotations and controls."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements, Scale, as_levels, spell
from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.readers import names
from panelwise.readers.grids.table import find_column
from panelwise.spelling import option
from panelwise.wording import counted

Texts = Sequence[str] | np.ndarray
_DATE = re.compile(
    r"\d{1,2}[-. ]+(?:mar|mrz|sep|sept|oct|okt|dec|dez|feb|apr|nov)|(?:mar|mrz|sep|oct|okt|dec|dez)-\d\d"
    r"|\d{4}-\d\d-\d\d(?: 00:00:00)?|\d{1,2}/\d{1,2}/\d{4}",
    re.IGNORECASE,
)
_FEWEST_SUBJECTS = 5
_POOL = re.compile(r"qc|quality|pool|sample.?control", re.IGNORECASE)
_LARGEST_LOG = 64


def sample_frame(ids: Texts, columns: Iterable[tuple[str, object]] = (), id_name: str = "") -> pd.DataFrame:
    """Annotations by sample id. The ids may still repeat: replicates are averaged later."""
    pairs = list(columns)
    labels = names.made_unique([name for name, _ in pairs])
    frame = pd.DataFrame(dict(zip(labels, (cells for _, cells in pairs), strict=True)), index=range(len(ids)))
    return frame.set_axis(pd.Index(ids, dtype=object, name=id_name or "sample_id"))


def assemble(
    measured: Measurements,
    samples: pd.DataFrame,
    feature_ids: Texts,
    details: Mapping[str, Texts] | None = None,
    *,
    format: str,
    scale: Scale | None = None,
    notes: Iterable[str] = (),
) -> Dataset:
    """A Dataset whose feature ids are unique. `details` may hold gene, name and uniprot."""
    notes = list(notes)
    ids = [feature or "unnamed" for feature in feature_ids]
    features = pd.DataFrame(dict(details or {}), index=range(len(ids)), dtype=object).fillna("")
    index = pd.Index(ids, dtype=object, name="feature")
    if not index.is_unique:
        repeated = [feature for feature, count in Counter(ids).items() if count > 1]
        notes.append(f"Features that share a name are all kept, told apart by (2), (3)...: {listing(repeated)}.")
        if "gene" not in features:
            # If the target is this gene, all features of that name can then be kept out of the predictors.
            features["gene"] = np.where(index.duplicated(keep=False) & ~index.str.contains(r"[|;,/\s]"), ids, "")
        index = pd.Index(names.made_unique(ids), dtype=object, name="feature")
    if dates := list(filter(_DATE.fullmatch, ids)):
        notes.append(f"Kept, though they look like gene names that Excel turned into dates: {listing(dates)}.")
    features = features.set_axis(index)
    return Dataset(measured.values, samples, features, format, scale, notes=tuple(notes), censored=measured.censored)


def with_ids_from(data: Dataset, name: str) -> Dataset:
    """Take the samples' ids from the column that `id_column` names."""
    table = data.samples.reset_index(allow_duplicates=True)
    if not (place := find_column(list(table.columns), name, "id_column")):
        return data
    ids = pd.Index(map(spell, table.iloc[:, place]), dtype=object, name=table.columns[place])
    others = table if ids.name == data.subject else table.drop(columns=ids.name)
    return replace(data, samples=others.set_axis(ids))


def without_control_samples(data: Dataset, kinds: Texts, options: ReadOptions) -> Dataset:
    """Leave out the control samples. `kinds` has each sample's kind of control, or "" for a study sample."""
    is_control = np.asarray(kinds, dtype=object) != ""
    if not is_control.any():
        return data
    if options.keep_controls:
        # The same control is run on every plate, under one id.
        ids = np.where(is_control, names.made_unique(list(data.samples.index)), data.samples.index)
        return replace(data, samples=data.samples.set_axis(pd.Index(ids, dtype=object, name=data.samples.index.name)))
    if is_control.all():
        raise InputError(
            f"It has no study samples, only controls ({_tally(kinds)}). {option('keep_controls', True)} reads those."
        )
    return _with_qc_samples(data, kinds).take_samples(~is_control).noting(left_out_note("control sample", kinds))


def _with_qc_samples(data: Dataset, kinds: Texts) -> Dataset:
    """Keep the values of the controls that are repeats of one pool, which show the assay's precision."""
    rows = [row for row, kind in enumerate(kinds) if _POOL.search(kind)]
    if not rows or not data.features.index.is_unique:
        return data
    index = np.asarray(kinds, dtype=object)[rows]
    return replace(data, qc_samples=pd.DataFrame(data.values[rows], index, data.features.index))


def without_control_features(data: Dataset, kinds: Texts, options: ReadOptions) -> Dataset:
    """Leave out the control features. `kinds` has the reason for each, or "" for a feature that stays."""
    is_control = np.asarray(kinds, dtype=object) != ""
    if options.keep_controls or not is_control.any():
        return data
    if is_control.all():
        raise InputError(
            f"All its features are controls ({_tally(kinds)}). {option('keep_controls', True)} reads those."
        )
    return data.take_features(~is_control).noting(left_out_note("feature", kinds))


def control_probes(data: Dataset) -> np.ndarray:
    return np.where(data.features.index.str.startswith("AFFX"), "Affymetrix control probe", "")


def with_subject(data: Dataset, *candidates: str) -> Dataset:
    """Mark the column that the format keeps for the patient. A sample without one is a patient of its own."""
    wanted = {name.casefold() for name in candidates}
    for name in data.samples.columns:
        if name.casefold() in wanted:
            subjects, _ = as_levels(data.samples[name])
            # Submitters also use such a column for a group, such as "patient" and "control".
            if subjects.nunique() >= min(_FEWEST_SUBJECTS, max(subjects.count() / 2, 1)):
                filled = np.where(subjects.isna(), data.samples.index, subjects)
                return replace(data, samples=data.samples.assign(**{name: filled}), subject=name)
    return data


def as_linear(data: Dataset, software: str) -> Dataset:
    """For a format whose values are large and linear, unless someone has edited the file."""
    if (data.values > _LARGEST_LOG).any():
        return replace(data, scale="linear")
    return data.noting(
        f"The values are smaller than {software} writes them. If they are logs, pass {option('scale', 'log')}."
    )


def as_intensities(data: Dataset, software: str) -> Dataset:
    """A mass spectrometer's values, where zero means not quantified."""
    data = as_linear(data, software)
    is_zero = data.values == 0
    if not is_zero.any():
        return data
    note = f"Read as missing: {counted(is_zero.sum(), 'zero')}, which {software} writes for 'not quantified'."
    return replace(data, values=np.where(is_zero, np.nan, data.values)).noting(note)


def left_out_note(noun: str, kinds: Texts) -> str:
    how_many = counted(sum(map(bool, kinds)), noun)
    return f"Left out {how_many} ({_tally(kinds)}); {option('keep_controls', True)} keeps them."


def _tally(kinds: Texts) -> str:
    return ", ".join(f"{kind} {count:,}" for kind, count in Counter(filter(None, kinds)).most_common())
