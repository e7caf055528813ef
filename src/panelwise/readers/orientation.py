"""Whether the samples of a plain table are its rows or its columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.readers import names
from panelwise.readers.grids.header import Header
from panelwise.readers.grids.table import Table
from panelwise.readers.ids import embedded_ids, loose_key
from panelwise.readers.inapplicable import no_effect
from panelwise.readers.layouts.numeric_annotations import named_alike
from panelwise.readers.layouts.quantities import is_measure
from panelwise.readers.request import Request
from panelwise.spelling import option

Orientation = Literal["rows", "columns"]
_UNITS = re.compile(r"units?|#q2:types|", re.IGNORECASE)
_TARGET = re.compile(r"(?:target|detector)(?:[\W_]?(?:name|gene|id))?", re.IGNORECASE)
_OF_FEATURES_TOO = re.compile(r"class|order|type|group|.*label", re.IGNORECASE)
_TAXON = re.compile(r"(?:asv|z?otu)[\W_]?\d+", re.IGNORECASE)
_DESCRIBES_FEATURES = frozenset({"mz", "rt", "kingdom", "phylum", "genus"})
_NAMES_TRIED = 2000
_FEWEST_ROWS = 10
_FAR_APART = 0.6  # standard deviation of the rows' medians, in powers of ten
_ALIKE_RANKS = 0.12  # Unrelated columns lie about 0.22 from their median rank.


def orient(table: Table, header: Header, request: Request) -> tuple[Orientation, list[str]]:
    """Where the samples are, by the strongest evidence there is, and a note if that was only the shape."""
    if request.options.orientation != "auto":
        return request.options.orientation, []
    for for_rows, for_columns in _evidence(table, header, request):
        if for_rows != for_columns:
            return "rows" if for_rows else "columns", []
    n_rows, n_columns = table.numbers.shape
    if max(n_rows, n_columns) >= max(500, 5 * min(n_rows, n_columns)):
        guess: Orientation = "rows" if n_columns > n_rows else "columns"
        return guess, [
            f"Only the shape suggests that the samples are the {guess}; if not, use {option('orientation')}."
        ]
    raise _ambiguous(table)


def check_orientation(options: ReadOptions, known: Orientation) -> None:
    if options.orientation not in ("auto", known):
        raise no_effect("orientation", f"in this format the samples are the {known}")


def _ambiguous(table: Table) -> InputError:
    return InputError(
        f"The samples could be the rows ({listing(table.text(0), 2)}) or the columns "
        f"({listing(table.header[1:], 2)}). Say which with {option('orientation', 'rows')} or "
        f"{option('orientation', 'columns')}."
    )


def _evidence(table: Table, top: Header, request: Request) -> Iterator[tuple[bool, bool]]:
    """Clues as pairs of (samples are rows, samples are columns), strongest first."""
    header, hints = table.header[:_NAMES_TRIED], request.hints
    first_column = table.text(0)[:_NAMES_TRIED]
    text_columns = [int(column) for column in np.flatnonzero(table.is_text)[:20]]
    id_cells = [table.text(column)[:_NAMES_TRIED] for column in sorted({*list(table.verbatim)[:20], *text_columns})]
    both_match = False
    if hints.sample_ids:
        known = frozenset(map(loose_key, hints.sample_ids))
        # Annotations repeat, and ids do not: a column of M and F also turns up in the sample table.
        down = max(len(known.intersection(map(loose_key, cells))) / len(cells) for cells in id_cells)
        across = len(known.intersection(map(loose_key, header[1:]))) / len(header)
        if not down and not across:
            down, across = (_embedded_share(ids, hints.sample_ids) for ids in (first_column, header[1:]))
        both_match = min(down, across) > 0.5
        if not both_match:
            yield down > max(0.5, across), across > max(0.2, down)
    yield bool(hints.feature_ids.intersection(table.header)), bool(hints.feature_ids.intersection(table.text(0)))
    yield request.grid.kind == "dataframe", False

    # The labels along a top edge say what its columns are.
    edge = [top.label, *(row[0] for row in top.rows_above)] if top.n_edge_columns else []
    of_samples = names.either(names.SAMPLE_ID, names.PATIENT_ID, names.CLINICAL)
    yield bool(names.matching(names.FEATURE_ID, edge)), bool(names.matching(of_samples, edge[:1]))

    label_rows = [row for row in table.text_rows() if not _UNITS.fullmatch(table.text(0)[row])]
    has_label_row = any(row < 20 and _is_label_row(table, row) for row in label_rows[:20])
    # A "Target" that names each row is a qPCR assay, and no class.
    assays = [j for j in text_columns if _TARGET.fullmatch(table.header[j]) and len(set(table.text(j))) == len(table)]
    clinical = [j for j in names.matching(names.CLINICAL, header) if j not in assays]
    # "Height[s1]", "Height[s2]" and so on are the heights of peaks, not of patients.
    peaks = {j for j in named_alike(header, clinical) if is_measure(header[j])}
    clinical = [j for j in clinical if j not in peaks]
    has_clinical_column = any(any(table.text(column)) for column in clinical)
    yield False, not has_clinical_column and (has_label_row or bool(names.matching(names.CLINICAL, first_column[:3])))
    corner = next(filter(None, header[:2]), "")
    is_named_id = (
        table.is_text[header.index(corner)] or len(set(first_column)) == len(first_column) or not any(first_column)
    )
    yield (
        bool(names.SAMPLE_ID.fullmatch(corner) or names.PATIENT_ID.fullmatch(corner)),
        bool(is_named_id and names.FEATURE_ID.fullmatch(corner)),
    )
    if clinical and all(_OF_FEATURES_TOO.fullmatch(header[column]) for column in clinical):
        is_named = _is_named_as_features_by_samples(header, first_column)
        yield False, (is_named and _columns_rank_rows_alike(table.numbers)) or _rows_are_features(table)
    described = names.either(names.FEATURE_ID, names.FEATURE_DETAIL)
    has_feature_column = bool(assays) or any(described.fullmatch(table.header[column]) for column in text_columns)
    yield has_clinical_column or bool(names.matching(names.SAMPLE_ID, header)), has_feature_column
    if both_match:
        raise _ambiguous(table)
    yield bool(names.matching(names.READ_TALLY, header)), bool(names.matching(names.READ_TALLY, first_column))
    yield (
        names.mostly(names.LIKE_A_SAMPLE, first_column) or names.mostly(names.LIKE_A_FEATURE, header[1:]),
        names.mostly(names.LIKE_A_SAMPLE, header[1:]) or names.mostly(names.LIKE_A_FEATURE, first_column),
    )
    # An instrument's files are samples, and a mass beside a retention time describes a feature.
    has_details = len(names.matching(names.FEATURE_DETAIL, header[:20])) > 1
    yield names.mostly(names.RUN, first_column), has_details or len(names.matching(names.RUN, header)) > 1
    yield False, _names_samples(header) or _rows_are_features(table)
    has_levels = any(_repeats(table.text(column)[:_NAMES_TRIED]) for column in text_columns)
    has_row_names = table.is_text[0] or not header[0] or names.is_id(header[0])
    yield has_levels or not has_row_names or len(table) == 1 or request.grid.has_known_header, False


def _names_samples(header: Sequence[str]) -> bool:
    ends_so = all(map(names.LIKE_A_SAMPLE.fullmatch, header[-4:]))
    return len(header) > 4 and (ends_so or names.mostly(names.LIKE_A_SAMPLE, header))


def _is_named_as_features_by_samples(header: Sequence[str], first_column: np.ndarray) -> bool:
    if names.mostly(names.LIKE_A_SAMPLE, first_column) or names.matching(names.SAMPLE_ID, header):
        return False
    unnumbered = [name for name in (*header[:20], *header[-20:]) if not names.numbered_share([name])]
    words = {word for name in unnumbered for word in names.split_words(name)}
    return bool(words & _DESCRIBES_FEATURES) or _names_samples(header) or names.mostly(_TAXON, first_column)


def _rows_are_features(table: Table) -> bool:
    """Whether the rows lie orders of magnitude apart in columns that are alike. Samples never differ so much."""
    if len(table) < _FEWEST_ROWS or names.matching(names.SAMPLE_ID, table.header[:_NAMES_TRIED]):
        return False
    # Each series of numbered names is tried alone, since another may hold scores or times.
    series = defaultdict(list)
    for column in np.flatnonzero(~table.is_text[:_NAMES_TRIED]).tolist():
        series[re.sub(r"\d+", "0", table.header[column])].append(column)
    for columns in (columns for columns in series.values() if len(columns) > 3):
        values = table.numbers[:: len(table) // 500 + 1, columns]
        logs = np.log10(pd.DataFrame(values).where(values > 0))
        by_row, by_column = (logs.median(axis=axis).std() for axis in (1, 0))
        if by_row > max(_FAR_APART, 3 * by_column) and _columns_rank_rows_alike(values):
            return True
    return False


def _columns_rank_rows_alike(numbers: np.ndarray) -> bool:
    """Features span orders of magnitude, so samples agree on their order."""
    values = pd.DataFrame(numbers[:: len(numbers) // 500 + 1, :: numbers.shape[1] // 500 + 1])
    ranks = values.loc[:, values.nunique() > 2].rank(pct=True)
    distances = ranks.sub(ranks.median(axis=1), axis=0).abs().mean()
    return bool(len(distances) > 3 and distances.median() < _ALIKE_RANKS)


def _is_label_row(table: Table, row: int) -> bool:
    cells = table.words["text"][table.words["row"] == row].tolist()
    return _repeats(cells) and len(set(cells)) > 1


def _repeats(cells: Sequence[str] | np.ndarray) -> bool:
    return len(set(cells)) <= len(cells) / 2


def _embedded_share(texts: Sequence[str] | np.ndarray, sample_ids: frozenset[str]) -> float:
    found = embedded_ids(texts[:200], sample_ids)
    return sum(bool(each and not each.id.isdecimal()) for each in found) / max(len(found), 1)
