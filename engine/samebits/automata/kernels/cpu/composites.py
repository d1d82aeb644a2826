"""Runners that wrap other runners: for alternating rules, and for Golly's topologies."""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import FormState, Phase
from samebits.automata.tilings.golly_topologies import GollyTopology
from samebits.base.arrays import Bytes

_SINGLE_STEP_SLOWDOWN, _CALL_COST = 4, 50_000
"""Taking one step in each call forgoes temporal blocking, and pays Python's nanoseconds."""


class AlternatingRunner(Runner):
    """Steps an `Alternating` form with a runner for each phase. The phases keep no state."""

    def __init__(self, runners: Sequence[Runner]) -> None:
        self._runners = runners
        self.cost = _SINGLE_STEP_SLOWDOWN * runners[0].cost + _CALL_COST

    def compile(self, cells: Bytes, state: Phase) -> None:
        """Load the machine code of both phases."""
        for runner in self._runners:
            runner.compile(cells, FormState())

    def run(self, cells: Bytes, state: Phase, steps: int, threads: int) -> None:
        """Take one step at a time, each with the runner of its phase."""
        for _ in range(steps):
            self._runners[state.phase].run(cells, FormState(), 1, threads)
            state.advance(1)


class TopologyRunner(Runner):
    """Steps squares whose edges are joined as a Klein bottle, a cross-surface or a sphere.

    `inner` runs on a grid that has a halo of one more cell on every side.
    """

    def __init__(self, inner: Runner, topology: GollyTopology) -> None:
        width, height = topology.size
        self._inner, self._padded = inner, np.zeros((height + 2, width + 2), np.uint8)
        is_halo = np.pad(np.zeros((height, width), bool), 1, constant_values=True)
        y, x = self._halo = np.nonzero(is_halo)
        x, y = topology.joined_cells(x - 1, y - 1)
        self._sources = y + 1, x + 1
        self.cost = _SINGLE_STEP_SLOWDOWN * inner.cost + _CALL_COST

    def compile(self, cells: Bytes, state: FormState) -> None:
        """Load the inner runner's machine code."""
        self._inner.compile(self._padded.ravel(), state)

    def run(self, cells: Bytes, state: FormState, steps: int, threads: int) -> None:
        """Before each step, fill the halo from the cells that it is joined to."""
        padded, interior = self._padded, self._padded[1:-1, 1:-1]
        interior[:] = cells.reshape(interior.shape)
        for _ in range(steps):
            padded[self._halo] = padded[self._sources]
            self._inner.run(padded.ravel(), state, 1, threads)
        cells.reshape(interior.shape)[:] = interior
