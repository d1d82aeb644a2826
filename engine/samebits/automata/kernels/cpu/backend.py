"""The CPU back end: stepping the automata of one bounded field, and keeping its ages."""

import time
from collections.abc import Sequence

from samebits.automata.kernels.cpu.ages import age_cells, age_unchanged, split_for_ages
from samebits.automata.kernels.cpu.dispatch import runner_for
from samebits.automata.kernels.cpu.runner import AgeingRunner, Ages, Runner
from samebits.automata.kernels.programs import MAX_AGE, Program
from samebits.automata.rules.form import Form
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Cells

_CALL_COST = 10_000
"""Roughly the nanoseconds of Python in one call of a runner."""


def _ageing_runner(programs: Sequence[Program], runner: Runner) -> AgeingRunner | None:
    """Give the runner if it can keep the ages by itself, since a generation is one of its steps."""
    one_step = len(programs) == 1 and programs[0].steps_per_gen == 1
    return runner if one_step and isinstance(runner, AgeingRunner) and runner.keeps_ages else None


class CpuBackend:
    """The runners of one world. `setup_seconds` is the time spent on making and compiling them."""

    def __init__(self, domain: Domain, threads: int) -> None:
        self._domain, self._threads, self.setup_seconds = domain, threads, 0.0
        self.runners: dict[tuple[int, Neighbourhood], tuple[Form, Runner]] = {}

    def _runners_for(self, programs: Sequence[Program], cells: Cells) -> list[Runner]:
        """Give each program's runner, which is made and compiled at its first use."""
        for form, kind, _, state in programs:
            if (id(form), kind) not in self.runners:  # a form can be too large to hash each time
                began, runner = time.perf_counter(), runner_for(form, self._domain, kind)
                runner.compile(cells, state)
                if not _ageing_runner(programs, runner):  # load the kernels that keep ages instead
                    age_cells(cells[:0], cells[:0], cells[:0].view("u1"))
                    age_unchanged(cells[:0], cells[:0].view("u1"), 0)
                self.runners[id(form), kind] = form, runner
                self.setup_seconds += time.perf_counter() - began
        return [self.runners[id(p.form), p.neighbours][1] for p in programs]

    def cost(self, programs: Sequence[Program], cells: Cells) -> int:
        """Estimate the nanoseconds of a generation, counting 0 for work that ends by itself.

        Several programs must take turns, so each generation then also pays for a call of each
        runner, and about a quarter of a nanosecond for each cell.
        """
        pairs = zip(programs, self._runners_for(programs, cells), strict=True)
        cost = sum(runner.cost_with(p.state) * p.steps_per_gen for p, runner in pairs)
        return cost + (_CALL_COST * len(programs) + len(cells) // 4) * (len(programs) > 1)

    def run(self, programs: Sequence[Program], cells: Cells, ages: Ages, generations: int) -> None:
        """Step in place. In each generation the programs take their steps in order.

        Ages stop at MAX_AGE. So unless the runner keeps them, only the last MAX_AGE generations are
        taken singly, and compared over the range of cells that could change in them.
        """
        runners, began = self._runners_for(programs, cells), time.perf_counter()
        for program, runner in zip(programs, runners, strict=True):
            runner.expect(program.steps_per_gen * (generations if len(programs) == 1 else 1))
        self.setup_seconds += time.perf_counter() - began
        if runners and (ageing := _ageing_runner(programs, runners[0])):
            ageing.run(cells, programs[0].state, generations, self._threads, ages)
            return
        pairs = list(zip(programs, runners, strict=True))
        aged = 0 if ages is None else min(generations, MAX_AGE)
        self._step(pairs, cells, generations - aged)
        if ages is None:
            return
        parts = [runner.changeable_cells(p.state, aged * p.steps_per_gen) for p, runner in pairs]
        start = min((0 if part is None else part.start for part in parts), default=0)
        stop = max((len(cells) if part is None else part.stop for part in parts), default=0)
        age_unchanged(cells[:start], ages[:start], aged)
        age_unchanged(cells[stop:], ages[stop:], aged)
        for count in split_for_ages(cells[start:stop], ages[start:stop], aged if pairs else 0):
            self._step(pairs, cells, count)

    def _step(self, pairs: list[tuple[Program, Runner]], cells: Cells, generations: int) -> None:
        """Step without ages. A lone program takes all of its generations in one call."""
        if not (generations and pairs):
            return
        together = generations if len(pairs) == 1 else 1
        for _ in range(generations // together):
            for program, runner in pairs:
                runner.run(cells, program.state, program.steps_per_gen * together, self._threads)
