"""Conway and Radin's pinwheel: a right triangle with legs 1 and 2, cut into five like itself.

A triangle is its right angle, the end of its short leg and the end of its long leg. The first is
so large that every corner is a Gaussian integer.
"""

import math

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.base.arrays import Floats, Ints

_PATH = (3, 3, 4) * 5 + (3,)
"""The children that lead from the first triangle to the central tile, far from every side."""


def _divided(triangles: Ints) -> Ints:
    """Shape (triangles, 5, 3, 2)."""
    r, s, long = triangles.swapaxes(0, 1)
    f, g, m = s + (long - s) // 5, s + (long - s) // 5 * 3, (r + long) // 2
    h = (r + f) // 2
    corners = [f, s, r, g, m, long, h, r, m, h, f, m, g, m, f]
    return np.stack(corners, axis=1).reshape(-1, 5, 3, 2)


def lay(level: int | None, half: float, spare: float, centre: raw_patch.Centre) -> raw_patch.Laid:
    """A triangle that was divided `level` times, or else the tiles within `half` of the origin."""
    depth, size = level or 0, 5 ** len(_PATH)
    chosen = triangles = np.array([[(0, 0), (0, -size), (2 * size, 0)]])
    for child in _PATH[: len(_PATH) - depth]:
        chosen = _divided(chosen)[:, child]
    corner, short, long = chosen[0]
    origin, (dx, dy) = (
        corner + (short - corner + (long - corner) // 2) // 3,
        (long - corner).tolist(),
    )
    scale = 2 * math.sqrt(5**depth) / (dx * dx + dy * dy)

    def place(points: Ints) -> Floats:
        x, y = (points - origin).astype(float).T
        turned = (x * dx + y * dy) * scale, (y * dx - x * dy) * scale
        return np.stack([turned[0] - centre[0], turned[1] - centre[1]], axis=1)

    inside = np.array([False])
    for left in range(len(_PATH), -1, -1):
        xy, reach = place(triangles[:, 0]), 2 * math.sqrt(5**left)
        if left == level:
            inside = (triangles == chosen).all(axis=(1, 2))
        if level is None or left > level:
            wanted = raw_patch.in_square(xy, max(half, 2 * math.sqrt(5**depth)) + reach + spare + 3)
        else:
            wanted = raw_patch.near_inside(xy, inside, 2 * reach + spare + 1)
        triangles, inside = triangles[wanted], inside[wanted]
        if left:
            triangles, inside = _divided(triangles).reshape(-1, 3, 2), inside.repeat(5)
    triangles -= origin
    assert np.abs(triangles).max() < 1 << 31
    (ux, uy), (vx, vy) = ((triangles[:, k] - triangles[:, 0]).T for k in (1, 2))
    clockwise = ux * vy > uy * vx
    r, s, long_end = ((triangles[..., 0] << 32) + triangles[..., 1]).T
    # Tiles meet corner to corner once the middle of the long leg counts as a corner.
    keys = np.stack([r, s, long_end, r + (long_end - r) // 2], axis=1)
    keys[~clockwise, 1:] = keys[~clockwise, :0:-1]

    def unpack(packed: Ints) -> Floats:
        x = packed + (1 << 31) >> 32
        return place(np.stack([x, packed - (x << 32)], axis=1) + origin)

    return raw_patch.Laid(
        keys, (~clockwise).astype(np.uint8), None if level is None else inside, unpack
    )
