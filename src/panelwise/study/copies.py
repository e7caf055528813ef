"""Clinical columns among the features that only repeat the outcome.

A molecular marker may be perfect too. What gives a copy away is that it also looks unlike the assay's other features.
"""

from collections.abc import Collection

import numpy as np

from panelwise.dataset import Dataset
from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.relevance import explained_ratios
from panelwise.lazy import rankdata
from panelwise.study.coded_columns import is_kept
from panelwise.study.column_names import is_about_a_variant, is_clinical_measure
from panelwise.study.role import Role
from panelwise.study.usual_feature import UsualFeature
from panelwise.tasks import Task

# Shares of a feature's variance that the outcome explains.
_WORTH_A_LOOK = 0.25
_SAME_CLASSES = 0.6  # as for a second coding with a tenth of its labels changed
_SAME_ORDER = 0.81  # a rank correlation of 0.9
_MOST_CODES = 12


def outcome_copies(data: Dataset, y: np.ndarray, task: Task, kept: Collection[str]) -> list[Role]:
    """`kept` are the patterns that the user gave as `features`."""
    roles, usual = [], None
    classes = task.responses(y) if task.has_classes else y[:, 1:] if y.ndim > 1 else None  # or who had an event
    amounts = None if task.has_classes else y.reshape(len(y), -1)[:, 0]
    for place in _suspects(data, y, task):
        name, values = data.features.index[place], data.values[:, place]
        known = ~np.isnan(values)
        if known.sum() < 3 or is_kept(name, kept):
            continue
        seen, usual = values[known], usual or UsualFeature(data)
        if usual.is_named_like_them(name):
            continue
        if amounts is not None and _has_the_same_order(seen, amounts[known]):
            tie, difference = "follows the outcome almost exactly", _difference(name, seen, usual)
        elif classes is not None and _explained(rankdata(seen), classes[known]) >= _SAME_CLASSES:
            tie, difference = "codes the outcome", _difference_as_a_code(name, seen, classes[known], usual)
        else:
            tie, difference = "", ""
        if not difference and classes is not None and _explained(known, classes) >= _SAME_CLASSES:
            tie, difference = "is filled in for only one outcome", _difference(name, seen, usual)
        if difference:
            roles.append(Role(name, "outcome's copy", f"it {tie}, and {difference}", "features", name))
    return roles


def _suspects(data: Dataset, y: np.ndarray, task: Task) -> np.ndarray:
    """The features whose values or gaps go with the outcome at all, found quickly."""
    aspects = [task.responses(y)] if y.ndim == 1 else [rankdata(y[:, :1], axis=0), y[:, 1:]]
    is_suspect = np.zeros(data.n_features, bool)
    for part in in_blocks(np.arange(data.n_features), data.n_samples):
        values = data.values[:, part[0] : part[-1] + 1]
        is_gap = np.isnan(values)
        gaps_as_lowest = np.where(is_gap, np.fmin.reduce(values, axis=0, initial=0), values)
        # The zeros of a size that only cases have would be lost in its long tail.
        is_lowest = gaps_as_lowest == gaps_as_lowest.min(axis=0)
        heaps = [1.0 * marks for marks in (is_gap, is_lowest) if marks.sum(axis=0).max() > 2]
        for table in (gaps_as_lowest, *heaps):
            for aspect in aspects:
                is_suspect[part] |= explained_ratios(table, aspect)[0] > _WORTH_A_LOOK / (1 - _WORTH_A_LOOK)
    return np.flatnonzero(is_suspect)


def _explained(values: np.ndarray, responses: np.ndarray) -> float:
    ratio = float(explained_ratios(values[:, None].astype(float), responses.astype(float))[0, 0])
    return ratio / (1 + ratio)


def _has_the_same_order(seen: np.ndarray, amounts: np.ndarray) -> bool:
    return _explained(rankdata(seen), rankdata(amounts)[:, None]) >= _SAME_ORDER or (seen == amounts).mean() > 0.3


def _difference(name: str, seen: np.ndarray, usual: UsualFeature) -> str:
    """How a feature is unlike the others, if it is."""
    if is_clinical_measure(name):
        return "its name is clinical"
    if not usual.are_whole and not (seen % 1).any() and abs(seen).max() < 10_000:
        return "holds whole numbers, unlike the other features"
    return "its values are of another size than the other features'" if usual.is_of_another_size(seen) else ""


def _difference_as_a_code(name: str, seen: np.ndarray, classes: np.ndarray, usual: UsualFeature) -> str:
    """A marker that parts the classes may be of any size, so only its name or its few values give a copy away."""
    if is_clinical_measure(name):
        return "its name is clinical"
    levels = np.unique(seen)
    if not usual.are_measured or is_about_a_variant(name) or len(levels) > _MOST_CODES:
        return ""
    has_a_value_a_class = len(levels) <= len(np.unique(classes, axis=0))
    # A faint gene's counts are small whole numbers too, so a rating scale stands out only among fractions.
    is_rating = not usual.are_whole and not (2 * levels % 1).any() and np.ptp(levels) <= _MOST_CODES
    return "the other features are measurements" if has_a_value_a_class or is_rating else ""
