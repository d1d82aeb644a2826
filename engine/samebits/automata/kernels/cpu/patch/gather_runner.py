"""Running any local rule on a patch, by gathering neighbours into lines for a row kernel.

A row kernel needs neighbour k of every cell at the same offset. So the cells are taken 512 at a
time, and a table of indices copies their neighbours into a thread's scratch:

    plane      | the cells, padded to whole lines | no neighbour | outside |
    gathered   | 512 cells | neighbour 0 of each | neighbour 1 of each | ... | kernel's scratch |

The plane's last two bytes stand in for a neighbour that a cell of low degree lacks, and for one
past the boundary. There are two planes: a step reads one and writes the other.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from samebits.automata.kernels.cpu.local import row_kernels
from samebits.automata.kernels.cpu.local.row_arguments import CellLine
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.thread_team import Share, run_in_lockstep, wait_at_barrier
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Local
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, UInts32
from samebits.base.jit import kernel

MIN_CELLS_PER_THREAD, _REPAYING_STEPS = 1 << 17, 8
"""A thread is worth starting if it updates this many cells within this many steps."""
_LINE, _SCRATCH_LINES = 512, 4
"""The cells in a line, and the lines of scratch that a row kernel is given."""
_Buffers = tuple[Bytes, Bytes, Ints]
"""The two planes, each thread's gathered lines, and the offset of each neighbour's line."""


@kernel
def _step(rule: Any, table: UInts32, arrays: _Buffers, clock: tuple[int, int], share: Share) -> int:
    """Take one thread's turns on its lines. Each turn is one pass of the rule."""
    planes, gathered, offsets = arrays[0], arrays[1][share.thread], arrays[2]
    scratch = gathered[table.shape[1] * _LINE :]
    for turn in range(share.turn, share.turns):
        if not wait_at_barrier(share, turn):
            return turn
        old, new, now = planes[turn & 1], planes[~turn & 1], (clock[0], clock[1] + turn)
        for i in range(share.first, share.last):
            for k in range(table.shape[1]):
                sources, target = table[i, k], gathered[k * _LINE :]
                for x in range(_LINE):
                    target[x] = old[sources[x]]
            line = CellLine(0, _LINE, offsets.size, offsets, (0, 0, i * _LINE), now, scratch)
            row_kernels.step_line(rule, gathered, new[i * _LINE :], line)
    return share.turns


@lru_cache(maxsize=2)
def _gather_table(patch: Patch, kind: Neighbourhood) -> UInts32:
    """Indices into a plane, of shape (lines, 1 + most neighbours, cells in a line).

    Index `size` is the byte for no neighbour, and `size + 1` the byte for one past the boundary.
    """
    neighbours, degrees = patch.tiles.neighbours[kind]
    most, size = int(degrees.max()), -(-patch.count // _LINE) * _LINE
    table = np.full((size, 1 + most), size, np.uint32)
    table[: patch.count, 0] = np.arange(patch.count)
    stand_ins = np.int32(size) + (np.arange(most) < degrees[:, None])
    table[: patch.count, 1:] = np.where(neighbours[:, :most] < 0, stand_ins, neighbours[:, :most])
    return table.reshape(-1, _LINE, 1 + most).swapaxes(1, 2).copy()


class GatherRunner(Runner):
    """Steps a local form on a patch, with the same row kernels as on a lattice."""

    def __init__(self, form: Local, patch: Patch, kind: Neighbourhood) -> None:
        self._prepared = row_kernels.prepare(form, patch, kind)
        self._table = _gather_table(patch, kind)
        size, most = len(self._table) * _LINE, self._table.shape[1] - 1
        self._planes = np.zeros((2, size + 2), np.uint8)
        self._planes[:, size:] = self._prepared.absent, self._prepared.outside
        self._offsets = np.arange(1, 1 + most) * _LINE
        self.cost = size * most * self._prepared.passes // 2

    def run(self, cells: Bytes, state: FormState, steps: int, threads: int) -> None:
        """Advance `cells` and the rule's clock in place."""
        clock, passes = self._prepared.tick(state, steps), steps * self._prepared.passes
        worthwhile = min(passes, _REPAYING_STEPS) * len(cells) // MIN_CELLS_PER_THREAD
        threads = max(min(threads, worthwhile), 1)
        gathered = np.empty((threads, (self._table.shape[1] + _SCRATCH_LINES) * _LINE), np.uint8)
        self._planes[0, : len(cells)] = cells
        buffers = self._planes, gathered, self._offsets
        take_turns = partial(_step, self._prepared.rule, self._table, buffers, clock)
        run_in_lockstep(take_turns, passes, threads, len(self._table))
        cells[:] = self._planes[passes & 1, : len(cells)]
