"""The row kernel for `Blocks`: rules on the Margolus neighbourhood, of 2 by 2 squares.

The blocks move one cell right and down on odd steps. Each cell reads the four cells of its block
as a pattern of four bits, and looks up what its corner of that pattern becomes:

    corners, and bits of a pattern:   0 1      new state = table[16 * corner + pattern]
                                      2 3

A block is thus read four times, but each line is written alone, as in the other row kernels.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import CellLine
from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.operations import EACH_U16, look_up, select
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, broadcast_byte, load, store
from samebits.automata.rules.forms import Blocks
from samebits.base.arrays import Bytes
from samebits.base.jit import inline

_CORNERS, _PATTERNS = 4, 16
_SOUTH = 4
"""The index of the square below, among the eight that run clockwise from north."""
_EVEN_BYTES = 0xFF * EACH_U16


class BlockTable(NamedTuple):
    """A block rule as 64 bytes: the new state for each corner and each pattern."""

    table: Bytes


def as_block_table(form: Blocks) -> BlockTable:
    """Split each of the form's 16 new blocks into its four corners."""
    table = [block >> corner & 1 for corner in range(_CORNERS) for block in form.table]
    return BlockTable(np.array(table, np.uint8))


@inline
def _half_block(old: Bytes, at: int, on_left: Vector) -> Vector:
    """The two bits of each cell's block that lie in the line at `at`."""
    cells = load(old, at)
    right = select(on_left, load(old, at + 1), cells)
    return select(on_left, cells, load(old, at - 1)) + right + right


@inline
def step_blocks(rule: BlockTable, old: Bytes, new: Bytes, line: CellLine) -> None:
    """Write the next states of a line of squares, which must start at an even column.

    `on_left` masks the cells in the left column of their block. Vectors have no byte shift, so
    `x + x` stands for `x << 1`, and a pattern is summed as its upper half plus 4 times its lower.
    """
    y, step = line.position[0], line.clock[1]
    is_lower, on_left = (y + step) & 1, vectors.broadcast_word(_EVEN_BYTES << 8 * (step & 1))
    row = 2 * is_lower * _PATTERNS
    offset = select(on_left, broadcast_byte(row), broadcast_byte(row + _PATTERNS))
    table, pitch = load(rule.table, 0), vectors.load_invariant(line.offsets, _SOUTH)
    for at in range(line.start, line.stop, WIDTH):
        top = at - is_lower * pitch
        lower = _half_block(old, top + pitch, on_left)
        lower = lower + lower
        store(new, at, look_up(table, offset + _half_block(old, top, on_left) + lower + lower))
