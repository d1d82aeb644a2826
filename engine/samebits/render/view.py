"""Which cells each pixel shows: worked out once, then used for every frame."""

from collections.abc import Callable, Iterator

import numpy as np

from samebits.arrays import Bytes, Ints, Ints32, Words
from samebits.render import raster_kernels as raster
from samebits.render.framing import Framing, fine
from samebits.render.marks import Mark

_RUNS_AT_ONCE = 1 << 18


class View:
    """A framed grid as runs of pixels. What no tile covers, outlines included, is background."""

    def __init__(self, framing: Framing, smooth: bool) -> None:
        self._size, self._smooth = (framing.width, framing.height), smooth
        self._runs: list[tuple[Ints32, Ints]] = []
        for runs in self._scan(framing.shapes):
            numbers = np.empty(len(runs), np.int64)
            self._runs.append((runs, framing.cells(numbers[: raster.number_cells(runs, numbers)])))
        self._changes = np.zeros(framing.width * framing.height + 1, np.uint64)

    def _scan(self, shapes: raster.Shapes) -> Iterator[Ints32]:
        width, height = self._size
        scratch = (
            np.zeros((np.diff(shapes.starts).max(), 2), np.int64),
            np.zeros(width + 2, np.int64),
        )
        canvas = raster.Canvas(width, height, 2 * self._smooth, *scratch)
        cell, room = 0, min(_RUNS_AT_ONCE, width * height)
        while cell < len(shapes.rows) * (len(shapes.starts) - 1) * shapes.columns:
            runs = np.empty((room, 3), np.int32)
            reached, count = raster.scan(shapes, canvas, cell, runs)
            yield runs[:count]
            cell, room = reached, room * (2 if reached == cell else 1)

    def draw(self, shade: Callable[[Ints], Ints], colours: Ints, background: int) -> Bytes:
        """RGBA pixels. `shade` gives each of some cells an index into `colours` (0xRRGGBB)."""
        paper = _tints(np.array([background]))
        # Differences may be negative, but they wrap round, and every total is in range again.
        tints = _tints(colours) - paper
        for runs, cells in self._runs:
            raster.blend(runs, tints.take(shade(cells)), self._changes)
        pixels = np.empty((self._size[1], self._size[0], 4), np.uint8)
        base = paper * raster.FULL + _tints(np.array([0x010101])) * (raster.FULL // 2)
        raster.develop(self._changes, base[0], pixels.view(np.uint32).ravel())
        return pixels

    def overlay(self, pixels: Bytes, mark: Mark) -> None:
        """Paint a mark over a frame."""
        if mark.outlines:
            corners, origin = fine(np.concatenate(mark.outlines)), np.zeros((1, 2), np.int64)
            starts = np.cumsum([0, *map(len, mark.outlines)])
            for runs in self._scan(raster.Shapes(corners, starts, origin, 0, 1)):
                raster.glaze(runs, mark.colour, mark.opacity, pixels.reshape(-1, 4))


def _tints(colours: Ints) -> Words:
    return (colours >> 16 | (colours >> 8 & 0xFF) << 16 | (colours & 0xFF) << 32).astype(np.uint64)
