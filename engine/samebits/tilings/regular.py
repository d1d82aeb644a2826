"""Any periodic tiling by regular polygons, from two translations and its vertices.

Two vertices are joined exactly when they are a unit step apart, so nothing else is needed. This
is the integer form of Soto Sanchez, Weyrich, Medeiros e Sa and de Figueiredo (2021).
"""

from collections.abc import Iterable

from samebits.exact.cyclotomic import Point, Ring, add
from samebits.tilings.periodic import Periodic, Shifted, assemble, whole_part


def from_vertices(ring: Ring, a: Point, b: Point, seeds: Iterable[Point]) -> Periodic:
    """The tiling whose vertices are the seeds and all their translates by `a` and `b`."""
    (ax, ay), (bx, by) = ring.xy(a), ring.xy(b)
    area = ax * by - ay * bx

    def reduced(point: Point) -> tuple[Point, int, int]:
        x, y = ring.xy(point)
        u, v = whole_part((x * by - y * bx) / area), whole_part((y * ax - x * ay) / area)
        return add(add(point, a, -u), b, -v), u, v

    vertices = sorted({reduced(seed)[0] for seed in seeds})
    numbers = {vertex: i for i, vertex in enumerate(vertices)}
    steps = [ring.unit(direction) for direction in range(ring.order)]
    edges: dict[tuple[int, int], Shifted] = {}
    for i, vertex in enumerate(vertices):
        for direction, step in enumerate(steps):
            end, u, v = reduced(add(vertex, step))
            if end in numbers:
                edges[i, direction] = Shifted(numbers[end], u, v)

    tiles = []
    unused = dict(edges)
    while unused:
        start, direction = next(iter(unused))
        here, corners = Shifted(start, 0, 0), []
        while (here.item, direction) in unused:
            corners.append(here)
            here = unused.pop((here.item, direction)).moved(here.u, here.v)
            # The sharpest turn to the right keeps to the same tile.
            turns = ((direction + turn) % ring.order for turn in range(ring.order // 2 - 1, 0, -1))
            direction = next(onward for onward in turns if (here.item, onward) in edges)
        tiles.append(tuple(corners))
    return assemble((ax, ay), (bx, by), [ring.xy(vertex) for vertex in vertices], tiles)
