"""What panels of rectangular cells share, whether those are a model's array or a slice."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from samebits.base.arrays import Bytes, Floats
from samebits.base.errors import InputError
from samebits.drawing import polygons
from samebits.drawing.canvas import Item
from samebits.drawing.polygons import Point, Rectangle
from samebits.drawing.sizes import check_size


class SizeKeys(Protocol):
    """The keys of a figure that choose its size."""

    @property
    def width(self) -> int | None:
        """The width in pixels."""

    @property
    def zoom(self) -> float | None:
        """The pixels for a unit of length."""


def fit(extent: Sequence[float], keys: SizeKeys, room: int, has_squares: bool) -> tuple[int, int]:
    """The size in pixels for a width and a height. Without a width or a zoom, it fits in `room`."""
    wide, high = extent
    scale = keys.zoom or room / max(wide, high)
    if has_squares and scale > 1 and not keys.zoom:
        scale = math.floor(scale)  # whole pixels keep squares sharp
    width = keys.width or max(round(wide * scale), 1)
    check_size(width, height := max(round(high * width / wide), 1))
    return width, height


def resample(cells: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """Scale the first two axes of an array to a width and a height, by nearest neighbour."""
    sizes = zip(size, cells.shape[1::-1], strict=True)
    x, y = ((2 * np.arange(new) + 1) * old // (2 * new) for new, old in sizes)
    return np.asarray(cells[y][:, x])


def as_pixels(shades: NDArray[Any], colours: Sequence[int]) -> Bytes:
    """RGBA pixels from a 2-D array of indices into some colours."""
    table = np.array([(*colour.to_bytes(3), 255) for colour in colours], np.uint8)
    return table.take(shades, axis=0)


class PlainCoordinates:
    """The methods of a `PanelRenderer` whose positions are [x, y] at one `scale`."""

    scale: float
    origin: Point = (0, 0)
    """The coordinates of the top left corner of the picture."""
    has_cells = True
    """Whether a position names a unit square, and so stands for the square's middle."""
    length_unit, is_following = "", False

    def _to_pixels(self, x: float, y: float) -> Point:
        return (x - self.origin[0]) * self.scale, (y - self.origin[1]) * self.scale

    def locate(self, position: Sequence[float]) -> Point:
        """Where a position falls in the picture."""
        x, y = _pair(position)
        return self._to_pixels(x + self.has_cells / 2, y + self.has_cells / 2)

    def region(self, box: Rectangle | None, cells: Sequence[Sequence[float]]) -> list[Floats]:
        """The outlines of a box, and of some unit squares."""
        boxes = [*([box] if box else []), *((*_pair(cell), 1, 1) for cell in cells)]
        return [
            polygons.rectangle(*self._to_pixels(x, y), wide * self.scale, high * self.scale)
            for x, y, wide, high in boxes
        ]

    def inset(self) -> list[Item]:
        """There is none."""
        return []

    def count_cells(self) -> int:
        """None count against a vector file's limit, as an array goes into it as pixels."""
        return 0


def _pair(position: Sequence[float]) -> Point:
    if len(position) != 2:
        raise InputError(f"a position in this picture is [x, y], not {list(position)}")
    return position[0], position[1]
