"""Local rules as logic on the bits of the states, which steps 512 cells at a time.

Each bit of a state has a plane. A last plane says which cells the step left as they were,
unless there is only one and it says which are alive.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import product
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.codegen import Circuit, Number, assemble
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.rules.forms import (
    MAX_COUNT,
    Arranged,
    Case,
    Cases,
    Counts,
    InState,
    Local,
    OneAhead,
    Tally,
    Toppling,
)
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Ints

_Degrees = tuple[int, ...]
"""A tile's degree, and then each of its neighbours'."""


class Lines(NamedTuple):
    addresses: Ints
    """Of the code for each pass and tile."""


class Plan(NamedTuple):
    """States are stored XORed with `outside`, so that all the planes are 0 past the boundary."""

    form: Counts | Cases | Toppling
    bits: int
    outside: int
    tiles: tuple[_Degrees, ...]

    @property
    def flagged(self) -> bool:
        return self.bits > 1 or self.outside > 0


def _choose(bits: Number, table: Sequence[int]) -> Bit:
    """Entry number `bits` of a table of 0 and 1, whose missing entries don't matter."""
    bits = [bit.shared() for bit in bits]

    @cache
    def part(entries: tuple[int, ...]) -> Bit:
        if len(set(entries)) == 1:
            return bits[0].fixed(entries[0])
        top = (len(entries) - 1).bit_length() - 1
        low, high = entries[: 1 << top], entries[1 << top :]
        if high == low[: len(high)]:
            return part(low)
        return bits[top] & part(high) | ~bits[top] & part(low)

    return part(tuple(table))


def _mapped(bits: Number, table: Sequence[int], size: int) -> Number:
    return [_choose(bits, [entry >> b & 1 for entry in table]) for b in range(size)]


def _total(columns: list[list[Bit]]) -> Number:
    """The sum of bits, where those in column b are worth 2^b."""
    result, carries = [], list[Bit]()
    while columns or carries:
        column, columns, carries = [*(columns[:1] or [[]])[0], *carries], columns[1:], []
        while len(column) > 1:
            a, b, c, *rest = *column, *[column[0].fixed(0)] * (len(column) == 2)
            column = [*rest, a ^ b ^ c]
            carries.append(a & b | c & (a | b))
        result.append(column[0])
    return result


def _tally(flags: list[Bit]) -> tuple[Number, list[int]]:
    """Few bits that tell how many flags are set, and that count for each value of them.

    Only full adders make it shorter, so up to two bits are worth the same.
    """
    bits, counts, worth = Number(), [0], 1
    while flags:
        carries = []
        while len(flags) > 2:
            a, b, c, *rest = flags
            flags = [*rest, a ^ b ^ c]
            carries.append(a & b | c & (a | b))
        for bit in flags:
            bits, counts = [*bits, bit], counts + [count + worth for count in counts]
        flags, worth = carries, 2 * worth
    return bits, counts


def _same(a: Number, b: Number) -> Bit:
    return reduce(and_, (~(x ^ y) for x, y in zip(a, b, strict=True)))


def _fixed(like: Number, value: int) -> Number:
    return [bit.fixed(value >> b & 1) for b, bit in enumerate(like)]


def _counted(flags: list[Bit], wanted: frozenset[int]) -> Bit:
    table = [count in wanted for count in range(len(flags) + 1)]
    if len(set(table[1:])) == 1:
        return _choose([reduce(or_, flags)], table[:2])
    bits, counts = _tally(flags)
    return _choose(bits, [table[count] for count in counts])


def _counts(form: Counts, own: Number, around: list[Number]) -> Number:
    bits, counts = _tally([_same(other, _fixed(own, 1)) for other in around])
    return _mapped(bits + own, [row[count] for row in form.table for count in counts], len(own))


def _cases(states: int, cases: tuple[Case, ...], own: Number, around: list[Number]) -> Number:
    ahead = _mapped(own, [(state + 1) % states for state in range(states)], len(own))

    def holds(tally: Tally, wanted: frozenset[int]) -> Bit:
        state = _fixed(own, tally.state if isinstance(tally, InState) else 1)
        flags = [_same(other, ahead if isinstance(tally, OneAhead) else state) for other in around]
        if isinstance(tally, Arranged):
            return _choose(flags, [kind in wanted for kind in tally.classes])
        return _counted(flags, wanted)

    result = _fixed(own, 0)
    for case in reversed(cases):
        fits = _choose(own, [min(state, MAX_COUNT) in case.states for state in range(states)])
        fits = reduce(and_, (holds(*need) for need in case.needs), fits)
        new = (
            _fixed(own, case.to)
            if isinstance(case.to, int)
            else own
            if case.to == "same"
            else ahead
        )
        result = [fits & a | ~fits & b for a, b in zip(new, result, strict=True)]
    return result


def _toppling(degrees: _Degrees, own: Number, around: list[Number]) -> Number:
    kept = _mapped(own, [h % degrees[0] for h in range(2 * degrees[0])], len(own))
    pairs = zip(around, degrees[1:], strict=True)
    given = [_choose(other, [h // degree for h in range(2 * degree)]) for other, degree in pairs]
    return _total([[kept[0], *given], *([bit] for bit in kept[1:])])[: len(own)]


def _stored(plan: Plan, circuit: Circuit, own: Number, around: list[Number]) -> Number:
    def flipped(number: Number) -> Number:
        return [~bit if plan.outside >> b & 1 else bit for b, bit in enumerate(number)]

    new = flipped(circuit(flipped(own), [flipped(other) for other in around]))
    return [*new, _same(new, own)] if plan.flagged else new


def circuit_of(form: Counts | Cases | Toppling, degrees: _Degrees = ()) -> Circuit:
    """Give the logic of a form with one pass. Only a sandpile needs the `degrees`."""
    match form:
        case Counts():
            return partial(_counts, form)
        case Cases(states, passes):
            return partial(_cases, states, passes[0])
        case Toppling():
            return partial(_toppling, degrees)


def plan_for(form: Local | Toppling, grid: Grid, kind: Neighbourhood) -> Plan | None:
    """None if the form has no circuit."""
    stencil, outside = grid.stencil(kind), int(grid.boundary == "live")
    tiles = tuple((len(own), *(len(stencil[other.item]) for other in own)) for own in stencil)
    degrees_alone = tuple(degrees[:1] for degrees in tiles)
    match form:
        case Toppling():
            return Plan(form, (2 * max(map(max, tiles)) - 1).bit_length(), 0, tiles)
        case Counts(table):
            return Plan(form, (len(table) - 1).bit_length(), outside, degrees_alone)
        case Cases(states) if not form.is_random:
            if grid.boundary == "dead" and {InState(0), OneAhead()} & form.tallies:
                outside = states  # an extra state, since no cell is there to be counted
            return Plan(form, max(states - 1, outside).bit_length(), outside, degrees_alone)
    return None


@lru_cache(maxsize=64)
def compiled(plan: Plan) -> tuple[object, Lines]:
    """The code lasts as long as the first of the two."""
    form = plan.form
    passes = [Cases(form.states, (p,)) for p in form.passes] if isinstance(form, Cases) else [form]
    distinct = list(dict.fromkeys(product(passes, plan.tiles)))
    circuits: list[tuple[Circuit, int]] = [
        (partial(_stored, plan, circuit_of(one_pass, degrees)), degrees[0])
        for one_pass, degrees in distinct
    ]
    engine, addresses = assemble(circuits, plan.bits)
    address_of = dict(zip(distinct, addresses, strict=True))
    return engine, Lines(np.array([[address_of[p, tile] for tile in plan.tiles] for p in passes]))
