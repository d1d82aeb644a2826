"""A count sketch of frames (Charikar, Chen and Farach-Colton, 2002).

Each red, green and blue value is added, with a seeded sign, to one of a few seeded sums. The
squared distance between two sketches is then an unbiased estimate of that between the pictures.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import kernel
from samebits.drawing.frames import Frame
from samebits.exact.streams import Stream, draw

_SUMS = 64


@kernel
def _add(key: int, rgba: Bytes, sums: Ints) -> None:
    for pixel in range(rgba.size // 4):
        bits = np.int64(draw(key, pixel))
        for channel in range(3):
            chosen = bits >> (8 * channel)
            sign = 1 - (chosen >> 6 & 2)
            sums[chosen & (_SUMS - 1)] += sign * np.int64(rgba[4 * pixel + channel])


class PixelSketch:
    """As text it is the width, the height, the count of frames and the sums."""

    def __init__(self) -> None:
        self._sums, self._size, self._count = np.zeros(_SUMS, np.int64), (0, 0), 0

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Pass the frames on, and add each to the sketch."""
        for frame in frames:
            stream = Stream.named(0, f"sketch/{self._count}")
            _add(stream.signed, frame.pixels.ravel(), self._sums)
            self._size, self._count = frame.pixels.shape[1::-1], self._count + 1
            yield frame

    def __str__(self) -> str:
        return " ".join(map(str, (*self._size, self._count, *self._sums.tolist())))


def sketch_of(frames: Iterable[Frame]) -> str:
    for _ in (sketch := PixelSketch()).watch(frames):
        pass
    return str(sketch)
