"""SVG files that carry a text. An SVG's picture hash is SHA-256 of the rest of it."""

import hashlib
import re
from collections.abc import Callable
from xml.sax.saxutils import escape, unescape

from samebits.drawing.encoders.raster import Picture

_CARRIED = re.compile(r'<metadata id="samebits">([^<]*)</metadata>')


def encode(drawing: str, describe: Callable[[str], str]) -> Picture:
    """The drawing with a text in it. `describe` makes that from the picture hash."""
    digest = picture_hash(drawing.encode())
    start = drawing.index(">", drawing.index("<svg")) + 1
    carried = f'<metadata id="samebits">{escape(describe(digest))}</metadata>'
    return Picture((drawing[:start] + carried + drawing[start:]).encode(), digest, digest)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def picture_hash(data: bytes) -> str:
    return hashlib.sha256(_CARRIED.sub("", _text(data), count=1).encode()).hexdigest()


def carried_text(data: bytes) -> str:
    found = _CARRIED.search(_text(data))
    return unescape(found[1]) if found else ""
