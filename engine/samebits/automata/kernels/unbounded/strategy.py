"""The open plane's table of how each form steps, and the choice of HashLife or dense stepping.

Dense stepping is in chunks where they can run the rule, and else in windows. The choice is made by
timing, and all ways give identical results.
"""

import math
import time
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import get_args

import numpy as np

from samebits.automata.kernels.programs import MAX_AGE, Program
from samebits.automata.kernels.unbounded import building, merging
from samebits.automata.kernels.unbounded.chunks.chunk_stepper import ChunkStepper
from samebits.automata.kernels.unbounded.jumps import Jumper
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.store import AgeTree, Quadtree, StepResult, Store, Trees
from samebits.automata.kernels.unbounded.tree_statistics import statistics_of
from samebits.automata.kernels.unbounded.windows import ants
from samebits.automata.kernels.unbounded.windows.window_stepper import WindowStepper
from samebits.automata.rules import forms
from samebits.automata.rules.form import Form
from samebits.automata.tilings.grid import Grid
from samebits.base import heartbeat

_SHARE, _MOST_SHARE = 1 / 8, 1 / 2
"""The share of the time of dense stepping, both past and to come, that HashLife may lose."""
_LONG_SECONDS, _LONG_STEPS = 0.025, 4096
"""The share grows for a run that is longer than both, since HashLife then has much more to win."""
_TRY_SECONDS, _LEAF_SECONDS = 5e-4, 16e-6
"""The least that is worth allowing for a try of HashLife: a fixed part, and a part for each
distinct leaf of bits. A leaf of bytes takes twice as long."""
_FIRST_STEPS, _GROWTH = 64, 4.0
"""The first jump of a try, and how much longer the next is unless HashLife is ahead."""
_LEAST_ROUNDS = 2
"""A jump is not given up before the time of so many of the shortest dense runs."""


def _first_part(ages: AgeTree, steps: int) -> tuple[AgeTree, int]:
    """The ages to keep and the steps to take next. Only the last of many steps need ages."""
    return (ages, steps) if ages is None or steps <= MAX_AGE + 1 else (None, steps - MAX_AGE - 1)


class Strategy:
    """Steps one automaton on the open plane. It retries HashLife, as a pattern may settle."""

    def __init__(self, program: Program, plane: Grid, encoding: LeafEncoding, threads: int) -> None:
        self._program, self._plane, self._encoding = program, plane, encoding
        self._windows = WindowStepper(plane, threads)
        self._dense = ChunkStepper.of(program, plane, encoding, threads) or self._windows
        self._longest = 0
        """The most steps in HashLife's next jump, or 0 if it is not being tried."""
        self._run_steps, self._is_ahead = 0, False
        """The steps of the whole run, and whether the last jump to be timed beat dense stepping.
        The first of a try does not count, as the jump that failed before it did its work."""
        self._dense_step_seconds = 0.0
        """The estimated time of a dense step. Estimating again is slower than a quick jump."""
        self._dense_seconds = self._lost_seconds = self._loading_seconds = 0.0
        cell, ages = self._one_cell()
        merging.update_ages(cell, cell, ages, 0)
        fresh = program._replace(state=program.form.initial_state())
        if isinstance(self._dense, ChunkStepper):
            self._dense.run(fresh, cell, ages, 0, bool)
        else:
            self._dense.measure(fresh, encoding.dtype)

    @property
    def setup_seconds(self) -> float:
        """The time spent on compiling and loading since this strategy was made."""
        return self._loading_seconds + self._windows.setup_seconds

    def _one_cell(self) -> tuple[Quadtree, Quadtree]:
        """Cells and ages to run kernels on, so that they are loaded before any run is timed."""
        store, origin, encoding = Store(self._encoding), np.zeros(1, np.int64), self._encoding
        cell = building.from_cells(store, encoding, (origin, origin, origin), np.ones(1, np.uint8))
        return cell, store.tree(encoding.ages)

    @cached_property
    def _jumper(self) -> Jumper | None:
        """HashLife, which a short run in chunks never loads."""
        began, (form, neighbours, *_) = time.perf_counter(), self._program
        if jumper := Jumper.of(form, neighbours, self._plane, self._encoding):
            jumper.jump(self._one_cell()[0], None, 1, 0)
        self._loading_seconds += time.perf_counter() - began
        return jumper

    def run(self, program: Program, cells: Quadtree, ages: AgeTree, steps: int) -> Trees:
        """Give the cells and the ages, if there are any, `steps` steps later."""
        self._run_steps = steps
        while steps:
            cells, new_ages, done = RUNNERS[type(program.form)](self, program, cells, ages, steps)
            if done and ages is not None:
                ages = cells.store.tree(ages.encoding) if new_ages is None else new_ages
            steps -= done
            heartbeat.beat()
        return cells, ages

    def _walk(self, program: Program, cells: Quadtree, ages: AgeTree, most: int) -> StepResult:
        return ants.walk(self._windows, program, cells, *_first_part(ages, most))

    def _allowance(self, seconds_to_come: float) -> float:
        """How much more time HashLife may lose."""
        seconds = self._dense_seconds + seconds_to_come
        length = min(seconds / _LONG_SECONDS, self._run_steps / _LONG_STEPS)
        return min(_SHARE * max(length, 1), _MOST_SHARE) * seconds - self._lost_seconds

    def _run_dense(
        self, program: Program, cells: Quadtree, ages: AgeTree, most: int, needed: float = math.inf
    ) -> StepResult:
        """Step densely for a while, and at most until HashLife is allowed `needed` seconds."""
        if not cells:
            program.state.advance(most)  # phases go on alternating in an empty world
            return cells, ages, most
        began = time.perf_counter() - self.setup_seconds

        def stop(seconds_to_come: float) -> bool:
            spent = time.perf_counter() - self.setup_seconds - began
            return self._allowance(spent + seconds_to_come) >= needed

        if isinstance(self._dense, ChunkStepper):
            stepped = self._dense.run(program, cells, ages, most, stop)
        else:
            stepped = self._dense.run(program, cells, *_first_part(ages, most))
        self._dense_seconds += time.perf_counter() - self.setup_seconds - began
        return stepped

    def _seconds_to_try(self, cells: Quadtree, allowance: float) -> float:
        """The allowance that a new try needs. Each is given as long as all earlier ones lost."""
        per_leaf = _LEAF_SECONDS * (2 * cells.encoding.tiles if cells.encoding.cell_bytes else 1)
        needed = max(_TRY_SECONDS, self._lost_seconds)
        if not needed < allowance < needed + per_leaf * cells.store.count:
            return needed  # It is clear without counting the leaves.
        return needed + per_leaf * len(statistics_of(cells).leaves)

    def _run_timed(self, program: Program, cells: Quadtree, ages: AgeTree, most: int) -> StepResult:
        """Jump if HashLife is being tried or is due for a try, and else step densely."""
        if not cells:
            return self._run_dense(program, cells, ages, most)
        part = _first_part(ages, most)
        dense_seconds = cache(partial(self._dense.seconds_for, cells, *part))
        if self._longest:
            return self._jump(program, cells, *part, dense_seconds)
        allowance = self._allowance(dense_seconds())
        if allowance < (needed := self._seconds_to_try(cells, allowance)):
            margin = min(needed, _LONG_SECONDS)  # so that no round ends for a try that is not due
            return self._run_dense(program, cells, ages, most, needed + margin)
        if not self._jumper:
            return self._run_dense(program, cells, ages, most)
        self._dense_step_seconds = dense_seconds() / part[1]
        return self._jump_all(program, cells, *part, allowance / 2)

    def _jump_all(
        self, program: Program, cells: Quadtree, ages: AgeTree, most: int, seconds: float
    ) -> StepResult:
        """Begin a try of HashLife with all of the steps, since one jump is quicker than several."""
        assert self._jumper
        began, self._longest, self._is_ahead = time.perf_counter(), _FIRST_STEPS, False

        def give_up() -> bool:
            return time.perf_counter() - began > seconds

        if not program.state.phase and (
            trees := self._jumper.try_jump(cells, ages, most, 0, give_up)
        ):
            program.state.advance(most)
            self._longest, self._is_ahead = max(most, _FIRST_STEPS), True
            return *trees, most
        self._lost_seconds += time.perf_counter() - began
        return cells, ages, 0

    def _jump(
        self,
        program: Program,
        cells: Quadtree,
        ages: AgeTree,
        most: int,
        dense_seconds: Callable[[], float],
    ) -> StepResult:
        """Take one jump of HashLife, and judge from its time how long the next may be.

        The further jumps are ahead of dense stepping, the faster they grow. The first few find
        their results in the memo, so they win back some of the time of the try's failed jump.
        """
        assert self._jumper
        began, phase = time.perf_counter(), program.state.phase
        steps = 1 if phase else min(most, self._longest)

        def give_up() -> bool:
            if (spent := time.perf_counter() - began) < _LEAST_ROUNDS * self._dense.round_seconds:
                return False
            saved = dense_seconds() * steps / most if self._is_ahead else 0
            return spent > saved + self._allowance(dense_seconds())

        trees = self._jumper.try_jump(cells, ages, steps, phase, give_up)
        spent, growth = time.perf_counter() - began, _GROWTH
        if is_timed := spent > self._dense.round_seconds or not trees:
            self._dense_step_seconds = dense_seconds() / most
        saved = self._dense_step_seconds * steps if trees else 0
        self._lost_seconds = max(self._lost_seconds + spent - saved, 0)
        if is_timed:
            is_first = self._longest == _FIRST_STEPS
            self._is_ahead = saved > spent and not is_first
            growth = min(max(saved / spent, 16), 1 << 64) if self._is_ahead else growth
            is_behind = not (self._is_ahead or is_first)
            if not trees or (is_behind and self._allowance(dense_seconds()) < spent - saved):
                self._longest = growth = 0
        self._longest = max(self._longest, steps * (1 << int(growth).bit_length() >> 1))
        if not trees:
            return cells, ages, 0
        program.state.advance(steps)
        return *trees, steps


RUNNERS: dict[type[Form], Callable[[Strategy, Program, Quadtree, AgeTree, int], StepResult]] = {
    **dict.fromkeys((*get_args(forms.Local), forms.Alternating), Strategy._run_timed),
    **dict.fromkeys((forms.Window, forms.Convolution, forms.Toppling), Strategy._run_dense),
    forms.Walk: Strategy._walk,
}
"""How each form that can run on the open plane is stepped. A call may stop early."""
