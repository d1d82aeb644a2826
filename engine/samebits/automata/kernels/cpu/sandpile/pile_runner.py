"""Running sandpiles: from a list of the unstable cells, or on whole planes of bytes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ages import age_cells, in_turns
from samebits.automata.kernels.cpu.lattice.lattice_runner import LatticeRunner
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.domain import Land, centre, neighbour_table
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Ints, Ints32, Words32
from samebits.base.jit import inline, kernel
from samebits.exact.streams import choice, draw

_TOPPLINGS_AT_ONCE = 1 << 24
_NO_MEMORY = np.zeros(0, np.int64)


class _Graph(NamedTuple):
    table: Ints32
    degrees: Bytes
    lists: Words32
    """The unstable cells, those that topple in this round, and what each of those gives."""


@inline
def _add(graph: _Graph, heights: Words32, cell: int, grains: int, count: int) -> int:
    """Gives the new count of unstable cells."""
    at = np.uint64(cell)
    before, degree = np.int64(heights[at]), np.int64(graph.degrees[at])
    heights[at], graph.lists[0, np.uint64(count)] = before + grains, cell
    return int(count + ((before < degree) & (before + grains >= degree)))


@inline
def _round(graph: _Graph, heights: Words32, memory: Ints, count: int) -> int:
    unstable, toppling, shares = graph.lists[0], graph.lists[1], graph.lists[2]
    for i in range(count):
        cell = toppling[i] = unstable[i]
        degree = np.uint32(graph.degrees[cell])
        shares[i], heights[cell] = heights[cell] // degree, heights[cell] % degree
    found = 0
    for i in range(count):
        for k in range(graph.degrees[toppling[i]]):
            other = graph.table[toppling[i], k]
            if other < 0:
                memory[0] += shares[i]
            else:
                found = _add(graph, heights, other, shares[i], found)
    return found


@kernel
def _list_unstable(graph: _Graph, heights: Words32) -> int:
    count = 0
    for cell in range(heights.size):
        graph.lists[0, count] = cell
        count += heights[cell] >= graph.degrees[cell]
    return count


@kernel
def _steps(
    graph: _Graph, heights: Words32, memory: Ints, rule: tuple[int, int, int], left: Ints
) -> None:
    """Go on for a while. `left` holds the steps, the unstable cells, and 1 within a step.

    `rule` is the grains, the cell that they fall on or -1 for rain, and whether to settle.
    """
    (grains, target, settles), count, work = rule, left[1], 0
    while left[0] and work < _TOPPLINGS_AT_ONCE:
        if not left[2] and target >= 0:
            count = _add(graph, heights, target, grains, count)
        elif not left[2]:
            key = int(np.int64(draw(memory[1], memory[2])))
            for grain in range(grains):
                count = _add(graph, heights, choice(key, grain, heights.size), 1, count)
            memory[2], work = memory[2] + 1, work + grains
        work, count = work + count + 1, _round(graph, heights, memory, count)
        left[2] = settles and count > 0
        left[0] = left[0] - 1 + left[2] if count or grains else 0
    left[1] = count


class PileRunner(Runner):
    def __init__(self, form: Toppling, land: Land, kind: Neighbourhood) -> None:
        self._form, self._land, self._kind = form, land, kind
        self._degrees = land.degrees(kind)
        self._plain = isinstance(land, Grid) and not (form.grains or form.settles)
        self.keeps_ages, self.cost = True, land.count // 16 + 100 * form.grains

    @cached_property
    def _graph(self) -> _Graph:
        degrees = np.broadcast_to(self._degrees, self._land.shape).flatten()
        lists = np.empty((3, self._land.count + 1), np.uint32)
        return _Graph(neighbour_table(self._land, self._kind), degrees, lists)

    @cached_property
    def lattice(self) -> LatticeRunner:
        assert isinstance(self._land, Grid)
        return LatticeRunner(self._form, self._land, self._kind)

    def is_low(self, heights: Words32) -> bool:
        highest = heights.reshape(self._land.shape).max(axis=(0, 2), keepdims=True)
        return bool((highest < 2 * self._degrees).all())

    def compile(self, cells: Words32, memory: Ints) -> None:
        if self._plain:
            self.lattice.compile(np.zeros(0, np.uint8), _NO_MEMORY)
        if not (self._plain and self.is_low(cells)):
            self.by_list(cells, memory, 0, self._form)
            age_cells(cells[:0], cells[:0], cells[:0].view("u1"))

    def expect(self, steps: int) -> None:
        if self._plain:
            self.lattice.expect(steps)

    def run(
        self, cells: Words32, memory: Ints, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        if not (self._plain and self.is_low(cells)):
            for now in in_turns(cells, ages, steps):
                self.by_list(cells, memory, now, self._form)
            return
        low = cells.astype(np.uint8)
        self.lattice.run(low, _NO_MEMORY, steps, threads, ages)
        memory[0] += int(cells.sum(dtype=np.int64)) - int(low.sum(dtype=np.int64))
        cells[:] = low

    def by_list(self, cells: Words32, memory: Ints, steps: int, form: Toppling) -> None:
        rule = form.grains, -1 if form.rain else self._centre, int(form.settles)
        left = np.array([steps, _list_unstable(self._graph, cells), 0])
        _steps(self._graph, cells, memory, rule, left)
        while left[0]:
            heartbeat.beat()
            _steps(self._graph, cells, memory, rule, left)

    @cached_property
    def _centre(self) -> int:
        return centre(self._land)
