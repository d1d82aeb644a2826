"""An encoder of animated lossless WebP, following Google's WebP Container Specification.

Pillow compresses each frame, on a pool of threads, and this module builds the container. Pillow's
animation encoder works on one thread and needs all frames in memory, and compression is most of an
animation's cost.

    RIFF( "WEBP"  VP8X(flags, size)  ANIM(background, loops)  ANMF(header, VP8L)...  EXIF )
"""

import io
import struct
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from PIL import ExifTags, Image

from samebits.base.arrays import Bytes, UInts32
from samebits.base.errors import MismatchError
from samebits.drawing.encoders.chunks import RIFF_HEADER_BYTES, riff_chunk
from samebits.drawing.frames import Frame

_HAS_ANIMATION, _HAS_EXIF, _NO_BLENDING = 0x02, 0x08, 0x02
_WHITE, _LOOP_FOREVER = 0xFFFFFFFF, 0


def encode(frames: Iterable[Frame], text: Callable[[], str], threads: int) -> bytes:
    """Return a WebP file that loops for ever. Consecutive frames must differ.

    `text` is called after the last frame, and its result is stored as the EXIF image description.
    """
    chunks: list[bytes] = []
    waiting: deque[Future[bytes]] = deque()
    previous = None
    with ThreadPoolExecutor(threads) as pool:
        for frame in frames:
            waiting.append(pool.submit(_frame_chunk, frame, previous))
            previous = frame.pixels
            if len(waiting) > 2 * threads:
                chunks.append(waiting.popleft().result())
        chunks += [future.result() for future in waiting]
    assert previous is not None
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = text()
    size = _uint24s(previous.shape[1] - 1, previous.shape[0] - 1)
    header = riff_chunk(b"VP8X", struct.pack("<I", _HAS_ANIMATION | _HAS_EXIF) + size)
    animation = riff_chunk(b"ANIM", struct.pack("<IH", _WHITE, _LOOP_FOREVER))
    metadata = riff_chunk(b"EXIF", exif.tobytes().removeprefix(b"Exif\0\0"))
    return riff_chunk(b"RIFF", b"".join([b"WEBP", header, animation, *chunks, metadata]))


def _frame_chunk(frame: Frame, previous: Bytes | None) -> bytes:
    """Compress the rectangle that differs from the previous frame, and check that it decodes.

    The format requires the rectangle's corner to be at even coordinates.
    """
    left, top, pixels = 0, 0, frame.pixels
    if previous is not None:
        changed = _as_words(previous) != _as_words(pixels)
        columns, rows = np.flatnonzero(changed.any(axis=0)), np.flatnonzero(changed.any(axis=1))
        left, top = int(columns[0]) & ~1, int(rows[0]) & ~1
        pixels = pixels[top : rows[-1] + 1, left : columns[-1] + 1]
    still = io.BytesIO()
    Image.fromarray(pixels).save(still, "WEBP", lossless=True, exact=True, method=0, quality=0)
    with Image.open(still) as decoded:
        if not np.array_equal(_as_words(np.asarray(decoded.convert("RGBA"))), _as_words(pixels)):
            raise MismatchError("the WebP encoder did not keep the pixels")
    bitstream = still.getvalue()[RIFF_HEADER_BYTES:]
    assert bitstream.startswith(b"VP8L")
    header = _uint24s(left // 2, top // 2, pixels.shape[1] - 1, pixels.shape[0] - 1, frame.ms)
    return riff_chunk(b"ANMF", header + bytes([_NO_BLENDING]) + bitstream)


def _as_words(pixels: Bytes) -> UInts32:
    """View RGBA pixels as one integer each: shape (height, width)."""
    return pixels.view(np.uint32)[..., 0]


def _uint24s(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)
