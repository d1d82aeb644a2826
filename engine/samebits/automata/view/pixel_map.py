"""Which cells each pixel shows: worked out once, then used for every frame."""

from collections.abc import Callable

import numpy as np

from samebits.automata.view.framing import Framing
from samebits.base.arrays import Bytes, Ints, Ints32, UInts64
from samebits.drawing import raster_kernels as raster
from samebits.drawing.marks import scan


class PixelMap:
    """A framed grid as runs of pixels. What no tile covers, outlines included, is background."""

    def __init__(self, framing: Framing, smooth: bool) -> None:
        self._size = framing.width, framing.height
        self._runs: list[tuple[Ints32, Ints]] = []
        for runs in scan(framing.shapes, *self._size, smooth):
            numbers = np.empty(len(runs), np.int64)
            self._runs.append((runs, framing.cells(numbers[: raster.number_cells(runs, numbers)])))
        self._changes = np.zeros(framing.width * framing.height + 1, np.uint64)

    def draw(self, shade: Callable[[Ints], Ints], colours: Ints, background: int) -> Bytes:
        """RGBA pixels. `shade` gives each of some cells an index into `colours` (0xRRGGBB)."""
        paper = _spread(np.array([background]))
        # Differences may be negative, but they wrap round, and every total is in range again.
        differences = _spread(colours) - paper
        for runs, cells in self._runs:
            raster.accumulate(runs, differences.take(shade(cells)), self._changes)
        pixels = np.empty((self._size[1], self._size[0], 4), np.uint8)
        rounding = _spread(np.array([0x010101])) * (raster.FULL_WEIGHT // 2)
        base = paper * raster.FULL_WEIGHT + rounding
        raster.resolve(self._changes, base[0], pixels.view(np.uint32).ravel())
        return pixels


def _spread(colours: Ints) -> UInts64:
    """Spread each colour's channels 16 bits apart, so that one addition sums all three."""
    return (colours >> 16 | (colours >> 8 & 0xFF) << 16 | (colours & 0xFF) << 32).astype(np.uint64)
