"""The row kernel for `Infection`: the hodgepodge machine.

A cell is healthy in state 0, ill in the top state, and infected in between. The sum of the states
around a cell overflows a byte, so a vector is widened into two with lanes of 16 bits:

    bytes   | c0 | c1 | c2 | c3 | ...
    even    |   c0    |   c2    | ...
    odd     |   c1    |   c3    | ...
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd import operations
from samebits.automata.kernels.simd.operations import EACH_HALF, each, equal, look_up, pick
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, constant, load, repeat, store
from samebits.automata.rules.forms import Infection
from samebits.base.arrays import Bytes
from samebits.base.jit import inline

_EVEN_BYTES, _BYTE_SHIFT = 0xFF * EACH_HALF, 8 * EACH_HALF


class Rates(NamedTuple):
    """An `Infection` form, with its two divisions by constants as lookup tables."""

    top: int
    gain: int
    quotients: Bytes
    """`count // k1` for each of 64 counts, and then `count // k2`."""


def as_rates(form: Infection) -> Rates:
    """Tabulate the form's divisions for `step_infection`."""
    quotients = [count // k for k in (form.k1, form.k2) for count in range(WIDTH)]
    return Rates(form.top, form.gain, np.array(quotients, np.uint8))


@inline
def _widen(value: Vector) -> tuple[Vector, Vector]:
    """The even and the odd bytes, each in 16 bits."""
    return value & repeat(_EVEN_BYTES), operations.halves_right(value, repeat(_BYTE_SHIFT))


@inline
def step_infection(rule: Rates, old: Bytes, new: Bytes, line: Line) -> None:
    """Write the next states of a line. `sick` counts the infected and the ill neighbours."""
    top, by_k1, by_k2 = each(rule.top), load(rule.quotients, 0), load(rule.quotients, WIDTH)
    for at in range(line.start, line.stop, WIDTH):
        cells = load(old, at)
        (even, odd), sick, ill = _widen(cells), repeat(0), repeat(0)
        for k in range(line.degree):
            other = load(old, at + constant(line.offsets, k))
            sick, ill = sick + operations.smaller(other, each(1)), ill - equal(other, top)
            more_even, more_odd = _widen(other)
            even, odd = operations.add_halves(even, more_even), operations.add_halves(odd, more_odd)
        even_divisor, odd_divisor = _widen(sick + each(1))
        even = operations.divide_halves(even, even_divisor)
        odd = operations.divide_halves(odd, odd_divisor)
        mean = even | operations.halves_left(odd, repeat(_BYTE_SHIFT))
        if_infected = operations.capped_sum(mean, each(rule.gain))
        if_healthy = look_up(by_k1, sick - ill) + look_up(by_k2, ill)
        result = operations.smaller(pick(equal(cells, repeat(0)), if_healthy, if_infected), top)
        store(new, at, pick(equal(cells, top), repeat(0), result))
