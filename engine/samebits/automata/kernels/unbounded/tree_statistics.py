"""Reading a quadtree: its population, bounding box, digest and cells.

Each is worked out level by level over the distinct nodes, so the cost follows the size of the
hash-consed tree, and not the area that it covers.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samebits.automata.kernels.unbounded.nodes import UNIT
from samebits.automata.kernels.unbounded.store import Quadtree
from samebits.base.arrays import Bytes, Cells, Ints, UInts64
from samebits.base.jit import kernel
from samebits.exact.fnv import BASIS, fold, little_endian

_HASHED_SIDE = 8
"""The side of the smallest squares that have a digest, whatever the side of a leaf."""
_CELLS_AT_ONCE, _MAX_COUNTED_STATE = 1 << 22, 256
_INT64_COUNT_LEVELS, _INT64_LENGTH_LEVELS, _INT64_COORDINATES = 24, 48, 1 << 60
"""From these levels and coordinates on, an int64 could overflow, so Python's integers are used."""
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


class Box(NamedTuple):
    """A rectangle in lattice coordinates. `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        """The count of columns."""
        return self.right - self.left

    @property
    def height(self) -> int:
        """The count of rows."""
        return self.bottom - self.top

    def widen(self, by: int) -> Box:
        """The box with a margin of `by` on each side."""
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def to_blocks(self, side: int) -> Box:
        """The blocks of `side` by `side` that the box overlaps, as a box that counts in blocks."""
        left, top, right, bottom = self
        return Box(left // side, top // side, -(-right // side), -(-bottom // side))

    def to_cells(self, side: int) -> Box:
        """From a box that counts in blocks of `side` by `side`, the box of their contents."""
        return Box(*(edge * side for edge in self))

    def union(self, other: Box | None) -> Box:
        """The smallest box that holds both."""
        other = other or self
        return Box(
            *map(min, self[:2], other[:2], strict=True),
            *map(max, self[2:], other[2:], strict=True),
        )


@kernel
def _digest_rows(rows: Bytes, out: UInts64) -> None:
    for i in range(len(rows)):
        any_bits = np.uint8(0)
        for k in range(rows.shape[1]):
            any_bits |= rows[i, k]
        out[i] = fold(np.uint64(BASIS), rows[i]) if any_bits else np.uint64(0)


def _digests_of(rows: NDArray[Any]) -> UInts64:
    """The FNV-1a digest of each row's little-endian bytes, or 0 for a row of zeros."""
    out = np.empty(len(rows), np.uint64)
    _digest_rows(np.array(little_endian(rows)).reshape(len(rows), -1), out)
    return out


def statistics_of(tree: Quadtree) -> TreeStatistics:
    """The statistics of a tree, which are made once and kept with it."""
    found: TreeStatistics = tree.statistics or TreeStatistics(tree)
    tree.statistics = found
    return found


class TreeStatistics:
    """A copy of a tree's distinct nodes, which needs no lock and outlasts garbage collection.

    Nodes are indexed within their level, where 0 is the empty tree. The root has index 1.

        children[level - 1]  ...  children[0]              leaves
        the root             ->   level 1: (count, 4)  ->  (count, size) bytes
    """

    def __init__(self, tree: Quadtree) -> None:
        self.encoding, self.level, self.children = tree.encoding, tree.level, list[Ints]()
        self._batch = max(_CELLS_AT_ONCE // tree.encoding.ages.size, 1)
        with tree.store.lock:
            table, nodes = tree.store.nodes, np.array([0, tree.root])
            for _ in range(tree.level):
                nodes, indices = np.unique(table.rows[nodes, :4].ravel(), return_inverse=True)
                self.children.insert(0, indices.reshape(-1, 4))
            units = table.rows[nodes, :1] + np.arange(tree.encoding.size // UNIT)
            leaves = table.leaves.reshape(-1, UNIT).take(units, 0)
        self.leaves: Bytes = leaves.reshape(len(nodes), -1)

    def _measure_leaves(self, measure: Callable[[Cells], NDArray[Any]]) -> NDArray[Any]:
        """Apply `measure` to the distinct leaves, in batches of (count, side, tiles, side)."""
        parts = (self.leaves[i : i + self._batch] for i in range(0, len(self.leaves), self._batch))
        return np.concatenate([measure(self.encoding.decode_each(part)) for part in parts])

    @cached_property
    def _copies(self) -> NDArray[Any]:
        """How often each distinct leaf occurs."""
        copies = np.array([0, 1], np.int64 if self.level < _INT64_COUNT_LEVELS else object)
        for quads in reversed(self.children):
            below = np.zeros(quads.max() + 1, copies.dtype)
            np.add.at(below, quads, copies[:, None])
            copies = below
        return copies

    def _total(self, per_leaf: NDArray[Any]) -> int:
        """Sum a count for each distinct leaf over the whole tree."""
        return int((self._copies * per_leaf.astype(np.int64).astype(self._copies.dtype)).sum())

    @property
    def leaf_count(self) -> int:
        """The leaves that are not empty, with repeats."""
        return int(self._copies[1:].sum())

    @cached_property
    def population(self) -> int:
        """The count of non-zero cells."""
        if self.encoding.cell_bytes:
            return self._total(np.count_nonzero(self.leaves.view(self.encoding.dtype), 1))
        return self._total(np.bitwise_count(self.leaves.view("u8")).sum(1))

    def counts(self) -> list[int]:
        """The counts of cells in state 1, state 2, and so on. States past 256 count as 256."""
        cap = np.uint16(_MAX_COUNTED_STATE)

        def count(state: int, cells: Cells) -> Ints:
            return np.asarray((np.minimum(cells, cap) == state).sum((1, 2, 3)))

        highest = int(min(self._measure_leaves(lambda cells: cells.max((1, 2, 3))).max(), cap))
        return [self._total(self._measure_leaves(partial(count, n))) for n in range(1, highest + 1)]

    @cached_property
    def bounds(self) -> Box | None:
        """The bounding box of the non-zero cells, in unit cells, or None if there are none.

        It is built up from each node's empty `margins`, at its left, top, right and bottom.
        """
        if len(self.leaves) == 1:
            return None
        columns, rows = self.encoding.occupied_lines(self.leaves)
        dtype = np.int64 if self.level < _INT64_LENGTH_LEVELS else object
        side = self.encoding.side
        margins = np.stack([columns, rows, columns[:, ::-1], rows[:, ::-1]], 1).argmax(2)
        margins, insets = margins.astype(dtype), np.hstack([_CORNERS, 1 - _CORNERS]).astype(dtype)
        for quads in self.children:
            margins[0] = 4 * side  # so that an empty child never gives the minimum
            margins, side = (margins[quads] + insets * side).min(1), 2 * side
        (left, top, right, bottom), half = map(int, margins[1]), side // 2
        return Box(left - half, top - half, half - right, half - bottom)

    @cached_property
    def digest(self) -> int:
        """The tree's Merkle digest, a part of the state hash: see docs/reference/formats.md."""
        across, tiles = self.encoding.side // _HASHED_SIDE, self.encoding.tiles

        def of_leaves(cells: Cells) -> UInts64:
            blocks = cells.reshape(-1, across, _HASHED_SIDE, tiles, across, _HASHED_SIDE)
            rows = blocks.transpose(0, 1, 4, 2, 3, 5).reshape(len(cells) * across**2, -1)
            digests, count = _digests_of(rows), across
            while count := count // 2:
                quads = digests.reshape(-1, 2, count, 2).swapaxes(1, 2)
                digests = _digests_of(quads.reshape(-1, 4))
            return digests

        digests = self._measure_leaves(of_leaves)
        for quads in self.children:
            digests = _digests_of(digests[quads])
        return int(digests[1])

    def find_subtrees(self, box: Box, level: int = 0) -> tuple[Ints, Ints]:
        """Find the non-empty subtrees of `level` in `box`, which counts in subtrees of that size.

        Gives their indices in the level, and their (x, y) from the box's corner, as (count, 2).
        """
        half = 1 << (self.level - 1 - level)
        dtype = np.int64 if max(half, *map(abs, box)) < _INT64_COORDINATES else object
        indices, corners = np.array([1]), np.array([[-half - box.left, -half - box.top]], dtype)
        for quads in reversed(self.children[level:]):
            indices = quads[indices].ravel()
            corners = (corners[:, None] + _CORNERS.astype(dtype) * half).reshape(-1, 2)
            (x, y), kept = corners.T, indices > 0
            kept &= (x > -half) & (y > -half) & (x < box.width) & (y < box.height)
            indices, corners, half = indices[kept], corners[kept], half // 2
        return indices, corners.astype(np.int64)

    def _index_grid(self, box: Box, level: int) -> Ints:
        """The index of the subtree of `level` at each place of `box`, as (height, width)."""
        grid = np.zeros((box.height, box.width), np.int64)
        indices, corners = self.find_subtrees(box, level)
        grid[corners[:, 1], corners[:, 0]] = indices
        return grid

    def leaves_in(self, box: Box) -> Bytes:
        """The leaves in a box that counts in leaves, of shape (rows, columns, size)."""
        return self.leaves.take(self._index_grid(box, 0), 0)

    def read(self, box: Box, shrink: int = 0) -> Cells:
        """The cells in `box`, of shape (height, tiles, width).

        With `shrink`, the box counts in blocks of 2^shrink a side. Each gives its highest state.

        A block may be larger than a leaf, or even than the root's children.
        """
        side, tiles = self.encoding.side >> shrink, self.encoding.tiles
        if side == 0:
            level = min(shrink - self.encoding.side.bit_length() + 1, self.level - 1)
            highest = self._measure_leaves(lambda cells: cells.max((1, 3)))
            for quads in self.children[:level]:
                highest = highest[quads].max(1)
            return np.ascontiguousarray(highest[self._index_grid(box, level)].swapaxes(1, 2))
        outer = box.to_blocks(side)
        if shrink:
            block = side, 1 << shrink
            shape = -1, *block, tiles, *block
            small = self._measure_leaves(lambda cells: cells.reshape(shape).max((2, 5)))
            parts = small[self._index_grid(outer, 0)].transpose(0, 2, 3, 1, 4)
            cells = parts.reshape(outer.height * side, tiles, -1)
        else:
            cells = self.encoding.decode(self.leaves_in(outer))
        x, y = box.left - outer.left * side, box.top - outer.top * side
        return np.ascontiguousarray(cells[y : y + box.height, :, x : x + box.width])

    def points(self) -> Iterator[tuple[Ints, Ints, Ints, Cells]]:
        """Batches of the non-zero cells' u, v, tile and state, from the corner of `bounds`."""
        if (bounds := self.bounds) is None:
            return
        side, step = self.encoding.side, self._batch
        indices, corners = self.find_subtrees(bounds.to_blocks(side))
        corners = corners * side - (bounds.left % side, bounds.top % side)
        for first in range(0, len(indices), step):
            cells = self.encoding.decode_each(self.leaves[indices[first : first + step]])
            leaf, v, tile, u = where = np.nonzero(cells)
            yield corners[first + leaf, 0] + u, corners[first + leaf, 1] + v, tile, cells[where]
