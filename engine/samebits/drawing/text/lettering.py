"""A font at a size, which measures text. Text may have several lines."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from samebits.base.errors import InputError
from samebits.drawing.text import pixel_font, sans_font

USUAL_SIZE = 20
_SANS_HEIGHT, _SANS_BASELINE, _SANS_MIDDLE = 1.2, 0.9, 0.57
_SANS_SHRINKING = (1.0, 0.9, 0.8, 0.7, 0.6)
_MATHS = re.compile(r"\$(?=\S)[^$]*[\\^_][^$]*(?<=\S)\$")
_PIXEL_LEADING = 2
"""The pixel font's dots between lines."""


class Lettering(NamedTuple):
    """A font and its size in pixels. Lengths that it gives are in pixels too."""

    font: Literal["pixel", "sans"] = "pixel"
    size: float = USUAL_SIZE

    @property
    def unit(self) -> float:
        """The width of a thin line. Gaps and arrows are measured in it, so they grow with text."""
        return self.size / USUAL_SIZE

    @property
    def dot(self) -> int:
        """The side of one of the pixel font's dots."""
        return max(round(self.size / pixel_font.HEIGHT), 1)

    @property
    def em(self) -> float:
        """The font size for a vector file, where Source Sans Pro stands in for the pixel font."""
        return self.size if self.font == "sans" else pixel_font.HEIGHT * self.dot

    @property
    def baseline(self) -> int:
        """The distance from the top of a line to its baseline."""
        is_sans = self.font == "sans"
        return round(_SANS_BASELINE * self.size) if is_sans else pixel_font.BASELINE * self.dot

    @property
    def line_spacing(self) -> int:
        """The distance from one line to the next."""
        return self.height(" ") + (_PIXEL_LEADING * self.dot if self.font == "pixel" else 0)

    def height(self, text: str) -> int:
        """The height of a text, or 0 if it is empty."""
        first = round(_SANS_HEIGHT * self.size if self.font == "sans" else self.em)
        more_lines = text.count("\n")
        return (first if text else 0) + (more_lines and more_lines * self.line_spacing)

    def middle(self, text: str) -> int:
        """The distance from the top of a text to half way up its capitals."""
        first = round(_SANS_MIDDLE * self.size) if self.font == "sans" else self.baseline // 2
        return first + text.count("\n") * self.line_spacing // 2

    def width(self, text: str) -> int:
        """The width of a text's longest line."""
        if self.font == "pixel":
            return max(map(len, self.lines(text))) * pixel_font.ADVANCE * self.dot
        widths = (math.fsum(map(sans_font.advance, line)) for line in self.lines(text))
        return math.ceil(max(widths) * self.size)

    def lines(self, text: str) -> list[str]:
        """Split a text into lines, with accents composed. Refuse what the font lacks."""
        lines = unicodedata.normalize("NFC", text).replace("\r\n", "\n").split("\n")
        if self.font == "sans" and _MATHS.search(text):
            advice = "Only plots take that: here type the characters, as in ρ₀ or x²"
            raise InputError(f"{text!r} has LaTeX maths. {advice}")
        for character in "".join(lines):
            if self.font == "pixel" and not " " <= character <= "~":
                advice = 'which has only printable ASCII. Put font = "sans" in [figure]'
                raise InputError(f"{text!r} is drawn in the pixel font, {advice}")
            if self.font == "sans" and not sans_font.has(character):
                lacking = f"{character!r} (U+{ord(character):04X})"
                raise InputError(f"{text!r} has {lacking}, which {sans_font.FAMILY} lacks")
        return lines

    def shrinking(self) -> Iterator[Lettering]:
        """Yield this lettering, and then the smaller ones to try where a text does not fit."""
        if self.font == "sans":
            return (self._replace(size=self.size * share) for share in _SANS_SHRINKING)
        dots = range(self.dot, (self.dot - 1) // 2, -1)
        return (self._replace(size=pixel_font.HEIGHT * dot) for dot in dots)
