"""What a picture is made of. `painting.py` turns these items into pixels, and `vector/` into files.

Lengths are in pixels, with y running down, and colours are 0xRRGGBB.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from samebits.base.arrays import Bytes, Floats, Ints
from samebits.drawing.palettes import Palette
from samebits.drawing.text.lettering import Lettering

OPAQUE = 16


class Fill(NamedTuple):
    """Clockwise polygons of one colour, with an opacity in sixteenths."""

    outlines: Sequence[Floats]
    colour: int
    opacity: int = OPAQUE


class Label(NamedTuple):
    """A text. `x` is the middle or the start of each of its lines."""

    text: str
    x: int
    top: int
    lettering: Lettering
    colour: int
    anchor: Literal["middle", "start"] = "middle"

    def lines(self) -> Iterator[tuple[str, int]]:
        """Yield each line that is not empty, with the y of its baseline."""
        for i, line in enumerate(self.lettering.lines(self.text)):
            if line:
                yield line, self.top + i * self.lettering.line_spacing + self.lettering.baseline


class Tiles(NamedTuple):
    """Many polygons of one colour, for a vector file.

    Each batch has shape (polygons, corners, 2), in the rasteriser's fixed point.
    """

    batches: list[Ints]
    colour: int


class Bitmap(NamedTuple):
    """RGBA pixels that cover the whole picture, for a vector file."""

    pixels: Bytes


class Drawable(Protocol):
    """A rectangular picture that can give both its pixels and its shapes."""

    size: tuple[int, int]
    palette: Palette

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""

    def shapes(self) -> Iterable[Shape]:
        """The same picture as shapes, over the palette's background."""


class Placed(NamedTuple):
    """A picture inside another, which is cut off at its edges."""

    picture: Drawable
    corner: tuple[int, int] = (0, 0)


type Item = Fill | Label | Placed
type Shape = Item | Tiles | Bitmap


class Canvas(NamedTuple):
    """A whole figure, for a vector file."""

    size: tuple[int, int]
    background: int | None
    """None leaves it transparent."""
    shapes: Sequence[Shape]
    inches: float | None = None
    """The width on paper. By default a pixel is 1/96 inch, as in CSS."""
