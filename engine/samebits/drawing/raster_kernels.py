"""A supersampling scanline rasteriser in integers: polygons to runs of pixels, and runs to a frame.

A pixel has n by n samples, each in the middle of its square. A sample belongs to a polygon if it
lies inside, or on a left or top side (the top-left rule). So tiles that share a side share no
sample and miss none.

A run is a stretch of pixels in one row that a cell covers equally. `runs` has shape (count, 3):

    _CELL    the cell's number
    _PIXEL   the first pixel, as row * width + column
    _PACKED  | length in pixels (24 bits) | weight from 0 to FULL_WEIGHT (8 bits) |

Runs are found once for a view. For each frame, `accumulate` writes their colours into a difference
array, whose prefix sums `resolve` takes. A colour is then a tint, whose channels add at once:

    | unused | blue | green | red |     16 bits each, red lowest
"""

from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes, Cells, Ints, Ints32, UInts32, UInts64
from samebits.base.jit import inline, kernel

_WEIGHT_BITS = 4
FULL_WEIGHT = 1 << _WEIGHT_BITS
"""The weight of a pixel that one tile covers entirely."""
FINE_BITS = 32
"""Shapes come in units of 2^-32 pixels, so that no error builds up along a row of tiles."""
_CORNER_BITS = 10
"""Corners are then rounded to 2^-10 pixels."""
_CELL, _PIXEL, _PACKED = range(3)
_LENGTH_SHIFT, _WEIGHT_MASK = 8, 0xFF


class Shapes(NamedTuple):
    """The tiles of a unit cell, and where its copies go, in units of 2^-FINE_BITS pixels.

    Cells are numbered by row, then by tile, then by column.
    """

    corners: Ints
    """Shape (corners, 2), tile after tile, each clockwise."""
    starts: Ints
    """Where each tile begins in `corners`, and then where the last one ends."""
    rows: Ints
    """The origin of each row's first unit cell: shape (rows, 2)."""
    step: int
    """The horizontal distance between the unit cells of a row."""
    columns: int


class Target(NamedTuple):
    """The picture's size in pixels, its sampling, and scratch arrays for `scan`."""

    width: int
    height: int
    sample_bits: int
    """2 for 4 by 4 samples in a pixel, and 0 for one."""
    outline: Ints
    """The corners of the current polygon: shape (most corners, 2)."""
    changes: Ints
    """The change in coverage at each pixel of a row: shape (width + 2,), zero between rows."""


@inline
def _to_sample(position: int, target: Target) -> int:
    """Return the index of the first sample at or after a coordinate."""
    shift = _CORNER_BITS - target.sample_bits
    return (position + (1 << (shift - 1)) - 1) >> shift


@inline
def _add_crossings(target: Target, sides: int, row: int) -> tuple[int, int]:
    """Add the polygon's crossings of a pixel row to `target.changes`. Return the range changed."""
    sample_bits = target.sample_bits
    shift, n = _CORNER_BITS - sample_bits, 1 << sample_bits
    first, stop = target.width, 0
    x1, y1 = target.outline[sides - 1, 0], target.outline[sides - 1, 1]
    for k in range(sides):
        x0, y0, x1, y1 = x1, y1, target.outline[k, 0], target.outline[k, 1]
        sign = 1 if y1 < y0 else -1
        top, bottom = _to_sample(min(y0, y1), target), _to_sample(max(y0, y1), target)
        for line in range(max(top, row << sample_bits), min(bottom, (row + 1) << sample_bits)):
            down = (line << shift) + (1 << (shift - 1)) - y0
            x = x0 if x0 == x1 else x0 - (-down * (x1 - x0)) // (y1 - y0)
            column = min(max(_to_sample(x, target), 0), target.width << sample_bits)
            pixel, part = column >> sample_bits, column & (n - 1)
            target.changes[np.uint64(pixel)] += sign * (n - part)
            target.changes[np.uint64(pixel + 1)] += sign * part
            first, stop = min(first, pixel), max(stop, pixel + 2)
    return first, stop


@inline
def _scan_polygon(target: Target, sides: int, cell: int, runs: Ints32, count: int) -> int:
    """Append a polygon's runs, and return the new count, or -1 if they might not fit."""
    left = right = target.outline[0, 0]
    top = bottom = target.outline[0, 1]
    for k in range(1, sides):
        x, y = target.outline[k, 0], target.outline[k, 1]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    top, bottom, bits = _to_sample(top, target), _to_sample(bottom, target), target.sample_bits
    if top == bottom or _to_sample(left, target) == _to_sample(right, target):
        return count
    for row in range(max(top >> bits, 0), min(((bottom - 1) >> bits) + 1, target.height)):
        if count + target.width > len(runs):
            return -1
        first, stop = _add_crossings(target, sides, row)
        coverage = start = 0
        for pixel in range(first, stop):
            change = target.changes[np.uint64(pixel)]
            if change:
                if coverage > 0:
                    run = runs[np.uint64(count)]
                    run[_CELL], run[_PIXEL] = cell, row * target.width + start
                    weight = min(coverage << (_WEIGHT_BITS - 2 * bits), FULL_WEIGHT)
                    run[_PACKED] = (pixel - start) << _LENGTH_SHIFT | weight
                    count += 1
                target.changes[np.uint64(pixel)], coverage, start = 0, coverage + change, pixel
    return count


@kernel
def scan(shapes: Shapes, target: Target, cell: int, runs: Ints32) -> tuple[int, int]:
    """Fill `runs` with the runs of the cells from `cell` on, as far as there is room.

    Returns the first cell that did not fit, and the number of runs written.
    """
    tiles, count = len(shapes.starts) - 1, 0
    half, shift = 1 << (FINE_BITS - _CORNER_BITS - 1), FINE_BITS - _CORNER_BITS
    for line in range(cell // shapes.columns, len(shapes.rows) * tiles):
        origin, tile = shapes.rows[line // tiles], line % tiles
        corners = shapes.corners[shapes.starts[tile] : shapes.starts[tile + 1]]
        for column in range(cell - line * shapes.columns, shapes.columns):
            for k in range(len(corners)):
                x = origin[0] + column * shapes.step + corners[k, 0]
                target.outline[k, 0] = (x + half) >> shift
                target.outline[k, 1] = (origin[1] + corners[k, 1] + half) >> shift
            new_count = _scan_polygon(target, len(corners), cell, runs, count)
            if new_count < 0:
                return cell, count
            cell, count = cell + 1, new_count
    return cell, count


@kernel
def number_cells(runs: Ints32, cells: Ints) -> int:
    """List in `cells` the cells that have runs, and return how many there are.

    Each run's cell is replaced by its index in that list.
    """
    count = 0
    for i in range(len(runs)):
        if count == 0 or runs[i, _CELL] != cells[count - 1]:
            cells[count] = runs[i, _CELL]
            count += 1
        runs[i, _CELL] = count - 1
    return count


@kernel
def accumulate(runs: Ints32, tints: UInts64, changes: UInts64) -> None:
    """Add each run's weighted tint to the difference array `changes`, of shape (pixels + 1,)."""
    for i in range(len(runs)):
        tint = tints[np.uint32(runs[i, _CELL])] * np.uint64(runs[i, _PACKED] & _WEIGHT_MASK)
        changes[np.uint32(runs[i, _PIXEL])] += tint
        changes[np.uint32(runs[i, _PIXEL] + (runs[i, _PACKED] >> _LENGTH_SHIFT))] -= tint


@kernel
def resolve(changes: UInts64, total: np.uint64, pixels: UInts32) -> None:
    """Write the prefix sums of `changes`, starting from `total`, as RGBA, and zero `changes`."""
    for i in range(pixels.size):
        total, changes[i] = total + changes[i], 0
        mean = np.int64(total) >> _WEIGHT_BITS
        pixels[i] = mean & 0xFF | mean >> 8 & 0xFF00 | mean >> 16 & 0xFF0000 | 0xFF000000


@kernel
def alpha_blend(runs: Ints32, paints: Ints, pixels: Bytes) -> None:
    """Alpha-blend runs over RGBA pixels of shape (count, 4).

    `paints` has a row for each cell: a colour 0xRRGGBB and an opacity from 0 to 16. Weight times
    opacity is then an alpha from 0 to 256.
    """
    for i in range(len(runs)):
        colour, opacity = paints[runs[i, _CELL], 0], paints[runs[i, _CELL], 1]
        first, alpha = runs[i, _PIXEL], (runs[i, _PACKED] & _WEIGHT_MASK) * opacity
        for pixel in range(first, first + (runs[i, _PACKED] >> _LENGTH_SHIFT)):
            for channel in range(3):
                old, new = pixels[pixel, channel], colour >> (16 - 8 * channel) & 0xFF
                pixels[pixel, channel] = (old * (256 - alpha) + new * alpha + 128) >> 8


@kernel
def update_last_alive(cells: Cells, generation: int, seen: Ints) -> None:
    """Set `seen` to `generation` wherever a cell is alive.

    This loop has no branch. A numpy mask takes twenty times as long on a random soup.
    """
    for i in range(seen.size):
        seen[i] = generation if cells[i] else seen[i]
