"""Figures of the panel's markers, one by one."""

import numpy as np
import pandas as pd

from panelwise.analyses.common.markers import labels
from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes
from panelwise.report.figures import canvas, shown
from panelwise.report.figures.canvas import DOT, SQUARE, Key, Scale, padded, segments
from panelwise.report.figures.style import BLUE, FULL, GREY, HALF, INK, MUTED, SMALL, colours, fitted
from panelwise.report.formats import significant_digits

_MOST_POINTS = 4000
_MOST_RUNNERS_UP = 8
_CELL_HEIGHT = 1.3


def class_means(record: Record) -> Axes:
    codes, keys = shown.classes(record)
    panel = shown.panel(record)
    x, y = pd.DataFrame(shown.by_marker(record)).groupby(codes).mean().to_numpy()
    limits = padded(x, y, share=0.1)
    higher = [Key(f"Higher in {key.label}", key.colour, DOT) for key in keys]
    across, up = (Scale(f"Mean in {key.label}", limits) for key in keys)
    axes = canvas.plot(across, up, higher, height=2.6)
    canvas.diagonal(axes)
    for key, own in zip(keys, (x >= y, x < y), strict=True):
        canvas.dots(axes, x[own], y[own], key.colour)
    seen = np.isfinite(x + y)
    line = np.linspace(*limits, 40)  # as points without labels, so that no label covers it
    ranks = [*map(str, panel["rank"][seen]), *[""] * len(line)]
    canvas.label_points(axes, np.append(x[seen], line), np.append(y[seen], line), ranks)
    return axes


def distributions(record: Record) -> Axes:
    """A small plot for each marker: boxes by class, or a scatter against a continuous outcome."""
    codes, keys = shown.classes(record)
    outcome = shown.continuous_outcome(record)
    values = shown.by_marker(record)
    names = shown.numbered_names(record)
    count = max(len(keys), 1)
    most_across = 5 if count <= 4 else 3 if count <= 10 else 2
    width, across = (HALF, len(names)) if len(names) <= 2 else (FULL, min(len(names), most_across))
    down = -(-len(names) // across)
    pitch = width / across
    axes = canvas.sheet(width, down * _CELL_HEIGHT + 0.2 * (outcome is not None), keys)
    row, column = np.divmod(np.arange(len(names)), across)
    left = column * pitch + 0.42
    inner = pitch - 0.52
    top = row * _CELL_HEIGHT + 0.24
    bottom = top + _CELL_HEIGHT - 0.42
    low = np.nanmin(values, axis=0)
    high = np.nanmax(values, axis=0)
    y = bottom - 0.04 - (bottom - top - 0.08) * (values - low) / np.where(high > low, high - low, 1)
    segments(axes, [left, left, left + inner], [top, bottom, bottom], GREY, linewidth=0.6)
    for place, name in enumerate(names):
        axes.text(column[place] * pitch + 0.05, top[place] - 0.08, fitted(name, pitch - 0.12, SMALL), size=SMALL)
        for end, at in ((high[place], top[place] + 0.07), (low[place], bottom[place] - 0.01)):
            axes.text(left[place] - 0.03, at, significant_digits(end, 3), size=6, ha="right", color=MUTED)

    if outcome is None:
        share = (codes + 0.5 + np.random.default_rng(0).uniform(-0.27, 0.27, len(codes))) / count
    else:
        share = 0.04 + 0.92 * (outcome - outcome.min()) / (np.ptp(outcome) or 1)
        name = fitted(shown.outcome_name(record), 1.2, SMALL)
        span = (
            f"Horizontal axis: {name}, from {significant_digits(outcome.min())} to {significant_digits(outcome.max())}"
        )
        axes.text(width / 2, down * _CELL_HEIGHT + 0.08, span, size=SMALL, ha="center")
    drawn = shown.thinned(len(codes), min(_MOST_POINTS // len(names), 400))
    for code, colour in enumerate(colours(count)):
        own = drawn[codes[drawn] == code]
        x = left + inner * share[own, None]
        canvas.dots(axes, x, y[own], colour, 2.2, alpha=0.55)
        if outcome is None:
            lower, median, upper = pd.DataFrame(y[codes == code]).quantile([0.25, 0.5, 0.75]).to_numpy()
            a, b = (left + inner * (code + side) / count for side in (0.15, 0.85))
            segments(axes, [a, b, b, a, a], [lower, lower, upper, upper, lower], INK, linewidth=0.5, zorder=3)
            segments(axes, [a, b], [median, median], INK, linewidth=1.3, zorder=3)
    return axes


def frequencies(record: Record) -> Axes:
    ranking = record.tables["ranking"]
    panel = shown.panel(record)
    runners_up = ranking[~ranking["in_panel"] & (ranking["frequency"] > 0)].nlargest(_MOST_RUNNERS_UP, "frequency")
    keys = [Key("In the panel", BLUE, SQUARE), Key("Not in the panel", GREY, SQUARE)] if len(runners_up) else []
    axes = canvas.rows([*labels(panel), *labels(runners_up)], Scale("Folds that chose it (%)", (0, 100)), keys)
    canvas.bars(axes, np.arange(len(panel)), 100 * panel["frequency"], BLUE)
    canvas.bars(axes, len(panel) + np.arange(len(runners_up)), 100 * runners_up["frequency"], GREY)
    return axes


def contributions(record: Record) -> Axes:
    sizes = abs(shown.by_marker(record, "contributions")).mean(axis=0)
    axes = canvas.rows(shown.names(record), Scale("Mean change in the score", (0, 1.05 * sizes.max() or 1)))
    canvas.bars(axes, np.arange(len(sizes)), sizes, BLUE)
    return axes
