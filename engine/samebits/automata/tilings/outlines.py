"""Single polygons, as lists of points."""

import math
from collections.abc import Sequence

from samebits.exact.cyclotomic import XY


def sides(outline: Sequence[XY]) -> list[tuple[XY, XY]]:
    return list(zip(outline, [*outline[1:], outline[0]], strict=True))


def middle(outline: Sequence[XY]) -> XY:
    xs, ys = zip(*outline, strict=True)
    return math.fsum(xs) / len(outline), math.fsum(ys) / len(outline)


def area(outline: Sequence[XY]) -> float:
    """Positive if the outline runs clockwise."""
    return math.fsum([p[0] * q[1] - p[1] * q[0] for p, q in sides(outline)]) / 2


def distance(p: XY, q: XY) -> float:
    return math.sqrt((p[0] - q[0]) * (p[0] - q[0]) + (p[1] - q[1]) * (p[1] - q[1]))


def nearest(point: XY, p: XY, q: XY) -> tuple[float, float]:
    """How far along from p to q the nearest point of that side is, from 0 to 1, and how far off."""
    dx, dy = q[0] - p[0], q[1] - p[1]
    along = min(max(((point[0] - p[0]) * dx + (point[1] - p[1]) * dy) / (dx * dx + dy * dy), 0), 1)
    return along, distance(point, (p[0] + along * dx, p[1] + along * dy))


def is_simple(outline: Sequence[XY], tolerance: float) -> bool:
    """Whether the outline keeps clear of itself."""
    edges = sides(outline)
    if any(distance(p, q) <= tolerance for p, q in edges):
        return False
    for i, (p, q) in enumerate(edges):
        for j, (r, s) in enumerate(edges):
            if j not in (i, (i + 1) % len(edges)) and nearest(r, p, q)[1] <= tolerance:
                return False
            apart = 1 < j - i < len(edges) - 1
            if apart and _parts(p, q, r, s, tolerance) and _parts(r, s, p, q, tolerance):
                return False
    return True


def _parts(p: XY, q: XY, r: XY, s: XY, tolerance: float) -> bool:
    """Whether r and s lie clearly on either side of the line through p and q."""
    low, high = sorted(area([p, q, point]) for point in (r, s))
    return low < -tolerance * tolerance and high > tolerance * tolerance


def shortest_basis(a: XY, b: XY) -> tuple[tuple[int, int], tuple[int, int]]:
    """Whole combinations of a and b that are the lattice's two shortest vectors (Lagrange).

    The second lies clockwise from the first, and does not lean back from it.
    """

    def dot(p: tuple[int, int], q: tuple[int, int]) -> float:
        (px, py), (qx, qy) = ((i * a[0] + j * b[0], i * a[1] + j * b[1]) for i, j in (p, q))
        return px * qx + py * qy

    first, second = (1, 0), (0, 1)
    while True:
        times = math.floor(dot(first, second) / dot(first, first) + 0.5 - 1e-9)
        second = second[0] - times * first[0], second[1] - times * first[1]
        if dot(second, second) > dot(first, first) * (1 - 1e-9):
            break
        first, second = second, first
    if (first[0] * second[1] - first[1] * second[0]) * (a[0] * b[1] - a[1] * b[0]) < 0:
        second = -second[0], -second[1]
    if dot(first, second) < -1e-9:
        second = second[0] + first[0], second[1] + first[1]
    return first, second
