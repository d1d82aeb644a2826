"""`Drawing`: a model's picture as vector shapes, which a figure then scales and rasterises."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from samebits.exact import maths

Colour = int | str
Point = tuple[float, float]
Points = Iterable[Sequence[float]]
_UNIT_CIRCLE = [(maths.cos(math.tau * i / 64), maths.sin(math.tau * i / 64)) for i in range(64)]
_OCTAGON = _UNIT_CIRCLE[::8]


class Shape(NamedTuple):
    """Polygons that are filled as one, so that their overlaps are painted only once."""

    outlines: list[list[Point]]
    colour: Colour
    opacity: float


class Text(NamedTuple):
    """A text centred on `at`. With no colour, it takes the palette's colour for text."""

    at: Point
    text: str
    colour: Colour | None


class Drawing:
    """A picture of `width` by `height` in the model's units, with y running down.

    A colour is `"#rrggbb"` or an index into the figure's palette, where 0 is the background. An
    opacity is from 0 to 1. Later shapes cover earlier ones.
    """

    def __init__(self, width: float, height: float) -> None:
        if not (0 < width < math.inf and 0 < height < math.inf):
            raise ValueError(f"a drawing needs a finite size above 0, not {width} by {height}")
        self.width, self.height = float(width), float(height)
        self.items: list[Shape | Text] = []

    def polygon(self, points: Points, colour: Colour = 1, opacity: float = 1.0) -> None:
        """Fill the polygon whose corners are the points `(x, y)`."""
        self._add([_check_points(points)], colour, opacity)

    def rectangle(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: Colour = 1,
        opacity: float = 1.0,
    ) -> None:
        """Fill a rectangle whose top left corner is at `(x, y)`."""
        right, bottom = x + width, y + height
        self.polygon([(x, y), (right, y), (right, bottom), (x, bottom)], colour, opacity)

    def circle(
        self, x: float, y: float, radius: float, colour: Colour = 1, opacity: float = 1.0
    ) -> None:
        """Fill a disc centred on `(x, y)`."""
        self.polygon([(x + radius * c, y + radius * s) for c, s in _UNIT_CIRCLE], colour, opacity)

    def line(self, points: Points, width: float, colour: Colour = 1, opacity: float = 1.0) -> None:
        """Draw a line through the points `(x, y)`, with rounded ends and corners."""
        path, half = _check_points(points), width / 2
        outlines = [[(x + half * c, y + half * s) for c, s in _OCTAGON] for x, y in path]
        for (x, y), (u, v) in pairwise(path):
            if length := math.sqrt((u - x) * (u - x) + (v - y) * (v - y)):
                a, b = (v - y) * half / length, (x - u) * half / length
                outlines.append([(x + a, y + b), (u + a, v + b), (u - a, v - b), (x - a, y - b)])
        self._add(outlines, colour, opacity)

    def text(self, x: float, y: float, text: str, colour: Colour | None = None) -> None:
        """Write a text in the figure's font, centred on `(x, y)`. It may have several lines."""
        if not isinstance(text, str):
            raise TypeError(f"a text is a str, not {text!r}")
        ink = None if colour is None else _check_colour(colour)
        self.items.append(Text(_check_points([(x, y)])[0], text, ink))

    def _add(self, outlines: list[list[Point]], colour: Colour, opacity: float) -> None:
        if not 0 <= opacity <= 1:
            raise ValueError(f"an opacity is from 0 to 1, not {opacity}")
        if outlines := [outline for outline in outlines if outline]:
            self.items.append(Shape(outlines, _check_colour(colour), opacity))

    def state(self) -> dict[str, object]:
        """Return the size and the shapes, so that a drawing can be hashed as part of a state."""
        return {"size": (self.width, self.height), "shapes": self.items}


def _check_points(points: Points) -> list[Point]:
    found = [(float(x), float(y)) for x, y in points]
    if bad := [(x, y) for x, y in found if not math.isfinite(x + y)]:
        raise ValueError(f"the points of a drawing must be finite, not {bad[0]}")
    return found


def _check_colour(colour: Colour) -> Colour:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}" if isinstance(colour, str) else r"\d+", str(colour)):
        raise ValueError(f'a colour is "#rrggbb" or a number in the palette, not {colour!r}')
    return colour if isinstance(colour, str) else int(colour)
