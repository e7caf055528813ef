"""`gene_names`: the gene, name and UniProt id of each feature, from a table of annotations."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from panelwise.dataset import MISSING_WORDS, Dataset, spell
from panelwise.errors import InputError, listing
from panelwise.options.base import Table
from panelwise.options.reading import ReadOptions
from panelwise.readers import files, names
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.header import find_header
from panelwise.readers.opening import open_grids
from panelwise.spelling import option

# Headings without their punctuation, the surest first. Agilent's GENE_NAME is a description, and BioMart's a symbol.
_HEADINGS = {
    "gene": (
        r"(entrez|official|approved|hgnc|hugo|mgi)?(gene)?symbols?",
        r"genenamesprimary|externalgenename|entrezgenename",
        r"(pg)?genes?(names?)?|geneassignment",
    ),
    "name": (
        r"genetitle|(gene|protein)?descriptions?|proteinnames?|approvedname|targetfullname",
        r"definition|(gene)?name",
    ),
    "uniprot": (r"uniprot(kb)?(swissprot)?(ids?|accessions?)?|entry",),
}
_ACCESSION = re.compile(
    r"(?:(?:sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?(?:\|.*)?"
    r"|(ENS[A-Z]*\d+|[NX][MRP]_\d+)(?:\.\d+)?"
)
_NUMBERED_COPY = re.compile(r" \(\d+\)$")

Columns = dict[str, list[str]]


def with_gene_names(data: Dataset, path: Table) -> Dataset:
    """What the table says of a feature replaces what the data said. Feature ids do not change."""
    with files.naming(path):
        file = files.load(Path(path).expanduser())
        columns = _columns(max(open_grids(file, None, ReadOptions()), key=len))
        details = _details(columns)
        rows_of = _matching_rows(data, columns, details["gene"])
    features = data.features.copy()
    for detail, heading in details.items():
        parts = [_symbols(cell, heading) if detail == "gene" else [cell] for cell in columns[heading]]
        found = np.array([_joined(part for row in rows for part in parts[row]) for rows in rows_of], dtype=object)
        features[detail] = np.where(found != "", found, features.get(detail, ""))
    n_named = (features["gene"] != "").sum()
    note = f"With {Path(path).name}, {n_named:,} of {data.n_features:,} features have a gene."
    source = {"file": str(path), "sha256": file.sha256}
    return replace(data, features=features, sources=(*data.sources, source)).noting(note)


def _columns(grid: Grid) -> Columns:
    """The columns that can hold ids or details. GEO wraps its platforms' tables in lines of their own."""
    begin = grid.locate("!platform_table_begin")
    if begin is None:
        header = find_header(grid)
        headings = header.names
        rows = range(header.row + 1, len(grid))
    elif (end := grid.locate("!platform_table_end", begin)) is None:
        raise InputError("This GEO platform lacks the end of its table. The file seems cut off.")
    else:
        headings = grid.row(begin + 1)
        rows = range(begin + 2, end)
    if len(headings) > 1 and _ACCESSION.fullmatch(headings[0]):
        # A list without a header, such as the features.tsv of 10x Genomics.
        headings = ["id", "gene"]
        rows = range(rows.start - 1, rows.stop)
    places = [
        place
        for place, heading in enumerate(headings)
        if place == 0 or names.is_id(heading) or names.FEATURE_ID.fullmatch(heading) or _is_about_genes(heading)
    ]
    body = [[spell(cells[j]) if j < len(cells) else "" for j in places] for cells in map(grid.cells, rows)]
    labels = names.made_unique([headings[place] for place in places])
    return {label: [row[place] for row in body] for place, label in enumerate(labels)}


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def _is_about_genes(heading: str) -> bool:
    patterns = (pattern for own in _HEADINGS.values() for pattern in own)
    return any(re.fullmatch(pattern, _bare(heading)) for pattern in (*patterns, r".*(ensembl|entrez|refseq).*"))


def _details(columns: Columns) -> dict[str, str]:
    """The heading of the column for each of gene, name and uniprot that the table has."""
    details: dict[str, str] = {}
    for detail, patterns in _HEADINGS.items():
        fitting = [heading for pattern in patterns for heading in columns if re.fullmatch(pattern, _bare(heading))]
        # In a table of "gene" and "gene_name", the first holds the ids.
        fitting.sort(key=lambda heading: heading == next(iter(columns)) and _bare(heading) == "gene")
        if unused := [heading for heading in fitting if heading not in details.values()]:
            details[detail] = unused[0]
    if "gene" not in details:
        raise InputError("No column is headed like gene symbols. Head that column 'gene', and the ids 'id'.")
    return details


def _matching_rows(data: Dataset, columns: Columns, gene_heading: str) -> list[list[int]]:
    """Each feature's rows in the table, by the column that holds most of the features' ids or UniProt ids."""
    layers = data.features["layer"] if "layer" in data.features else [""] * data.n_features
    ids = [name.removeprefix(f"{layer}:") for name, layer in zip(data.features.index, layers, strict=True)]
    sides = [ids, *([list(data.features["uniprot"])] if "uniprot" in data.features else [])]
    wanted = [[_keys(name) for name in side] for side in sides]
    pairings = []
    # Symbols are tried last, since they match only where the ids are genes already.
    for heading in sorted(columns, key=lambda heading: heading == gene_heading):
        rows_by_key = defaultdict(list)
        for row, cell in enumerate(columns[heading]):
            for key in _keys(cell):
                rows_by_key[key].append(row)
        for side in wanted:
            pairings.append([[row for key in keys for row in rows_by_key.get(key, ())] for keys in side])
        if all(max(pairings, key=_n_matched)):
            break
    best = max(pairings, key=_n_matched)
    if not any(best):
        first = next(iter(columns.values()))
        raise InputError(
            f"None of the features ({listing(ids, 2)}) is in this table ({listing(first, 2)}). Pass the annotation of "
            f"this platform to {option('gene_names')}, with the ids in its first column."
        )
    return best


def _n_matched(rows_of: list[list[int]]) -> int:
    return sum(map(bool, rows_of))


def _keys(cell: str) -> list[str]:
    """The ids in a cell such as a protein group, without their isoform or version, in any letter case."""
    keys = []
    for part in _NUMBERED_COPY.sub("", cell).split(";"):
        found = _ACCESSION.fullmatch(part.strip())
        keys.append((found[1] or found[2] if found else part.strip()).casefold())
    return list(filter(None, keys))


def _symbols(cell: str, heading: str) -> list[str]:
    if heading == "gene_assignment":
        # Affymetrix writes "accession // symbol // title // ..." for each transcript, with /// between them.
        return re.findall(r"(?:^|/// )[^/]* // (\S+)", cell)
    if heading == "Gene Names":
        # UniProt lists synonyms after the symbol.
        return re.findall(r"(?:^|; )([^\s;]+)", cell)
    return re.split("///|;", cell)


def _joined(cells: Iterable[str]) -> str:
    texts = dict.fromkeys(cell.strip() for cell in cells)
    return ";".join(text for text in texts if text.casefold() not in MISSING_WORDS and text != "-")
