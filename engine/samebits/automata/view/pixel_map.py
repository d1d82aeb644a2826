"""Which cells each pixel shows: worked out once, then used for every frame."""

from collections.abc import Callable, Iterator

import numpy as np

from samebits.automata.view.framing import Framing
from samebits.base.arrays import Bytes, Ints, Ints32, UInts64
from samebits.drawing import raster_kernels as raster
from samebits.drawing.painting import scan


def _runs_of(framing: Framing, smooth: bool) -> Iterator[tuple[Ints32, Ints]]:
    """Yield batches of runs, each with the cells that its runs number."""
    for runs in scan(framing.shapes, framing.width, framing.height, smooth):
        numbers = np.empty(len(runs), np.int64)
        yield runs, framing.cells(numbers[: raster.number_cells(runs, numbers)])


class PixelMap:
    """A framed grid as runs of pixels. What no tile covers is background.

    The gaps between tiles are too, unless `under` gives the same tiles without gaps.
    """

    def __init__(self, framing: Framing, under: Framing | None, smooth: bool) -> None:
        self._size = framing.width, framing.height
        self._runs = list(_runs_of(framing, smooth))
        self._runs_under = list(_runs_of(under, smooth)) if under else []
        self._changes = np.zeros(framing.width * framing.height + 1, np.uint64)

    def draw(
        self, shade: Callable[[Ints], Ints], colours: Ints, background: int, lines: int
    ) -> Bytes:
        """RGBA pixels. `shade` gives each of some cells an index into `colours` (0xRRGGBB)."""
        paper, ground = _spread(np.array([[background], [lines]]))
        # Differences may be negative, but they wrap round, and every total is in range again.
        for runs, cells in self._runs_under:
            raster.accumulate(runs, (ground - paper).repeat(len(cells)), self._changes)
        differences = _spread(colours) - ground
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
