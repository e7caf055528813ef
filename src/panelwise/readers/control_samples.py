"""Finding blanks and pooled QC samples from a table's ids and annotations."""

import re

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.readers import names

_QC = re.compile(
    r"(?:pool(?:ed)?[\W_]?)?(?:qc|quality control)(?:[\W_]?(?:pool(?:ed)?|sample))?[\W_]?\d*", re.IGNORECASE
)
# "Control" is absent: it nearly always names the healthy group.
_CONTROL = names.either(_QC, re.compile(r"(?:blank|buffer|calibrator)[\W_]?\d*"))
_SAMPLE_KIND = re.compile(r"(?:sample[\W_]?)?(?:type|class|group|label|factor)", re.IGNORECASE)
_PLACE = re.compile(r".*(?:province|region|country|city|residence|location|cent(?:er|re)|hospital).*", re.IGNORECASE)
_TECHNICAL_COLUMN = re.compile(
    r".*(?:batch|plate|well|order|inj|run|rep|date|day|operator|instrument|column|mode|polarity|position|vial|dilution"
    r"|volume|method).*",
    re.IGNORECASE,
)


def control_kinds(data: Dataset) -> np.ndarray:
    """The kind of control that a sample's id or type says it is."""
    kinds = np.full(data.n_samples, "", dtype=object)
    for name, cells in [("type", data.samples.index), *data.samples.items()]:
        if cells.dtype.kind != "O" or _PLACE.fullmatch(name):
            continue
        # A buffer can be a treatment, but QC may mark a control in any column.
        says_kind = _SAMPLE_KIND.fullmatch(name)
        found = list(filter((_CONTROL if says_kind else _QC).fullmatch, map(str, cells.unique().tolist())))
        # Where every id starts with QC, that is the study's name.
        if not found or (is_found := np.asarray(cells.isin(found))).all():
            continue
        if says_kind or not _are_described_as_patients(data.samples.drop(columns=name), is_found):
            kinds[is_found] = [cell.rstrip("0123456789 -_.") for cell in cells[is_found]]
    return kinds


def _are_described_as_patients(samples: pd.DataFrame, is_suspect: np.ndarray) -> bool:
    """Whether samples marked "QC" are patients, say from Québec: unlike a pool, they have a diagnosis or sex."""
    for name, cells in samples.items():
        if not _TECHNICAL_COLUMN.fullmatch(name) and (cells.dtype.kind == "O" or names.CLINICAL.fullmatch(name)):
            levels = as_levels(cells)[0]
            shared = levels[is_suspect & levels.isin(levels[~is_suspect].dropna()).to_numpy()]
            if shared.nunique() > 1 and len(shared) > is_suspect.sum() / 2:
                return True
    return False
