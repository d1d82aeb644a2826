"""A rectangle of a periodic tiling, with a boundary.

Cells are in the order of an array of shape (height, tiles in the unit cell, width).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samebits.arrays import Floats, Ints
from samebits.tilings.periodic import Neighbourhood, Periodic, Shifted
from samebits.tilings.registry import unit_cell


@dataclass(frozen=True)
class Grid:
    family: str
    width: int
    height: int
    boundary: str

    @property
    def unit(self) -> Periodic:
        return unit_cell(self.family)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.height, len(self.unit.tiles), self.width

    @property
    def count(self) -> int:
        return self.height * len(self.unit.tiles) * self.width

    @property
    def wraps(self) -> bool:
        return self.boundary == "wrap"

    def shifts(self, rows: Ints) -> Ints:
        """How many unit cells each row is moved left, so that the rows fill a rectangle.

        Rows past the top or bottom are those of the torus's next copy, which lies straight above
        or below. So every height wraps, an odd number of rows of hexagons too.
        """
        shear = self.unit.shear
        laps, row = np.divmod(rows, self.height)
        lap = self.height * shear.numerator // shear.denominator
        return np.asarray(laps * lap + row * shear.numerator // shear.denominator)

    def columns_to(self, neighbour: Shifted, rows: Ints) -> Ints:
        """For each row, how many columns to the right this neighbour lies."""
        return neighbour.u + self.shifts(rows + neighbour.v) - self.shifts(rows)

    def stencil(self, kind: Neighbourhood) -> list[list[Shifted]]:
        """The neighbours of each tile of the unit cell."""
        return [self.unit.neighbours(tile, kind) for tile in range(len(self.unit.tiles))]

    def neighbours(self, kind: Neighbourhood, rows: Ints) -> Ints:
        """The neighbours of these rows' cells, clockwise: shape (cells, most), -1 for none."""
        stencil = self.stencil(kind)
        row = rows[:, None]
        table = np.full((len(row), len(stencil), self.width, max(map(len, stencil))), -1)
        for tile, others in enumerate(stencil):
            for k, other in enumerate(others):
                x, y = np.arange(self.width) + self.columns_to(other, row), row + other.v
                index = (y % self.height * len(stencil) + other.item) * self.width + x % self.width
                inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
                table[:, tile, :, k] = np.where(inside | self.wraps, index, -1)
        return table.reshape(-1, table.shape[-1])

    def corners(self, tile: int, rows: Ints, columns: Ints) -> Floats:
        """One tile's outlines, clockwise: shape (rows, columns, corners, 2).

        A vertex has the same bits in every tile that meets there.
        """
        unit = self.unit
        vertex, du, dv = np.array(unit.tiles[tile]).T
        points = np.array(unit.vertices)[vertex]
        u = (columns - self.shifts(rows)[:, None])[..., None] + du
        v = rows[:, None, None] + dv
        x = points[:, 0] + (u * unit.width + v * unit.lean)
        return np.stack(np.broadcast_arrays(x, points[:, 1] + v * unit.height), axis=-1)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        rows, ends = np.arange(self.height), np.array([0, self.width - 1])
        tiles = range(len(self.unit.tiles))
        points = np.concatenate([self.corners(t, rows, ends).reshape(-1, 2) for t in tiles])
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return left, top, right, bottom
