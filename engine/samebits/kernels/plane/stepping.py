"""Running the automata of one field on the open plane, in whichever way is quicker."""

import time
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from samebits import heartbeat
from samebits.errors import InputError
from samebits.kernels.plane import building, merging
from samebits.kernels.plane.census import census_of
from samebits.kernels.plane.coding import Coding
from samebits.kernels.plane.jumps import Jumper
from samebits.kernels.plane.store import Store, Tree
from samebits.kernels.plane.windows import MAX_CELLS, Windows, steps_at_once
from samebits.kernels.programs import MAX_AGE, Contents, Program
from samebits.rules.forms import Blocks, Turns, Walk
from samebits.tilings.grid import Grid

_WINDOW_SECONDS, _COPY_SECONDS = 1e-3, 2e-9
"""For reading and writing a window, and for each of its cells."""
_LEAF_SECONDS = 1e-6
"""For a leaf of bits in HashLife's smallest full jump. Bytes take four times as long."""
_WORTH_A_LOOK = 2e-3
_PATIENCE = 16
"""Windows go on for so many times what the last try of HashLife took."""


class Sparse(Contents):
    """A field's cells and ages, as trees."""

    def __init__(self, cells: Tree, ages: Tree) -> None:
        self.cells, self.ages = cells, ages

    @property
    def trees(self) -> tuple[Tree, Tree]:
        return self.cells, self.ages

    @property
    def here(self) -> NoReturn:
        raise InputError("that cannot be done on the open plane")

    @classmethod
    def empty(cls, coding: Coding) -> "Sparse":
        store = Store(max(coding.size, 4 * coding.ages.size))
        return cls(store.tree(coding), store.tree(coding.ages))

    def copied(self) -> "Sparse":
        return Sparse(self.cells, self.ages)


class _Way:
    """How one automaton is stepped. It tries HashLife again and again, as a world may settle."""

    def __init__(self, program: Program, plane: Grid, coding: Coding, windows: Windows) -> None:
        self.form, self._windows = program.form, windows
        self._cell_seconds = windows.cost(program, coding.kind)
        self._jumper = (
            Jumper.of(program.form, program.neighbours, plane, coding)
            if plane.boundary == "open"
            else None
        )
        self._window_seconds_left: float | None = None
        self._limit = 0
        trial = building.from_cells(
            Sparse.empty(coding).cells.store, coding, (np.zeros(1, int),) * 3, np.ones(1, "u1")
        )
        none = trial.store.tree(coding.ages)
        census_of(merging.aged(trial, trial, none, 0)).leaf_count  # noqa: B018
        if self._jumper:
            self._jumper.jump(trial, 0, 0)

    def _window_step(self, cells: Tree) -> float:
        """Roughly the seconds that a step would take in windows."""
        if (bounds := census_of(cells).bounds) is None:
            return 0.0
        steps = steps_at_once(census_of(cells), 1)
        area = (bounds.width + 2 * steps) * (bounds.height + 2 * steps)
        near = max(map(abs, bounds)) < building.FARTHEST // 2
        fits = near and area * cells.coding.tiles < MAX_CELLS // 4
        return (
            (_WINDOW_SECONDS + area * cells.coding.tiles * _COPY_SECONDS) / steps
            + area * self._cell_seconds
            if fits
            else np.inf
        )

    def _first_guess(self, cells: Tree, jumper: Jumper) -> float:
        """As if no two leaves ever did the same, and none stood still."""
        coding = cells.coding
        jump = (
            len(census_of(cells).leaves) * _LEAF_SECONDS * (4 * coding.tiles if coding.unit else 1)
        )
        slower = jump / (1 << jumper.base_power) > self._window_step(cells)
        return 4 * _PATIENCE * jump * slower

    def run(
        self, program: Program, cells: Tree, ages: Tree | None, steps: int
    ) -> tuple[Tree, Tree | None]:
        jumper = self._jumper
        if jumper and self._window_seconds_left is None:
            self._window_seconds_left = self._first_guess(cells, jumper)
        while steps and (cells or isinstance(program.form, Walk)):
            began = time.perf_counter()
            if jumper and not (self._window_seconds_left or 0) > 0:
                cells, ages, done = self._jump(jumper, program, cells, ages, steps)
            else:
                cells, ages, done = self._windows.run(program, cells, ages, steps)
                # Ages cost HashLife far more than they cost a window, so that is no time to try it.
                spent = (time.perf_counter() - began) / (1 if ages is None else _PATIENCE)
                left = (self._window_seconds_left or 0) - spent
                self._window_seconds_left = (
                    left if jumper and self._window_step(cells) < np.inf else 0
                )
            steps -= done
            heartbeat.beat()
        if isinstance(program.form, Blocks | Turns):
            program.memory[0] ^= steps & 1  # its turns go on in an empty world
        return cells, ages

    def _jump(
        self, jumper: Jumper, program: Program, cells: Tree, ages: Tree | None, most: int
    ) -> tuple[Tree, Tree | None, int]:
        """Jumps grow from small ones, so that one which does not pay is noticed early."""
        began, smallest = time.perf_counter(), 1 << jumper.base_power
        limit = max(self._limit, 4 * smallest)
        steps = min(most & -most, limit if ages is None else 4 * smallest)
        cells, ages = jumper.run(cells, ages, steps, int(program.memory.sum()))
        program.memory[:] ^= steps & 1
        spent = time.perf_counter() - began
        self._limit = max(limit, steps << (2 if spent > _WORTH_A_LOOK else 6))
        # The first jumps fill the memo, and are no measure of the rest.
        if (
            spent > _WORTH_A_LOOK
            and steps >= 4 * smallest
            and spent > (2 if ages is None else 8) * steps * self._window_step(cells)
        ):
            self._window_seconds_left, self._limit = _PATIENCE * spent, 0
        return cells, ages, steps


class Stepper:
    """For the fields of one world. `setup_seconds` is the time that it has spent getting ready."""

    def __init__(self, plane: Grid, threads: int) -> None:
        self._plane, self.windows, self.setup_seconds = plane, Windows(plane, threads), 0.0
        self.ways: dict[tuple[int, str], _Way] = {}

    def _way(self, program: Program, coding: Coding) -> _Way:
        if (key := (id(program.form), program.neighbours)) not in self.ways:
            began = time.perf_counter()
            self.ways[key] = _Way(program, self._plane, coding, self.windows)
            self.setup_seconds += time.perf_counter() - began
        return self.ways[key]

    def run(self, programs: Sequence[Program], field: Sparse, generations: int, left: int) -> None:
        """Nobody looks at the ages for `left` generations, these among them."""
        aged = min(max(MAX_AGE + 1 - (left - generations), 0), generations)
        cells, ages, coding = field.cells, field.ages, field.cells.coding
        ways = [
            (self._way(p, coding), p._replace(steps_per_gen=1), p.steps_per_gen) for p in programs
        ]

        def step(cells: Tree, count: int) -> Tree:
            together = count if len(ways) <= 1 else 1
            for _ in range(count // together):
                for way, program, each in ways:
                    cells = way.run(program, cells, None, together * each)[0]
            return cells

        if aged < generations:
            # So many generations follow that every age will start afresh or reach its cap.
            cells, ages = step(cells, generations - aged), cells.store.tree(coding.ages)
        if not ways:
            ages = merging.aged(cells, cells, ages, aged)
        elif len(ways) == 1 and ways[0][2] == 1:
            cells, kept = ways[0][0].run(ways[0][1], cells, ages, aged)
            assert kept is not None
            ages = kept
        else:
            for _ in range(aged):
                before, cells = cells, step(cells, 1)
                ages = merging.aged(before, cells, ages, 1)
        field.cells, field.ages = cells, ages
