"""The arena: an unbounded periodic tiling, stored as a hash table of bit-sliced blocks.

A block is 32 by 16 unit cells. It has four layers. A layer has a plane for each bit of the state of
each tile, and a plane is 16 rows of int32, with u = 0 in the low bit:

    rows[block]   | even generations | odd generations | two layers for `stabilisation` |
    a layer       | tile 0, bit 0 | tile 0, bit 1 | ... | tile 1, bit 0 | ...

    links[block]    0 1 2      headers[block]   | U | V | its slot | when last woken |
                    3 4 5
                    6 7 8      slots            | 0 | block | 0 | 0 | block | ...

Link 4 is the block itself. Block 0 stays empty, and stands for every block that is not there.
`slots` finds a block from its U and V, by open addressing with linear probing.

A block sleeps while all that it reads is as it was two generations before, so still lifes and
oscillators of period 2 cost nothing. Cells go in and out as rows of U, V, TILE and STATE.

If `counts[FULL]` is set after `load` or `advance`, the result is wrong. Only a new arena clears it,
so allocate a larger one and start again.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.vectors import aligned_zeros, count_bits
from samebits.automata.kernels.sparse.block_codegen import ACROSS, DOWN, LAYERS, step_block
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

USED, GENERATION, AWAKE, FULL = range(4)  # in `counts`
U, V, TILE, STATE = range(4)  # in a list of cells
_SLOT, _WOKEN = 2, 3  # in a header, after U and V
LINKS, SELF_LINK, _SLOTS_PER_BLOCK = 9, 4, 4
_MIX_U, _MIX_BOTH, _MIX_SHIFT = 0x2545F491, 0x1E3779B97F4A7C15, 32
"""For multiplicative hashing of a block's U and V."""


class Arena(NamedTuple):
    """The arrays that the module's docstring draws."""

    code: int
    """The address of the machine code that steps a block."""
    bits: int
    """The bits in a state."""
    rows: Ints32
    """Shape (blocks, layers, planes, rows)."""
    words: Ints
    """The same memory, as int64 of shape (blocks, layers, words)."""
    links: Ints32
    headers: Ints32
    """A block's U and V count in blocks."""
    slots: Ints32
    awake: Ints32
    """Two lists of the blocks to step: at even generations, and at odd ones."""
    counts: Ints
    """The blocks USED, the GENERATION since `load`, the blocks AWAKE, and whether it is FULL."""


def allocate(code: int, tiles: int, bits: int, blocks: int) -> Arena:
    """Make an empty arena with room for `blocks`, which is a power of two.

    `awake` has a spare entry, since `advance` writes one before it knows whether to keep it.
    """
    raw = aligned_zeros(1, blocks * LAYERS * tiles * bits * DOWN * ACROSS // 8)
    rows = raw.view(np.int32).reshape(blocks, LAYERS, -1, DOWN)
    words = raw.view(np.int64).reshape(blocks, LAYERS, -1)
    shapes = (blocks, LINKS), (blocks, _WOKEN + 1), _SLOTS_PER_BLOCK * blocks, (2, blocks + 1)
    links, headers, slots, awake = (np.zeros(shape, np.int32) for shape in shapes)
    return Arena(code, bits, rows, words, links, headers, slots, awake, np.array([1, 0, 0, 0]))


@inline
def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set."""
    return count_bits(~bits & (bits - 1))


@inline
def _slot(arena: Arena, u: int, v: int) -> int:
    """The slot that holds the block at (u, v), counted in blocks, or the free one that would."""
    slot = ((u * _MIX_U + v) * _MIX_BOTH >> _MIX_SHIFT) & (arena.slots.size - 1)
    while arena.slots[slot] and not (
        arena.headers[arena.slots[slot], U] == u and arena.headers[arena.slots[slot], V] == v
    ):
        slot = (slot + 1) & (arena.slots.size - 1)
    return slot


@kernel
def _find_or_add(arena: Arena, u: int, v: int) -> int:
    """The block at (u, v). With no room for a new one, it sets FULL and gives a wrong block."""
    slot, block = _slot(arena, u, v), arena.counts[USED]
    if arena.slots[slot]:
        return int(np.int64(arena.slots[slot]))
    if block == len(arena.links):
        arena.counts[FULL] = 1
        return int(block - 1)
    arena.slots[slot], arena.counts[USED] = block, block + 1
    header = arena.headers[block]
    header[U], header[V], header[_SLOT], header[_WOKEN] = u, v, slot, 0
    for layer in range(LAYERS):
        for i in range(arena.words.shape[2]):
            arena.words[block, layer, i] = 0
    for k in range(LINKS):
        arena.links[block, k] = other = arena.slots[_slot(arena, u + k % 3 - 1, v + k // 3 - 1)]
        if other:
            arena.links[other, LINKS - 1 - k] = block
    return int(block)


@kernel
def load(arena: Arena, cells: Ints32) -> None:
    """Remove all blocks, and put `cells` in it at generation 0."""
    for block in range(1, arena.counts[USED]):
        arena.slots[arena.headers[block, _SLOT]] = 0
    arena.counts[USED], arena.counts[GENERATION], block = 1, 0, 0
    for i in range(len(cells)):
        u, v = cells[i, U] // ACROSS, cells[i, V] // DOWN
        if not (block and arena.headers[block, U] == u and arena.headers[block, V] == v):
            block = _find_or_add(arena, u, v)
            for k in range(LINKS):
                if not arena.links[block, k]:
                    _find_or_add(arena, u + k % 3 - 1, v + k // 3 - 1)
        for b in range(arena.bits):
            bit = (cells[i, STATE] >> b & 1) << cells[i, U] % ACROSS
            arena.rows[block, 0, cells[i, TILE] * arena.bits + b, cells[i, V] % DOWN] |= bit


@kernel
def advance(arena: Arena, generations: int) -> None:
    """Step the blocks that are awake, adding blocks as the pattern spreads.

    Bit k of `to_wake` is set if the block at link k reads a cell that has changed.
    """
    counts, links, headers = arena.counts, arena.links, arena.headers
    for generation in range(counts[GENERATION], counts[GENERATION] + generations):
        now, later, woken = arena.awake[generation & 1], arena.awake[~generation & 1], 0
        if generation < 2:  # nothing is known of two generations before
            counts[AWAKE] = counts[USED] - 1
            for i in range(counts[AWAKE]):
                now[i] = i + 1
        for i in range(counts[AWAKE]):
            block = np.uint32(now[i])
            to_wake = step_block(arena.code, arena.rows, links, int(block), generation & 1)
            while to_wake:
                k = lowest_bit(to_wake)
                other = np.uint32(links[block, np.uint64(k)])
                if not other:
                    u, v = headers[block, U] + k % 3 - 1, headers[block, V] + k // 3 - 1
                    other = np.uint32(_find_or_add(arena, u, v))
                later[np.uint64(woken)], to_wake = other, to_wake & (to_wake - 1)
                woken += headers[other, _WOKEN] != generation + 1  # list each block only once
                headers[other, _WOKEN] = generation + 1
        counts[AWAKE] = woken
    counts[GENERATION] += generations


@inline
def population(arena: Arena) -> int:
    """The count of set bits, so a cell counts once for each 1 in the binary form of its state."""
    total, layer = 0, arena.counts[GENERATION] & 1
    for block in range(1, arena.counts[USED]):
        words = arena.words[block, layer]
        for i in range(words.size):
            total += count_bits(words[i])
    return total


@inline
def state_in(arena: Arena, block: int, layer: int, u: int, v: int, tile: int) -> int:
    """The state of a cell, in one layer of the block that holds it."""
    state = 0
    for b in range(arena.bits):
        state |= (arena.rows[block, layer, tile * arena.bits + b, v % DOWN] >> u % ACROSS & 1) << b
    return state


@inline
def block_of(arena: Arena, u: int, v: int) -> int:
    """The block that holds a unit cell, or 0."""
    return int(np.int64(arena.slots[_slot(arena, u // ACROSS, v // DOWN)]))


@inline
def corner(arena: Arena, block: int) -> tuple[int, int]:
    """The u and v of a block's first unit cell."""
    return arena.headers[block, U] * ACROSS, arena.headers[block, V] * DOWN


@inline
def row_mask(arena: Arena, block: int, layer: int, tile: int, row: int) -> int:
    """A mask of the non-zero cells in one row of a block."""
    bits = 0
    for b in range(arena.bits):
        bits |= arena.rows[block, layer, tile * arena.bits + b, row]
    return bits & ((1 << ACROSS) - 1)


@inline
def is_empty(arena: Arena, block: int, layer: int) -> bool:
    """Whether one layer of a block is all 0."""
    words, any_bits = arena.words[block, layer], 0
    for i in range(words.size):
        any_bits |= words[i]
    return any_bits == 0


@kernel
def list_cells(arena: Arena, cells: Ints32) -> int:
    """Write the non-zero cells, unsorted. Gives their count, or -1 if they do not fit."""
    count, layer = 0, arena.counts[GENERATION] & 1
    for block in range(1, arena.counts[USED]):
        if is_empty(arena, block, layer):
            continue
        left, top = corner(arena, block)
        for tile in range(arena.rows.shape[2] // arena.bits):
            for row in range(DOWN):
                bits = row_mask(arena, block, layer, tile, row)
                if count + count_bits(bits) > len(cells):
                    return -1
                while bits:
                    u, cell = left + lowest_bit(bits), cells[count]
                    cell[U], cell[V], cell[TILE] = u, top + row, tile
                    cell[STATE] = state_in(arena, block, layer, u, row, tile)
                    count, bits = count + 1, bits & (bits - 1)
    return count
