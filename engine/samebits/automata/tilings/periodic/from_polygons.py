"""A periodic tiling from the polygons of one unit cell and two vectors."""

import math
from collections.abc import Iterator, Sequence

from samebits.automata.tilings import outlines
from samebits.automata.tilings.periodic.unit_cell import Periodic, Shifted, assemble, whole_part
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import XY

MAX_POINTS = 1000
MAX_NEIGHBOURS = 63
_MAX_SPAN = 12
"""The unit cells that one tile may reach across."""
_TOLERANCE = 0.002
"""Of a tile's size. It lets 0.866 stand for the square root of 3/4."""


class _Lattice:
    """The points of a tiling, each kept once however many of its copies are named."""

    def __init__(self, a: XY, b: XY, tolerance: float) -> None:
        self.a, self.b, self.tolerance = a, b, tolerance
        self.points: list[XY] = []
        self._steps: list[XY] = []

    def steps(self, p: XY) -> XY:
        (ax, ay), (bx, by) = self.a, self.b
        size = ax * by - ay * bx
        return (p[0] * by - p[1] * bx) / size, (p[1] * ax - p[0] * ay) / size

    def at(self, copy: Shifted) -> XY:
        (x, y), (_, u, v) = self.points[copy.item], copy
        return x + u * self.a[0] + v * self.b[0], y + u * self.a[1] + v * self.b[1]

    def add(self, point: XY) -> Shifted:
        u, v = self.steps(point)
        for i, (known_u, known_v) in enumerate(self._steps):
            copy = Shifted(i, round(u - known_u), round(v - known_v))
            if outlines.distance(self.at(copy), point) <= self.tolerance:
                return copy
        self.points.append(point)
        self._steps.append((u, v))
        return Shifted(len(self.points) - 1, 0, 0)

    def along(self, start: Shifted, end: Shifted) -> Iterator[Shifted]:
        """`start`, then the points where other tiles meet this side before `end`."""
        p, q, found = self.at(start), self.at(end), []
        (u0, u1), (v0, v1) = map(sorted, zip(self.steps(p), self.steps(q), strict=True))
        for i, (u, v) in enumerate(self._steps):
            for du in range(math.ceil(u0 - u - 0.05), math.floor(u1 - u + 0.05) + 1):
                for dv in range(math.ceil(v0 - v - 0.05), math.floor(v1 - v + 0.05) + 1):
                    part, off = outlines.nearest(self.at(copy := Shifted(i, du, dv)), p, q)
                    if off <= self.tolerance and copy not in (start, end):
                        found.append((part, copy))
        yield start
        yield from (copy for _, copy in sorted(found))


def from_polygons(polygons: Sequence[Sequence[XY]], a: XY, b: XY) -> Periodic:
    """The tiling, or a refusal if the polygons' copies do not cover the plane exactly once."""
    if sum(map(len, polygons)) > MAX_POINTS:
        raise InputError(f"a unit cell may have at most {MAX_POINTS:,} points")
    size = a[0] * b[1] - a[1] * b[0]
    if abs(size) <= 1e-6 * outlines.distance(a, (0, 0)) * outlines.distance(b, (0, 0)):
        raise InputError("the two vectors must point in different directions")
    if abs(size) < 0.01 * len(polygons):
        raise InputError("the tiles are too small: scale them up to an area of 0.01 or more")
    b = b if size > 0 else (-b[0], -b[1])
    back = whole_part((a[0] * b[0] + a[1] * b[1]) / (a[0] * a[0] + a[1] * a[1]) + _TOLERANCE)
    b = b[0] - back * a[0], b[1] - back * a[1]
    lattice = _Lattice(a, b, _TOLERANCE * math.sqrt(abs(size) / len(polygons)))
    shapes = [_clockwise(polygon, i, lattice) for i, polygon in enumerate(polygons)]
    covered = math.fsum(map(outlines.area, shapes))
    if abs(covered / abs(size) - 1) > 5 * _TOLERANCE:
        raise InputError(
            f"the polygons have an area of {covered:.4g}, but the vectors span {abs(size):.4g}"
        )
    rings = [[lattice.add(point) for point in shape] for shape in shapes]
    tiles = [
        tuple(
            p for side in zip(ring, ring[1:] + ring[:1], strict=True) for p in lattice.along(*side)
        )
        for ring in rings
    ]
    try:
        unit = assemble(a, b, lattice.points, tiles)
    except (KeyError, ValueError):
        raise InputError("the polygons' copies leave gaps or overlap") from None
    if max(len(unit.neighbours(tile, "touch")) for tile in range(len(tiles))) > MAX_NEIGHBOURS:
        raise InputError(f"a tile may have at most {MAX_NEIGHBOURS} neighbours")
    return unit


def _clockwise(polygon: Sequence[XY], number: int, lattice: _Lattice) -> Sequence[XY]:
    if len(polygon) > 3 and polygon[0] == polygon[-1]:
        polygon = polygon[:-1]
    if len(polygon) < 3 or not outlines.is_simple(polygon, 2 * lattice.tolerance):
        raise InputError(f"the outline of tile {number} crosses or touches itself")
    if any(
        max(axis) - min(axis) > _MAX_SPAN for axis in zip(*map(lattice.steps, polygon), strict=True)
    ):
        raise InputError(f"tile {number} reaches across more than {_MAX_SPAN} unit cells")
    return polygon if outlines.area(polygon) > 0 else polygon[::-1]
