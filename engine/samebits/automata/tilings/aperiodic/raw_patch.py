"""`RawPatch`, which every aperiodic construction returns, and the array arithmetic that they share.

An array of ring points has a last axis of four integer coefficients, as in `exact.cyclotomic`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bools, Bytes, Floats, Ints, Ints32
from samebits.exact.cyclotomic import PACKING_BITS, XY, Ring

Centre = tuple[int, int]
"""The point of the endless tiling that becomes a patch's origin, in whole units of length."""

_LIMIT = 1 << (PACKING_BITS - 1)
"""A packed coefficient lies between minus and plus this."""
_TILE_HEADROOM = 64
"""Packing leaves this much room in each coefficient, so that a tile's corners can be added."""


class RawPatch(NamedTuple):
    """Tiles that meet corner to corner, in no order: those asked for, and a ring around them."""

    keys: Ints
    """Shape (tiles, sides): the corners, clockwise, as one integer for each distinct point."""
    shape_classes: Bytes
    """Each tile's shape class, 0 or 1."""
    inside: Bools | None
    """Which tiles belong to the supertile. It is None if a square was asked for."""
    to_xy: Callable[[Ints], Floats]
    """Converts n keys to coordinates of shape (n, 2), with the patch's centre at the origin."""


def rotation(ring: Ring, steps: int) -> Ints:
    """Return the matrix for which `points @ matrix` turns ring points by `steps` / order turns."""
    return np.array([ring.unit(steps + power) for power in range(4)])


def coordinates(ring: Ring, points: Ints | Ints32) -> Floats:
    """Convert ring points to (x, y), adding in a fixed order, which a matrix product would not."""
    result = np.zeros((*points.shape[:-1], 2))
    for power, vector in enumerate(ring.basis):
        result += points[..., power, None] * np.array(vector)
    return result


def pack(points: Ints | Ints32) -> Ints:
    """Pack each ring point into one integer key, as `cyclotomic.pack` does for a single point."""
    assert np.abs(points).max() < _LIMIT - _TILE_HEADROOM
    keys = np.zeros(points.shape[:-1], np.int64)
    for power in range(4):
        keys += points[..., power].astype(np.int64) << (PACKING_BITS * power)
    return keys


def unpack_xy(ring: Ring, origin: XY, keys: Ints) -> Floats:
    """Convert packed ring points to coordinates relative to `origin`: shape (keys, 2)."""
    points = np.empty((len(keys), 4), np.int64)
    for power in range(4):
        points[:, power] = ((keys + _LIMIT) & ((1 << PACKING_BITS) - 1)) - _LIMIT
        keys = (keys - points[:, power]) >> PACKING_BITS
    return coordinates(ring, points) - origin


def in_square(points: Floats, half_side: float) -> Bools:
    """Return which (x, y) points lie within `half_side` of the origin along both axes."""
    return np.asarray(np.abs(points).max(axis=1) <= half_side)


def near_inside(points: Floats, inside: Bools, reach: float) -> Bools:
    """Return a mask that includes every point within `reach` of a point that is `inside`.

    Points are binned into squares of side `reach`, so the mask may include some that are further.
    """
    bins = np.floor(points / reach).astype(np.int64)
    keys = (bins[:, 0] << 32) + bins[:, 1]
    adjacent = [(dx << 32) + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    near = inside.copy()
    near[~inside] = np.isin(keys[~inside], np.unique(keys[inside])[:, None] + adjacent)
    return near
