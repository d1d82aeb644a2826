"""The table in which each quadtree is stored once, so that equal trees have equal numbers.

Number 0 is the empty tree of any size. A row holds four children (north-west, north-east,
south-west, south-east) and a result. A leaf's row says where its bytes are, and a memo's is a key.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.vectors import prefetch
from samebits.base.arrays import Bytes, Ints, Ints32, Words
from samebits.base.jit import inline, kernel

UNIT = 64
"""Leaves start and end at multiples of so many bytes."""
LEAF, RESULT = -1, 4
"""A leaf has LEAF for its last child, and a memo less. A result is stored plus 1."""
COUNT, TOP = range(2)
_SPARE_ROWS, _SPARE_LEAVES = 512, 16
"""For a turn of a kernel, and for trimming its result."""
_A, _B, _C = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_AHEAD = 16
_HALF = np.uint64(32)


class Nodes(NamedTuple):
    rows: Ints32
    table: Ints
    """31 bits of a row's hash, and then its number. Its size is a power of two."""
    arena: Bytes
    words: Words
    """The arena again."""
    used: Ints
    """The COUNT of rows, and the TOP of the arena in bytes."""
    largest: int
    """The bytes of the largest leaf. So many at the arena's start are 0."""


@inline
def is_tight(nodes: Nodes) -> bool:
    """Whether a kernel must stop for room, as it might not have enough for one more turn."""
    few_rows = nodes.used[COUNT] + _SPARE_ROWS > len(nodes.rows)
    return bool(few_rows or nodes.used[TOP] + _SPARE_LEAVES * nodes.largest > nodes.arena.size)


@inline
def number(numbers: Ints32, place: int) -> int:
    return int(np.int64(numbers[np.uint64(place)]))


@inline
def item(nodes: Nodes, node: int, place: int) -> int:
    return int(np.int64(nodes.rows[np.uint64(node), place]))


@inline
def children(nodes: Nodes, node: int) -> tuple[int, int, int, int]:
    return item(nodes, node, 0), item(nodes, node, 1), item(nodes, node, 2), item(nodes, node, 3)


@inline
def start_of(nodes: Nodes, leaf: int) -> int:
    return item(nodes, leaf, 0) * UNIT


@inline
def _mixed(a: int, b: int, c: int, d: int) -> int:
    x = np.uint64(a + (b << 32)) * _A
    x = (x ^ (x >> _HALF) ^ np.uint64(c + (d << 32))) * _B
    return int(np.int64((x ^ (x >> _HALF)) * _C >> np.uint64(33)))


@inline
def _add(nodes: Nodes, slot: int, hashed: int, key: tuple[int, int, int, int]) -> int:
    node = int(nodes.used[COUNT])
    row = nodes.rows[np.uint64(node)]
    row[0], row[1], row[2], row[3], row[RESULT] = key[0], key[1], key[2], key[3], 0
    nodes.used[COUNT], nodes.table[np.uint64(slot)] = node + 1, hashed << 32 | node
    return node


@inline
def expect(nodes: Nodes, a: int, b: int, c: int, d: int) -> None:
    """Say that a join will come. Large tables miss the cache, and several misses can overlap."""
    prefetch(nodes.table, _mixed(a, b, c, d) & nodes.table.size - 1)


@inline
def expect_row(nodes: Nodes, a: int, b: int, c: int, d: int) -> None:
    entry = nodes.table[np.uint64(_mixed(a, b, c, d) & nodes.table.size - 1)]
    prefetch(nodes.rows, (entry & 0xFFFFFFFF) * (RESULT + 1) + 2)


@inline
def join(nodes: Nodes, a: int, b: int, c: int, d: int) -> int:
    """The row with these four numbers, which is added if it is new."""
    if a | b | c | d == 0:
        return 0
    hashed, mask = _mixed(a, b, c, d), nodes.table.size - 1
    slot = hashed & mask
    while True:
        entry = nodes.table[np.uint64(slot)]
        if entry == 0:
            break
        if entry >> 32 == hashed:
            e, f, g, h = children(nodes, entry & 0xFFFFFFFF)
            if (a ^ e) | (b ^ f) | (c ^ g) | (d ^ h) == 0:
                return int(entry & 0xFFFFFFFF)
        slot = slot + 1 & mask
    return _add(nodes, slot, hashed, (a, b, c, d))


@inline
def intern(nodes: Nodes, size: int) -> int:
    """The leaf whose bytes have just been written at the arena's top."""
    top = int(nodes.used[TOP])
    own, total, anything = nodes.words[top >> 3 :], np.uint64(0), np.uint64(0)
    for i in range(size >> 3):
        x = (own[i] + np.uint64(i + 1) * _A) * _B
        total, anything = total + (x ^ (x >> _HALF)) * _C, anything | own[i]
    if not anything:
        return 0
    hashed, mask = int(np.int64(total >> np.uint64(33))), nodes.table.size - 1
    slot = hashed & mask
    while True:
        entry = nodes.table[np.uint64(slot)]
        if entry == 0:
            break
        if entry >> 32 == hashed:
            start, units, _, kind = children(nodes, entry & 0xFFFFFFFF)
            if kind == LEAF and units * UNIT == size:
                other, unlike = nodes.words[start * (UNIT >> 3) :], np.uint64(0)
                for i in range(size >> 3):
                    unlike |= own[i] ^ other[i]
                if not unlike:
                    return int(entry & 0xFFFFFFFF)
        slot = slot + 1 & mask
    nodes.used[TOP] = top + size
    return _add(nodes, slot, hashed, (top // UNIT, size // UNIT, hashed, LEAF))


@inline
def padded(nodes: Nodes, node: int) -> int:
    """A tree of twice the side, with this one in its middle."""
    a, b, c, d = children(nodes, node)
    corners = nodes.rows[-1]  # scratch: a loop keeps the machine code small
    corners[0], corners[1], corners[2], corners[3] = a, b, c, d
    for i in range(4):
        own = number(corners, i)
        corners[i] = join(nodes, own * (i == 3), own * (i == 2), own * (i == 1), own * (i == 0))
    a, b, c, d = children(nodes, len(nodes.rows) - 1)
    return join(nodes, a, b, c, d)


@kernel
def resized(nodes: Nodes, node: int, level: int, least: int) -> tuple[int, int]:
    """The smallest tree about the origin with the same cells, from a level up, and its level."""
    while level < least:
        node, level = padded(nodes, node), level + 1
    while level > least:
        outer = 0
        for i in range(4):
            for k in range(4):
                outer |= item(nodes, item(nodes, node, i), k) * (k != 3 - i)
        if outer:
            break
        a, b, c, d = children(nodes, node)
        a, b, c, d = item(nodes, a, 3), item(nodes, b, 2), item(nodes, c, 1), item(nodes, d, 0)
        node, level = join(nodes, a, b, c, d), level - 1
    return node, level


@kernel
def join_all(nodes: Nodes, quads: Ints, out: Ints) -> None:
    for i in range(len(quads)):
        out[i] = join(nodes, quads[i, 0], quads[i, 1], quads[i, 2], quads[i, 3])


@kernel
def intern_all(nodes: Nodes, leaves: Words, out: Ints) -> None:
    for i in range(len(leaves)):
        own = nodes.words[nodes.used[TOP] >> 3 :]
        for k in range(leaves.shape[1]):
            own[k] = leaves[i, k]
        out[i] = intern(nodes, 8 * leaves.shape[1])


@kernel
def assemble(nodes: Nodes, places: Ints, trees: Ints, levels: int) -> int:
    """One tree from smaller ones, whose places are in rising Morton order. It spoils both."""
    count, quad = trees.size, nodes.rows[-1]
    for _ in range(levels):
        i = made = 0
        while i < count:
            parent, quad[:] = places[i] >> 2, 0
            while i < count and places[i] >> 2 == parent:
                quad[places[i] & 3], i = trees[i], i + 1
            a, b, c, d = children(nodes, len(nodes.rows) - 1)
            places[made], trees[made], made = parent, join(nodes, a, b, c, d), made + 1
        count = made
    return int(trees[0]) if count else 0


@kernel
def mark(nodes: Nodes, roots: Ints32, results: bool, marks: Ints32, stack: Ints32) -> None:
    """Set `marks` to 1 for the roots and all that they hold, and with `results` for those too."""
    marks[0] = 1
    for root in roots:
        stack[0], depth, marks[root] = root, 1 - marks[root], 1
        while depth:
            node, depth = number(stack, depth - 1), depth - 1
            for place in range(0 if item(nodes, node, 3) < 0 else 4 + results):
                other = max(item(nodes, node, place) - (place == RESULT), 0)
                if not marks[other]:
                    marks[other], stack[depth], depth = 1, other, depth + 1


@kernel
def compact(nodes: Nodes, marks: Ints32) -> None:
    """Keep the marked rows alone. `marks` then gives their new numbers."""
    count, top, marks[0] = 1, nodes.largest, 0
    for node in range(1, nodes.used[COUNT]):
        marks[node], count = marks[node] * count, count + marks[node]
    for node in range(1, nodes.used[COUNT]):
        if marks[node]:
            a, b, c, d = children(nodes, node)
            if d == LEAF:
                for i in range(b * UNIT >> 3):
                    nodes.words[(top >> 3) + i] = nodes.words[(a * UNIT >> 3) + i]
                a, top = top // UNIT, top + b * UNIT
            else:
                a, b, c, d = number(marks, a), number(marks, b), number(marks, c), number(marks, d)
            result, row = item(nodes, node, RESULT), nodes.rows[marks[node]]
            kept = result == 1 or (result > 1 and marks[result - 1] > 0)
            row[0], row[1], row[2], row[3] = a, b, c, d
            row[RESULT] = marks[result - 1] + 1 if kept else 0
    nodes.used[COUNT], nodes.used[TOP] = count, top


@kernel
def index(nodes: Nodes) -> None:
    """Enter every row in a table that is all 0."""
    mask = nodes.table.size - 1
    for node in range(1, nodes.used[COUNT]):
        if node + _AHEAD < nodes.used[COUNT]:
            a, b, c, d = children(nodes, node + _AHEAD)
            expect(nodes, a, b, c, d)
        a, b, c, d = children(nodes, node)
        hashed = c if d == LEAF else _mixed(a, b, c, d)
        slot = hashed & mask
        while nodes.table[slot]:
            slot = slot + 1 & mask
        nodes.table[slot] = hashed << 32 | node
