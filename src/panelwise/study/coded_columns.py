"""Columns of codes, such as a kit's or a family's number, that were read as features since they are numbers."""

import re
from collections.abc import Collection
from fnmatch import fnmatch

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.study.column_names import is_about_a_variant, is_about_handling, is_about_relatives
from panelwise.study.columns import words_of
from panelwise.study.role import Role
from panelwise.study.usual_feature import UsualFeature

_MOST_BY_VALUES = 25  # more columns of codes than this are the assay's own, as mutations are
_FEW_LEVELS = 4


def coded_columns(data: Dataset, kept: Collection[str]) -> list[Role]:
    """The features that label samples and measure nothing. The outcome plays no part in finding them.

    `kept` are names or patterns of features that stay whatever they look like.
    """
    first = np.nan_to_num(data.values[:30])
    whole = np.flatnonzero((first == np.round(first)).all(axis=0))
    if not len(whole):
        return []
    usual, names = UsualFeature(data), data.features.index
    # Among counts or genotypes, values cannot tell a label, and its name must.
    values_tell = usual.are_measured and not usual.are_whole
    evidence: dict[str, str] = {}
    if values_tell:
        found = [
            place
            for place in whole
            if _are_labels(data.values[:, place]) and not _is_molecular_score(names[place], data.values[:, place])
        ]
        if len(found) <= min(_MOST_BY_VALUES, data.n_features / 2):
            evidence = dict.fromkeys(names[found], "it holds codes, where the other features hold measurements")
    # A gene's symbol has a digit or capitals, and skipping those keeps a whole genome quick.
    plain = whole[~names[whole].str.fullmatch(r"[A-Z]{1,4}|[A-Za-z]*\d[\w.-]*|Kit|\w*_at")]
    for place in plain:
        name, values = names[place], data.values[:, place]
        if "date" in words_of(name).split() and not (np.nan_to_num(values) % 1).any():
            evidence[name] = "it holds dates"
        elif _is_named_as_a_label(name) and _repeat(values) and (values_tell or len(words_of(name).split()) <= 2):
            evidence.setdefault(name, "it holds codes, and is named like a batch or a family")
    roles = [
        Role(name, "sample column", reason, "features", name)
        for name, reason in evidence.items()
        if not usual.is_named_like_them(name) and not is_kept(name, kept)
    ]
    return roles if len(roles) < data.n_features else []


def is_kept(name: str, kept: Collection[str]) -> bool:
    return any(name == each or fnmatch(name.casefold(), each.casefold()) for each in kept)


def as_sample_columns(data: Dataset, names: Collection[str]) -> Dataset:
    """Move those features to the sample columns."""
    if not names:
        return data
    is_moved = data.features.index.isin(names)
    moved = pd.DataFrame(data.values[:, is_moved], data.samples.index, data.features.index[is_moved])
    samples = data.samples.join(moved.drop(columns=data.samples.columns, errors="ignore"))
    rest = data.take_features(~is_moved)
    return rest.holding(rest.measurements, samples=samples)


def _is_named_as_a_label(name: str) -> bool:
    return is_about_handling(name) or is_about_relatives(name)


def _is_molecular_score(name: str, values: np.ndarray) -> bool:
    """A call or a grade from 0 to 3, under a name with a symbol in it, such as HER2, BRAF or p53."""
    if name == "KIT":  # the gene is mutated or not, and kits are numbered from 1
        return np.nanmin(values) == 0
    has_symbol = re.search(r"(?<![A-Za-z])([A-Z]{2,4}|[A-Za-z]{1,2}\d{2,})(?![A-Za-z])", name)
    is_molecular = is_about_a_variant(name) or (has_symbol and np.nanmin(values) >= 0 and np.nanmax(values) <= 3)
    return bool(is_molecular) and not _is_named_as_a_label(name)


def _repeat(values: np.ndarray) -> bool:
    """Whether the values are whole numbers that many samples share."""
    seen = values[~np.isnan(values)]
    sizes = np.unique(seen, return_counts=True)[1]
    return bool(len(sizes) > 1 and not (seen % 1).any() and sizes[sizes > 1].sum() >= len(seen) / 3)


def _are_labels(values: np.ndarray) -> bool:
    """A count or a rounded measurement thins out towards its extremes. Labels are spread evenly."""
    if not _repeat(values):
        return False
    levels, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) <= _FEW_LEVELS and sizes.min() > 1 and (levels[0] != 0 or len(levels) == 2):
        return True
    unevenness = abs(sizes.cumsum() / sizes.sum() - np.arange(1, len(sizes) + 1) / len(sizes)).max()
    is_numbering = levels[0] in (0, 1) and len(levels) >= 0.9 * (levels[-1] - levels[0] + 1)
    are_alike_in_size = sizes.var() < 0.3 * sizes.mean() and sizes[sizes == 1].sum() <= 0.1 * sizes.sum()
    return bool(are_alike_in_size or (is_numbering and unevenness < 0.15))
