"""Weighted sums over a range on a patch, where each cell has a list of its own."""

from typing import Any

import numpy as np

from samebits.automata.kernels.cpu.ranges import sums
from samebits.automata.kernels.cpu.ranges.range_runner import Field, RangeRunner, finish
from samebits.automata.kernels.cpu.ranges.sums import read_line
from samebits.automata.kernels.cpu.thread_team import Share, may_begin
from samebits.automata.kernels.neighbourhoods import Reach, patch_reach
from samebits.automata.rules.forms import Convolution, Window
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Cells, Halves, Words32
from samebits.base.jit import kernel


@kernel
def _read(rule: Any, cells: Cells, read: Halves) -> None:
    read_line(rule, cells, read)


@kernel
def _step(
    rule: Any, reach: Reach, field: Field, scratch: tuple[Halves, Words32], share: Share
) -> int:
    totals, part = scratch[1], slice(share.first, share.last)
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        read = scratch[0][turn & 1]
        for cell in range(share.first, share.last):
            others, weights, total = reach.cells[cell], reach.weights[cell], np.uint32(0)
            for k in range(others.size):
                total = np.uint32(total + read[others[k]] * weights[k])
            totals[cell] = total
        finish(rule, field, turn, totals[part], share.first, share.last)
        read_line(rule, field.cells[~turn & 1][part], scratch[0][~turn & 1][part])
    return share.turns


class PatchSumsRunner(RangeRunner):
    def __init__(self, form: Window | Convolution, patch: Patch, kind: Neighbourhood) -> None:
        self._rule, self._reach = sums.prepare(form), patch_reach(form, patch, kind)
        self._read = np.full((2, patch.count + 1), sums.outside_of(form, patch.boundary), np.uint16)
        self._totals = np.empty(patch.count, np.uint32)
        self.cost, self.parts = self._reach.cells.size // 2, patch.count

    def begin(self, cells: Cells, threads: int) -> None:
        _read(self._rule, cells, self._read[0])

    def steps(self, field: Field, share: Share) -> int:
        return _step(self._rule, self._reach, field, (self._read, self._totals), share)
