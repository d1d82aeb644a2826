"""Penrose's kites and darts, and his rhombs, by dividing Robinson's half-tiles.

A wheel of ten halves is divided again and again, and grown by the golden ratio each time. Its
middle comes back every fourth time, so one endless tiling holds every fourth level.
"""

import math
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.base.arrays import Bools, Ints32
from samebits.exact.cyclotomic import TENTHS

_PHI = (1 + math.sqrt(5)) / 2
_GROW = raw_patch.times(TENTHS, 1) + raw_patch.times(TENTHS, -1)
_HIGHEST = 20


class Scheme(NamedTuple):
    """A half is (A, B, C). Two letters name the point 1/phi of the way from one to the other."""

    children: tuple[dict[str, int], dict[str, int]]
    """For each kind of half, its children's corners and kinds. The wheel is of kind 0."""
    rhombs: bool


KITES = Scheme(({"C AB B": 0, "C AB CA": 0, "A CA AB": 1}, {"A B AC": 0, "C AC B": 1}), False)
RHOMBS = Scheme(({"C AB B": 0, "AB C A": 1}, {"BC C A": 1, "BA BC B": 1, "BC BA A": 0}), True)


def _divided(scheme: Scheme, halves: list[Ints32]) -> list[Ints32]:
    made: list[list[Ints32]] = [[], []]
    for own, children in zip(halves, scheme.children, strict=True):
        grown = own @ _GROW.astype(np.int32)
        for corners, kind in children.items():
            ends = (("ABC".index(name[0]), "ABC".index(name[-1])) for name in corners.split())
            made[kind].append(
                np.stack([grown[:, x] + own[:, y] - own[:, x] for x, y in ends], axis=1)
            )
    return [np.concatenate(parts) for parts in made]


def _whole_tiles(scheme: Scheme, halves: Ints32) -> Ints32:
    """Each tile has one clockwise half, and the other is its mirror image."""
    (ux, uy), (vx, vy) = (
        raw_patch.coordinates(TENTHS, halves[:, k] - halves[:, 0]).T for k in (1, 2)
    )
    a, b, c = halves[ux * vy > uy * vx].swapaxes(0, 1)
    if scheme.rhombs:
        return np.stack([a, b, b + c - a, c], axis=1)
    return np.stack([a, a + (c - a) @ raw_patch.times(TENTHS, -2).astype(np.int32), b, c], axis=1)


def _in_wheel(tiles: Ints32, radius: float) -> Bools:
    inside = np.ones(len(tiles), bool)
    for corner in range(4):
        x, y = raw_patch.coordinates(TENTHS, tiles[:, corner]).T
        for dx, dy in (TENTHS.xy(TENTHS.unit(direction)) for direction in range(5)):
            inside &= np.abs(y * dx - x * dy) <= radius * TENTHS.basis[2][1] + 1e-6
    return inside


def lay(
    scheme: Scheme, level: int | None, half: float, spare: float, centre: raw_patch.Centre
) -> raw_patch.Laid:
    """The whole tiles in a wheel that was divided `level` times, or else those within `half`."""
    radius = math.prod([_PHI] * (level or 0))
    half, times = half if level is None else radius, _HIGHEST + (level or 0) % 4
    wheel = [[(0,) * 4, TENTHS.unit(i + i % 2), TENTHS.unit(i + 1 - i % 2)] for i in range(10)]
    halves: list[Ints32] = [np.array(wheel, np.int32), np.zeros((0, 3, 4), np.int32)]
    for left in range(times - 1, -1, -1):
        scale = math.prod([_PHI] * left)
        middle, reach = np.array(centre) / scale, (half + spare + 4) / scale + 2
        halves = [
            h[raw_patch.in_square(raw_patch.coordinates(TENTHS, h[:, 0]) - middle, reach)]
            for h in _divided(scheme, halves)
        ]
    tiles = [_whole_tiles(scheme, halves.pop()) for _ in range(2)][:: 1 if scheme.rhombs else -1]
    kinds = np.repeat(np.arange(2, dtype=np.uint8), [len(own) for own in tiles])
    inside = None if level is None else np.concatenate([_in_wheel(own, radius) for own in tiles])
    keys = np.concatenate([raw_patch.pack(own) for own in tiles])
    return raw_patch.Laid(keys, kinds, inside, raw_patch.unpacked_xy(TENTHS, centre))
