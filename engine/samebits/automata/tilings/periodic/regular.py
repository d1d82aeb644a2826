"""Any periodic tiling by regular polygons, from two translations and its vertices.

Two vertices are joined exactly when they are a unit step apart, so nothing else is needed. This
is the integer form of Soto Sanchez, Weyrich, Medeiros e Sa and de Figueiredo (2021).
"""

from collections.abc import Iterable

from samebits.automata.tilings.periodic.unit_cell import Periodic, Shifted, assemble, whole_part
from samebits.exact.cyclotomic import XY, Point, Ring, add, packed


def _in_cells(ring: Ring, a: Point, b: Point, points: Iterable[Point]) -> list[XY]:
    """Each point as so much of a and so much of b."""
    (ax, ay), (bx, by) = ring.xy(a), ring.xy(b)
    area = ax * by - ay * bx
    return [((x * by - y * bx) / area, (y * ax - x * ay) / area) for x, y in map(ring.xy, points)]


def reduced_seeds(ring: Ring, a: Point, b: Point, seeds: Iterable[Point]) -> list[Point]:
    """The seeds' translates in the parallelogram of a and b, each once."""
    points = list(seeds)
    places = zip(points, _in_cells(ring, a, b, points), strict=True)
    return sorted({add(add(p, a, -whole_part(u)), b, -whole_part(v)) for p, (u, v) in places})


def from_vertices(ring: Ring, a: Point, b: Point, seeds: Iterable[Point]) -> Periodic:
    """The tiling whose vertices are the seeds and all their translates by `a` and `b`."""
    vertices = reduced_seeds(ring, a, b, seeds)
    numbers = {packed(vertex): i for i, vertex in enumerate(vertices)}
    steps = list(zip(map(packed, ring.units), _in_cells(ring, a, b, ring.units), strict=True))
    along_a, along_b = packed(a), packed(b)
    edges: dict[tuple[int, int], Shifted] = {}
    for (key, i), (u, v) in zip(numbers.items(), _in_cells(ring, a, b, vertices), strict=True):
        for direction, (step, (du, dv)) in enumerate(steps):
            cells_a, cells_b = whole_part(u + du), whole_part(v + dv)
            end = numbers.get(key + step - cells_a * along_a - cells_b * along_b)
            if end is not None:
                edges[i, direction] = Shifted(end, cells_a, cells_b)

    tiles = []
    unused = dict(edges)
    while unused:
        start, direction = next(iter(unused))
        here, corners = Shifted(start, 0, 0), []
        while (here.item, direction) in unused:
            corners.append(here)
            here = unused.pop((here.item, direction)).moved(here.u, here.v)
            # The sharpest turn to the right keeps to the same tile.
            direction = (direction + ring.order // 2 - 1) % ring.order
            while (here.item, direction) not in edges:
                direction = (direction - 1) % ring.order
        tiles.append(tuple(corners))
    return assemble(ring.xy(a), ring.xy(b), [ring.xy(vertex) for vertex in vertices], tiles)
