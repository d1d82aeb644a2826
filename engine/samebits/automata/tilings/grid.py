"""A rectangle of a periodic tiling, with a boundary.

Cells are in the order of an array of shape (height, tiles in the unit cell, width).
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samebits.automata.tilings.golly_topologies import Joins
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, Periodic, Shifted
from samebits.automata.tilings.registry import PLAIN, Options, unit_cell
from samebits.base.arrays import Bools, Bytes, Floats, Ints


@dataclass(frozen=True)
class Grid:
    family: str
    width: int
    height: int
    boundary: str
    """dead, wrap, live, open or a grid of Golly's. If open, its size is only a home for starts."""
    options: Options = PLAIN

    @cached_property
    def unit(self) -> Periodic:
        return unit_cell(self.family, self.options)

    @property
    def description(self) -> str:
        """The grid in a line, for the state hash."""
        given = {key: value for key, value in self.options._asdict().items() if value}
        shape = " " + json.dumps(given, separators=(",", ":")) if given else ""
        size = "0 0" if self.boundary == "open" else f"{self.width} {self.height}"
        return f"{self.family} {size} {self.boundary}{shape}"

    @cached_property
    def joins(self) -> Joins | None:
        return Joins.read(self.boundary) if self.boundary[0].isupper() else None

    @property
    def is_open(self) -> bool:
        """Whether it has no end in some direction."""
        return self.boundary == "open" or bool(self.joins and not all(self.joins.size))

    def shift(self, row: int) -> int:
        """`shifts` on the open plane, however far out."""
        return row * self.unit.shear.numerator // self.unit.shear.denominator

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
        if self.is_open or not self.height:
            return rows * shear.numerator // shear.denominator
        laps, row = np.divmod(rows, self.height)
        lap = self.height * shear.numerator // shear.denominator
        return np.asarray(laps * lap + row * shear.numerator // shear.denominator)

    def columns_to(self, neighbour: Shifted, rows: Ints) -> Ints:
        """For each row, how many columns to the right this neighbour lies."""
        return neighbour.u + self.shifts(rows + neighbour.v) - self.shifts(rows)

    def stencil(self, kind: Neighbourhood) -> list[list[Shifted]]:
        """The neighbours of each tile of the unit cell."""
        return [self.unit.neighbours(tile, kind) for tile in range(len(self.unit.tiles))]

    @cached_property
    def _stencils(self) -> dict[str, Ints]:
        """As arrays of shape (tiles, most neighbours, 3), filled up with tile -1."""
        arrays = {}
        for kind in ("edge", "touch"):
            stencil = self.stencil(kind)
            most = max(map(len, stencil))
            arrays[kind] = np.array([s + [Shifted(-1, 0, 0)] * (most - len(s)) for s in stencil])
        return arrays

    def degrees(self, kind: Neighbourhood) -> Bytes:
        """How many neighbours each cell has in the endless tiling, to broadcast over `shape`."""
        return np.array([len(others) for others in self.stencil(kind)], np.uint8).reshape(1, -1, 1)

    def neighbours(self, cells: Ints, kind: Neighbourhood) -> Ints:
        """These cells' neighbours, clockwise: shape (cells, most), -1 for none."""
        row, tile, column = np.unravel_index(cells, self.shape)
        other, u, v = np.moveaxis(self._stencils[kind][tile], -1, 0)
        y = row[:, None] + v
        x = (column - self.shifts(row))[:, None] + u + self.shifts(y)
        x, y = self.joins.source(x, y) if self.joins else (x, y)
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        index = (y % self.height * self.shape[1] + other) * self.width + x % self.width
        return np.where((other >= 0) & (inside | self.wraps), index, -1)

    def rim(self) -> Bools:
        """Which cells have a neighbour past the boundary, whether or not that wraps."""
        rim, y, x = (
            np.zeros(self.shape, bool),
            np.arange(self.height)[:, None],
            np.arange(self.width),
        )
        for tile, others in enumerate(self.stencil("touch")):
            for other in others:
                dx = self.columns_to(other, y)
                rim[:, tile] |= (x < -dx) | (x >= self.width - dx)
                rim[:, tile] |= (y + other.v < 0) | (y + other.v >= self.height)
        return rim.ravel()

    def shapes(self, cells: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Some places among these cells, and the points of those, clockwise; and so on for all."""
        row, tile, column = np.unravel_index(cells, self.shape)
        for own in np.unique(tile).tolist():
            which = np.flatnonzero(tile == own)
            yield which, self.corners(own, row[which], column[which, None])[:, 0]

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
