"""The row kernel for `Infection`: the hodgepodge machine.

A cell is healthy in state 0, ill in the top state, and infected in between. The sum of the states
around a cell overflows a byte, so a vector is widened into two with lanes of 16 bits:

    bytes   | c0 | c1 | c2 | c3 | ...
    even    |   c0    |   c2    | ...
    odd     |   c1    |   c3    | ...
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import CellLine, load_neighbour
from samebits.automata.kernels.simd import operations, vectors
from samebits.automata.kernels.simd.operations import EACH_U16, equal, look_up, minimum, select
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, broadcast_byte, load, store
from samebits.automata.rules.forms import Infection
from samebits.base.arrays import Bytes
from samebits.base.jit import inline

_EVEN_BYTES, _BYTE_SHIFT = 0xFF * EACH_U16, 8 * EACH_U16


class InfectionTables(NamedTuple):
    """An `Infection` form, with its two divisions by constants as lookup tables."""

    top: int
    gain: int
    quotients: Bytes
    """`count // k1` for each of 64 counts, and then `count // k2`."""


def as_infection_tables(form: Infection) -> InfectionTables:
    """Tabulate the form's divisions for `step_infection`."""
    quotients = [count // k for k in (form.k1, form.k2) for count in range(WIDTH)]
    return InfectionTables(form.top, form.gain, np.array(quotients, np.uint8))


@inline
def _widen(value: Vector) -> tuple[Vector, Vector]:
    """The even and the odd bytes, each in 16 bits."""
    odd = operations.shift_right_u16(value, vectors.broadcast_word(_BYTE_SHIFT))
    return value & vectors.broadcast_word(_EVEN_BYTES), odd


@inline
def step_infection(rule: InfectionTables, old: Bytes, new: Bytes, line: CellLine) -> None:
    """Write the next states of a line. `sick` counts the infected and the ill neighbours."""
    top = broadcast_byte(rule.top)
    by_k1, by_k2 = load(rule.quotients, 0), load(rule.quotients, WIDTH)
    for at in range(line.start, line.stop, WIDTH):
        cells = load(old, at)
        (even, odd), sick, ill = _widen(cells), broadcast_byte(0), broadcast_byte(0)
        for k in range(line.degree):
            other = load_neighbour(old, at, line, k)
            sick, ill = sick + minimum(other, broadcast_byte(1)), ill - equal(other, top)
            more_even, more_odd = _widen(other)
            even, odd = operations.add_u16(even, more_even), operations.add_u16(odd, more_odd)
        even_divisor, odd_divisor = _widen(sick + broadcast_byte(1))
        even = operations.divide_u16(even, even_divisor)
        odd = operations.divide_u16(odd, odd_divisor)
        mean = even | operations.shift_left_u16(odd, vectors.broadcast_word(_BYTE_SHIFT))
        if_infected = operations.saturating_add(mean, broadcast_byte(rule.gain))
        if_healthy = look_up(by_k1, sick - ill) + look_up(by_k2, ill)
        result = minimum(select(equal(cells, broadcast_byte(0)), if_healthy, if_infected), top)
        store(new, at, select(equal(cells, top), broadcast_byte(0), result))
