"""The data frames and matrices in an R file (.rds, .rda), each of which is a sheet.

rdata parses the file. Its conversion to pandas is not used, since that merges columns that share a name, flattens a
matrix of text, and fails on the whole workspace over one object that is no table.
"""

import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers import limits
from panelwise.readers.files import parsing
from panelwise.readers.formats.spss_stata import with_labels
from panelwise.readers.grids.frame import FrameGrid
from panelwise.readers.grids.workbook import named_sheets
from panelwise.readers.names import numbered

SIGNATURE = re.compile(rb"RD[XAB][23]\r?\n|X\n\0\0\0|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n")
_VECTORS = ("LGL", "INT", "REAL", "STR")
_LATIN1_FLAG = 4
_TIME_UNITS = {"Date": "D", "POSIXct": "s"}

# rdata's RObject, which is not named here so that rdata is imported only for an R file.
Node = Any


def read_grids(content: bytes, wanted: str | None, options: ReadOptions) -> list[FrameGrid]:
    """The table of that name, or else all of them."""
    with parsing("an R data file"), warnings.catch_warnings():
        # rdata warns of the file's extension and of stored functions. Neither matters here.
        warnings.simplefilter("ignore")
        tables = {name: table for name, table in _tables(_parse(content), "") if not table.empty}
    if not tables:
        raise InputError(
            "This R file holds no data frame or matrix. In R, take the table out of its object, with assay(x), "
            "exprs(x), as.matrix(x) or as.data.frame(colData(x)), and save that with saveRDS."
        )
    return [FrameGrid.of_file(tables[name], options, "r", name) for name in named_sheets(list(tables), wanted)]


def _parse(content: bytes) -> Node:
    """R keeps 1:n as three numbers, so a file of 200 bytes can expand to gigabytes, as an archive can."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    n_bytes = 0

    def expand(kind: bytes, sequence: Node) -> Any:
        nonlocal n_bytes
        n_bytes += 8 * int(sequence.value[0])
        limits.check_bytes(n_bytes, len(content))
        return DEFAULT_ALTREP_MAP[kind](sequence)

    limited = {kind: partial(expand, kind) for kind in (b"compact_intseq", b"compact_realseq")}
    return parse_data(content, altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **limited}).object


def _tables(node: Node, path: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The tables in an object and in the lists within it, named as R would reach them."""
    attributes = _attributes(node)
    if "row.names" in attributes:
        yield path or "data", _data_frame(node)
    elif _is_matrix(node):
        yield path or "data", _matrix(node)
    elif _kind(node) == "VEC" and "names" not in attributes:
        for number, part in enumerate(node.value, 1):
            yield from _tables(part, f"{path}[[{number}]]")
    else:
        for name, part in _members(node):
            yield from _tables(part, f"{path}${name}" if path else name)


def _data_frame(node: Node) -> pd.DataFrame:
    row_names = _attributes(node)["row.names"]
    is_counted = _kind(row_names) == "INT" and np.ma.is_masked(row_names.value)
    index = pd.RangeIndex(1, abs(int(row_names.value[1])) + 1) if is_counted else pd.Index(_cells(row_names))
    columns = [(name, cells) for name, cells in _columns(node) if len(cells) == len(index)]
    frame = pd.DataFrame({place: cells for place, (_, cells) in enumerate(columns)}, index=range(len(index)))
    # Integer row names are usually old row numbers, so they are used only if no column has ids.
    has_ids = bool(columns) and pd.api.types.infer_dtype(frame[0]) == "string" and frame[0].is_unique
    if _kind(row_names) != "INT" or not has_ids:
        frame = frame.set_axis(index)
    return frame.set_axis([name for name, _ in columns], axis=1)


def _columns(node: Node) -> Iterator[tuple[str, Any]]:
    """A data frame's columns. One can be a whole matrix, as spectra are kept; a list has no one value for each row."""
    for name, part in _members(node):
        if _is_matrix(part) and _attributes(part)["dim"].value[1] > 1:
            yield from ((str(inner), cells.to_numpy()) for inner, cells in _matrix(part).items())
        elif _kind(part) in _VECTORS:
            yield name, _column(part)
        elif "row.names" in _attributes(part):
            yield from _columns(part)


def _is_matrix(node: Node) -> bool:
    attributes = _attributes(node)
    return _kind(node) in _VECTORS and "dim" in attributes and len(attributes["dim"].value) == 2


def _matrix(node: Node) -> pd.DataFrame:
    attributes = _attributes(node)
    cells = _cells(node).reshape(attributes["dim"].value, order="F")
    names = attributes["dimnames"].value if "dimnames" in attributes else [None, None]
    rows, columns = (_cells(given) if given and _kind(given) == "STR" else None for given in names)
    return pd.DataFrame(cells, index=rows, columns=numbered("V", cells.shape[1]) if columns is None else columns)


def _column(node: Node) -> Any:
    """A vector as R would print it: a factor's levels, a date, or the value labels that haven keeps."""
    attributes = _attributes(node)
    cells = _cells(node)
    if "levels" in attributes:
        levels = np.append(np.array([None]), _cells(attributes["levels"]))
        return levels[np.nan_to_num(cells).astype(int)]
    # haven keeps the codes that SPSS declares missing.
    if "na_values" in attributes:
        cells = pd.Series(cells).mask(np.isin(cells, _cells(attributes["na_values"]))).to_numpy()
    if "na_range" in attributes:
        cells = np.where(pd.Series(cells).between(*_cells(attributes["na_range"])), np.nan, cells)
    if "labels" in attributes and "names" in _attributes(attributes["labels"]):
        labels = attributes["labels"]
        by_code = dict(zip(_cells(labels), _cells(_attributes(labels)["names"]), strict=True))
        return with_labels(pd.Series(cells), by_code).to_numpy()
    for kind in _cells(attributes["class"]) if "class" in attributes else ():
        if kind in _TIME_UNITS and _kind(node) != "STR":
            times = pd.to_datetime(cells, unit=_TIME_UNITS[kind], errors="coerce")
            return (times.date if kind == "Date" else times).astype(object)
    return cells


def _cells(node: Node) -> np.ndarray:
    if _kind(node) == "STR":
        return np.array([_text(cell) for cell in node.value], dtype=object)
    if _kind(node) == "LGL":
        return np.where(np.ma.getmaskarray(node.value), np.array(None), np.where(node.value, "TRUE", "FALSE"))
    return np.ma.filled(node.value.astype(float), np.nan) if np.ma.isMaskedArray(node.value) else node.value


def _text(node: Node) -> str | None:
    if node.value is None:
        return None
    return node.value.decode("latin-1" if node.info.gp & _LATIN1_FLAG else "utf-8", "replace")


def _attributes(node: Node) -> dict[str, Node]:
    return dict(_members(node.attributes)) if node.attributes else {}


def _members(node: Node) -> Iterator[tuple[str, Node]]:
    """The named parts of a list, or of the chain of pairs in which R keeps attributes and workspaces."""
    if _kind(node) == "VEC":
        names = _attributes(node).get("names")
        yield from zip(_cells(names), node.value, strict=True) if names else ()
    while _kind(node) == "LIST":
        if node.tag:
            yield _text((node.tag.referenced_object or node.tag).value) or "", node.value[0]
        node = node.value[1]


def _kind(node: Node) -> str:
    return node.info.type.name
