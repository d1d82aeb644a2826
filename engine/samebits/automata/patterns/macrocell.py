"""Golly's macrocell format, to and from quadtrees, without ever expanding the pattern.

Each line of the file is a node, numbered from 1, and the last is the root. A node of level n is 2^n
cells a side. It is either `level nw ne sw se`, where 0 is an empty child and the children at level
1 are states, or a drawing of 8 by 8 cells of two states, such as `.*$..*$***$`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from samebits.automata.kernels.unbounded import building, nodes
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.store import Quadtree, Store
from samebits.automata.kernels.unbounded.tree_statistics import TreeStatistics
from samebits.automata.rules.family import MAX_STATES
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError

MAX_LEVEL = 250
GOLLY_ROOT_Y = 1
"""Golly has the middle of a root at (0, 1), where a quadtree has it at the origin."""
_DRAWN_LEVEL, _DRAWN_SIDE = 3, 8
"""The level and the side of a leaf of two states, which the file draws in . and *."""
_NODE = re.compile(r"[0-9]{1,9}( [0-9]{1,9}){4}")
_LEAVES_AT_ONCE = 1 << 14
_DRAWN_ROWS = [f"{row:08b}".rstrip("0").translate(str.maketrans("01", ".*")) for row in range(256)]


class Macrocell:
    """The node lines of a file, parsed and checked. `highest` is the highest state in them.

    Nodes are indexed within their level, where 0 is the empty one. `_quads[level]` has shape
    (count, 4), and holds the indices of each node's children.
    """

    def __init__(self, text: str) -> None:
        quads: dict[int, list[tuple[int, ...]]] = defaultdict(lambda: [(0, 0, 0, 0)])
        drawn, levels, indices = [b"." * _DRAWN_SIDE**2], [0], [0]
        for number, line in enumerate(text.split("\n") if text else (), 1):
            if line[0] in ".*$":
                rows = line.removesuffix("$").split("$")
                if line.strip(".*$") or max(len(rows), *map(len, rows)) > _DRAWN_SIDE:
                    raise InputError(f"node {number}: a leaf is 8 rows of up to 8 of . and *")
                padded = "".join(row.ljust(_DRAWN_SIDE, ".") for row in rows)
                drawn.append(padded.ljust(_DRAWN_SIDE**2, ".").encode())
                levels.append(_DRAWN_LEVEL)
                indices.append(len(drawn) - 1)
                continue
            if not _NODE.fullmatch(line):
                raise InputError(f"node {number}: a node is its level and four numbers")
            level, *children = map(int, line.split())
            if not 1 <= level <= MAX_LEVEL:
                raise InputError(f"node {number}: a level is from 1 to {MAX_LEVEL}, not {level}")
            if level > 1 and any(c and (c >= number or levels[c] != level - 1) for c in children):
                problem = f"each child must be an earlier node of level {level - 1}"
                raise InputError(f"node {number}: {problem}")
            quads[level].append(tuple(indices[c] if level > 1 else c for c in children))
            levels.append(level)
            indices.append(len(quads[level]) - 1)
        if len(drawn) > 1 and min(quads, default=MAX_LEVEL) <= _DRAWN_LEVEL:
            raise InputError("the file mixes leaves of two states (. and *) with those of more")
        if levels[-1] < max(levels):
            raise InputError("the last node is not the largest: is the file cut short?")
        letters = np.frombuffer(b"".join(drawn), np.uint8)
        self._drawn = letters.reshape(-1, _DRAWN_SIDE, _DRAWN_SIDE) == ord("*")
        self._level, self._root = levels[-1], indices[-1]
        self._quads = defaultdict[int, Ints](lambda: np.zeros((1, 4), np.int64))
        self._quads.update((level, np.array(rows)) for level, rows in quads.items())
        self.highest = max(int(self._quads[1].max()), int(self._drawn.any()))

    def _cells(self, level: int, indices: Ints) -> Cells:
        """Expand some nodes of a level into cells, of shape (count, side, side)."""
        if level == 0:
            return indices.astype(np.uint8).reshape(-1, 1, 1)
        if level == _DRAWN_LEVEL and len(self._drawn) > 1:
            return np.asarray(self._drawn[indices], np.uint8)
        half, parts = 1 << (level - 1), self._cells(level - 1, self._quads[level][indices].ravel())
        return parts.reshape(-1, 2, 2, half, half).swapaxes(2, 3).reshape(-1, 2 * half, 2 * half)

    def tree(self, store: Store, coding: LeafEncoding) -> Quadtree:
        """Build the pattern as a quadtree in `store`, with the root's centre at the origin."""
        leaf_level = coding.side.bit_length() - 1
        if self._level <= leaf_level:
            cells = self._cells(self._level, np.array([self._root]))[0]
            half = len(cells) // 2
            batch = building.dense_batch(coding, cells[:, None], -half, -half)
            return building.from_leaves(store, coding, [batch])
        with store.lock:
            store.collect_if_full()
            indices = np.arange(self._quads[leaf_level + 1].max() + 1)
            batches = np.split(indices, range(_LEAVES_AT_ONCE, len(indices), _LEAVES_AT_ONCE))
            parts = (self._cells(leaf_level, batch) for batch in batches)
            leaves = (coding.encode(part.reshape(-1, 1, coding.side))[:, 0] for part in parts)
            numbers = np.concatenate([building.intern_leaves(store, part) for part in leaves])
            for level in range(leaf_level + 1, self._level + 1):
                store.reserve(len(quads := numbers[self._quads[level]]), 0)
                nodes.join_all(store.nodes, quads, numbers := np.empty(len(quads), np.int64))
            return store.tree(coding, int(numbers[self._root]), self._level - leaf_level)

    def statistics(self) -> TreeStatistics:
        """Build the pattern in a new store, from which its bounds and cells can be read."""
        if self.highest >= MAX_STATES:
            raise InputError(f"there is no state {self.highest}")
        empty = empty_tree(self.highest + 1)
        return TreeStatistics(self.tree(empty.store, empty.encoding))


def empty_tree(states: int) -> Quadtree:
    """Make an empty quadtree of squares for a rule of `states` states, in a new store."""
    return TreeContents.empty(LeafEncoding.for_states(states, tiles=1, squares=True)).cells


def node_lines(statistics: TreeStatistics, two_states: bool) -> Iterator[str]:
    """Yield a line for each distinct non-empty node of a quadtree of squares, from the bottom up.

    The tree's leaves are larger than the file's, so they are first cut into the file's smallest
    nodes. Each round of the loop numbers the distinct `rows` of one level, and groups those numbers
    in fours to make the next level: inside the leaves while `across` is not 0, and then from the
    tree's upper levels. A row longer than four is a drawn leaf, with a byte for each line of cells.
    """
    side, smallest, count = statistics.encoding.side, _DRAWN_SIDE if two_states else 2, 0
    across = side // smallest
    cells = statistics.encoding.decode_each(statistics.leaves).astype(np.uint8)
    blocks = cells.reshape(-1, across, smallest, across, smallest).swapaxes(2, 3)
    rows, level = blocks.reshape(-1, smallest * smallest), smallest.bit_length() - 1
    if two_states:
        rows = np.packbits(rows, 1)
    upper_levels = iter(statistics.children)
    while True:
        # As strings of big-endian bytes, rows sort as numbers do, and the empty one is first.
        texts = rows.astype(rows.dtype.newbyteorder(">")).view(f"V{rows[0].nbytes}").ravel()
        _, firsts, indices = np.unique(texts, return_index=True, return_inverse=True)
        distinct = rows[firsts]
        for row in distinct[1:].tolist():
            yield _drawing(row) if len(row) > 4 else "{} {} {} {} {}".format(level, *row)
        numbers = np.where(indices, indices + count, 0).ravel()
        count, level, across = count + len(distinct) - 1, level + 1, across // 2
        if across:
            rows = numbers.reshape(-1, 2, across, 2).swapaxes(1, 2).reshape(-1, 4)
        elif (quads := next(upper_levels, None)) is not None:
            rows = numbers[quads]
        else:
            return


def _drawing(rows: list[int]) -> str:
    """The line for a leaf of two states, from a byte for each row."""
    return "$".join(map(_DRAWN_ROWS.__getitem__, rows)).rstrip("$") + "$"
