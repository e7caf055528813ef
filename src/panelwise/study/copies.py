"""Clinical columns among the features that only repeat the outcome.

A molecular marker may be perfect too. What gives a copy away is that it also looks unlike the assay's other features.
"""

import re
from collections.abc import Collection
from fnmatch import fnmatch

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from panelwise.dataset import Dataset
from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.relevance import explained_ratios
from panelwise.study.columns import words_of
from panelwise.study.likeness import probe_of
from panelwise.study.role import Role
from panelwise.study.study import Design

_CLINICAL = re.compile(
    r"time|\b(days?|weeks?|months?|years?|yrs?|dates?|birth\w*|yob|dob|age|follow\w*|fu|surv\w*|outcome|label|diagnosis)\b"
)
_SCREEN = 0.3  # share of a feature's variance that the outcome explains, below which it is not looked at
_SAME_CODES = 0.6  # that share, for a second coding with a tenth of its labels changed
_SAME_ORDER = 0.9  # rank correlation
_FEW_VALUES = 12


def outcome_copies(data: Dataset, design: Design, allowed: Collection[str]) -> list[Role]:
    """`allowed` are the patterns that the user gave as `features`."""
    y = design.y
    aspects = [design.task.responses(y)] if y.ndim == 1 else [rankdata(y[:, :1], axis=0), y[:, 1:]]
    suspects = np.zeros(data.n_features, bool)
    for part in in_blocks(np.arange(data.n_features), data.n_samples):
        values = data.values[:, part[0] : part[-1] + 1]
        is_gap = np.isnan(values)
        for table in (np.where(is_gap, np.fmin.reduce(values, axis=0, initial=0), values), 1.0 * is_gap)[
            : 1 + is_gap.any()
        ]:
            for aspect in aspects:
                suspects[part] |= explained_ratios(table, aspect)[0] > _SCREEN / (1 - _SCREEN)
    roles, usual = [], None
    for place in np.flatnonzero(suspects):
        name, values = data.features.index[place], data.values[:, place]
        if (evidence := _repeats_the_outcome(values, design)) and not any(
            fnmatch(name.casefold(), each.casefold()) for each in allowed
        ):
            usual = usual or _UsualFeature(data)
            if unlike := usual.difference(name, values, only_codes=evidence.startswith("codes")):
                roles.append(Role(name, "outcome's copy", f"it {evidence}, and {unlike}", "features", name))
    return roles


def _explained(values: np.ndarray, responses: np.ndarray) -> float:
    ratio = float(explained_ratios(values[:, None].astype(float), responses.astype(float))[0, 0])
    return ratio / (1 + ratio)


def _are_codes(seen: np.ndarray) -> bool:
    """As 0 and 1, 1 to 3, or -1 and 1 are."""
    levels = np.sort(pd.unique(seen))
    is_numbering = levels[0] in (0, 1) and (np.diff(levels) == 1).all() and len(levels) <= _FEW_VALUES
    return bool(is_numbering or levels.tolist() == [-1, 1])


def _repeats_the_outcome(values: np.ndarray, design: Design) -> str:
    known = ~np.isnan(values)
    if known.sum() < 3:
        return ""
    seen, y, task = values[known], design.y, design.task
    classes = task.responses(y) if task.has_classes else y[:, 1:] if y.ndim > 1 else None
    if classes is not None and _are_codes(seen) and _explained(seen, classes[known]) >= _SAME_CODES:
        return "codes the outcome"
    if not task.has_classes:
        amounts = y.reshape(len(y), -1)[known, 0]
        if _explained(rankdata(seen), rankdata(amounts)[:, None]) >= _SAME_ORDER**2 or (seen == amounts).mean() > 0.3:
            return "follows the outcome almost exactly"
    if classes is not None and not known.all() and _explained(known, classes) >= _SAME_CODES:
        return "is filled in for only one outcome"
    return ""


class _UsualFeature:
    """What the table's features look like."""

    def __init__(self, data: Dataset) -> None:
        probe = pd.DataFrame(probe_of(data.values)).dropna(axis=1, how="all")
        self.are_measured = (probe.nunique() > 3).mean() >= 0.5
        self.are_whole = (probe.fillna(0) % 1 == 0).all().mean() >= 0.5
        self.sizes = np.log(probe.abs().mean().clip(lower=1e-300))
        patterns = data.features.index[:: data.n_features // 1000 + 1].map(_pattern).value_counts(normalize=True)
        self.patterns = set(patterns.index[(patterns >= 0.2) & (patterns * min(data.n_features, 1000) > 2)])

    def difference(self, name: str, values: np.ndarray, only_codes: bool) -> str:
        seen = values[~np.isnan(values)]
        if _pattern(name) in self.patterns and re.search(r"\d", name):
            return ""
        if _CLINICAL.search(words_of(name)):
            return "its name is clinical"
        if only_codes:
            return "the other features are measurements" * bool(self.are_measured)
        if not self.are_whole and not (seen % 1).any() and abs(seen).max() < 10_000:
            return "holds whole numbers, unlike the other features"
        spread = max(1.4826 * (self.sizes - self.sizes.median()).abs().median(), 0.2)
        is_far = abs(np.log(max(abs(seen).mean(), 1e-300)) - self.sizes.median()) > 5 * spread
        return "its values are of another size than the other features'" * bool(is_far)


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "0", name)
