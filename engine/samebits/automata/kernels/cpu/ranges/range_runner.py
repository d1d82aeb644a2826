"""What the runners of sums over a range share."""

from abc import abstractmethod
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ranges.sums import finish_line
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.thread_team import Share, in_step
from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.rules.form_states import FormState
from samebits.base.arrays import Bytes, Cells, Words32
from samebits.base.jit import inline

COST_FOR_A_THREAD = 20_000
RUN_COST_FOR_A_THREAD = 300_000


class Field(NamedTuple):
    cells: tuple[Cells, Cells]
    """Even steps go from the first to the second, and odd ones back."""
    ages: Bytes
    aged_from: int
    """The first step that counts for ages."""


@inline
def finish(rule: Any, field: Field, turn: int, sums: Words32, first: int, last: int) -> None:
    """Give some cells their new states, from their sums."""
    old, new = field.cells[turn & 1][first:last], field.cells[~turn & 1][first:last]
    finish_line(rule, (old, new), sums, field.ages[first : last if turn >= field.aged_from else 0])


class RangeRunner(Runner):
    keeps_ages = True
    parts: int
    """How many rows or cells there are to share out."""

    @abstractmethod
    def begin(self, cells: Cells, threads: int) -> None:
        """Get ready for step 0 on so many threads."""

    @abstractmethod
    def steps(self, field: Field, share: Share) -> int: ...

    def run(
        self, cells: Cells, state: FormState, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        worth = min(self.cost // COST_FOR_A_THREAD, steps * self.cost // RUN_COST_FOR_A_THREAD)
        threads, both = max(min(threads, worth, self.parts), 1), (cells, np.empty_like(cells))
        if ages is None:
            field = Field(both, np.zeros(0, np.uint8), steps)
        else:
            field = Field(both, ages, steps - MAX_AGE)
        self.begin(cells, threads)
        in_step(partial(self.steps, field), steps, threads, self.parts)
        if steps % 2:
            cells[:] = both[1]
