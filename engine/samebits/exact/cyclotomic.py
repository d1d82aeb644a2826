"""Points of the plane as integer combinations of a root of unity, so that equality is exact."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

Point = tuple[int, ...]
"""(a, b, c, d) stands for a + bz + cz^2 + dz^3, where z is the ring's root."""
XY = tuple[float, float]

ZERO: Point = (0, 0, 0, 0)
PACKING_BITS = 16


def add(p: Point, q: Point, times: int = 1) -> Point:
    """p + times * q."""
    return p[0] + times * q[0], p[1] + times * q[1], p[2] + times * q[2], p[3] + times * q[3]


def packed(point: Point) -> int:
    """One integer for a point with coefficients below 2^15. Sums of points are sums of these."""
    a, b, c, d = point
    return a + (b << PACKING_BITS) + (c << 2 * PACKING_BITS) + (d << 3 * PACKING_BITS)


@dataclass(frozen=True)
class Ring:
    """The integers extended by z = exp(2 pi i / order), for an order whose ring has rank 4."""

    order: int
    fourth_power: Point
    basis: tuple[XY, XY, XY, XY]

    @cached_property
    def units(self) -> list[Point]:
        powers: list[Point] = [(1, 0, 0, 0)]
        while len(powers) < self.order:
            powers.append(add((0, *powers[-1][:3]), self.fourth_power, powers[-1][3]))
        return powers

    def unit(self, direction: int) -> Point:
        """z to the power `direction`."""
        return self.units[direction % self.order]

    def walk(self, directions: Iterable[int]) -> Point:
        """Where unit steps in these directions lead."""
        point = ZERO
        for direction in directions:
            point = add(point, self.unit(direction))
        return point

    def xy(self, point: Point) -> XY:
        """The point's coordinates."""
        # Not sum(), whose rounding of floats changed in Python 3.12.
        x = y = 0.0
        for count, (along, down) in zip(point, self.basis, strict=True):
            x += count * along
            y += count * down
        return x, y


_COS30 = math.sqrt(0.75)
_COS45 = math.sqrt(0.5)
TWELFTHS = Ring(12, (-1, 0, 1, 0), ((1.0, 0.0), (_COS30, 0.5), (0.5, _COS30), (0.0, 1.0)))
EIGHTHS = Ring(8, (-1, 0, 0, 0), ((1.0, 0.0), (_COS45, _COS45), (0.0, 1.0), (-_COS45, _COS45)))
_COS36, _COS72 = (math.sqrt(5) + 1) / 4, (math.sqrt(5) - 1) / 4
_SIN36, _SIN72 = math.sqrt(1 - _COS36 * _COS36), math.sqrt(1 - _COS72 * _COS72)
TENTHS = Ring(
    10, (-1, 1, -1, 1), ((1.0, 0.0), (_COS36, _SIN36), (_COS72, _SIN72), (-_COS72, _SIN72))
)
