"""The forms that families compile to and back ends run. Each is plain data.

Beside the cells an automaton has a memory, a row of integers, which each form describes.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MAX_COUNT = 63
U_TURN = 127
FULL = 255 << 16
"""The integer that stands for 1 in a continuous field."""
MAX_HEIGHT = 1 << 24
"""Of a cell that a scene sets. Toppling keeps every cell within 64 times that, so in 32 bits."""
HEXAGONAL = (0, 2, 3, 4, 6, 7)
"""The neighbours of a square that stand for those of a hexagon, in their order."""


@dataclass(frozen=True)
class Counts:
    """Every cell becomes `table[state][n]`, where n of its neighbours are in state 1."""

    table: tuple[bytes, ...]


@dataclass(frozen=True)
class InState:
    """How many neighbours are in this state."""

    state: int


@dataclass(frozen=True)
class OneAhead:
    """How many neighbours are in the state after the cell's own, 0 coming after the last."""


@dataclass(frozen=True)
class Arranged:
    """`classes[i]`, where bit k of i says that a square's touch neighbour k is in state 1."""

    classes: bytes


@dataclass(frozen=True)
class Luck:
    """Bit k says that the cell's draw in this step is within chance k."""

    chances: tuple[float, float]


Tally = InState | OneAhead | Arranged | Luck


class Case(NamedTuple):
    """A cell in one of `states` becomes `to`, if each tally is among the numbers beside it.

    State 63 stands for all the later ones too.
    """

    states: frozenset[int]
    needs: tuple[tuple[Tally, frozenset[int]], ...]
    to: int | Literal["same", "next"]


EVERY = frozenset(range(MAX_COUNT + 1))


@dataclass(frozen=True)
class Cases:
    """In each pass of a step, every cell follows the first case that fits it, or becomes 0.

    With Luck, the memory is a stream's key and the count of steps.
    """

    states: int
    passes: tuple[tuple[Case, ...], ...]

    @property
    def tallies(self) -> set[Tally]:
        return {tally for cases in self.passes for case in cases for tally, _ in case.needs}

    @property
    def is_random(self) -> bool:
        return any(isinstance(tally, Luck) for tally in self.tallies)


BIRTH, SURVIVAL = 1, 2


def by_arrangement(classes: bytes, states: int) -> Cases:
    """Each class is a sum of BIRTH and SURVIVAL. A live cell that does not survive decays."""
    cases = (
        Case(frozenset([0]), ((Arranged(classes), frozenset([BIRTH, BIRTH + SURVIVAL])),), 1),
        Case(frozenset([1]), ((Arranged(classes), frozenset([SURVIVAL, BIRTH + SURVIVAL])),), 1),
        Case(EVERY - {0}, (), "next"),
    )
    return Cases(states, (cases,))


@dataclass(frozen=True)
class Table:
    """A cell follows the first transition that fits, or stays as it is.

    `slots` are the neighbours that are read, as places among the eight around a square. A
    transition is a mask of states for the cell and for each slot, and the new state. It fits under
    any of `orders`, which rearrange the slots, or under every order if that is None.
    """

    states: int
    slots: tuple[int, ...]
    transitions: tuple[tuple[tuple[int, ...], int], ...]
    orders: tuple[tuple[int, ...], ...] | None


@dataclass(frozen=True)
class Tree:
    """From the last node, each of `slots` picks a child by its state. The last gives the new state.

    Here slot 8 is the cell itself.
    """

    states: int
    slots: tuple[int, ...]
    nodes: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Infection:
    """With a neighbours between 0 and `top`, b at `top`, and S the sum of their states and its own:

    `top` becomes 0, 0 becomes a // k1 + b // k2, and the rest S // (a + b + 1) + gain, up to `top`.
    """

    top: int
    k1: int
    k2: int
    gain: int


@dataclass(frozen=True)
class Blocks:
    """Each block of 2 by 2 becomes `table[i]`, with bits 0 to 3 of i in reading order.

    The memory is 0 or 1: how far the blocks lie from the corner in the next step.
    """

    table: bytes


@dataclass(frozen=True)
class Window:
    """By the count of state 1 within `radius`, itself included, 0 becomes 1 and 1 stays.

    Otherwise a non-zero cell goes to the next state. `born` and `stay` hold closed intervals.
    The distance is in steps between neighbours, or else on a straight line, rounded.
    """

    radius: int
    states: int
    born: tuple[tuple[int, int], ...]
    stay: tuple[tuple[int, int], ...]
    circular: bool


@dataclass(frozen=True)
class Convolution:
    """Each cell gains the growth of a weighted mean about it, over `slowness`, within 0 to FULL."""

    radius: float
    slowness: float
    rings: tuple[float, ...]
    core: int
    middle: float
    spread: float
    growth: int


@dataclass(frozen=True)
class Toppling:
    """A step drops `grains`, on the centre or on random cells, and topples once or until stable.

    The memory is the count of lost grains and, for rain, a stream's key and the count of steps.
    """

    grains: int
    rain: bool
    settles: bool


@dataclass(frozen=True)
class Rows:
    """A cursor moves down a line of cells, and writes it from those above. It is the memory.

    A cell becomes `table[i]`, where the digits of i in base `states` are its parents in order.
    `parents` holds their places among its touch neighbours.
    """

    table: bytes
    parents: tuple[int, ...]
    states: int


@dataclass(frozen=True)
class Layers:
    """Step t writes the cells t steps from the origins, by the sum of their neighbours at t - 1.

    The memory is the count of steps, whether no cell is left, and the origins.
    """

    digits: bytes


@dataclass(frozen=True)
class Walk:
    """Agents follow `table[own state][colour]`: (new colour, turn, new own state).

    A turn counts sides to the right of straight ahead, or is U_TURN. The memory has a row for each
    agent: x, y, tile, heading and own state. On a patch, x is its cell.
    """

    table: tuple[tuple[tuple[int, int, int], ...], ...]


@dataclass(frozen=True)
class Turns:
    """Two forms take steps in turn. The memory is 0 or 1: whose turn it is."""

    forms: tuple[Counts | Cases, Counts | Cases]


Local = Counts | Cases | Table | Tree | Infection | Blocks
"""The forms in which every cell reads its neighbours alone."""
Form = Local | Window | Convolution | Toppling | Rows | Layers | Walk | Turns


def turns_of(form: Form) -> tuple[Form, ...]:
    return form.forms if isinstance(form, Turns) else (form,)
