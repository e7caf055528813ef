"""SPSS and Stata files, through pyreadstat."""

import re

import pandas as pd

from panelwise.dataset import MISSING_WORDS
from panelwise.options.reading import ReadOptions
from panelwise.readers.files import parsing
from panelwise.readers.grids.frame import FrameGrid
from panelwise.readers.isolation import run_isolated

# Before version 13, a Stata file starts with its format's number and its byte order.
SIGNATURE = re.compile(rb"\$FL[23]@\(#\)|<stata_dta>|[\x66-\x73][\x01\x02]\x01")
_READ = """
import pyreadstat
columns, about = pyreadstat.read_{extension}(file, output_format="dict")
result = columns, about.variable_value_labels
"""


def read_grid(content: bytes, options: ReadOptions) -> FrameGrid:
    is_spss = content.startswith(b"$FL")
    with parsing("an SPSS file" if is_spss else "a Stata file"):
        # The value labels come last, and the library does not notice if they were cut off.
        if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-100:]:
            raise ValueError("it lacks its end")
        columns, labels = run_isolated(_READ.format(extension="sav" if is_spss else "dta"), content)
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
