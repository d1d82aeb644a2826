"""The claim `never_reaches_edge`. The edge is the cells with a neighbour past the boundary."""

import numpy as np

from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.tilings.grid import Grid
from samebits.base import heartbeat

_LONGEST_LEAP = 1024


def check_edge(world: Simulation, never: bool) -> str | None:
    """Run the scene to the end of its figure, or of a claimed period, and watch the edge."""
    scene = world.scene
    generations = scene.steps + max(scene.shown_steps, scene.claims.period or 0)
    if (touched := find_first_contact(scene, generations, world.hardware.threads)) is None:
        return None if never else "the scene claims to reach the edge, and never does"
    failure = f"the scene claims never to reach the edge, and does in generation {touched}"
    return failure if never else None


def find_first_contact(scene: AutomataScene, generations: int, threads: int) -> int | None:
    """The generation in which a step first puts a non-zero cell or an ant on the edge.

    Every step counts, not only the last of a generation. Steps are taken in leaps that are too
    short for anything to cross the gap that is left.
    """
    probe = _Probe(scene, Hardware(threads))
    try:
        probe.step(generations)
    except _TouchedError as touched:
        return int(touched.args[0])
    return None if _Clearance(probe.state).safe_steps() else probe.state.generation


class _TouchedError(Exception):
    """Ends a probe's run, with the generation."""


class _Probe(Simulation):
    """A world that steps each automaton in safe leaps, and stops when the edge is reached."""

    def _advance(self, state: WorldState, generations: int, left: int) -> None:
        """Step in leaps, and raise `_TouchedError` when the edge is reached.

        Several automata must take turns in each generation, but a lone one can run on through them
        all. A probe needs no ages, so it says that they are next read more than `MAX_AGE`
        generations later.
        """
        clearance = _Clearance(state)
        if not (safe := clearance.safe_steps()):
            raise _TouchedError(state.generation)
        turns = [(p, field) for i, field in enumerate(state.fields) for p in state.programs[i]]
        together = generations if len(turns) == 1 else 1
        for done in range(0, generations if turns else 0, together):
            for program, field in turns:
                steps, taken = together * program.steps_per_gen, 0
                while taken < steps:
                    heartbeat.beat()
                    leap = min(safe, steps - taken, _LONGEST_LEAP)
                    alone = [program._replace(steps_per_gen=1)]
                    self._backends.run(alone, field, leap, leap + MAX_AGE)
                    taken, safe = taken + leap, safe - leap or clearance.safe_steps()
                    if not safe:
                        late = -(-taken // program.steps_per_gen)
                        raise _TouchedError(state.generation + done + late)


class _Clearance:
    """Measures the gap to the edge. `_reach` is how many rows or columns one step can cross."""

    def __init__(self, state: WorldState) -> None:
        self._state, grid = state, state.grid
        by_contact = all(automaton.form.grows_by_contact for automaton in state.automata)
        self._leaps = by_contact and grid.boundary != "live"
        self._edge, self._reach = grid.boundary_mask().reshape(grid.shape), 0
        if isinstance(grid, Grid):
            others = {other for others in grid.stencil("touch") for other in others}
            rows = np.arange(grid.height)
            across = (np.abs(grid.column_offsets(other, rows)).max() for other in others)
            self._reach = int(max(*across, *(abs(other.v) for other in others)))

    def safe_steps(self) -> int:
        """How many steps may be taken before looking again, or 0 if the edge is reached.

        That is 1 on a patch, and wherever cells may appear far from any others. An empty world that
        cannot do so is safe for ever.
        """
        grid = self._state.grid
        used = np.zeros(grid.shape, bool)
        for field in self._state.fields:
            used |= field.cells.reshape(grid.shape) > 0
        for ants in self._state.ants:
            used[ants.y, ants.tile, ants.x] = True
        if np.any(used & self._edge):
            return 0
        if not (self._leaps and self._reach):
            return 1
        rows, columns = np.flatnonzero(used.any(axis=(1, 2))), np.flatnonzero(used.any(axis=(0, 1)))
        if not len(rows):
            return 1 << 30
        gap = min(rows[0], columns[0], grid.height - 1 - rows[-1], grid.shape[2] - 1 - columns[-1])
        return max(int(gap) // self._reach - 1, 1)
