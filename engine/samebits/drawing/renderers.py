"""What a source gives for a figure to be encoded from, and for one panel of a figure.

A *source* is a kind of scene, such as an automaton, a model or a program.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from samebits.base.arrays import Bytes
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing.frames import Frame
from samebits.drawing.palettes import Palette
from samebits.drawing.sizes import check_size


class FigureRenderer(ABC):
    """A whole figure."""

    size: tuple[int, int]
    """The width and the height in pixels."""
    data_hash: str | None = None
    """If the pixels differ between machines, the hash that is pinned in their place."""
    is_flat = False
    """Whether the figure may have so few colours that an indexed file is worth trying for."""

    @abstractmethod
    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The frames, of which a still has one."""

    def check_svg(self) -> None:
        """Refuse a figure that cannot be drawn as SVG."""
        raise InputError("this picture is an array of pixels, so it has no SVG")

    def svg(self) -> str:
        """The figure as an SVG document."""
        raise NotImplementedError

    def values(self) -> dict[str, list[float]]:
        """The numbers that stand for the figure if its run has tolerances."""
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


class PanelRenderer(Protocol):
    """One stepping world in one rectangle of a figure."""

    size: tuple[int, int]
    palette: Palette

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the world."""

    def draw(self) -> Bytes:
        """The present state as RGBA pixels, of shape (height, width, 4)."""

    def count_shapes(self) -> int:
        """Count the cells in the panel's SVG. Raises InputError if the panel can have no SVG."""

    def svg_elements(self) -> Iterator[str]:
        """The present state as SVG elements, in the units of `svg_shapes`."""
