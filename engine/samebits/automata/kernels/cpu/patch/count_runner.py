"""Running a `Counts` rule on a patch, by counting neighbours with masks and popcount.

Beside the states, a bitset says which cells are in state 1, with 64 cells to a word. A cell's count
is the number of bits set under a mask, in a few words. Cells that are close on the patch are mostly
close in cell order, so most neighbours are in the *near* word, which holds the cell itself:

    bitset         | word 0 | word 1: cell c | word 2 | word 3 |
    near[c]                 | 0110...0010    |                       one mask for each cell
    far_masks[i]                                      | 1...00 |     for far[i] = (c, 3)

There are two bitsets, one to read and one to write, so the states can be updated in place.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.counts import apply_boxes, as_boxes
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.thread_team import Share, run_in_lockstep, wait_at_barrier
from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import WIDTH, broadcast_byte, count_bits, load, store
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Counts
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

MIN_CELLS_PER_THREAD, _REPAYING_STEPS = 1 << 19, 16
"""A thread is worth starting if it updates this many cells within this many steps."""
_CHUNK_WORDS = 64
"""The words of cells that are counted and then updated, while their counts are still in cache."""


class _NeighbourMasks(NamedTuple):
    """Each cell's neighbours, as masks over the words of the bitset."""

    outside: Bytes
    """For each cell, how many live neighbours it has past the boundary."""
    near: Ints
    far: Ints32
    """Rows of (cell, another word that holds neighbours of that cell), in cell order."""
    far_masks: Ints
    far_starts: Ints
    """For each word, the first row of `far` for its cells; and then the number of rows."""


@kernel
def _fill_masks(neighbours: Ints32, masks: _NeighbourMasks) -> int:
    """Fill in `masks`, as far as `masks.far` has room. Gives the rows that `far` needs.

    A word that holds several neighbours of a cell gets one row, at the first of those neighbours.
    """
    rows = 0
    for cell in range(len(neighbours)):
        if cell % WIDTH == 0:
            masks.far_starts[cell // WIDTH] = rows
        for k, neighbour in enumerate(neighbours[cell]):
            word, mask, first_in_word = neighbour // WIDTH, 0, neighbour >= 0
            for j, other in enumerate(neighbours[cell]):
                if other // WIDTH == word:
                    mask, first_in_word = mask | 1 << other % WIDTH, first_in_word and j >= k
            if word == cell // WIDTH:
                masks.near[cell] = mask
            elif first_in_word:
                if rows < len(masks.far):
                    masks.far[rows, 0], masks.far[rows, 1], masks.far_masks[rows] = cell, word, mask
                rows += 1
    masks.far_starts[-1] = rows
    return rows


@inline
def _count(masks: _NeighbourMasks, bitset: Ints, counts: Bytes, first: int, stop: int) -> None:
    """Write the counts of the cells in the words from `first` up to `stop`."""
    for word in range(first, stop):
        at, bits = word * WIDTH, bitset[word]
        outside, near, out = masks.outside[at:], masks.near[at:], counts[at:]
        for i in range(WIDTH):
            out[i] = outside[i] + count_bits(bits & near[i])
    start = masks.far_starts[first]
    far, far_masks = masks.far[start:], masks.far_masks[start:]
    for i in range(masks.far_starts[stop] - start):
        counts[np.uint64(far[i, 0])] += count_bits(bitset[np.uint64(far[i, 1])] & far_masks[i])


@kernel
def _step(masks: _NeighbourMasks, boxes: Ints, cells: Bytes, bitsets: Ints, share: Share) -> int:
    """Take one thread's turns on its words. Turn 0 only fills a bitset, and each other is a step.

    `cells` has a row of states, and a row of scratch for the counts.
    """
    states, counts = cells[0], cells[1]
    for turn in range(share.turn, share.turns):
        if not wait_at_barrier(share, turn):
            return turn
        for first in range(share.first, share.last, _CHUNK_WORDS):
            stop = min(first + _CHUNK_WORDS, share.last)
            if turn:
                _count(masks, bitsets[~turn & 1], counts, first, stop)
            for word in range(first, stop):
                vector = load(states, word * WIDTH)
                if turn:
                    vector = apply_boxes(vector, load(counts, word * WIDTH), boxes)
                    store(states, word * WIDTH, vector)
                bitsets[turn & 1, word] = vectors.top_bits(equal(vector, broadcast_byte(1)))
    return share.turns


@lru_cache(maxsize=2)
def _masks_of(patch: Patch, kind: Neighbourhood) -> _NeighbourMasks:
    """Build the masks. That costs about a hundred steps, so panels and forks share the result."""
    (table, degrees), words = patch.tiles.neighbours[kind], -(-patch.count // WIDTH)
    outside, near = np.zeros(words * WIDTH, np.uint8), np.zeros(words * WIDTH, np.int64)
    if patch.boundary == "live":
        outside[: patch.count] = degrees - (table >= 0).sum(axis=1)
    starts, rows = np.zeros(words + 1, np.int64), 0
    for _ in ("count the rows", "fill them"):
        far, far_masks = np.zeros((rows, 2), np.int32), np.zeros(rows, np.int64)
        rows = _fill_masks(table, masks := _NeighbourMasks(outside, near, far, far_masks, starts))
    return masks


class PatchCountRunner(Runner):
    """Steps a `Counts` form on a patch."""

    def __init__(self, form: Counts, patch: Patch, kind: Neighbourhood) -> None:
        self._masks, self.cost = _masks_of(patch, kind), patch.count
        self._cells = np.zeros((2, len(self._masks.near)), np.uint8)
        self._bitsets = np.zeros((2, len(self._masks.near) // WIDTH), np.int64)
        self._boxes = as_boxes(form, patch.tiles.neighbours[kind].table.shape[1]).table

    def run(self, cells: Bytes, state: FormState, steps: int, threads: int) -> None:
        """Advance `cells` in place, by way of a copy that is padded to whole words."""
        self._cells[0, : len(cells)] = cells
        worthwhile = min(steps, _REPAYING_STEPS) * len(cells) // MIN_CELLS_PER_THREAD
        take_turns = partial(_step, self._masks, self._boxes, self._cells, self._bitsets)
        words = self._bitsets.shape[1]
        run_in_lockstep(take_turns, steps + 1, max(min(threads, worthwhile), 1), words)
        cells[:] = self._cells[0, : len(cells)]
