"""What a source gives for a figure to be encoded from, and for one panel of a figure.

A *source* is a kind of scene, such as an automaton, a model or a program.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from samebits.base.arrays import Bytes, Floats
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing.canvas import Bitmap, Canvas, Drawable, Item
from samebits.drawing.frames import Frame
from samebits.drawing.legends import Entry
from samebits.drawing.polygons import Point, Rectangle
from samebits.drawing.sizes import check_size
lazy from samebits.drawing.vector import pdf, svg


class PagePicture(NamedTuple):
    """An SVG document that a web page shows in place of a figure's PNG."""

    svg: str
    size: tuple[int, int]
    """The width and the height in CSS pixels."""


class FigureRenderer(ABC):
    """A whole figure."""

    size: tuple[int, int]
    """The width and the height in pixels."""
    data_hash: str | None = None
    """If the pixels differ between machines, the hash that is pinned in their place."""
    has_content = False
    """Whether `content` is pinned in place of the pixels."""
    inches: float | None = None
    """The width on paper, if the figure has one."""
    is_flat = False
    """Whether the figure may have so few colours that an indexed file is worth trying for."""

    @abstractmethod
    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The frames, of which a still has one."""

    def check_vector(self) -> None:
        """Refuse a figure that cannot be drawn as SVG or PDF."""

    def canvas(self) -> Canvas:
        """The still as shapes. By default that is its pixels."""
        return Canvas(self.size, None, [Bitmap(next(self.frames()).pixels)], self.inches)

    def svg(self) -> str:
        """The still as an SVG document."""
        return svg.write(self.canvas())

    def pdf(self) -> bytes:
        """The still as a PDF file."""
        return pdf.write(self.canvas())

    def values(self) -> dict[str, list[float]]:
        """The numbers that stand for the figure if its run has tolerances."""
        return {}

    def content(self) -> dict[str, str]:
        """With `has_content`, summaries of what all the frames show. Ask after taking any."""
        return {}

    def page_pictures(self) -> dict[str, PagePicture]:
        """Any layouts for web pages: "wide" and "narrow", and perhaps each with "-dark" too."""
        return {}


class PixelRenderer(FigureRenderer):
    """A still, from RGB bytes of shape (height, width, 3)."""

    def __init__(self, pixels: Bytes) -> None:
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
            given = f"{pixels.dtype} of shape {pixels.shape}"
            raise InputError(f"a picture is uint8 of shape (height, width, 3), not {given}")
        self.size = pixels.shape[1], pixels.shape[0]
        check_size(*self.size)
        self._pixels = np.full((*pixels.shape[:2], 4), 255, np.uint8)
        self._pixels[..., :3] = pixels

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The one frame."""
        yield Frame(self._pixels)


class PanelRenderer(Drawable, Protocol):
    """One stepping world in one rectangle of a figure.

    A *position* is a cell's coordinates, or a point in a model's units.
    """

    scale: float
    """The pixels for one unit of length."""
    length_unit: str
    """What a scale bar calls that unit, in the plural, or ""."""
    is_following: bool
    """Whether the view moves, so that a position may be in sight at one time and not another."""

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the world."""

    def count_cells(self) -> int:
        """How many cells a vector file would have to hold."""

    def locate(self, position: Sequence[float]) -> Point:
        """Where a position falls in the picture, in pixels."""

    def region(self, box: Rectangle | None, cells: Sequence[Sequence[float]]) -> list[Floats]:
        """The outlines in pixels of a box, and of some cells."""

    def inset(self) -> list[Item]:
        """An enlarged part with its box, if the figure has one. It goes over any marks."""

    def legend(self, names: Sequence[str]) -> list[Entry]:
        """What the colours stand for. `names` are those that the author gave the states."""
