"""What each construction gives, and the ring arithmetic that they share, on arrays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bools, Bytes, Floats, Ints, Ints32
from samebits.exact.cyclotomic import PACKING_BITS, XY, Ring

Centre = tuple[int, int]


class Laid(NamedTuple):
    """Tiles that meet corner to corner: those that were asked for, and a ring around them.

    Each construction's `spare` is a further distance to cover, and its `centre` the point of the
    endless tiling that becomes the origin.
    """

    keys: Ints
    """Each tile's corners, clockwise, as integers that are equal just when the points are."""
    kinds: Bytes
    inside: Bools | None
    """Which tiles are of the level that was asked for, if one was."""
    xy: Callable[[Ints], Floats]
    """From keys to coordinates, with the patch's centre at the origin."""


def times(ring: Ring, direction: int) -> Ints:
    """The matrix that turns rows of coefficients by so many steps. Integer products are exact."""
    return np.array([ring.unit(direction + power) for power in range(4)])


def coordinates(ring: Ring, points: Ints | Ints32) -> Floats:
    result = np.zeros((*points.shape[:-1], 2))
    for power, vector in enumerate(ring.basis):
        result += points[..., power, None] * np.array(vector)
    return result


def pack(points: Ints | Ints32) -> Ints:
    """`cyclotomic.packed`, with room left to add a tile's own corners."""
    assert np.abs(points).max() < (1 << PACKING_BITS - 1) - 64
    keys = np.zeros(points.shape[:-1], np.int64)
    for power in range(4):
        keys += points[..., power].astype(np.int64) << PACKING_BITS * power
    return keys


def unpacked_xy(ring: Ring, centre: XY) -> Callable[[Ints], Floats]:
    half = 1 << PACKING_BITS - 1

    def xy(keys: Ints) -> Floats:
        points = np.empty((len(keys), 4), np.int64)
        for power in range(4):
            points[:, power] = (keys + half & 2 * half - 1) - half
            keys = keys - points[:, power] >> PACKING_BITS
        return coordinates(ring, points) - centre

    return xy


def in_square(points: Floats, half: float) -> Bools:
    return np.asarray(np.abs(points).max(axis=1) <= half)


def near_inside(points: Floats, inside: Bools, reach: float) -> Bools:
    """True at least for the points within `reach` of one that is inside."""
    boxes = np.floor(points / reach).astype(np.int64)
    keys = (boxes[:, 0] << 32) + boxes[:, 1]
    around = [(dx << 32) + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    near = inside.copy()
    near[~inside] = np.isin(keys[~inside], np.unique(keys[inside])[:, None] + around)
    return near
