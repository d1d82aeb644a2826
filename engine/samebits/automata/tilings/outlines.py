"""Plane geometry in plain Python: single polygons, as lists of points, and lattices."""

import math
from collections.abc import Iterable, Sequence

from samebits.exact.cyclotomic import XY

EPSILON = 1e-9
"""A margin for rounding errors, so that cases which tie exactly always fall the same way."""


def tolerant_floor(value: float) -> int:
    """Return the floor, but round up a value that is only a rounding error below an integer."""
    return math.floor(value + EPSILON)


def sides[T](outline: Sequence[T]) -> list[tuple[T, T]]:
    """Pair each point with the next, and the last with the first."""
    return list(zip(outline, [*outline[1:], outline[0]], strict=True))


def middle(outline: Sequence[XY]) -> XY:
    """Return the mean of the points, which need not be the polygon's centre of mass."""
    xs, ys = zip(*outline, strict=True)
    return math.fsum(xs) / len(outline), math.fsum(ys) / len(outline)


def dot(p: XY, q: XY) -> float:
    """Return the dot product of two vectors."""
    return p[0] * q[0] + p[1] * q[1]


def cross(p: XY, q: XY) -> float:
    """Return the signed area that two vectors span: positive if `q` lies clockwise from `p`."""
    return p[0] * q[1] - p[1] * q[0]


def area(outline: Sequence[XY]) -> float:
    """Return the signed area by the shoelace formula: positive if the outline runs clockwise."""
    return math.fsum([cross(p, q) for p, q in sides(outline)]) / 2


def distance(p: XY, q: XY) -> float:
    """Return the distance between two points. Unlike `math.dist`, it is the same everywhere."""
    return math.sqrt((p[0] - q[0]) * (p[0] - q[0]) + (p[1] - q[1]) * (p[1] - q[1]))


def project(point: XY, p: XY, q: XY) -> tuple[float, float]:
    """Find the nearest point of the segment pq: its place from 0 to 1, and its distance."""
    dx, dy = q[0] - p[0], q[1] - p[1]
    along = min(max(((point[0] - p[0]) * dx + (point[1] - p[1]) * dy) / (dx * dx + dy * dy), 0), 1)
    return along, distance(point, (p[0] + along * dx, p[1] + along * dy))


def is_simple(outline: Sequence[XY], tolerance: float) -> bool:
    """Return whether the outline neither crosses itself nor comes within `tolerance` of itself."""
    edges = sides(outline)
    if any(distance(p, q) <= tolerance for p, q in edges):
        return False
    for i, (p, q) in enumerate(edges):
        for j, (r, s) in enumerate(edges):
            if j not in (i, (i + 1) % len(edges)) and project(r, p, q)[1] <= tolerance:
                return False
            apart = 1 < j - i < len(edges) - 1
            if apart and _separates(p, q, r, s, tolerance) and _separates(r, s, p, q, tolerance):
                return False
    return True


def _separates(p: XY, q: XY, r: XY, s: XY, tolerance: float) -> bool:
    """Return whether r and s lie clearly on opposite sides of the line through p and q."""
    low, high = sorted(area([p, q, point]) for point in (r, s))
    return low < -tolerance * tolerance and high > tolerance * tolerance


def lattice_coordinates(a: XY, b: XY, points: Iterable[XY]) -> list[XY]:
    """Return, for each point, the real numbers (u, v) for which it equals u * a + v * b."""
    (ax, ay), (bx, by), size = a, b, cross(a, b)
    return [((x * by - y * bx) / size, (y * ax - x * ay) / size) for x, y in points]


def shortest_basis(a: XY, b: XY) -> tuple[tuple[int, int], tuple[int, int]]:
    """Reduce a lattice's basis by Lagrange's algorithm.

    Each of the two results is a pair (i, j) that stands for the vector i * a + j * b. The second
    vector lies clockwise from the first, by at most a right angle.
    """

    def product(p: tuple[int, int], q: tuple[int, int]) -> float:
        return dot(*((i * a[0] + j * b[0], i * a[1] + j * b[1]) for i, j in (p, q)))

    first, second = (1, 0), (0, 1)
    while True:
        times = math.floor(product(first, second) / product(first, first) + 0.5 - EPSILON)
        second = second[0] - times * first[0], second[1] - times * first[1]
        if product(second, second) > product(first, first) * (1 - EPSILON):
            break
        first, second = second, first
    if cross(first, second) * cross(a, b) < 0:
        second = -second[0], -second[1]
    if product(first, second) < -EPSILON:
        second = second[0] + first[0], second[1] + first[1]
    return first, second
