"""Numbers in sentences."""

from collections.abc import Mapping
from math import isfinite
from typing import Any, SupportsIndex


def counted(count: SupportsIndex, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float | None) -> str:
    """Two decimals, or none for a large value."""
    if value is None or not isfinite(value):
        return "n/a"
    return f"{value:z.2f}" if abs(value) < 100 else f"{value:,.0f}"


def with_interval(estimate: Mapping[str, Any]) -> str:
    return f"{number(estimate['value'])} (95% interval {number(estimate['low'])} to {number(estimate['high'])})"


def proportion(share: float | None) -> str:
    """With a third decimal near 0 and 1, where predictive values often lie."""
    is_extreme = share is not None and 0 < min(share, 1 - share) < 0.02
    return f"{share:.3f}" if is_extreme else number(share)


def percentage(share: float) -> str:
    """A share that the user gave, with all its digits: 90% or 99.5%."""
    return f"{100 * share:g}%"
