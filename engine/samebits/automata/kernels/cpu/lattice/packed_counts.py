"""Bit-sliced kernels for `Counts` rules of two states, in the packed planes of `layout`.

The rule and the neighbours' offsets are data, so one compile serves every rule on every tiling.

A cell is a bit, and a vector holds 512 cells. Full adders sum the neighbours into the vectors c1,
c2, c4, c8 and c16, each of which holds one binary digit of every cell's count. A tree of
multiplexers on those digits then picks an entry of `Masks`:

    | _BIRTH: 64 words, by count | _SURVIVAL: 64 words | _PAIR_LIVES: 32 words, by count // 2 |
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.operations import majority, select
from samebits.automata.kernels.simd.vectors import Vector, broadcast_word, load, load_invariant
from samebits.automata.rules.forms import MAX_COUNT, Counts
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline

MAX_PACKED_DEGREE = 31
"""The largest count that five binary digits hold."""
_MOORE_DEGREE = 8
_BIRTH, _SURVIVAL, _PAIR_LIVES = 0, MAX_COUNT + 1, 2 * (MAX_COUNT + 1)


class Masks(NamedTuple):
    """A rule of two states, for cells of one bit. An entry has all of its bits set, or none.

    The last part says if a cell can live at either count of a pair. Most rules use few pairs, and
    the others are skipped.
    """

    table: Ints


def as_masks(form: Counts) -> Masks:
    """Convert a form of two states to the table that `next_packed` reads."""
    table = np.frombuffer(b"".join(form.table), np.uint8).astype(np.int64)
    return Masks(np.concatenate([-table, table.reshape(2, -1, 2).max(axis=(0, 2))]))


@inline
def _full_add(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """A full adder for every bit: the sums and the carries."""
    return a ^ b ^ c, majority(a, b, c)


@inline
def _neighbour(cells: Bytes, at: int, offsets: Ints, k: int, degree: int) -> Vector:
    return load(cells, at + load_invariant(offsets, k)) if k < degree else broadcast_word(0)


@inline
def _outcome(masks: Ints, count: int, alive: Vector) -> Vector:
    """The new cells, if every cell has this count."""
    survives = load_invariant(masks, _SURVIVAL + count)
    is_born = load_invariant(masks, _BIRTH + count)
    return select(alive, broadcast_word(survives), broadcast_word(is_born))


@inline
def _one_of_2(masks: Ints, base: int, degree: int, alive: Vector, c1: Vector) -> Vector:
    """The new cells, if every count is `base` plus its lowest digit."""
    if not load_invariant(masks, _PAIR_LIVES + (base >> 1)):
        return broadcast_word(0)
    if base == degree:
        return _outcome(masks, base, alive)
    return select(c1, _outcome(masks, base + 1, alive), _outcome(masks, base, alive))


@inline
def _one_of_4(masks: Ints, base: int, degree: int, alive: Vector, c1: Vector, c2: Vector) -> Vector:
    """The new cells, if every count is `base` plus its two lowest digits."""
    lower = _one_of_2(masks, base, degree, alive, c1)
    if base + 2 <= degree:
        return select(c2, _one_of_2(masks, base + 2, degree, alive, c1), lower)
    return lower


@inline
def _apply_masks(masks: Ints, degree: int, alive: Vector, count: tuple[Vector, ...]) -> Vector:
    """The new cells, from the five digits of their counts.

    Counts are tried in rising groups of four. Only a group's set digits are tested, which is
    enough: of the groups whose digits a count includes, the last is the right one.
    """
    (c1, c2, c4, c8, c16), ones = count, broadcast_word(-1)
    result = _one_of_4(masks, 0, degree, alive, c1, c2)
    for group in range(1, (degree >> 2) + 1):
        matches = (c4 if group & 1 else ones) & (c8 if group & 2 else ones)
        matches = matches & (c16 if group & 4 else ones)
        result = select(matches, _one_of_4(masks, 4 * group, degree, alive, c1, c2), result)
    return result


@inline
def next_packed(cells: Bytes, at: int, offsets: Ints, degree: int, masks: Ints) -> Vector:
    """The next states of the 512 cells from byte `at`. Neighbours are added four at a time."""
    c1 = c2 = c4 = c8 = c16 = broadcast_word(0)
    for group in range((degree + 3) >> 2):
        k = 4 * group
        a = _neighbour(cells, at, offsets, k, degree)
        c1, first = _full_add(c1, a, _neighbour(cells, at, offsets, k + 1, degree))
        b = _neighbour(cells, at, offsets, k + 2, degree)
        c1, second = _full_add(c1, b, _neighbour(cells, at, offsets, k + 3, degree))
        c2, carry = _full_add(c2, first, second)
        c4, carry = c4 ^ carry, c4 & carry
        c8, c16 = c8 ^ carry, c16 | (c8 & carry)
    return _apply_masks(masks, degree, load(cells, at), (c1, c2, c4, c8, c16))


@inline
def _load_three(cells: Bytes, at: int) -> tuple[Vector, Vector, Vector]:
    return load(cells, at - 1), load(cells, at), load(cells, at + 1)


@inline
def step_moore_column(old: Bytes, new: Bytes, at: int, pitch: int, rows: int, masks: Ints) -> None:
    """Step a column of `rows` vectors, `pitch` bytes apart, in the Moore neighbourhood of squares.

    The sum of three cells of a line serves the rows above and below it too, so a vector takes three
    loads where `next_packed` takes nine. A name that ends in 2 is the digit worth two of a sum.
    """
    above, above2 = _full_add(*_load_three(old, at - pitch))
    left, alive, right = _load_three(old, at)
    level, level2 = _full_add(left, alive, right)
    for _ in range(rows):
        beside, beside2 = level ^ alive, left & right
        left, under, right = _load_three(old, at + pitch)
        below, below2 = _full_add(left, under, right)
        c1, carry = _full_add(above, beside, below)
        twos, fours = _full_add(above2, beside2, below2)
        c2, carry = twos ^ carry, twos & carry
        count = c1, c2, fours ^ carry, fours & carry, broadcast_word(0)
        vectors.store(new, at, _apply_masks(masks, _MOORE_DEGREE, alive, count))
        above, above2, level, level2, alive = level, level2, below, below2, under
        at += pitch
