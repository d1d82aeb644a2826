"""Checks on a tiling from its bare polygons. They share no code with the engine."""

import math
from collections import Counter, defaultdict

from tests.reference.geometry import key


def area(polygon):
    return sum(p[0] * q[1] - p[1] * q[0] for p, q in sides(polygon)) / 2


def sides(polygon):
    return zip(polygon, [*polygon[1:], polygon[0]], strict=True)


def rim_of(polygons):
    """The sides that no other tile runs back along. No side may be run twice the same way."""
    runs = Counter((key(p), key(q)) for polygon in polygons for p, q in sides(polygon))
    assert max(runs.values()) == 1
    return [(p, q) for p, q in runs if (q, p) not in runs]


def is_one_disc(polygons):
    """Clockwise tiles whose rim is one simple curve cover its inside exactly once."""
    rim = rim_of(polygons)
    onward = dict(rim)
    start, here, length = rim[0][0], rim[0][1], 1
    while here != start and length <= len(rim):
        here, length = onward[here], length + 1
    return min(map(area, polygons)) > 0 and len(onward) == len(rim) == length


def clockwise_neighbours(polygons):
    """For each polygon the (edge, touch) lists, going round its points and, at each, by angle."""
    at, across = defaultdict(list), {}
    for i, polygon in enumerate(polygons):
        for p, q in sides(polygon):
            at[key(p)].append((math.atan2(q[1] - p[1], q[0] - p[0]), i))
            across[key(q), key(p)] = i
    found = []
    for i, polygon in enumerate(polygons):
        edge, touch = [], []
        for p, q in sides(polygon):
            edge.append(across.get((key(p), key(q))))
            ring = [tile for _, tile in sorted(at[key(q)])]
            touch += ring[ring.index(i) + 1 :] + ring[: ring.index(i)]
        found.append([[j for j in dict.fromkeys(own) if j is not None] for own in (edge, touch)])
    return found
