"""Small patterns on an endless periodic tiling: what they settle into, and whether they recur."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.sparse import arena, block_codegen, stabilisation
from samebits.automata.kernels.sparse.block_codegen import Stencil
from samebits.automata.rules.forms import Cases, Counts
from samebits.base import heartbeat
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError

_FIRST_BLOCKS = 1 << 10
_FATES = ("settled", "unsettled", "overgrown")


class Limits(NamedTuple):
    generations: int
    population: int
    """A cell counts once for each 1 among the binary digits of its state."""
    period: int


class End(NamedTuple):
    """What a pattern came to."""

    fate: str
    """settled, unsettled or overgrown."""
    generation: int
    clusters: list[bytes]
    """Each is what `cluster_of` reads. Unless it settled, they are just its escaping ships."""


def cluster_of(data: bytes) -> tuple[Ints, int, tuple[int, int]]:
    """Its cells, period and displacement."""
    rows = np.frombuffer(data, np.int32).reshape(-1, 4).astype(np.int64)
    _, period, u, v = rows[0].tolist()
    return rows[1:], period, (u, v)


def _near(stencil: Stencil) -> Ints32:
    rings = [
        sorted({(b.u + a.u, b.v + a.v, b.item) for a in own for b in stencil[a.item]})
        for own in ([(*own, own[0]._replace(item=t, u=0, v=0)) for t, own in enumerate(stencil)])
    ]
    most = max(map(len, rings))
    return np.array([own + [(0, 0, -1)] * (most - len(own)) for own in rings], np.int32)


class Plane:
    """For one thread. Cells are rows of u, v, tile and state."""

    def __init__(self, form: Counts | Cases, states: int, stencil: Stencil, limits: Limits) -> None:
        self._bits, self._near, self._limits = (states - 1).bit_length(), _near(stencil), limits
        self._gap = tuple(np.abs(self._near[..., :2]).max(axis=(0, 1)).tolist())
        if max(self._gap) > block_codegen.DOWN:
            raise InputError("the neighbours of this tiling are too many unit cells apart")
        self._owner, self._code = block_codegen.compiled(form, self._bits, stencil)
        self._make(_FIRST_BLOCKS)

    def _make(self, blocks: int) -> None:
        main, alone = (arena.make(self._code, len(self._near), self._bits, blocks) for _ in "ab")
        cells, spare, self._ends = np.zeros((3, 64 * blocks, 4), np.int32)
        clusters = np.zeros((len(cells) + 1, stabilisation.COLUMNS), np.int32)
        self._bench = stabilisation.Bench(
            *(main, alone, self._near, self._gap, *self._limits),
            *(cells, clusters, spare, np.zeros((2, 32), np.int64)),
        )

    def _grow(self) -> None:
        self._make(2 * len(self._bench.main.links))

    def ends(self, patterns: Sequence[Ints | Ints32], generation: int = 0) -> list[End]:
        """Of patterns that have run so many generations."""
        cells = np.concatenate(patterns, dtype=np.int32)
        starts, found = np.cumsum([0, *map(len, patterns)]), list[End]()
        while len(found) < len(patterns):
            heartbeat.beat()
            rest = starts[len(found) :]
            used, had_room = stabilisation.settle_each(
                self._bench, cells, rest, generation, self._ends
            )
            found += _read(self._ends[:used])
            if not had_room:
                self._grow()
        return found

    def cycle(self, cells: Ints) -> tuple[int, tuple[int, int]] | None:
        """The period and displacement with which the cells recur, if they do within the limits."""
        while True:
            bench, row = self._bench, self._bench.clusters[0]
            recurs = stabilisation.recurs(bench, cells.astype(np.int32), bench.longest, row)
            if not bench.alone.counts[arena.FULL]:
                return (int(row[1]), (int(row[2]), int(row[3]))) if recurs else None
            self._grow()


def _read(ends: Ints32) -> list[End]:
    data, numbers, row, found = ends.tobytes(), ends.ravel().data, 0, []
    while row < len(ends):
        (count, generation, fate), clusters = numbers[4 * row : 4 * row + 3], []
        row += 1
        for _ in range(count):
            clusters.append(data[16 * row : 16 * (row := row + 1 + numbers[4 * row])])
        found.append(End(_FATES[fate], generation, clusters))
    return found
