"""Copying cells between cell order and the planes that `layout` describes.

In cell order a cell is a byte, and lines follow each other with no padding. Packing moves
bit b of each cell to plane b, and strip s of a line to bit s of that line's bytes:

    cells      | strip 0 | strip 1 | strip 2 |      `span` cells each
    plane b    | bit 0   |
               | bit 1   |                          the same `span` bytes
               | bit 2   |

An unpacked layout is the case of one plane and one strip, with a `mask` of all eight bits.
"""

import numpy as np

from samebits.automata.kernels.cpu.ages import add_to_age
from samebits.automata.kernels.cpu.lattice.layout import Layout
from samebits.base.arrays import Bytes
from samebits.base.jit import inline, kernel

_Range = tuple[int, int]
"""The first row of a range, and the row after its last."""
_Reading = tuple[int, int, Bytes]
"""How many generations were counted, the age that a count of 0 stands for, and spare bytes."""


@inline
def _move_bits(source: Bytes, from_bit: int, mask: int, target: Bytes, to_bit: int) -> None:
    """Move the bits of `mask` from one position to another, in every byte.

    Targets are filled from bit 0 up, so a move to bit 0 clears the rest. The casts and the `& 7`
    let LLVM keep the loop in lanes of one byte.
    """
    keep = np.uint8(0xFF if to_bit else 0)
    for i in range(min(source.size, target.size)):
        bits = np.uint8(np.uint8(source[i] >> (from_bit & 7)) & np.uint8(mask))
        target[i] = target[i] & keep | np.uint8(bits << (to_bit & 7))


@inline
def _strip(layout: Layout, line: int, strip: int) -> slice:
    """Where a strip of a line is, in cell order."""
    start = line * layout.width
    return slice(start + strip * layout.span, start + min((strip + 1) * layout.span, layout.width))


@inline
def _line(layout: Layout, line: int) -> slice:
    """Where a line is, in a plane."""
    start = layout.margin + line * layout.pitch
    return slice(start, start + layout.span)


@kernel
def pack(layout: Layout, cells: Bytes, planes: Bytes, mask: int, rows: _Range) -> None:
    """Copy a range of rows from `cells` to `planes`. `mask` is 1 if packed, and otherwise 255."""
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            part = cells[_strip(layout, line, strip)]
            for bit in range(len(planes)):
                _move_bits(part, bit, mask, planes[bit][_line(layout, line)], strip)


@kernel
def unpack(layout: Layout, cells: Bytes, planes: Bytes, mask: int, rows: _Range) -> None:
    """Copy a range of rows from `planes` back to `cells`: the inverse of `pack`."""
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            part = cells[_strip(layout, line, strip)]
            for bit in range(len(planes)):
                _move_bits(planes[bit][_line(layout, line)], strip, mask, part, bit)


@kernel
def unpack_ages(
    layout: Layout, field: tuple[Bytes, Bytes], counters: Bytes, reading: _Reading, rows: _Range
) -> None:
    """Update the ages of a range of rows, from the bit-sliced `counters` of `record_runs`.

    `field` is (cells, ages) in cell order. A cell whose count covers all the generations that
    were counted adds them to the age that it had before.
    """
    (cells, ages), (counted, base_age, counts) = field, reading
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            for bit in range((len(counters) + 1) // 2):
                _move_bits(counters[2 * bit][_line(layout, line)], strip, 1, counts, bit)
            part, states = ages[_strip(layout, line, strip)], cells[_strip(layout, line, strip)]
            for i in range(part.size):
                unchanged = counts[i] == np.uint8(counted)
                age = add_to_age(part[i], counted) if unchanged else np.uint8(counts[i] + base_age)
                part[i] = age if states[i] else np.uint8(0)
