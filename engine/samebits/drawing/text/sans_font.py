"""Source Sans Pro: its widths, its outlines as polygons, and subsets of it for embedding.

No font renderer gives the same pixels in every version, so the outlines go unhinted to the integer
rasteriser. Lengths are in ems, with y running down from the baseline. There is no kerning.
"""

import io
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
lazy import font_source_sans_pro
lazy from fontTools import subset
lazy from fontTools.pens.basePen import decomposeQuadraticSegment
lazy from fontTools.pens.recordingPen import DecomposingRecordingPen
lazy from fontTools.ttLib import TTFont

from samebits.base.arrays import Floats
from samebits.drawing.polygons import join

FAMILY = "Source Sans Pro"
UNITS_PER_EM = 1000
_CURVE_STEPS = np.arange(1, 7)[:, None] / 6
"""Where along each quadratic curve the polygon has a corner."""
_LOCK = threading.Lock()  # fontTools decodes a glyph in place when it is first read


class Metrics(NamedTuple):
    """The font's extent in its own units, with y running up."""

    box: tuple[int, int, int, int]
    ascent: int
    descent: int
    cap_height: int


def _open() -> Any:
    return TTFont(font_source_sans_pro.font_files_ttf["SourceSansPro"], recalcTimestamp=False)


@cache
def _font() -> tuple[Any, dict[int, str]]:
    """The glyphs by name, and their names by code point."""
    font = _open()
    return font.getGlyphSet(), font.getBestCmap()


def metrics() -> Metrics:
    """The font's bounding box and heights."""
    head, heights = (font := _open())["head"], font["OS/2"]
    box = head.xMin, head.yMin, head.xMax, head.yMax
    return Metrics(box, heights.sTypoAscender, heights.sTypoDescender, heights.sCapHeight)


def has(character: str) -> bool:
    """Whether the font has a character."""
    return character >= " " and ord(character) in _font()[1]


def advance(character: str) -> float:
    """The distance from a character to the next."""
    glyphs, names = _font()
    return float(glyphs[names[ord(character)]].width / UNITS_PER_EM)


@cache
def outline(character: str) -> Floats | None:
    """A character as one polygon, whose holes run anticlockwise. A space has none."""
    glyphs, names = _font()
    pen = DecomposingRecordingPen(glyphs, reverseFlipped=True)
    with _LOCK:
        glyphs[names[ord(character)]].draw(pen)
    if not (contours := list(_flatten(pen.value))):
        return None
    return join(contours) / (UNITS_PER_EM, -UNITS_PER_EM)


def _flatten(commands: list[tuple[str, Any]]) -> Iterator[Floats]:
    """Yield each contour of a TrueType glyph as a polygon."""
    points: list[Any] = []
    for command, given in commands:
        if command == "closePath":
            yield np.array(points, np.float64)
            points = []
        elif command != "qCurveTo":
            points += given
        else:
            if given[-1] is None:  # a contour with no point on the curve
                points = [(np.array(given[0]) + given[-2]) / 2]
                given = (*given[:-1], points[0])
            for control, end in decomposeQuadraticSegment(given):
                t, s = _CURVE_STEPS, 1 - _CURVE_STEPS
                points += list(s * s * points[-1] + 2 * s * t * control + t * t * end)


def subset_file(characters: str) -> tuple[bytes, dict[str, int]]:
    """A TrueType file with only these characters, and the number of each one's glyph in it."""
    font, options = _open(), subset.Options(hinting=False, notdef_outline=True)
    options.drop_tables += ["BASE", "GDEF", "GPOS", "GSUB"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.save(file := io.BytesIO())
    names = font.getBestCmap()
    return file.getvalue(), {each: font.getGlyphID(names[ord(each)]) for each in characters}
