"""The memory of one field's quadtrees: growing it up to a cap, and collecting what is unused."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from samebits.automata.kernels.unbounded import nodes as table
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.nodes import COUNT, Nodes
from samebits.base import heartbeat
from samebits.base.arrays import Ints32
from samebits.base.errors import InputError

MAX_LEVEL = 256
USUAL_MIB = 2048
_ROW_BYTES = 20 + 16
_FIRST_ROWS, _FIRST_LEAVES = 1 << 12, 64
_SMALL, _HUGE = 2 << 20, 12 << 20
"""An array that outgrows the first goes to the second at once. numpy then asks for huge pages,
which are far quicker to get, but too large for a short run."""
_MOST_ROWS = 1 << 30
_SPARE_ROWS, _SPARE_LEAVES = 8 * MAX_LEVEL, 32


def memory_cap() -> int:
    text = os.environ.get("SAMEBITS_MEMORY", "").strip() or str(USUAL_MIB)
    if not (text.isdecimal() and 1 <= int(text) <= 1 << 17):
        raise InputError(f"SAMEBITS_MEMORY is a count of MiB, from 1 to 131072, not {text!r}")
    return int(text) << 20


class Tree:
    """Cells or ages about the origin: 2^level leaves a side. What it holds never changes."""

    def __init__(self, store: "Store", coding: Coding, root: int, level: int) -> None:
        self.store, self.coding, self.root, self.level = store, coding, root, level
        self.census: Any = None
        store.trees.add(self)

    def __bool__(self) -> bool:
        return bool(self.root)

    def equals(self, other: "Tree") -> bool:
        assert self.store is other.store
        with self.store.lock:
            return (self.root, self.level) == (other.root, other.level)


class Store:
    """Numbers change when it collects, so hold `lock` while any is outside a Tree."""

    def __init__(self, coding: Coding) -> None:
        largest = 4 * coding.ages.size  # of the widest cells, or of ages with their history
        self.lock, self.trees, self._cap = threading.RLock(), weakref.WeakSet[Tree](), memory_cap()
        self.collections = 0
        self._law: object = None
        self._keys: dict[object, int] = {}
        arena = np.zeros(_FIRST_LEAVES * largest, np.uint8)
        rows, slots = np.zeros((_FIRST_ROWS, 5), np.int32), np.zeros(2 * _FIRST_ROWS, np.int64)
        self.nodes = Nodes(rows, slots, arena, arena.view("u8"), np.array([1, largest]), largest)
        rows[0, table.RESULT] = 1
        table.index(self.nodes)  # so that its machine code is loaded before any run is timed

    @property
    def count(self) -> int:
        return int(self.nodes.used[COUNT])

    def tree(self, coding: Coding, root: int = 0, level: int = 0) -> Tree:
        """In its smallest form. Level 0 stands for the lowest."""
        self.reserve(level + 16, 0)
        level = level or coding.lowest
        return Tree(self, coding, *table.resized(self.nodes, root, level, coding.lowest))

    def grown(self, tree: Tree, level: int) -> int:
        """The root of a tree at a level that is not below its own."""
        if level > MAX_LEVEL:
            raise InputError(f"a world is at most 2^{MAX_LEVEL} leaves across")
        self.reserve(5 * level, 0)
        return table.resized(self.nodes, tree.root, tree.level, level)[0]

    def reserve(self, rows: int, size: int) -> None:
        """Make room for so many more rows and bytes. It renumbers nothing, and knows no cap."""
        old = self.nodes
        count, top = old.used.tolist()
        rows, size = count + rows + 1, top + size
        if rows > len(old.rows):
            if rows > _MOST_ROWS:
                raise MemoryError
            larger = np.zeros((self._size(len(old.rows), rows, _ROW_BYTES), 5), np.int32)
            larger[:count] = old.rows[:count]
            slots = np.zeros(1 << (2 * len(larger) - 1).bit_length(), np.int64)
            table.index(grown := old._replace(rows=larger, table=slots))
            self.nodes = grown
        if size > old.arena.size:
            arena = np.zeros(self._size(old.arena.size, size, 1), np.uint8)
            arena[:top] = old.arena[:top]
            self.nodes = self.nodes._replace(arena=arena, words=arena.view("u8"))

    def _size(self, now: int, needed: int, each: int) -> int:
        """Rows and leaves may each have half of the cap."""
        most = 1 << (self._cap // 2 // each).bit_length() - 1
        usual = 1 << (_HUGE // each).bit_length()
        usual = 8 * now if 8 * now * each <= _SMALL else max(4 * now, usual)
        return max(min(usual, most), 1 << (needed - 1).bit_length())

    def _fullness(self) -> float:
        count, top = self.nodes.used.tolist()
        rows, size = (self._size(1 << 40, 1, each) for each in (_ROW_BYTES, 1))
        return float(
            max((count + 1 + _SPARE_ROWS) / rows, (top + _SPARE_LEAVES * self.nodes.largest) / size)
        )

    def tidy(self, frames: Ints32 | None = None) -> None:
        """Collect if it is at its cap. `frames` holds more numbers to keep and renumber."""
        if self._fullness() < 1:
            return
        for results, enough in ((True, 0.5), (False, 0.9)):
            self._collect(np.zeros((0, 1), np.int32) if frames is None else frames, results)
            if self._fullness() < enough:
                return
        raise MemoryError(
            f"this world needs more than the cap of {self._cap >> 20} MiB. "
            "Set SAMEBITS_MEMORY to more MiB"
        )

    def _collect(self, frames: Ints32, results: bool) -> None:
        trees, nodes = list(self.trees), self.nodes
        roots = np.concatenate([np.array([tree.root for tree in trees], np.int32), frames.ravel()])
        marks, stack = np.zeros((2, nodes.used[COUNT]), np.int32)
        table.mark(nodes, roots, results, marks, stack)
        try:
            table.compact(nodes, marks)
        finally:  # Ctrl-C must not leave the trees with their old numbers
            for tree in trees:
                tree.root = int(marks[tree.root])
            nodes.table.fill(0)
            table.index(nodes)
        frames[:], self.collections = marks[frames], self.collections + 1

    def run(self, kernel: Callable[[Nodes], int], frames: Ints32) -> None:
        """Call a kernel until it is done. Until then it gives how many of its frames are in use."""
        while depth := kernel(self.nodes):
            heartbeat.beat()
            self.tidy(frames[:depth, 1:])
            self.reserve(_SPARE_ROWS, _SPARE_LEAVES * self.nodes.largest)

    def key_of(self, jump: object) -> int:
        """The last child of the memos of some kind of jump."""
        return self._keys.setdefault(jump, table.LEAF - 1 - len(self._keys))

    def obey(self, law: object) -> None:
        """Forget the rows' results, unless they are under this law."""
        if self._law not in (None, law):
            self.nodes.rows[1 : self.nodes.used[COUNT], table.RESULT] = 0
        self._law = law
