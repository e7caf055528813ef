"""A long table, with a row for each sample and feature."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from panelwise.dataset import Measurements
from panelwise.dataset.measurements import NO_AMPLIFICATION
from panelwise.errors import InputError, listing
from panelwise.readers import limits, names
from panelwise.readers.assemble import assemble, left_out_note, sample_frame
from panelwise.readers.feature_rows import feature_details, run_names
from panelwise.readers.grids.table import Table, find_column, typed
from panelwise.readers.ids import are_listed
from panelwise.readers.inapplicable import no_effect
from panelwise.readers.layouts.quantities import (
    Quantity,
    is_measure,
    is_qualifier,
    named_quantity,
    quantity_note,
    unclear_quantity,
)
from panelwise.readers.layouts.vendor import (
    Reading,
    Vendor,
    columns_of,
    described_features,
    first_filled,
    flagged_rows,
)
from panelwise.readers.request import Request
from panelwise.spelling import option
from panelwise.wording import counted

MOST_COLUMNS = 80
NAMES_A_FEATURE = names.either(
    names.FEATURE_ID,
    re.compile(r"(?:target|molecule|detector|test|parameter|component|antigen|cytokine|species)(?:[\W_]?(?:name|id))?"),
)
_NAMES_A_SAMPLE = names.either(
    names.SAMPLE_ID, names.PATIENT_ID, re.compile(r"id|record[\W_]?id|replicate[\W_]?name|(?:raw|data)[\W_]?file.*")
)
# Skyline calls each run a replicate.
_SKYLINE_SAMPLE = re.compile("replicate", re.IGNORECASE)
_PART_OF_A_FEATURE = names.either(
    NAMES_A_FEATURE, re.compile(r".*(?:peptide|sequence|charge|fragment|precursor|adduct|transition|isotope|panel).*")
)
_WELL_COLUMN = re.compile(
    r".*(?:well|pos|repl?(?:icate)?(?![a-z])|plate|batch|run|order|injection|flag|omit|amp).*", re.I
)
_NUMBERED = re.compile(r"[\W_]*\d$")
_REPLICATED = re.compile(r"c[tq](?:[\W_]*rep\w*)?|rep(?:licate)?", re.IGNORECASE)
_FEWEST_UNNAMED_FEATURES = 10
_MOST_QUANTITIES = 20
_MOST_VISITS = 50


@dataclass(frozen=True)
class Keys:
    """The columns that name each row's sample and feature."""

    sample: int
    feature: int


def find_keys(table: Table, request: Request) -> Keys | None:
    """The columns of samples and of features, if this is a long table from an unknown program."""
    header = table.header
    if len(header) > MOST_COLUMNS or _has_a_row_for_each_sample(table):
        return None
    named = names.matching(names.either(_NAMES_A_SAMPLE, NAMES_A_FEATURE), header)
    if asked := [j for j, name in enumerate(header) if _is_id_column(name, request)]:
        named = sorted({*named, *asked})
    elif not names.matching(_NAMES_A_SAMPLE, header):
        named += [j for j in names.matching(_SKYLINE_SAMPLE, header) if table.is_text[j]]
    text = [j for j in np.flatnonzero(table.is_text).tolist() if not names.VISIT.fullmatch(header[j])]
    candidates = [j for j in sorted({*named, *text}) if j in named or not names.CLINICAL.fullmatch(header[j])]
    values = [j for j in _numeric_columns(table, candidates) if not names.CLINICAL.fullmatch(header[j])]
    has_named_value = any(is_measure(header[j]) for j in values)
    if not 0 < len(values) <= _MOST_QUANTITIES or len(candidates) < 2:
        return None
    codes = {column: pd.factorize(table.text(column))[0] for column in candidates[:12]}
    crossed = {pair: n for pair in combinations(codes, 2) if (n := _n_combinations(codes[pair[0]], codes[pair[1]]))}
    ranked = []
    for (one, other), n_pairs in crossed.items():
        for sample, feature in ((one, other), (other, one)):
            for_sample = _evidence_for_samples(table, sample, request)
            # A wide table can also have a row for each patient and stimulus, so one sign is not enough.
            is_named = bool(NAMES_A_FEATURE.fullmatch(header[feature])) and for_sample > 0
            has_many = codes[feature].max() + 1 >= _FEWEST_UNNAMED_FEATURES
            signs = [is_named, has_named_value, len(values) == 1, has_many and (is_named or len(values) == 1)]
            if request.options.orientation != "auto":
                is_long = is_named and has_named_value
            else:
                is_long = sum(signs) > 1 or (is_named and _holds_only_features(table, feature))
            if is_long:
                evidence = for_sample - _evidence_for_samples(table, feature, request)
                ranked.append(((evidence > 0, n_pairs, evidence), Keys(sample, feature)))
    if not ranked:
        return None
    (is_clear, _, _), keys = max(ranked, key=lambda each: each[0])
    if not is_clear:
        raise InputError(
            f"It has a row for each {header[keys.sample]!r} and {header[keys.feature]!r}. Say which of them holds the "
            f"samples with {option('id_column')}."
        )
    return keys


def _holds_only_features(table: Table, column: int) -> bool:
    """A column called "protein" does, while "target" and "species" may hold classes."""
    return bool(table.is_text[column] and names.FEATURE_ID.fullmatch(table.header[column]))


def _has_a_row_for_each_sample(table: Table) -> bool:
    ids = (table.text(column) for column in names.matching(names.SAMPLE_ID, table.header))
    return any(len(set(cells)) > 0.8 * len(cells) for cells in ids)


def _numeric_columns(table: Table, others: list[int]) -> list[int]:
    numeric = (j for j in np.flatnonzero(~table.is_text).tolist() if j not in others)
    return [j for j in numeric if table.header[j] and not names.is_id(table.header[j])]


def _n_combinations(one: np.ndarray, other: np.ndarray) -> int:
    """The number of distinct pairs in two columns, or 0 if they do not combine as samples and features do."""
    n_one, n_other = one.max() + 1, other.max() + 1
    n_pairs = len(pd.unique(one * n_other + other))
    is_crossed = n_pairs >= max(1.5 * max(n_one, n_other), 0.05 * n_one * n_other)
    return n_pairs if is_crossed and n_pairs >= len(one) / 12 else 0


def _is_id_column(name: str, request: Request) -> bool:
    return name.casefold() == str(request.options.id_column).strip().casefold() and bool(request.options.id_column)


def _evidence_for_samples(table: Table, column: int, request: Request) -> int:
    """The weight of the evidence that a column holds samples, or, if negative, features."""
    name, hints = table.header[column], request.hints
    levels = list(pd.unique(table.text(column))[:200])
    return (
        16 * _is_id_column(name, request)
        + 8 * (int(are_listed(levels, hints.sample_ids).mean() > 0.5) - bool(hints.feature_ids.intersection(levels)))
        + 4 * bool(names.SAMPLE_ID.fullmatch(name))
        + 2 * (bool(_NAMES_A_SAMPLE.fullmatch(name)) - bool(NAMES_A_FEATURE.fullmatch(name)))
        + (names.mostly(names.LIKE_A_SAMPLE, levels) or bool(_SKYLINE_SAMPLE.fullmatch(name)))
        - names.mostly(names.LIKE_A_FEATURE, levels)
    )


def value_columns(header: list[str], vendor: Vendor) -> dict[int, Quantity]:
    """The columns of those of the vendor's quantities that the file has, best first."""
    return {column: quantity for quantity in vendor.quantities for column in columns_of(header, quantity.template)}


def read(table: Table, request: Request, vendor: Vendor, keys: Keys | None = None) -> Reading:
    """Pivot the table. The keys are the vendor's, unless they are given."""
    if request.options.orientation != "auto":
        raise no_effect("orientation", "this is a long table, with a row for each sample and feature")
    values, quantity, note = _value_columns(table, request, vendor, keys)
    sample_columns, samples = _sample_ids(table, request, vendor, keys)
    feature_columns, features = _feature_ids(table, vendor, quantity, keys)
    rows, samples, notes = _study_rows(table, request, vendor, samples, features)
    if len(rows) < len(table):
        table, samples, features = table.take_rows(rows), samples[rows], features[rows]
    others = [j for j in range(len(table.header)) if j not in (*values, *sample_columns, *feature_columns)]
    others = [j for j in others if table.header[j] and (keys or j not in value_columns(table.header, vendor))]
    measured, read_notes = table.measurements(values, samples)
    measured = _mean_of_columns(measured)
    if vendor.undetected_if_blank:
        measured = Measurements(measured.values, np.where(np.isnan(measured.values), NO_AMPLIFICATION, 0).astype("i1"))
    id_name = table.header[sample_columns[0]] if len(sample_columns) == 1 else ""
    rows_of = _Rows(samples, features).with_one_spelling()
    if rows_of.has_repeats and not rows_of.repeats_agree(measured):
        rows_of, splitting = _split_repeats(table, rows_of, others)
        if splitting:
            notes.append(f"Each combination of {id_name!r} and {listing(splitting)} is one sample.")
            others, id_name = [*sample_columns, *others], ""
    sample_of = rows_of.sample_codes(keep_repeats=rows_of.has_repeats and not rows_of.repeats_agree(measured))
    feature_of = rows_of.feature_of
    first_of_sample, first_of_feature = (np.unique(codes, return_index=True)[1] for codes in (sample_of, feature_of))
    shape = (len(first_of_sample), len(first_of_feature))
    limits.check_shape(*shape)
    notes += [f"A long table: the features are {listing(table.header[j] for j in feature_columns)}.", note, *read_notes]
    if not rows_of.has_repeats and (n_absent := shape[0] * shape[1] - len(table)):
        notes.append(f"Read as missing: {n_absent:,} pairs of sample and feature that have no row.")
    annotations = _sample_annotations(table, others, first_of_sample, sample_of, first_of_feature[feature_of])
    frame = sample_frame(run_names(list(rows_of.samples[first_of_sample])), annotations, id_name)
    ids, one_each = rows_of.features[first_of_feature], table.take_rows(first_of_feature)
    of_features = [j for j in others if table.is_text[j] and _is_constant(table, j, first_of_feature[feature_of])]
    of_features += [j for j in feature_columns if names.GENE.fullmatch(table.header[j])]
    details = feature_details(one_each, of_features) | dict(described_features(one_each, vendor, ids))
    # Where a pair has several rows, the last one wins, so rows without a value go first.
    order = np.argsort(~np.isnan(measured.values.ravel()), kind="stable")
    placed = measured[order].placed(sample_of[order], feature_of[order], shape)
    data = assemble(placed, frame, ids, details, format=request.grid.kind, notes=notes)
    subject = table.header[sample_columns[0]]
    return Reading(replace(data, subject=subject if subject in frame and names.is_id(subject) else None), quantity.kind)


def _value_columns(
    table: Table, request: Request, vendor: Vendor, keys: Keys | None
) -> tuple[list[int], Quantity, str]:
    """One column, or one for each replicate; their quantity; and a note."""
    header = table.header
    known = value_columns(header, vendor)
    if keys:
        numeric = _numeric_columns(table, [keys.sample, keys.feature])
        # An age is the same in all rows of a sample, and a mass in all rows of a feature.
        firsts = [_first_rows(table.text(column)) for column in (keys.sample, keys.feature)]
        varying = [j for j in numeric if not any(_is_constant(table, j, first) for first in firsts)]
        known = {j: Quantity.called(header[j]) for j in varying or numeric}
    if not known:
        wanted = listing(quantity.name for quantity in vendor.quantities)
        raise InputError(f"It has no column of quantities. Export it from {vendor.name} again with one of {wanted}.")
    columns = list(known)
    offered = [header[j] for j in columns]
    if request.options.quantity:
        chosen = columns[named_quantity(request.options.quantity, offered)]
    elif keys and (replicates := _replicate_columns(header, columns)):
        note = f"The values are the means of {listing(header[j] for j in replicates)}; {option('quantity')} names one."
        return replicates, Quantity.called(_NUMBERED.sub("", header[replicates[0]])), note
    elif not keys:
        chosen = next((j for j in columns if not np.isnan(table.numbers[:, j]).all()), columns[0])
    else:
        likely = [j for j in columns if is_measure(header[j])]
        likely = likely or [
            j for j in columns if not is_qualifier(header[j]) and not names.CLINICAL.fullmatch(header[j])
        ]
        if len(likely or columns) > 1:
            is_weak = not any(map(is_measure, offered))
            raise unclear_quantity(
                offered, f", or use {option('orientation', 'rows')} if they are the features" * is_weak
            )
        chosen = (likely or columns)[0]
    return [chosen], known[chosen], quantity_note(header[chosen], offered)


def _replicate_columns(header: list[str], columns: list[int]) -> list[int]:
    """Columns such as Ct1, Ct2 and Ct3, or Rep 1 and Rep 2."""
    stems = {column: _NUMBERED.sub("", header[column]) for column in columns if _NUMBERED.search(header[column])}
    found = [column for column, stem in stems.items() if _REPLICATED.fullmatch(stem)]
    return found if len(found) > 1 and len({stems[column] for column in found}) == 1 else []


def _mean_of_columns(measured: Measurements) -> Measurements:
    """The mean is beyond a limit only if no replicate was measured."""
    if measured.values.shape[1] == 1:
        return measured
    means = pd.DataFrame(measured.values).mean(axis=1).to_numpy()[:, None]
    if measured.censored is None:
        return Measurements(means)
    was_measured = (~np.isnan(measured.values) & (measured.censored == 0)).any(axis=1, keepdims=True)
    sides = np.take_along_axis(measured.censored, np.abs(measured.censored).argmax(axis=1, keepdims=True), axis=1)
    return Measurements(means, sides * ~was_measured)


def _sample_ids(table: Table, request: Request, vendor: Vendor, keys: Keys | None) -> tuple[list[int], np.ndarray]:
    if request.options.id_column:
        column = find_column(table.header, request.options.id_column, "id_column")
    elif keys:
        column = keys.sample
    elif described := first_filled(table, vendor.sample_ids):
        return described
    else:
        raise InputError(
            f"No sample has a name. Name them in {vendor.name}, or give their column with {option('id_column')}."
        )
    return [column], table.text(column)


def _feature_ids(table: Table, vendor: Vendor, quantity: Quantity, keys: Keys | None) -> tuple[list[int], np.ndarray]:
    if keys:
        return [keys.feature], table.text(keys.feature)
    wanted = quantity.feature_ids or vendor.feature_ids
    if described := first_filled(table, wanted):
        return described
    raise InputError(f"No feature has a name. Export it from {vendor.name} again with {wanted[0]!r}.")


def _study_rows(
    table: Table, request: Request, vendor: Vendor, samples: np.ndarray, features: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The rows to read, each row's sample, and notes on the other rows."""
    kinds, notes = flagged_rows(table, vendor.control_rows, samples), []
    is_control = kinds != ""
    if request.options.keep_controls:
        samples = np.where(samples == "", kinds, samples)
        is_control[:] = False
    elif is_control.any():
        notes.append(left_out_note("row", kinds))
    is_unnamed = ((samples == "") | (features == "")) & ~is_control
    if is_unnamed.any():
        notes.append(f"Left out {counted(is_unnamed.sum(), 'row')} without the name of a sample or of a feature.")
    if (is_control | is_unnamed).all():
        raise InputError(f"It has no study samples, only controls. {option('keep_controls', True)} reads those.")
    return np.flatnonzero(~is_control & ~is_unnamed), samples, notes


class _Rows:
    """The sample and the feature of each row."""

    def __init__(self, samples: np.ndarray, features: np.ndarray) -> None:
        self.samples = samples
        self.features = features
        self.sample_of, sample_levels = pd.factorize(samples)
        self.feature_of, self.feature_levels = pd.factorize(features)
        self.pair_of, pairs = pd.factorize(self.sample_of * len(self.feature_levels) + self.feature_of)
        self.n_pairs = len(pairs)
        self.has_repeats = self.n_pairs < len(samples)
        self.filled_share = self.n_pairs / (len(sample_levels) * len(self.feature_levels))

    def with_one_spelling(self) -> _Rows:
        """Names are typed plate by plate. Gapdh and GAPDH are one feature, unless a sample has both."""
        spellings = pd.Series(self.feature_levels, dtype=object)
        keys = spellings.str.normalize("NFKC").str.casefold().str.rstrip(".")
        if keys.is_unique:
            return self
        by_use = spellings.iloc[np.argsort(-np.bincount(self.feature_of), kind="stable")]
        usual = by_use.groupby(keys).transform("first").sort_index().to_numpy(dtype=object)
        merged = _Rows(self.samples, usual[self.feature_of])
        return merged if merged.n_pairs == self.n_pairs else self

    def repeats_agree(self, measured: Measurements) -> bool:
        """Whether repeated rows hold the same value, as a protein's quantity is repeated for each peptide."""
        values = measured.values.ravel()
        groups = pd.Series(values).groupby(self.pair_of)
        n_values, n_rows = groups.count(), groups.size()
        # A few gaps are allowed. If most pairs have just one value, the rows may be visits instead.
        n_partial = ((n_values > 0) & (n_values < n_rows)).sum()
        return bool(not (groups.max() > groups.min()).any() and n_partial <= (n_values > 1).sum())

    def sample_codes(self, keep_repeats: bool) -> np.ndarray:
        """A sample that was measured twice stays two samples, which are then refused or averaged."""
        if not keep_repeats:
            return self.sample_of
        repeat = pd.Series(self.pair_of).groupby(self.pair_of).cumcount().to_numpy()
        return pd.factorize(self.sample_of * (repeat.max() + 1) + repeat)[0]


def _split_repeats(table: Table, rows: _Rows, columns: list[int]) -> tuple[_Rows, list[str]]:
    """Where pairs repeat, add the columns that say why: a peptide's charge, or a patient's visit."""
    splitting = []
    for column in columns:
        name = table.header[column]
        is_of_feature = _PART_OF_A_FEATURE.fullmatch(name)
        if not rows.has_repeats or (_WELL_COLUMN.fullmatch(name) and not is_of_feature):
            continue
        cells = table.text(column)
        if is_of_feature:
            finer = _Rows(rows.samples, rows.features + " " + cells)
        elif len(set(cells)) <= _MOST_VISITS:
            finer = _Rows(rows.samples + " " + cells, rows.features)
        else:
            continue
        # A visit has rows for nearly all features. A flag's levels do not, so a flag cannot split a sample.
        if finer.n_pairs > rows.n_pairs and finer.filled_share >= 0.9 * rows.filled_share:
            splitting += [] if is_of_feature else [name]
            rows = finer
    return rows, splitting


def _first_rows(levels: np.ndarray) -> np.ndarray:
    """For each row, the first that has its level."""
    codes = pd.factorize(levels)[0]
    return np.unique(codes, return_index=True)[1][codes]


def _is_constant(table: Table, column: int, first_rows: np.ndarray) -> bool:
    if column in table.verbatim or table.is_text[column]:
        cells = table.text(column)
        differs = cells != cells[first_rows]
        # "Case" in one row and "case" in the next are one level.
        pairs = zip(cells[differs], cells[first_rows][differs], strict=True)
        return all(one.casefold() == other.casefold() for one, other in pairs)
    numbers = table.numbers[:, column]
    return np.array_equal(numbers, numbers[first_rows], equal_nan=True)


def _sample_annotations(
    table: Table, columns: list[int], first_of_sample: np.ndarray, sample_of: np.ndarray, first_by_feature: np.ndarray
) -> list[tuple[str, object]]:
    """The columns that are the same in all rows of a sample. A sample that spans plates has them all."""
    one_each = table.take_rows(first_of_sample)
    annotations: list[tuple[str, object]] = []
    for column in columns:
        name = table.header[column]
        if _is_constant(table, column, first_by_feature) and not names.CLINICAL.fullmatch(name):
            continue
        if _is_constant(table, column, first_of_sample[sample_of]):
            annotations.append((name, one_each.annotation(column)))
        elif re.match("plate|batch", name, re.IGNORECASE):
            plates = pd.Series(table.text(column)).groupby(sample_of).unique()
            annotations.append((name, typed(" + ".join(sorted(filter(None, each))) for each in plates)))
    return annotations
