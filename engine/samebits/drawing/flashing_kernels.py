"""How often an animation flashes, after WCAG 2's general and red flash thresholds.

A flash is two opposite changes. It counts where it covers a quarter of some 341 by 256 pixels.
Blocks of 4 by 4 pixels are averaged, as WCAG leaves out balanced patterns finer than that.
"""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from samebits.base.arrays import Bytes, Ints32
from samebits.base.jit import kernel
from samebits.drawing.frames import Frame
from samebits.exact import maths

SAFE_FLASHES = 3
_BLOCK = 4
_FIELD = (256 // _BLOCK, 341 // _BLOCK)
_WHITE = 250
"""Levels run from 0 to this, so that they fit a byte."""
_CHANGES = 2 * SAFE_FLASHES + 1


@cache
def _linear() -> Ints32:
    values = (
        v / 12.92 if v <= 0.04045 else maths.pow((v + 0.055) / 1.055, 2.4)
        for v in np.arange(256) / 255
    )
    return np.array([round(4096 * value) for value in values], np.int32)


@kernel
def _levels(pixels: Bytes, linear: Ints32, levels: Bytes) -> None:
    """For each block, its luminance and how much saturated red it has."""
    for y in range(levels.shape[1]):
        for x in range(levels.shape[2]):
            r = g = b = 0
            # Four pixels, one from each row and column of the block.
            for i in range(_BLOCK):
                pixel = pixels[_BLOCK * y + i, _BLOCK * x + (0x2031 >> 4 * i & 3)]
                r, g, b = r + linear[pixel[0]], g + linear[pixel[1]], b + linear[pixel[2]]
            levels[0, y, x] = (2126 * r + 7152 * g + 722 * b) * _WHITE // (10_000 << 14)
            levels[1, y, x] = (r - g - b) * _WHITE >> 14 if r >= 4 * (g + b) else 0


@kernel
def _follow(levels: Bytes, now: int, swings: Ints32, times: Ints32, flashing: Bytes) -> int:
    """Note changes of direction, and mark and count the blocks with too many in the last second.

    `swings` has each block's lowest and highest level since its last change, the direction of
    that change, and how many there have been. `times` has the times of the last few.
    """
    count = 0
    for i in range(flashing.size):
        flashing[i] = 0
        for red in range(2):
            j = red * flashing.size + i
            level, swing = levels[j], swings[j]
            least = _WHITE // 16 if red else _WHITE // 10
            rises = swing[2] <= 0 and level - swing[0] >= least and swing[0] < 0.8 * _WHITE
            falls = swing[2] >= 0 and swing[1] - level >= least and level < 0.8 * _WHITE
            if rises or falls:
                times[j, swing[3] % _CHANGES] = now
                swing[0], swing[1], swing[2], swing[3] = (
                    level,
                    level,
                    1 if rises else -1,
                    swing[3] + 1,
                )
            swing[0], swing[1] = min(swing[0], level), max(swing[1], level)
            if swing[3] >= _CHANGES and now - times[j, swing[3] % _CHANGES] < 1000:
                flashing[i] = 1
        count += flashing[i]
    return count


class FlashMeter:
    """Watches frames go by, then says whether they flash when played in a loop."""

    def __init__(self) -> None:
        self._frames: list[tuple[Bytes, int]] = []

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            levels = np.empty((2, *(side // _BLOCK for side in frame.pixels.shape[:2])), np.uint8)
            _levels(frame.pixels, _linear(), levels)
            self._frames.append((levels, frame.ms))
            yield frame

    def flashes(self) -> bool:
        """Whether there are more than three flashes in some second."""
        first, now = self._frames[0][0], 0
        swings, times = (
            np.zeros((first.size, 4), np.int32),
            np.zeros((first.size, _CHANGES), np.int32),
        )
        swings[:, 0] = swings[:, 1] = first.ravel()
        flashing = np.empty(first.shape[1:], np.uint8)
        end, most = sum(ms for _, ms in self._frames) + 1200, _FIELD[0] * _FIELD[1] // 4
        for levels, ms in itertools.cycle(self._frames):
            count = _follow(levels.ravel(), now, swings, times, flashing.ravel())
            if count > most and _densest(flashing) > most:
                return True
            if (now := now + ms) > end:
                break
        return False


def _densest(marks: Bytes) -> int:
    """The most marks in any one field of view."""
    rows, columns = _FIELD
    sums = np.pad(marks, ((rows, 0), (columns, 0))).cumsum(0, np.int64).cumsum(1)
    sums = sums[rows:] - sums[:-rows]
    return int((sums[:, columns:] - sums[:, :-columns]).max())
