"""Which cells each pixel shows: worked out once, then used for every frame."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from samebits.automata.view.framing import Framing, fine
from samebits.automata.view.marks import Mark
from samebits.base.arrays import Bytes, Ints, Ints32, Words
from samebits.drawing import raster_kernels as raster

_RUNS_AT_ONCE = 1 << 18


class View:
    """A framed grid as runs of pixels. What no tile covers, outlines included, is background."""

    def __init__(self, framing: Framing, smooth: bool) -> None:
        self._size = framing.width, framing.height
        self._runs: list[tuple[Ints32, Ints]] = []
        for runs in _scan(framing.shapes, *self._size, smooth):
            numbers = np.empty(len(runs), np.int64)
            self._runs.append((runs, framing.cells(numbers[: raster.number_cells(runs, numbers)])))
        self._changes = np.zeros(framing.width * framing.height + 1, np.uint64)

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


def _scan(shapes: raster.Shapes, width: int, height: int, smooth: bool) -> Iterator[Ints32]:
    scratch = np.zeros((np.diff(shapes.starts).max(), 2), np.int64), np.zeros(width + 2, np.int64)
    canvas = raster.Canvas(width, height, 2 * smooth, *scratch)
    cell, room = 0, min(_RUNS_AT_ONCE, width * height)
    while cell < len(shapes.rows) * (len(shapes.starts) - 1) * shapes.columns:
        runs = np.empty((room, 3), np.int32)
        reached, count = raster.scan(shapes, canvas, cell, runs)
        yield runs[:count]
        cell, room = reached, room * (2 if reached == cell else 1)


def overlay(pixels: Bytes, marks: Sequence[Mark], smooth: bool) -> None:
    """Paint marks over a frame, in order."""
    if outlines := [outline for mark in marks for outline in mark.outlines]:
        paints = np.array([(mark.colour, mark.opacity) for mark in marks for _ in mark.outlines])
        corners, starts = fine(np.concatenate(outlines)), np.cumsum([0, *map(len, outlines)])
        shapes = raster.Shapes(corners, starts, np.zeros((1, 2), np.int64), 0, 1)
        for runs in _scan(shapes, pixels.shape[1], pixels.shape[0], smooth):
            raster.glaze(runs, paints, pixels.reshape(-1, 4))


def _tints(colours: Ints) -> Words:
    return (colours >> 16 | (colours >> 8 & 0xFF) << 16 | (colours & 0xFF) << 32).astype(np.uint64)
