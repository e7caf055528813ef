"""Fonts for the characters that the usual ones lack, such as Chinese, taken from those on the machine."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from panelwise.lazy import (
    Artist,
    FontProperties,
    FT2Font,
    findfont,
    findSystemFonts,
    fontManager,
    get_font,
    ttfFontProperty,
)

_LATIN_UP_TO = 0x17F


def add_fallbacks(drawing: Artist, usual: Sequence[str]) -> None:
    """Give each text the further fonts that it needs. A character that no font has stays a box."""
    from matplotlib.text import Text  # `findobj` needs the class itself, not a stand-in

    for text in drawing.findobj(Text):
        unusual = sorted({character for character in text.get_text() if ord(character) > _LATIN_UP_TO})
        families = list(usual)
        for character in unusual:
            if not any(_has(family, character) for family in families) and (found := _family_with(character)):
                families.append(found)
        if len(families) > len(usual):
            text.set_fontfamily(families)


@cache
def _has(family: str, character: str) -> bool:
    return bool(get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(character)))


@cache
def _family_with(character: str) -> str | None:
    for path in _font_files():
        try:
            font = FT2Font(path)
            if not (font.scalable and font.get_char_index(ord(character))):
                continue
            family = ttfFontProperty(font).name
        except OSError, RuntimeError, ValueError:  # a damaged file, or one of bitmaps
            continue
        # matplotlib's list of fonts is cached, and lacks any that were installed since.
        if path not in {each.fname for each in fontManager.ttflist}:
            fontManager.addfont(path)
        if _has(family, character):
            return family
    return None


@cache
def _font_files() -> list[str]:
    """Plain sans-serif fonts first. Those of placeholder boxes or coloured pictures cannot be used."""

    def preference(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.casefold()
        return any(word in name for word in ("bold", "italic", "light", "thin", "black")), "serif" in name, name

    paths = {*findSystemFonts(), *(each.fname for each in fontManager.ttflist)}
    usable = (path for path in paths if not any(word in Path(path).name.casefold() for word in ("lastresort", "emoji")))
    return sorted(usable, key=preference)
