"""The chunks of which PNG and WebP files are made."""

import struct
import zlib
from collections.abc import Iterator

PNG_SIGNATURE_BYTES = 8
RIFF_HEADER_BYTES = 12


def png_chunk(name: bytes, body: bytes) -> bytes:
    """A chunk of a PNG file: the length, the name, the body and the checksum."""
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def riff_chunk(name: bytes, payload: bytes) -> bytes:
    """A chunk of a WebP file: the name, the length, and the payload padded to an even length."""
    return name + struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)


def whole_chunks(data: bytes, is_png: bool) -> Iterator[bytes]:
    """Yield the chunks of an undamaged PNG or WebP, as `png_chunk` or `riff_chunk` gives them."""
    start = PNG_SIGNATURE_BYTES if is_png else RIFF_HEADER_BYTES
    while start < len(data):
        (length,) = struct.unpack_from(">I" if is_png else "<4xI", data, start)
        end = start + 8 + length + (4 if is_png else length % 2)
        yield data[start:end]
        start = end
