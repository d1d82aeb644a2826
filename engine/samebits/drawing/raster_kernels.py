"""The rasteriser: polygons to runs of pixels with coverage, and runs to a frame.

A pixel has n by n samples, each in the middle of its square. A sample belongs to a polygon if it
lies inside, or on a left or top side. So tiles that share a side share no sample and miss none.
"""

from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes, Cells, Ints, Ints32, Words, Words32
from samebits.base.jit import inline, kernel

FULL = 16
"""The weight of a pixel that one tile covers."""
FINE_BITS = 32
"""Shapes come in units of 2^-32 pixels, so that no error builds up along a row of tiles."""
_BITS = 10
"""Corners are then rounded to 2^-10 pixels."""


class Shapes(NamedTuple):
    """The tiles of a unit cell, and where its copies go."""

    corners: Ints
    """Shape (corners, 2), tile after tile, each clockwise."""
    starts: Ints
    rows: Ints
    """The origin of each row's first unit cell: shape (rows, 2)."""
    step: int
    columns: int


class Canvas(NamedTuple):
    width: int
    height: int
    sample_bits: int
    """2 for 4 by 4 samples in a pixel, and 0 for one."""
    outline: Ints
    """Scratch for one polygon's corners."""
    changes: Ints
    """Scratch, all zero between rows: how coverage changes from each pixel to the next."""


@inline
def _sample(position: int, canvas: Canvas) -> int:
    """The first sample at or after a position."""
    bits = _BITS - canvas.sample_bits
    return (position + (1 << bits - 1) - 1) >> bits


@inline
def _cross(canvas: Canvas, sides: int, row: int) -> tuple[int, int]:
    """Note where the polygon's sides cross a row of pixels. Gives the pixels concerned."""
    fine = canvas.sample_bits
    bits, n = _BITS - fine, 1 << fine
    first, last = canvas.width, 0
    x1, y1 = canvas.outline[sides - 1, 0], canvas.outline[sides - 1, 1]
    for k in range(sides):
        x0, y0, x1, y1 = x1, y1, canvas.outline[k, 0], canvas.outline[k, 1]
        sign = 1 if y1 < y0 else -1
        top, bottom = _sample(min(y0, y1), canvas), _sample(max(y0, y1), canvas)
        for line in range(max(top, row << fine), min(bottom, row + 1 << fine)):
            down = (line << bits) + (1 << bits - 1) - y0
            x = x0 if x0 == x1 else x0 - (-down * (x1 - x0)) // (y1 - y0)
            column = min(max(_sample(x, canvas), 0), canvas.width << fine)
            pixel, part = column >> fine, column & n - 1
            canvas.changes[np.uint64(pixel)] += sign * (n - part)
            canvas.changes[np.uint64(pixel + 1)] += sign * part
            first, last = min(first, pixel), max(last, pixel + 2)
    return first, last


@inline
def _scan(canvas: Canvas, sides: int, cell: int, runs: Ints32, count: int) -> int:
    """Add a polygon's runs. Gives their new count, or -1 if they might not fit."""
    left = right = canvas.outline[0, 0]
    top = bottom = canvas.outline[0, 1]
    for k in range(1, sides):
        x, y = canvas.outline[k, 0], canvas.outline[k, 1]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    top, bottom, fine = _sample(top, canvas), _sample(bottom, canvas), canvas.sample_bits
    if top == bottom or _sample(left, canvas) == _sample(right, canvas):
        return count
    for row in range(max(top >> fine, 0), min((bottom - 1 >> fine) + 1, canvas.height)):
        if count + canvas.width > len(runs):
            return -1
        first, last = _cross(canvas, sides, row)
        cover = began = 0
        for pixel in range(first, last):
            change = canvas.changes[np.uint64(pixel)]
            if change:
                if cover > 0:
                    run = runs[np.uint64(count)]
                    run[0], run[1] = cell, row * canvas.width + began
                    run[2] = (pixel - began) << 8 | min(cover << 4 - 2 * fine, FULL)
                    count += 1
                canvas.changes[np.uint64(pixel)], cover, began = 0, cover + change, pixel
    return count


@kernel
def scan(shapes: Shapes, canvas: Canvas, cell: int, runs: Ints32) -> tuple[int, int]:
    """Fill `runs` from `cell` on, with rows of (cell, first pixel, length * 256 + weight).

    Gives the first cell that did not fit, and the count of runs.
    """
    tiles, count = len(shapes.starts) - 1, 0
    half, shift = 1 << FINE_BITS - _BITS - 1, FINE_BITS - _BITS
    for line in range(cell // shapes.columns, len(shapes.rows) * tiles):
        origin, tile = shapes.rows[line // tiles], line % tiles
        corners = shapes.corners[shapes.starts[tile] : shapes.starts[tile + 1]]
        for column in range(cell - line * shapes.columns, shapes.columns):
            for k in range(len(corners)):
                x = origin[0] + column * shapes.step + corners[k, 0]
                canvas.outline[k, 0] = x + half >> shift
                canvas.outline[k, 1] = origin[1] + corners[k, 1] + half >> shift
            more = _scan(canvas, len(corners), cell, runs, count)
            if more < 0:
                return cell, count
            cell, count = cell + 1, more
    return cell, count


@kernel
def number_cells(runs: Ints32, cells: Ints) -> int:
    """List the cells that have runs, and put each one's place in that list in its runs."""
    count = 0
    for i in range(len(runs)):
        if count == 0 or runs[i, 0] != cells[count - 1]:
            cells[count] = runs[i, 0]
            count += 1
        runs[i, 0] = count - 1
    return count


@kernel
def blend(runs: Ints32, tints: Words, changes: Words) -> None:
    """Note where each run's weight times its tint begins and ends. A tint has 16 bits a channel."""
    for i in range(len(runs)):
        tint = tints[np.uint32(runs[i, 0])] * np.uint64(runs[i, 2] & 0xFF)
        changes[np.uint32(runs[i, 1])] += tint
        changes[np.uint32(runs[i, 1] + (runs[i, 2] >> 8))] -= tint


@kernel
def develop(changes: Words, total: np.uint64, pixels: Words32) -> None:
    """Add up the changes, from `total` on, into RGBA. Leaves them zero for the next frame."""
    for i in range(pixels.size):
        total, changes[i] = total + changes[i], 0
        mean = np.int64(total) >> 4
        pixels[i] = mean & 0xFF | mean >> 8 & 0xFF00 | mean >> 16 & 0xFF0000 | 0xFF000000


@kernel
def glaze(runs: Ints32, paints: Ints, pixels: Bytes) -> None:
    """Mix into pixels of shape (count, 4) each cell's row of (colour, opacity in 16)."""
    for i in range(len(runs)):
        colour, part = paints[runs[i, 0], 0], (runs[i, 2] & 0xFF) * paints[runs[i, 0], 1]
        for pixel in range(runs[i, 1], runs[i, 1] + (runs[i, 2] >> 8)):
            for channel in range(3):
                mixed = (
                    pixels[pixel, channel] * (256 - part)
                    + (colour >> 16 - 8 * channel & 0xFF) * part
                )
                pixels[pixel, channel] = mixed + 128 >> 8


@kernel
def note_seen(cells: Cells, generation: int, seen: Ints) -> None:
    """numpy's masks take twenty times as long on a soup, where no branch can be foreseen."""
    for i in range(seen.size):
        seen[i] = generation if cells[i] else seen[i]
