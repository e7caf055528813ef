"""SPSS and Stata files, through pyreadstat."""

import io
import re

import pandas as pd

from panelwise.dataset import MISSING_WORDS
from panelwise.options.reading import ReadOptions
from panelwise.readers.files import parsing
from panelwise.readers.grids.frame import FrameGrid

# Before version 13, a Stata file starts with its format's number and its byte order.
SIGNATURE = re.compile(rb"(?P<spss>\$FL[23]@\(#\))|<stata_dta>|[\x66-\x73][\x01\x02]\x01")


def read_grid(content: bytes, options: ReadOptions) -> FrameGrid:
    import pyreadstat

    is_spss = content.startswith(b"$FL")
    read = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    with parsing("an SPSS file" if is_spss else "a Stata file"):
        columns, about = read(io.BytesIO(content), output_format="dict")
        labels = about.variable_value_labels
        frame = pd.DataFrame({name: with_labels(pd.Series(cells), labels.get(name)) for name, cells in columns.items()})
    return FrameGrid.of_file(frame, options, "spss" if is_spss else "stata")


def with_labels(codes: pd.Series, labels: dict | None) -> pd.Series:
    """The labels in place of the codes, unless most values have none, as in a score whose ends are named."""
    if not labels:
        return codes
    codes = codes.mask(codes.isin([code for code, label in labels.items() if label.casefold() in MISSING_WORDS]))
    is_labelled = pd.Series(codes.dropna().unique()).isin(list(labels))
    if is_labelled.mean() <= 0.5:
        return codes
    return codes.astype(object).map(lambda code: labels.get(code, code))
