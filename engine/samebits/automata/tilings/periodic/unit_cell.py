"""The unit cell of any periodic tiling: its tiles in canonical order, and who meets whom."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from samebits.automata.tilings.outlines import area, middle, sides
from samebits.exact.cyclotomic import XY

Neighbourhood = Literal["edge", "touch"]


class Shifted(NamedTuple):
    """The copy of a vertex or tile of the unit cell that lies u steps along a and v along b."""

    item: int
    u: int
    v: int

    def moved(self, u: int, v: int) -> "Shifted":
        return Shifted(self.item, self.u + u, self.v + v)


def stencil_reach(stencil: Sequence[Sequence[Shifted]]) -> tuple[int, int]:
    """The most unit cells between neighbours, along u and along v."""
    others = [other for own in stencil for other in own]
    return max(abs(other.u) for other in others), max(abs(other.v) for other in others)


Tile = tuple[Shifted, ...]
"""A tile's points, clockwise. Side k runs from point k to point k + 1."""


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

    @cached_property
    def shear(self) -> Fraction:
        """By how many unit cells each row lies to the right of the row above."""
        return Fraction(self.lean / self.width).limit_denominator(1 << 20)

    def outline(self, tile: int) -> list[XY]:
        return [
            (
                self.vertices[i][0] + u * self.width + v * self.lean,
                self.vertices[i][1] + v * self.height,
            )
            for i, u, v in self.tiles[tile]
        ]

    @cached_property
    def corners(self) -> list[list[int]]:
        """For each tile, which of its points are corners. At the others an edge only bends."""
        return _corners(self.tiles)

    @cached_property
    def doors(self) -> list[list[Across]]:
        """`across`, with the sides from one corner to the next counted as one."""
        return [
            [
                Across(other, sum(corner <= side for corner in self.corners[other.item]) - 1)
                for other, side in (across[corner] for corner in corners)
            ]
            for across, corners in zip(self.across, self.corners, strict=True)
        ]

    def neighbours(self, tile: int, kind: Neighbourhood) -> list[Shifted]:
        """The neighbours of a tile, clockwise from the one across its side 0."""
        found = []
        for side, first in enumerate(self.across[tile]):
            found += self.around_point(tile, side) if kind == "touch" else [first.tile]
        return list(dict.fromkeys(found))

    def around_point(self, tile: int, side: int) -> list[Shifted]:
        """The other tiles at the point where `side` ends."""
        found, home = [], (tile, 0, 0)
        here, shared = self.across[tile][side]
        while here != home:
            found.append(here)
            (item, u, v), shared = self.across[here.item][shared - 1]
            here = Shifted(item, u + here.u, v + here.v)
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
    points = tuple(turned(vertex) for vertex in vertices)
    draft = Periodic(width, lean, height, points, tuple(tiles), ())
    outlines = [draft.outline(tile) for tile in range(len(tiles))]
    sizes = [_rounded(area(outline)) for outline in outlines]
    left, top = middle(outlines[sizes.index(max(sizes))])
    placed = []
    for tile, outline, size, corners in zip(tiles, outlines, sizes, draft.corners, strict=True):
        x, y = middle(outline)
        x, y = x - left + width / 2, y - top + height / 2
        v = whole_part(y / height)
        u = whole_part((x - v * lean) / width)
        first = corners[_northern_side([outline[corner] for corner in corners])]
        moved = tuple(point.moved(-u, -v) for point in tile[first:] + tile[:first])
        placed.append((-size, _rounded(y - v * height), _rounded(x - v * lean - u * width), moved))
    ordered = tuple(tile for *_, tile in sorted(placed))
    points = tuple((x - left + width / 2, y - top + height / 2) for x, y in points)
    return Periodic(width, lean, height, points, ordered, _across(ordered))


def whole_part(value: float) -> int:
    """The floor, with a value that is an integer but for rounding taken as that integer."""
    return math.floor(value + 1e-9)


def _rounded(value: float) -> int:
    return whole_part(value * 4096)


def _corners(tiles: Sequence[Tile]) -> list[list[int]]:
    meeting = Counter(point.item for tile in tiles for point in tile)
    return [[k for k, point in enumerate(tile) if meeting[point.item] > 2] for tile in tiles]


def _northern_side(outline: list[XY]) -> int:
    """The first side whose midpoint is due north of the middle, or clockwise from that."""
    x, y = middle(outline)
    bearings = []
    for p, q in sides(outline):
        east, south = (p[0] + q[0]) / 2 - x, (p[1] + q[1]) / 2 - y
        drop = south / (abs(east) + abs(south) or 1.0)
        bearings.append((True, -drop) if _rounded(east) < 0 else (False, drop))
    return bearings.index(min(bearings))


def _across(tiles: tuple[Tile, ...]) -> tuple[tuple[Across, ...], ...]:
    """Raises KeyError if some side has nothing across it."""
    edges = [list(zip(tile, tile[1:] + tile[:1], strict=True)) for tile in tiles]
    owners = {
        (start.item, end.item, end.u - start.u, end.v - start.v): (t, k, start)
        for t, tile in enumerate(edges)
        for k, (start, end) in enumerate(tile)
    }
    if len(owners) < sum(map(len, tiles)):
        raise KeyError("two tiles lie on the same side of an edge")

    def opposite(start: Shifted, end: Shifted) -> Across:
        t, k, corner = owners[end.item, start.item, start.u - end.u, start.v - end.v]
        return Across(Shifted(t, end.u - corner.u, end.v - corner.v), k)

    return tuple(tuple(opposite(*side) for side in tile) for tile in edges)
