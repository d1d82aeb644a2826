"""The streams, images and embedded font of a PDF file (ISO 32000-1, 8.9 and 9.7 to 9.10)."""

import hashlib
import zlib
from itertools import batched
from typing import Any

lazy import pydyf

from samebits.base.arrays import Bytes
from samebits.drawing.text import sans_font

_FAST_COMPRESSION = 1
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}endcmap CMapName currentdict /CMap defineresource pop end end"""
_MOST_IN_A_CMAP_BLOCK = 100


def add_dictionary(document: Any, **entries: object) -> bytes:
    """Add a dictionary to a document, and return the reference to it."""
    document.add_object(added := pydyf.Dictionary(entries))
    return bytes(added.reference)


def add_stream(document: Any, data: bytes, **entries: object) -> bytes:
    """Add a compressed stream to a document, and return the reference to it."""
    compressed = zlib.compress(data, _FAST_COMPRESSION)
    document.add_object(added := pydyf.Stream([compressed], entries | {"Filter": "/FlateDecode"}))
    return bytes(added.reference)


def add_image(document: Any, pixels: Bytes) -> bytes:
    """Add RGBA pixels as an image, and return the reference to it."""
    height, width, _ = pixels.shape
    entries: dict[str, object] = {"Type": "/XObject", "Subtype": "/Image", "BitsPerComponent": 8}
    entries |= {"Width": width, "Height": height}
    if (alpha := pixels[..., 3]).min() < 255:
        mask = add_stream(document, alpha.tobytes(), ColorSpace="/DeviceGray", **entries)
        entries["SMask"] = mask
    return add_stream(document, pixels[..., :3].tobytes(), ColorSpace="/DeviceRGB", **entries)


def add_font(document: Any, characters: str) -> bytes:
    """Embed some characters of the sans font, and return the reference to it.

    In a text, each character is two bytes that give its place in `characters`, counted from 1.
    """
    file, glyphs = sans_font.subset_file(characters)
    tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(file).digest()[:6])
    name, em = f"/{tag}+SourceSansPro-Regular", sans_font.UNITS_PER_EM
    metrics = sans_font.metrics()
    descriptor = add_dictionary(
        document,
        Type="/FontDescriptor",
        FontName=name,
        FontFile2=add_stream(document, file, Length1=len(file)),
        Flags=4,  # symbolic, as a font with its own encoding must be
        ItalicAngle=0,
        StemV=80,
        FontBBox=pydyf.Array(metrics.box),
        Ascent=metrics.ascent,
        Descent=metrics.descent,
        CapHeight=metrics.cap_height,
    )
    widths = [round(sans_font.advance(character) * em) for character in characters]
    glyph_numbers = (number.to_bytes(2) for number in (0, *glyphs.values()))
    font = add_dictionary(
        document,
        Type="/Font",
        Subtype="/CIDFontType2",
        BaseFont=name,
        CIDSystemInfo="<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
        CIDToGIDMap=add_stream(document, b"".join(glyph_numbers)),
        FontDescriptor=descriptor,
        W=pydyf.Array([1, pydyf.Array(widths)]),
    )
    return add_dictionary(
        document,
        Type="/Font",
        Subtype="/Type0",
        BaseFont=name,
        Encoding="/Identity-H",
        DescendantFonts=pydyf.Array([font]),
        ToUnicode=add_stream(document, _unicode_map(characters)),
    )


def _unicode_map(characters: str) -> bytes:
    """The table with which a reader copies and searches the text."""
    rows = (f"<{i:04x}> <{c.encode('utf-16-be').hex()}>\n" for i, c in enumerate(characters, 1))
    blocks = batched(rows, _MOST_IN_A_CMAP_BLOCK, strict=False)
    text = "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
    return _CMAP.format(text).encode()
