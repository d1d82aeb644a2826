"""What a tree holds, worked out level by level, so that it costs what its structure costs."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samebits.automata.kernels.unbounded.nodes import UNIT
from samebits.automata.kernels.unbounded.store import Tree
from samebits.base.arrays import Bytes, Cells, Ints, Words
from samebits.base.jit import kernel
from samebits.exact.fnv import BASIS, fold, little_endian

HASHED_SIDE = 8
_AT_ONCE = 1 << 22
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


class Box(NamedTuple):
    """In unit cells along the lattice, without the right and the bottom."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def wider(self, by: int) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def coarse(self, side: int) -> "Box":
        """The blocks of a side that it reaches into."""
        return Box(
            self.left // side, self.top // side, -(-self.right // side), -(-self.bottom // side)
        )

    def fine(self, side: int) -> "Box":
        return Box(*(edge * side for edge in self))

    def joined(self, other: "Box | None") -> "Box":
        other = other or self
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@kernel
def _digests(rows: Bytes, out: Words) -> None:
    for i in range(len(rows)):
        anything = np.uint8(0)
        for k in range(rows.shape[1]):
            anything |= rows[i, k]
        out[i] = fold(np.uint64(BASIS), rows[i]) if anything else np.uint64(0)


def _hashed(rows: NDArray[Any]) -> Words:
    out = np.empty(len(rows), np.uint64)
    _digests(np.array(little_endian(rows)).reshape(len(rows), -1), out)
    return out


def census_of(tree: Tree) -> "Census":
    if tree.census is None:
        tree.census = Census(tree)
    found: Census = tree.census
    return found


class Census:
    """A copy of a tree. `links[n]` has the children of each tree of level n + 1, by their places
    in the level below. In each level, place 0 is the empty tree."""

    def __init__(self, tree: Tree) -> None:
        self.coding, self.level, self.links = tree.coding, tree.level, list[Ints]()
        with tree.store.lock:
            nodes = tree.store.nodes
            numbers = np.array([0, tree.root])
            for _ in range(tree.level):
                numbers, places = np.unique(nodes.rows[numbers, :4].ravel(), return_inverse=True)
                self.links.insert(0, places.reshape(-1, 4))
            units = nodes.rows[numbers, :1] + np.arange(tree.coding.size // UNIT)
            self.leaves: Bytes = (
                nodes.arena.reshape(-1, UNIT).take(units, 0).reshape(len(units), -1)
            )

    def _of_leaves(self, measure: Callable[[Cells], NDArray[Any]]) -> NDArray[Any]:
        """`measure` gets cells of shape (leaves, side, tiles, side)."""
        step = max(_AT_ONCE // self.coding.ages.size, 1)
        parts = (self.leaves[i : i + step] for i in range(0, len(self.leaves), step))
        return np.concatenate([measure(self.coding.apart(part)) for part in parts])

    @cached_property
    def _copies(self) -> NDArray[Any]:
        """How often each leaf occurs."""
        copies = np.array([0, 1], np.int64 if self.level < 24 else object)
        for links in reversed(self.links):
            below = np.zeros(links.max() + 1, copies.dtype)
            np.add.at(below, links, copies[:, None])
            copies = below
        return copies

    @property
    def leaf_count(self) -> int:
        return int(self._copies[1:].sum())

    @cached_property
    def population(self) -> int:
        leaves = self.leaves.view(self.coding.kind)
        each = (
            np.count_nonzero(leaves, 1)
            if self.coding.unit
            else np.bitwise_count(leaves.view("u8")).sum(1)
        )
        return int((self._copies * each.astype(np.int64).astype(self._copies.dtype)).sum())

    def counts(self) -> list[int]:
        """Of the cells in state 1, state 2, and so on. Those past 256 count as that."""

        def of_state(state: int) -> int:
            each = self._of_leaves(
                lambda cells: (np.minimum(cells, np.uint16(256)) == state).sum((1, 2, 3))
            )
            return int((self._copies * each.astype(self._copies.dtype)).sum())

        highest = min(int(self._of_leaves(lambda cells: cells.max((1, 2, 3))).max()), 256)
        return [of_state(state) for state in range(1, highest + 1)]

    @cached_property
    def bounds(self) -> Box | None:
        if len(self.leaves) == 1:
            return None

        columns, rows = self.coding.occupied(self.leaves)
        gaps = np.stack(
            [own.argmax(1) for own in (columns, rows, columns[:, ::-1], rows[:, ::-1])], 1
        )
        # For each tree, the empty cells at its left, top, right and bottom.
        kind, side = (np.int64 if self.level < 48 else object), self.coding.side
        empty, beyond = (
            gaps.astype(kind),
            np.hstack([_CORNERS, 1 - _CORNERS]).astype(kind),
        )
        for links in self.links:
            empty[0] = 4 * side
            empty, side = (empty[links] + beyond * side).min(1), 2 * side
        (left, top, right, bottom), half = map(int, empty[1]), side // 2
        return Box(left - half, top - half, half - right, half - bottom)

    @cached_property
    def digest(self) -> int:
        """The layout is part of the format: see the manual's page on hashes."""
        across = self.coding.side // HASHED_SIDE

        def of_leaves(cells: Cells) -> Words:
            blocks = cells.reshape(-1, across, HASHED_SIDE, self.coding.tiles, across, HASHED_SIDE)
            rows = blocks.transpose(0, 1, 4, 2, 3, 5).reshape(len(cells) * across**2, -1)
            digests, count = _hashed(rows), across
            while count := count // 2:
                digests = _hashed(digests.reshape(-1, 2, count, 2).swapaxes(1, 2).reshape(-1, 4))
            return digests

        digests = self._of_leaves(of_leaves)
        for links in self.links:
            digests = _hashed(digests[links])
        return int(digests[1])

    def placed(self, box: Box, level: int = 0) -> tuple[Ints, Ints]:
        """The trees of a level that are not empty and lie in a box, which counts in such trees.

        Gives their places in the level, and rows of (x, y) from the box's corner.
        """
        half = 1 << self.level - 1 - level
        kind = np.int64 if max(half, *map(abs, box)) < 1 << 60 else object
        places, corners = np.array([1]), np.array([[-half - box.left, -half - box.top]], kind)
        for links in reversed(self.links[level:]):
            places = links[places].ravel()
            corners = (corners[:, None] + _CORNERS.astype(kind) * half).reshape(-1, 2)
            (x, y), kept = corners.T, places > 0
            kept &= (x > -half) & (y > -half) & (x < box.width) & (y < box.height)
            places, corners, half = places[kept], corners[kept], half // 2
        return places, corners.astype(np.int64)

    def _laid(self, box: Box, level: int) -> Ints:
        grid = np.zeros((box.height, box.width), np.int64)
        places, corners = self.placed(box, level)
        grid[corners[:, 1], corners[:, 0]] = places
        return grid

    def leaves_in(self, box: Box) -> Bytes:
        """Of shape (rows, columns, size), for a box that counts in leaves."""
        return self.leaves.take(self._laid(box, 0), 0)

    def read(self, box: Box, shrink: int = 0) -> Cells:
        """Cells of shape (height, tiles, width). Each stands for a block of 2^shrink a side, in
        which the box counts too, and has its highest state."""
        side, tiles = self.coding.side >> shrink, self.coding.tiles
        if side == 0:
            # In the four blocks about the origin, the root's children may be all there is.
            level = min(shrink - self.coding.side.bit_length() + 1, self.level - 1)
            highest = self._of_leaves(lambda cells: cells.max((1, 3)))
            for links in self.links[:level]:
                highest = highest[links].max(1)
            return np.ascontiguousarray(highest[self._laid(box, level)].swapaxes(1, 2))
        outer = box.coarse(side)
        if shrink:
            block = side, 1 << shrink
            small = self._of_leaves(
                lambda cells: cells.reshape(-1, *block, tiles, *block).max((2, 5))
            )
            parts = small[self._laid(outer, 0)].transpose(0, 2, 3, 1, 4)
            cells = parts.reshape(outer.height * side, tiles, -1)
        else:
            cells = self.coding.spread(self.leaves_in(outer))
        x, y = box.left - outer.left * side, box.top - outer.top * side
        return np.ascontiguousarray(cells[y : y + box.height, :, x : x + box.width])

    def points(self) -> Iterator[tuple[Ints, Ints, Ints, Cells]]:
        """Batches of the non-zero cells' u, v, tile and state, from the corner of `bounds`."""
        if (bounds := self.bounds) is None:
            return
        side, step = self.coding.side, max(_AT_ONCE // self.coding.ages.size, 1)
        places, corners = self.placed(bounds.coarse(side))
        corners = corners * side - (bounds.left % side, bounds.top % side)
        for first in range(0, len(places), step):
            cells = self.coding.apart(self.leaves[places[first : first + step]])
            leaf, v, tile, u = where = np.nonzero(cells)
            yield corners[first + leaf, 0] + u, corners[first + leaf, 1] + v, tile, cells[where]
