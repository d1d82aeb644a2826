"""Polygons for SVG and PDF alike, whose coordinates are whole hundredths of a pixel."""

from collections.abc import Iterator

from samebits.base.arrays import Ints
from samebits.drawing.canvas import Fill, Tiles
lazy from samebits.drawing.painting import SUBPIXELS, fill_corners

UNITS = 100
_POLYGONS_AT_ONCE = 1 << 12


def batches_of(shape: Fill | Tiles) -> Iterator[Ints]:
    """Yield the polygons in `UNITS`, in new arrays of shape (polygons, corners, 2)."""
    if isinstance(shape, Tiles):
        batches = shape.batches
    else:
        batches = [fill_corners(outline)[None] for outline in shape.outlines]
    for corners in batches:
        for first in range(0, len(corners), _POLYGONS_AT_ONCE):
            yield (corners[first : first + _POLYGONS_AT_ONCE] * UNITS + SUBPIXELS // 2) // SUBPIXELS
