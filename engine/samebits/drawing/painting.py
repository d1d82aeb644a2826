"""Painting polygons, text and other pictures over pixels, and the scan conversion of polygons."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from samebits.base.arrays import Bytes, Floats, Ints, Ints32
from samebits.drawing import raster_kernels as raster
from samebits.drawing.canvas import Fill, Item, Label, Placed
from samebits.drawing.text import pixel_font, sans_font

SUBPIXELS = 1 << raster.FINE_BITS
"""The rasteriser's fixed-point units in one pixel."""
MAX_COORDINATE = 1e6
"""The largest pixel coordinate. The rasteriser's integers would overflow not far beyond."""
_RUNS_AT_ONCE = 1 << 18


def to_subpixels(pixels: Floats) -> Ints:
    """Coordinates in pixels, rounded to the rasteriser's fixed point."""
    return np.rint(pixels * SUBPIXELS).astype(np.int64)


def fill_corners(pixels: Floats) -> Ints:
    """The same for the corners of a `Fill`, which may lie any distance outside the picture."""
    return to_subpixels(pixels.clip(-MAX_COORDINATE, MAX_COORDINATE))


def scan(shapes: raster.Shapes, width: int, height: int, smooth: bool) -> Iterator[Ints32]:
    """The runs of pixels that some polygons cover, in batches of shape (runs, 3).

    The room for runs doubles whenever not even one polygon fitted.
    """
    scratch = np.zeros((np.diff(shapes.starts).max(), 2), np.int64), np.zeros(width + 2, np.int64)
    target = raster.Target(width, height, 2 if smooth else 0, *scratch)
    cell, room = 0, min(_RUNS_AT_ONCE, width * height)
    while cell < len(shapes.rows) * (len(shapes.starts) - 1) * shapes.columns:
        runs = np.empty((room, 3), np.int32)
        reached, count = raster.scan(shapes, target, cell, runs)
        yield runs[:count]
        cell, room = reached, room * (2 if reached == cell else 1)


def blank(size: tuple[int, int], colour: int) -> Bytes:
    """RGBA pixels of one colour, of shape (height, width, 4)."""
    packed = np.frombuffer(colour.to_bytes(3) + b"\xff", np.uint32)
    return np.full((size[1], size[0], 1), packed).view(np.uint8)


def paint(pixels: Bytes, items: Iterable[Item], smooth: bool) -> Bytes:
    """Paint items over RGBA pixels in order, and return the pixels.

    Polygons that follow each other are rasterised together. The sans font is always smoothed.
    """
    waiting: list[Fill] = []
    for item in items:
        if isinstance(item, Fill):
            waiting.append(item)
            continue
        _fill(pixels, waiting, smooth)
        waiting.clear()
        if isinstance(item, Placed):
            _copy(pixels, item)
        elif item.lettering.font == "sans":
            _fill(pixels, [_glyphs(item)], smooth=True)
        else:
            _draw_dots(pixels, item)
    _fill(pixels, waiting, smooth)
    return pixels


def _copy(pixels: Bytes, placed: Placed) -> None:
    (left, top), (width, height) = placed.corner, placed.picture.size
    pixels[top : top + height, left : left + width] = placed.picture.draw()


def _draw_dots(pixels: Bytes, label: Label) -> None:
    lettering, is_centred = label.lettering, label.anchor == "middle"
    for line, baseline in label.lines():
        left = label.x - is_centred * (lettering.width(line) - lettering.dot) // 2
        top = baseline - lettering.baseline
        pixel_font.draw_text(pixels, line, left, top, lettering.dot, label.colour)


@lru_cache(maxsize=1024)
def _glyphs(label: Label) -> Fill:
    """The outlines of a text in the sans font."""
    size, outlines = label.lettering.size, []
    for line, baseline in label.lines():
        *offsets, width = accumulate(map(sans_font.advance, line), initial=0.0)
        left = label.x - (width * size / 2 if label.anchor == "middle" else 0)
        for character, offset in zip(line, offsets, strict=True):
            if (outline := sans_font.outline(character)) is not None:
                outlines.append(outline * size + (left + offset * size, baseline))
    return Fill(outlines, label.colour)


def _fill(pixels: Bytes, fills: Sequence[Fill], smooth: bool) -> None:
    if outlines := [outline for fill in fills for outline in fill.outlines]:
        paints = np.array([(fill.colour, fill.opacity) for fill in fills for _ in fill.outlines])
        corners = fill_corners(np.concatenate(outlines))
        starts = np.cumsum([0, *map(len, outlines)])
        shapes = raster.Shapes(corners, starts, np.zeros((1, 2), np.int64), step=0, columns=1)
        for runs in scan(shapes, pixels.shape[1], pixels.shape[0], smooth):
            raster.alpha_blend(runs, paints, pixels.reshape(-1, 4))
