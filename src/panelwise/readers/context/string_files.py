"""STRING's downloads: the links of a whole species, or the table that its website exports."""

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import to_floats
from panelwise.errors import InputError
from panelwise.readers import files
from panelwise.spelling import option

LEAST_SCORE = 400  # of 1000: STRING's "medium confidence"
_CHUNK = 500_000


def _chunks(path: Path, **options: Any) -> Iterator[pd.DataFrame]:
    """A species has millions of links, so the file is never held whole."""
    if not path.is_file():
        raise InputError("There is no such file.")
    with files.parsing("a STRING file"), pd.read_csv(path, chunksize=_CHUNK, na_filter=False, **options) as reader:
        yield from reader


def _header(path: Path) -> list[str]:
    return list(next(_chunks(path, sep=r"\s+", nrows=1, dtype=str, index_col=False, usecols=lambda _: True)).columns)


def _names(links: Path, info: Path | None) -> pd.Series:
    """The gene symbol of each protein id."""
    if info is None:
        beside = sorted(links.parent.glob("*protein.info*"))
        species = re.match(r"(\d+\.)?", links.name)
        info = next((path for path in beside if species and path.name.startswith(species[0])), None)
    if info is None:
        raise InputError(
            f"{links}: Its proteins have only ids. Pass STRING's protein.info file with {option('string_info')}."
        )
    with files.naming(info):
        if _header(info)[1:2] != ["preferred_name"]:
            raise InputError("This is not STRING's protein.info file, whose second column is preferred_name.")
        table = pd.concat(_chunks(info, sep="\t", usecols=[0, 1], dtype=str, quoting=3))
    return table.drop_duplicates(table.columns[0]).set_index(table.columns[0])["preferred_name"]


def _scores(cells: pd.Series) -> np.ndarray:
    """They are read as text, since pandas' own parser of numbers crashes on some words."""
    numbers = to_floats(cells.cat.categories)
    if np.isnan(numbers).any():
        raise InputError(
            f"The score {cells.cat.categories[np.isnan(numbers)][0][:40]!r} is no number. It may be cut off."
        )
    return numbers[cells.cat.codes]


def read_links(path: Path, info: Path | None, wanted: Callable[[str], bool]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The confident links between the `wanted` gene symbols, with scores from 0 to 1; and the file's checksum."""
    with files.naming(path):
        header = _header(path)
        exported = header[:2] in (["#node1", "node2"], ["node1", "node2"])
        if "combined_score" not in header or not (exported or header[:2] == ["protein1", "protein2"]):
            raise InputError(
                "This is not a STRING links file, whose columns are protein1, protein2 and combined_score."
            )
    names = None if exported else _names(path, info)
    types = dict.fromkeys([*header[:2], "combined_score"], "category")
    parts, known = [], False
    with files.naming(path):
        for chunk in _chunks(path, sep="\t" if exported else r"\s+", usecols=list(types), dtype=types):
            chunk = chunk.set_axis(["first", "second", "score"], axis=1)
            chunk["score"] = _scores(chunk["score"]) / (1 if exported else 1000)
            for end in ("first", "second"):
                ids = chunk[end].cat.categories
                genes = pd.Series(ids, ids, dtype=object) if names is None else names.reindex(ids).dropna()
                chunk[end] = chunk[end].map({each: gene for each, gene in genes.items() if wanted(gene)}).astype(object)
                known |= chunk[end].notna().any()
            parts.append(chunk[chunk["score"] >= LEAST_SCORE / 1000].dropna())
        if not known:
            raise InputError(
                "None of its proteins was measured. Check the species, and that features have gene symbols."
            )
    with path.open("rb") as stream:
        return pd.concat(parts), {"file": str(path), "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
