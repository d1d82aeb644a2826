"""Periodic tilings that people know by name."""

import math
from typing import NamedTuple

from samebits.exact.cyclotomic import XY


class Drawing(NamedTuple):
    polygons: tuple[tuple[XY, ...], ...]
    vectors: tuple[XY, XY]


class Preset(NamedTuple):
    """An isohedral type, with what a scene gets if it gives no parameters, edges or bend."""

    kind: str
    parameters: tuple[float, ...] = ()
    edges: tuple[tuple[XY, ...], ...] = ()


def _box(x: float, y: float, width: float, height: float) -> tuple[XY, ...]:
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


_H = math.sqrt(0.75)


def _flat_hexagon(x: float, y: float) -> tuple[XY, ...]:
    return tuple(
        (x + dx, y + dy)
        for dx, dy in ((0, 0), (1, 0), (1.5, _H), (1, 2 * _H), (0, 2 * _H), (-0.5, _H))
    )


DRAWINGS = {
    "hex-flat": Drawing((_flat_hexagon(0, 0), _flat_hexagon(1.5, _H)), ((3, 0), (0, 2 * _H))),
    "brick": Drawing((_box(0, 0, 2, 1),), ((2, 0), (1, 1))),
    "herringbone": Drawing((_box(0, 0, 2, 1), _box(0, 1, 1, 2)), ((2, -2), (1, 1))),
    "pythagorean": Drawing((_box(0, 0, 2, 2), _box(2, 0, 1, 1)), ((2, 1), (-1, 2))),
}
PRESETS = {
    "lizard": Preset(
        "ih07",
        edges=(
            ((0.2, -0.05), (0.3, -0.45), (0.55, -0.55), (0.7, -0.3), (0.6, 0.05), (0.8, 0.15)),
            ((0.25, 0.2), (0.45, 0.15), (0.4, -0.35), (0.65, -0.5), (0.62, -0.2), (0.8, -0.1)),
            ((0.2, -0.15), (0.55, -0.55), (0.85, -0.45), (0.55, -0.25), (0.5, 0.1), (0.75, 0.15)),
        ),
    ),
    "any-quadrilateral": Preset("ih46", (-0.2, 0.25, 0.1, 0.15)),
    "any-triangle": Preset("ih84", (-0.3, 0.35)),
    "glide-rectangle": Preset(
        "ih43", (0.5,), (((0.3, 0.15), (0.5, 0.15)), ((0.25, 0.12), (0.7, -0.08)))
    ),
    "turned-square": Preset("ih55", (), (((0.3, 0.2), (0.6, 0.2)), ((0.5, -0.2), (0.75, 0.1)))),
}
