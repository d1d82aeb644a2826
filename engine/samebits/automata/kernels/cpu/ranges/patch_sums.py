"""Weighted sums over a range on a patch, as a sparse matrix times a vector.

Each cell has a row of the cells that it reads and a row of their weights, padded to one length
(the ELLPACK format). They index the *readings*: what each cell adds to a sum, in 16 bits.

    readings   | cell 0 | cell 1 | ... | last cell | outside |
    sum of c = readings[table.cells[c]] . table.weights[c]

There are two rows of readings: a step reads one and writes the other.
"""

from typing import Any

import numpy as np

from samebits.automata.kernels.cpu.ranges.range_runner import RangeRunner, RunArrays, apply_sums
from samebits.automata.kernels.cpu.ranges.sums import read_line
from samebits.automata.kernels.cpu.thread_team import Share, wait_at_barrier
from samebits.automata.kernels.neighbourhoods import RangeTable, patch_range_table
from samebits.automata.rules.forms import Convolution, Window
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Cells, UInts16, UInts32
from samebits.base.jit import kernel

_Scratch = tuple[UInts16, UInts32]
"""The two rows of readings, and each cell's sum."""


@kernel
def _read(rule: Any, cells: Cells, readings: UInts16) -> None:
    """Let Python call `read_line`, which only compiled code can."""
    read_line(rule, cells, readings)


@kernel
def _step(rule: Any, table: RangeTable, run: RunArrays, scratch: _Scratch, share: Share) -> int:
    """Take one thread's steps on its cells."""
    (readings, totals), part = scratch, slice(share.first, share.last)
    for turn in range(share.turn, share.turns):
        if not wait_at_barrier(share, turn):
            return turn
        old = readings[turn & 1]
        for cell in range(share.first, share.last):
            others, weights, total = table.cells[cell], table.weights[cell], np.uint32(0)
            for k in range(others.size):
                total = np.uint32(total + old[others[k]] * weights[k])
            totals[cell] = total
        apply_sums(rule, run, turn, totals[part], share.first, share.last)
        read_line(rule, run.cells[~turn & 1][part], readings[~turn & 1][part])
    return share.turns


class PatchSumsRunner(RangeRunner):
    """Steps a `Window` or a `Convolution` form on a patch."""

    def __init__(self, form: Window | Convolution, patch: Patch, kind: Neighbourhood) -> None:
        super().__init__(form, patch.boundary)
        self._table = patch_range_table(form, patch, kind)
        self._readings = np.full((2, patch.count + 1), self._outside, np.uint16)
        self._totals = np.empty(patch.count, np.uint32)
        self.cost, self.parts = self._table.cells.size // 2, patch.count

    def load_cells(self, cells: Cells) -> None:
        """Take the readings for step 0."""
        _read(self._rule, cells, self._readings[0])

    def take_steps(self, run: RunArrays, share: Share) -> int:
        """Take one thread's steps on its cells, and give the step that it reached."""
        return _step(self._rule, self._table, run, (self._readings, self._totals), share)
