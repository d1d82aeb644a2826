"""Running the automata of one field on the open plane, and keeping its ages."""

import time
from collections.abc import Sequence
from typing import NoReturn

from samebits.automata.kernels.programs import MAX_AGE, Contents, Program
from samebits.automata.kernels.unbounded import merging
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.store import Store, Tree
from samebits.automata.kernels.unbounded.strategy import Way
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError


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
        store = Store(coding)
        return cls(store.tree(coding), store.tree(coding.ages))

    def copied(self) -> "Sparse":
        return Sparse(self.cells, self.ages)


class Stepper:
    """For the fields of one world."""

    def __init__(self, plane: Grid, threads: int) -> None:
        self._plane, self._threads, self._setup_seconds = plane, threads, 0.0
        self._ways: dict[tuple[int, str], Way] = {}

    @property
    def setup_seconds(self) -> float:
        """The time that it has spent getting ready."""
        return self._setup_seconds + sum(way.windows.setup_seconds for way in self._ways.values())

    def forget(self) -> None:
        self._setup_seconds, self._ways = self.setup_seconds, {}

    def _way(self, program: Program, coding: Coding) -> Way:
        if (key := (id(program.form), program.neighbours)) not in self._ways:
            began = time.perf_counter()
            self._ways[key] = Way(program, self._plane, coding, self._threads)
            self._setup_seconds += time.perf_counter() - began
        return self._ways[key]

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
