"""Which cells each pixel shows: worked out once, then used for every frame."""

import math
from collections.abc import Callable

import numpy as np

from samebits.arrays import Bytes, Floats, Ints, Ints32, Words
from samebits.errors import InputError
from samebits.render import raster_kernels as raster
from samebits.tilings.grid import Grid
from samebits.world.scene import MAX_PICTURE_SIDE, Figure

MAX_PIXELS = 1 << 26
_USUAL_SIDE = 960
_RUNS_AT_ONCE = 1 << 18
_FINE = 1 << raster.FINE_BITS


def picture_size(grid: Grid, figure: Figure) -> tuple[int, int]:
    """Width and height in pixels."""
    left, top, right, bottom = grid.bounds
    across, down = right - left, bottom - top
    scale = _USUAL_SIDE / max(across, down)
    if grid.family == "square" and scale > 1:
        scale = math.floor(scale)  # whole pixels keep squares sharp
    width = figure.width or max(round(across * scale), 1)
    height = max(round(down * width / across), 1)
    if height > MAX_PICTURE_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"figure.width: a picture of {width} by {height} is past the limits of "
            f"{MAX_PICTURE_SIDE:,} a side and {MAX_PIXELS:,} pixels"
        )
    return width, height


class View:
    """A grid as runs of pixels. What no tile covers, outlines included, is background."""

    def __init__(self, grid: Grid, figure: Figure) -> None:
        self.width, self.height = picture_size(grid, figure)
        shapes = _shapes(grid, self.width, figure.outline)
        scratch = np.zeros_like(shapes.corners), np.zeros(self.width + 2, np.int64)
        canvas = raster.Canvas(self.width, self.height, 2 * figure.smooth, *scratch)
        self._runs: list[tuple[Ints32, Ints]] = []
        cell, room = 0, _RUNS_AT_ONCE
        while cell < grid.count:
            runs = np.empty((room, 3), np.int32)
            reached, count = raster.scan(shapes, canvas, cell, runs)
            cells = np.empty(min(count, reached - cell), np.int64)
            self._runs.append((runs[:count], cells[: raster.number_cells(runs[:count], cells)]))
            cell, room = reached, room * (2 if reached == cell else 1)
        self._changes = np.zeros(self.width * self.height + 1, np.uint64)

    def draw(self, shade: Callable[[Ints], Ints], colours: Ints, background: int) -> Bytes:
        """RGBA pixels. `shade` gives each of some cells an index into `colours` (0xRRGGBB)."""
        paper = _tints(np.array([background]))
        # Differences may be negative, but they wrap round, and every total is in range again.
        tints = _tints(colours) - paper
        for runs, cells in self._runs:
            raster.blend(runs, tints.take(shade(cells)), self._changes)
        pixels = np.empty((self.height, self.width, 4), np.uint8)
        base = paper * raster.FULL + _tints(np.array([0x010101])) * (raster.FULL // 2)
        raster.develop(self._changes, base[0], pixels.view(np.uint32).ravel())
        return pixels


def _tints(colours: Ints) -> Words:
    return (colours >> 16 | (colours >> 8 & 0xFF) << 16 | (colours & 0xFF) << 32).astype(np.uint64)


def _fine(pixels: Floats) -> Ints:
    return np.rint(pixels * _FINE).astype(np.int64)


def _shapes(grid: Grid, width: int, outline: float) -> raster.Shapes:
    unit = grid.unit
    left, top, right, _ = grid.bounds
    scale = width / (right - left)
    a, b = _fine(np.array([[unit.width, 0], [unit.lean, unit.height]]) * scale)
    vertices = _fine((np.array(unit.vertices) - (left, top)) * scale)
    # Sums of the same integers, so a vertex lands on one spot for every tile that meets there.
    tiles = [np.array([vertices[i] + u * a + v * b for i, u, v in tile]) for tile in unit.tiles]
    inset = min(outline / 2, *(_clearance(tile / _FINE) / 4 for tile in tiles))
    if inset > 1 / 64:
        # Half a pixel aside, a line of odd width between squares fills whole pixels.
        tiles = [_fine(_inset(tile / _FINE, inset) - inset % 1) for tile in tiles]
    rows = np.arange(grid.height)
    origins = rows[:, None] * b - grid.shifts(rows)[:, None] * a
    starts = np.cumsum([0, *map(len, tiles)])
    return raster.Shapes(np.concatenate(tiles), starts, origins, int(a[0]), grid.width)


def _sides(polygon: Floats) -> tuple[Floats, Floats]:
    """Each side's length, and its unit normal that points inwards."""
    dx, dy = (np.roll(polygon, -1, axis=0) - polygon).T
    length = np.sqrt(dx * dx + dy * dy)
    return length, np.stack([-dy / length, dx / length], axis=1)


def _clearance(polygon: Floats) -> float:
    """Twice the area over the perimeter, which is a regular polygon's inner radius."""
    (x, y), (next_x, next_y) = polygon.T, np.roll(polygon, -1, axis=0).T
    return math.fsum(x * next_y - y * next_x) / math.fsum(_sides(polygon)[0])


def _inset(polygon: Floats, distance: float) -> Floats:
    after = _sides(polygon)[1]
    before = np.roll(after, 1, axis=0)
    cosine = after[:, :1] * before[:, :1] + after[:, 1:] * before[:, 1:]
    return polygon + (after + before) * (distance / (1 + cosine))
