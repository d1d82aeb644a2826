"""Build a periodic tiling from the polygons of one unit cell and two vectors, in floating point.

Points that coincide within a tolerance, up to translation, become one vertex. A side is split
wherever another tile's corner lies on it, so that tiles meet side to side.
"""

import math
from collections.abc import Sequence

from samebits.automata.tilings import outlines
from samebits.automata.tilings.outlines import cross, distance, dot, lattice_coordinates, sides
from samebits.automata.tilings.periodic.unit_cell import LatticeSite, UnitCell, assemble
from samebits.base.errors import InputError
from samebits.exact.cyclotomic import XY

MAX_POINTS = 1000
MAX_NEIGHBOURS = 63
_MAX_SPAN = 12
"""The number of unit cells that one tile may reach across."""
_TOLERANCE = 0.002
"""As a fraction of a tile's size. It lets 0.866 stand for the square root of 3/4."""


class _Vertices:
    """The vertices of a unit cell. Each is stored once, however many of its copies are added."""

    def __init__(self, a: XY, b: XY, tolerance: float) -> None:
        self.a, self.b, self.tolerance = a, b, tolerance
        self.points: list[XY] = []
        self._uv: list[XY] = []

    def position(self, copy: LatticeSite) -> XY:
        """Return the coordinates of a copy of a vertex."""
        (x, y), (_, u, v) = self.points[copy.item], copy
        return x + u * self.a[0] + v * self.b[0], y + u * self.a[1] + v * self.b[1]

    def add(self, point: XY) -> LatticeSite:
        """Return a point as a copy of a known vertex, or else store it as a new vertex."""
        [(u, v)] = lattice_coordinates(self.a, self.b, [point])
        for i, (vertex_u, vertex_v) in enumerate(self._uv):
            copy = LatticeSite(i, round(u - vertex_u), round(v - vertex_v))
            if distance(self.position(copy), point) <= self.tolerance:
                return copy
        self.points.append(point)
        self._uv.append((u, v))
        return LatticeSite(len(self.points) - 1, 0, 0)

    def split(self, start: LatticeSite, end: LatticeSite) -> list[LatticeSite]:
        """Return `start`, and then in order the vertices that lie on the side before `end`.

        The copies that are tried lie in the side's bounding box, widened by 0.05 of a unit cell so
        that rounding loses none.
        """
        p, q, found = self.position(start), self.position(end), []
        us, vs = zip(*lattice_coordinates(self.a, self.b, (p, q)), strict=True)
        (u0, u1), (v0, v1) = sorted(us), sorted(vs)
        for i, (u, v) in enumerate(self._uv):
            for du in range(math.ceil(u0 - u - 0.05), math.floor(u1 - u + 0.05) + 1):
                for dv in range(math.ceil(v0 - v - 0.05), math.floor(v1 - v + 0.05) + 1):
                    copy = LatticeSite(i, du, dv)
                    along, gap = outlines.project(self.position(copy), p, q)
                    if gap <= self.tolerance and copy not in (start, end):
                        found.append((along, copy))
        return [start, *(copy for _, copy in sorted(found))]


def from_polygons(polygons: Sequence[Sequence[XY]], a: XY, b: XY) -> UnitCell:
    """Build the unit cell. Raises InputError unless the polygons' copies cover the plane once."""
    if (count := sum(map(len, polygons))) > MAX_POINTS:
        raise InputError(f"a unit cell may have at most {MAX_POINTS:,} points, not {count:,}")
    cell_area = abs(cross(a, b))
    if cell_area <= 1e-6 * distance(a, (0, 0)) * distance(b, (0, 0)):
        raise InputError(f"the vectors {list(a)} and {list(b)} must point in different directions")
    if cell_area < 0.01 * len(polygons):
        raise InputError("the tiles are too small: scale them up to a mean area of 0.01 or more")
    b = b if cross(a, b) > 0 else (-b[0], -b[1])
    steps = outlines.tolerant_floor(dot(a, b) / dot(a, a) + _TOLERANCE)
    b = b[0] - steps * a[0], b[1] - steps * a[1]
    vertices = _Vertices(a, b, _TOLERANCE * math.sqrt(cell_area / len(polygons)))
    shapes = [_check_polygon(polygon, i, vertices) for i, polygon in enumerate(polygons)]
    covered = math.fsum(map(outlines.area, shapes))
    if abs(covered / cell_area - 1) > 5 * _TOLERANCE:
        problem = f"the polygons have an area of {covered:.4g}"
        raise InputError(f"{problem}, but the vectors span {cell_area:.4g}")
    rings = [[vertices.add(point) for point in shape] for shape in shapes]
    tiles = [tuple(p for side in sides(ring) for p in vertices.split(*side)) for ring in rings]
    try:
        unit = assemble(a, b, vertices.points, tiles)
    except KeyError, ValueError:
        raise InputError("the polygons leave gaps or overlap when they are repeated") from None
    degree = max(len(unit.neighbours(tile, "touch")) for tile in range(len(tiles)))
    if degree > MAX_NEIGHBOURS:
        raise InputError(f"a tile may have at most {MAX_NEIGHBOURS} neighbours, not {degree}")
    return unit


def _check_polygon(polygon: Sequence[XY], number: int, vertices: _Vertices) -> Sequence[XY]:
    """Check one tile's outline, and return it clockwise and without a repeated last point."""
    if len(polygon) > 3 and polygon[0] == polygon[-1]:
        polygon = polygon[:-1]
    if len(polygon) < 3 or not outlines.is_simple(polygon, 2 * vertices.tolerance):
        raise InputError(f"the outline of tile {number} crosses or touches itself")
    us, vs = zip(*lattice_coordinates(vertices.a, vertices.b, polygon), strict=True)
    if max(max(us) - min(us), max(vs) - min(vs)) > _MAX_SPAN:
        raise InputError(f"tile {number} reaches across more than {_MAX_SPAN} unit cells")
    return polygon if outlines.area(polygon) > 0 else polygon[::-1]
