"""Periodic tilings that people know by name, as polygons or as shapes of an isohedral type."""

import math
from typing import NamedTuple

from samebits.exact.cyclotomic import XY


class IsohedralShape(NamedTuple):
    """An isohedral type, with default parameters and edges for scenes that give none."""

    type_id: str
    """The id of the isohedral type, such as "ih07"."""
    parameters: tuple[float, ...] = ()
    edges: tuple[tuple[XY, ...], ...] = ()


def _rectangle(x: float, y: float, width: float, height: float) -> tuple[XY, ...]:
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


_H = math.sqrt(0.75)
"""Half the height of a flat-topped hexagon with unit sides."""


def _flat_hexagon(x: float, y: float) -> tuple[XY, ...]:
    corners = (0, 0), (1, 0), (1.5, _H), (1, 2 * _H), (0, 2 * _H), (-0.5, _H)
    return tuple((x + dx, y + dy) for dx, dy in corners)


POLYGON_TILINGS: dict[str, tuple[tuple[tuple[XY, ...], ...], tuple[XY, XY]]] = {
    "hex-flat": ((_flat_hexagon(0, 0), _flat_hexagon(1.5, _H)), ((3, 0), (0, 2 * _H))),
    "brick": ((_rectangle(0, 0, 2, 1),), ((2, 0), (1, 1))),
    "herringbone": ((_rectangle(0, 0, 2, 1), _rectangle(0, 1, 1, 2)), ((2, -2), (1, 1))),
    "pythagorean": ((_rectangle(0, 0, 2, 2), _rectangle(2, 0, 1, 1)), ((2, 1), (-1, 2))),
}
"""For each name, the polygons of one unit cell, and the two vectors by which they repeat."""
ISOHEDRAL_SHAPES = {
    "lizard": IsohedralShape(
        "ih07",
        edges=(
            ((0.2, -0.05), (0.3, -0.45), (0.55, -0.55), (0.7, -0.3), (0.6, 0.05), (0.8, 0.15)),
            ((0.25, 0.2), (0.45, 0.15), (0.4, -0.35), (0.65, -0.5), (0.62, -0.2), (0.8, -0.1)),
            ((0.2, -0.15), (0.55, -0.55), (0.85, -0.45), (0.55, -0.25), (0.5, 0.1), (0.75, 0.15)),
        ),
    ),
    "any-quadrilateral": IsohedralShape("ih46", (-0.2, 0.25, 0.1, 0.15)),
    "any-triangle": IsohedralShape("ih84", (-0.3, 0.35)),
    "glide-rectangle": IsohedralShape(
        "ih43", (0.5,), (((0.3, 0.15), (0.5, 0.15)), ((0.25, 0.12), (0.7, -0.08)))
    ),
    "turned-square": IsohedralShape(
        "ih55", (), (((0.3, 0.2), (0.6, 0.2)), ((0.5, -0.2), (0.75, 0.1)))
    ),
}
