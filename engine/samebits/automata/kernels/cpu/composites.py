"""Runners that are made of others."""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.tilings.golly_topologies import Joins
from samebits.base.arrays import Bytes, Ints


class TurnsRunner(Runner):
    """Two runners that take steps in turn."""

    def __init__(self, runners: Sequence[Runner]) -> None:
        self._runners, self.cost = runners, 4 * runners[0].cost + 50_000

    def compile(self, cells: Bytes, memory: Ints) -> None:
        for runner in self._runners:
            runner.compile(cells, memory[:0])

    def run(
        self, cells: Bytes, memory: Ints, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        for _ in range(steps):
            self._runners[memory[0]].run(cells, memory[:0], 1, threads)
            memory[0] ^= 1


class JoinedRunner(Runner):
    """Squares whose edges are joined in some other way than a torus's. `inner` runs on a grid
    with a rim of one more cell, which is filled in before each step."""

    def __init__(self, inner: Runner, joins: Joins) -> None:
        width, height = joins.size
        self._inner, self._whole = inner, np.zeros((height + 2, width + 2), np.uint8)
        rim = np.pad(np.zeros((height, width), bool), 1, constant_values=True)
        y, x = self._rim = np.nonzero(rim)
        x, y = joins.source(x - 1, y - 1)
        self._sources, self.cost = (y + 1, x + 1), 4 * inner.cost + 50_000

    def compile(self, cells: Bytes, memory: Ints) -> None:
        self._inner.compile(self._whole.ravel(), memory)

    def run(
        self, cells: Bytes, memory: Ints, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        whole, own = self._whole, self._whole[1:-1, 1:-1]
        own[:] = cells.reshape(own.shape)
        for _ in range(steps):
            whole[self._rim] = whole[self._sources]
            self._inner.run(whole.ravel(), memory, 1, threads)
        cells.reshape(own.shape)[:] = own
