"""Counts in disguise: per million, as shares, or as the log of one more than either."""

from typing import NamedTuple

import numpy as np

from panelwise.preprocessing.scales import undo_log1p

_BASES = (0.0, 2.0, np.e, 10.0)  # 0 is no log
_LARGEST_LOG = 40
_LOWEST = 4  # distinct values of a sample that are looked at
_ROUNDING = 0.05  # reads


class Reads(NamedTuple):
    base: float  # of log(1 + value); 0 if no log was taken
    units: np.ndarray  # what one read is worth in each sample, without the log


def hidden_reads(probe: np.ndarray) -> Reads | None:
    """Low counts give themselves away: above its zeros, a sample's values are multiples of its smallest one."""
    if not (probe == 0).any() or (probe < 0).any():
        return None
    ordered = np.sort(probe, axis=0)
    lowest = np.sort(np.where(np.diff(ordered, axis=0, prepend=0) > 0, ordered, np.nan), axis=0)[:_LOWEST]
    has_steps = ~np.isnan(lowest[1:3]).any(axis=0)
    if len(lowest) < _LOWEST or has_steps.mean() < 0.25:
        return None
    errors = {}
    for base in _BASES if np.nanmax(probe) <= _LARGEST_LOG else _BASES[:1]:
        amounts = undo_log1p(lowest[:, has_steps], base)
        multiples = amounts[1:] / amounts[0]
        off = np.abs(multiples - np.maximum(multiples.round(), 2))
        errors[base] = np.quantile(np.nanmax(off, axis=0), 0.35)  # a deep sample may have no single read
    base = min(errors, key=errors.__getitem__)
    if errors[base] > _ROUNDING:
        return None
    units = undo_log1p(lowest[0], base)
    return Reads(base, np.where(np.isnan(units), np.nanmedian(units), units))
