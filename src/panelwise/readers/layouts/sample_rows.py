"""A table with a sample in each row."""

from dataclasses import replace

import numpy as np

from panelwise.errors import listing
from panelwise.readers import names
from panelwise.readers.assemble import sample_frame
from panelwise.readers.grids.frame import FrameGrid
from panelwise.readers.grids.header import Header
from panelwise.readers.grids.table import Table, find_column
from panelwise.readers.layouts.blocks import Block, blocks_of, parallel_blocks
from panelwise.readers.layouts.edges import without_rows_about_features
from panelwise.readers.layouts.quantities import (
    ALL,
    is_measure,
    named_quantity,
    only_one_quantity,
    quantity_note,
)
from panelwise.readers.layouts.separate import FRAME_INDEX, clinical_columns, counts_up, separate
from panelwise.readers.layouts.vendor import Reading, Vendor, first_filled
from panelwise.readers.request import Request
from panelwise.readers.two_levels import is_call
from panelwise.spelling import option


def read(table: Table, header: Header, request: Request, vendor: Vendor) -> Reading:
    notes = [
        f"Skipped the row of headings above the names: {listing(filter(None, row), 3)}." for row in header.rows_above
    ]
    id_column = _id_column(table, request, vendor)
    samples_only = without_rows_about_features(table, id_column)
    if samples_only is not table:
        table = samples_only
        id_column = _id_column(table, request, vendor)
    if id_column is None:
        samples = sample_frame(names.numbered("row", len(table)))
        notes.append(f"No column holds sample ids, so the rows are numbered; {option('id_column')} names one.")
    else:
        samples = sample_frame(table.text(id_column), id_name=table.header[id_column])
    if isinstance(request.grid, FrameGrid) and id_column != 0 and not table.header[0]:
        table = replace(table, header=[FRAME_INDEX, *table.header[1:]])
    about = clinical_columns(table, request) | vendor.annotation_columns(header)
    if blocks := blocks_of(table.header, range(len(table.header)), vendor.quantities):
        table, unread, chosen = _with_one_block(table, blocks, request)
        about = set(range(len(table.header))).difference(*(block.columns for block in blocks))
    else:
        unread, chosen = ([], []) if vendor.chooses_own_quantity else _other_quantities(table, request, about)
    data = separate(table, samples, {}, request, about, id_column, unread)
    return Reading(replace(data, notes=(*notes, *chosen, *data.notes)))


def _with_one_block(table: Table, blocks: list[Block], request: Request) -> tuple[Table, list[int], list[str]]:
    """One of a vendor's quantities under the features' own names, the columns of the others, and a note."""
    offered, wanted = [block.quantity.name for block in blocks], request.options.quantity
    filled = (block for block in blocks if not np.isnan(table.numbers[:, block.columns]).all())
    chosen = blocks[named_quantity(wanted, offered)] if wanted else next(filled, blocks[0])
    features = dict(zip(chosen.columns, chosen.samples, strict=True))
    header = [features.get(column, name) for column, name in enumerate(table.header)]
    unread = [column for block in blocks if block is not chosen for column in block.columns]
    return replace(table, header=header), unread, [quantity_note(chosen.quantity.name, offered)]


def _other_quantities(table: Table, request: Request, about: set[int]) -> tuple[list[int], list[str]]:
    """Where each feature has a column for each of several quantities: those not to read, and a note."""
    wanted = request.options.quantity
    blocks = parallel_blocks(table.header, [j for j in np.flatnonzero(~table.is_text).tolist() if j not in about])
    offered = [block.quantity.name for block in blocks]
    if wanted and not blocks:
        raise only_one_quantity()
    if not blocks or str(wanted).casefold() == ALL or (request.hints.feature_ids and not wanted):
        return [], []
    likely = [named_quantity(wanted, offered)] if wanted else np.flatnonzero(list(map(is_measure, offered))).tolist()
    # A cell type's count and its brightness are both markers. Only p-values, CVs and the like are left out.
    unread = [column for place, block in enumerate(blocks) if place not in likely for column in block.columns]
    return unread, [quantity_note(" and ".join(offered[place] for place in likely), [*offered, ALL])]


def _id_column(table: Table, request: Request, vendor: Vendor) -> int | None:
    if request.options.id_column:
        return find_column(table.header, request.options.id_column, "id_column")
    if described := first_filled(table, vendor.sample_ids):
        return described[0][0]
    if isinstance(request.grid, FrameGrid) and request.grid.has_own_index:
        return 0

    def is_distinct(column: int) -> bool:
        # A few repeats are mistakes to refuse; many make it a column of patients or of groups.
        cells = table.text(column)[:5000]
        return len(set(cells)) >= min(0.8 * len(cells), max(len(cells) - 1, 2))

    named = [column for column in sorted(table.verbatim) if names.is_id(table.header[column])]
    text = [
        column
        for column in np.flatnonzero(table.is_text[:5]).tolist()
        if not names.CLINICAL.fullmatch(table.header[column]) and not is_call(table.text(column)[:50])
    ]
    unnamed = [] if table.header[0] else [0]
    counts_rows = bool(unnamed) and not table.is_text[0]
    ranked = [
        *(column for column in named if names.SAMPLE_ID.fullmatch(table.header[column])),
        *filter(is_distinct, [*([] if counts_rows else unnamed), *named, *text, *unnamed]),
        *(column for column in named if table.header[column].casefold() == "id"),
    ]
    first = table.text(0)
    if not table.is_text[0] and all(map(str.isdigit, first)) and table.header[0] not in request.hints.feature_ids:
        is_known = is_distinct(0) and request.hints.sample_ids.issuperset(first)
        ranked += [0] if is_known or counts_up(first) else []
    return next((column for column in ranked if any(table.text(column))), None)
