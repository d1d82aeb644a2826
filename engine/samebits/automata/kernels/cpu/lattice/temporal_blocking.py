"""Advancing a grid by temporal blocking, in the planes that `layout` describes.

A thread copies a *band* of rows into its scratch, with a halo of `depth * reach` rows above and
below. It steps the band `depth` times in cache, and writes it to a second copy of the grid. Each
step leaves fewer rows of the halo valid:

                  copied   step 1   step 2   step 3        depth 3, reach 1
    top             h
                    h        h
                    h        h        h
    first           b        b        b        b           the band
                    b        b        b        b
    last            h        h        h
                    h        h
                    h
    bottom

A *turn* does that for every band, and threads meet at a barrier only between turns. Where the bands
are cut makes no difference to the result.

If a turn changed nothing that a row depends on, the next turn would not change that row, so it is
skipped: the row *sleeps*. That covers still lifes, and oscillators whose periods divide `depth`.
A sleeping row needs no copying, since both copies of the grid already hold it. `last` and `bottom`
are one past the end of their ranges.

Hot loops cast their indices to unsigned, which spares numba's test for a negative index.
"""

from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.circuits import CompiledCircuits
from samebits.automata.kernels.cpu.ages import age_line, record_runs
from samebits.automata.kernels.cpu.lattice import packed_counts
from samebits.automata.kernels.cpu.lattice.layout import STRIPS, Layout
from samebits.automata.kernels.cpu.lattice.packed_counts import Masks
from samebits.automata.kernels.cpu.local.row_arguments import CellLine, Clock
from samebits.automata.kernels.cpu.local.row_kernels import ROW_KERNELS, step_line
from samebits.automata.kernels.cpu.thread_team import Share, wait_at_barrier
from samebits.automata.kernels.simd.codegen import step_at
from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import WIDTH, broadcast_byte, load, store, top_bits
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import by_type, inline, kernel

_SPARE, SCRATCH_SETS = 2, 3
"""A thread's scratch is three sets of planes: 0 and 1 alternately hold a band, and 2 is spare."""
_COLUMN_ROWS = 32
"""Squares are stepped in columns this tall, so the next column finds its rows in the L1 cache."""
_HEXAGON_DEGREE, _TRIANGLE_DEGREE = 6, 12
"""These degrees are compiled as constants, so loops unroll and the rule stays in registers."""
_BYTE_TWICE = 0x101
"""A byte times this is two copies of it side by side, from which a shift takes a rotation."""
_Planes = tuple[Bytes, ...]
"""The old, the new and the spare set of a band's planes, each of shape (planes, bytes)."""


class _Rows(NamedTuple):
    """The grid's rows from `upper` up to `lower`, which lie in a band from byte `start`."""

    start: int
    upper: int
    lower: int
    clock: Clock


class Work(NamedTuple):
    """What all the threads of one run share."""

    packed: bool
    rule: Any
    """`Masks` or `CompiledCircuits` if packed, and otherwise the rule of a row kernel."""
    clock: Clock
    """That of the first step."""
    grids: Bytes
    """Shape (2, planes, bytes). Even turns read the first and write the second."""
    ages: Bytes
    """The counters of `record_runs` if packed, and otherwise one plane of ages."""
    steps: int
    aged: int
    """How many of the last steps count for ages."""
    depth: int
    """The steps in a turn."""
    band: int
    """The most rows in a band."""
    changed: Ints
    """Shape (2, height): the last even turn and the last odd turn that changed each row. It starts
    at -1, the turn before the first, so that every row starts awake.
    It is empty if the rule differs from turn to turn, and then no row sleeps."""


@inline
def _copy(source: Bytes, start: int, target: Bytes, to: int, size: int) -> None:
    for i in range(size // WIDTH):
        store(target, to + i * WIDTH, load(source, start + i * WIDTH))


@inline
def _write_back(band: Bytes, start: int, planes: tuple[Bytes, Bytes], to: int, size: int) -> bool:
    """Copy a row of a band to the new plane of (old, new). Gives whether the row changed."""
    (old, new), differences = planes, broadcast_byte(0)
    for i in range(0, size, WIDTH):
        store(new, to + i, load(band, start + i))
        differences = differences | load(band, start + i) ^ load(old, to + i)
    return top_bits(equal(differences, broadcast_byte(0))) != -1


@inline
def _may_skip_turn(work: Work, turn: int) -> bool:
    """Whether a turn can be skipped although it counts for ages.

    It can if the whole grid slept before ages began to count, and two more turns' steps remain.
    A sleeping grid repeats every `depth` steps, so they show each cell that changes, which is
    all that the bit-sliced counters need.
    """
    last_unaged = (work.steps - work.aged) // work.depth - 1
    if not (work.packed and work.changed.size) or (turn + 2) * work.depth > work.steps:
        return False
    latest = -1
    for y in range(work.changed.shape[1]):
        latest = max(latest, work.changed[last_unaged & 1, y])
    return latest < last_unaged


@inline
def _next_band(layout: Layout, work: Work, turn: int, rows: tuple[int, int]) -> tuple[int, int]:
    """The first band within a range of rows that is awake, or an empty range if none is.

    A short stretch of sleeping rows is included, since it costs less than another band's halo.
    """
    (first, end), halo = rows, work.depth * layout.reach
    if not work.changed.size or (turn + 1) * work.depth > work.steps - work.aged:
        return first, min(first + work.band, end)
    changed, y, last = work.changed[~turn & 1], first - halo, -1
    while y < end + halo and (last < 0 or y < last + 2 * halo):
        inside = layout.wraps or 0 <= y < layout.height
        if inside and changed[y % layout.height] == turn - 1:
            if last < 0:
                first = max(first, y - halo)
                end = min(first + work.band, end)
            last = min(y + halo + 1, end)
        y += 1
    return (end, end) if last < 0 else (first, last)


@inline
def _fetch(layout: Layout, plane: Bytes, bands: tuple[Bytes, Bytes], top: int, bottom: int) -> None:
    """Copy rows into scratch set 0. Set 1 also gets those past the boundary, which never step."""
    row_bytes, outside = layout.tiles * layout.pitch, broadcast_byte(layout.outside)
    for y in range(top, bottom):
        to = layout.margin + (y - top) * row_bytes
        if 0 <= y < layout.height:
            _copy(plane, layout.margin + y * row_bytes, bands[0], to, row_bytes)
        elif layout.wraps:
            _copy(plane, layout.margin + y % layout.height * row_bytes, bands[0], to, row_bytes)
        else:
            for at in range(to, to + row_bytes, WIDTH):
                store(bands[0], at, outside)
                store(bands[1], at, outside)


@inline
def _fill_ghosts(layout: Layout, cells: Bytes, start: int, lines: int) -> None:
    """Make each of the layout's ghost moves, in `lines` lines from byte `start`."""
    for i in range(len(layout.ghost_moves)):
        move = layout.ghost_moves[i]
        to, source, rotation, copied, filled = move[0], move[1], move[2], move[3], move[4]
        keep, fill = ~(copied | filled), filled & layout.outside
        for line in range(lines):
            at = start + line * layout.pitch
            rotated = cells[np.uint64(at + source)] * _BYTE_TWICE >> (STRIPS - rotation)
            cells[np.uint64(at + to)] = cells[np.uint64(at + to)] & keep | rotated & copied | fill


@inline
def _step_tile(
    layout: Layout, masks: Ints, old: Bytes, new: Bytes, lines: tuple[int, ...], degree: int
) -> None:
    """Step one tile's packed lines: (the tile, the first byte, the first row, how many rows)."""
    tile, start, y, count = lines
    for _ in range(count):
        offsets = layout.offsets[np.uint64(layout.row_kinds[np.uint64(y)]), np.uint64(tile)]
        at = start
        # With its test at the end the loop always runs, so LLVM loads the rule once for all lines.
        while True:
            store(new, at, packed_counts.next_packed(old, at, offsets, degree, masks))
            at += WIDTH
            if at >= start + layout.span:
                break
        start += layout.tiles * layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


@inline
def _step_packed(rule: Masks, layout: Layout, planes: _Planes, rows: _Rows) -> None:
    """Step rows of one bit plane, under a `Counts` rule of two states."""
    old, new, height = planes[0][0], planes[1][0], rows.lower - rows.upper
    if layout.moore:
        for y in range(0, height, _COLUMN_ROWS):
            first, count = rows.start + y * layout.pitch, min(_COLUMN_ROWS, height - y)
            for i in range(-(-layout.span // WIDTH)):
                at = first + i * WIDTH
                packed_counts.step_moore_column(old, new, at, layout.pitch, count, rule.table)
        return
    for tile in range(layout.tiles):
        lines = tile, rows.start + tile * layout.pitch, rows.upper % layout.height, height
        degree = layout.degrees[tile]
        if degree == _HEXAGON_DEGREE:
            _step_tile(layout, rule.table, old, new, lines, _HEXAGON_DEGREE)
        elif degree == _TRIANGLE_DEGREE:
            _step_tile(layout, rule.table, old, new, lines, _TRIANGLE_DEGREE)
        else:
            _step_tile(layout, rule.table, old, new, lines, degree)


@inline
def _step_bytes(rule: Any, layout: Layout, planes: _Planes, rows: _Rows) -> None:
    """Step rows of one plane of bytes, by a row kernel."""
    old, new, spare = planes[0][0], planes[1][0], planes[_SPARE][0]
    at, y = rows.start, rows.upper % layout.height
    for _ in range(rows.lower - rows.upper):
        for tile in range(layout.tiles):
            offsets = layout.offsets[np.uint64(layout.row_kinds[np.uint64(y)]), np.uint64(tile)]
            degree = layout.degrees[tile]
            position = y, tile, (y * layout.tiles + tile) * layout.width
            line = CellLine(at, at + layout.width, degree, offsets, position, rows.clock, spare)
            step_line(rule, old, new, line)
            at += layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


@inline
def _step_circuit(rule: CompiledCircuits, layout: Layout, planes: _Planes, rows: _Rows) -> None:
    """Step rows of several bit planes, by the machine code that was generated for the rule."""
    old, new, stride = planes[0][0], planes[1][0], planes[0].shape[1]
    at, y, step = rows.start, rows.upper % layout.height, rows.clock[1]
    addresses = rule.addresses[step % len(rule.addresses)]
    for _ in range(rows.lower - rows.upper):
        for tile in range(layout.tiles):
            offsets = layout.offsets[np.uint64(layout.row_kinds[np.uint64(y)]), np.uint64(tile)]
            step_at(addresses[tile], old, new, at, offsets, stride, layout.span)
            at += layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


_PACKED: dict[type, Any] = {Masks: _step_packed, CompiledCircuits: _step_circuit}
_step_rows = by_type(_PACKED | dict.fromkeys(ROW_KERNELS, _step_bytes))


@inline
def _update_ages(work: Work, before: Bytes, after: Bytes, at: int, remaining: int) -> None:
    """Record a step in the ages from byte `at`. Packed ages record two steps at every other call.

    `before` and `after` are the cells, or their flags if packed. `remaining` steps are to come.
    """
    if not work.packed:
        age_line(before, after, work.ages[0][at : at + after.size])
    elif remaining % 2 == 0:
        record_runs(before if remaining + 1 < work.aged else after, after, work.ages, at, remaining)


@kernel
def step_bands(layout: Layout, work: Work, scratch: Bytes, share: Share) -> int:
    """Take one thread's turns on its rows. Gives `share.turns`, or the turn where it gave up.

    `scratch` has the shape (SCRATCH_SETS, planes, bytes). If there are several planes, the last
    holds flags for ages and needs no ghosts. This is one long function because numba optimises a
    rule's code again for each level of calls above it.
    """
    row_bytes, planes, reach = layout.tiles * layout.pitch, scratch.shape[1], layout.reach
    for turn in range(share.turn, share.turns):
        if not wait_at_barrier(share, turn):
            return turn
        done = turn * work.depth
        steps, last = min(work.depth, work.steps - done), share.first
        if done + work.depth > work.steps - work.aged and _may_skip_turn(work, turn):
            continue
        while True:
            first, last = _next_band(layout, work, turn, (last, share.last))
            if first == last:
                break
            top, bottom = first - steps * reach, last + steps * reach
            in_band = layout.margin + (first - top) * row_bytes
            in_grid, size = layout.margin + first * row_bytes, (last - first) * row_bytes
            for p in range(planes):
                _fetch(layout, work.grids[turn & 1, p], (scratch[0, p], scratch[1, p]), top, bottom)
            for step in range(steps):
                old, new, halo = scratch[step & 1], scratch[~step & 1], (steps - 1 - step) * reach
                upper, lower = first - halo, last + halo
                if not layout.wraps:
                    upper, lower = max(upper, 0), min(lower, layout.height)
                start, read = layout.margin + (upper - top) * row_bytes, lower - upper + 2 * reach
                for p in range(max(planes - 1, 1)):
                    _fill_ghosts(layout, old[p], start - reach * row_bytes, read * layout.tiles)
                rows = _Rows(start, upper, lower, (work.clock[0], work.clock[1] + done + step))
                _step_rows(work.rule, layout, (old, new, scratch[_SPARE]), rows)
                remaining = work.steps - 1 - done - step
                if remaining < work.aged:
                    lines = old[planes - 1][in_band:], new[planes - 1][in_band : in_band + size]
                    _update_ages(work, lines[0], lines[1], in_grid, remaining)
            for p in range(planes):
                band = scratch[steps & 1, p]
                grids = work.grids[turn & 1, p], work.grids[~turn & 1, p]
                for y in range(last - first):
                    at = y * row_bytes
                    differs = _write_back(band, in_band + at, grids, in_grid + at, row_bytes)
                    if differs and work.changed.size:
                        work.changed[turn & 1, first + y] = turn
    return share.turns
