"""Embedding a text, such as a scene, in an SVG file's metadata, and reading it back."""

import base64
import hashlib
import re
from xml.sax.saxutils import escape, unescape

from samebits.drawing.encoders.raster import Describe, Picture, decode
from samebits.drawing.frames import Timeline

_METADATA = re.compile(r'<metadata id="samebits">([^<]*)</metadata>')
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
    digest = picture_hash(drawing.encode())
    start = drawing.index(">", drawing.index("<svg")) + 1
    metadata = f'<metadata id="samebits">{escape(describe(digest))}</metadata>'
    return Picture((drawing[:start] + metadata + drawing[start:]).encode(), digest, digest)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def picture_hash(data: bytes) -> str:
    """Return the SHA-256 of an SVG file without its embedded text, in hex.

    An embedded font is left out too, and a bitmap counts by its pixels.
    """
    text = _BITMAP.sub(_hash_bitmap, _FONT.sub("", without_text(data), count=1))
    return hashlib.sha256(text.encode()).hexdigest()


def _hash_bitmap(found: re.Match[str]) -> str:
    return Timeline(decode(base64.b64decode(found[1]))).hash()


def without_text(data: bytes) -> str:
    """Return an SVG file without the text that `encode` embedded in it."""
    return _METADATA.sub("", _text(data), count=1)


def extract_text(data: bytes) -> str:
    """Return the text that `encode` embedded in a file, or "" if there is none."""
    found = _METADATA.search(_text(data))
    return unescape(found[1]) if found else ""
