"""The markers that lists share."""

from collections import Counter

import numpy as np

from panelwise.analyses.common.record import Record
from panelwise.analyses.compare.run import rank_column
from panelwise.lazy import Axes, Circle
from panelwise.report.figures import canvas, shown
from panelwise.report.figures.canvas import segments
from panelwise.report.figures.style import BLUE, FAINT, FULL, HALF, INK, SMALL, fitted, text_width

Point = tuple[float, float]

_MOST_COMBINATIONS = 22
# The circles' centres, and the middle of each region, in radii.
_VENN: dict[int, tuple[list[Point], dict[tuple[int, ...], Point]]] = {
    2: ([(-0.5, 0), (0.5, 0)], {(0,): (-1, 0), (1,): (1, 0), (0, 1): (0, 0)}),
    3: (
        [(-0.5, -0.43), (0.5, -0.43), (0, 0.43)],
        {
            (0,): (-0.95, -0.65),
            (1,): (0.95, -0.65),
            (2,): (0, 0.98),
            (0, 1): (0, -0.85),
            (0, 2): (-0.6, 0.22),
            (1, 2): (0.6, 0.22),
            (0, 1, 2): (0, -0.14),
        },
    ),
}


def _combinations(record: Record) -> tuple[list[str], Counter[tuple[int, ...]]]:
    """The lists, and how many markers are in exactly each combination of them."""
    names = list(record.tables["lists"]["list"])
    held = record.tables["markers"][list(map(rank_column, names))].notna().to_numpy()
    return names, Counter(tuple(np.flatnonzero(row).tolist()) for row in held)


def venn(record: Record) -> Axes:
    names, counts = _combinations(record)
    centres, regions = _VENN[len(names)]
    keys = shown.class_keys(names)
    radius = 0.9
    height = 2 * radius * (1.05 + centres[-1][1])
    axes = canvas.sheet(HALF, height, keys)
    for key, (x, y) in zip(keys, centres, strict=True):
        centre = HALF / 2 + radius * x, height / 2 + radius * y
        axes.add_artist(Circle(centre, radius, facecolor=(key.colour, 0.16), edgecolor=key.colour))
    for members, (x, y) in regions.items():
        axes.text(
            HALF / 2 + radius * x, height / 2 + radius * y, f"{counts[members]:,}", size=11, ha="center", va="center"
        )
    return axes


def upset(record: Record) -> Axes:
    names, counts = _combinations(record)
    names = [fitted(name, 1.5) for name in names]
    common = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:_MOST_COMBINATIONS]
    left = max(0.6, *map(text_width, names)) + 0.15
    base = 1.6
    sizes = np.array([size for _, size in common])
    width = HALF if left + 0.24 * len(common) < HALF else FULL
    x = left + min((width - left) / len(common), 0.45) * (np.arange(len(common)) + 0.5)
    y = base + 0.2 * (np.arange(len(names)) + 1)
    tops = base - 1.35 * sizes / sizes.max()
    axes = canvas.sheet(width, y[-1] + 0.15)
    segments(axes, [x, x], [base, tops], BLUE, linewidth=11)
    axes.text(left - 0.05, base - 0.05, "Markers", ha="right")
    canvas.dots(axes, np.tile(x, len(y)), np.repeat(y, len(x)), FAINT, 7)
    for name, down in zip(names, y, strict=True):
        axes.text(left - 0.05, down, name, ha="right", va="center_baseline")
    for (members, size), across, top in zip(common, x, tops, strict=True):
        axes.text(across, top - 0.05, f"{size:,}", size=SMALL, ha="center")
        axes.plot([across] * len(members), y[list(members)], color=INK, marker="o", markersize=7)
    return axes
