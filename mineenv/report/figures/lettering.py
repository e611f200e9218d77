"""The text in figures: fonts that have its characters, and lines that fit their room."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

FONT, SIZE = "DejaVu Sans", 8  # the font comes with Matplotlib; the size is in points


class Fonts(NamedTuple):
    families: tuple[str, ...]
    missing: str  # the characters that no installed font has


def fonts_for(text: str) -> Fonts:
    """Our font, then installed ones for the characters that it lacks, such as Chinese."""
    families = [FONT]
    missing = _lacking(FONT, {char for char in text if char.isprintable()})
    upright = (
        f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)
    )
    for family in sorted({font.name for font in upright}, key=lambda f: ("Sans" not in f, f)):
        # Matplotlib's last resort claims every character, and draws a box for each.
        if (
            missing
            and "Last Resort" not in family
            and (left := _lacking(family, missing)) != missing
        ):
            families.append(family)
            missing = left
    return Fonts(tuple(families), "".join(sorted(missing)))


def text_width(text: str) -> float:
    """In inches."""
    return sum(map(_width, text))


def wrapped(text: str, inches: float) -> str:
    """Breaks after spaces and between a spec's options, and in a word only if it fills a line."""
    lines = [""]
    for word in re.split(r"(?<= )|(?<=[:,])(?=[A-Za-z])", " ".join(text.split())):
        for piece in word if text_width(word) > inches else [word]:
            if lines[-1] and text_width(lines[-1] + piece.rstrip()) > inches:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def _lacking(family: str, chars: set[str]) -> set[str]:
    font = font_manager.get_font(
        font_manager.findfont(font_manager.FontProperties(family=[family]))
    )
    return {char for char in chars if not font.get_char_index(ord(char))}


@cache
def _width(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF" or _lacking(FONT, {char}):
        return SIZE / 72

    def measured(text: str) -> float:
        font = font_manager.FontProperties(family=[FONT], size=SIZE)
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    return (measured(f"|{char}|") - measured("||")) / 72  # alone, only its ink is measured
