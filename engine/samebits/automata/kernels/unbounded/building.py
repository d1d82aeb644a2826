"""Trees from dense cells, and from lists of cells."""

from collections.abc import Iterable

import numpy as np

from samebits.automata.kernels.unbounded import nodes
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.store import Store, Tree
from samebits.base.arrays import Bytes, Cells, Ints
from samebits.base.errors import InputError

FARTHEST = 1 << 33
"""From the origin, of a cell that is set or stepped by itself and not as a part of a tree."""
_MOST_CELLS_IN_LEAVES = 1 << 32
_AT_ONCE = 1 << 24

Batch = tuple[Ints, Ints, Bytes]
"""Leaves' columns and rows, and their bytes."""


def check_reach(*coordinates: int) -> None:
    if max(map(abs, coordinates)) >= FARTHEST:
        raise InputError(f"only HashLife and macrocell files go past {FARTHEST:,} from the origin")


def _morton(x: Ints, y: Ints) -> Ints:
    both = np.stack([x, y])
    for shift in (16, 8, 4, 2, 1):
        both = (both | both << shift) & (1 << 64) // ((1 << shift) + 1)
    return np.asarray(both[0] | both[1] << 1)


def interned(store: Store, leaves: Bytes) -> Ints:
    store.reserve(len(leaves), leaves.size)
    nodes.intern_all(
        store.nodes,
        np.require(leaves, requirements=("C", "W")).view("u8"),
        out := np.empty(len(leaves), np.int64),
    )
    return out


def from_leaves(store: Store, coding: Coding, batches: Iterable[Batch]) -> Tree:
    """No two leaves may have one place."""
    with store.lock:
        store.tidy()
        found = [np.zeros((3, 0), np.int64)]
        for x, y, leaves in batches:
            trees = interned(store, leaves)
            found.append(np.stack([x, y, trees])[:, trees > 0])
        x, y, trees = np.hstack(found)
        farthest = int(max(own.max(initial=0) for own in (x, y, ~x, ~y)))
        check_reach(farthest * coding.side)
        level = max(farthest.bit_length() + 1, coding.lowest)
        places = _morton(x + (1 << level - 1), y + (1 << level - 1))
        places, trees = places[order := np.argsort(places)], trees[order]
        # Neighbours in this order part at the level of the highest bit in which they differ.
        parting = np.frexp((places[1:] ^ places[:-1]).astype(np.float64))[1] // 2
        store.reserve(int(parting.sum()) + level, 0)
        return store.tree(coding, nodes.assemble(store.nodes, places, trees, level), level)


def dense_batch(coding: Coding, cells: Cells, left: int, top: int) -> Batch:
    """For cells of shape (height, tiles, width), whose corner is at a place on the lattice."""
    side, (height, _, width) = coding.side, cells.shape
    check_reach(left, top)
    rims = (top % side, -(top + height) % side), (0, 0), (left % side, -(left + width) % side)
    leaves = coding.packed(np.pad(cells, rims) if np.any(rims) else cells)
    y, x = np.indices(leaves.shape[:2]).reshape(2, -1)
    return x + left // side, y + top // side, leaves.reshape(-1, coding.size)


def from_cells(store: Store, coding: Coding, where: tuple[Ints, Ints, Ints], states: Cells) -> Tree:
    """`where` is the u, v and tile of each. Of two in one place, the later counts."""
    (u, v, tile), side = where, coding.side
    check_reach(int(np.abs(u).max(initial=0)), int(np.abs(v).max(initial=0)))
    keys = (v // side << 32) + (u // side + (1 << 31))
    order = np.argsort(keys, kind="stable")
    places, firsts, leaf = np.unique(keys[order], return_index=True, return_inverse=True)
    if len(places) * coding.ages.size > _MOST_CELLS_IN_LEAVES:
        raise InputError(f"the cells are scattered over {len(places):,} blocks, which is too many")
    states, step = np.broadcast_to(states, u.shape), max(_AT_ONCE // coding.ages.size, 1)

    def batch(first: int) -> Batch:
        own = places[first : first + step]
        part = slice(firsts[first], firsts[first + step] if first + step < len(places) else None)
        cells, i = np.zeros((len(own), side, coding.tiles, side), coding.kind), order[part]
        cells[leaf[part] - first, v[i] % side, tile[i], u[i] % side] = states[i]
        leaves = coding.packed(cells.reshape(-1, coding.tiles, side))[:, 0]
        return (own & 0xFFFFFFFF) - (1 << 31), own >> 32, leaves

    return from_leaves(store, coding, map(batch, range(0, len(places), step)))
