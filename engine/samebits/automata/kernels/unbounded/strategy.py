"""HashLife or windows, for one automaton. The choice goes by the clock, and moves no bit."""

import math
import time
from collections.abc import Callable

import numpy as np

from samebits.automata.kernels.programs import Program
from samebits.automata.kernels.unbounded import ants, building, merging
from samebits.automata.kernels.unbounded.jumps import Jumper
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.store import Store, Tree
from samebits.automata.kernels.unbounded.tree_statistics import census_of
from samebits.automata.kernels.unbounded.windows import (
    MAX_CELLS,
    MOST_MARGIN,
    Stepped,
    Windows,
    steps_at_once,
)
from samebits.automata.rules import forms
from samebits.automata.rules.form import Form
from samebits.automata.tilings.grid import Grid
from samebits.base import heartbeat

_WINDOW_SECONDS, _COPY_SECONDS = 1e-3, 2e-9
"""For reading and writing a window, and for each of its cells."""
_LEAF_SECONDS = 1e-6
"""For a leaf of bits in HashLife's smallest full jump. Bytes take four times as long."""
_WORTH_A_LOOK = 2e-3
_PATIENCE = 16
"""Windows go on for so many times what the last try of HashLife took."""


class Way:
    """It tries HashLife again and again, as a world may settle."""

    def __init__(self, program: Program, plane: Grid, coding: Coding, threads: int) -> None:
        self.form, self.windows = program.form, Windows(plane, threads)
        self._cell_seconds = self.windows.cost(program, coding.kind)
        self._jumper = Jumper.of(program.form, program.neighbours, plane, coding)
        self._guessed, self._longest = False, 0
        self._owed = 0.0
        """The seconds for which windows go on before HashLife is tried."""
        self._load_machine_code(coding)

    def _load_machine_code(self, coding: Coding) -> None:
        store, origin = Store(coding), np.zeros(1, np.int64)
        cell = building.from_cells(store, coding, (origin, origin, origin), np.ones(1, np.uint8))
        merging.aged(cell, cell, store.tree(coding.ages), 0)
        if self._jumper:
            self._jumper.jump(cell, None, 1, 0)

    def _window_step(self, cells: Tree) -> float:
        """Roughly the seconds that a step would take in windows."""
        if (bounds := census_of(cells).bounds) is None:
            return 0.0
        steps = steps_at_once(census_of(cells), 1)
        area = (bounds.width + 2 * steps) * (bounds.height + 2 * steps)
        count = area * cells.coding.tiles
        if max(map(abs, bounds)) > building.FARTHEST // 2 or count > MAX_CELLS // 4:
            return math.inf
        return (_WINDOW_SECONDS + count * _COPY_SECONDS) / steps + area * self._cell_seconds

    def _first_guess(self, cells: Tree, jumper: Jumper, steps: int) -> float:
        """As if no leaf repeated another or stood still. A long run can afford a try anyway."""
        each = _LEAF_SECONDS * (4 * cells.coding.tiles if cells.coding.unit else 1)
        if 4 * each * cells.store.count < _WORTH_A_LOOK:
            return 0.0
        jump, step = len(census_of(cells).leaves) * each, self._window_step(cells)
        owed = 4 * _PATIENCE * jump * (jump / (1 << jumper.base_power) > step)
        return owed * (owed > steps * step)

    def run(
        self, program: Program, cells: Tree, ages: Tree | None, steps: int
    ) -> tuple[Tree, Tree | None]:
        while steps:
            cells, ages, done = RUNNERS[type(self.form)](self, program, cells, ages, steps)
            steps -= done
            heartbeat.beat()
        return cells, ages

    def _walk_ants(self, program: Program, cells: Tree, ages: Tree | None, most: int) -> Stepped:
        return ants.walk(self.windows, program, cells, ages, most)

    def _step_windows(self, program: Program, cells: Tree, ages: Tree | None, most: int) -> Stepped:
        if not cells:
            program.state.advance(most)  # phases go on alternating in an empty world
            return cells, ages, most
        began = time.perf_counter()
        stepped = self.windows.run(program, cells, ages, most)
        # Ages cost HashLife far more than they cost a window, so it is no time to try it.
        self._owed -= (time.perf_counter() - began) / (1 if ages is None else _PATIENCE)
        return stepped

    def _step_fastest(self, program: Program, cells: Tree, ages: Tree | None, most: int) -> Stepped:
        if jumper := self._jumper:
            if not self._guessed:
                self._guessed, self._owed = True, self._first_guess(cells, jumper, most)
            if cells and (self._owed <= 0 or self._window_step(cells) == math.inf):
                return self._jump(jumper, program, cells, ages, most)
        return self._step_windows(program, cells, ages, most)

    def _jump(
        self, jumper: Jumper, program: Program, cells: Tree, ages: Tree | None, most: int
    ) -> Stepped:
        """Jumps grow from small ones, so that one which does not pay is noticed early. The further
        they are ahead of windows, the faster they grow."""
        began, short, phase = time.perf_counter(), 4 << jumper.base_power, program.state.phase
        longest = max(self._longest, short)
        steps = 1 if phase else min(most, longest)
        cells, ages = jumper.jump(cells, ages, steps, phase)
        program.state.advance(steps)
        spent = time.perf_counter() - began
        if spent < max(_WORTH_A_LOOK, steps * _WINDOW_SECONDS / MOST_MARGIN):
            self._longest = max(longest, steps << 6)
        elif steps >= short:  # the shortest only fill the memo
            gain = steps * self._window_step(cells) / spent
            self._longest = max(longest, steps << int(min(max(gain, 4), 1 << 64)).bit_length() - 1)
            if gain < 1 / (2 if ages is None else 8):
                self._owed, self._longest = _PATIENCE * spent, 0
        return cells, ages, steps


RUNNERS: dict[type[Form], Callable[[Way, Program, Tree, Tree | None, int], Stepped]] = {
    forms.Counts: Way._step_fastest,
    forms.Cases: Way._step_fastest,
    forms.Table: Way._step_fastest,
    forms.Tree: Way._step_fastest,
    forms.Infection: Way._step_fastest,
    forms.Alternating: Way._step_fastest,
    forms.Blocks: Way._step_windows,
    forms.Window: Way._step_windows,
    forms.Convolution: Way._step_windows,
    forms.Toppling: Way._step_windows,
    forms.Walk: Way._walk_ants,
}
"""How each form that can run on the open plane takes some of at most so many steps."""
