"""The row kernel for `Counts`: a table by a cell's state and its count of neighbours in state 1.

The rule and the neighbours' offsets are data, so one compile serves every rule on every tiling.
On a lattice, two states are bit-sliced instead: see `lattice/packed_counts.py`.

The rule is a list of `Boxes`, rectangles of the table within which the state changes by the same
amount. Each of a box's five words is one byte, repeated:

    | -first state | states - 1 | -first count | counts - 1 | change |
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import CellLine, count_neighbours
from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.operations import at_most
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, broadcast_byte, load, store
from samebits.automata.rules.forms import Counts
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline

_BOX_STATES, _BOX_COUNTS, _BOX_CHANGE, _BOX_WORDS = 0, 2, 4, 5


class Boxes(NamedTuple):
    """A rule of any number of states, for cells of one byte. Real rules have few boxes."""

    table: Ints


def as_boxes(form: Counts, degree: int) -> Boxes:
    """Cover the entries that change a cell with boxes, for counts up to `degree`."""
    changes = [[new - state for new in row[: degree + 1]] for state, row in enumerate(form.table)]
    boxes = []
    for row, same_rows in groupby(range(len(changes)), changes.__getitem__):
        states = list(same_rows)
        for change, same_changes in groupby(range(len(row)), row.__getitem__):
            counts = list(same_changes)
            if change:
                boxes += [-states[0], len(states) - 1, -counts[0], len(counts) - 1, change]
    return Boxes(np.array(boxes, np.int64).astype(np.uint8).repeat(8).view(np.int64))


@inline
def _box_word(boxes: Ints, at: int) -> Vector:
    return vectors.broadcast_word(vectors.load_invariant(boxes, at))


@inline
def _in_range(value: Vector, boxes: Ints, at: int) -> Vector:
    """Test bytes against one side of a box. Those below its start wrap round to large values."""
    return at_most(value + _box_word(boxes, at), _box_word(boxes, at + 1))


@inline
def apply_boxes(cells: Vector, count: Vector, boxes: Ints) -> Vector:
    """The next states of 64 cells, from their states and their counts, which are a byte each."""
    result = cells
    for box in range(boxes.size // _BOX_WORDS):
        at = _BOX_WORDS * box
        fits = _in_range(cells, boxes, at + _BOX_STATES) & _in_range(count, boxes, at + _BOX_COUNTS)
        result = result + (fits & _box_word(boxes, at + _BOX_CHANGE))
    return result


@inline
def step_boxes(rule: Boxes, old: Bytes, new: Bytes, line: CellLine) -> None:
    """Write the next states of a line whose cells are bytes."""
    for at in range(line.start, line.stop, WIDTH):
        count = count_neighbours(old, at, line, broadcast_byte(1))
        store(new, at, apply_boxes(load(old, at), count, rule.table))
