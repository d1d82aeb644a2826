"""Conway and Radin's pinwheel: a right triangle with legs 1 and 2, subdivided into five like it.

A triangle is three (x, y) corners: its right angle, the end of its short leg and the end of its
long leg. The first triangle is so large that all its descendants have integer corners. They are
turned and scaled to their true size only when keys become coordinates. A key is (x << 32) + y.

Shape class 0 has its corners in clockwise order, and class 1 is its mirror image.
"""

import math

import numpy as np

from samebits.automata.tilings.aperiodic.raw_patch import Centre, RawPatch, in_square, near_inside
from samebits.base.arrays import Floats, Ints

_PATH = (3, 3, 4) * 5 + (3,)
"""The children that lead from the first triangle to the central tile, far from every side."""


def _subdivide(triangles: Ints) -> Ints:
    """Return the five children of each triangle: shape (triangles, 5, 3, 2).

    The points f and g lie 1/5 and 3/5 along the hypotenuse, m halves the long leg, and h halves
    the altitude from the right angle to f.
    """
    right, short, long = triangles.swapaxes(0, 1)
    f, g, m = short + (long - short) // 5, short + (long - short) // 5 * 3, (right + long) // 2
    h = (right + f) // 2
    corners = [f, short, right, g, m, long, h, right, m, h, f, m, g, m, f]
    return np.stack(corners, axis=1).reshape(-1, 5, 3, 2)


def construct(level: int | None, half_side: float, margin: float, centre: Centre) -> RawPatch:
    """Construct a triangle that was subdivided `level` times, or else the tiles in a square.

    Before each subdivision, the triangles that are too far away to matter are dropped.
    """
    depth, size = level or 0, 5 ** len(_PATH)
    supertile = triangles = np.array([[(0, 0), (0, -size), (2 * size, 0)]])
    for child in _PATH[: len(_PATH) - depth]:
        supertile = _subdivide(supertile)[:, child]
    right, short, long = supertile[0]
    origin = right + (short - right + (long - right) // 2) // 3
    (dx, dy), long_leg = (long - right).tolist(), 2 * math.sqrt(5**depth)
    scale = long_leg / (dx * dx + dy * dy)

    def coordinates(points: Ints) -> Floats:
        x, y = (points - origin).astype(float).T
        x, y = (x * dx + y * dy) * scale, (y * dx - x * dy) * scale
        return np.stack([x - centre[0], y - centre[1]], axis=1)

    inside = np.array([False])
    for remaining in range(len(_PATH), -1, -1):
        xy, reach = coordinates(triangles[:, 0]), 2 * math.sqrt(5**remaining)
        if remaining == level:
            inside = (triangles == supertile).all(axis=(1, 2))
        if level is None or remaining > level:
            wanted = in_square(xy, max(half_side, long_leg) + reach + margin + 3)
        else:
            wanted = near_inside(xy, inside, 2 * reach + margin + 1)
        triangles, inside = triangles[wanted], inside[wanted]
        if remaining:
            triangles, inside = _subdivide(triangles).reshape(-1, 3, 2), inside.repeat(5)
    triangles -= origin
    assert np.abs(triangles).max() < 1 << 31
    (ux, uy), (vx, vy) = ((triangles[:, k] - triangles[:, 0]).T for k in (1, 2))
    mirrored = ux * vy <= uy * vx
    right, short, long = ((triangles[..., 0] << 32) + triangles[..., 1]).T
    # Tiles meet corner to corner once the middle of the long leg counts as a corner.
    keys = np.stack([right, short, long, right + (long - right) // 2], axis=1)
    keys[mirrored, 1:] = keys[mirrored, :0:-1]

    def to_xy(packed: Ints) -> Floats:
        x = (packed + (1 << 31)) >> 32  # rounded, since a negative y borrows from x
        return coordinates(np.stack([x, packed - (x << 32)], axis=1) + origin)

    return RawPatch(keys, mirrored.astype(np.uint8), None if level is None else inside, to_xy)
