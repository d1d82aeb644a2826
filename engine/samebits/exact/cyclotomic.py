"""Points of the plane as integer combinations of a root of unity, so that equality is exact."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[int, ...]
"""(a, b, c, d) stands for a + bz + cz^2 + dz^3, where z is the ring's root."""
XY = tuple[float, float]

ZERO: Point = (0, 0, 0, 0)


def add(p: Point, q: Point, times: int = 1) -> Point:
    """p + times * q."""
    return tuple(a + times * b for a, b in zip(p, q, strict=True))


@dataclass(frozen=True)
class Ring:
    """The integers extended by z = exp(2 pi i / order), for an order whose ring has rank 4."""

    order: int
    fourth_power: Point
    basis: tuple[XY, XY, XY, XY]

    def unit(self, direction: int) -> Point:
        """z to the power `direction`."""
        point: Point = (1, 0, 0, 0)
        for _ in range(direction % self.order):
            point = add((0, *point[:3]), self.fourth_power, point[3])
        return point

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
