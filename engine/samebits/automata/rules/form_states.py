"""The state that an automaton has beside its cells, such as its ants or a random stream.

Each form makes one of these in `initial_state`, and back ends change it in place as they step.
The order of `numbers`, and so of each state's fields, is a part of the hash format. It must never
change.
"""

import copy
from dataclasses import dataclass, field
from typing import Self

lazy import numpy as np

lazy from samebits.base.arrays import Ints

type _Cells = Ints
"""A dataclass would evaluate the bare annotation, and so load numpy."""


def _integers(values: object) -> Ints:
    return np.array(values, np.int64)


class FormState:
    """The base of the typed states. By itself it is the state of a form that keeps nothing."""

    phase = 0
    """Which of a form's alternating kinds of step comes next."""

    def numbers(self) -> list[int]:
        """List the whole state, as the "memory" line of the hash has it: by default, the fields."""
        return list(vars(self).values())

    def cycle_key(self) -> list[int]:
        """List the part of the state that must recur for the world to repeat."""
        return self.numbers()

    def copy(self) -> Self:
        """Make a state that can be stepped without changing this one."""
        return copy.copy(self)

    def clock(self) -> tuple[int, int]:
        """Give the key of the random stream and the number of the step, as kernels take them."""
        return 0, self.phase

    def advance(self, steps: int) -> None:
        """Move the clock on. Runners update whatever depends on the cells."""


@dataclass
class Phase(FormState):
    """The state of a form that alternates between two kinds of step: `phase` is 0 or 1."""

    phase: int = 0

    def advance(self, steps: int) -> None:
        """Flip the phase once for each step."""
        self.phase ^= steps & 1


@dataclass
class Noise(FormState):
    """A place in a counter-based random stream: its signed 64-bit key, and the steps taken."""

    key: int
    step: int = 0

    def clock(self) -> tuple[int, int]:
        """Give the key and the steps taken."""
        return self.key, self.step

    def advance(self, steps: int) -> None:
        """Count the steps."""
        self.step += steps


@dataclass
class Pile(FormState):
    """A sandpile's count of grains lost at the boundary. `rain` is a `Noise` if grains rain."""

    lost: int = 0
    rain: FormState = field(default_factory=FormState)

    def numbers(self) -> list[int]:
        """List the lost grains, and then the rain's stream."""
        return [self.lost, *self.rain.numbers()]

    def cycle_key(self) -> list[int]:
        """Leave out the lost grains, which have no effect on later steps."""
        return self.rain.numbers()

    def copy(self) -> Self:
        """Copy the rain's stream too."""
        return type(self)(self.lost, self.rain.copy())

    def clock(self) -> tuple[int, int]:
        """Give the rain's clock."""
        return self.rain.clock()

    def advance(self, steps: int) -> None:
        """Move the rain's clock on."""
        self.rain.advance(steps)


@dataclass
class Cursor(FormState):
    """The last line of cells that a rule of rows has written. A row has a line for each tile."""

    line: int = 0


@dataclass
class Rings(FormState):
    """How far a layered rule has grown from `origins`, the sorted cells of its first ring."""

    origins: _Cells = field(default_factory=lambda: _integers([]))
    """The array is replaced and never changed, so copies share it."""
    written: int = 0
    """The number of the last ring that has been written."""
    finished: bool = False

    def numbers(self) -> list[int]:
        """List the rings written, 1 if no cell is left, and the origins."""
        return [self.written, int(self.finished), *self.origins.tolist()]


class Ants(FormState):
    """Ants or turmites, from rows of (x, y, tile, heading, state). On a patch, x is the cell.

    `rows` has the shape (ants, 5), and the other attributes are writable views of its columns.
    """

    def __init__(self, rows: object = ()) -> None:
        self.rows = _integers(rows).reshape(-1, 5)
        self.x, self.y, self.tile, self.heading, self.state = self.rows.T

    def numbers(self) -> list[int]:
        """List the rows, one after another."""
        return list(self.rows.ravel().tolist())

    def copy(self) -> Self:
        """Copy the rows."""
        return type(self)(self.rows)
