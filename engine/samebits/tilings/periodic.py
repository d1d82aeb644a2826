"""The unit cell of any periodic tiling: its tiles in canonical order, and who meets whom."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from samebits.exact.cyclotomic import XY

Neighbourhood = Literal["edge", "touch"]


class Shifted(NamedTuple):
    """The copy of a vertex or tile of the unit cell that lies u steps along a and v along b."""

    item: int
    u: int
    v: int

    def moved(self, u: int, v: int) -> "Shifted":
        return Shifted(self.item, self.u + u, self.v + v)


Tile = tuple[Shifted, ...]
"""A tile's corners, clockwise. Side k runs from corner k to corner k + 1."""


class Across(NamedTuple):
    """What lies across a side: a tile, and its own number for that side."""

    tile: Shifted
    side: int


@dataclass(frozen=True)
class Periodic:
    """A tiling that repeats along a = (width, 0) and b = (lean, height)."""

    width: float
    lean: float
    height: float
    vertices: tuple[XY, ...]
    tiles: tuple[Tile, ...]
    across: tuple[tuple[Across, ...], ...]

    @property
    def shear(self) -> Fraction:
        """By how many unit cells each row lies to the right of the row above."""
        return Fraction(self.lean / self.width).limit_denominator(1 << 20)

    def neighbours(self, tile: int, kind: Neighbourhood) -> list[Shifted]:
        """The neighbours of a tile, clockwise from the one across its side 0."""
        found = []
        for side, first in enumerate(self.across[tile]):
            found.append(first.tile)
            if kind == "touch":
                found.extend(self._around_corner(tile, side))
        return list(dict.fromkeys(found))

    def _around_corner(self, tile: int, side: int) -> list[Shifted]:
        """The other tiles at the corner where `side` ends."""
        found = []
        here, shared = self.across[tile][side]
        while here != Shifted(tile, 0, 0):
            found.append(here)
            onward, shared = self.across[here.item][shared - 1]
            here = onward.moved(here.u, here.v)
        return found


def assemble(a: XY, b: XY, vertices: Sequence[XY], tiles: Sequence[Tile]) -> Periodic:
    """The canonical unit cell of a tiling whose tiles meet side to side.

    The plane is turned so that `a` points right; `b` must lie clockwise from it. Tiles are
    ordered by falling area, then from the top, then from the left, and each is taken at the
    copy whose middle lies in the rectangle about a largest tile's middle.
    """
    width = math.sqrt(a[0] * a[0] + a[1] * a[1])

    def turned(p: XY) -> XY:
        return (p[0] * a[0] + p[1] * a[1]) / width, (p[1] * a[0] - p[0] * a[1]) / width

    lean, height = turned(b)
    points = [turned(vertex) for vertex in vertices]

    def outline(tile: Tile) -> list[XY]:
        return [
            (points[i][0] + u * width + v * lean, points[i][1] + v * height) for i, u, v in tile
        ]

    x, y = _middle(outline(max(tiles, key=lambda tile: _rounded(_area(outline(tile))))))
    points = [(p[0] - x + width / 2, p[1] - y + height / 2) for p in points]
    placed = []
    for tile in tiles:
        x, y = _middle(outline(tile))
        v = whole_part(y / height)
        u = whole_part((x - v * lean) / width)
        first = _northern_side(outline(tile))
        corners = tuple(corner.moved(-u, -v) for corner in tile[first:] + tile[:first])
        x, y = _middle(outline(corners))
        placed.append((-_rounded(_area(outline(corners))), _rounded(y), _rounded(x), corners))
    ordered = tuple(corners for *_, corners in sorted(placed))
    return Periodic(width, lean, height, tuple(points), ordered, _across(ordered))


def whole_part(value: float) -> int:
    """The floor, with a value that is an integer but for rounding taken as that integer."""
    return math.floor(value + 1e-9)


def _rounded(value: float) -> int:
    return whole_part(value * 4096)


def _middle(outline: list[XY]) -> XY:
    x, y = (math.fsum(axis) / len(outline) for axis in zip(*outline, strict=True))
    return x, y


def _sides(outline: list[XY]) -> list[tuple[XY, XY]]:
    return list(zip(outline, outline[1:] + outline[:1], strict=True))


def _area(outline: list[XY]) -> float:
    return math.fsum(p[0] * q[1] - p[1] * q[0] for p, q in _sides(outline)) / 2


def _northern_side(outline: list[XY]) -> int:
    """The first side whose midpoint is due north of the middle, or clockwise from that."""
    x, y = _middle(outline)

    def bearing(side: tuple[XY, XY]) -> tuple[bool, float]:
        east = (side[0][0] + side[1][0]) / 2 - x
        south = (side[0][1] + side[1][1]) / 2 - y
        drop = south / (abs(east) + abs(south))
        return (True, -drop) if _rounded(east) < 0 else (False, drop)

    sides = _sides(outline)
    return sides.index(min(sides, key=bearing))


def _across(tiles: tuple[Tile, ...]) -> tuple[tuple[Across, ...], ...]:
    sides = [list(zip(tile, tile[1:] + tile[:1], strict=True)) for tile in tiles]
    owners = {
        (start.item, end.moved(-start.u, -start.v)): (t, k, start)
        for t, tile in enumerate(sides)
        for k, (start, end) in enumerate(tile)
    }

    def opposite(start: Shifted, end: Shifted) -> Across:
        t, k, corner = owners[end.item, start.moved(-end.u, -end.v)]
        return Across(Shifted(t, end.u - corner.u, end.v - corner.v), k)

    return tuple(tuple(opposite(*side) for side in tile) for tile in sides)
