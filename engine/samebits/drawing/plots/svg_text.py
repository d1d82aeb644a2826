"""Finishing the text of an SVG that matplotlib wrote: its order, and the fonts that it needs."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from xml.etree import ElementTree

lazy from fontTools import subset, ttLib

from samebits.drawing.plots.fonts import characters_of, font_file

type _Face = tuple[str, str, str]
"""A font's family, style and weight, as CSS names them."""
_GLYPH = r'<tspan x="([^"]+)"[^>]*>[^<]*</tspan>'
_GLYPHS = re.compile(rf"(?:\s*{_GLYPH})+\s*")
_IN_NUMBERS = "0123456789.,\N{MINUS SIGN}"
"""Always included, so that layouts whose ticks differ can share one subset."""


def finish_text(svg: str) -> str:
    """The SVG with text that can be searched and needs no installed font.

    Call it within `fonts.using_font`.
    """
    return _embed_fonts(_GLYPHS.sub(_in_reading_order, svg))


def _in_reading_order(maths: re.Match[str]) -> str:
    """matplotlib groups the glyphs of maths by font, each with a place and a line of its own."""
    glyphs = sorted(re.finditer(_GLYPH, maths[0]), key=lambda glyph: float(glyph[1]))
    return "".join(glyph[0] for glyph in glyphs)


def _embed_fonts(svg: str) -> str:
    used = defaultdict[_Face, set[str]](set)
    for text, faces in _texts(svg):
        for character in text:
            having = (face for face in faces if character in characters_of(font_file(*face)))
            used[next(having, faces[0])].add(character)
    rules = []
    for (family, slant, weight), characters in sorted(used.items()):
        path = font_file(family, slant, weight)
        data = _subset(path, "".join(sorted(characters.union(_IN_NUMBERS))))
        face = f"font-family: '{family}'; font-style: {slant}; font-weight: {weight}"
        rules.append(f"@font-face {{{face}; src: url(data:font/woff;base64,{data})}}")
    rules.append("text {text-rendering: geometricPrecision}")  # or browsers round glyphs' widths
    return svg.replace("</style>", "\n".join(["", *rules, "</style>"]), 1)


def _texts(svg: str) -> Iterator[tuple[str, list[_Face]]]:
    """Yield each piece of text, with the faces that it asks for in their order."""
    for element in ElementTree.fromstring(svg).iter():
        if element.tag.endswith(("}text", "}tspan")) and (element.text or "").strip("\n "):
            pairs = (each.partition(":") for each in element.get("style", "").split(";"))
            style = {name.strip(): value.strip() for name, _, value in pairs}
            slant, weight = style.get("font-style", "normal"), style.get("font-weight", "400")
            families = (name.strip(" '") for name in style["font-family"].split(","))
            yield element.text or "", [(family, slant, weight) for family in families]


@lru_cache(64)
def _subset(path: str, characters: str) -> str:
    """Some characters of a font, as WOFF in base 64."""
    options = subset.Options(hinting=False, layout_features=["kern", "liga"])
    options.drop_tables += ["FFTM", "MATH", "PCLT"]
    with ttLib.TTFont(path, recalcTimestamp=False) as font:
        (subsetter := subset.Subsetter(options)).populate(text=characters)
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(file := io.BytesIO())
    return base64.b64encode(file.getvalue()).decode()
