"""When a world first reaches its rim: the cells that have a neighbour past the boundary."""

import numpy as np

from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.grid import Grid
from samebits.base import heartbeat


def first_touch(scene: AutomataScene, generations: int, threads: int) -> int | None:
    """The generation in which a step first puts a non-zero cell or an ant on the rim.

    Every step counts, not only the last of a generation. Steps are taken in leaps that are too
    short for anything to cross the gap that is left.
    """
    probe = _Probe(scene, Hardware(threads))
    try:
        probe.step(generations)
    except _TouchedError as touched:
        return int(touched.args[0])
    return None if _Gauge(probe.state).safe_steps() else probe.state.generation


class _TouchedError(Exception):
    """Ends a probe's run, with the generation."""


class _Probe(Simulation):
    def _advance(self, state: State, generations: int, left: int) -> None:
        gauge = _Gauge(state)
        if not (safe := gauge.safe_steps()):
            raise _TouchedError(state.generation)
        turns = [(p, f) for own, f in zip(state.programs, state.fields, strict=True) for p in own]
        together = generations if len(turns) == 1 else 1
        for done in range(0, generations if turns else 0, together):
            for program, field in turns:
                steps, taken = together * program.steps_per_gen, 0
                while taken < steps:
                    heartbeat.beat()
                    leap = min(safe, steps - taken, 1024)
                    alone = [program._replace(steps_per_gen=1)]
                    self._backends.run(alone, field.states, field.contents, leap, leap + MAX_AGE)
                    taken, safe = taken + leap, safe - leap or gauge.safe_steps()
                    if not safe:
                        late = -(-taken // program.steps_per_gen)
                        raise _TouchedError(state.generation + done + late)


class _Gauge:
    def __init__(self, state: State) -> None:
        self._state, grid = state, state.grid
        by_contact = all(automaton.form.grows_by_contact for automaton in state.automata)
        self._leaps = by_contact and grid.boundary != "live"
        self._rim, self._reach = grid.boundary_mask().reshape(grid.shape), 0
        if isinstance(grid, Grid):
            others = {other for others in grid.stencil("touch") for other in others}
            across = (
                np.abs(grid.column_offsets(other, np.arange(grid.height))).max() for other in others
            )
            self._reach = int(max(*across, *(abs(other.v) for other in others)))

    def safe_steps(self) -> int:
        """How many steps may be taken before looking again, or 0 if the rim is reached."""
        grid = self._state.grid
        used = np.zeros(grid.shape, bool)
        for field in self._state.fields:
            used |= field.cells.reshape(grid.shape) > 0
        for ants in self._state.ants:
            used[ants.y, ants.tile, ants.x] = True
        if np.any(used & self._rim):
            return 0
        if not (self._leaps and self._reach):
            return 1
        rows, columns = np.flatnonzero(used.any(axis=(1, 2))), np.flatnonzero(used.any(axis=(0, 1)))
        if not len(rows):
            return 1 << 30
        gap = min(rows[0], columns[0], grid.height - 1 - rows[-1], grid.shape[2] - 1 - columns[-1])
        return max(int(gap) // self._reach - 1, 1)
