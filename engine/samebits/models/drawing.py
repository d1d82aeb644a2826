"""A model's picture as shapes. The figure decides its size, and our rasteriser its pixels."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from samebits.exact import maths

Colour = int | str
Point = tuple[float, float]
_ROUND = [(maths.cos(math.tau * i / 64), maths.sin(math.tau * i / 64)) for i in range(64)]


class Shape(NamedTuple):
    outlines: list[list[Point]]
    colour: Colour
    opacity: float


class Words(NamedTuple):
    at: Point
    text: str
    colour: Colour | None


class Drawing:
    """A picture of `width` by `height` in the model's own units, with y running down.

    A colour is `"#rrggbb"` or a number in the figure's palette: 0 is the ground, and 1 on are inks.
    Later shapes cover earlier ones.
    """

    def __init__(self, width: float, height: float) -> None:
        if not (0 < width < math.inf and 0 < height < math.inf):
            raise ValueError(f"a drawing cannot be {width} by {height}")
        self.width, self.height = float(width), float(height)
        self.items: list[Shape | Words] = []

    def polygon(
        self, points: Iterable[Sequence[float]], colour: Colour = 1, opacity: float = 1.0
    ) -> None:
        """Fill the outline through points `(x, y)`."""
        self._add([_points(points)], colour, opacity)

    def rectangle(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: Colour = 1,
        opacity: float = 1.0,
    ) -> None:
        """`x` and `y` are its top left corner."""
        right, bottom = x + width, y + height
        self.polygon([(x, y), (right, y), (right, bottom), (x, bottom)], colour, opacity)

    def circle(
        self, x: float, y: float, radius: float, colour: Colour = 1, opacity: float = 1.0
    ) -> None:
        """Fill a disc."""
        self.polygon([(x + radius * c, y + radius * s) for c, s in _ROUND], colour, opacity)

    def line(
        self,
        points: Iterable[Sequence[float]],
        width: float,
        colour: Colour = 1,
        opacity: float = 1.0,
    ) -> None:
        """Join points by a line with round ends and corners."""
        path, half = _points(points), width / 2
        outlines = [[(x + half * c, y + half * s) for c, s in _ROUND[::8]] for x, y in path]
        for (x, y), (u, v) in pairwise(path):
            if length := math.sqrt((u - x) * (u - x) + (v - y) * (v - y)):
                a, b = (v - y) * half / length, (x - u) * half / length
                outlines.append([(x + a, y + b), (u + a, v + b), (u - a, v - b), (x - a, y - b)])
        self._add(outlines, colour, opacity)

    def text(self, x: float, y: float, text: str, colour: Colour | None = None) -> None:
        """Write ASCII with its middle at a point."""
        if not (text.isascii() and text.isprintable()):
            raise ValueError(f"{text!r} is drawn in a font that has only printable ASCII")
        ink = None if colour is None else _colour(colour)
        self.items.append(Words(_points([(x, y)])[0], text, ink))

    def _add(self, outlines: list[list[Point]], colour: Colour, opacity: float) -> None:
        if not 0 <= opacity <= 1:
            raise ValueError(f"an opacity is from 0 to 1, not {opacity}")
        if outlines := [outline for outline in outlines if outline]:
            self.items.append(Shape(outlines, _colour(colour), opacity))

    def state(self) -> dict[str, object]:
        return {"size": (self.width, self.height), "shapes": self.items}


def _points(points: Iterable[Sequence[float]]) -> list[Point]:
    found = [(float(x), float(y)) for x, y in points]
    if not all(math.isfinite(x + y) for x, y in found):
        raise ValueError("a point of a drawing is not finite")
    return found


def _colour(colour: Colour) -> Colour:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}" if isinstance(colour, str) else r"\d+", str(colour)):
        raise ValueError(f'a colour is "#rrggbb" or a number in the palette, not {colour!r}')
    return colour if isinstance(colour, str) else int(colour)
