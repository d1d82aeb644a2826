"""Embedding a text, such as a scene, in an SVG file's metadata, and reading it back."""

import hashlib
import re
from xml.sax.saxutils import escape, unescape

from samebits.drawing.encoders.raster import Describe, Picture

_METADATA = re.compile(r'<metadata id="samebits">([^<]*)</metadata>')


def encode(drawing: str, describe: Describe) -> Picture:
    """Return the SVG with a text embedded in it, which `describe` makes from the picture hash."""
    digest = picture_hash(drawing.encode())
    start = drawing.index(">", drawing.index("<svg")) + 1
    metadata = f'<metadata id="samebits">{escape(describe(digest))}</metadata>'
    return Picture((drawing[:start] + metadata + drawing[start:]).encode(), digest, digest)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def picture_hash(data: bytes) -> str:
    """Return the SHA-256 of an SVG file without its embedded text, in hex."""
    return hashlib.sha256(without_text(data).encode()).hexdigest()


def without_text(data: bytes) -> str:
    """Return an SVG file without the text that `encode` embedded in it."""
    return _METADATA.sub("", _text(data), count=1)


def extract_text(data: bytes) -> str:
    """Return the text that `encode` embedded in a file, or "" if there is none."""
    found = _METADATA.search(_text(data))
    return unescape(found[1]) if found else ""
