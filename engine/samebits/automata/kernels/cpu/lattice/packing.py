"""Between cells in canonical order and their layout in planes."""

import numpy as np

from samebits.automata.kernels.cpu.ages import older
from samebits.automata.kernels.cpu.lattice.layout import Layout
from samebits.base.arrays import Bytes
from samebits.base.jit import inline, kernel


@inline
def _move(source: Bytes, down: int, mask: int, target: Bytes, up: int, keep: int) -> None:
    for i in range(min(source.size, target.size)):
        bits = np.uint8(np.uint8(source[i] >> (down & 7)) & np.uint8(mask))
        target[i] = target[i] & np.uint8(keep) | np.uint8(bits << (up & 7))


@inline
def _strip(layout: Layout, line: int, strip: int) -> slice:
    start = line * layout.width
    return slice(start + strip * layout.span, start + min((strip + 1) * layout.span, layout.width))


@inline
def _line(layout: Layout, line: int) -> slice:
    start = layout.margin + line * layout.pitch
    return slice(start, start + layout.span)


@kernel
def pack(layout: Layout, cells: Bytes, planes: Bytes, mask: int, rows: tuple[int, int]) -> None:
    """Copy rows into planes. `mask` holds the bits that a plane has of a cell: 1 or 255."""
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            part = cells[_strip(layout, line, strip)]
            for b in range(len(planes)):
                _move(part, b, mask, planes[b][_line(layout, line)], strip, 0xFF if strip else 0)


@kernel
def unpack(layout: Layout, cells: Bytes, planes: Bytes, mask: int, rows: tuple[int, int]) -> None:
    """Copy rows out of planes."""
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            part = cells[_strip(layout, line, strip)]
            for b in range(len(planes)):
                _move(planes[b][_line(layout, line)], strip, mask, part, b, 0xFF if b else 0)


@kernel
def unpack_ages(
    layout: Layout,
    field: tuple[Bytes, Bytes],
    notes: Bytes,
    counted: tuple[int, int, Bytes],
    rows: tuple[int, int],
) -> None:
    """Bring on the ages of (cells, ages) from the planes of `note_runs`.

    `counted` is the generations that were noted, the age of a cell whose run is 0, and scratch.
    """
    (cells, ages), (aged, least, runs) = field, counted
    for line in range(rows[0] * layout.tiles, rows[1] * layout.tiles):
        for strip in range(-(-layout.width // layout.span)):
            for b in range((notes.shape[0] + 1) // 2):
                _move(notes[2 * b][_line(layout, line)], strip, 1, runs, b, 0xFF if b else 0)
            part, own = ages[_strip(layout, line, strip)], cells[_strip(layout, line, strip)]
            for i in range(part.size):
                age = (
                    older(part[i], aged) if runs[i] == np.uint8(aged) else np.uint8(runs[i] + least)
                )
                part[i] = age if own[i] else np.uint8(0)
