"""Counting over a box of squares, at a cost that does not grow with the box."""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ranges import sums
from samebits.automata.kernels.cpu.ranges.range_runner import Field, RangeRunner, finish
from samebits.automata.kernels.cpu.thread_team import Share, may_begin
from samebits.automata.kernels.neighbourhoods import Spans, spans_of
from samebits.automata.rules.forms import Window
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Cells, Halves, Words32
from samebits.base.jit import inline, kernel


class _Box(NamedTuple):
    radius: int
    height: int
    wraps: bool
    outside: int


@inline
def _add_row(box: _Box, cells: Cells, y: int, sign: int, columns: Halves) -> None:
    if 0 <= y < box.height or box.wraps:
        row = cells[(y if 0 <= y < box.height else y % box.height) * columns.size :]
        for x in range(columns.size):
            columns[x] += sign * (row[x] == 1)
    else:
        for x in range(columns.size):
            columns[x] += sign * box.outside


@inline
def _shifted(source: Words32, target: Words32, by: np.uint32) -> None:
    for i in range(target.size):
        target[i] = source[i] + by


@inline
def _running_sums(box: _Box, columns: Halves, running: Words32) -> None:
    """Item i becomes the sum of the columns from 0 up to i - radius."""
    r, width, total = box.radius, columns.size, np.uint32(0)
    running[r], own = 0, running[r + 1 :]
    for x in range(width):
        total = own[x] = np.uint32(total + columns[x])
    if box.wraps:
        for done in range(0, r, width):
            more = min(width, r - done)
            left = r - done - more
            _shifted(own[done:], own[width + done : width + done + more], total)
            _shifted(running[left + width :], running[left : left + more], np.uint32(0 - total))
    else:
        column, right = np.uint32(box.outside * (2 * r + 1)), own[width:]
        for i in range(r):
            running[i], right[i] = (i - r) * column, total + (i + 1) * column


@kernel
def _step(
    rule: Spans, box: _Box, field: Field, scratch: tuple[Halves, Words32, Words32], share: Share
) -> int:
    (columns, running, counts), r, width = scratch, box.radius, scratch[0].size
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        old = field.cells[turn & 1]
        for x in range(width):
            columns[x] = 0
        for y in range(share.first - r - 1, share.first + r):
            _add_row(box, old, y, 1, columns)
        for y in range(share.first, share.last):
            _add_row(box, old, y + r, 1, columns)
            _add_row(box, old, y - r - 1, -1, columns)
            _running_sums(box, columns, running)
            ahead = running[2 * r + 1 :]
            for x in range(width):
                counts[x] = ahead[x] - running[x]
            finish(rule, field, turn, counts, y * width, (y + 1) * width)
    return share.turns


class BoxRunner(RangeRunner):
    def __init__(self, form: Window, grid: Grid) -> None:
        outside, self._width = sums.outside_of(form, grid.boundary), grid.width
        self._box = _Box(form.radius, grid.height, grid.wraps, outside)
        self._rule = spans_of(form)
        self.cost, self.parts = grid.count // 2 + form.radius * grid.width // 8, grid.height

    def begin(self, cells: Cells, threads: int) -> None:
        width, more = self._width, 2 * self._box.radius + 1
        self._scratch = [
            (
                np.empty(width, np.uint16),
                np.empty(width + more, np.uint32),
                np.empty(width, np.uint32),
            )
            for _ in range(threads)
        ]

    def steps(self, field: Field, share: Share) -> int:
        return _step(self._rule, self._box, field, self._scratch[share.thread], share)
