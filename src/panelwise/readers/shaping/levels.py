"""`merge` and `cut`: making the classes of a question."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError
from panelwise.readers.shaping.where import is_level, number, numbers_of, split_condition, split_levels
from panelwise.spelling import option
from panelwise.wording import counted


def merge(data: Dataset, rule: str, partly: bool = False) -> Dataset:
    """Apply COL:NEW=A,B. With `partly`, some of the levels may be absent."""
    left, _, listed = rule.partition("=")
    name, _, new = (part.strip() for part in left.rpartition(":"))
    if not (name and new and listed.strip()):
        raise InputError(f"{option('merge')} takes COL:NEW=A,B, such as 'stage:early=I,II', not {rule!r}.")
    column = data.column(name)
    merged = np.zeros(data.n_samples, bool)
    for level in split_levels(column, listed.strip()):
        with suppress(InputError) if partly else nullcontext():
            merged |= is_level(column, level)
    if not merged.any():
        return data
    note = f"In {column.name!r}, {listed.strip()} became {new!r} ({merged.sum():,} samples)."
    return _with_classes(data, column, np.where(merged, new, as_levels(column)[0])).noting(note)


def cut(data: Dataset, rule: str, partly: bool = False) -> Dataset:
    """Apply COL=60, COL=50,70 or COL=median. A value on a boundary is in the class above it.

    With `partly`, all samples may be of one class.
    """
    name, _, listed = split_condition(data, rule, "cut", "COL=NUMBER, COL=NUMBER,NUMBER or COL=median")
    column = data.column(name)
    numbers = numbers_of(column, "cut")
    if numbers.isna().all():
        raise InputError(f"{column.name!r} has no values to cut.")
    is_median = listed.casefold() == "median"
    bounds = [numbers.median()] if is_median else sorted({number(text, "cut") for text in listed.split(",")})
    ranges = [
        f"under {bounds[0]:g}",
        *(f"{low:g} to under {high:g}" for low, high in pairwise(bounds)),
        f"{bounds[-1]:g} and over",
    ]
    labels = ["low", "high"] if len(bounds) == 1 else ranges
    classes = np.array(labels, dtype=object)[np.searchsorted(bounds, numbers, side="right")]
    classes[numbers.isna().to_numpy()] = None
    if len(set(classes) - {None}) < 2 and not partly:
        raise InputError(
            f"{option('cut', rule)} leaves one class: {column.name!r} runs from {numbers.min():g} to {numbers.max():g}."
        )
    counts = ", ".join(
        f"{label}{'' if label == span else f' ({span})'}: {(classes == label).sum():,}"
        for label, span in zip(labels, ranges, strict=True)
    )
    # New data are cut at the same numbers, not at their own median.
    frozen = f"{name}={','.join(str(float(bound)) for bound in bounds)}"
    data = replace(data, reading={**data.reading, "cut": [*data.reading.get("cut", ()), frozen]})
    return _with_classes(data, column, classes, name).noting(f"Cut {column.name!r} into {counts}.")


def _with_classes(data: Dataset, column: pd.Series, classes: np.ndarray, asked_as: str = "") -> Dataset:
    """Put the classes in the column's place. A feature they were made from would give them away, so it goes."""
    name = str(column.name)
    if name not in data.samples.columns and name in data.features.index:
        genes = data.genes()
        own = set(genes[data.features.index.get_loc(name)])
        is_source = (data.features.index == name) | np.array([not own.isdisjoint(other) for other in genes])
        name = asked_as or name
        note = f"Left out {counted(is_source.sum(), 'feature')} measuring {name!r}, which would give away the classes."
        data = data.take_features(~is_source).noting(note)
    return replace(data, samples=data.samples.assign(**{name: classes}))
