"""The forms that families compile to and back ends run. Each is plain data."""

from dataclasses import dataclass

MAX_COUNT = 63
U_TURN = 127


@dataclass(frozen=True)
class Counts:
    """Every cell becomes `table[state][n]`, where n of its neighbours are in state 1."""

    table: tuple[bytes, ...]


@dataclass(frozen=True)
class Rows:
    """A cursor moves down a row, and writes it from the row above.

    A cell becomes `table[i]`, where the digits of i in base `states` are its parents in order.
    `parents` holds their columns, counted from its own.
    """

    table: bytes
    parents: tuple[int, ...]
    states: int


@dataclass(frozen=True)
class Walk:
    """Agents follow `table[own state][colour]`: (new colour, turn, new own state).

    A turn counts sides to the right of straight ahead, or is U_TURN.
    """

    table: tuple[tuple[tuple[int, int, int], ...], ...]


Form = Counts | Rows | Walk
