"""The ways in which columns and ids group the samples, any of which could be the patients."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.study.column_names import (
    describes_the_outcome,
    describes_the_patient,
    is_about_handling,
    is_about_relatives,
)
from panelwise.study.periods import moments

PATIENT_COLUMN = re.compile(
    r"(.*[\W_])?(patient|subject|participant|donor|individual|person|animal|mouse|case|pat|subj|pt)s?"
    r"([\W_]*(study|submitter|id|identifier|no|nr|num|number|code|name|barcode))*\W*|[pr]?id"
    r"|(study|record)[\W_]*(id|no|number)\W*|usubjid|mrn",
    re.IGNORECASE,
)
# Ids that say outright that they are of one patient or one tube.
_STATED_STEM = re.compile(
    r"(TCGA[\W_]\w\w[\W_]\w{4})[\W_].*|(.*\d)[\W_]*(?:(?:tech)?rep(?:licate)?|tech|dup|inj|visit)[\W_]?\w{1,2}",
    re.IGNORECASE,
)
_PARTS = re.compile(r"[\W_]+|(?<=\d)(?=[A-Za-z])")
FEWEST_GROUPS = 6
_USUAL_MOST_SAMPLES = 12  # of one patient; a larger group could as well be a plate or a subtype


def possible_groupings(data: Dataset, taken: Collection[str]) -> Iterator[tuple[str, np.ndarray, str]]:
    """Groupings that could be patients: what each comes from, its codes, and any evidence that it carries itself."""
    columns = [(str(name), column) for name, column in data.samples.items() if name not in taken]
    for name, column in sorted(columns, key=lambda each: not PATIENT_COLUMN.fullmatch(each[0])):
        levels, numbers = as_levels(column)[0], as_numbers(column)
        groups = group_codes(levels)
        # Two values are a diagnosis, such as case and control.
        is_named = PATIENT_COLUMN.fullmatch(name) and 2 < levels.nunique() < levels.count()
        # Numbers that only happen to repeat are a measurement.
        are_labels = numbers is None or is_about_relatives(name) or (np.bincount(groups)[groups] > 1).mean() >= 0.8
        if is_named or (
            are_labels and could_be_patients(groups) and (are_many_and_small(groups) or _is_of_unknown_kind(column))
        ):
            yield name, groups, ""
    ids = list(data.samples.index)
    stems = [found[1] or found[2] if (found := _STATED_STEM.fullmatch(sample)) else sample for sample in ids]
    if could_be_patients(groups := group_codes([stem.casefold() for stem in stems])):
        yield "sample ids", groups, "their ids are those of replicates, visits or aliquots"
    if all(sample.upper().startswith("TCGA") for sample in ids):  # a shorter stem is the hospital's
        return
    parts = [_PARTS.split(sample.casefold()) for sample in ids]
    pieces = [*(slice(stop) for stop in range(1, min(max(map(len, parts)), 8))), slice(-1), slice(1, None)]
    for piece in pieces:
        if could_be_patients(groups := group_codes([" ".join(each[piece] or each) for each in parts])):
            yield "sample ids", groups, ""


def group_codes(labels: pd.Series | list[str]) -> np.ndarray:
    """The odd sample without a label stands alone."""
    codes = pd.factorize(np.asarray(labels, dtype=object))[0]
    codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
    return codes


def are_many_and_small(groups: np.ndarray) -> bool:
    sizes = np.unique(groups, return_counts=True)[1]
    is_many = len(sizes) >= max(FEWEST_GROUPS, len(groups) / _USUAL_MOST_SAMPLES)
    return bool(is_many and 1 < sizes.max() <= max(_USUAL_MOST_SAMPLES, len(groups) / 20))


def could_be_patients(groups: np.ndarray) -> bool:
    """Whether there are enough groups to be patients, of whatever size."""
    sizes = np.unique(groups, return_counts=True)[1]
    return bool(are_many_and_small(groups) or ((sizes > 1).sum() >= FEWEST_GROUPS and sizes.max() <= len(groups) / 2))


def _is_of_unknown_kind(column: pd.Series) -> bool:
    """Large groups that are kits, dates or subtypes are checked as such, and not taken for patients."""
    name, levels = str(column.name), as_levels(column)[0].dropna().unique()
    is_clinical = describes_the_patient(name, levels) or describes_the_outcome(name, levels, "", ())
    return not is_clinical and not is_about_handling(name) and moments(column) is None
