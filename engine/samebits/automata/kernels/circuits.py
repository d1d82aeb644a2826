"""Local rules as Boolean circuits, which step 512 bit-sliced cells at a time.

A `Number` is a list of bits, the lowest first, and each bit of a state is stored in a plane:

    plane 0      bit 0 of each cell
    ...
    plane n - 1  bit n - 1 of each cell
    plane n      whether the step left the cell unchanged, if the plan is `flagged`
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import product
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.codegen import Circuit, Number, assemble
from samebits.automata.kernels.simd.formulas import MOST_INPUTS, apply_table
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.kernels.simd.selections import rows_where, select_by_tree
from samebits.automata.rules import forms
from samebits.automata.rules.forms import Arranged, Cases, Counts, InState, OneAhead, Toppling
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Ints

_Degrees = tuple[int, ...]
"""A tile's degree, and then each of its neighbours'."""
_FEW_FLAGS = 4
"""A table of so few flags has a short formula without their count."""
_BY_ROWS = 7, 0, 1, 5, 4, 3, 6, 2
"""A square's clockwise neighbours, row by row, so that two cells can share the sum of a row."""


class CompiledCircuits(NamedTuple):
    """Compiled circuits, in the role that a prepared rule has for a row kernel."""

    addresses: Ints
    """The addresses of the machine code, of shape (passes, tiles)."""


class CircuitPlan(NamedTuple):
    """All that decides a form's machine code on a tiling.

    States take `bits` planes. They are stored XORed with `outside`, the state past the boundary,
    so that all the planes are 0 there.
    """

    form: Counts | Cases | Toppling
    bits: int
    outside: int
    tiles: tuple[_Degrees, ...]

    @property
    def flagged(self) -> bool:
        """Whether a plane of flags is needed. A plain plane of live cells serves as one itself."""
        return self.bits > 1 or self.outside > 0


def _lookup(bits: Number, table: Sequence[int]) -> Bit:
    """Give `table[bits]`, by multiplexers if it is long. Entries past the end don't matter."""
    bits = [bit.materialise() for bit in bits]
    if len(table) == 1 << len(bits) and len(bits) <= MOST_INPUTS:
        return apply_table(bits, table)

    @cache
    def part(entries: tuple[int, ...]) -> Bit:
        if len(set(entries)) == 1:
            return bits[0].constant(entries[0])
        top = (len(entries) - 1).bit_length() - 1
        low, high = entries[: 1 << top], entries[1 << top :]
        if high == low[: len(high)]:
            return part(low)
        return bits[top] & part(high) | ~bits[top] & part(low)

    return part(tuple(table))


def _lookup_number(bits: Number, table: Sequence[int], size: int) -> Number:
    """Give `table[bits]` as a number of `size` bits."""
    return [_lookup(bits, [entry >> b & 1 for entry in table]) for b in range(size)]


def _add_columns(columns: list[list[Bit]]) -> Number:
    """Add up bits with carry-save adders, where those in column b are worth 2^b.

    A full adder turns three bits of a column into one, and a carry. Two bits are padded with a 0.
    """
    result, carries = [], list[Bit]()
    while columns or carries:
        column, columns, carries = (columns[0] if columns else []) + carries, columns[1:], []
        while len(column) > 1:
            a, b, c, *rest = *column, *[column[0].constant(0)] * (len(column) == 2)
            column = [*rest, a ^ b ^ c]
            carries.append(a & b | c & (a ^ b))
        result.append(column[0])
    return result


def _count_flags(flags: list[Bit]) -> tuple[Number, list[int]]:
    """Compress flags to a few bits. Gives the bits, and the count that each value stands for.

    Only full adders reduce the number of bits, so two bits of the same weight may be left.
    """
    bits, counts, weight = Number(), [0], 1
    while flags:
        carries = []
        while len(flags) > 2:
            a, b, c, *rest = flags
            flags = [*rest, a ^ b ^ c]
            carries.append(a & b | c & (a ^ b))
        for bit in flags:
            bits, counts = [*bits, bit], counts + [count + weight for count in counts]
        flags, weight = carries, 2 * weight
    return bits, counts


def _equal(a: Number, b: Number) -> Bit:
    return reduce(and_, (~(x ^ y) for x, y in zip(a, b, strict=True)))


def _constant(like: Number, value: int) -> Number:
    """Give `value` as a number that has as many bits as `like`."""
    return [bit.constant(value >> b & 1) for b, bit in enumerate(like)]


def _is_alike(number: Number, tally: InState | Arranged) -> Bit:
    """Give whether `number` is the tally's state, apart from the bits that the tally ignores."""
    state = _constant(number, tally.state)
    heeded = [b for b in range(len(number)) if not tally.ignored >> b & 1]
    return _equal([number[b] for b in heeded], [state[b] for b in heeded])


def _count_is_in(flags: list[Bit], wanted: frozenset[int]) -> Bit:
    """Give whether the count of set flags is among those `wanted`."""
    table = [count in wanted for count in range(len(flags) + 1)]
    if len(set(table[1:])) == 1:
        return _lookup([reduce(or_, flags)], table[:2])
    bits, counts = _count_flags(flags)
    return _lookup(bits, [table[count] for count in counts])


def _arrangement_is_in(flags: list[Bit], table: list[bool]) -> Bit:
    """Give `table[flags]`. Most such rules go by the count of the flags, with a few exceptions."""
    for i in reversed(range(len(flags))):  # a flag that does not matter would spoil the count
        low, high = ([e for row, e in enumerate(table) if row >> i & 1 == bit] for bit in (0, 1))
        if low == high and len(flags) > 1:
            flags, table = flags[:i] + flags[i + 1 :], low
    if len(flags) <= _FEW_FLAGS:
        return _lookup(flags, table)
    by_rows = [flags[i] for i in _BY_ROWS] if len(flags) == len(_BY_ROWS) else flags
    signals = _signals(len(flags))
    return select_by_tree(dict(zip(signals, flags + _add_columns([by_rows]), strict=True)), table)


@cache
def _signals(count: int) -> list[int]:
    """In a table of `count` flags, the rows that have each flag, and each bit of their count."""
    rows = range(1 << count)
    flags = [[row >> i & 1 for row in rows] for i in range(count)]
    bits = [[row.bit_count() >> b & 1 for row in rows] for b in range(count.bit_length())]
    return list(map(rows_where, flags + bits))


def _counts(form: Counts, cell: Number, around: list[Number]) -> Number:
    """Give a cell's next state under a `Counts` form, from the neighbours that are in state 1."""
    bits, counts = _count_flags([_equal(other, _constant(cell, 1)) for other in around])
    table = [row[count] for row in form.table for count in counts]
    return _lookup_number(bits + cell, table, len(cell))


def _cases(form: Cases, cell: Number, around: list[Number]) -> Number:
    """Give a cell's next state under a `Cases` form of one pass.

    The cases are applied from last to first, so the first that fits overrides the others.
    """
    states, [cases] = form.states, form.passes
    ahead = _lookup_number(cell, [(state + 1) % states for state in range(states)], len(cell))

    def holds(tally: forms.Tally, wanted: frozenset[int]) -> Bit:
        if isinstance(tally, InState | Arranged):
            flags = [_is_alike(other, tally) for other in around]
        else:
            flags = [_equal(other, ahead) for other in around]
        if isinstance(tally, Arranged):
            table = [kind in wanted for kind in tally.classes[: 1 << len(flags)]]
            return _arrangement_is_in(flags, table)
        return _count_is_in(flags, wanted)

    result = _constant(cell, 0)
    for case in reversed(cases):
        fits = _lookup(cell, [min(s, forms.MAX_COUNT) in case.states for s in range(states)])
        fits = reduce(and_, (holds(*need) for need in case.needs), fits)
        relative = ahead if case.to == "next" else cell
        new = _constant(cell, case.to) if isinstance(case.to, int) else relative
        result = [fits & a | ~fits & b for a, b in zip(new, result, strict=True)]
    return result


def _toppling(degrees: _Degrees, cell: Number, around: list[Number]) -> Number:
    """Give a cell's height after one round, where each height is below twice its degree."""
    kept = _lookup_number(cell, [h % degrees[0] for h in range(2 * degrees[0])], len(cell))
    pairs = zip(around, degrees[1:], strict=True)
    given = [_lookup(other, [h // degree for h in range(2 * degree)]) for other, degree in pairs]
    return _add_columns([[kept[0], *given], *([bit] for bit in kept[1:])])[: len(cell)]


def _as_stored(plan: CircuitPlan, circuit: Circuit, cell: Number, around: list[Number]) -> Number:
    """Apply a circuit to states as the plan stores them, and add the flag if there is one."""

    def flip(number: Number) -> Number:
        return [~bit if plan.outside >> b & 1 else bit for b, bit in enumerate(number)]

    new = flip(circuit(flip(cell), [flip(other) for other in around]))
    return [*new, _equal(new, cell)] if plan.flagged else new


def circuit_of(form: Counts | Cases | Toppling, degrees: _Degrees = ()) -> Circuit:
    """Give the logic of a form with one pass. Only a sandpile needs the `degrees`."""
    match form:
        case Counts():
            return partial(_counts, form)
        case Cases():
            return partial(_cases, form)
        case Toppling():
            return partial(_toppling, degrees)


def plan_for(form: forms.Local | Toppling, grid: Grid, kind: Neighbourhood) -> CircuitPlan | None:
    """Plan a form's circuits on a grid, or give None if the form has none.

    A grid's *stencil* lists the neighbours of each tile of its unit cell.
    """
    stencil = grid.stencil(kind)
    tiles = tuple((len(sites), *(len(stencil[site.item]) for site in sites)) for sites in stencil)
    return plan_for_tiles(form, grid.boundary, tiles)


def plan_for_tiles(
    form: forms.Local | Toppling, boundary: str, tiles: tuple[_Degrees, ...]
) -> CircuitPlan | None:
    """Plan a form's circuits for tiles of these degrees, or give None if the form has none."""
    outside, degrees_alone = int(boundary == "live"), tuple(degrees[:1] for degrees in tiles)
    match form:
        case Toppling():
            return CircuitPlan(form, (2 * max(map(max, tiles)) - 1).bit_length(), 0, tiles)
        case Counts(table):
            return CircuitPlan(form, (len(table) - 1).bit_length(), outside, degrees_alone)
        case Cases(states) if not form.is_random:
            if boundary == "dead" and {InState(0), OneAhead()} & form.tallies:
                outside = states  # an extra state, since no cell is there to be counted
            return CircuitPlan(form, max(states - 1, outside).bit_length(), outside, degrees_alone)
    return None


@lru_cache(maxsize=64)
def compile_plan(plan: CircuitPlan) -> tuple[object, CompiledCircuits]:
    """Give the owner of the machine code, which the caller must keep alive, and its addresses."""
    form = plan.form
    passes = [Cases(form.states, (p,)) for p in form.passes] if isinstance(form, Cases) else [form]
    distinct = list(dict.fromkeys(product(passes, plan.tiles)))
    circuits = [partial(_as_stored, plan, circuit_of(*pair)) for pair in distinct]
    degrees = [tile[0] for _, tile in distinct]
    code_owner, addresses = assemble(list(zip(circuits, degrees, strict=True)), plan.bits)
    address_of = dict(zip(distinct, addresses, strict=True))
    table = [[address_of[one_pass, tile] for tile in plan.tiles] for one_pass in passes]
    return code_owner, CompiledCircuits(np.array(table))
