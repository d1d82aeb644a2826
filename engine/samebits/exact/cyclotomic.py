"""Cyclotomic integers: points of the plane as integer combinations of powers of a root of unity.

The vertices of most tilings are such points, so they can be added and compared exactly. The rings
of 8th, 10th and 12th roots of unity all have rank 4, so a point is four integers.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

Point = tuple[int, ...]
"""(a, b, c, d) stands for a + bz + cz^2 + dz^3, where z is the ring's root."""
XY = tuple[float, float]

ZERO: Point = (0, 0, 0, 0)
PACKING_BITS = 16


def add(p: Point, q: Point, times: int = 1) -> Point:
    """Return p + times * q."""
    return p[0] + times * q[0], p[1] + times * q[1], p[2] + times * q[2], p[3] + times * q[3]


def pack(point: Point) -> int:
    """Pack a point whose coefficients are smaller than 2^15 into one integer. Packing is linear."""
    a, b, c, d = point
    return a + (b << PACKING_BITS) + (c << 2 * PACKING_BITS) + (d << 3 * PACKING_BITS)


@dataclass(frozen=True)
class Ring:
    """The integers extended by z = exp(2 pi i / order), for an order whose ring has rank 4."""

    order: int
    fourth_power: Point
    """z^4, in terms of the lower powers."""
    basis: tuple[XY, XY, XY, XY]
    """The coordinates of 1, z, z^2 and z^3."""

    @cached_property
    def units(self) -> list[Point]:
        """The powers of z, from 0 to order - 1: the unit steps in each direction."""
        powers: list[Point] = [(1, 0, 0, 0)]
        while len(powers) < self.order:
            powers.append(add((0, *powers[-1][:3]), self.fourth_power, powers[-1][3]))
        return powers

    def unit(self, direction: int) -> Point:
        """Return z to the power `direction`, which may be any integer."""
        return self.units[direction % self.order]

    def walk(self, directions: Iterable[int]) -> Point:
        """Return the sum of unit steps in these directions."""
        return reduce(add, map(self.unit, directions), ZERO)

    def xy(self, point: Point) -> XY:
        """Return a point's coordinates, with the same bits on every platform.

        This avoids sum(), whose rounding of floats changed in Python 3.12.
        """
        x = y = 0.0
        for count, (dx, dy) in zip(point, self.basis, strict=True):
            x += count * dx
            y += count * dy
        return x, y


_COS30 = math.sqrt(0.75)
_COS45 = math.sqrt(0.5)
TWELFTHS = Ring(12, (-1, 0, 1, 0), ((1.0, 0.0), (_COS30, 0.5), (0.5, _COS30), (0.0, 1.0)))
EIGHTHS = Ring(8, (-1, 0, 0, 0), ((1.0, 0.0), (_COS45, _COS45), (0.0, 1.0), (-_COS45, _COS45)))
_COS36, _COS72 = (math.sqrt(5) + 1) / 4, (math.sqrt(5) - 1) / 4
_SIN36, _SIN72 = math.sqrt(1 - _COS36 * _COS36), math.sqrt(1 - _COS72 * _COS72)
_TENTHS_BASIS = (1.0, 0.0), (_COS36, _SIN36), (_COS72, _SIN72), (-_COS72, _SIN72)
TENTHS = Ring(10, (-1, 1, -1, 1), _TENTHS_BASIS)
