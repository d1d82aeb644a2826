"""Clockwise polygons as arrays of shape (corners, 2), in portable arithmetic."""

import math

import numpy as np

from samebits.automata.tilings import outlines
from samebits.base.arrays import Floats


def _sides(polygon: Floats) -> tuple[Floats, Floats]:
    """Each side's length, and its unit normal that points inwards."""
    dx, dy = np.moveaxis(np.roll(polygon, -1, axis=-2) - polygon, -1, 0)
    length = np.sqrt(dx * dx + dy * dy)
    return length, np.stack([-dy / length, dx / length], axis=-1)


def clearance(polygon: Floats) -> float:
    """Twice the area over the perimeter, which is a regular polygon's inner radius."""
    return 2 * outlines.area(polygon.tolist()) / math.fsum(_sides(polygon)[0])


def inset(polygon: Floats, distance: float) -> Floats:
    """The polygon, or an array of them, with each side moved inwards."""
    after = _sides(polygon)[1]
    before = np.roll(after, 1, axis=-2)
    cosine = after[..., :1] * before[..., :1] + after[..., 1:] * before[..., 1:]
    # The floor keeps a needle's point from being thrown far off.
    return polygon + (after + before) * (distance / np.maximum(1 + cosine, 0.02))
