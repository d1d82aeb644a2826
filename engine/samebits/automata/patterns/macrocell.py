"""Between the nodes of Golly's macrocell format and our trees. Neither is ever expanded."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from samebits.automata.kernels.unbounded import building, nodes
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.store import Store, Tree
from samebits.automata.kernels.unbounded.tree_statistics import Census
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError

MAX_LEVEL = 250
_DRAWN = 3
"""The level of a leaf of two states."""
_NODE = re.compile(r"[0-9]{1,9}( [0-9]{1,9}){4}")
_AT_ONCE = 1 << 14
_ROWS = [f"{row:08b}".rstrip("0").translate(str.maketrans("01", ".*")) for row in range(256)]


class Macrocell:
    """Checked nodes. `quads[level]` has children by their places in the level below, 0 first."""

    def __init__(self, text: str) -> None:
        quads: dict[int, list[tuple[int, ...]]] = defaultdict(lambda: [(0, 0, 0, 0)])
        drawn, levels, places = [b"." * 64], [0], [0]
        for number, line in enumerate(text.split("\n") if text else (), 1):
            if line[0] in ".*$":
                rows = line.removesuffix("$").split("$")
                if line.strip(".*$") or len(rows) > 8 or max(map(len, rows)) > 8:
                    raise InputError(f"node {number}: a leaf is 8 rows of up to 8 of . and *")
                drawn.append("".join(row.ljust(8, ".") for row in rows).ljust(64, ".").encode())
                levels.append(_DRAWN)
                places.append(len(drawn) - 1)
                continue
            if not _NODE.fullmatch(line):
                raise InputError(f"node {number}: a node is its level and four numbers")
            level, *children = map(int, line.split())
            if not 1 <= level <= MAX_LEVEL:
                raise InputError(f"node {number}: a level is from 1 to {MAX_LEVEL}, not {level}")
            if level > 1 and any(c and (c >= number or levels[c] != level - 1) for c in children):
                raise InputError(
                    f"node {number}: each child must be an earlier node of level {level - 1}"
                )
            quads[level].append(tuple(places[c] if level > 1 else c for c in children))
            levels.append(level)
            places.append(len(quads[level]) - 1)
        if len(drawn) > 1 and min(quads, default=MAX_LEVEL) <= _DRAWN:
            raise InputError("it has leaves both of two states and of more")
        if levels[-1] < max(levels):
            raise InputError("its last node is not its largest: is the file cut short?")
        self._drawn = np.frombuffer(b"".join(drawn), np.uint8).reshape(-1, 8, 8) == ord("*")
        self._level, self._root = levels[-1], places[-1]
        self._quads = defaultdict(
            lambda: np.zeros((1, 4), np.int64), {k: np.array(quads[k]) for k in quads}
        )
        self.highest = max(int(self._quads[1].max()), int(self._drawn.any()))

    def _cells(self, level: int, places: Ints) -> Cells:
        """Of shape (count, side, side)."""
        if level == 0:
            return places.astype(np.uint8).reshape(-1, 1, 1)
        if level == _DRAWN and len(self._drawn) > 1:
            return np.asarray(self._drawn[places], np.uint8)
        half, parts = 1 << level - 1, self._cells(level - 1, self._quads[level][places].ravel())
        return parts.reshape(-1, 2, 2, half, half).swapaxes(2, 3).reshape(-1, 2 * half, 2 * half)

    def tree(self, store: Store, coding: Coding) -> Tree:
        """With the root's middle at the origin."""
        leaf = coding.side.bit_length() - 1
        if self._level <= leaf:
            cells, half = (
                self._cells(self._level, np.array([self._root]))[0],
                (1 << self._level) // 2,
            )
            batch = building.dense_batch(coding, cells[:, None], -half, -half)
            return building.from_leaves(store, coding, [batch])
        with store.lock:
            store.tidy()
            places = np.arange(self._quads[leaf + 1].max() + 1)
            parts = (
                self._cells(leaf, places[i : i + _AT_ONCE]) for i in range(0, len(places), _AT_ONCE)
            )
            leaves = (coding.packed(part.reshape(-1, 1, coding.side))[:, 0] for part in parts)
            numbers = np.concatenate([building.interned(store, own) for own in leaves])
            for level in range(leaf + 1, self._level + 1):
                store.reserve(len(quads := numbers[self._quads[level]]), 0)
                nodes.join_all(store.nodes, quads, numbers := np.empty(len(quads), np.int64))
            return store.tree(coding, int(numbers[self._root]), self._level - leaf)


def lines_of(census: Census, two_states: bool) -> Iterator[str]:
    """The nodes of a tree of squares."""
    side, smallest, count = census.coding.side, 8 if two_states else 2, 0
    across = side // smallest
    cells = census.coding.apart(census.leaves).astype(np.uint8)
    blocks = cells.reshape(-1, across, smallest, across, smallest).swapaxes(2, 3)
    rows, level = blocks.reshape(-1, smallest * smallest), smallest.bit_length() - 1
    if two_states:
        rows = np.packbits(rows, 1)
    links = iter(census.links)
    while True:
        # As strings of big-endian bytes, rows sort as numbers do, and the empty one is first.
        texts = rows.astype(rows.dtype.newbyteorder(">")).view(f"V{rows[0].nbytes}").ravel()
        _, firsts, places = np.unique(texts, return_index=True, return_inverse=True)
        distinct = rows[firsts]
        for row in distinct[1:].tolist():
            yield _drawing(row) if len(row) > 4 else "{} {} {} {} {}".format(level, *row)
        numbers = np.where(places, places + count, 0).ravel()
        count, level, across = count + len(distinct) - 1, level + 1, across // 2
        if across:
            rows = numbers.reshape(-1, 2, across, 2).swapaxes(1, 2).reshape(-1, 4)
        elif (quads := next(links, None)) is not None:
            rows = numbers[quads]
        else:
            return


def _drawing(rows: list[int]) -> str:
    return "$".join(map(_ROWS.__getitem__, rows)).rstrip("$") + "$"
