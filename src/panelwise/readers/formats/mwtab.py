"""The Metabolomics Workbench's mwTab."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.readers.assemble import with_subject
from panelwise.readers.clinical.sample_tables import SampleTable, columns_of, join_all
from panelwise.readers.feature_rows import from_feature_rows, sample_columns
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import find_header
from panelwise.readers.grids.table import Table
from panelwise.readers.ids import match_ids
from panelwise.readers.inapplicable import InapplicableOption
from panelwise.readers.layers import join_layers
from panelwise.readers.names import FEATURE_DETAIL, made_unique
from panelwise.readers.request import Request
from panelwise.spelling import option

_DATA_BLOCKS = ("MS_METABOLITE_DATA", "NMR_METABOLITE_DATA", "NMR_BINNED_DATA", "DIRECT_INFUSION_METABOLITE_DATA")
_TITLE = "#METABOLOMICS"
_FACTORS = "SUBJECT_SAMPLE_FACTORS"
_SAMPLE = "Sample ID"
_SUBJECT = "Subject ID"
# A bar or semicolon separates only where a name follows, since values such as PC 16:0|18:1 hold them too.
_BETWEEN_FACTORS = re.compile(r"\|(?=(?:\s|[^\W\d])[^|:]*:)")
_BETWEEN_DETAILS = re.compile(r";(?=[^;=]*=)")


@dataclass(frozen=True)
class _Analysis:
    """The rows of one analysis. A study's download has several, such as positive and negative ions."""

    grid: Grid
    rows: range

    @property
    def name(self) -> str:
        found = re.search(r"ANALYSIS_ID:(\w+)", " ".join(self.grid.row(self.rows.start)))
        return found[1] if found else "analysis"

    def lines(self, label: str) -> list[list[str]]:
        return [self.grid.row(row) for row in self.rows if self.grid.first_cell(row).endswith(label)]

    def locate(self, label: str) -> int | None:
        row = self.grid.locate(label, self.rows.start)
        return row if row is not None and row in self.rows else None


def recognises(request: Request) -> bool:
    return any(row[0].startswith(_TITLE) for row in request.grid.head[:8] if row)


def read(request: Request, open_beside: Callable[[Path], Grid]) -> Dataset:
    """`open_beside` opens the results file, which holds the values of an untargeted study."""
    analyses = _analyses(request.grid)
    if wanted := request.options.quantity:
        if wanted.upper() not in analyses:
            raise InapplicableOption(
                "quantity",
                f"It has no analysis {wanted!r}. {option('quantity')} can be {listing(analyses)}.",
            )
        analyses = {wanted: analyses[wanted.upper()]}
    layers = {name: _read_analysis(analysis, request.path, open_beside) for name, analysis in analyses.items()}
    first, *others = layers.values()
    if not others:
        return first
    if not set(first.samples.index).intersection(*(other.samples.index for other in others)):
        raise InputError(
            f"It holds the analyses {listing(layers)}, of different samples. Name one with {option('quantity')}."
        )
    return join_layers(layers).noting(f"Joined the analyses {listing(layers)}; {option('quantity')} names one alone.")


def sample_table(name: str, request: Request) -> SampleTable:
    return _factors(name, _factor_lines(_Analysis(request.grid, range(len(request.grid)))))


def _analyses(grid: Grid) -> dict[str, _Analysis]:
    starts = [row for row in range(len(grid)) if grid.first_cell(row).startswith(_TITLE)]
    analyses = [_Analysis(grid, range(start, stop)) for start, stop in pairwise([*starts, len(grid)])]
    return dict(zip(made_unique([analysis.name for analysis in analyses]), analyses, strict=True))


def _read_analysis(analysis: _Analysis, path: Path | None, open_beside: Callable[[Path], Grid]) -> Dataset:
    lines = _factor_lines(analysis)
    notes = []
    if block := _data_block(analysis):
        table, factors_row = _values(analysis.grid, analysis.grid.row(block.start), block[1:])
    else:
        results = _results_file(analysis, path)
        grid = open_beside(results)
        header = find_header(grid)
        table, factors_row = _values(grid, header.names, range(header.row + 1, len(grid)))
        notes.append(f"The values are from {results.name}, which this file names.")
    if factors_row and (match_ids(table.header[1:], [line[1] for line in lines])[0] < 0).all():
        # The block's own row of factors serves where it names the samples otherwise.
        lines = [["", sample, factors, ""] for sample, factors in zip(table.header[1:], factors_row[1:], strict=False)]
    # Some blocks have columns of masses, ids or formulas between the names and the samples.
    listed = {line[1] for line in lines}
    candidates = [
        j
        for j, name in enumerate(table.header)
        if j and name and (name in listed or not FEATURE_DETAIL.fullmatch(name))
    ]
    columns, left_out = sample_columns(table, candidates)
    is_logged = any(
        re.search(r"\b(log\d*|ln)\b", " ".join(line[1:]), re.IGNORECASE) for line in analysis.lines(":UNITS")
    )
    data = from_feature_rows(table, columns, table.text(0), format="mwtab", scale="log" if is_logged else None)
    factors = _factors("the study's factors", lines)
    return with_subject(
        join_all(data.noting(*notes, *left_out), [[factors]], ReadOptions(samples_id_column=_SAMPLE)), _SUBJECT
    )


def _factor_lines(analysis: _Analysis) -> list[list[str]]:
    """Each sample's subject, id, factors and further details. Every analysis repeats them."""
    lines = dict.fromkeys(tuple([*line, "", "", "", ""][1:5]) for line in analysis.lines(_FACTORS))
    if not (listed := [list(line) for line in lines if line[1]]):
        raise InputError(f"This mwTab has no {_FACTORS} lines. The file seems cut off.")
    return listed


def _factors(name: str, lines: list[list[str]]) -> SampleTable:
    records = [
        [
            (_SAMPLE, sample),
            (_SUBJECT, subject),
            *_pairs(factors, _BETWEEN_FACTORS, ":"),
            *_pairs(more, _BETWEEN_DETAILS, "="),
        ]
        for subject, sample, factors, more in lines
    ]
    # A dash is the Workbench's mark for a missing annotation.
    columns = columns_of([[(key, value) for key, value in record if value not in ("-", "")] for record in records])
    return SampleTable(name, {_SAMPLE: [""] * len(records)} | columns, subject=_SUBJECT)


def _pairs(text: str, between: re.Pattern[str], within: str) -> list[tuple[str, str]]:
    """A name that repeats, as that of the raw files does, keeps its last value."""
    parts = (pair.partition(within) for pair in between.split(text))
    return list({key.strip(): value.strip() for key, _, value in parts}.items())


def _data_block(analysis: _Analysis) -> range | None:
    """The rows of the block of values, from its header on. An untargeted study's has headings at most."""
    for block in _DATA_BLOCKS:
        if (begin := analysis.locate(f"{block}_START")) is None:
            continue
        if (end := analysis.locate(f"{block}_END")) is None:
            raise InputError(f"This mwTab lacks {block}_END. The file seems cut off.")
        if any(not _is_row_of_factors(analysis.grid, row) for row in range(begin + 2, end)):
            return range(begin + 1, end)
    return None


def _values(grid: Grid, header: list[str], rows: range) -> tuple[Table, list[str]]:
    """The table in these rows, and its row of factors if it starts with one."""
    factors_row = grid.row(rows[0]) if rows and _is_row_of_factors(grid, rows[0]) else []
    return grid.table(header, rows.start + bool(factors_row), rows.stop, verbatim=[0]), factors_row


def _is_row_of_factors(grid: Grid, row: int) -> bool:
    return grid.first_cell(row).casefold() == "factors"


def _results_file(analysis: _Analysis, path: Path | None) -> Path:
    named = [line[1].partition("UNITS:")[0].strip() for line in analysis.lines("_RESULTS_FILE") if len(line) > 1]
    if not any(named):
        raise InputError("This mwTab has no block of values and names no results file. It may be cut off.")
    # Only the name counts, so that a file cannot send us to another folder.
    name = PureWindowsPath(next(filter(None, named))).name
    if path is None or not (path.parent / name).is_file():
        raise InputError(
            f"Its values are in a separate file, {name}. Put that beside it, or pass that as the data and this file "
            f"with {option('samples')}."
        )
    return path.parent / name
