"""Building quadtrees from the bottom up: from leaves, dense arrays of cells, or lists of cells."""

from collections.abc import Iterable

import numpy as np

from samebits.automata.kernels.unbounded import nodes
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.store import Quadtree, Store
from samebits.base.arrays import Bytes, Cells, Ints
from samebits.base.errors import InputError

MAX_DISTANCE = 1 << 33
"""The limit on coordinates outside a tree, in unit cells. It keeps Morton codes within an int64."""
_MAX_CELLS_IN_LEAVES, _CELLS_AT_ONCE = 1 << 32, 1 << 24
_COLUMNS = 1 << 32
"""Leaves are sorted by their index in a grid of this width, whose middle column is 0."""

LeafBatch = tuple[Ints, Ints, Bytes]
"""Some leaves' columns and rows, counted in leaves, and their bytes, of shape (count, size)."""


def check_coordinates(*coordinates: int) -> None:
    """Refuse coordinates that are too far from the origin to be handled outside a tree."""
    if max(map(abs, coordinates)) >= MAX_DISTANCE:
        limit = f"{MAX_DISTANCE:,}"
        raise InputError(f"only HashLife and macrocell files go past {limit} from the origin")


def _morton_codes(x: Ints, y: Ints) -> Ints:
    """Interleave the bits of x and y. The masks run from 0x0000FFFF0000FFFF to 0x5555...5555."""
    both = np.stack([x, y])
    for shift in (16, 8, 4, 2, 1):
        both = (both | both << shift) & (1 << 64) // ((1 << shift) + 1)
    return np.asarray(both[0] | both[1] << 1)


def intern_leaves(store: Store, leaves: Bytes) -> Ints:
    """Hash-cons leaves of shape (count, size), and give their nodes. Hold the store's lock."""
    store.reserve(len(leaves), leaves.size)
    found = np.empty(len(leaves), np.int64)
    nodes.intern_all(store.nodes, np.require(leaves, requirements=("C", "W")).view("u8"), found)
    return found


def from_leaves(store: Store, encoding: LeafEncoding, batches: Iterable[LeafBatch]) -> Quadtree:
    """The tree with these leaves, no two of which may be in the same place.

    In Morton order, a leaf needs a new branch on each level up to where its code differs from the
    previous leaf's. That bounds the rows to reserve.
    """
    with store.lock:
        store.collect_if_full()
        found = [np.zeros((3, 0), np.int64)]
        for x, y, leaves in batches:
            trees = intern_leaves(store, leaves)
            found.append(np.stack([x, y, trees])[:, trees > 0])
        x, y, trees = np.hstack(found)
        farthest = int(max(distances.max(initial=0) for distances in (x, y, ~x, ~y)))
        check_coordinates(farthest * encoding.side)
        level = max(farthest.bit_length() + 1, encoding.min_level)
        codes = _morton_codes(x + (1 << (level - 1)), y + (1 << (level - 1)))
        codes, trees = codes[order := np.argsort(codes)], trees[order]
        branches = np.frexp((codes[1:] ^ codes[:-1]).astype(np.float64))[1] // 2
        store.reserve(int(branches.sum()) + level, 0)
        return store.tree(encoding, nodes.assemble(store.nodes, codes, trees, level), level)


def dense_batch(encoding: LeafEncoding, cells: Cells, left: int, top: int) -> LeafBatch:
    """Cut cells of shape (height, tiles, width), whose corner is at (left, top), into leaves."""
    side, (height, _, width) = encoding.side, cells.shape
    check_coordinates(left, top)
    padding = (top % side, -(top + height) % side), (0, 0), (left % side, -(left + width) % side)
    leaves = encoding.encode(np.pad(cells, padding) if np.any(padding) else cells)
    y, x = np.indices(leaves.shape[:2]).reshape(2, -1)
    return x + left // side, y + top // side, leaves.reshape(-1, encoding.size)


def from_cells(
    store: Store, encoding: LeafEncoding, where: tuple[Ints, Ints, Ints], states: Cells
) -> Quadtree:
    """The tree with `states` at the u, v and tile in `where`. Of two in a place, the later wins."""
    (u, v, tile), side = where, encoding.side
    check_coordinates(int(np.abs(u).max(initial=0)), int(np.abs(v).max(initial=0)))
    keys = v // side * _COLUMNS + (u // side + _COLUMNS // 2)
    order = np.argsort(keys, kind="stable")
    places, firsts, leaf = np.unique(keys[order], return_index=True, return_inverse=True)
    if len(places) * encoding.ages.size > _MAX_CELLS_IN_LEAVES:
        raise InputError(f"the cells are scattered over {len(places):,} blocks: place them closer")
    states, step = np.broadcast_to(states, u.shape), max(_CELLS_AT_ONCE // encoding.ages.size, 1)

    def batch(first: int) -> LeafBatch:
        rows, columns = np.divmod(places[first : first + step], _COLUMNS)
        part = slice(firsts[first], firsts[first + step] if first + step < len(places) else None)
        cells, i = np.zeros((len(rows), side, encoding.tiles, side), encoding.dtype), order[part]
        cells[leaf[part] - first, v[i] % side, tile[i], u[i] % side] = states[i]
        leaves = encoding.encode(cells.reshape(-1, encoding.tiles, side))[:, 0]
        return columns - _COLUMNS // 2, rows, leaves

    return from_leaves(store, encoding, map(batch, range(0, len(places), step)))
