"""Polygons and text that are painted over a picture, and the scan conversion of polygons."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes, Floats, Ints, Ints32
from samebits.drawing import raster_kernels as raster

SUBPIXELS = 1 << raster.FINE_BITS
"""The rasteriser's fixed-point units in one pixel."""
OPAQUE = 16
_RUNS_AT_ONCE = 1 << 18


class Mark(NamedTuple):
    """Polygons in pixels, of one colour (0xRRGGBB), with an opacity in sixteenths."""

    outlines: list[Floats]
    colour: int
    opacity: int = OPAQUE


class Label(NamedTuple):
    """A line of text. `middle` and `top` are in pixels, and `scale` is the size of a font's dot."""

    text: str
    middle: int
    top: int
    scale: int
    colour: int


def to_subpixels(pixels: Floats) -> Ints:
    """Coordinates in pixels, rounded to the rasteriser's fixed point."""
    return np.rint(pixels * SUBPIXELS).astype(np.int64)


def scan(shapes: raster.Shapes, width: int, height: int, smooth: bool) -> Iterator[Ints32]:
    """The runs of pixels that some polygons cover, in batches of shape (runs, 3).

    The room for runs doubles whenever not even one polygon fitted.
    """
    scratch = np.zeros((np.diff(shapes.starts).max(), 2), np.int64), np.zeros(width + 2, np.int64)
    canvas = raster.Canvas(width, height, 2 if smooth else 0, *scratch)
    cell, room = 0, min(_RUNS_AT_ONCE, width * height)
    while cell < len(shapes.rows) * (len(shapes.starts) - 1) * shapes.columns:
        runs = np.empty((room, 3), np.int32)
        reached, count = raster.scan(shapes, canvas, cell, runs)
        yield runs[:count]
        cell, room = reached, room * (2 if reached == cell else 1)


def overlay(pixels: Bytes, marks: Sequence[Mark], smooth: bool) -> None:
    """Paint marks over RGBA pixels, in order."""
    if outlines := [outline for mark in marks for outline in mark.outlines]:
        paints = np.array([(mark.colour, mark.opacity) for mark in marks for _ in mark.outlines])
        corners = to_subpixels(np.concatenate(outlines))
        starts = np.cumsum([0, *map(len, outlines)])
        shapes = raster.Shapes(corners, starts, np.zeros((1, 2), np.int64), step=0, columns=1)
        for runs in scan(shapes, pixels.shape[1], pixels.shape[0], smooth):
            raster.alpha_blend(runs, paints, pixels.reshape(-1, 4))
