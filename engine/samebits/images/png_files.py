"""Reading a PNG as it is shown, and copying it without what is not shown.

Pillow's PNG reader keeps only the high bytes of 16-bit colour. So the chunks are split here, and
Pillow only inflates and unfilters the rows. The format is at https://www.w3.org/TR/png-3/.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from samebits.base.errors import InputError
from samebits.base.installation import digest
from samebits.drawing.encoders.chunks import png_chunk
from samebits.drawing.sizes import MAX_PICTURE_SIDE, MAX_PIXELS

SIGNATURE = b"\x89PNG\r\n\x1a\n"
OPAQUE = 0xFFFF
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_DEPTHS: dict[int, tuple[int, ...]] = {_GREY: (1, 2, 4, 8, 16), _PALETTE: (1, 2, 4, 8)}
_DEPTHS |= dict.fromkeys((_RGB, _GREY_ALPHA, _RGBA), (8, 16))
_MODES = {_GREY: "L", _RGB: "RGB", _GREY_ALPHA: "LA", _RGBA: "RGBA"}
_ADAM7 = (
    *((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)),
    *((0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)),
)
"""For each pass of an interlaced file, its first x and y, and its steps in x and y."""
_SRGB_VALUES = {
    b"gAMA": (45455,),
    b"cHRM": (31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000),
}
_SRGB_SLACK = 10
"""Tools round those values differently. They are in units of 1e-5."""
_METRES_PER_INCH, _MAX_PER_METRE = 0.0254, (1 << 31) - 1
_MAX_PROFILE_BYTES = 1 << 22
_PROFILE_HEADER_BYTES = 128
"""An ICC profile's header has its date and its maker, and nothing about colours."""


class Png:
    """A still PNG. The constructor refuses one that is damaged or too large."""

    def __init__(self, data: bytes) -> None:
        pieces: dict[bytes, list[bytes]] = {}
        for name, body in _split_chunks(data):
            pieces.setdefault(name, []).append(body)
        self._chunks = chunks = {name: b"".join(bodies) for name, bodies in pieces.items()}
        if b"acTL" in chunks:
            raise InputError("this PNG is animated, and an [image] is a still")
        if len(chunks.get(b"IHDR", b"")) != 13 or b"IDAT" not in chunks:
            raise _damaged("it has no header or no pixels")
        width, height, self._depth, self._kind, self._interlace = struct.unpack(
            ">IIBBxxB", chunks[b"IHDR"]
        )
        if not (width and height and self._depth in _DEPTHS.get(self._kind, ())):
            raise _damaged("its header is not valid")
        if max(width, height) > MAX_PICTURE_SIDE or width * height > MAX_PIXELS:
            raise InputError(
                f"a picture of {width} by {height} is past the limits of "
                f"{MAX_PICTURE_SIDE:,} a side and {MAX_PIXELS:,} pixels"
            )
        self.size: tuple[int, int] = width, height
        self._colour_chunks = _colour_chunks(chunks)

    @property
    def colour_space(self) -> str:
        """A name for the colour space. It is "sRGB" if the file gives none, as in a browser."""
        chunks = self._colour_chunks
        bodies = (_profile(body) if name == b"iCCP" else body for name, body in chunks.items())
        return f"{b' '.join(chunks).decode()} {digest(*bodies)}" if chunks else "sRGB"

    def pixels(self) -> NDArray[np.uint16]:
        """RGBA from 0 to 65535, of shape (height, width, 4). A transparent pixel is all zeros."""
        try:
            self._check_length()
            pixels = self._expand(self._samples())
        except (ValueError, IndexError, KeyError, zlib.error) as error:
            raise _damaged(f"its pixels cannot be read ({error})") from None
        pixels[pixels[..., 3] == 0] = 0
        return pixels

    def _check_length(self) -> None:
        """Refuse a stream that ends before the last row, which Pillow would fill with black."""
        (width, height), channels = self.size, len(_MODES.get(self._kind, "P"))
        passes = _ADAM7 if self._interlace else ((0, 0, 1, 1),)
        sizes = ((len(range(x, width, dx)), len(range(y, height, dy))) for x, y, dx, dy in passes)
        length = sum(h * (1 + (w * channels * self._depth + 7) // 8) for w, h in sizes if w)
        if len(zlib.decompressobj().decompress(self._chunks[b"IDAT"], length)) < length:
            raise ValueError("rows are missing")

    def _decode(self, mode: str, raw_mode: str) -> NDArray[Any]:
        rows = self._chunks[b"IDAT"]
        image = Image.frombytes(mode, self.size, rows, "zip", raw_mode, self._interlace)
        return np.atleast_3d(np.asarray(image))

    def _samples(self) -> NDArray[Any]:
        """The numbers in the file, of shape (height, width, channels)."""
        if self._depth < 8 or self._kind == _PALETTE:
            return self._decode("P", f"P;{self._depth}" if self._depth < 8 else "P")
        mode = _MODES[self._kind]
        if self._depth == 8:
            return self._decode(mode, mode)
        if self._kind in (_GREY, _GREY_ALPHA):  # any mode with as many bytes in a pixel will do
            return self._decode(*["LA" if self._kind == _GREY else "RGBA"] * 2).view(">u2")
        high, low = (self._decode(mode, f"{mode};16{order}") for order in "BL")
        return np.asarray(high.astype(np.uint16) << 8 | low)

    def _expand(self, samples: NDArray[Any]) -> NDArray[np.uint16]:
        """Turn samples into RGBA, by the palette and the transparent colour if there are any."""
        transparency = self._chunks.get(b"tRNS", b"")
        if self._kind == _PALETTE:
            colours = np.frombuffer(self._chunks[b"PLTE"], np.uint8).reshape(-1, 3)
            alphas = np.frombuffer(transparency.ljust(256, b"\xff"), np.uint8)[: len(colours)]
            table = np.column_stack([colours, alphas]).astype(np.uint16) * np.uint16(257)
            return np.take(table, samples[..., 0], axis=0)
        pixels = np.full((*samples.shape[:2], 4), OPAQUE, np.uint16)
        scaled = samples.astype(np.uint16) * np.uint16(OPAQUE // ((1 << self._depth) - 1))
        has_alpha = self._kind in (_GREY_ALPHA, _RGBA)
        pixels[..., :3] = scaled[..., :-1] if has_alpha else scaled
        if has_alpha:
            pixels[..., 3] = scaled[..., -1]
        elif transparency:
            pixels[(samples == np.frombuffer(transparency, ">u2")).all(axis=2), 3] = 0
        return pixels

    def rgb_profile(self) -> bytes:
        """The ICC profile of the colours, or no bytes unless there is one for RGB."""
        body = self._colour_chunks.get(b"iCCP")
        return _whole_profile(body) if body and self._kind not in (_GREY, _GREY_ALPHA) else b""

    def copy(self, text: str = "", dpi: float | None = None) -> bytes:
        """The file with only what is shown, any dpi, and an ASCII text under the key samebits."""
        kept = {b"IHDR": self._chunks[b"IHDR"], **self._colour_chunks}
        kept |= {name: self._chunks[name] for name in (b"PLTE", b"tRNS") if name in self._chunks}
        if dpi:
            per_metre = min(round(dpi / _METRES_PER_INCH), _MAX_PER_METRE)
            kept[b"pHYs"] = struct.pack(">IIB", per_metre, per_metre, 1)
        kept |= {b"tEXt": b"samebits\0" + text.encode()} if text else {}
        kept |= {b"IDAT": self._chunks[b"IDAT"], b"IEND": b""}
        return SIGNATURE + b"".join(png_chunk(name, body) for name, body in kept.items())


def _damaged(cause: str) -> InputError:
    return InputError(f"this PNG is damaged: {cause}. Make it again")


def _split_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the name and the body of each chunk, and check its CRC."""
    start, name = len(SIGNATURE), b""
    while name != b"IEND":
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if end + 4 > len(data):
            raise _damaged("it is cut short")
        if zlib.crc32(data[start + 4 : end]) != int.from_bytes(data[end : end + 4]):
            raise _damaged(f"the checksum at byte {end} is wrong")
        yield (name := data[start + 4 : start + 8]), data[start + 8 : end]
        start = end + 4


def _profile(body: bytes) -> bytes:
    """The ICC profile in an iCCP chunk, without its header."""
    return _whole_profile(body)[_PROFILE_HEADER_BYTES:]


def _whole_profile(body: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(body.partition(b"\0")[2][1:], _MAX_PROFILE_BYTES)
    except zlib.error:
        raise _damaged("its colour profile cannot be read") from None


def _colour_chunks(chunks: dict[bytes, bytes]) -> dict[bytes, bytes]:
    """The chunks that give a colour space other than sRGB. Earlier kinds override later ones."""
    if b"cICP" in chunks:
        return {b"cICP": chunks[b"cICP"]}
    if b"iCCP" in chunks:
        profile = _profile(chunks[b"iCCP"]).replace(b"\0", b"")  # its name may be in UTF-16
        return {} if b"sRGB" in profile else {b"iCCP": chunks[b"iCCP"]}
    given = {name: chunks[name] for name in _SRGB_VALUES if name in chunks}
    is_srgb = b"sRGB" in chunks or all(
        len(body) == 4 * len(_SRGB_VALUES[name])
        and (abs(np.frombuffer(body, ">u4") - np.array(_SRGB_VALUES[name])) <= _SRGB_SLACK).all()
        for name, body in given.items()
    )
    return {} if is_srgb else given
