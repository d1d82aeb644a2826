"""What runs one form on one tiling."""

from abc import ABC, abstractmethod
from typing import Any

from samebits.base.arrays import Bytes, Ints


class Runner(ABC):
    """It holds no state of a world, only what it takes to step one."""

    cost: int
    """Roughly the nanoseconds that a step takes."""
    keeps_ages = False
    """Whether `run` can be given ages."""

    @abstractmethod
    def run(
        self, cells: Any, memory: Ints, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        """Step `cells` and `memory` in place, and `ages` if given, a generation being a step."""

    def compile(self, cells: Any, memory: Ints) -> None:
        """Load the machine code, so that `run` has only to step."""
        self.run(cells, memory, 0, 1)

    def expect(self, steps: int) -> None:
        """Hear of a run of so many steps before it is timed."""
        return

    def cost_with(self, memory: Ints) -> int:
        return self.cost

    def cells_within(self, memory: Ints, steps: int) -> range | None:
        """The cells that so many steps might change, if not all."""
        return None
