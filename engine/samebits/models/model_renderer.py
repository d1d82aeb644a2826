"""Rendering what a model's `picture()` returns: a Drawing, or an array of pixels."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from samebits.base.arrays import Bytes, Floats
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing import font, svg_shapes
from samebits.drawing.marks import OPAQUE, Label, Mark, overlay
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.sizes import check_size
from samebits.models.drawing import Colour, Drawing, Point, Text
from samebits.models.model_run import ModelRun
from samebits.scenes.figure_keys import Figure

_LIMIT = 1e6
"""The largest pixel coordinate. The rasteriser's integers would overflow not far beyond."""
_LARGE_TEXT_WIDTH = 600
"""From this width in pixels on, text is drawn at twice the size."""


class ModelRenderer:
    """Draws a model as it steps. Without a width or a zoom, the picture fits in `room` pixels."""

    def __init__(self, world: ModelRun, figure: Figure, room: int) -> None:
        self.world, self.palette, self._smooth = world, resolve_palette(figure), figure.smooth
        self._latest: tuple[int, Any] = -1, None
        self.has_shapes = isinstance(self._picture(), Drawing)
        self._extent = wide, high = _extent(self._picture())
        scale = figure.zoom or room / max(wide, high)
        if not self.has_shapes and scale > 1 and not figure.zoom:
            scale = math.floor(scale)  # whole pixels keep squares sharp
        width = figure.width or max(round(wide * scale), 1)
        self.size, self._scale = (width, max(round(high * width / wide), 1)), width / wide
        check_size(*self.size)

    def _picture(self) -> Any:
        """Return the model's picture, which is asked for only once in each generation."""
        if self._latest[0] != self.world.generation:
            with self.world.instance() as instance:
                self._latest = instance.generation, _check_picture(instance.picture())
        return self._latest[1]

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the model."""
        self.world.step(generations, progress)

    def _colour(self, colour: Colour) -> int:
        """Return a Drawing's colour as 0xRRGGBB. Indices past the palette's end wrap around."""
        if isinstance(colour, str):
            return int(colour[1:], 16)
        inks = self.palette.inks
        return inks[(colour - 1) % len(inks)] if colour else self.palette.empty

    def items(self) -> Iterator[Mark | Label]:
        """Yield a rectangle in state 0's colour, then a Drawing's shapes and text, in pixels."""
        width, height = self.size
        ground = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float64)
        yield Mark([ground], self.palette.empty)
        text_scale = 2 if width >= _LARGE_TEXT_WIDTH else 1
        for item in self._picture().items:
            if not isinstance(item, Text):
                outline = (_join_outlines(item.outlines) * self._scale).clip(-_LIMIT, _LIMIT)
                yield Mark([outline], self._colour(item.colour), round(item.opacity * OPAQUE))
            elif item.text:
                x, y = (round(min(max(n * self._scale, -_LIMIT), _LIMIT)) for n in item.at)
                ink = self.palette.text if item.colour is None else self._colour(item.colour)
                yield Label(item.text, x, y - font.BASELINE * text_scale // 2, text_scale, ink)

    def draw(self) -> Bytes:
        """Return the picture as RGBA bytes of shape (height, width, 4).

        Marks in a row are rasterised together, and keep their order among the labels.
        """
        picture = self._picture()
        if (_extent(picture), isinstance(picture, Drawing)) != (self._extent, self.has_shapes):
            raise InputError(
                f"the model's picture changes its size or type in step {self._latest[0]}"
            )
        pixels = np.full((self.size[1], self.size[0], 4), 255, np.uint8)
        if not self.has_shapes:
            pixels[..., :3] = self._resample(picture)
            return pixels
        for _, group in groupby(self.items(), type):
            items = list(group)
            overlay(pixels, [item for item in items if isinstance(item, Mark)], self._smooth)
            for label in (item for item in items if isinstance(item, Label)):
                font.draw_text(pixels, *label)
        return pixels

    def count_shapes(self) -> int:
        """Return 0, as only cells count for an SVG's limit. Refuse an array, which has no SVG."""
        if self.has_shapes:
            return 0
        raise InputError("this model's picture is an array of pixels, and an SVG needs a Drawing")

    def svg_elements(self) -> Iterator[str]:
        """Return a Drawing's shapes and text as SVG elements."""
        return svg_shapes.elements(self.items())

    def _resample(self, picture: Any) -> Any:
        """Scale an array to the picture's size by nearest neighbour, and return it as RGB."""
        sizes = zip(self.size, picture.shape[1::-1], strict=True)
        x, y = ((2 * np.arange(new) + 1) * old // (2 * new) for new, old in sizes)
        if picture.ndim == 2:
            numbers = range(len(self.palette.inks) + 1)
            colours = np.array([tuple(self._colour(n).to_bytes(3)) for n in numbers], np.uint8)
            picture = colours[np.where(picture, (picture - 1) % numbers[-1] + 1, 0)]
        return picture[y][:, x]


def _check_picture(picture: Any) -> Any:
    if isinstance(picture, Drawing):
        return picture
    if isinstance(picture, np.ndarray) and picture.size:
        if picture.shape[2:] == (3,) and picture.dtype == np.uint8:
            return picture.copy()
        if picture.ndim == 2 and picture.dtype.kind in "biu" and picture.min() >= 0:
            return picture.astype(np.int64)
    raise InputError(
        "the model's picture() must give a Drawing, a 2-D array of numbers in the palette, "
        "or RGB bytes of shape (height, width, 3)"
    )


def _extent(picture: Any) -> tuple[float, float]:
    return (picture.width, picture.height) if isinstance(picture, Drawing) else picture.shape[1::-1]


def _join_outlines(outlines: list[list[Point]]) -> Floats:
    """Join polygons into one clockwise outline, so that their overlaps are painted only once.

    The outline returns through each polygon's first point, so that the joining lines cancel.
    """
    points: list[Point] = []
    for outline in outlines:
        pairs = zip(outline, outline[1:] + outline[:1], strict=True)
        clockwise = math.fsum(x * v - u * y for (x, y), (u, v) in pairs) >= 0
        points += [outline[0], *(outline[1:] if clockwise else outline[:0:-1]), outline[0]]
    return np.array(points + [outline[0] for outline in outlines[::-1]])
