"""The next state of one vector of cells, under a table over neighbour counts.

The rule and the neighbours are data, so one compile serves every rule on every tiling.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd.operations import at_most, each, equal, pick
from samebits.automata.kernels.simd.vectors import (
    WIDTH,
    Vector,
    constant,
    fused,
    load,
    repeat,
    store,
)
from samebits.automata.rules.forms import MAX_COUNT, Counts
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline

MAX_PACKED_DEGREE = 31
_COUNTS = MAX_COUNT + 1


class Masks(NamedTuple):
    table: Ints


class Boxes(NamedTuple):
    table: Ints


def as_masks(form: Counts) -> Masks:
    """A two-state table for `next_packed`: each entry as no bits or all bits.

    Then, for each pair of counts, whether a cell can live at either: most rules need few pairs.
    """
    table = np.frombuffer(b"".join(form.table), np.uint8).astype(np.int64)
    return Masks(np.concatenate([-table, table.reshape(2, -1, 2).max(axis=(0, 2))]))


def as_boxes(form: Counts, degree: int) -> Boxes:
    """A table for `step_boxes`: boxes of states and counts in which the state changes alike.

    A box is five words, each one byte repeated: minus its first state, its further states, minus
    its first count, its further counts, and the change. A real rule has few boxes.
    """
    changes = [[new - state for new in row[: degree + 1]] for state, row in enumerate(form.table)]
    boxes = []
    for row, same in groupby(range(len(changes)), changes.__getitem__):
        states = list(same)
        for change, alike in groupby(range(len(row)), row.__getitem__):
            counts = list(alike)
            if change:
                boxes += [-states[0], len(states) - 1, -counts[0], len(counts) - 1, change]
    return Boxes(np.array(boxes, np.int64).astype(np.uint8).repeat(8).view(np.int64))


@fused
def _carry(a: Vector, b: Vector, c: Vector) -> Vector:
    return (a & b) | (c & (a | b))


@inline
def _add(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """A full adder for every bit: the sums and the carries."""
    return a ^ b ^ c, _carry(a, b, c)


@inline
def _neighbour(cells: Bytes, at: int, offsets: Ints, k: int, degree: int) -> Vector:
    return load(cells, at + constant(offsets, k)) if k < degree else repeat(0)


@inline
def _outcome(masks: Ints, count: int, own: Vector) -> Vector:
    return pick(own, repeat(constant(masks, _COUNTS + count)), repeat(constant(masks, count)))


@inline
def _pair(masks: Ints, base: int, degree: int, own: Vector, c1: Vector) -> Vector:
    """The new cells, supposing that each count is `base` plus its lowest bit."""
    if not constant(masks, 2 * _COUNTS + (base >> 1)):
        return repeat(0)
    if base == degree:
        return _outcome(masks, base, own)
    return pick(c1, _outcome(masks, base + 1, own), _outcome(masks, base, own))


@inline
def _outcomes(masks: Ints, base: int, degree: int, own: Vector, c1: Vector, c2: Vector) -> Vector:
    """The new cells, supposing that each count is `base` plus its two lowest bits."""
    lower = _pair(masks, base, degree, own, c1)
    return pick(c2, _pair(masks, base + 2, degree, own, c1), lower) if base + 2 <= degree else lower


@inline
def next_packed(cells: Bytes, at: int, offsets: Ints, degree: int, masks: Ints) -> Vector:
    """512 cells of one bit each."""
    # The counts are bit-sliced: c4 holds the bit worth four of each cell's count.
    c1 = c2 = c4 = c8 = c16 = repeat(0)
    for group in range((degree + 3) >> 2):
        k = 4 * group
        a = _neighbour(cells, at, offsets, k, degree)
        c1, first = _add(c1, a, _neighbour(cells, at, offsets, k + 1, degree))
        b = _neighbour(cells, at, offsets, k + 2, degree)
        c1, second = _add(c1, b, _neighbour(cells, at, offsets, k + 3, degree))
        c2, carry = _add(c2, first, second)
        c4, carry = c4 ^ carry, c4 & carry
        c8, c16 = c8 ^ carry, c16 | (c8 & carry)
    return _apply(masks, degree, load(cells, at), (c1, c2, c4, c8, c16))


@inline
def _apply(masks: Ints, degree: int, own: Vector, count: tuple[Vector, ...]) -> Vector:
    c1, c2, c4, c8, c16 = count
    every = repeat(-1)
    result = _outcomes(masks, 0, degree, own, c1, c2)
    for group in range(1, (degree >> 2) + 1):
        # Of the groups whose bits are all in a count, the last is the count's own.
        within = (c4 if group & 1 else every) & (c8 if group & 2 else every)
        within = within & (c16 if group & 4 else every)
        result = pick(within, _outcomes(masks, 4 * group, degree, own, c1, c2), result)
    return result


@inline
def step_square_column(old: Bytes, new: Bytes, at: int, pitch: int, rows: int, masks: Ints) -> None:
    """`next_packed` down a column of vectors, for the eight neighbours of squares.

    Each line's sum serves three rows, so a vector takes three loads and not nine.
    """
    above, above2 = _add(
        load(old, at - pitch - 1), load(old, at - pitch), load(old, at - pitch + 1)
    )
    left, own, right = load(old, at - 1), load(old, at), load(old, at + 1)
    level, level2 = _add(left, own, right)
    for _ in range(rows):
        beside, beside2 = level ^ own, left & right
        left, under, right = (
            load(old, at + pitch - 1),
            load(old, at + pitch),
            load(old, at + pitch + 1),
        )
        below, below2 = _add(left, under, right)
        c1, carry = _add(above, beside, below)
        twos, fours = _add(above2, beside2, below2)
        c2, carry = twos ^ carry, twos & carry
        store(new, at, _apply(masks, 8, own, (c1, c2, fours ^ carry, fours & carry, repeat(0))))
        above, above2, level, level2, own = level, level2, below, below2, under
        at += pitch


@inline
def _inside(value: Vector, boxes: Ints, at: int) -> Vector:
    return at_most(value + repeat(constant(boxes, at)), repeat(constant(boxes, at + 1)))


@inline
def apply_boxes(own: Vector, count: Vector, boxes: Ints) -> Vector:
    result = own
    for box in range(boxes.size // 5):
        inside = _inside(own, boxes, 5 * box) & _inside(count, boxes, 5 * box + 2)
        result = result + (inside & repeat(constant(boxes, 5 * box + 4)))
    return result


@inline
def step_boxes(rule: Boxes, old: Bytes, new: Bytes, line: Line) -> None:
    for at in range(line.start, line.stop, WIDTH):
        count = repeat(0)
        for k in range(line.degree):
            count = count - equal(load(old, at + constant(line.offsets, k)), each(1))
        store(new, at, apply_boxes(load(old, at), count, rule.table))
