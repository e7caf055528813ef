"""Finding the header below titles and comments."""

from dataclasses import dataclass

from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.numbers import looks_numeric, means_missing
from panelwise.readers.names import is_id
from panelwise.wording import counted


@dataclass(frozen=True)
class Header:
    """The column names, the row they are in, and any full rows above them (a row of groups, say).

    The first `n_edge_columns` are known to hold annotations, `label` says what the other names are, and the table
    ends before the row `stop`.
    """

    names: list[str]
    row: int
    rows_above: tuple[list[str], ...] = ()
    notes: tuple[str, ...] = ()
    n_edge_columns: int = 0
    label: str = ""
    stop: int | None = None

    @property
    def is_cbioportal_clinical(self) -> bool:
        """Those have four lines of comments, and then always this column."""
        return self.row >= 4 and "PATIENT_ID" in self.names

    def has(self, *names: str) -> bool:
        present = {name.casefold() for name in self.names[:5000]}
        return all(name.casefold() in present for name in names)


def numeric_share(cells: list[str]) -> float:
    filled = [cell for cell in cells[:: len(cells) // 200 + 1] if cell]
    return sum(map(looks_numeric, filled)) / max(len(filled), 1)


def find_header(grid: Grid) -> Header:
    if grid.has_known_header:
        return Header([str(name) for name in grid.cells(0)], 0)
    rows = grid.head
    first = place = _below_titles(rows)
    while _next_row_is_header(rows[place], rows[place + 1 :]):
        place += 1
    names, body = rows[place], rows[place + 1 :]
    width, n_stored = max(map(len, [names, *body])), len(grid.cells(place))
    is_one_short = all(len(grid.cells(row)) == n_stored + 1 for row in range(place + 1, len(rows)))
    notes = (
        [f"Skipped above the header: {counted(first, 'line')}, from {' '.join(rows[0]).strip()[:40]!r}."]
        if first
        else []
    )
    if is_one_short and names[0] and width > len(names):
        names = ["", *names]
        notes.append("The header is one name short, so the first column is taken as row names, as R writes them.")
    names = names + [""] * (min(width, n_stored) - len(names))
    return Header(names, place, tuple(rows[first:place]), tuple(notes))


def _below_titles(rows: list[list[str]]) -> int:
    """The first row that is about as full as the table."""
    filled = [sum(map(bool, row[1:])) + 1 for row in rows]
    widest = max((n for n, row in zip(filled, rows, strict=True) if not _is_comment(row)), default=max(filled))
    first = _below_comments(rows, [place for place, n in enumerate(filled) if n > 0.6 * widest])
    if first and widest == 2:
        # R writes a one-cell header over a single column. Unlike a title, it is followed by a value.
        cell = rows[first][-1]
        return first - (looks_numeric(cell) or any(row[-1:] == [cell] for row in rows[first + 1 :]))
    return first


def _is_comment(row: list[str]) -> bool:
    return bool(row) and row[0].startswith("#")


def _below_comments(rows: list[list[str]], wide: list[int]) -> int:
    """A full row that starts with # is the header, unless names follow it."""
    plain = next((place for place in wide if not _is_comment(rows[place])), wide[0])
    is_lone_header = plain == wide[0] + 1 and not rows[wide[0]][0].startswith("# ")
    return wide[0] if is_lone_header or numeric_share(rows[plain][1:]) > 0.3 else plain


def _next_row_is_header(above: list[str], rows: list[list[str]]) -> bool:
    """Whether the next row is a better header than `above`, which may be short or repeat itself."""
    if len(rows) < 2 or numeric_share(rows[0][1:]) or len(set(rows[0])) < len(rows[0]):
        return False
    row, *body = rows
    # One name short is also how R writes a header, but then the row below it is like the next.
    heads_numbers = numeric_share(body[0][1:]) > 0 and not any(map(means_missing, row[1:]))
    is_short = len(above) < len(row) - (not heads_numbers)
    is_repetitive = len(above) > 1 and len(set(above[1:]) - {""}) + 1 <= 0.6 * len(row)
    heads_ids = bool(row) and is_id(row[0]) and all(other[:1] != row[:1] for other in body)
    is_title = (" " in above[0] or not above[0]) and not any(map(is_id, above[:50]))
    has_merged_cells = "" in above[1:] and heads_numbers
    return is_short or is_repetitive or has_merged_cells or (heads_ids and is_title)
