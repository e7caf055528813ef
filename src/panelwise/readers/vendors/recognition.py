"""Which vendor wrote a table, and which sheet of its workbook holds the data."""

import re
from collections.abc import Sequence

from panelwise.readers import names
from panelwise.readers.grids.grid import Grid
from panelwise.readers.layouts.vendor import UNKNOWN, Vendor
from panelwise.readers.vendors import luminex, metabolomics, nucleic_acids, proteomics

VENDORS = (*proteomics.VENDORS, *metabolomics.VENDORS, luminex.XPONENT, *nucleic_acids.VENDORS)
_NAMES_AT_AN_END = 60
_CELLS_MENTIONED = 20
_LONGEST_NAME = 400


def recognise(grid: Grid, vendors: Sequence[Vendor] = VENDORS) -> tuple[Vendor, int | None]:
    """The vendor, and the row of its header if that is what gave it away."""
    rows = grid.head[:1] if grid.has_known_header else grid.head
    ends = [_keys(row[:_NAMES_AT_AN_END] + row[_NAMES_AT_AN_END:][-_NAMES_AT_AN_END:]) for row in rows]
    corner = "\n".join(cell for row in grid.head for cell in row[:_CELLS_MENTIONED] if _is_name(cell))
    for vendor in vendors:
        if vendor.mentions and not _has(corner, vendor.mentions):
            continue
        if not vendor.columns:
            return vendor, None
        first, *others = vendor.columns
        for row, keys in enumerate(ends):
            if _has(keys, first) and all(_has(_keys(rows[row]), other) for other in others):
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


def _is_name(cell: str) -> bool:
    return len(cell) < _LONGEST_NAME and any(map(str.isalpha, cell))


def _keys(cells: Sequence[str]) -> str:
    return "\n".join(names.key(cell) for cell in cells if _is_name(cell))


def _has(lines: str, pattern: str) -> bool:
    return bool(re.search(rf"^(?:{pattern})$", lines, re.MULTILINE | re.IGNORECASE))
