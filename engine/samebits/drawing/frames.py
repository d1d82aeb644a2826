"""Frames, and the hash of what they show."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes


class Frame(NamedTuple):
    pixels: Bytes
    """RGBA, of shape (height, width, 4)."""
    ms: int = 0


class Timeline:
    """Frames to go through once. Equal ones in a row become one, as encoders join and split them.

    The hash is SHA-256 of the size, each frame's pixels, then each duration if there are several.
    """

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._digest = hashlib.sha256()
        self._pixels = ""
        self._frames = self._merged(frames)

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def hash(self) -> str:
        """The picture hash. This takes whatever frames are left."""
        for _ in self._frames:
            pass
        return self._digest.hexdigest()

    def pixels_hash(self) -> str:
        """The picture hash without the durations."""
        self.hash()
        return self._pixels

    def _merged(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        held, durations = None, []
        for pixels, ms in frames:
            if held is None:
                self._digest.update(struct.pack("<II", pixels.shape[1], pixels.shape[0]))
            elif np.array_equal(held.view(np.uint32), pixels.view(np.uint32)):
                durations[-1] += ms
                continue
            else:
                yield Frame(held, durations[-1])
            self._digest.update(pixels.data)
            held = pixels
            durations.append(ms)
        self._pixels = self._digest.hexdigest()
        if len(durations) > 1:
            self._digest.update(struct.pack(f"<{len(durations)}I", *durations))
        if held is not None:
            yield Frame(held, durations[-1])
