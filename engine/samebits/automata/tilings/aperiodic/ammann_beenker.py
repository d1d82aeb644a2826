"""The Ammann-Beenker tiling, by the cut-and-project method.

A point (a, b, c, d) of the ring of eighth roots of unity is a vertex if its Galois conjugate lies
in an octagonal window. A tile is a unit square (shape class 0) or rhomb (1) of four vertices.
"""

import math
from functools import partial
from itertools import combinations, product

import numpy as np

from samebits.automata.tilings.aperiodic.raw_patch import Centre, RawPatch, pack, unpack_xy
from samebits.base.arrays import Bools, Ints
from samebits.exact.cyclotomic import EIGHTHS

_ROOT2 = math.sqrt(2)
_RING_WIDTH = 5
"""A distance beyond the patch that holds all the neighbours of its tiles."""


def _is_vertex(points: Ints) -> Bools:
    """Test the window, |2x + y sqrt(2)| < 1 + sqrt(2) in four directions, in exact integers.

    The sign of p + q sqrt(2) is that of p|p| + 2q|q|, since t|t| rises with t.
    """
    a, b, c, d = points.T
    accepted = np.ones(len(points), bool)
    for (x, y), sign in product(((a, d - b), (b, -a - c), (c, -b - d), (d, a - c)), (1, -1)):
        whole, roots = 2 * sign * x - 1, sign * y - 1
        accepted &= whole * np.abs(whole) + 2 * roots * np.abs(roots) < 0
    return accepted


def _vertices(half_side: float, x: int, y: int) -> Ints:
    """Return the vertices in a square about (x, y), as ring points.

    A vertex's conjugate is small, so b and d give its position roughly, and they fix a and c to
    within one. That leaves nine candidates for each b and d.
    """
    most = math.ceil(half_side / _ROOT2) + 2
    b, d = (axis.ravel() for axis in np.mgrid[-most : most + 1, -most : most + 1].astype(np.int32))
    wanted = np.abs(b) + np.abs(d) <= most
    b, d = b[wanted] + round((y + x) / _ROOT2 / 2), d[wanted] + round((y - x) / _ROOT2 / 2)
    a, c = (np.rint(side / _ROOT2).astype(np.int32) for side in (b - d, b + d))
    candidates = (np.stack([a + i, b, c + j, d], axis=1) for i, j in product((-1, 0, 1), repeat=2))
    return np.concatenate([points[_is_vertex(points)] for points in candidates])


def construct(level: int | None, half_side: float, margin: float, centre: Centre) -> RawPatch:
    """Construct the tiles in the octagon of radius (1 + sqrt(2))^level, or else in a square."""
    radius = math.prod([1 + _ROOT2] * (level or 0))
    reach = (half_side if level is None else radius) + margin + _RING_WIDTH + 2 * any(centre)
    vertices, steps = _vertices(reach, *centre), np.eye(4, dtype=np.int32)
    has_edge = [_is_vertex(vertices + step) for step in steps]
    keys, shape_classes = [], []
    for j, k in combinations(range(4), 2):
        first = vertices[has_edge[j] & has_edge[k]]
        first = first[_is_vertex(first + steps[j] + steps[k])]
        corners = np.array([0 * steps[j], steps[j], steps[j] + steps[k], steps[k]])
        keys.append(pack(first)[:, None] + pack(corners))
        shape_classes.append(np.full(len(first), k - j != 2, np.uint8))
    tiles, to_xy, inside = np.concatenate(keys), partial(unpack_xy, EIGHTHS, centre), None
    if level is not None:
        inside = np.ones(len(tiles), bool)
        for corner in tiles.T:
            short, long = np.sort(np.abs(to_xy(corner)), axis=1).T
            inside &= long + (_ROOT2 - 1) * short <= radius + 1e-6
    return RawPatch(tiles, np.concatenate(shape_classes), inside, to_xy)
