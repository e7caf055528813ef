"""Which vendor wrote a table, and which sheet of its workbook holds the data."""

import re
from collections.abc import Sequence
from dataclasses import replace

from panelwise.readers import names
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.workbook import mirrored
from panelwise.readers.layouts.vendor import UNKNOWN, Vendor
from panelwise.readers.request import Request
from panelwise.readers.vendors import affinity, luminex, metabolomics, nucleic_acids, proteomics, redcap

VENDORS = (
    *proteomics.VENDORS,
    *affinity.VENDORS,
    *metabolomics.VENDORS,
    *luminex.VENDORS,
    *nucleic_acids.VENDORS,
    *redcap.VENDORS,
)
_NAMES_AT_AN_END = 60
_NAMES_SEARCHED = 1500
_CELLS_MENTIONED = 20
_LONGEST_NAME = 400


def recognise(grid: Grid, vendors: Sequence[Vendor] = VENDORS) -> tuple[Vendor, int | None]:
    """The vendor, and the row of its header if that is what gave it away."""
    rows = grid.head[:1] if grid.has_known_header else grid.head
    ends = [_keys(_both_ends(row, _NAMES_AT_AN_END)) for row in rows]
    corner = "\n".join(cell for row in grid.head for cell in _both_ends(row, _CELLS_MENTIONED) if _is_name(cell))
    for vendor in vendors:
        if vendor.mentions and not _has(corner, vendor.mentions):
            continue
        if not vendor.columns:
            return vendor, None
        first, *others = vendor.columns
        for row, keys in enumerate(ends):
            if _has(keys, first) and all(
                _has(_keys(_both_ends(rows[row], _NAMES_SEARCHED)), other) for other in others
            ):
                return vendor, row
    return UNKNOWN, None


def vendors_sheet(sheets: Sequence[Grid]) -> Grid | None:
    """The sheet that a vendor's description prefers."""
    for vendor in VENDORS:
        for pattern in vendor.sheets:
            for sheet in sheets:
                if re.fullmatch(pattern, names.key(sheet.name)) and recognise(sheet, [vendor])[0] is vendor:
                    return sheet
    return None


def left_to_right(request: Request, vendor: Vendor, header_row: int | None) -> Request:
    """Reverse the columns if the annotations come last, and the vendor's description expects them first."""
    if header_row is None or request.grid.has_known_header:
        return request
    grid = request.grid
    keys = list(map(names.key, grid.row(header_row)))
    first = names.matching(re.compile(vendor.columns[0]), keys)[0]
    n_before = min([first, *names.matching(re.compile(vendor.last_about), keys)])
    has_names_above = header_row > 0 and not any(keys[: len(keys) // 2])
    if n_before < len(keys) - first or not (vendor.is_laid_out_by_place or has_names_above):
        return request
    return replace(request, grid=mirrored(grid))


def _both_ends(row: list[str], count: int) -> list[str]:
    return row[:count] + row[count:][-count:]


def _is_name(cell: str) -> bool:
    return len(cell) < _LONGEST_NAME and any(map(str.isalpha, cell))


def _keys(cells: Sequence[str]) -> str:
    return "\n".join(names.key(cell) for cell in cells if _is_name(cell))


def _has(lines: str, pattern: str) -> bool:
    return bool(re.search(rf"^(?:{pattern})$", lines, re.MULTILINE | re.IGNORECASE))
