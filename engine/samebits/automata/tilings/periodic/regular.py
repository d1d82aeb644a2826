"""Build any periodic tiling by regular polygons from two translations and its vertices.

Two vertices are joined exactly when they are a unit step apart, so nothing else is needed. This
is the integer form of Soto Sanchez, Weyrich, Medeiros e Sa and de Figueiredo (2021).
"""

from collections.abc import Iterable

from samebits.automata.tilings.outlines import lattice_coordinates, tolerant_floor
from samebits.automata.tilings.periodic.unit_cell import LatticeSite, UnitCell, assemble
from samebits.exact.cyclotomic import XY, Point, Ring, add, pack


def _uv(ring: Ring, a: Point, b: Point, points: Iterable[Point]) -> list[XY]:
    """Return the lattice coordinates of ring points."""
    return lattice_coordinates(ring.xy(a), ring.xy(b), map(ring.xy, points))


def reduce_seeds(ring: Ring, a: Point, b: Point, seeds: list[Point]) -> list[Point]:
    """Translate each seed vertex into the parallelogram of `a` and `b`, and drop duplicates."""
    reduced = set()
    for seed, (u, v) in zip(seeds, _uv(ring, a, b, seeds), strict=True):
        reduced.add(add(add(seed, a, -tolerant_floor(u)), b, -tolerant_floor(v)))
    return sorted(reduced)


def from_vertices(ring: Ring, a: Point, b: Point, seeds: Iterable[Point]) -> UnitCell:
    """Build the tiling whose vertices are the seeds and all their translates by `a` and `b`.

    First find the directed edges, by trying each unit step from each vertex. Then trace the tiles,
    using each directed edge once.
    """
    vertices = reduce_seeds(ring, a, b, list(seeds))
    numbers = {pack(vertex): i for i, vertex in enumerate(vertices)}
    steps = list(zip(map(pack, ring.units), _uv(ring, a, b, ring.units), strict=True))
    key_a, key_b = pack(a), pack(b)
    edges: dict[tuple[int, int], LatticeSite] = {}
    for (key, i), (u, v) in zip(numbers.items(), _uv(ring, a, b, vertices), strict=True):
        for direction, (step, (du, dv)) in enumerate(steps):
            end_u, end_v = tolerant_floor(u + du), tolerant_floor(v + dv)
            if (end := numbers.get(key + step - end_u * key_a - end_v * key_b)) is not None:
                edges[i, direction] = LatticeSite(end, end_u, end_v)

    tiles, unused = [], dict(edges)
    while unused:
        start, direction = next(iter(unused))
        here, corners = LatticeSite(start, 0, 0), []
        while (here.item, direction) in unused:
            corners.append(here)
            here = unused.pop((here.item, direction)).translate(here.u, here.v)
            # The sharpest turn to the right keeps to the same tile.
            direction = (direction + ring.order // 2 - 1) % ring.order
            while (here.item, direction) not in edges:
                direction = (direction - 1) % ring.order
        tiles.append(tuple(corners))
    return assemble(ring.xy(a), ring.xy(b), [ring.xy(vertex) for vertex in vertices], tiles)
