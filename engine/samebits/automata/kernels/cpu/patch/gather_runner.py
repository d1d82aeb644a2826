"""Running a local rule on a patch, by gathering each cell's neighbours into lines beside it."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from samebits.automata.kernels.cpu.local import row_kernels
from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.cpu.local.row_kernels import step_line
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.thread_team import Share, in_step, may_begin
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Local
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, Words32
from samebits.base.jit import kernel

CELLS_FOR_A_THREAD = 1 << 17
_LINE = 512


@kernel
def _step(
    rule: Any,
    table: Words32,
    buffers: tuple[Bytes, Bytes, Ints],
    clock: tuple[int, int],
    share: Share,
) -> int:
    """`table` has the shape (lines, 1 + most neighbours, cells in a line), the cell being first."""
    planes, beside, offsets = buffers[0], buffers[1][share.thread], buffers[2]
    spare = beside[table.shape[1] * _LINE :]
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        old, new, now = planes[turn & 1], planes[~turn & 1], (clock[0], clock[1] + turn)
        for i in range(share.first, share.last):
            for k in range(table.shape[1]):
                sources, line = table[i, k], beside[k * _LINE :]
                for x in range(_LINE):
                    line[x] = old[sources[x]]
            about = Line(0, _LINE, offsets.size, offsets, (0, 0, i * _LINE), now, spare)
            step_line(rule, beside, new[i * _LINE :], about)
    return share.turns


@lru_cache(maxsize=2)
def _table_of(patch: Patch, kind: Neighbourhood) -> Words32:
    """After the cells come one that stands for no neighbour, and one for those past the rim."""
    neighbours, degrees = patch.tiles.contacts[kind]
    most, size = int(degrees.max()), -(-patch.count // _LINE) * _LINE
    table = np.full((size, 1 + most), size, np.uint32)
    table[: patch.count, 0] = np.arange(patch.count)
    missing = np.int32(size) + (np.arange(most) < degrees[:, None])
    table[: patch.count, 1:] = np.where(neighbours[:, :most] < 0, missing, neighbours[:, :most])
    return table.reshape(-1, _LINE, 1 + most).swapaxes(1, 2).copy()


class GatherRunner(Runner):
    def __init__(self, form: Local, patch: Patch, kind: Neighbourhood) -> None:
        self._local, self._table = row_kernels.prepare(form, patch, kind), _table_of(patch, kind)
        size, most = len(self._table) * _LINE, self._table.shape[1] - 1
        self._planes = np.zeros((2, size + 2), np.uint8)
        self._planes[:, size:] = self._local.absent, self._local.outside
        self._offsets = np.arange(1, 1 + most) * _LINE
        self.cost = size * most * self._local.passes // 2

    def run(
        self, cells: Bytes, state: FormState, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        clock, passes = self._local.tick(state, steps), steps * self._local.passes
        threads = max(min(threads, min(passes, 8) * len(cells) // CELLS_FOR_A_THREAD), 1)
        scratch = np.empty((threads, (self._table.shape[1] + 4) * _LINE), np.uint8)
        self._planes[0, : len(cells)] = cells
        buffers = self._planes, scratch, self._offsets
        turns = partial(_step, self._local.rule, self._table, buffers, clock)
        in_step(turns, passes, threads, len(self._table))
        cells[:] = self._planes[passes & 1, : len(cells)]
