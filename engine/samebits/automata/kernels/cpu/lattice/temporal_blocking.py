"""Stepping a grid in bands of rows, each several steps at a time.

A band is copied out with enough rows around it to take those steps alone. It then stays in the
processor's cache, and threads meet once for all those steps. Where bands are cut changes no bit.
If the last pass left all that a row depends on as it was, the next would too, so that row sleeps.
"""

from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ages import age_line, note_runs
from samebits.automata.kernels.cpu.lattice.circuits import Lines
from samebits.automata.kernels.cpu.lattice.layout import Layout
from samebits.automata.kernels.cpu.local.counts import Masks, next_packed, step_square_column
from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.cpu.local.row_kernels import RULES, step_line
from samebits.automata.kernels.cpu.thread_team import Share, may_begin
from samebits.automata.kernels.simd.codegen import step_at
from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import EACH_BYTE, WIDTH, as_bits, load, repeat, store
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import by_type, inline, kernel

_COLUMN_ROWS = 32
_Lines = tuple[int, int, int, int]
"""One tile's lines in some rows: the tile, the first byte, the first row, and how many."""


class _Rows(NamedTuple):
    start: int
    """The first row's place in the band."""
    top: int
    bottom: int
    clock: tuple[int, int]


class Work(NamedTuple):
    """What every thread of one run shares."""

    packed: bool
    rule: Any
    """Masks or Lines if packed, or else one of the rules of `lines`."""
    clock: tuple[int, int]
    """The key of the rule's stream, and the number of the first step."""
    planes: Bytes
    """Two sets of planes: a pass reads one and writes the other."""
    ages: Bytes
    """The planes of `note_runs` if packed, or else one plane of ages."""
    steps: int
    aged: int
    """How many of the last steps count for ages."""
    depth: int
    """The steps in a pass."""
    band: int
    """The most rows in a band."""
    changed: Ints
    """For even passes and for odd ones, the last that changed each row. It has no rows if passes
    differ, so that none sleeps."""


@inline
def _copy(source: Bytes, start: int, target: Bytes, to: int, size: int) -> None:
    for i in range(size // WIDTH):
        store(target, to + i * WIDTH, load(source, start + i * WIDTH))


@inline
def _put_back(band: Bytes, start: int, planes: tuple[Bytes, Bytes], to: int, size: int) -> bool:
    """Write the second of two planes. Gives whether that differs from the first."""
    differences = repeat(0)
    for i in range(0, size, WIDTH):
        store(planes[1], to + i, load(band, start + i))
        differences = differences | load(band, start + i) ^ load(planes[0], to + i)
    return as_bits(equal(differences, repeat(0))) != -1


@inline
def _may_age_asleep(work: Work, turn: int) -> bool:
    """All the world must have been asleep before ages began to count. The last two passes then
    show every cell that ever changes, which is all that planes of notes need."""
    since = (work.steps - work.aged) // work.depth - 1
    if not (work.packed and work.changed.size) or (turn + 2) * work.depth > work.steps:
        return False
    latest = -1
    for y in range(work.changed.shape[1]):
        latest = max(latest, work.changed[since & 1, y])
    return latest < since


@inline
def _next_band(layout: Layout, work: Work, turn: int, rows: tuple[int, int]) -> tuple[int, int]:
    """The first of some rows that must be stepped, and where their band ends."""
    (first, end), near = rows, work.depth * layout.reach
    if not work.changed.size or (turn + 1) * work.depth > work.steps - work.aged:
        return first, min(first + work.band, end)
    changed, y, last = work.changed[~turn & 1], first - near, -1
    # A short sleeping stretch costs less than the rows around one more band.
    while y < end + near and (last < 0 or y < last + 2 * near):
        inside = layout.wraps or 0 <= y < layout.height
        if inside and changed[y % layout.height] == turn - 1:
            if last < 0:
                first = max(first, y - near)
                end = min(first + work.band, end)
            last = min(y + near + 1, end)
        y += 1
    return (end, end) if last < 0 else (first, last)


@inline
def _fetch(
    layout: Layout, plane: Bytes, scratch: tuple[Bytes, Bytes], top: int, bottom: int
) -> None:
    row = layout.tiles * layout.pitch
    outside = repeat(layout.outside * EACH_BYTE)
    for y in range(top, bottom):
        to = layout.margin + (y - top) * row
        if 0 <= y < layout.height:
            _copy(plane, layout.margin + y * row, scratch[0], to, row)
        elif layout.wraps:
            _copy(plane, layout.margin + y % layout.height * row, scratch[0], to, row)
        else:
            for at in range(to, to + row, WIDTH):
                store(scratch[0], at, outside)
                store(scratch[1], at, outside)


@inline
def _fill_ghosts(layout: Layout, cells: Bytes, start: int, lines: int) -> None:
    for move in range(layout.ghosts.shape[0]):
        ghost = layout.ghosts[move]
        to, source, turn, take = ghost[0], ghost[1], ghost[2], ghost[3]
        keep, fill = ~(take | ghost[4]), ghost[4] & layout.outside
        for line in range(lines):
            at = start + line * layout.pitch
            turned = cells[np.uint64(at + source)] * 0x101 >> (8 - turn)
            cells[np.uint64(at + to)] = cells[np.uint64(at + to)] & keep | turned & take | fill


@inline
def _step_lines(
    layout: Layout, masks: Ints, old: Bytes, new: Bytes, lines: _Lines, degree: int
) -> None:
    tile, start, y, count = lines
    for _ in range(count):
        offsets = layout.offsets[np.uint64(layout.kinds[np.uint64(y)]), np.uint64(tile)]
        at = start
        # Tested at the end, the loop is known to run, so the rule is loaded once for all lines.
        while True:
            store(new, at, next_packed(old, at, offsets, degree, masks))
            at += WIDTH
            if at >= start + layout.span:
                break
        start += layout.tiles * layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


@inline
def _step_packed(rule: Masks, layout: Layout, planes: tuple[Bytes, ...], rows: _Rows) -> None:
    old, new, height = planes[0][0], planes[1][0], rows.bottom - rows.top
    if layout.moore:
        # A few rows at a time, so that neighbouring columns find them in the fastest cache.
        for y in range(0, height, _COLUMN_ROWS):
            first, count = rows.start + y * layout.pitch, min(_COLUMN_ROWS, height - y)
            for i in range(-(-layout.span // WIDTH)):
                step_square_column(old, new, first + i * WIDTH, layout.pitch, count, rule.table)
        return
    for tile in range(layout.tiles):
        lines = tile, rows.start + tile * layout.pitch, rows.top % layout.height, height
        degree = layout.degrees[tile]
        # With the degree as a constant the loops unroll, and the rule stays in registers.
        if degree == 6:
            _step_lines(layout, rule.table, old, new, lines, 6)
        elif degree == 12:
            _step_lines(layout, rule.table, old, new, lines, 12)
        else:
            _step_lines(layout, rule.table, old, new, lines, degree)


@inline
def _step_bytes(rule: Any, layout: Layout, planes: tuple[Bytes, ...], rows: _Rows) -> None:
    old, new, spare = planes[0][0], planes[1][0], planes[2][0]
    at, y = rows.start, rows.top % layout.height
    for _ in range(rows.bottom - rows.top):
        for tile in range(layout.tiles):
            offsets = layout.offsets[np.uint64(layout.kinds[np.uint64(y)]), np.uint64(tile)]
            place = y, tile, (y * layout.tiles + tile) * layout.width
            line = Line(
                at, at + layout.width, layout.degrees[tile], offsets, place, rows.clock, spare
            )
            step_line(rule, old, new, line)
            at += layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


@inline
def _step_circuit(rule: Lines, layout: Layout, planes: tuple[Bytes, ...], rows: _Rows) -> None:
    old, new, stride = planes[0][0], planes[1][0], planes[0].shape[1]
    at, y = rows.start, rows.top % layout.height
    addresses = rule.addresses[rows.clock[1] % len(rule.addresses)]
    for _ in range(rows.bottom - rows.top):
        for tile in range(layout.tiles):
            offsets = layout.offsets[np.uint64(layout.kinds[np.uint64(y)]), np.uint64(tile)]
            step_at(addresses[tile], old, new, at, offsets, stride, layout.span)
            at += layout.pitch
        y = 0 if y + 1 == layout.height else y + 1


_PACKED: dict[type, Any] = {Masks: _step_packed, Lines: _step_circuit}
_step_rows = by_type(_PACKED | dict.fromkeys(RULES, _step_bytes))


@inline
def _keep_ages(
    packed: bool, ages: Bytes, lines: tuple[Bytes, Bytes], at: int, left: tuple[int, int]
) -> None:
    """`left` is the steps still to come, and how many of the last count."""
    was, now = lines
    if not packed:
        age_line(was, now, ages[0][at : at + now.size])
    elif left[0] % 2 == 0:
        note_runs(was if left[0] + 1 < left[1] else now, now, ages, at, left[0])


@kernel
def step_bands(layout: Layout, work: Work, scratch: Bytes, share: Share) -> int:
    """Each turn is a pass.

    `scratch` has three sets of planes: two for a band, and one to spare. This is one function
    because numba optimises a rule's code again for each level of calls above it.
    """
    row, count, reach = layout.tiles * layout.pitch, scratch.shape[1], layout.reach
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        done = turn * work.depth
        steps, last = min(work.depth, work.steps - done), share.first
        if done + work.depth > work.steps - work.aged and _may_age_asleep(work, turn):
            continue
        while True:
            first, last = _next_band(layout, work, turn, (last, share.last))
            if first == last:
                break
            top, bottom, size = first - steps * reach, last + steps * reach, (last - first) * row
            own, home = layout.margin + (first - top) * row, layout.margin + first * row
            for b in range(count):
                _fetch(
                    layout, work.planes[turn & 1, b], (scratch[0, b], scratch[1, b]), top, bottom
                )
            for step in range(steps):
                old, new, spare = scratch[step & 1], scratch[~step & 1], (steps - 1 - step) * reach
                upper, lower = first - spare, last + spare
                if not layout.wraps:
                    upper, lower = max(upper, 0), min(lower, layout.height)
                start, lines = layout.margin + (upper - top) * row, lower - upper + 2 * reach
                for b in range(max(count - 1, 1)):
                    _fill_ghosts(layout, old[b], start - reach * row, lines * layout.tiles)
                clock = work.clock[0], work.clock[1] + done + step
                _step_rows(
                    work.rule, layout, (old, new, scratch[2]), _Rows(start, upper, lower, clock)
                )
                left = work.steps - 1 - done - step
                if left < work.aged:
                    flags = old[count - 1][own:], new[count - 1][own : own + size]
                    _keep_ages(work.packed, work.ages, flags, home, (left, work.aged))
            for b in range(count):
                planes = work.planes[turn & 1, b], work.planes[~turn & 1, b]
                for y in range(last - first):
                    differs = _put_back(
                        scratch[steps & 1, b], own + y * row, planes, home + y * row, row
                    )
                    if differs and work.changed.size:
                        work.changed[turn & 1, first + y] = turn
    return share.turns
