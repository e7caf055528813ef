"""The description of a vendor's files. Whatever it leaves open is worked out from the table."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from panelwise.dataset import Dataset
from panelwise.readers import names
from panelwise.readers.grids.header import Header
from panelwise.readers.grids.table import Table
from panelwise.readers.layouts.blocks import Block
from panelwise.readers.layouts.quantities import Kind, Quantity
from panelwise.readers.request import Request

# A temporary feature column, in which a layout records why each feature is a control.
CONTROL = "kind of control"


class Flag(NamedTuple):
    """What is left out, and why: all whose cell in `column` fits the pattern. No column means the id."""

    reason: str
    pattern: str
    column: str = ""


@dataclass(frozen=True, kw_only=True)
class Vendor:
    """A description of one kind of export.

    Columns are named in any case and with any marks between their words. Where several are listed, the first that
    the file has is used, and "{Protein}_{Site}" joins two. Patterns for names are tried on `names.key`.

    Attributes
    ----------
    format, name : str
        The name in `Dataset.format`, and the one in messages.
    columns : tuple of patterns
        The header has a name that fits each. The first is near its start or its end.
    mentions : pattern
        A cell near an upper corner of the file fits this, as it is written.
    sheets : tuple of patterns
        The sheets of a workbook that hold the data, best first.
    layout : "rows", "columns", "long" or None
        Where the samples are, if that is always so.
    quantities : tuple of Quantity
        Best first.
    kind : Kind or None
        The kind of the values, if the quantity does not state one.
    sample_ids, feature_ids : tuple of str
        The columns that hold the ids.
    details : mapping
        The columns for each feature's gene, name and uniprot.
    about : pattern
        The columns that hold annotations, though they may be numbers.
    last_about : pattern
        The column up to which all hold annotations.
    control_samples, control_features, control_rows : tuple of Flag
        What to leave out. `control_rows` is for long tables.
    missing_words : tuple of str
        The vendor's own words for a missing value.
    subjects : tuple of str
        The sample columns that name the patient.
    has_replicate_wells : bool
        Wells of one sample are averaged.
    undetected_if_blank : bool
        A row of a long table that has no value was measured, and nothing was found.
    chooses_own_quantity : bool
        The `quantity` option is handled by `locate` or `finish`, not by the layout.
    ids_are_above : bool
        A row above the header may hold the ids.
    locate, adjust, finish : functions, optional
        Hooks for special cases: to find the table, to correct the blocks of samples, and to edit the result.
    """

    format: str = ""
    name: str = ""
    columns: tuple[str, ...] = ()
    mentions: str = ""
    sheets: tuple[str, ...] = ()
    layout: Literal["rows", "columns", "long"] | None = None
    quantities: tuple[Quantity, ...] = ()
    kind: Kind | None = None
    sample_ids: tuple[str, ...] = ()
    feature_ids: tuple[str, ...] = ()
    details: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    about: str = "(?!)"
    last_about: str = "(?!)"
    control_samples: tuple[Flag, ...] = ()
    control_features: tuple[Flag, ...] = ()
    control_rows: tuple[Flag, ...] = ()
    missing_words: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    has_replicate_wells: bool = False
    undetected_if_blank: bool = False
    chooses_own_quantity: bool = False
    ids_are_above: bool = True
    locate: Callable[[Request], Header] | None = None
    adjust: Callable[[Table, list[Block]], tuple[Table, list[Block]]] | None = None
    finish: Callable[[Dataset, Request], Dataset] | None = None

    @property
    def is_laid_out_by_place(self) -> bool:
        return self.last_about != Vendor.last_about

    def annotation_columns(self, header: Header) -> set[int]:
        """The columns that the description, or the corner of the table, says are no measurements."""
        if self is UNKNOWN:
            return set(range(header.n_edge_columns))
        keys = list(map(names.key, header.names))
        n_leading = max(names.matching(re.compile(self.last_about), keys), default=header.n_edge_columns - 1) + 1
        return {*range(n_leading), *names.matching(re.compile(self.about), keys), *self.text_columns(header.names)}

    def text_columns(self, header: Sequence[str]) -> set[int]:
        """The columns that the description names."""
        flags = (*self.control_samples, *self.control_features, *self.control_rows)
        specs = [
            *self.sample_ids,
            *self.feature_ids,
            *(spec for quantity in self.quantities for spec in quantity.feature_ids),
            *(spec for specs in self.details.values() for spec in specs),
            *(flag.column for flag in flags if flag.column),
        ]
        return {column for spec in specs for column in columns_of(header, spec)}


UNKNOWN = Vendor()


class Reading(NamedTuple):
    """What a layout made of a table, and the kind of its values if their quantity says."""

    data: Dataset
    kind: Kind | None = None


def columns_of(header: Sequence[str], spec: str) -> list[int]:
    """The columns that a description names with this; none unless all exist."""
    keys = list(map(names.key, header))
    wanted = [names.key(name) for name in re.findall(r"{(.*?)}", spec) or [spec]]
    return [keys.index(key) for key in wanted] if set(wanted) <= set(keys) else []


def first_filled(table: Table, specs: Iterable[str]) -> tuple[list[int], np.ndarray] | None:
    """The columns and the text of the first of these that the table has, and that is not empty."""
    for spec in specs:
        columns = columns_of(table.header, spec)
        cells = [_as_id(table, column) for column in columns]
        if cells and all(map(any, cells)):
            if "{" not in spec:
                return columns, cells[0]
            form = re.sub(r"{.*?}", "{}", spec)
            return columns, np.array([form.format(*row) for row in zip(*cells, strict=True)], dtype=object)
    return None


def _as_id(table: Table, column: int) -> np.ndarray:
    """Other programs write 12 as 12.0, or 1.5 as 1,5, and the ids of a saved panel must still be found."""
    cells = table.text(column)
    if table.decimal == "," and not table.is_text[column]:
        cells = np.array([cell.replace(",", ".") for cell in cells], dtype=object)
    if not all(re.fullmatch(r"\d+\.0|", cell) for cell in cells):
        return cells
    return np.array([cell[:-2] for cell in cells], dtype=object)


def described_features(table: Table, vendor: Vendor, ids: np.ndarray) -> dict[str, np.ndarray]:
    """The gene, name and UniProt id of each row, and its kind of control."""
    found = {key: first_filled(table, specs) for key, specs in vendor.details.items()}
    details = {key: each[1] for key, each in found.items() if each}
    if vendor.control_features:
        details[CONTROL] = flagged_rows(table, vendor.control_features, ids)
    return details


def flagged_rows(table: Table, flags: Iterable[Flag], ids: np.ndarray) -> np.ndarray:
    return reasons(flags, ids, lambda name: next(map(table.text, columns_of(table.header, name)), ()))


def reasons(flags: Iterable[Flag], ids: Sequence[str] | np.ndarray, cells_of: Callable[[str], Iterable]) -> np.ndarray:
    """For each id the reason of the first flag that fits it, or an empty one."""
    found = np.full(len(ids), "", dtype=object)
    for flag in reversed(list(flags)):
        cells = cells_of(flag.column) if flag.column else ids
        found[names.matching(re.compile(flag.pattern, re.IGNORECASE), cells)] = flag.reason
    return found
