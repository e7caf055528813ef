"""Several omics tables with the same features and different patients, one above the other."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements
from panelwise.errors import InputError, listing
from panelwise.kernels.matched_rows import are_the_same_people
from panelwise.readers.ids import match_ids, refuse_repeats
from panelwise.spelling import option
from panelwise.wording import counted

_SAME_FEATURES = 0.8  # of those that either table has
_SOME_FEATURES = 0.2  # of the narrower table's
_FEW_SAMPLES = 0.2  # of the shorter table's


def are_cohorts(tables: dict[str, Dataset], asked: str, n_sample_tables: int) -> bool:
    """Cohorts share features, and layers share samples. Tables that share both are layers if their values agree."""
    if len(tables) < 2 or asked != "auto":
        return len(tables) > 1 and asked == "cohorts"
    pairs = list(combinations(tables.values(), 2))
    features = [first.features.index.intersection(second.features.index) for first, second in pairs]
    if any(table.format == "array" for table in tables.values()) or any(
        len(shared) < _SOME_FEATURES * min(first.n_features, second.n_features)
        for shared, (first, second) in zip(features, pairs, strict=True)
    ):
        return False
    matches = [match_ids(list(first.samples.index), list(second.samples.index))[0] for first, second in pairs]
    if not any((places >= 0).any() for places in matches):
        return True
    # With one set of outcomes for the shared ids, they can only be the same patients.
    has_own_outcomes = n_sample_tables == len(tables) or all(len(each.samples.columns) for each in tables.values())
    for (first, second), shared, places in zip(pairs, features, matches, strict=True):
        is_few = (places >= 0).sum() <= _FEW_SAMPLES * min(first.n_samples, second.n_samples)
        is_same_assay = len(shared) >= _SAME_FEATURES * len(first.features.index.union(second.features.index))
        if is_few or (is_same_assay and has_own_outcomes and not _values_agree(first, second, shared, places)):
            raise InputError(
                f"{listing(tables)} share features and sample ids, so they could be cohorts or layers. Pass "
                f"{option('join', 'cohorts')} if they hold different patients, or {option('join', 'layers')} if the "
                "same patients were measured in each."
            )
    return False


def _values_agree(first: Dataset, second: Dataset, features: pd.Index, places: np.ndarray) -> bool:
    table = np.vstack([each.values[:, each.features.index.get_indexer(features)] for each in (first, second)])
    rows, origin = np.flatnonzero(places >= 0), np.repeat([0, 1], [first.n_samples, second.n_samples])
    return are_the_same_people(table, rows, first.n_samples + places[rows], origin)


def ids_repeat(tables: dict[str, Dataset]) -> bool:
    ids = [name for table in tables.values() for name in set(table.samples.index)]
    return len(set(ids)) < len(ids)


def stack_cohorts(tables: dict[str, Dataset]) -> Dataset:
    """The features that every cohort has, matched by id. A new sample column names each sample's cohort."""
    first, *others = tables.values()
    features = first.features[np.all([first.features.index.isin(each.features.index) for each in others], axis=0)]
    if not len(features):
        examples = "; ".join(f"{name} has {listing(table.features.index, 2)}" for name, table in tables.items())
        raise InputError(f"No feature id is in every cohort: {examples}. Give the features the same ids.")
    samples = _samples(tables)
    taken = {str(name).casefold() for name in samples}
    column = next(name for name in ("cohort", "cohort file", "cohort of the file") if name not in taken)
    samples[column] = np.repeat(list(tables), [table.n_samples for table in tables.values()]).astype(object)

    notes = [note for note in first.notes if all(note in each.notes for each in others)]
    notes += [f"{name}: {note}" for name, table in tables.items() for note in table.notes if note not in notes]
    notes.append(f"The {len(tables)} tables are cohorts, which the column {column!r} names.")
    if lost := sorted({name for table in tables.values() for name in table.features.index} - set(features.index)):
        notes.append(f"Left out {counted(len(lost), 'feature')} that some cohort lacks: {listing(lost, 3)}.")
    parts = [table.measurements[:, table.features.index.get_indexer(features.index)].T for table in tables.values()]
    stacked = first.holding(
        Measurements.side_by_side(parts).T,
        samples=samples,
        features=features,
        format="+".join(dict.fromkeys(table.format for table in tables.values())),
        subject=next((table.subject for table in tables.values() if table.subject), None),
        cohort=column,
        notes=tuple(notes),
        sources=tuple(source for table in tables.values() for source in table.sources),
    )
    # What only some files state would be wrong for the others, so it is left to each cohort's values.
    differing = [name for name in ("scale", "assay") if len({getattr(each, name) for each in tables.values()}) > 1]
    return replace(stacked, **dict.fromkeys(differing))  # type: ignore[arg-type]


def _samples(tables: dict[str, Dataset]) -> pd.DataFrame:
    """Columns are matched whatever their case. Where cohorts use the same ids, each id gets its cohort's name."""
    spellings: dict[str, str] = {}
    parts, needs_prefix = [], ids_repeat(tables)
    for name, table in tables.items():
        refuse_repeats(table.samples.index, f"Correct it in {name}.")
        earlier = spellings.copy()
        spellings = {str(column).casefold(): column for column in table.samples} | earlier
        part = table.samples.rename(columns={each: earlier.get(str(each).casefold(), each) for each in table.samples})
        parts.append(part.set_axis(f"{name}:" + part.index) if needs_prefix else part)
    samples = pd.concat(parts)
    return samples.set_axis(pd.Index(samples.index, dtype=object, name=parts[0].index.name))
