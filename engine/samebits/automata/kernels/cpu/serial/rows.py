"""Stepping a `Rows` form, which writes each line of cells from the lines above it.

For a whole line at once, each parent adds a digit to `index`, and `index` then looks up the table:

    parent's line  . a b c d .    shifted along by that parent's column
    index            0 1 2 3      index = index * states + parent
    new line         table[index]
"""

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import Cursor
from samebits.automata.rules.forms import Rows
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, UInts16
from samebits.base.jit import inline, kernel

_Rule = tuple[Bytes, int, int]
"""The table, the count of states, and the state past the ends of a line, or -1 to wrap."""


@inline
def _add_digits(index: UInts16, scale: int, above: Bytes, shift: int, outside: int) -> None:
    """Append a parent's digit to each index. `outside` is the state past the ends; -1 wraps."""
    width = index.size
    left = min(max(-shift, 0), width)
    right = max(min(width - shift, width), left)
    digits, inner = above[left + shift : right + shift], index[left:right]
    for x in range(right - left):
        inner[x] = inner[x] * scale + digits[x]
    for end in range(left + width - right):
        x = end if end < left else right + end - left
        index[x] = index[x] * scale + (above[(x + shift) % width] if outside < 0 else outside)


@kernel
def _write_lines(lines: Bytes, first: int, parents: Ints, rule: _Rule, index: UInts16) -> None:
    """Write lines from `first` on.

    `parents` has the shape (lines to write, parents, 2): each parent's line, and its shift.
    """
    table, states, outside = rule
    for i in range(len(parents)):
        for k in range(parents.shape[1]):
            line, shift, scale = parents[i, k, 0], parents[i, k, 1], states if k else 0
            if line >= 0:
                _add_digits(index, scale, lines[line], shift, outside)
            else:  # above the top, so shift a line wholly out of view
                _add_digits(index, scale, lines[0], index.size, max(outside, 0))
        below = lines[first + i]
        for x in range(index.size):
            below[x] = table[index[x]]


class RowsRunner(Runner):
    """Steps a `Rows` form, until its cursor reaches the bottom."""

    cost = 0

    def __init__(self, form: Rows, grid: Grid, kind: Neighbourhood) -> None:
        height, tiles, self._width = grid.shape
        rows, parents = np.arange(height), np.empty((height, tiles, len(form.parents), 2), np.int64)
        for tile, others in enumerate(grid.stencil("touch")):
            for k, other in enumerate(others[place] for place in form.parents):
                parents[:, tile, k, 0] = (rows + other.v) * tiles + other.item
                parents[:, tile, k, 1] = grid.column_offsets(other, rows)
        self._parents = parents.reshape(height * tiles, -1, 2)
        outside = -1 if grid.wraps else int(grid.boundary == "live")
        self._rule = np.frombuffer(form.table, np.uint8), form.states, outside
        self._index = np.zeros(grid.width, np.uint16)

    def changeable_cells(self, state: Cursor, steps: int) -> range:
        """Give the cursor's line and the next `steps` lines."""
        end = min(state.line + steps + 1, len(self._parents))
        return range(state.line * self._width, end * self._width)

    def run(self, cells: Bytes, state: Cursor, steps: int, threads: int) -> None:
        """Write the next `steps` lines, or as many as are left."""
        first = state.line + 1
        parents = self._parents[first : first + steps]
        _write_lines(cells.reshape(-1, self._width), first, parents, self._rule, self._index)
        state.line += len(parents)
