"""Figures with margins computed from their labels, which is far quicker than a layout engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from panelwise.lazy import Axes, Axis, Figure, Line2D, MaxNLocator, colormaps
from panelwise.report.figures.style import FAINT, GREY, HALF, INK, MUTED, SIZE, SMALL, fitted, text_width
from panelwise.report.formats import significant_digits

LINE = 0.16  # the height of a row of text
DOT: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 4.5}
RING: dict[str, Any] = DOT | {"markersize": 6.5, "markerfacecolor": "none", "markeredgewidth": 0.8}
SQUARE: dict[str, Any] = {"marker": "s", "linestyle": "none", "markersize": 6}
SOLID: dict[str, Any] = {}
DASHED: dict[str, Any] = {"linestyle": (0, (3, 2)), "linewidth": 0.9}
_BOTTOM = 0.42
_RIGHT = 0.16

Limits = tuple[float, float]


class Key(NamedTuple):
    """An entry of the legend."""

    label: str
    colour: str
    look: dict[str, Any] = SOLID


_users_axes: ContextVar[Axes | None] = ContextVar("users_axes", default=None)


@contextmanager
def drawing_on(axes: Axes | None) -> Iterator[None]:
    """Within this, a plot goes on these axes and leaves the layout to their owner. With None it gets a figure."""
    token = _users_axes.set(axes)
    try:
        yield
    finally:
        _users_axes.reset(token)


def _given_axes(keys: Sequence[Key]) -> Axes | None:
    """The user's axes with the legend added, or None if the plot needs a figure of its own."""
    if (axes := _users_axes.get()) is not None:
        axes.set_autoscale_on(False)
        if keys:
            handles = [Line2D([], [], color=key.colour, **key.look) for key in keys]
            labels = [fitted(key.label, HALF / 2) for key in keys]
            axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return axes


def _figure(width: float, height: float, keys: Sequence[Key], indent: float) -> Figure:
    """A figure of that size, plus a legend on top, where it can cover no data."""
    places = []
    x = indent
    row = 0
    labels = [fitted(key.label, width - indent - 0.35) for key in keys]
    for label in labels:
        if x > indent and x + 0.24 + text_width(label) > width:
            x = indent
            row += 1
        places.append((x, row))
        x += 0.4 + text_width(label)
    figure = Figure((width, height + LINE * (row + 1.3) * bool(keys)))
    inches = figure.dpi_scale_trans
    for key, label, (x, row) in zip(keys, labels, places, strict=True):
        y = figure.get_figheight() - LINE * (row + 0.7)
        xs = [x + 0.11] if "marker" in key.look else [x, x + 0.18]
        figure.add_artist(Line2D(xs, [y] * len(xs), color=key.colour, transform=inches, **key.look))
        figure.text(x + 0.23, y, label, va="center_baseline", transform=inches)
    return figure


def _axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up), autoscale_on=False)


def sheet(width: float, height: float, keys: Sequence[Key] = (), indent: float = 0.05) -> Axes:
    """Bare axes whose unit is the inch, counted from the top left. One of these is cheaper than many small plots."""
    axes = _given_axes(keys) or _axes(_figure(width, height, keys, indent), 0, 0, width, height)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return axes


def padded(*values: ArrayLike, share: float = 0.05) -> Limits:
    """Limits that hold all the finite values."""
    every = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
    every = every[np.isfinite(every)]
    low, high = (every.min(), every.max()) if len(every) else (0.0, 1.0)
    margin = share * ((high - low) or abs(high) or 1.0)
    return low - margin, high + margin


def ticks(limits: Limits, most: int = 6, whole: bool = False) -> dict[float, str]:
    places = np.array(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(*limits))
    places = np.where(abs(places) < 1e-9 * (limits[1] - limits[0]), 0, places)
    return {
        place: significant_digits(place, 6 if abs(place) < 1000 else 4)
        for place in places
        if limits[0] <= place <= limits[1]
    }


class Scale(NamedTuple):
    """An axis. Without `marks`, it gets round numbers."""

    label: str
    limits: Limits = (-0.02, 1.02)
    marks: dict[float, str] | None = None

    def marked(self, room: float = np.inf) -> dict[float, str]:
        if self.marks is not None:
            return self.marks
        widest = max(map(text_width, ticks(self.limits).values()))
        return ticks(self.limits, int(np.clip(room / (widest + 0.12), 2, 6)))


def _place_label(axis: Axis, x: float, y: float) -> None:
    if _users_axes.get() is None:
        axis.set_label_coords(x, y, axis.figure.dpi_scale_trans)


def _framed(x: Scale, width: float, height: float, left: float, keys: Sequence[Key], below: float = 0) -> Axes:
    marks = x.marked(width - left - _RIGHT)
    right = max([_RIGHT, *(text_width(mark) / 2 for mark in marks.values())])
    if (axes := _given_axes(keys)) is None:
        figure = _figure(width, height + _BOTTOM + below + 0.08, keys, min(left, 0.5))
        axes = _axes(figure, left, _BOTTOM + below, width - left - right, height)
    axes.set_xticks(list(marks), list(marks.values()))
    axes.set_xlim(x.limits)
    axes.set_xlabel(label := fitted(x.label, width - 0.1))
    centre = min((left + width - right) / 2, width - 0.03 - text_width(label) / 2)
    _place_label(axes.xaxis, centre, below + 0.18)
    return axes


def plot(x: Scale, y: Scale, keys: Sequence[Key] = (), height: float = 2.3, below: float = 0, left: float = 0) -> Axes:
    marks = y.marked()
    left = max(left, 0.32 + max(map(text_width, marks.values()), default=0))
    axes = _framed(x, HALF, height, left, keys, below)
    axes.set_yticks(list(marks), list(marks.values()))
    axes.set_ylim(y.limits)
    axes.set_ylabel(fitted(y.label, height + 0.1))
    edge = left - 0.15 - max(map(text_width, marks.values()), default=0)
    _place_label(axes.yaxis, edge, _BOTTOM + below + height / 2)
    return axes


def rows(labels: Iterable[object], x: Scale, keys: Sequence[Key] = (), width: float = HALF, step: float = LINE) -> Axes:
    """A plot with a labelled row for each thing, the first on top at y = 0."""
    names = [fitted(label, 0.48 * width) for label in labels]
    axes = _framed(x, width, step * (len(names) + 0.4), max(map(text_width, names)) + 0.14, keys)
    axes.set_ylim(len(names) - 0.3, -0.7)
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    edge = -0.06 / (width * axes.get_position().width)
    for place, name in enumerate(names):
        axes.text(edge, place, name, ha="right", va="center_baseline", transform=axes.get_yaxis_transform())
    vertical_line(axes, axes.get_xticks(), FAINT, linewidth=0.5, zorder=0)
    return axes


def segments(axes: Axes, xs: Sequence[ArrayLike], ys: Sequence[ArrayLike], colour: str, **look: Any) -> None:
    """Many polylines as one artist. `xs` and `ys` hold the first points of all of them, then the second, and so on."""
    points = np.broadcast_arrays(*(np.atleast_1d(np.asarray(each, float)) for each in (*xs, *ys, np.nan)))
    x, y = (np.column_stack([*part, points[-1]]).ravel() for part in (points[: len(xs)], points[len(xs) : -1]))
    axes.plot(x, y, color=colour, solid_capstyle="butt", **look)


def vertical_line(axes: Axes, x: ArrayLike, colour: str = MUTED, **look: Any) -> None:
    segments(axes, [x, x], axes.get_ylim(), colour, **(look or DASHED))


def horizontal_line(axes: Axes, y: float, colour: str = MUTED) -> None:
    segments(axes, axes.get_xlim(), [y, y], colour, **DASHED)


def diagonal(axes: Axes) -> None:
    axes.plot(axes.get_xlim(), axes.get_xlim(), color=GREY, zorder=1, **DASHED)


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, size: float = 4.5, alpha: float = 1) -> None:
    axes.plot(np.ravel(x), np.ravel(y), "o", color=colour, markersize=size, alpha=alpha)


def bars(axes: Axes, places: ArrayLike, lengths: ArrayLike, colour: str) -> None:
    """Horizontal, for `rows`."""
    segments(axes, [0, lengths], [places, places], colour, linewidth=7.5)


def whiskers(axes: Axes, places: ArrayLike, estimates: ArrayLike, colour: str) -> None:
    """For `rows`. Each estimate is a value and the two ends of its interval."""
    value, low, high = np.asarray(estimates, float).T
    segments(axes, [low, high], [places, places], colour, linewidth=1.2)
    dots(axes, value, places, colour)


def tiles(axes: Axes, pixels: np.ndarray, left: float, top: float, width: float, height: float) -> None:
    """A grid of colours on a `sheet`, as an image. Cells are enlarged, since some PDF viewers blur single pixels."""
    for axis in (0, 1):
        pixels = pixels.repeat(-(-600 // pixels.shape[axis]) if pixels.shape[axis] > 1 else 1, axis)
    axes.imshow(pixels, extent=(left, left + width, top + height, top))


def shades(values: np.ndarray, colormap: str, low: float, high: float) -> np.ndarray:
    """The pixels of values; grey where missing."""
    return colormaps[colormap].with_extremes(bad=GREY)((values - low) / ((high - low) or 1), bytes=True)


def colour_bar(axes: Axes, left: float, top: float, title: str, colormap: str, ends: tuple[str, str]) -> None:
    """On a `sheet`, in a space of 1.5 by 0.4 inches."""
    axes.text(left, top + 0.1, fitted(title, 1.5, SMALL), size=SMALL)
    tiles(axes, shades(np.linspace(0, 1, 200)[None], colormap, 0, 1), left, top + 0.15, 1.3, 0.08)
    for x, side, end in zip((left, left + 1.3), ("left", "right"), ends, strict=True):
        axes.text(x, top + 0.35, end, ha=side, size=SMALL, color=MUTED)


def label_points(axes: Axes, x: ArrayLike, y: ArrayLike, labels: Iterable[str], gap: float = 0.05) -> None:
    """Put each label at the nearest free place. Earlier labels go first, and one with no place is left out."""
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    points = to_inches.transform(np.column_stack([x, y]))
    corners = axes.figure.dpi_scale_trans.inverted().transform(axes.bbox.get_points())
    centres = list(points)
    halves = [np.full(2, 0.7 * gap)] * len(points)
    angles = np.pi / 4 * np.array([3, 7, 2, 6, 4, 0, 1, 5])
    ways = np.column_stack([np.cos(angles), np.sin(angles)]).round()
    leaders = []
    for point, label in (each for each in zip(points, labels, strict=True) if each[1]):
        half = np.array([text_width(label, SMALL) / 2 + 0.012, SIZE / 144])
        tried = np.vstack([point + ways * (half + 0.75 * gap + reach) for reach in (0, 0.07, 0.15, 0.24)])
        clear = (abs(tried[:, None] - centres) >= half + halves).any(axis=2).all(axis=1)
        free = np.flatnonzero(
            clear & (tried - half >= corners[0]).all(axis=1) & (tried + half <= corners[1]).all(axis=1)
        )
        if len(free):
            centres.append(spot := tried[free[0]])
            halves.append(half)
            across, up = to_inches.inverted().transform(spot)
            axes.text(across, up, label, ha="center", va="center", size=SMALL, color=INK)
            if free[0] >= len(ways):
                leaders.append(to_inches.inverted().transform([point, spot - ways[free[0] % len(ways)] * half]))
    if leaders:
        xs, ys = np.transpose(leaders)
        segments(axes, list(xs), list(ys), GREY, linewidth=0.5, zorder=1)
