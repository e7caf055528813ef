"""Reading the tables of sample annotations, and joining them to the data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, spell
from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.readers import names
from panelwise.readers.assemble import with_subject
from panelwise.readers.clinical import visits
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import find_header
from panelwise.readers.grids.table import find_column, typed
from panelwise.readers.ids import match_embedded_ids, match_ids, match_notes, refuse_repeats
from panelwise.spelling import option

# A TCGA sample's barcode starts with its patient's, which is all that TCGA's clinical tables have.
_TCGA_PATIENT = re.compile(r"TCGA[-.]\w\w[-.]\w{4}(?=[-.])")


@dataclass(frozen=True)
class SampleTable:
    """Annotations as text, before it is known which column holds the ids."""

    name: str
    columns: dict[str, list[str]]
    decimal: str = "."
    by_position: bool = False
    subject: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @classmethod
    def of_grid(cls, name: str, grid: Grid) -> SampleTable:
        header = find_header(grid)
        table = grid.table(header.names, header.row + 1, verbatim=range(len(header.names)))
        labels = names.made_unique([label or f"column {place + 1}" for place, label in enumerate(header.names)])
        columns = {
            label: list(table.text(j)) for j, label in enumerate(labels) if header.names[j] or any(table.text(j))
        }
        return cls(
            name,
            columns or {"column 1": []},
            table.decimal,
            subject="PATIENT_ID" if header.is_cbioportal_clinical else None,
        )


@dataclass(frozen=True)
class _Link:
    """One way to join a table: its column against the data's ids, or against a sample column."""

    table: SampleTable
    column: str
    keys: list[str]
    places: np.ndarray
    respelled: list[tuple[str, str]]
    is_by_visit: bool = False

    @property
    def used_ids(self) -> list[str]:
        """The id of each of the table's rows that a sample could be joined to."""
        offered = self.table.columns[self.column]
        used = {offered[place] for place in self.places if place >= 0}
        return [sample for sample in offered if sample in used]

    @property
    def strength(self) -> tuple[bool, int, bool]:
        # Small whole numbers match by chance: a column of ages holds some of the ids 1 to 100.
        n_matched = len(set(self.places[self.places >= 0]))
        is_named = names.is_id(self.column)
        is_numbers = all(self.table.columns[self.column][place].isdigit() for place in self.places if place >= 0)
        return is_named or not is_numbers, n_matched, bool(names.SAMPLE_ID.fullmatch(self.column))


def columns_of(records: list[list[tuple[str, str]]]) -> dict[str, list[str]]:
    """Each sample's (key, value) pairs as columns. A key that a sample has twice makes two."""
    columns: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        for key, (_, value) in zip(names.made_unique([key for key, _ in record]), record, strict=True):
            if key not in columns:
                columns[key] = [""] * len(records)
            columns[key][row] = value
    return columns


def known_ids(files: Iterable[list[SampleTable]]) -> frozenset[str]:
    """Everything in the tables that could be a sample id."""
    return frozenset(
        cell for sheets in files for table in sheets for column in _id_columns(table) for cell in table.columns[column]
    ) - {""}


def join_all(data: Dataset, files: list[list[SampleTable]], options: ReadOptions) -> Dataset:
    """Join one table of each file. A table of patients waits for the table that gives each sample's patient."""
    waiting = list(files)
    while waiting:
        for sheets in waiting:
            if sheets[0].by_position or options.match_by_order:
                data = _join_by_order(data, sheets)
            elif link := _best_link(data, sheets, options):
                data = _join(data, link)
            else:
                continue
            waiting = [other for other in waiting if other is not sheets]
            break
        else:
            table = max(waiting[0], key=len)
            column = options.samples_id_column or next(iter(_id_columns(table) or table.columns))
            cells = table.columns[list(table.columns)[find_column(list(table.columns), column, "samples_id_column")]]
            raise InputError(
                f"No sample id of the data ({listing(data.samples.index, 2)}) matches {table.name} "
                f"({listing(cells, 2)}). Name the id columns with {option('id_column')} and "
                f"{option('samples_id_column')}, or use {option('match_by_order', True)} if the rows are in the same "
                "order."
            )
    return data


def join_if_matching(data: Dataset, table: SampleTable) -> Dataset | None:
    link = _best_link(data, [table], ReadOptions())
    return _join(data, link) if link else None


def _id_columns(table: SampleTable) -> list[str]:
    """Columns named as ids, the first, and text that hardly repeats."""
    found = []
    for place, (column, cells) in enumerate(table.columns.items()):
        filled = [cell for cell in cells if cell]
        is_distinct = len(set(filled)) > 0.5 * len(filled)
        is_free = place == 0 or typed(filled[:200], table.decimal).dtype == object
        if names.is_id(column) or (is_distinct and is_free and not names.CLINICAL.fullmatch(column)):
            found.append(column)
    return found or [column for column in table.columns if table.columns[column]][:1]


def _best_link(data: Dataset, sheets: list[SampleTable], options: ReadOptions) -> _Link | None:
    candidates = [(table, column) for table in sheets for column in _candidate_columns(table, sheets, options)]
    ids = list(data.samples.index)
    own = {str(name).casefold(): name for name in data.samples.columns}
    patients = [barcode[0] for barcode in map(_TCGA_PATIENT.match, ids) if barcode]
    attempts = (
        ((table, column, ids) for table, column in candidates),
        ((table, column, patients) for table, column in candidates if len(patients) == len(ids)),
        # A table of patients, or one keyed by GEO's sample titles, joins through a column of the data.
        (
            (table, column, list(map(spell, data.samples[own[name]])))
            for table, column in candidates
            for name in (column.casefold(), "title")
            if name in own and (name == "title" or names.is_id(column) or options.samples_id_column)
        ),
    )
    links = [
        _Link(table, column, keys, *match_ids(keys, table.columns[column]))
        for attempt in attempts
        for table, column, keys in attempt
    ]
    if not any((link.places >= 0).any() for link in links):
        links = [_Link(table, name, ids, *match_embedded_ids(ids, table.columns[name])) for table, name in candidates]
        links = [link for link in links if link.strength[0]]
    links = [link for link in links if (link.places >= 0).any()]
    if not links:
        return None
    best = max(links, key=lambda link: link.strength)
    for rival in links:
        is_same = rival.table is best.table and np.array_equal(rival.places, best.places)
        if rival.strength == best.strength and rival.keys is best.keys and not is_same:
            if rival.table is not best.table:
                raise InputError(
                    f"Both {best.table.name} and {rival.table.name} fit. Name one with {option('samples_sheet')}."
                )
            raise InputError(
                f"In {best.table.name}, both {best.column!r} and {rival.column!r} hold the sample ids. Name the right "
                f"one with {option('samples_id_column')}."
            )
    return best


def _candidate_columns(table: SampleTable, sheets: list[SampleTable], options: ReadOptions) -> list[str]:
    wanted = options.samples_id_column
    if not wanted:
        return _id_columns(table)
    named = [column for column in table.columns if column.casefold() == wanted.strip().casefold()]
    # With several tables, the option names a column of one of them.
    return named or (_id_columns(table) if len(options.samples) > 1 else [])


def _join(data: Dataset, link: _Link) -> Dataset:
    link = _across_visits(data, link)
    offered = link.table.columns[link.column]
    if link.column in link.keys and link.column not in offered:
        raise InputError(
            f"{link.table.name} starts with the sample {link.column!r}. Add a row of column names above it."
        )
    refuse_repeats(
        () if link.is_by_visit else link.used_ids,
        f"Correct {link.column!r} in {link.table.name}, or name another column with {option('samples_id_column')}.",
    )
    notes = match_notes(link.keys, offered, link.places, link.respelled, f"{link.column!r} of {link.table.name}")
    return _attach(data, link.table, link.places, link.column).noting(*notes)


def _across_visits(data: Dataset, link: _Link) -> _Link:
    """Where the table has a row for each visit, find each sample's own row, or else merge each patient's rows."""
    table, key, used = link.table, link.column, link.used_ids
    if visits.redcap_columns(table.columns):
        table = replace(
            table, columns=visits.with_records_filled(table.columns, key), subject=next(iter(table.columns))
        )
    if len(set(used)) == len(used) or not (found := visits.visit_of_each_row(table.columns, key)):
        return replace(link, table=table)
    naming, visit_of = found
    patients = [table.columns[key][place] if place >= 0 else None for place in link.places]
    pairs = zip(table.columns[key], map(visits.visit_key, visit_of), strict=True)
    row_of = {pair: row for row, pair in enumerate(pairs)}
    for name in filter(names.VISIT.fullmatch, data.samples.columns):
        rows = [
            row_of.get((patient or "", visits.visit_key(spell(own))), -1)
            for patient, own in zip(patients, data.samples[name], strict=True)
        ]
        if sum(row >= 0 for row in rows) > (link.places >= 0).sum() / 2:
            note = f"{table.name} has a row for each visit, and each sample got that of its {name!r}."
            table = replace(table, notes=(*table.notes, note))
            return replace(link, table=table, places=np.array(rows), is_by_visit=True)
    merged = visits.one_row_for_each(table.columns, key, naming, visit_of)
    note = f"{table.name} has a row for each {naming[0]!r}. The rows of each {key!r} were merged."
    if split := [name for name in merged if name not in table.columns]:
        note += f" What differs between them has a column for each: {listing(split, 4)}."
    place_of = {patient: place for place, patient in enumerate(merged[key])}
    places = np.array([place_of.get(patient or "", -1) for patient in patients])
    return replace(link, table=replace(table, columns=merged, notes=(*table.notes, note)), places=places)


def _join_by_order(data: Dataset, sheets: list[SampleTable]) -> Dataset:
    fitting = [table for table in sheets if len(table) == data.n_samples]
    if len(fitting) > 1:
        raise InputError(
            f"{listing(table.name for table in fitting)} all fit. Name one with {option('samples_sheet')}."
        )
    if not fitting:
        table = max(sheets, key=len)
        raise InputError(
            f"{table.name} has {len(table):,} samples and the data has {data.n_samples:,}, "
            "so they cannot be matched by order."
        )
    table = fitting[0]
    example = next(iter(table.columns.values()))[0]
    note = f"Matched {len(table):,} samples to {table.name} by order, such as {data.samples.index[0]!r} to {example!r}."
    return _attach(data, table, np.arange(data.n_samples)).noting(note)


def _attach(data: Dataset, table: SampleTable, places: np.ndarray, key: str | None = None) -> Dataset:
    columns, notes = dict(data.samples.items()), []
    own = {str(name).casefold(): name for name in columns}
    for name, cells in table.columns.items():
        if name == key and (name.casefold() in own or not names.PATIENT_ID.fullmatch(name)):
            continue
        picked = [cells[place] if place >= 0 else "" for place in places]
        new = pd.Series(typed(picked, table.decimal), data.samples.index, name=name)
        if name == key and picked == list(data.samples.index) and name == data.samples.index.name:
            continue
        if (old_name := own.get(name.casefold())) is not None:
            old = columns.pop(old_name)
            # Two tables may each describe some of the samples, as the two platforms of a GEO series do.
            kept = [spell(cell).replace(".", table.decimal) if isinstance(cell, float) else spell(cell) for cell in old]
            new = pd.Series(typed(np.where(places >= 0, picked, kept).tolist(), table.decimal), old.index, name=name)
            before, after = (as_levels(column)[0].fillna("").str.casefold().to_numpy() for column in (old, new))
            if ((before != "") & (before != after)).any():
                columns[f"{old_name} (data)"] = old
                notes.append(
                    f"{name!r} is taken from {table.name}. The data's own differs, and is kept as '{old_name} (data)'."
                )
        columns[name] = new
    samples = pd.DataFrame({name: column.array for name, column in columns.items()}, index=data.samples.index)
    subject = next((name for name in samples if name.casefold() == str(data.subject).casefold()), None)
    joined = replace(data, samples=samples, subject=None).noting(*table.notes, *notes)
    return with_subject(joined, *filter(None, [subject or table.subject]))
