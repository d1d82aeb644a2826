"""From the clusters that a pattern settles into on an endless tiling to records of objects."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.sparse.block_codegen import Stencil
from samebits.automata.kernels.sparse.graph_stepping import Graph, step_pattern
from samebits.automata.kernels.sparse.sparse_plane import decode_cluster
from samebits.automata.kernels.sparse.splitting import split
from samebits.automata.tilings.periodic.symmetries import symmetries
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base.arrays import Ints, Ints32
from samebits.search import names
from samebits.search.records import Record, record
from samebits.search.rule_space import RuleSpace

_REMEMBERED = 1 << 16


@lru_cache(maxsize=32)
def _table(stencil: Stencil, width: int, height: int) -> Ints32:
    table = np.full((height, width, len(stencil), max(map(len, stencil))), -1, np.int32)
    v, u = np.mgrid[:height, :width]
    for tile, others in enumerate(stencil):
        for k, other in enumerate(others):
            x, y = (u + other.u) % width, (v + other.v) % height
            table[:, :, tile, k] = (y * width + x) * len(stencil) + other.item
    return table.reshape(-1, table.shape[-1])


class Box(NamedTuple):
    """A part of the endless tiling as a graph. It wraps, so patterns must keep off its edges."""

    graph: Graph
    corner: Ints
    shape: tuple[int, int, int]

    @classmethod
    def about(cls, habitat: RuleSpace, cells: Ints, margin: int) -> "Box":
        low, high = cells[:, :2].min(axis=0) - margin, cells[:, :2].max(axis=0) + margin
        width, height = ((high - low) // 16 * 16 + 16).tolist()
        table = _table(habitat.stencil, width, height)
        return cls(habitat.graph(table), low, (height, width, len(habitat.stencil)))

    def pattern(self, cells: Ints) -> Ints:
        u, v = (cells[:, :2] - self.corner).T
        return np.sort(((v * self.shape[1] + u) * self.shape[2] + cells[:, 2]) << 8 | cells[:, 3])

    def cells(self, pattern: Ints) -> Ints:
        v, u, tile = np.unravel_index(pattern >> 8, self.shape)
        return np.stack([u + self.corner[0], v + self.corner[1], tile, pattern & 255], axis=1)


def history(habitat: RuleSpace, cells: Ints, generations: int) -> tuple[Box, list[Ints]]:
    """The cells and each of so many generations after them, in a box that is large enough."""
    rim = 2 * max(stencil_reach(habitat.stencil))
    margin = rim + 4
    while True:
        box = Box.about(habitat, cells, margin)
        phases = [box.pattern(cells)]
        for _ in range(generations):
            phases.append(step_pattern(box.graph, phases[-1]))
        used = box.cells(np.concatenate(phases))[:, :2] - box.corner
        if used.min() >= rim and (used.max(axis=0) + rim < box.shape[1::-1]).all():
            return box, phases
        margin *= 2


def _recurrence(phases: list[Ints]) -> tuple[int, Ints]:
    """The least period and its displacement, from cells in order."""
    for period, later in enumerate(phases[1:], 1):
        if len(later) == len(phases[0]):
            moves = later - phases[0]
            if (moves == moves[0]).all() and not moves[0, 2:].any():
                return period, moves[0, :2]
    raise AssertionError("two kernels disagree on whether a pattern recurs")


class Namer:
    def __init__(self, habitat: RuleSpace) -> None:
        self._habitat, self.symmetries = habitat, symmetries(habitat.endless.unit)
        self.objects_in = lru_cache(_REMEMBERED)(self._objects_in)
        self._objects = lru_cache(_REMEMBERED)(self._split)
        self._record = lru_cache(_REMEMBERED)(self._verified)

    def _objects_in(self, cluster: bytes) -> list[Record]:
        cells, period, _ = decode_cluster(cluster)
        return self._objects(names.as_key(cells), period)

    def _split(self, key: bytes, period: int) -> list[Record]:
        box, phases = history(self._habitat, names.from_key(key), period)
        return [self.record_of(box.cells(own[0]), period) for own in split(box.graph, phases)]

    def record_of(self, cells: Ints, period: int) -> Record:
        """Of one object, whose own period divides this one."""
        return self._record(names.as_key(cells), period)

    def _cycle(self, cells: Ints, within: int) -> tuple[list[Ints], Ints]:
        box, patterns = history(self._habitat, cells, within)
        period, shift = _recurrence(phases := [box.cells(own) for own in patterns])
        return phases[:period], shift

    def _verified(self, key: bytes, within: int) -> Record:
        phases, _ = self._cycle(names.from_key(key), within)
        code, cells = names.least(phases, self.symmetries)
        # Turned, a ship may take longer to go a whole number of unit cells.
        phases, shift = self._cycle(cells, len(phases) * len(self.symmetries[0].images))
        period = len(phases)
        kind, prefix = names.class_of(len(cells), period, bool(shift.any()))
        moved = {"displacement": shift.tolist()} if shift.any() else {}
        facts = {"population": len(cells), "period": period, **moved}
        return record(kind, prefix + code, self._habitat.open_scene(cells, **facts), **facts)
