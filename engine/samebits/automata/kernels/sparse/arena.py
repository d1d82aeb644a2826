"""An endless periodic tiling as a hash table of blocks.

A block sleeps while all that it reads is as it was two generations before, so ash costs nothing.
Cells go in and out as rows of u, v, tile and state.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.vectors import aligned_zeros, count_bits
from samebits.automata.kernels.sparse.block_codegen import ACROSS, DOWN, LAYERS, step_block
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

USED, AGE, AWAKE, FULL = range(4)
_U, _V, _SLOT, _STAMP = range(4)


class Arena(NamedTuple):
    code: int
    bits: int
    rows: Ints32
    """Shape (blocks, layers, planes, rows). Block 0 is empty, and stands for those not made."""
    words: Ints
    """The same, as (blocks, layers, words)."""
    links: Ints32
    """Each block's nine surrounding ones, in reading order. It is the fifth itself."""
    about: Ints32
    """Each block's u and v, its slot in `table`, and the last age at which it was woken."""
    table: Ints32
    awake: Ints32
    """The blocks to step at even ages, and at odd ones."""
    counts: Ints
    """The blocks used, the age, the blocks awake, and whether it has run out of blocks."""


def make(code: int, tiles: int, bits: int, blocks: int) -> Arena:
    """`blocks` is a power of 2."""
    raw = aligned_zeros(1, blocks * LAYERS * tiles * bits * 4 * DOWN)
    rows, words = raw.view(np.int32).reshape(blocks, LAYERS, -1, DOWN), raw.view(np.int64)
    shapes = (blocks, 9), (blocks, 4), 4 * blocks, (2, blocks + 1)
    links, about, table, awake = (np.zeros(shape, np.int32) for shape in shapes)
    counts = np.array([1, 0, 0, 0])
    return Arena(
        code, bits, rows, words.reshape(blocks, LAYERS, -1), links, about, table, awake, counts
    )


@inline
def _slot(arena: Arena, u: int, v: int) -> int:
    slot = ((u * 0x2545F491 + v) * 0x1E3779B97F4A7C15 >> 32) & arena.table.size - 1
    while arena.table[slot] and not (
        arena.about[arena.table[slot], _U] == u and arena.about[arena.table[slot], _V] == v
    ):
        slot = (slot + 1) & arena.table.size - 1
    return slot


@kernel
def _made(arena: Arena, u: int, v: int) -> int:
    slot, block = _slot(arena, u, v), arena.counts[USED]
    if arena.table[slot]:
        return int(np.int64(arena.table[slot]))
    if block == len(arena.links):
        arena.counts[FULL] = 1
        return int(block - 1)
    arena.table[slot], arena.counts[USED] = block, block + 1
    about = arena.about[block]
    about[_U], about[_V], about[_SLOT], about[_STAMP] = u, v, slot, 0
    for layer in range(LAYERS):
        for i in range(arena.words.shape[2]):
            arena.words[block, layer, i] = 0
    for k in range(9):
        other = arena.table[_slot(arena, u + k % 3 - 1, v + k // 3 - 1)]
        arena.links[block, k] = other
        if other:
            arena.links[other, 8 - k] = block
    return int(block)


@kernel
def load(arena: Arena, cells: Ints32) -> None:
    """Hold these cells alone, at age 0."""
    for block in range(1, arena.counts[USED]):
        arena.table[arena.about[block, _SLOT]] = 0
    arena.counts[USED], arena.counts[AGE], block = 1, 0, 0
    for i in range(len(cells)):
        u, v = cells[i, 0] // ACROSS, cells[i, 1] // DOWN
        if not (block and arena.about[block, _U] == u and arena.about[block, _V] == v):
            block = _made(arena, u, v)
            for k in range(9):
                if not arena.links[block, k]:
                    _made(arena, u + k % 3 - 1, v + k // 3 - 1)
        for b in range(arena.bits):
            bit = (cells[i, 3] >> b & 1) << cells[i, 0] % ACROSS
            arena.rows[block, 0, cells[i, 2] * arena.bits + b, cells[i, 1] % DOWN] |= bit


@kernel
def advance(arena: Arena, generations: int) -> None:
    counts, links, about = arena.counts, arena.links, arena.about
    for age in range(counts[AGE], counts[AGE] + generations):
        now, later, woken = arena.awake[age & 1], arena.awake[~age & 1], 0
        if age < 2:  # nothing is known of two generations before
            counts[AWAKE] = counts[USED] - 1
            for i in range(counts[AWAKE]):
                now[i] = i + 1
        for i in range(counts[AWAKE]):
            block = np.uint32(now[i])
            wanted = step_block(arena.code, arena.rows, links, int(block), age & 1)
            while wanted:
                k = count_bits(~wanted & wanted - 1)
                other = np.uint32(links[block, np.uint64(k)])
                if not other:
                    u, v = about[block, _U] + k % 3 - 1, about[block, _V] + k // 3 - 1
                    other = np.uint32(_made(arena, u, v))
                later[np.uint64(woken)], wanted = other, wanted & wanted - 1
                woken += about[other, _STAMP] != age + 1
                about[other, _STAMP] = age + 1
        counts[AWAKE] = woken
    counts[AGE] += generations


@inline
def weight(arena: Arena) -> int:
    """The bits that are set. With two states, that is the population."""
    total, layer = 0, arena.counts[AGE] & 1
    for block in range(1, arena.counts[USED]):
        words = arena.words[block, layer]
        for i in range(words.size):
            total += count_bits(words[i])
    return total


@inline
def state_in(arena: Arena, block: int, layer: int, u: int, v: int, tile: int) -> int:
    state = 0
    for b in range(arena.bits):
        state |= (arena.rows[block, layer, tile * arena.bits + b, v % DOWN] >> u % ACROSS & 1) << b
    return state


@inline
def block_of(arena: Arena, u: int, v: int) -> int:
    return int(np.int64(arena.table[_slot(arena, u // ACROSS, v // DOWN)]))


@inline
def corner(arena: Arena, block: int) -> tuple[int, int]:
    return arena.about[block, _U] * ACROSS, arena.about[block, _V] * DOWN


@inline
def occupied(arena: Arena, block: int, layer: int, tile: int, row: int) -> int:
    """A bit for each cell of a row that is not 0."""
    bits = 0
    for b in range(arena.bits):
        bits |= arena.rows[block, layer, tile * arena.bits + b, row]
    return bits & (1 << ACROSS) - 1


@inline
def is_empty(arena: Arena, block: int, layer: int) -> bool:
    words, anything = arena.words[block, layer], 0
    for i in range(words.size):
        anything |= words[i]
    return anything == 0


@kernel
def listed(arena: Arena, cells: Ints32) -> int:
    """Write the cells, in no order, and give their count. It is -1 if they do not fit."""
    count, layer = 0, arena.counts[AGE] & 1
    for block in range(1, arena.counts[USED]):
        if is_empty(arena, block, layer):
            continue
        left, top = corner(arena, block)
        for tile in range(arena.rows.shape[2] // arena.bits):
            for row in range(DOWN):
                bits = occupied(arena, block, layer, tile, row)
                if count + count_bits(bits) > len(cells):
                    return -1
                while bits:
                    u, cell = left + count_bits(~bits & bits - 1), cells[count]
                    cell[0], cell[1], cell[2] = u, top + row, tile
                    cell[3] = state_in(arena, block, layer, u, row, tile)
                    count, bits = count + 1, bits & bits - 1
    return count
