"""Stepping a line of cells under a list of cases."""

import numpy as np

from samebits.automata.kernels.case_tables import ARRANGED, IN_STATE, ONE_AHEAD, OUTCOME, CaseTables
from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd.operations import at_most, each, equal, look_up, pick, smaller
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, constant, load, repeat, store
from samebits.base.arrays import Bytes
from samebits.base.jit import inline
from samebits.exact.streams import draw

ABSENT = 255
"""A state that no rule counts."""


@inline
def _round_the_ring(states: Vector, count: int) -> Vector:
    return pick(equal(states, each(count)), repeat(0), states)


@inline
def _count(old: Bytes, at: int, line: Line, wanted: Vector) -> Vector:
    count = repeat(0)
    for k in range(line.degree):
        count = count - equal(load(old, at + constant(line.offsets, k)), wanted)
    return count


@inline
def _arranged(old: Bytes, at: int, line: Line, tables: Bytes) -> Vector:
    bits = repeat(0)
    for k in range(8):
        bits = bits | equal(load(old, at + constant(line.offsets, k)), each(1)) & each(1 << k)
    even = at_most(bits + bits, each(127))
    lower = pick(even, look_up(load(tables, 0), bits), look_up(load(tables, 64), bits))
    upper = pick(even, look_up(load(tables, 128), bits), look_up(load(tables, 192), bits))
    return pick(at_most(bits, each(127)), lower, upper)


@inline
def _draw_luck(line: Line, first: int, second: int, luck: Bytes) -> None:
    """From the even cell at or before the line's first, since two cells share a draw."""
    key, pair = int(np.int64(draw(line.clock[0], line.clock[1]))), line.place[2] >> 1
    pairs = luck[: line.stop - line.start + 2 & -2].view(np.uint16)
    for i in range(pairs.size):
        drawn = draw(key, pair + i)
        even, odd = np.int64(drawn & np.uint64(0xFFFFFFFF)), np.int64(drawn >> np.uint64(32))
        pairs[i] = (even < first) | (even < second) << 1 | (odd < first) << 8 | (odd < second) << 9


@inline
def _narrow(line: Line, at: int, fresh: Vector, allowed: Vector) -> None:
    store(line.spare, at - line.start, (load(line.spare, at - line.start) | fresh) & allowed)


@inline
def _tally(rule: CaseTables, row: int, old: Bytes, line: Line, fresh: Vector) -> None:
    """Strike out the cases that a tally does not allow. They are kept in the spare line."""
    kind, tables = rule.rows[row, 0], rule.tables[row]
    table, vectors = load(tables, 0), range(line.start, line.stop, WIDTH)
    if kind == IN_STATE:
        wanted = each(rule.rows[row, 1])
        for at in vectors:
            _narrow(line, at, fresh, look_up(table, _count(old, at, line, wanted)))
    elif kind == ONE_AHEAD:
        for at in vectors:
            wanted = _round_the_ring(load(old, at) + each(1), rule.states)
            _narrow(line, at, fresh, look_up(table, _count(old, at, line, wanted)))
    elif kind == ARRANGED:
        for at in vectors:
            _narrow(line, at, fresh, _arranged(old, at, line, tables))
    else:
        luck = line.spare[line.stop - line.start + WIDTH & -WIDTH :]
        _draw_luck(line, rule.rows[row, 1], rule.rows[row, 2], luck)
        for at in vectors:
            _narrow(
                line, at, fresh, look_up(table, load(luck, at - line.start + (line.place[2] & 1)))
            )


@inline
def step_cases(rule: CaseTables, old: Bytes, new: Bytes, line: Line) -> None:
    turn, fresh = line.clock[1] % (rule.starts.size - 1) if rule.starts.size > 2 else 0, repeat(-1)
    for row in range(rule.starts[turn], rule.starts[turn + 1]):
        if rule.rows[row, 0] != OUTCOME:
            _tally(rule, row, old, line, fresh)
            fresh = repeat(0)
            continue
        tables, overwrites = rule.tables[row], rule.rows[row, 1]
        allowed, keep, add = load(tables, 0), load(tables, 64), load(tables, 128)
        for at in range(line.start, line.stop, WIDTH):
            own = load(old, at)
            left = load(line.spare, at - line.start) | fresh
            left = left & look_up(allowed, smaller(own, each(WIDTH - 1)))
            result = _round_the_ring((own & look_up(keep, left)) + look_up(add, left), rule.states)
            if overwrites:
                result = pick(equal(left, repeat(0)), load(new, at), result)
            store(new, at, result)
        fresh = repeat(-1)
