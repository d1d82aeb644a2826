"""The interface of the code that steps one form on one tiling, on the CPU.

A *form* is a rule compiled to what back ends run, such as a table by count of neighbours.
"""

from abc import ABC, abstractmethod
from typing import Any

from samebits.base.arrays import Bytes

Ages = Bytes | None
"""A flat array with the age of each cell, or None if ages are not kept."""


class Runner(ABC):
    """A runner holds tables and scratch space but no state of a world, so worlds can share it.

    In each method, `state` is of the type that the form's `initial_state` gives.
    """

    cost: int
    """Roughly the nanoseconds that a step takes, or 0 if the work soon ends by itself."""

    @abstractmethod
    def run(self, cells: Any, state: Any, steps: int, threads: int) -> None:
        """Step the flat array `cells` and `state` in place."""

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


class AgeingRunner(Runner):
    """A runner that can update ages as it steps, which is faster than comparing generations."""

    keeps_ages = True
    """Whether `run` can be given ages under this runner's rule."""

    @abstractmethod
    def run(self, cells: Any, state: Any, steps: int, threads: int, ages: Ages = None) -> None:
        """Step `cells` and `state` in place. Each step is a generation to `ages`."""
