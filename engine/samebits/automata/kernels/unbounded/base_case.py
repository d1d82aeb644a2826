"""The smallest jump: from four leaves to the leaf in their middle, some generations later."""

from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ages import age_line
from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.cpu.local.row_kernels import step_line
from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import WIDTH, as_bits, count_bits, load, repeat, store
from samebits.automata.kernels.unbounded.block_codegen import LEAF_BYTES, step_block
from samebits.automata.kernels.unbounded.nodes import TOP, Nodes, intern, join, start_of
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import by_type, inline

PITCH, PLANE, RIM = 16, 256, 128
"""A block of bytes has a plane of 16 by 16 for each tile, and a rim before and after them."""
Quad = tuple[int, int, int, int]


class BitLaw(NamedTuple):
    address: int


class ByteLaw(NamedTuple):
    rule: Any
    """One of the rules of `lines`."""
    reach: int
    degrees: Ints
    offsets: Ints
    """For each tile, from a cell of a block to its neighbours."""
    scratch: Bytes
    """Blocks for two generations, for the ages and to spare."""


@inline
def _bits(law: BitLaw, nodes: Nodes, quad: Quad, generations: int, aging: bool) -> int:
    top = int(nodes.used[TOP])
    out, stride = (top + 8 * LEAF_BYTES, LEAF_BYTES) if aging else (top, 0)
    a, b = start_of(nodes, quad[0]), start_of(nodes, quad[1])
    c, d = start_of(nodes, quad[2]), start_of(nodes, quad[3])
    step_block(law.address, nodes.arena, (a, b, c, d, out, generations, stride))
    if not aging:
        return intern(nodes, LEAF_BYTES)
    _run_lengths(nodes, top, out >> 3, generations)
    ages = intern(nodes, 8 * LEAF_BYTES)
    for at in range(0, LEAF_BYTES, WIDTH):
        store(nodes.arena, nodes.used[TOP] + at, load(nodes.arena, out + generations * stride + at))
    return join(nodes, intern(nodes, LEAF_BYTES), ages, 0, 0)


@inline
def _run_lengths(nodes: Nodes, top: int, history: int, generations: int) -> None:
    """Write at `top` for how many of the generations at `history` each cell has last been alive."""
    for at in range(top, top + 8 * LEAF_BYTES, WIDTH):
        store(nodes.arena, at, repeat(0))
    for word in range(LEAF_BYTES >> 3):
        alive, age = np.int64(nodes.words[history + 16 * generations + word]), 1
        while alive:
            earlier = nodes.words[history + 16 * (generations - age) + word]
            born = alive & ~np.int64(earlier) if age <= generations else alive
            alive ^= born
            while born:
                bit = count_bits(int(born - 1 & ~born))
                row = 16 * (word & 1) + 8 * (bit >> 5) + (word >> 1)
                nodes.arena[top + 32 * row + (bit & 31)], born = age, born & born - 1
            age += 1


@inline
def _bytes(law: ByteLaw, nodes: Nodes, quad: Quad, generations: int, aging: bool) -> int:
    tiles, old, new, ages = law.degrees.size, law.scratch[0], law.scratch[1], law.scratch[2]
    words = old[RIM:].view(np.uint64)
    for corner in range(4):
        leaf = nodes.words[start_of(nodes, quad[corner]) >> 3 :]
        for row in range(8 * tiles):
            words[32 * (row >> 3) + 2 * (row & 7) + 16 * (corner >> 1) + (corner & 1)] = leaf[row]
    if aging:
        ages[:] = 1
    top, bottom = 0, PITCH
    for rim in range(law.reach, law.reach * generations + 1, law.reach):
        # Rows far from any change are the same in both blocks, and stay so.
        top, bottom = max(top - law.reach, rim), min(bottom + law.reach, PITCH - rim)
        for tile in range(tiles if top < bottom else 0):
            at, offsets, spare = RIM + PLANE * tile, law.offsets[tile], law.scratch[3]
            start, stop = at + PITCH * top, at + PITCH * bottom
            line = Line(start, stop, law.degrees[tile], offsets, (0, tile, 0), (0, 0), spare)
            step_line(law.rule, old, new, line)
        if aging:
            age_line(old, new, ages)
        old, new, (top, bottom) = new, old, _changed_rows(old, new, tiles, rim)
    cells = _middle(nodes, old, tiles)
    return join(nodes, cells, _middle(nodes, ages, tiles), 0, 0) if aging else cells


@inline
def _changed_rows(old: Bytes, new: Bytes, tiles: int, rim: int) -> tuple[int, int]:
    """The first and the end of the rows that differ, but for a rim. They cross if none does."""
    top, bottom, columns = 2 * PITCH, -PITCH, (1 << PITCH - rim) - (1 << rim)
    for first in range(0, PITCH, 4):
        same = -1
        for at in range(RIM + PITCH * first, RIM + PLANE * tiles, PLANE):
            same &= as_bits(equal(load(old, at), load(new, at)))
        for row in range(first, first + 4):
            if rim <= row < PITCH - rim and ~same >> PITCH * (row - first) & columns:
                top, bottom = min(top, row), row + 1
    return top, bottom


@inline
def _middle(nodes: Nodes, block: Bytes, tiles: int) -> int:
    halves, out = block[RIM:].view(np.uint32), nodes.words[nodes.used[TOP] >> 3 :]
    for row in range(8 * tiles):
        at = 64 * (row >> 3) + 4 * (row & 7) + 17
        out[row] = np.uint64(halves[at]) | np.uint64(halves[at + 1]) << np.uint64(32)
    return intern(nodes, 64 * tiles)


base: Any = by_type({BitLaw: _bits, ByteLaw: _bytes})
"""With `aging` it gives a row of two: the cells, and the ages that cells of age 1 would reach."""
