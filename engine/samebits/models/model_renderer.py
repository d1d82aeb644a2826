"""Rendering what a model's `picture()` returns: a Drawing, or an array."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from samebits.base.arrays import Bytes, Floats
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing import arrays, legends, painting, polygons
from samebits.drawing.canvas import OPAQUE, Bitmap, Fill, Item, Label, Shape
from samebits.drawing.legends import ColourBar, Entry, Swatch
from samebits.drawing.palettes import MAP_SIZE, continuous_colours, parse_colour, resolve_palette
from samebits.models.drawing import Colour, Drawing, Point, Text
from samebits.models.keys import ModelFigure
from samebits.models.model_run import ModelRun
from samebits.scenes.figures.world_renderer import lettering_of

_LARGE_TEXT_WIDTH = 600
"""In a picture of fewer pixels than this across, text with no given size is drawn smaller."""
_SMALL_TEXT = {"pixel": 9, "sans": 14}


class ModelRenderer(arrays.PlainCoordinates):
    """Draws a model as it steps. Without a width or a zoom, the picture fits in `room` pixels."""

    def __init__(self, world: ModelRun, figure: ModelFigure, room: int) -> None:
        self.world, self.palette, self._figure = world, resolve_palette(figure), figure
        self._latest: tuple[int, Any] = -1, None
        self.has_cells = not isinstance(self._picture(), Drawing)
        self._extent = _extent(self._picture())
        self.size = arrays.fit(self._extent, figure, room, self.has_cells)
        self.scale, self._lettering = self.size[0] / self._extent[0], lettering_of(figure)
        if self.size[0] < _LARGE_TEXT_WIDTH and not (figure.text_size or figure.print):
            self._lettering = self._lettering._replace(size=_SMALL_TEXT[figure.font])

    def _picture(self) -> Any:
        """Return the model's picture, which is asked for only once in each generation."""
        if self._latest[0] != self.world.generation:
            with self.world.instance() as instance:
                picture = _check_picture(instance.picture(), bool(self._figure.range))
                self._latest = instance.generation, picture
        return self._latest[1]

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the model."""
        self.world.step(generations, progress)

    def _colour(self, colour: Colour) -> int:
        """Return a Drawing's colour as 0xRRGGBB. Indices past the palette's end wrap around."""
        if isinstance(colour, str):
            return parse_colour(colour)
        inks = self.palette.inks
        return inks[(colour - 1) % len(inks)] if colour else self.palette.empty

    def _items(self) -> Iterator[Item]:
        """Yield a rectangle in state 0's colour, then a Drawing's shapes and text, in pixels."""
        yield Fill([polygons.rectangle(0, 0, *self.size)], self.palette.empty)
        for item in self._picture().items:
            if isinstance(item, Text):
                yield self._label(item)
            else:
                outline = _join_clockwise(item.outlines) * self.scale
                yield Fill([outline], self._colour(item.colour), round(item.opacity * OPAQUE))

    def _label(self, text: Text) -> Label:
        at = (np.array(text.at) * self.scale).clip(
            -painting.MAX_COORDINATE, painting.MAX_COORDINATE
        )
        x, y = np.rint(at).astype(int).tolist()
        ink = self.palette.text if text.colour is None else self._colour(text.colour)
        return Label(text.text, x, y - self._lettering.middle(text.text), self._lettering, ink)

    def draw(self) -> Bytes:
        """Return the picture as RGBA bytes of shape (height, width, 4)."""
        picture = self._picture()
        if (_extent(picture), not isinstance(picture, Drawing)) != (self._extent, self.has_cells):
            raise InputError(
                f"the model's picture changes its size or type in step {self._latest[0]}"
            )
        if not self.has_cells:
            return painting.paint(painting.blank(self.size, 0), self._items(), self._figure.smooth)
        values = arrays.resample(picture, self.size)
        if picture.ndim == 3:
            return np.dstack([values, np.full(values.shape[:2], 255, np.uint8)])
        if self._figure.range:
            colours = [*continuous_colours(self._figure, MAP_SIZE), self.palette.background]
            return arrays.as_pixels(_shades_in_range(values, *self._figure.range), colours)
        shades = np.where(values, (values - 1) % len(self.palette.inks) + 1, 0)
        return arrays.as_pixels(shades, [self.palette.empty, *self.palette.inks])

    def shapes(self) -> Sequence[Shape]:
        """Return a Drawing's shapes and text, or else the pixels."""
        return [Bitmap(self.draw())] if self.has_cells else list(self._items())

    def legend(self, names: Sequence[str]) -> list[Entry]:
        """Return a colour bar if the figure has a range, and else the colours that have names."""
        if self._figure.range:
            if len(names) > 1:
                raise InputError(f"a colour bar has one name, not {len(names)}")
            colours = tuple(continuous_colours(self._figure, MAP_SIZE))
            return [ColourBar(colours, legends.round_ticks(*self._figure.range), *names)]
        if not names:
            advice = 'list them from colour 0 on, as in ["", "food", "ant"]'
            raise InputError(f"only you know the names of a model's colours: {advice}")
        return [Swatch(self._colour(i), name) for i, name in enumerate(names) if name]


def _shades_in_range(values: Any, low: float, high: float) -> Any:
    """Number the values from 0 to MAP_SIZE - 1, with those past an end at that end. NaN is next."""
    shades = np.floor((values.clip(low, high) - low) / (high - low) * MAP_SIZE)
    return np.nan_to_num(shades.clip(max=MAP_SIZE - 1), nan=MAP_SIZE).astype(np.int64)


def _check_picture(picture: Any, has_range: bool) -> Any:
    """Return a Drawing, or a copy of an array in the type that it is drawn from."""
    is_array = isinstance(picture, np.ndarray) and picture.size > 0
    if is_array and picture.ndim == 2 and picture.dtype.kind in "biuf":
        if has_range:
            return np.ma.filled(picture.astype(np.float64), np.nan)
        if picture.dtype.kind == "f" or picture.min() < 0:
            given = picture.dtype if picture.dtype.kind == "f" else "negative numbers"
            advice = "set `range` in [figure], as in range = [-1, 1], or give whole numbers from 0"
            raise InputError(f"the model's picture() gave {given}: {advice}")
        return picture.astype(np.int64)
    is_rgb = is_array and picture.shape[2:] == (3,) and picture.dtype == np.uint8
    if not (is_rgb or isinstance(picture, Drawing)):
        raise InputError(
            "the model's picture() must give a Drawing, a 2-D array of numbers, "
            "RGB bytes of shape (height, width, 3), or a matplotlib figure"
        )
    if has_range:
        raise InputError("figure.range is for a picture() that gives a 2-D array of numbers")
    return picture.copy() if is_rgb else picture


def _extent(picture: Any) -> tuple[float, float]:
    return (picture.width, picture.height) if isinstance(picture, Drawing) else picture.shape[1::-1]


def _join_clockwise(outlines: list[list[Point]]) -> Floats:
    """Join polygons, each turned clockwise, so that their overlaps are painted only once."""
    turned = []
    for outline in outlines:
        pairs = zip(outline, outline[1:] + outline[:1], strict=True)
        is_clockwise = math.fsum(x * v - u * y for (x, y), (u, v) in pairs) >= 0
        turned.append(outline if is_clockwise else [outline[0], *outline[:0:-1]])
    return polygons.join(turned)
