"""Where a grid's tiles fall in a picture, in fixed point."""

import math

import numpy as np

from samebits.arrays import Floats, Ints
from samebits.errors import InputError
from samebits.render import polygons
from samebits.render.raster_kernels import FINE_BITS, Shapes
from samebits.tilings.grid import Grid
from samebits.world.scene import MAX_PICTURE_SIDE, Figure

MAX_PIXELS = 1 << 26
USUAL_SIDE = 960
FINE = 1 << FINE_BITS


def fine(pixels: Floats) -> Ints:
    return np.rint(pixels * FINE).astype(np.int64)


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_PICTURE_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"figure: a picture of {width} by {height} is past the limits of "
            f"{MAX_PICTURE_SIDE:,} a side and {MAX_PIXELS:,} pixels"
        )


class Framing:
    """The part of a grid that a figure shows. Without a width or a zoom, it fits in `room`."""

    def __init__(self, grid: Grid, figure: Figure, room: int = USUAL_SIDE) -> None:
        self.grid, unit = grid, grid.unit
        x, y, columns, rows = figure.crop or (0, 0, grid.width, grid.height)
        if min(x, y) < 0 or x + columns > grid.width or y + rows > grid.height:
            raise InputError(
                f"figure.crop: {[x, y, columns, rows]} is not [x, y, width, height] "
                f"within a grid of {grid.width} by {grid.height}"
            )
        left, top, right, bottom = (
            (0.0, 0.0, columns * unit.width, rows * unit.height) if figure.crop else grid.bounds
        )
        across, down = right - left, bottom - top
        scale = figure.zoom or room / max(across, down)
        if grid.family == "square" and scale > 1 and not figure.zoom:
            scale = math.floor(scale)  # whole pixels keep squares sharp
        self.width = figure.width or max(round(across * scale), 1)
        self.height = max(round(down * self.width / across), 1)
        check_size(self.width, self.height)
        # Tiles reach out of their unit cell, so those just outside a crop can show in it.
        self.rows = range(max(y - 2, 0), min(y + rows + 2, grid.height))
        self.columns = range(max(x - 2, 0), min(x + columns + 2, grid.width))
        self.shapes = self._shapes((x, y), (left, top), self.width / across, figure.outline)

    @property
    def count(self) -> int:
        """How many cells might show. They are numbered among themselves, in cell order."""
        return len(self.rows) * self.grid.shape[1] * len(self.columns)

    def _shapes(
        self, first: tuple[int, int], corner: tuple[float, float], scale: float, outline: float
    ) -> Shapes:
        grid, unit = self.grid, self.grid.unit
        a, b = fine(np.array([[unit.width, 0], [unit.lean, unit.height]]) * scale)
        # Counting from the crop keeps the integers small however far the picture zooms in.
        lean = first[1] * unit.lean - int(grid.shifts(np.array(first[1]))) * unit.width
        vertices = fine((np.array(unit.vertices) - (corner[0] - lean, corner[1])) * scale)
        # Sums of the same integers, so a vertex lands on one spot for every tile that meets there.
        tiles = [np.array([vertices[i] + u * a + v * b for i, u, v in t]) for t in unit.tiles]
        inset = min(outline / 2, *(polygons.clearance(tile / FINE) / 4 for tile in tiles))
        if inset > 1 / 64:
            # Half a pixel aside, a line of odd width between squares fills whole pixels.
            tiles = [fine(polygons.inset(tile / FINE, inset) - inset % 1) for tile in tiles]
        rows = np.array(self.rows)
        along = self.columns.start - first[0] - grid.shifts(rows) + grid.shifts(np.array(first[1]))
        origins = (rows - first[1])[:, None] * b + along[:, None] * a
        starts = np.cumsum([0, *map(len, tiles)])
        return Shapes(np.concatenate(tiles), starts, origins, int(a[0]), len(self.columns))

    def cells(self, numbers: Ints) -> Ints:
        """The grid's indices for cells that are numbered among those that might show."""
        line, column = np.divmod(numbers, len(self.columns))
        first_line = self.rows.start * self.grid.shape[1]
        return np.asarray((first_line + line) * self.grid.width + self.columns.start + column)

    def outline(self, x: int, y: int, tile: int) -> Floats | None:
        """A tile's corners in pixels, unless it is out of sight."""
        if x not in self.columns or y not in self.rows:
            return None
        shapes = self.shapes
        origin = shapes.rows[y - self.rows.start] + ((x - self.columns.start) * shapes.step, 0)
        corners: Floats = (
            shapes.corners[shapes.starts[tile] : shapes.starts[tile + 1]] + origin
        ) / FINE
        return corners
