"""Running a table over neighbour counts on any graph.

Whether each cell is in state 1 is kept as a bit, 64 cells to a word. A cell's count is then the
bits set in a few words under masks, and in cell order most of its neighbours are in its own word.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.counts import apply_boxes, as_boxes
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.thread_team import Share, in_step, may_begin
from samebits.automata.kernels.simd.operations import each, equal
from samebits.automata.kernels.simd.vectors import WIDTH, as_bits, count_bits, load, store
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Counts
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

CELLS_FOR_A_THREAD = 1 << 19
_WORDS_AT_ONCE = 64


class _Graph(NamedTuple):
    outside: Bytes
    """What each cell counts past the boundary."""
    near: Ints
    """For each cell, the mask of its neighbours in its own word."""
    far: Ints32
    """Rows of (cell, another word that holds neighbours of it), in cell order."""
    far_masks: Ints
    far_starts: Ints
    """For each word, the first row of `far` for its cells."""


@kernel
def _find_masks(table: Ints32, graph: _Graph) -> int:
    """Fill in the masks, as far as there is room in `far`. Gives how many rows that needs."""
    count = 0
    for cell in range(len(table)):
        if cell % WIDTH == 0:
            graph.far_starts[cell // WIDTH] = count
        for k in range(table.shape[1]):
            word, mask, first = table[cell, k] >> 6, 0, table[cell, k] >= 0
            for j in range(table.shape[1]):
                if table[cell, j] >> 6 == word:
                    mask, first = mask | 1 << (table[cell, j] & 63), first and j >= k
            if word == cell >> 6:
                graph.near[cell] = mask
            elif first:
                if count < len(graph.far):
                    graph.far[count, 0], graph.far[count, 1], graph.far_masks[count] = (
                        cell,
                        word,
                        mask,
                    )
                count += 1
    graph.far_starts[-1] = count
    return count


@inline
def _count(graph: _Graph, bits: Ints, counts: Bytes, first: int, last: int) -> None:
    u64 = np.uint64
    for word in range(first, last):
        at, own = word * WIDTH, bits[word]
        outside, near, out = graph.outside[at:], graph.near[at:], counts[at:]
        for i in range(WIDTH):
            out[i] = outside[i] + count_bits(own & near[i])
    far, masks = graph.far[graph.far_starts[first] :], graph.far_masks[graph.far_starts[first] :]
    for i in range(graph.far_starts[last] - graph.far_starts[first]):
        counts[u64(far[i, 0])] += count_bits(bits[u64(far[i, 1])] & masks[i])


@kernel
def _step(graph: _Graph, boxes: Ints, cells: Bytes, bits: Ints, share: Share) -> int:
    """Turn 0 only sets the bits. `cells` has a row of states and one of scratch."""
    states, counts = cells[0], cells[1]
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        for first in range(share.first, share.last, _WORDS_AT_ONCE):
            last = min(first + _WORDS_AT_ONCE, share.last)
            if turn:
                _count(graph, bits[~turn & 1], counts, first, last)
            for word in range(first, last):
                own = load(states, word * WIDTH)
                if turn:
                    own = apply_boxes(own, load(counts, word * WIDTH), boxes)
                    store(states, word * WIDTH, own)
                bits[turn & 1, word] = as_bits(equal(own, each(1)))
    return share.turns


@lru_cache(maxsize=2)
def _graph_of(patch: Patch, kind: Neighbourhood) -> _Graph:
    """It takes as long as a hundred steps, and panels and forks all have the same."""
    (table, degrees), words = patch.tiles.contacts[kind], -(-patch.count // WIDTH)
    outside, near = np.zeros(words * WIDTH, np.uint8), np.zeros(words * WIDTH, np.int64)
    if patch.boundary == "live":
        outside[: patch.count] = degrees - (table >= 0).sum(axis=1)
    starts, rows = np.zeros(words + 1, np.int64), 0
    for _ in ("count", "fill"):
        far, masks = np.zeros((rows, 2), np.int32), np.zeros(rows, np.int64)
        rows = _find_masks(table, graph := _Graph(outside, near, far, masks, starts))
    return graph


class GraphRunner(Runner):
    """Steps a Counts form on a patch."""

    def __init__(self, form: Counts, patch: Patch, kind: Neighbourhood) -> None:
        self._graph, self.cost = _graph_of(patch, kind), patch.count
        self._cells = np.zeros((2, len(self._graph.near)), np.uint8)
        self._bits = np.zeros((2, len(self._graph.near) // WIDTH), np.int64)
        self._boxes = as_boxes(form, patch.tiles.contacts[kind].table.shape[1]).table

    def run(
        self, cells: Bytes, state: FormState, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        self._cells[0, : len(cells)] = cells
        threads = max(min(threads, min(steps, 16) * len(cells) // CELLS_FOR_A_THREAD), 1)
        turns = partial(_step, self._graph, self._boxes, self._cells, self._bits)
        in_step(turns, steps + 1, threads, self._bits.shape[1])
        cells[:] = self._cells[0, : len(cells)]
