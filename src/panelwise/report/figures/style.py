"""Colours, fonts and the measuring of text. Lengths are in inches."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

import numpy as np

from panelwise.lazy import FontProperties, colormaps, findfont, fontManager, get_font, style, to_hex

HALF, FULL = 3.5, 7.2  # a journal's one column, and two
SIZE, SMALL = 8, 7  # points
INK, MUTED, GREY, FAINT = "#1c2733", "#566270", "#a3adb8", "#e3e7eb"
BLUE, RED = "#0072b2", "#d55e00"
# Okabe and Ito's colours, then some of Tol's: both sets stay distinct with colour blindness.
_PALETTE = (BLUE, RED, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#999933", "#882255", "#000000")
DIVERGING = "RdBu_r"
SEQUENTIAL = "viridis"
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_DRAWING = RLock()  # matplotlib has one set of settings for all threads


def colours(count: int) -> list[str]:
    if count <= len(_PALETTE):
        return list(_PALETTE[:count])
    return [to_hex(colour) for colour in colormaps[SEQUENTIAL](np.linspace(0, 1, count))]


@cache
def usual_families() -> list[str]:
    """Arial or its twin, as journals ask, before matplotlib's own font, which has more symbols."""
    installed = {font.name for font in fontManager.ttflist}
    return [*[name for name in ("Arial", "Liberation Sans") if name in installed][:1], "DejaVu Sans"]


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings in place of the user's, which come back afterwards. One thread draws at a time."""
    settings: dict[str, Any] = {
        "font.family": usual_families(),
        "font.size": SIZE,
        "font.enable_last_resort": False,  # it only draws other boxes, and is slow to embed
        "text.color": INK,
        "text.parse_math": False,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.facecolor": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titley": 1,  # spares the search for a place for each empty title
        "lines.linewidth": 1.4,
        "lines.markeredgewidth": 0,
        "image.aspect": "auto",
        "image.interpolation": "none",
        "image.composite_image": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # journals refuse Type 3
    }
    for axis in ("xtick", "ytick"):
        settings |= {f"{axis}.color": MUTED, f"{axis}.major.size": 2.5, f"{axis}.major.width": 0.6}
    with _DRAWING, style.context(["default", settings]), warnings.catch_warnings():
        # The SVG keeps such characters, for the reader's own fonts to draw.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        yield


@cache
def _character_width(character: str) -> float:
    """The width of a character, as a multiple of the font size."""
    font = get_font(findfont(FontProperties(family=usual_families()[:1])))
    if unicodedata.east_asian_width(character) in "WF" or not font.get_char_index(ord(character)):
        return 1.15
    font.set_size(72, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 72


def text_width(text: str, size: float = SIZE) -> float:
    """With a little to spare, since a browser may use another font."""
    return 1.04 * sum(map(_character_width, text)) * size / 72


def fitted(text: object, room: float, size: float = SIZE) -> str:
    """One line that fits. The middle goes, since long names tend to differ at their ends."""
    whole = shown = _UNPRINTABLE.sub(" ", str(text)).strip()
    kept = min(len(whole), 120)
    while kept > 1 and text_width(shown, size) > room:
        kept -= 1
        shown = f"{whole[: kept - kept // 3]}…{whole[len(whole) - kept // 3 :]}"
    return shown
