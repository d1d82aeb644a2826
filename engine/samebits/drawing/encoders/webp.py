"""Animated lossless WebP, by Google's WebP Container Specification.

Pillow compresses the frames and this joins them. Pillow's own animation encoder works on one
thread and wants all frames in memory, and compressing is most of an animation's cost.
"""

import io
import struct
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from PIL import ExifTags, Image

from samebits.base.arrays import Bytes, Words32
from samebits.base.errors import MismatchError
from samebits.drawing.frames import Frame

_HAS_ANIMATION, _HAS_EXIF, _NO_BLENDING = 0x02, 0x08, 0x02


def encode(frames: Iterable[Frame], text: Callable[[], str], threads: int) -> bytes:
    """A file that loops for ever. `text` is asked for after the last frame."""
    chunks: list[bytes] = []
    waiting: deque[Future[bytes]] = deque()
    before = None
    with ThreadPoolExecutor(threads) as pool:
        for frame in frames:
            waiting.append(pool.submit(_frame_chunk, frame, before))
            before = frame.pixels
            if len(waiting) > 2 * threads:
                chunks.append(waiting.popleft().result())
        chunks += [future.result() for future in waiting]
    assert before is not None
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = text()
    size = _triples(before.shape[1] - 1, before.shape[0] - 1)
    parts = [
        b"WEBP",
        _chunk(b"VP8X", struct.pack("<I", _HAS_ANIMATION | _HAS_EXIF) + size),
        _chunk(b"ANIM", struct.pack("<IH", 0xFFFFFFFF, 0)),
        *chunks,
        _chunk(b"EXIF", exif.tobytes().removeprefix(b"Exif\0\0")),
    ]
    return _chunk(b"RIFF", b"".join(parts))


def _frame_chunk(frame: Frame, before: Bytes | None) -> bytes:
    """The rectangle that has changed, with its corner at even coordinates, decoded and compared."""
    left, top, pixels = 0, 0, frame.pixels
    if before is not None:
        changed = _words(before) != _words(pixels)
        columns, rows = np.flatnonzero(changed.any(axis=0)), np.flatnonzero(changed.any(axis=1))
        left, top = int(columns[0]) & ~1, int(rows[0]) & ~1
        pixels = pixels[top : rows[-1] + 1, left : columns[-1] + 1]
    still = io.BytesIO()
    Image.fromarray(pixels).save(still, "WEBP", lossless=True, exact=True, method=0, quality=0)
    with Image.open(still) as decoded:
        if not np.array_equal(_words(np.asarray(decoded.convert("RGBA"))), _words(pixels)):
            raise MismatchError("the WebP encoder did not keep the pixels")
    bitstream = still.getvalue()[12:]
    assert bitstream.startswith(b"VP8L")
    place = _triples(left // 2, top // 2, pixels.shape[1] - 1, pixels.shape[0] - 1, frame.ms)
    return _chunk(b"ANMF", place + bytes([_NO_BLENDING]) + bitstream)


def _words(pixels: Bytes) -> Words32:
    return pixels.view(np.uint32)[..., 0]


def _triples(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)


def _chunk(name: bytes, payload: bytes) -> bytes:
    return name + struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)
