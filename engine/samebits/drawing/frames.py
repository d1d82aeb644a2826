"""The frames of a picture or an animation, and the hash of what they show."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes


class Frame(NamedTuple):
    """One image, and how many milliseconds it is shown for."""

    pixels: Bytes
    """RGBA, of shape (height, width, 4)."""
    ms: int = 0


class Timeline:
    """A single pass over frames, which hashes them and merges consecutive equal ones.

    Encoders join and split equal frames, so merging gives the same hash before and after encoding.
    The hash is SHA-256 of the size, each frame's pixels, and then each duration if there are
    several.
    """

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._digest = hashlib.sha256()
        self._pixels_hash = ""
        self._frames = self._merge_and_hash(frames)

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def hash(self) -> str:
        """Consume any remaining frames, and return the picture hash."""
        for _ in self._frames:
            pass
        return self._digest.hexdigest()

    def pixels_hash(self) -> str:
        """Consume any remaining frames, and return the hash without the durations."""
        self.hash()
        return self._pixels_hash

    def _merge_and_hash(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        pending, durations = None, []
        for pixels, ms in frames:
            if pending is None:
                self._digest.update(struct.pack("<II", pixels.shape[1], pixels.shape[0]))
            elif np.array_equal(pending.view(np.uint32), pixels.view(np.uint32)):
                durations[-1] += ms
                continue
            else:
                yield Frame(pending, durations[-1])
            self._digest.update(pixels.data)
            pending = pixels
            durations.append(ms)
        self._pixels_hash = self._digest.hexdigest()
        if len(durations) > 1:
            self._digest.update(struct.pack(f"<{len(durations)}I", *durations))
        if pending is not None:
            yield Frame(pending, durations[-1])
