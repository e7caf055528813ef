"""The clustergram and the correlation matrix."""

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes, leaves_list, linkage, to_rgba_array
from panelwise.report.figures import shown
from panelwise.report.figures.canvas import colour_bar, segments, shades, sheet, tiles
from panelwise.report.figures.style import (
    DIVERGING,
    FULL,
    HALF,
    INK,
    MUTED,
    SEQUENTIAL,
    SMALL,
    fitted,
    text_width,
)
from panelwise.report.formats import number, significant_digits

_Z_LIMIT = 3


def _clustered(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ward's order of the rows; and each link's four corners along the leaves and towards the root, from 0 to 1."""
    count = len(rows)
    if count < 2:
        return np.arange(count), np.zeros((4, 0)), np.zeros((4, 0))
    tree = linkage(np.nan_to_num(rows), "ward")
    order = leaves_list(tree)
    first, second = tree[:, :2].astype(int).T
    places = np.zeros(2 * count - 1)
    heights = np.concatenate([np.zeros(count), tree[:, 2] / (tree[-1, 2] or 1)])
    places[order] = (np.arange(count) + 0.5) / count
    for node, children in enumerate(zip(first, second, strict=True), count):
        places[node] = (places[children[0]] + places[children[1]]) / 2
    joint = np.arange(count, 2 * count - 1)
    return order, places[[first, first, second, second]], heights[[first, joint, joint, second]]


def clustergram(record: Record) -> Axes:
    codes, keys = shown.classes(record)
    outcome = shown.continuous_outcome(record)
    samples = shown.thinned(len(codes), shown.MOST_SAMPLES)
    ranks = shown.panel(record)["rank"].to_numpy()
    z = shown.standardised(shown.by_marker(record))[samples].T
    names = [fitted(name, 2.0, SMALL) for name in shown.names(record)]
    strips = []
    if keys:
        pixels = (255 * to_rgba_array([key.colour for key in keys])).astype(np.uint8)[codes]
        strips.append((record.summary.target.event or record.summary.target.name, pixels))
    if outcome is not None:
        strips.append((shown.outcome_name(record), shades(outcome, SEQUENTIAL, outcome.min(), outcome.max())))

    step = float(np.clip(2.4 / len(names), 0.115, 0.3))
    left = 0.85
    top = 0.62 + 0.15 * len(strips)
    height = step * len(names)
    room = max(0.9, *(text_width(name, SMALL) for name in names))
    width = FULL - left - room - 0.1
    axes = sheet(FULL, top + height + 0.65, keys, left)
    rows, along, up = _clustered(z)
    segments(axes, list(left - 0.26 - 0.55 * up), list(top + height * along), MUTED, linewidth=0.6)
    columns, along, up = _clustered(z.T)
    segments(axes, list(left + width * along), list(0.58 - 0.55 * up), MUTED, linewidth=0.5)
    tiles(axes, shades(z[np.ix_(rows, columns)], DIVERGING, -_Z_LIMIT, _Z_LIMIT), left, top, width, height)
    for place, (name, pixels) in enumerate(strips):
        y = 0.6 + 0.15 * place
        tiles(axes, pixels[samples][columns][None], left, y, width, 0.12)
        axes.text(left + width + 0.05, y + 0.06, fitted(name, room, SMALL), size=SMALL, va="center", color=MUTED)

    darkness = 0.85 - 0.7 * (ranks[rows] - 1) / max(ranks.max() - 1, 1)
    tiles(axes, shades(darkness[:, None], "Greys", 0, 1), left - 0.24, top, 0.21, height)
    axes.text(left - 0.135, top - 0.04, "rank", size=SMALL, ha="center", color=MUTED)
    for place, (row, dark) in enumerate(zip(rows, darkness > 0.55, strict=True)):
        y = top + step * (place + 0.5)
        colour = "white" if dark else "black"
        axes.text(left - 0.135, y, str(ranks[row]), size=6, ha="center", va="center_baseline", color=colour)
        axes.text(left + width + 0.05, y, names[row], size=SMALL, va="center_baseline")

    foot = top + height + 0.18
    colour_bar(axes, left, foot, "SDs from the marker's mean", DIVERGING, (f"−{_Z_LIMIT}", f"+{_Z_LIMIT}"))
    if outcome is not None:
        ends = significant_digits(outcome.min(), 3), significant_digits(outcome.max(), 3)
        colour_bar(axes, left + 1.7, foot, shown.outcome_name(record), SEQUENTIAL, ends)
    count = f"{len(samples):,}" + f" of the {len(codes):,}" * (len(samples) < len(codes))
    axes.text(left + width, foot - 0.04, f"{count} samples", size=SMALL, ha="right", color=MUTED)
    return axes


def _fifth(place: int) -> str:
    return "" if place % 5 else str(place)


def correlations(record: Record) -> Axes:
    r = pd.DataFrame(shown.by_marker(record)).corr().to_numpy()
    count = len(r)
    width = HALF if len(r) <= 20 else FULL
    # Beyond this many, names would be too small to read.
    names = shown.numbered_names(record) if count <= 50 else [_fifth(place) for place in range(1, count + 1)]
    names = [fitted(name, 1.2 if width == HALF else 1.6, SMALL) for name in names]
    room = max(text_width(name, SMALL) for name in names) + 0.1
    step = min((width - room - 0.1) / count, 0.4 if width == HALF else 0.16)
    side = step * count
    left = (width + room - side - 0.1) / 2
    axes = sheet(width, side + 0.7)
    tiles(axes, shades(r, DIVERGING, -1, 1), left, 0.05, side, side)
    for place, name in enumerate(names, 1):
        middle = step * (place - 0.5)
        mark = str(place) if step > 0.14 else _fifth(place)
        axes.text(left - 0.05, 0.05 + middle, name, size=SMALL, ha="right", va="center_baseline")
        axes.text(left + middle, side + 0.18, mark, size=SMALL, ha="center", color=MUTED)
    for row, column in np.argwhere(np.tril(np.isfinite(r), -1)) if step > 0.27 else ():
        x = left + step * (column + 0.5)
        y = 0.05 + step * (row + 0.5)
        own = r[row, column]
        axes.text(x, y, number(own), size=6, ha="center", va="center", color="white" if abs(own) > 0.6 else INK)
    colour_bar(axes, left, side + 0.27, "Pearson correlation", DIVERGING, ("−1", "+1"))
    return axes
