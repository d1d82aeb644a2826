"""The unit cell of a periodic tiling: its tiles in canonical order, and how they meet.

A tiling repeats along two vectors, a and b. Every vertex and tile of the plane is a copy of one in
the unit cell, moved by u * a + v * b, so it is named exactly by three integers (item, u, v).

A tile's outline is a ring of *points*, joined by straight *sides*. A *corner* is a point where
three or more tiles meet, and an *edge* is the run of sides from one corner to the next. The two
differ only where an edge bends, as on a lizard.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from samebits.automata.tilings.outlines import area, cross, dot, middle, sides, tolerant_floor
from samebits.exact.cyclotomic import XY

Neighbourhood = Literal["edge", "touch"]
"""Edge neighbours share a side. Touch neighbours share at least a point."""


class LatticeSite(NamedTuple):
    """The copy of the unit cell's vertex or tile `item` that is moved by u * a + v * b."""

    item: int
    u: int
    v: int

    def translate(self, u: int, v: int) -> LatticeSite:
        """Return the copy that lies a further `u` and `v` unit cells away."""
        return LatticeSite(self.item, self.u + u, self.v + v)


def stencil_reach(stencil: Sequence[Sequence[LatticeSite]]) -> tuple[int, int]:
    """Return how many unit cells apart two neighbours can be, along u and along v.

    A stencil lists the neighbours of each tile of the unit cell.
    """
    others = [other for neighbours in stencil for other in neighbours]
    return max(abs(other.u) for other in others), max(abs(other.v) for other in others)


Tile = tuple[LatticeSite, ...]
"""A tile's points, clockwise. Side k runs from point k to point k + 1."""


class Across(NamedTuple):
    """The tile that lies across a side, and the number that the same side has on that tile."""

    tile: LatticeSite
    side: int


@dataclass(frozen=True)
class UnitCell:
    """The unit cell of a periodic tiling. `assemble` builds one."""

    width: float
    """The first lattice vector is a = (width, 0)."""
    skew: float
    """The x component of the second lattice vector, b, whose y component is `height`."""
    height: float
    vertices: tuple[XY, ...]
    tiles: tuple[Tile, ...]
    across: tuple[tuple[Across, ...], ...]
    """For each tile, what lies across each of its sides."""

    @cached_property
    def shear(self) -> Fraction:
        """The fraction of a unit cell by which each row lies to the right of the row above."""
        return Fraction(self.skew / self.width).limit_denominator(1 << 20)

    def outline(self, tile: int) -> list[XY]:
        """Return the coordinates of a tile's points, clockwise, in the unit cell at u = v = 0."""
        points = []
        for vertex, u, v in self.tiles[tile]:
            x, y = self.vertices[vertex]
            points.append((x + u * self.width + v * self.skew, y + v * self.height))
        return points

    @property
    def polygons(self) -> list[list[XY]]:
        """The outline of every tile."""
        return [self.outline(tile) for tile in range(len(self.tiles))]

    @cached_property
    def corners(self) -> list[list[int]]:
        """For each tile, the indices of its points that are corners."""
        meeting = Counter(point.item for tile in self.tiles for point in tile)
        return [[k for k, p in enumerate(tile) if meeting[p.item] > 2] for tile in self.tiles]

    @cached_property
    def across_edges(self) -> list[list[Across]]:
        """For each tile, what lies across each of its edges. Here `side` is an edge's number."""

        def by_edge(other: LatticeSite, side: int) -> Across:
            return Across(other, sum(corner <= side for corner in self.corners[other.item]) - 1)

        tiles = zip(self.across, self.corners, strict=True)
        return [[by_edge(*across[corner]) for corner in corners] for across, corners in tiles]

    def neighbours(self, tile: int, kind: Neighbourhood) -> list[LatticeSite]:
        """Return the neighbours of a tile, clockwise from the one across its side 0."""
        found = []
        for side, across in enumerate(self.across[tile]):
            found += self.tiles_at_end(tile, side) if kind == "touch" else [across.tile]
        return list(dict.fromkeys(found))

    def tiles_at_end(self, tile: int, side: int) -> list[LatticeSite]:
        """Return the other tiles at the point where a side ends, clockwise from the one across."""
        found = []
        here, shared_side = self.across[tile][side]
        while here != (tile, 0, 0):
            found.append(here)
            (item, u, v), shared_side = self.across[here.item][shared_side - 1]
            here = LatticeSite(item, u + here.u, v + here.v)
        return found


def assemble(a: XY, b: XY, vertices: Sequence[XY], tiles: Sequence[Tile]) -> UnitCell:
    """Build the canonical unit cell of a tiling whose tiles meet side to side.

    The plane is turned so that `a` points right; `b` must lie clockwise from `a`. The unit cell is
    the rectangle centred on the middle of a largest tile, and each tile is taken at the copy whose
    middle lies in that rectangle. Tiles are ordered by falling area, then from the top, then from
    the left. Raises KeyError or ValueError if the tiles leave gaps or overlap.
    """
    width = math.sqrt(dot(a, a))
    (skew, height), *points = ((dot(a, p) / width, cross(a, p) / width) for p in (b, *vertices))
    draft = UnitCell(width, skew, height, tuple(points), tuple(tiles), ())
    outlines = draft.polygons
    sizes = [_sort_key(area(outline)) for outline in outlines]
    left, top = middle(outlines[sizes.index(max(sizes))])
    placed = []
    for tile, outline, size, corners in zip(tiles, outlines, sizes, draft.corners, strict=True):
        x, y = middle(outline)
        x, y = x - left + width / 2, y - top + height / 2
        v = tolerant_floor(y / height)
        u = tolerant_floor((x - v * skew) / width)
        first = corners[_northern_side([outline[corner] for corner in corners])]
        key = -size, _sort_key(y - v * height), _sort_key(x - v * skew - u * width)
        from_north = tile[first:] + tile[:first]
        placed.append((key, tuple(point.translate(-u, -v) for point in from_north)))
    ordered = tuple(tile for _, tile in sorted(placed))
    centred = tuple((x - left + width / 2, y - top + height / 2) for x, y in points)
    return UnitCell(width, skew, height, centred, ordered, _match_sides(ordered))


def _sort_key(value: float) -> int:
    """Round to 1/4096, so that values which differ only by rounding error tie."""
    return tolerant_floor(value * 4096)


def _northern_side(outline: list[XY]) -> int:
    """Return the first side whose midpoint is due north of the middle, or clockwise from that."""
    x, y = middle(outline)
    bearings = []
    for p, q in sides(outline):
        east, south = (p[0] + q[0]) / 2 - x, (p[1] + q[1]) / 2 - y
        slope = south / (abs(east) + abs(south) or 1.0)
        bearings.append((True, -slope) if _sort_key(east) < 0 else (False, slope))
    return bearings.index(min(bearings))


def _match_sides(tiles: tuple[Tile, ...]) -> tuple[tuple[Across, ...], ...]:
    """Find what lies across every side. Raises KeyError unless that is exactly one tile."""
    owners = {
        (start.item, end.item, end.u - start.u, end.v - start.v): (number, side, start)
        for number, tile in enumerate(tiles)
        for side, (start, end) in enumerate(sides(tile))
    }
    if len(owners) < sum(map(len, tiles)):
        raise KeyError("two tiles lie on the same side of an edge")

    def opposite(start: LatticeSite, end: LatticeSite) -> Across:
        number, side, point = owners[end.item, start.item, start.u - end.u, start.v - end.v]
        return Across(LatticeSite(number, end.u - point.u, end.v - point.v), side)

    return tuple(tuple(opposite(*side) for side in sides(tile)) for tile in tiles)
