"""The Ammann-Beenker tiling, as the points of Z^4 whose conjugates lie in an octagon."""

import math
from itertools import combinations, product

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.base.arrays import Bools, Ints
from samebits.exact.cyclotomic import EIGHTHS

_ROOT2 = math.sqrt(2)


def _is_vertex(points: Ints) -> Bools:
    """|2x + y sqrt(2)| < 1 + sqrt(2) in four directions, decided in integers."""
    a, b, c, d = points.T
    accepted = np.ones(len(points), bool)
    for (x, y), sign in product(((a, d - b), (b, -a - c), (c, -b - d), (d, a - c)), (1, -1)):
        whole, roots = 2 * sign * x - 1, sign * y - 1
        accepted &= whole * np.abs(whole) + 2 * roots * np.abs(roots) < 0
    return accepted


def _vertices(half: float, x: int, y: int) -> Ints:
    # The conjugate is small, so b and d give the place roughly, and a and c to within a step.
    most = math.ceil(half / _ROOT2) + 2
    b, d = (axis.ravel() for axis in np.mgrid[-most : most + 1, -most : most + 1].astype(np.int32))
    wanted = np.abs(b) + np.abs(d) <= most
    b, d = b[wanted] + round((y + x) / _ROOT2 / 2), d[wanted] + round((y - x) / _ROOT2 / 2)
    a, c = (np.rint(side / _ROOT2).astype(np.int32) for side in (b - d, b + d))
    tries = (np.stack([a + i, b, c + j, d], axis=1) for i, j in product((-1, 0, 1), repeat=2))
    return np.concatenate([points[_is_vertex(points)] for points in tries])


def lay(level: int | None, half: float, spare: float, centre: raw_patch.Centre) -> raw_patch.Laid:
    """The tiles in the octagon of radius (1 + sqrt(2))^level, or else those within `half`."""
    radius = math.prod([1 + _ROOT2] * (level or 0))
    vertices = _vertices((half if level is None else radius) + spare + 5 + 2 * any(centre), *centre)
    steps = np.eye(4, dtype=np.int32)
    leads_on = [_is_vertex(vertices + step) for step in steps]
    keys, kinds = [], []
    for j, k in combinations(range(4), 2):
        first = vertices[leads_on[j] & leads_on[k]]
        first = first[_is_vertex(first + steps[j] + steps[k])]
        corners = np.array([0 * steps[j], steps[j], steps[j] + steps[k], steps[k]])
        keys.append(raw_patch.pack(first)[:, None] + raw_patch.pack(corners))
        kinds.append(np.full(len(first), k - j != 2, np.uint8))
    tiles, xy, inside = np.concatenate(keys), raw_patch.unpacked_xy(EIGHTHS, centre), None
    if level is not None:
        inside = np.ones(len(tiles), bool)
        for corner in tiles.T:
            short, long = np.sort(np.abs(xy(corner)), axis=1).T
            inside &= long + (_ROOT2 - 1) * short <= radius + 1e-6
    return raw_patch.Laid(tiles, np.concatenate(kinds), inside, xy)
