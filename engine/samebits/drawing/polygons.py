"""Building clockwise polygons, as arrays of shape (corners, 2), in portable arithmetic."""

import math
from collections.abc import Sequence

import numpy as np

from samebits.base.arrays import Floats

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]
"""Left, top, width and height."""
_SAME_POINT = 64
"""Corners are rounded to this part of a pixel before they are compared."""


def rectangle(left: float, top: float, width: float, height: float) -> Floats:
    """A rectangle."""
    right, bottom = left + width, top + height
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def overlap(first: Rectangle, second: Rectangle) -> bool:
    """Whether two rectangles share some area."""
    return all(
        first[i] < second[i] + second[i + 2] and second[i] < first[i] + first[i + 2] for i in (0, 1)
    )


def join(outlines: Sequence[Sequence[Point] | Floats]) -> Floats:
    """Join polygons into one, so that overlaps are painted once and anticlockwise ones are holes.

    The outline returns through each polygon's first point, so that the joining lines cancel.
    """
    points = [point for outline in outlines for point in (*outline, outline[0])]
    return np.array(points + [outline[0] for outline in reversed(outlines)], np.float64)


def border(box: Rectangle, thickness: float) -> Floats:
    """A line round the outside of a rectangle."""
    left, top, width, height = box
    outer = left - thickness, top - thickness, width + 2 * thickness, height + 2 * thickness
    return join([rectangle(*outer), rectangle(*box)[::-1]])


def boundary(tiles: Sequence[Floats], thickness: float) -> list[Floats]:
    """Lines along those sides of some tiles that no two of them share."""
    sides: dict[frozenset[Point], tuple[Point, Point] | None] = {}
    for tile in tiles:
        corners = [(x, y) for x, y in (np.rint(tile * _SAME_POINT) / _SAME_POINT).tolist()]
        for side in zip(corners, corners[1:] + corners[:1], strict=True):
            ends = frozenset(side)
            sides[ends] = None if ends in sides else side
    return [line(*side, thickness) for side in sides.values() if side]


def distance(start: Point, end: Point) -> float:
    """The distance between two points."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    return math.sqrt(dx * dx + dy * dy)


def _along(start: Point, end: Point, corners: Sequence[Point]) -> Floats:
    """Place corners that are measured along the way from `start` to `end`, and across it."""
    dx, dy = np.subtract(end, start) / (distance(start, end) or 1)
    along, across = np.array(corners, np.float64).T[:, :, None]
    return np.asarray(start + along * (dx, dy) + across * (-dy, dx))


def line(start: Point, end: Point, thickness: float) -> Floats:
    """A straight line that reaches half its thickness past each end, so that lines join."""
    half = thickness / 2
    past = distance(start, end) + half
    return _along(start, end, [(-half, -half), (past, -half), (past, half), (-half, half)])


def arrow(start: Point, end: Point, thickness: float, margin: float = 0) -> Floats:
    """An arrow with its tip at `end`. `margin` widens it all round, to make a halo."""
    length, half = distance(start, end), thickness / 2 + margin
    head = min(6 * thickness, length)
    neck, barb = length - head - margin, head * 0.4 + 1.9 * margin
    side = [(-margin, -half), (neck, -half), (neck, -barb)]
    tip = length + 2.7 * margin, 0.0
    return _along(start, end, [*side, tip, *((along, -across) for along, across in side[::-1])])
