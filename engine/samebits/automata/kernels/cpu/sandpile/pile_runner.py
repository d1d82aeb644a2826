"""Stepping sandpiles, either from a worklist of the unstable cells or as a local rule on bytes.

The worklist takes heights of 32 bits on any graph. It has three rows, with an entry for each cell:

    lists[_WAITING]   the cells that are unstable, and will topple in the next round
    lists[_TOPPLING]  the cells that topple in this round
    lists[_SHARES]    the grains that each toppling cell gives to each neighbour
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ages import age_cells, split_for_ages
from samebits.automata.kernels.cpu.lattice.lattice_runner import LatticeRunner
from samebits.automata.kernels.cpu.runner import AgeingRunner, Ages
from samebits.automata.rules.form_states import Pile
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.domain import Domain, central_cell, neighbour_table
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Ints, Ints32, UInts32
from samebits.base.jit import inline, kernel
from samebits.exact.streams import choice, draw

_TOPPLINGS_AT_ONCE = 1 << 24
_WAITING, _TOPPLING, _SHARES = range(3)
_LOST, _KEY, _STEP, _STEPS_LEFT, _UNSTABLE, _MID_STEP = range(6)
"""The entries of `counters`, which carries a run over from one call of the kernel to the next."""


class _Worklist(NamedTuple):
    table: Ints32
    degrees: Bytes
    lists: UInts32


@inline
def _add(work: _Worklist, heights: UInts32, cell: int, grains: int, count: int) -> int:
    """Add grains to a cell, and list it if that makes it unstable. Gives the list's new length.

    To avoid a branch, the cell is always written, and the list grows only if it became unstable.
    That is why the lists have one spare entry.
    """
    at = np.uint64(cell)
    before, degree = np.int64(heights[at]), np.int64(work.degrees[at])
    heights[at], work.lists[_WAITING, np.uint64(count)] = before + grains, cell
    return int(count + ((before < degree) & (before + grains >= degree)))


@inline
def _topple_all(work: _Worklist, heights: UInts32, counters: Ints, count: int) -> int:
    """Topple the `count` listed cells at once. Gives the count that are unstable afterwards."""
    unstable, toppling, shares = work.lists[_WAITING], work.lists[_TOPPLING], work.lists[_SHARES]
    for i in range(count):
        cell = toppling[i] = unstable[i]
        degree = np.uint32(work.degrees[cell])
        shares[i], heights[cell] = heights[cell] // degree, heights[cell] % degree
    found = 0
    for i in range(count):
        for k in range(work.degrees[toppling[i]]):
            other = work.table[toppling[i], k]
            if other < 0:
                counters[_LOST] += shares[i]
            else:
                found = _add(work, heights, other, shares[i], found)
    return found


@kernel
def _list_unstable(work: _Worklist, heights: UInts32) -> int:
    count = 0
    for cell in range(heights.size):
        work.lists[_WAITING, count] = cell
        count += heights[cell] >= work.degrees[cell]
    return count


@kernel
def _steps(work: _Worklist, heights: UInts32, rule: tuple[int, int, int], counters: Ints) -> None:
    """Step until no steps are left, or until it is time to let Python handle Ctrl-C.

    `rule` is the grains, the cell that they fall on or -1 for rain, and whether to settle.
    """
    (grains, target, settles), count, effort = rule, counters[_UNSTABLE], 0
    while counters[_STEPS_LEFT] and effort < _TOPPLINGS_AT_ONCE:
        if not counters[_MID_STEP] and target >= 0:
            count = _add(work, heights, target, grains, count)
        elif not counters[_MID_STEP]:
            key = int(np.int64(draw(counters[_KEY], counters[_STEP])))
            for grain in range(grains):
                count = _add(work, heights, choice(key, grain, heights.size), 1, count)
            counters[_STEP], effort = counters[_STEP] + 1, effort + grains
        effort, count = effort + count + 1, _topple_all(work, heights, counters, count)
        counters[_MID_STEP] = settles and count > 0
        steps_left = counters[_STEPS_LEFT] - 1 + counters[_MID_STEP]
        counters[_STEPS_LEFT] = steps_left if count or grains else 0
    counters[_UNSTABLE] = count


class PileRunner(AgeingRunner):
    """Steps a `Toppling` form. Low piles on a grid that get no more grains run as a local rule."""

    def __init__(self, form: Toppling, domain: Domain, kind: Neighbourhood) -> None:
        self._form, self._domain, self._kind = form, domain, kind
        self._degrees = domain.degrees(kind)
        self._is_local = isinstance(domain, Grid) and not form.needs_sink
        self.cost = domain.count // 16 + 100 * form.grains

    @cached_property
    def _worklist(self) -> _Worklist:
        degrees = np.broadcast_to(self._degrees, self._domain.shape).flatten()
        lists = np.empty((3, self._domain.count + 1), np.uint32)
        return _Worklist(neighbour_table(self._domain, self._kind), degrees, lists)

    @cached_property
    def lattice(self) -> LatticeRunner:
        """The runner for heights that are low, and held in bytes."""
        assert isinstance(self._domain, Grid)
        return LatticeRunner(self._form, self._domain, self._kind)

    def is_low(self, heights: UInts32) -> bool:
        """Whether each height is below twice its degree. Toppling keeps that true."""
        highest = heights.reshape(self._domain.shape).max(axis=(0, 2), keepdims=True)
        return bool((highest < 2 * self._degrees).all())

    def compile(self, cells: UInts32, state: Pile) -> None:
        """Load the machine code of whichever methods these cells will need."""
        if self._is_local:
            self.lattice.compile(np.zeros(0, np.uint8), state)
        if not (self._is_local and self.is_low(cells)):
            self.run_worklist(cells, state, 0, self._form)
            age_cells(cells[:0], cells[:0], cells[:0].view("u1"))

    def expect(self, steps: int) -> None:
        """Let the local rule compile a circuit, if the run is long enough to repay it."""
        if self._is_local:
            self.lattice.expect(steps)

    def run(self, cells: UInts32, state: Pile, steps: int, threads: int, ages: Ages = None) -> None:
        """Step the heights, and add the grains that leave to `state.lost`."""
        if not (self._is_local and self.is_low(cells)):
            for count in split_for_ages(cells, ages, steps):
                self.run_worklist(cells, state, count, self._form)
            return
        low = cells.astype(np.uint8)
        self.lattice.run(low, state, steps, threads, ages)
        state.lost += int(cells.sum(dtype=np.int64)) - int(low.sum(dtype=np.int64))
        cells[:] = low

    def run_worklist(self, cells: UInts32, state: Pile, steps: int, form: Toppling) -> None:
        """Take steps of `form`, which need not be the runner's form, from the worklist."""
        rule = form.grains, -1 if form.rain else self._centre, int(form.settles)
        counters = np.array([0, *state.clock(), steps, _list_unstable(self._worklist, cells), 0])
        _steps(self._worklist, cells, rule, counters)
        while counters[_STEPS_LEFT]:
            heartbeat.beat()
            _steps(self._worklist, cells, rule, counters)
        state.lost += int(counters[_LOST])
        state.advance(steps)

    @cached_property
    def _centre(self) -> int:
        return central_cell(self._domain)
