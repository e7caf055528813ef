"""A table with a feature in each row: columns that describe it, and then each sample's values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.errors import InputError, listing
from panelwise.readers import names
from panelwise.readers.assemble import sample_frame, with_ids_from
from panelwise.readers.feature_rows import feature_details, run_names
from panelwise.readers.grids.header import Header
from panelwise.readers.grids.margins import SUMMARY
from panelwise.readers.grids.numbers import means_missing
from panelwise.readers.grids.table import Table, find_column, typed
from panelwise.readers.ids import are_listed
from panelwise.readers.layouts.blocks import NO_AFFIX, Block, blocks_of, discover_blocks
from panelwise.readers.layouts.numeric_annotations import named_alike, numeric_annotations, summaries
from panelwise.readers.layouts.quantities import (
    ALL,
    is_qualifier,
    named_quantity,
    names_only_quantities,
    only_one_quantity,
    quantity_note,
    unclear_quantity,
)
from panelwise.readers.layouts.separate import clinical_columns, separate
from panelwise.readers.layouts.vendor import Reading, Vendor, described_features, first_filled
from panelwise.readers.request import Request
from panelwise.readers.two_levels import is_call
from panelwise.spelling import option

_ABOUT_FEATURES = names.either(names.FEATURE_ID, names.FEATURE_DETAIL, names.OTHER_ID)
_FEWEST_SAMPLES = 3


def read(table: Table, header: Header, request: Request, vendor: Vendor) -> Reading:
    options = request.options
    asked = names.matching(names.wildcards(options.annotations), table.header)
    blocks = blocks_of(table.header, sorted(set(range(len(table.header))) - set(asked)), vendor.quantities)
    is_described = bool(blocks)
    about = _about_features(table, header, request, vendor)
    # `id_column` names the column of feature ids, or a row above the header that holds sample ids.
    ids_are_in_edge = any(row[0].casefold() == str(options.id_column).casefold() for row in header.rows_above)
    named_id = None if ids_are_in_edge else options.id_column
    id_columns, ids = _feature_ids(table, request, vendor, about, named_id)
    if not is_described:
        blocks = _found_blocks(table, header, request, _columns_of_values(table, {*about, *asked, *id_columns}))
    if vendor.adjust:
        table, blocks = vendor.adjust(table, blocks)
    blocks = [block for block in blocks if block.columns]
    if not blocks:
        if vendor.layout:
            raise InputError(f"No column holds a sample's numbers. Pass {vendor.name}'s table of all samples.")
        raise InputError(
            f"No column holds a sample's numbers. If the samples are the rows, use {option('orientation', 'rows')}."
        )
    if not vendor.layout:
        _refuse_long_table(table, ids, blocks[0], request)
    block, notes = _chosen(table, blocks, request, vendor, is_described)
    if not named_id and (own := first_filled(table, block.quantity.feature_ids)):
        id_columns, ids = own
    described = sorted(set(range(len(table.header))).difference(block.columns, *(each.columns for each in blocks)))
    if not is_described:
        notes = ["The samples are the columns."] * (not vendor.layout) + notes
        unreported = set(described).difference(id_columns, about if vendor.layout else ())
        if others := [table.header[j] for j in sorted(unreported) if table.header[j]]:
            remedy = f". If one is a sample, list it in a {option('samples')} table" * (
                not table.is_text[list(unreported)].all()
            )
            notes.append(f"Taken as descriptions of the features, not as samples: {listing(others, 20)}{remedy}.")
    details = feature_details(
        table, [j for j in described if j not in id_columns or names.GENE.fullmatch(table.header[j])]
    )
    details = {table.header[j]: table.text(j) for j in asked} | details | dict(described_features(table, vendor, ids))
    turned = table.transposed(block.columns, list(ids))
    clinical = set() if vendor.feature_ids else clinical_columns(turned, request)
    # Rows with neither an id nor a value, such as a row of units.
    bare = [j for j in np.flatnonzero(ids == "").tolist() if all(map(means_missing, turned.text(j)))]
    data = separate(turned, _samples(block, header), details, request, clinical, unread=bare)
    if ids_are_in_edge:
        data = with_ids_from(data, str(options.id_column))
    return Reading(replace(data, notes=(*notes, *data.notes)), block.quantity.kind)


def _refuse_long_table(table: Table, ids: np.ndarray, block: Block, request: Request) -> None:
    """If every feature comes again for each level of a column, that column holds the samples."""
    n_features = len(set(ids))
    if request.options.orientation != "auto" or n_features > len(ids) / _FEWEST_SAMPLES or n_features < 2:
        return
    for column in np.flatnonzero(table.is_text).tolist():
        levels = table.text(column)
        if len(set(zip(ids, levels, strict=True))) == len(ids) == n_features * len(set(levels)):
            name = table.header[column]
            raise InputError(
                f"Each feature has a row for each {name!r}. Use {option('id_column', name)} if that column holds the "
                f"samples, or {option('orientation', 'columns')} if they are {listing(block.samples, 2)}."
            )


def _about_features(table: Table, header: Header, request: Request, vendor: Vendor) -> set[int]:
    named = {
        j for j in names.matching(_ABOUT_FEATURES, table.header) if table.header[j] not in request.hints.sample_ids
    }
    # Gene symbols are text, so a column of numbers that is called Hugo is a person's.
    named -= {j for j in named if table.header[j].casefold() == "hugo" and not table.is_text[j]}
    unnamed = {j for j, name in enumerate(table.header) if not name and j}
    # The mean of a class is marked as one in a row above it.
    class_means = {j for row in header.rows_above for j in names.matching(SUMMARY, row[: len(table.header)]) if j}
    return named | unnamed | class_means | vendor.annotation_columns(header)


def _feature_ids(
    table: Table, request: Request, vendor: Vendor, about: set[int], named: str | None
) -> tuple[list[int], np.ndarray]:
    if not named and (described := first_filled(table, vendor.feature_ids)):
        return described
    column = find_column(table.header, named, "id_column") if named else _feature_id_column(table, request, about)
    ids = table.text(column)
    if not any(ids):
        raise InputError(
            f"The column of feature names, {table.header[column]!r}, is empty. Fill it in, or name another with "
            f"{option('id_column')}."
        )
    return [column], ids


def _feature_id_column(table: Table, request: Request, about: set[int]) -> int:
    corner = table.header[0]
    is_named = bool(0 in about or names.is_id(corner) or names.CLINICAL.fullmatch(corner))
    text = np.flatnonzero(table.is_text).tolist()
    if text and names.FEATURE_DETAIL.fullmatch(corner) and not names.FEATURE_ID.fullmatch(corner):
        is_named = False

    def distinct_share(column: int) -> float:
        cells = table.text(column)[:5000]
        return len(set(cells)) / len(cells)

    if table.is_text[0] or is_named:
        # A first column of classes, or of ticks, is followed by the one that tells the features apart.
        is_class = distinct_share(0) <= 0.5 and not names.FEATURE_ID.fullmatch(corner)
        distinct = [column for column in text[:10] if is_class and distinct_share(column) > 0.8]
        if is_class and not text:
            # Without any text, a mass tells the features apart better than a charge does.
            distinct = [column for column in sorted(about) if distinct_share(column) > 0.8]
        return distinct[0] if distinct else 0
    if text:
        # The first column is a sample's, or only counts the rows, as R and pandas write it.
        return next((column for column in text[:10] if distinct_share(column) > 0.8), text[0])
    is_numbering = len(set(table.text(0))) == len(table) and all(cell.isdigit() for cell in table.text(0))
    if corner and (corner in request.hints.sample_ids or not is_numbering):
        raise InputError(
            f"No column names the features; the first, {corner!r}, holds numbers. Add one, or confirm it with "
            f"{option('id_column')}."
        )
    return 0


def _columns_of_values(table: Table, others: set[int]) -> list[int]:
    holds_values = ~table.is_text
    if table.is_text.all():
        holds_values = np.array([is_call(table.text(column)[-50:]) for column in range(len(table.header))])
    return [column for column in np.flatnonzero(holds_values).tolist() if column not in others and table.header[column]]


def _found_blocks(table: Table, top: Header, request: Request, columns: list[int]) -> list[Block]:
    """The blocks among these columns. Samples whose names have no prefix or suffix are one too."""
    header, sample_ids = table.header, request.hints.sample_ids
    # A name such as "pvalue" describes the features if it comes once, and the samples if it comes with each.
    repeated = [j for j, name in enumerate(header) if names.FEATURE_DETAIL.fullmatch(name) and header.count(name) > 1]
    blocks = discover_blocks(table, sorted({*columns, *repeated}), sample_ids)
    rest = sorted(set(columns).difference(*(block.columns for block in blocks)))
    listed = set(np.array(rest, dtype=int)[are_listed([header[j] for j in rest], sample_ids)].tolist())
    if top.n_edge_columns:
        listed.update(j for j in rest if any("".join(row[j : j + 1]) for row in top.rows_above))
    if any(not is_qualifier(block.quantity.name) for block in blocks):
        known = {sample for block in blocks for sample in block.samples}
        bare = sorted({*named_alike(header, rest), *listed, *(j for j in rest if header[j] in known)})
    else:
        bare = sorted(set(rest).difference(numeric_annotations(table, rest, listed)))
    blocks = [Block(NO_AFFIX, bare, [header[j] for j in bare]), *blocks]
    return [_without_summaries(table, block, sample_ids) for block in blocks]


def _without_summaries(table: Table, block: Block, sample_ids: frozenset[str]) -> Block:
    listed = {column for column, name in zip(block.columns, block.samples, strict=True) if name in sample_ids}
    computed = summaries(table, block.columns, block.samples, listed)
    return block.keeping(column not in computed for column in block.columns)


def _chosen(
    table: Table, blocks: list[Block], request: Request, vendor: Vendor, is_described: bool
) -> tuple[Block, list[str]]:
    """The block to read, and a note if there was a choice."""
    wanted = None if vendor.chooses_own_quantity else request.options.quantity
    offered = [block.quantity.name for block in blocks]
    if [block.quantity for block in blocks] == [NO_AFFIX]:
        if wanted:
            raise only_one_quantity()
        if request.options.orientation == "auto" and names_only_quantities(blocks[0].samples):
            raise InputError(
                f"Its columns ({listing(blocks[0].samples, 3)}) are quantities of one sample. Merge the samples' "
                f"files into one table, or use {option('orientation', 'columns')} if these are the names of samples."
            )
        return blocks[0], []
    if wanted and wanted.casefold() == ALL and not is_described:
        return _with_full_names(table, blocks), []
    if wanted:
        block = blocks[named_quantity(wanted, offered)]
    elif is_described:
        # A quantity that was switched off may still have its columns, with nothing in them.
        block = next((block for block in blocks if _has_values(table, block)), blocks[0])
    elif len(likely := _likely(table, blocks, request)) == 1:
        block = likely[0]
    elif all(_is_listed_in_full(table, block, request) for block in likely):
        return _with_full_names(table, likely), []
    else:
        likely_first = sorted(offered, key=lambda name: all(name != block.quantity.name for block in likely))
        raise unclear_quantity(
            likely_first, f", or use {option('quantity', ALL)} if each column is a sample of its own"
        )
    note = quantity_note(block.quantity.name, offered)
    if not is_described and (_is_listed_in_full(table, block, request) or all(map(str.isdecimal, block.samples))):
        return replace(_with_full_names(table, [block]), quantity=block.quantity), [note]
    return block, [note]


def _has_values(table: Table, block: Block) -> bool:
    return any(np.nan_to_num(table.numbers[:, column]).any() for column in block.columns)


def _likely(table: Table, blocks: list[Block], request: Request) -> list[Block]:
    """The blocks that could be the measurements: not p-values, nor a few means, nor what the sample table omits."""
    if usual := [block for block in blocks if block.is_usual]:
        return usual
    likely = [block for block in blocks if _is_listed_in_full(table, block, request) and block.quantity != NO_AFFIX]
    if likely:
        return [block for block in blocks if _is_listed_in_full(table, block, request)]
    # A block of one or two columns is too small to be the samples, if another block has many.
    fewest = min(_FEWEST_SAMPLES, max(len(block.columns) for block in blocks))
    likely = [
        block for block in blocks if not is_qualifier(block.quantity.name) and len(block.columns) >= fewest
    ] or blocks
    n_samples = max(len(block.columns) for block in likely)
    return [block for block in likely if block.quantity == NO_AFFIX or len(block.columns) > n_samples / 2]


def _is_listed_in_full(table: Table, block: Block, request: Request) -> bool:
    """Whether the sample table has these columns' whole names."""
    return any(table.header[column] in request.hints.sample_ids for column in block.columns)


def _with_full_names(table: Table, blocks: list[Block]) -> Block:
    columns = sorted(column for block in blocks for column in block.columns)
    return Block(NO_AFFIX, columns, [table.header[column] for column in columns])


def _samples(block: Block, header: Header) -> pd.DataFrame:
    above = [
        (row[0] or "group", typed(row[j] if j < len(row) else "" for j in block.columns)) for row in header.rows_above
    ]
    own = [(name, typed(cells)) for name, cells in block.annotations.items()]
    return sample_frame(run_names(block.samples), [*above, *own], header.label)
