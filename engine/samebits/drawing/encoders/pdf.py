"""Embedding a text, such as a scene, in a PDF file, and hashing what the file draws.

The text is an attached file. The hashes are of the pages' objects with their streams inflated, so
they depend neither on zlib nor on how the objects are numbered.
"""

import hashlib
import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdf
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import IndirectObject, StreamObject

from samebits.base.errors import InputError
lazy from samebits.drawing.encoders.raster import Describe, Picture

_ATTACHMENT = "samebits.json"
_STORAGE_KEYS = ("/Length", "/Filter", "/Parent")
_MAX_STREAM_BYTES = 1 << 29
"""The largest picture, with 16 bits for each channel, has fewer."""
_READING_ERRORS = (
    *(PyPdfError, DependencyError, RecursionError, NotImplementedError, AssertionError),
    *(AttributeError, LookupError, TypeError, ValueError),
)
"""What pypdf raises for a damaged file."""

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it logs damage before it raises


@contextmanager
def _opened(data: bytes) -> Iterator[pypdf.PdfReader]:
    limits = ("maximum_declared_stream_length", "zlib_maximum_output_length")
    try:
        with pypdf.apply_configuration(None, **dict.fromkeys(limits, _MAX_STREAM_BYTES)):
            yield pypdf.PdfReader(io.BytesIO(data))
    except _READING_ERRORS as error:
        raise InputError(f"this is not a whole PDF: {str(error)[:200]}") from None


def _written(writer: pypdf.PdfWriter) -> bytes:
    writer.write(file := io.BytesIO())
    return file.getvalue()


def _copy_page(reader: pypdf.PdfReader) -> pypdf.PdfWriter:
    """A document with the first page alone, and so without dates or an earlier text."""
    writer = pypdf.PdfWriter()
    writer.pdf_header = reader.pdf_header
    writer.add_page(reader.pages[0])
    writer.metadata = {"/Creator": "samebits"}
    return writer


def encode(drawing: bytes, describe: Describe) -> Picture:
    """Return a PDF of one page with a text attached, which `describe` makes from the hashes."""
    with _opened(drawing) as reader:
        writer = _copy_page(reader)
    shapes, whole = hashes(_written(writer))  # writing rounds long numbers
    writer.add_attachment(_ATTACHMENT, describe(shapes, whole).encode())
    return Picture(_written(writer), shapes, shapes)


def with_width(drawing: bytes, points: float) -> bytes:
    """Return a PDF of one page, scaled as a whole to a width."""
    with _opened(drawing) as reader:
        writer = _copy_page(reader)
        page = writer.pages[0]
        if abs(points - page.mediabox.width) < 1e-4:
            return drawing
        page.scale_by(points / page.mediabox.width)
        page.compress_content_streams()
        writer.compress_identical_objects()  # which drops the unscaled stream
        return _written(writer)


def with_info(data: bytes, title: str, subject: str) -> bytes:
    """Return the file with a title and a subject in its Info dictionary."""
    with _opened(data) as reader:
        writer = _copy_page(reader)
        writer.add_metadata({"/Title": title, "/Subject": subject})
        writer.add_attachment(_ATTACHMENT, reader.attachments[_ATTACHMENT][0])
        return _written(writer)


def extract_text(data: bytes) -> str:
    """Return the text that `encode` attached to a file, or "" if there is none."""
    with _opened(data) as reader:
        return reader.attachments.get(_ATTACHMENT, [b""])[0].decode(errors="replace")


def hashes(data: bytes) -> tuple[str, str]:
    """The SHA-256 of the pages without their fonts, and of the pages with them, in hex.

    Only the first is the same everywhere, as a font's subset depends on the release of fontTools.
    """
    shapes, whole = hashlib.sha256(), hashlib.sha256()
    with _opened(data) as reader:
        for token, is_font in _tokens(list(reader.pages), {}, False):
            for digest in (whole,) if is_font else (whole, shapes):
                digest.update(len(token).to_bytes(8) + token)
    return shapes.hexdigest(), whole.hexdigest()


def _tokens(value: Any, seen: dict[int, int], is_font: bool) -> Iterator[tuple[bytes, bool]]:
    """Yield an object and all that it refers to, each piece with whether it is part of a font.

    `seen` numbers the indirect objects that have been met, by their numbers in the file.
    """
    if isinstance(value, IndirectObject):
        if value.idnum in seen:
            yield b"ref %d" % seen[value.idnum], is_font
            return
        seen[value.idnum] = len(seen)
        value = value.get_object()
    if isinstance(value, dict):
        keys = sorted(key for key in value if key not in _STORAGE_KEYS)
        yield b"dict %d" % len(keys), is_font
        for key, item in ((key, dict.__getitem__(value, key)) for key in keys):
            yield key.encode(), is_font
            is_first_font = key == "/Font" and not is_font
            yield from _tokens(
                item, dict(seen) if is_first_font else seen, is_font or is_first_font
            )
        if isinstance(value, StreamObject):
            value.pop("/DecodeParms", None)  # pypdf is slow to undo a predictor
            yield value.get_data(), is_font
    elif isinstance(value, list):
        yield b"list %d" % len(value), is_font
        for item in value:
            yield from _tokens(item, seen, is_font)
    else:
        yield (
            (f"{value:.10g}" if isinstance(value, int | float) else ascii(value)).encode(),
            is_font,
        )
