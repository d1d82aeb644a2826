"""The interface of the code that steps one form on one tiling, on the CPU."""

from abc import ABC, abstractmethod
from typing import Any

from samebits.base.arrays import Bytes


class Runner(ABC):
    """A runner holds tables and scratch space but no state of a world, so worlds can share it.

    In each method, `state` is of the type that the form's `initial_state` gives.
    """

    cost: int
    """Roughly the nanoseconds that a step takes, or 0 if the work soon ends by itself."""
    keeps_ages = False
    """Whether `run` can be given ages."""

    @abstractmethod
    def run(
        self, cells: Any, state: Any, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        """Step the flat array `cells` and `state` in place. Each step is a generation to `ages`."""

    def compile(self, cells: Any, state: Any) -> None:
        """Load the machine code, so that the time of `run` is only that of stepping."""
        self.run(cells, state, 0, 1)

    def expect(self, steps: int) -> None:
        """Prepare for a run of `steps` steps, before it is timed."""
        return

    def cost_with(self, state: Any) -> int:
        """Give the cost of a step from `state`."""
        return self.cost

    def changeable_cells(self, state: Any, steps: int) -> range | None:
        """Give the cells that `steps` steps might change, or None for all of them."""
        return None
