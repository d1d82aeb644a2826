"""Objects on the unbounded plane, followed through their cycles.

`space` describes the two ways to hold live cells, called cells and patterns.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.sparse import coordinates
from samebits.automata.kernels.sparse.graph_stepping import Graph, step_pattern
from samebits.automata.kernels.sparse.sparse_plane import SparsePlane
from samebits.automata.kernels.stencil_networks import Stencil
from samebits.automata.objects import names
from samebits.automata.objects.space import ObjectSpace
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError

_MOST_CELLS = 1 << 24


def evolve(graph: Graph, pattern: Ints, generations: int) -> Iterator[Ints]:
    """Yield a pattern, and then the pattern after each of `generations` steps."""
    yield pattern
    for _ in range(generations):
        yield (pattern := step_pattern(graph, pattern))


def take_period(phases: Iterable[Ints], key: Callable[[Ints], bytes]) -> list[Ints]:
    """Take phases up to and including the first that has the same key as phase 0."""
    taken: list[Ints] = []
    for phase in phases:
        taken.append(phase)
        if len(taken) > 1 and key(phase) == key(taken[0]):
            return taken
    raise AssertionError("two kernels disagree on whether a pattern recurs")


@lru_cache(maxsize=32)
def _torus_neighbours(stencil: Stencil, width: int, height: int) -> Ints32:
    table = np.full((height, width, len(stencil), max(map(len, stencil))), -1, np.int32)
    v, u = np.mgrid[:height, :width]
    for tile, neighbours in enumerate(stencil):
        for k, neighbour in enumerate(neighbours):
            x, y = (u + neighbour.u) % width, (v + neighbour.v) % height
            table[:, :, tile, k] = (y * width + x) * len(stencil) + neighbour.item
    return table.reshape(-1, table.shape[-1])


class Torus(NamedTuple):
    """A rectangle of the plane as a graph. Its edges wrap, so patterns must keep off them."""

    graph: Graph
    frame: coordinates.Frame
    height: int

    @classmethod
    def around(cls, space: ObjectSpace, cells: Ints, margin: int) -> Torus:
        """Make a torus that has at least `margin` unit cells on each side of some cells."""
        left, top, right, bottom = coordinates.bounds(cells)
        spans = right - left + 2 * margin, bottom - top + 2 * margin
        width, height = (span // 16 * 16 + 16 for span in spans)  # Few sizes, so few tables.
        if (count := width * height * len(space.stencil)) > _MOST_CELLS:
            problem = f"an object needs a box of {count:,} cells, and the limit is {_MOST_CELLS:,}"
            raise InputError(f"{problem}. If it has parts that lie far apart, take a census of it")
        table = _torus_neighbours(space.stencil, width, height)
        frame = left - margin, top - margin, width, len(space.stencil)
        return cls(space.make_graph(table), frame, height)

    def to_pattern(self, cells: Ints) -> Ints:
        """Convert cells of the plane into a sorted pattern on the graph."""
        coordinates.pack(cells, self.frame, pattern := np.empty(len(cells), np.int64))
        pattern.sort()
        return pattern

    def to_cells(self, pattern: Ints) -> Ints:
        """Convert a pattern on the graph into cells of the plane."""
        coordinates.unpack(pattern, self.frame, cells := np.empty((len(pattern), 4), np.int64))
        return cells

    def clearance(self, pattern: Ints) -> int:
        """Return the fewest unit cells that lie between a pattern and an edge."""
        left, top, right, bottom = coordinates.bounds(self.to_cells(pattern))
        u, v, width, _ = self.frame
        return min(left - u, top - v, u + width - 1 - right, v + self.height - 1 - bottom)


def evolve_on_torus(space: ObjectSpace, cells: Ints, generations: int) -> tuple[Torus, list[Ints]]:
    """Evolve cells on a torus that is large enough to stand for the plane. Return its patterns."""
    clearance = 2 * space.reach
    margin = clearance + 4
    while True:
        torus = Torus.around(space, cells, margin)
        phases = list(evolve(torus.graph, torus.to_pattern(cells), generations))
        if torus.clearance(np.concatenate(phases)) >= clearance:
            return torus, phases
        margin *= 2


class Cycle(NamedTuple):
    """An object that recurs on the plane: the cells of each phase, and how far it moves."""

    phases: list[Ints]
    shift: Ints
    """The displacement (u, v) in one period."""

    @classmethod
    def trace(cls, space: ObjectSpace, cells: Ints, max_period: int) -> Cycle:
        """Follow cells for one period, which is known to be at most `max_period` generations."""
        torus, patterns = evolve_on_torus(space, cells, max_period)
        *phases, last = take_period(map(torus.to_cells, patterns), names.as_key)
        return cls(phases, last[0, :2] - phases[0][0, :2])

    @classmethod
    def find(cls, space: ObjectSpace, cells: Ints, plane: SparsePlane) -> Cycle | None:
        """Return the cycle of some cells, or None if they don't recur within the plane's limits."""
        return cls.trace(space, cells, found[0]) if (found := plane.find_cycle(cells)) else None

    @property
    def period(self) -> int:
        """The number of generations in the cycle."""
        return len(self.phases)

    def cells_at(self, generation: int, offset: Ints | int = 0) -> Ints:
        """Return the cells at any generation, even a negative one, moved by `offset` (u, v)."""
        laps, phase = divmod(generation, self.period)
        return np.add(self.phases[phase], (*(laps * self.shift + offset), 0, 0))
