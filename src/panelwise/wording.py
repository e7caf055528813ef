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
