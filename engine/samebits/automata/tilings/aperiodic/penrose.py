"""Penrose's kite and dart tiling (P2) and his rhomb tiling (P3), by subdividing Robinson triangles.

A triangle (A, B, C) is half a tile, with corners in the ring of tenth roots of unity. A wheel of
ten triangles is subdivided again and again, and enlarged by the golden ratio each time. Its middle
recurs every fourth time, so one endless tiling holds every fourth level.

Shape class 0 is the kite or the thick rhomb, and 1 is the dart or the thin rhomb.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.automata.tilings.aperiodic.raw_patch import Centre, RawPatch, coordinates, rotation
from samebits.base.arrays import Bools, Ints32
from samebits.exact.cyclotomic import TENTHS

_PHI = (1 + math.sqrt(5)) / 2
_TIMES_PHI = (rotation(TENTHS, 1) + rotation(TENTHS, -1)).astype(np.int32)
_SUBDIVISIONS = 20
"""Every patch is cut from a wheel that is subdivided this often, or up to three times more."""


class Substitution(NamedTuple):
    """How the two kinds of triangle are subdivided. The wheel's triangles are of kind 0."""

    children: tuple[dict[str, int], dict[str, int]]
    """For each kind of triangle, its children's corners and kinds. A corner of two letters, such
    as AB, is the point 1/phi of the way from A to B."""
    rhombs: bool


_KITE_CHILDREN = {"C AB B": 0, "C AB CA": 0, "A CA AB": 1}, {"A B AC": 0, "C AC B": 1}
_RHOMB_CHILDREN = {"C AB B": 0, "AB C A": 1}, {"BC C A": 1, "BA BC B": 1, "BC BA A": 0}
KITES = Substitution(_KITE_CHILDREN, rhombs=False)
RHOMBS = Substitution(_RHOMB_CHILDREN, rhombs=True)


def _subdivide(rule: Substitution, triangles: list[Ints32]) -> list[Ints32]:
    """Subdivide and enlarge once. Each kind of triangle has an array of shape (count, 3, 4)."""
    made: list[list[Ints32]] = [[], []]
    for old, children in zip(triangles, rule.children, strict=True):
        grown = old @ _TIMES_PHI
        for corners, kind in children.items():
            ends = (("ABC".index(name[0]), "ABC".index(name[-1])) for name in corners.split())
            made[kind].append(np.stack([grown[:, i] + old[:, j] - old[:, i] for i, j in ends], 1))
    return [np.concatenate(arrays) for arrays in made]


def _whole_tiles(rule: Substitution, triangles: Ints32) -> Ints32:
    """Complete each clockwise triangle with its mirror image: shape (tiles, 4, 4)."""
    (ux, uy), (vx, vy) = (coordinates(TENTHS, triangles[:, k] - triangles[:, 0]).T for k in (1, 2))
    a, b, c = triangles[ux * vy > uy * vx].swapaxes(0, 1)
    if rule.rhombs:
        return np.stack([a, b, b + c - a, c], axis=1)
    return np.stack([a, a + (c - a) @ rotation(TENTHS, -2).astype(np.int32), b, c], axis=1)


def _in_wheel(tiles: Ints32, radius: float) -> Bools:
    """Return which tiles lie wholly in the regular decagon with this circumradius."""
    inside = np.ones(len(tiles), bool)
    for corner in range(4):
        x, y = coordinates(TENTHS, tiles[:, corner]).T
        for dx, dy in map(TENTHS.xy, TENTHS.units[:5]):
            inside &= np.abs(y * dx - x * dy) <= radius * TENTHS.basis[2][1] + 1e-6
    return inside


def construct(
    rule: Substitution, level: int | None, half_side: float, margin: float, centre: Centre
) -> RawPatch:
    """Construct the whole tiles in a wheel that was subdivided `level` times, or else in a square.

    After each subdivision, the triangles that are too far away to matter are dropped.
    """
    radius = math.prod([_PHI] * (level or 0))
    half_side = half_side if level is None else radius
    wheel = [[(0,) * 4, TENTHS.unit(i + i % 2), TENTHS.unit(i + 1 - i % 2)] for i in range(10)]
    triangles: list[Ints32] = [np.array(wheel, np.int32), np.zeros((0, 3, 4), np.int32)]
    for remaining in reversed(range(_SUBDIVISIONS + (level or 0) % 4)):
        scale = math.prod([_PHI] * remaining)
        middle, reach = np.array(centre) / scale, (half_side + margin + 4) / scale + 2
        triangles = _subdivide(rule, triangles)
        offsets = ((array, coordinates(TENTHS, array[:, 0]) - middle) for array in triangles)
        triangles = [array[raw_patch.in_square(xy, reach)] for array, xy in offsets]
    # Popping frees each array of triangles as soon as its tiles are made.
    tiles = [_whole_tiles(rule, triangles.pop(-1 if rule.rhombs else 0)) for _ in range(2)]
    shape_classes = np.repeat(np.arange(2, dtype=np.uint8), [len(array) for array in tiles])
    inside = None if level is None else np.concatenate([_in_wheel(t, radius) for t in tiles])
    keys = np.concatenate([raw_patch.pack(array) for array in tiles])
    return RawPatch(keys, shape_classes, inside, partial(raw_patch.unpack_xy, TENTHS, centre))
