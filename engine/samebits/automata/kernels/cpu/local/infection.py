"""Stepping a line of cells under the Infection form."""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd import operations
from samebits.automata.kernels.simd.operations import (
    EACH_HALF,
    add_halves,
    each,
    equal,
    look_up,
    pick,
)
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, constant, load, repeat, store
from samebits.automata.rules.forms import Infection
from samebits.base.arrays import Bytes
from samebits.base.jit import inline


class Rates(NamedTuple):
    top: int
    gain: int
    quotients: Bytes
    """Each count over k1, and then over k2."""


def as_rates(form: Infection) -> Rates:
    quotients = [count // k for k in (form.k1, form.k2) for count in range(WIDTH)]
    return Rates(form.top, form.gain, np.array(quotients, np.uint8))


@inline
def _apart(value: Vector) -> tuple[Vector, Vector]:
    """The even and the odd bytes, each in 16 bits."""
    return value & repeat(255 * EACH_HALF), operations.halves_right(value, repeat(8 * EACH_HALF))


@inline
def step_infection(rule: Rates, old: Bytes, new: Bytes, line: Line) -> None:
    top, by_k1, by_k2 = each(rule.top), load(rule.quotients, 0), load(rule.quotients, WIDTH)
    for at in range(line.start, line.stop, WIDTH):
        own = load(old, at)
        (even, odd), sick, ill = _apart(own), repeat(0), repeat(0)
        for k in range(line.degree):
            other = load(old, at + constant(line.offsets, k))
            sick, ill = sick + operations.smaller(other, each(1)), ill - equal(other, top)
            more = _apart(other)
            even, odd = add_halves(even, more[0]), add_halves(odd, more[1])
        shares = _apart(sick + each(1))
        even, odd = (
            operations.divide_halves(even, shares[0]),
            operations.divide_halves(odd, shares[1]),
        )
        worse = operations.capped_sum(
            even | operations.halves_left(odd, repeat(8 * EACH_HALF)), each(rule.gain)
        )
        caught = look_up(by_k1, sick - ill) + look_up(by_k2, ill)
        result = operations.smaller(pick(equal(own, repeat(0)), caught, worse), top)
        store(new, at, pick(equal(own, top), repeat(0), result))
