"""A count sketch of frames (Charikar, Chen and Farach-Colton, 2002).

Each red, green and blue value is added, with a seeded sign, to one of a few seeded sums. The
squared distance between two sketches is then an unbiased estimate of that between the pictures.

A pixel takes one random draw, and each of its channels takes one byte of that, lowest first:

    | sign (1 bit) | unused (1 bit) | which sum (6 bits) |
"""

from collections.abc import Iterable, Iterator

import numpy as np

from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import kernel
from samebits.drawing.frames import Frame
from samebits.exact.streams import Stream, draw

_SUMS, _SIGN_BIT = 64, 7


@kernel
def _add(key: int, rgba: Bytes, sums: Ints) -> None:
    """Add a frame's flat RGBA bytes to `sums`, using the random stream with this key."""
    for pixel in range(rgba.size // 4):
        bits = np.int64(draw(key, pixel))
        for channel in range(3):
            byte = bits >> (8 * channel)
            sign = 1 - 2 * (byte >> _SIGN_BIT & 1)
            sums[byte & (_SUMS - 1)] += sign * np.int64(rgba[4 * pixel + channel])


class PixelSketch:
    """A running sketch. Its text is the width, the height, the number of frames and the sums."""

    def __init__(self) -> None:
        self._sums, self._size, self._count = np.zeros(_SUMS, np.int64), (0, 0), 0

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Yield the frames unchanged, and add each to the sketch."""
        for frame in frames:
            stream = Stream.named(0, f"sketch/{self._count}")
            _add(stream.signed, frame.pixels.ravel(), self._sums)
            self._size, self._count = frame.pixels.shape[1::-1], self._count + 1
            yield frame

    def __str__(self) -> str:
        return " ".join(map(str, (*self._size, self._count, *self._sums.tolist())))


def sketch_frames(frames: Iterable[Frame]) -> str:
    """Return the sketch of all the frames, as text."""
    for _ in (sketch := PixelSketch()).watch(frames):
        pass
    return str(sketch)
