"""A matrix with several rows and columns of annotation along its edges."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelwise.errors import listing
from panelwise.readers import names
from panelwise.readers.grids.header import Header, numeric_share
from panelwise.readers.grids.numbers import looks_numeric, means_missing
from panelwise.readers.grids.table import Table
from panelwise.readers.layouts.quantities import QUANTITY_WORD
from panelwise.readers.request import Request

# The label of a row that describes the features, in a table whose other rows are samples.
ABOUT_FEATURES = re.compile(
    r"(?:units?|lod|[lu]?loq|[lu]lod|(?:lower|upper|detection)? ?limit|op|success|missing data|(?:sub|super)?[\W_]?"
    r"(?:pathway|group|class)|hmdb|kegg|uniprot|cas|chebi|m/z|rt|retention time|cv|mean|median|average|min|max)"
    r"(?:[\s(\[%:].*|_?id)?",
    re.IGNORECASE,
)
_OF_SAMPLES_TOO = re.compile(r"group|class|op|cv|rt|cas|m(?:in|ax)", re.IGNORECASE)
_NAMES_AN_EDGE = names.either(
    names.FEATURE_ID, names.FEATURE_DETAIL, names.DESCRIPTION, names.SAMPLE_ID, names.PATIENT_ID, names.OTHER_ID
)
_NAMES_COLUMNS = names.either(names.SAMPLE_ID, names.FEATURE_ID)
_LABEL = names.either(names.CLINICAL, _NAMES_COLUMNS, ABOUT_FEATURES)
_MOST_EDGE_ROWS = 60


def header_of(request: Request, row: int | None = None, ids_above: bool = True) -> Header:
    """The header, with the rows above it that annotate the columns. `row` is the header's, where that is known."""
    head = request.grid.head
    if request.grid.has_known_header:
        return request.header
    corner = _find_corner(head, row)
    if corner is not None:
        return _header_at_corner(head, *corner, request.hints.sample_ids, ids_above)
    header = request.header if row in (None, request.header.row) else _header_at(head, row or 0)
    return _with_two_rows_of_names(head, header)


def _header_at(head: list[list[str]], row: int) -> Header:
    """A column with no name in the header takes the one above it."""
    own = _padded(head[row], max(map(len, head[row : row + 2])))
    above = _padded(head[row - 1] if row else [], len(own))
    return Header([name or upper for name, upper in zip(own, above, strict=False)], row)


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _filled(row: Sequence[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if cell]


def _find_corner(head: list[list[str]], known_row: int | None) -> tuple[int, int, int] | None:
    """The first row of the top edge, the header's row, and how many columns the left edge has.

    Rows of the top edge hold only their label over the columns of the left edge, which leaves an empty corner.
    """
    width = max(map(len, head))

    def spans_the_right(row: list[str]) -> bool:
        filled = _filled(row)
        return len(filled) > 2 and len(filled) - 1 > (width - filled[1]) / 2

    top = next((place for place, row in enumerate(head[:known_row]) if spans_the_right(row)), None)
    if top is None:
        return None
    row = head[top]
    filled = _filled(row)
    n_left = filled[1]
    below = (place for place in range(top + 1, len(head) - 1) if len(_filled(head[place][:n_left])) > 1)
    header_row = next(below, None)
    if header_row is None or known_row not in (None, header_row) or not head[header_row][0 : n_left - 1]:
        return None
    left, right = head[header_row][:n_left], head[header_row][n_left:]
    if known_row is not None:
        return (top, header_row, n_left) if len(_filled(left)) > n_left / 2 else None
    holds_values = numeric_share(right) > 0.3 or (any(right) and all(map(means_missing, right)))
    is_named = any(map(_NAMES_AN_EDGE.fullmatch, left)) or (header_row > top + 1 and any(right))
    body = head[header_row + 1 :]
    has_numbers = any(numeric_share(cells[n_left:]) > 0.3 for cells in body)
    # If there are numbers under the first cell, it is a sample's name or group, not the row's label.
    label = row[filled[0]]
    is_over_numbers = filled[0] == n_left - 1 and numeric_share([_padded(cells, n_left)[n_left - 1] for cells in body])
    is_label = not is_over_numbers or bool(_LABEL.fullmatch(label))
    is_label = is_label and label not in row[n_left:] and not any(map(looks_numeric, left))
    return (top, header_row, n_left) if is_label and is_named and has_numbers and not holds_values else None


def _header_at_corner(
    head: list[list[str]], top: int, row: int, n_left: int, sample_ids: frozenset[str], ids_above: bool
) -> Header:
    width = max(map(len, head[top : row + 1]))
    own = _padded(head[row], width)
    edge = [("".join(cells[:n_left]), _padded(cells, width)[n_left:]) for cells in head[top:row]]
    # The corner cell may label both its row and its column, as in "Group   HMDB".
    both = re.fullmatch(r"(.+?)\s{2,}(.+)|(group)\s+(.+)", own[n_left - 1], re.IGNORECASE)
    own_label, own[n_left - 1] = filter(None, both.groups()) if both else ("group", own[n_left - 1])
    own_row = (own_label, own[n_left:])

    def suits_as_names(labelled: tuple[str, list[str]]) -> tuple[bool, ...]:
        label, cells = labelled
        is_distinct = len(set(cells) - {""}) > 0.7 * len(cells)
        is_listed = len(sample_ids.intersection(cells)) > len(cells) / 2 and numeric_share(cells) < 1
        is_labelled = bool(_NAMES_COLUMNS.fullmatch(label)) and not names.FEATURE_DETAIL.fullmatch(label)
        return is_distinct, is_listed, is_labelled, labelled is own_row, numeric_share(cells) < 1

    chosen = max([*edge, own_row], key=suits_as_names) if ids_above else own_row
    others = [(label, cells) for label, cells in [*edge, own_row] if any(cells) and cells != chosen[1]]
    rows_above = tuple([label, *[""] * (n_left - 1), *cells] for label, cells in others)
    label = "" if chosen is own_row else chosen[0]
    return Header([*own[:n_left], *chosen[1]], row, rows_above, n_edge_columns=n_left, label=label)


def _with_two_rows_of_names(head: list[list[str]], header: Header) -> Header:
    """Join a row of quantities and a row of samples, either of which may be written once for each block."""
    width = len(header.names)
    if len(set(header.names) - {""}) > 0.8 * width:
        return header
    for row in (header.row + 1, header.row):
        if not 0 < row < len(head) - 1 or numeric_share(head[row][1:]) > 0.3:
            continue
        lower = _padded(head[row], max(width, len(head[row])))
        for above in reversed(head[max(row - 2, 0) : row]):
            upper = _spread_right(_padded(above, len(lower)))
            joined = [_joined(*pair) for pair in zip(upper, lower, strict=False)]
            if len(set(joined)) == len(joined) and any(map(_is_row_of_quantities, (upper, lower))):
                return Header(joined, row)
    return header


def _spread_right(cells: list[str]) -> list[str]:
    spread = cells[:1]
    for cell in cells[1:]:
        spread.append(cell or (spread[-1] if len(spread) > 1 else ""))
    return spread


def _joined(upper: str, lower: str) -> str:
    return lower if upper == lower else f"{upper} {lower}".strip()


def _is_row_of_quantities(cells: list[str]) -> bool:
    repeated = [cell for cell in set(cells) if cell and cells.count(cell) > 1]
    worded = [cell for cell in repeated if all(map(QUANTITY_WORD.fullmatch, names.words(cell)))]
    return len(worded) > len(repeated) / 2


def describes_features(label: str) -> bool:
    """Whether a row with this label could be nothing but a description of features."""
    return bool(ABOUT_FEATURES.fullmatch(label)) and not _OF_SAMPLES_TOO.fullmatch(label)


def without_rows_about_features(table: Table, id_column: int | None) -> Table:
    """Where the samples are rows, leave out the rows of units, classes and limits above and below them."""
    if len(table) < 3:
        return table
    ids = table.text(id_column or 0)
    labelling = sorted(
        {id_column or 0, *(j for j in range(40) if table.is_text[j : j + 1].any() or j in table.verbatim)}
    )
    n_left = labelling[-1] + 1
    left = list(map(table.text, labelling))
    worded = set(table.text_rows().tolist())

    def label_of(row: int) -> str | None:
        """None for a sample's row."""
        has_id = bool(ids[row]) and id_column is not None
        # In other columns, a label stands alone; a level such as "Class A" recurs.
        alone = [cells[row] for cells in left if cells[row] and (cells == cells[row]).sum() == 1]
        labels = list(filter(ABOUT_FEATURES.fullmatch, [ids[row]] if has_id else alone))
        if labels and not _is_one_of_a_series(labels[0], ids):
            return labels[0]
        if row in worded and not (has_id and _is_one_of_a_series(ids[row], ids)):
            return ids[row] or (alone[-1] if alone else "units")
        is_empty = not ids[row] and id_column is not None and np.isnan(table.numbers[row, n_left:]).all()
        return (alone[0] if alone else "units") if is_empty and n_left < len(table.header) else None

    labels: dict[int, str] = {}
    for rows in (range(len(table)), range(len(table) - 1, -1, -1)):
        for row in rows[:_MOST_EDGE_ROWS]:
            # A last row of words may be a sample that failed, or a line that was cut off.
            label = label_of(row)
            if label is None or (rows.step < 0 and not ABOUT_FEATURES.fullmatch(label)):
                break
            labels[row] = label
    if not labels or len(labels) == len(table):
        return table
    note = f"Skipped the rows that describe the features: {listing(dict.fromkeys(labels.values()), 8)}."
    return replace(table.take_rows(np.delete(np.arange(len(table)), list(labels))), notes=(*table.notes, note))


def _is_one_of_a_series(name: str, ids: np.ndarray) -> bool:
    shapes = [re.sub(r"\d+", "0", each) for each in (name, *ids[:200], *ids[200:][-200:])]
    return shapes[0] != name.replace("0", "") and shapes[1:].count(shapes[0]) > 1
