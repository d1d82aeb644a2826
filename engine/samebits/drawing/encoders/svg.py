"""Embedding a text, such as a scene, in an SVG file's metadata, and reading it back."""

import base64
import hashlib
import re
from collections.abc import Mapping
from xml.sax.saxutils import escape, unescape

from samebits.base.errors import InputError
lazy from samebits.drawing.encoders.raster import Describe, Picture, decode
lazy from samebits.drawing.frames import Timeline

_METADATA = re.compile(r'<metadata id="samebits">([^<]*)</metadata>')
_ORIGIN = re.compile(r'<metadata id="samebits-origin">(?:[^<]|</?(?:rdf|dc):)*</metadata>')
_SIDE = re.compile(r'\s(width|height)="([^"]*)"')
_LENGTH = re.compile(r"(\d*\.?\d+(?:e[-+]?\d{1,2})?)\s*([a-z]*)", re.IGNORECASE)
_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
BITMAP_START = '<image class="samebits-pixels" href="data:image/png;base64,'
FONT_START = '<style class="samebits-font">'
"""These begin the parts whose bytes depend on a library's version."""
_BITMAP = re.compile(
    re.escape(BITMAP_START)
    + r'((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)(?=")'
)
_FONT = re.compile(re.escape(FONT_START) + r"@font-face\{[^{}<]*\}</style>")


def encode(drawing: str, describe: Describe) -> Picture:
    """Return the SVG with a text embedded in it, which `describe` makes from the picture hash."""
    digest, font_hash = hashes(drawing.encode())
    start = drawing.index(">", drawing.index("<svg")) + 1
    metadata = f'<metadata id="samebits">{escape(describe(digest, font_hash))}</metadata>'
    return Picture((drawing[:start] + metadata + drawing[start:]).encode(), digest, digest)


def with_rdf(data: bytes, rdf: str) -> bytes:
    """Return a file from `encode` with RDF metadata on one line, in place of any that it had."""
    added = f'<metadata id="samebits-origin">{rdf}</metadata>'
    text = _ORIGIN.sub("", _text(data), count=1)
    return _METADATA.sub(lambda found: found[0] + added, text, count=1).encode()


def with_width(drawing: str, points: float) -> str:
    """Return the SVG, scaled as a whole to a width."""
    start = drawing.index("<svg") + len("<svg")
    tag = drawing[start : (end := drawing.index(">", start))]
    sides, found = dict(_SIDE.findall(tag)), re.search(r'\sviewBox="([^"]*)"', tag)
    width, height = shown_size(sides, found[1] if found else "")
    if abs(width - points * _PIXELS_IN["pt"]) < 1e-3 and "width" in sides:
        return drawing
    size = f' width="{points:.7g}pt" height="{points * height / width:.7g}pt"'
    size += "" if found else f' viewBox="0 0 {width:.7g} {height:.7g}"'
    return drawing[:start] + size + _SIDE.sub("", tag) + drawing[end:]


def shown_size(sides: Mapping[str, str], view_box: str) -> tuple[float, float]:
    """The width and the height in CSS pixels, from the attributes of the outermost element."""
    width, height = (_as_pixels(sides.get(name, "")) for name in ("width", "height"))
    box = [_as_pixels(side) for side in re.split("[ ,]+", view_box)[2:]]
    if not (width and height):
        if len(box) != 2 or not all(box):
            raise InputError("this SVG has no size: give it a viewBox, or a width and a height")
        scale = width / box[0] or height / box[1] or 1
        width, height = box[0] * scale, box[1] * scale
    return width, height


def _as_pixels(length: str) -> float:
    """A length in pixels, or 0 if it is not an absolute one."""
    found = _LENGTH.fullmatch(length[:40])
    return float(found[1]) * _PIXELS_IN.get(found[2].lower(), 0) if found else 0


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def picture_hash(data: bytes) -> str:
    """Return the SHA-256 of an SVG file without its embedded text, in hex.

    An embedded font is left out too, and a bitmap counts by its pixels.
    """
    text = _BITMAP.sub(_hash_bitmap, _FONT.sub("", without_text(data), count=1))
    return hashlib.sha256(text.encode()).hexdigest()


def hashes(data: bytes) -> tuple[str, str | None]:
    """The picture hash of an SVG file, and the SHA-256 of its embedded font if it has one."""
    font = _FONT.search(_text(data))
    return picture_hash(data), hashlib.sha256(font[0].encode()).hexdigest() if font else None


def _hash_bitmap(found: re.Match[str]) -> str:
    return Timeline(decode(base64.b64decode(found[1]))).hash()


def without_text(data: bytes) -> str:
    """Return an SVG file without what `encode` and `with_rdf` put in it."""
    return _METADATA.sub("", _ORIGIN.sub("", _text(data), count=1), count=1)


def extract_text(data: bytes) -> str:
    """Return the text that `encode` embedded in a file, or "" if there is none."""
    found = _METADATA.search(_text(data))
    return unescape(found[1]) if found else ""
