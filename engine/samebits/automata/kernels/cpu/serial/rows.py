"""Running a rule that writes each line of cells from those above."""

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import Cursor
from samebits.automata.rules.forms import Rows
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Halves, Ints
from samebits.base.jit import inline, kernel


@inline
def _add_digits(index: Halves, scale: int, above: Bytes, shift: int, outside: int) -> None:
    """`outside` is the state past the ends, or -1 to wrap."""
    width = index.size
    left = min(max(-shift, 0), width)
    right = max(min(width - shift, width), left)
    digits, within = above[left + shift : right + shift], index[left:right]
    for x in range(right - left):
        within[x] = within[x] * scale + digits[x]
    for end in range(left + width - right):
        x = end if end < left else right + end - left
        index[x] = index[x] * scale + (above[(x + shift) % width] if outside < 0 else outside)


@kernel
def _write_lines(
    lines: Bytes, first: int, parents: Ints, rule: tuple[Bytes, int, int], index: Halves
) -> None:
    """`parents` has the shape (lines to write, parents, 2): each one's line, and its shift."""
    table, states, outside = rule
    for i in range(len(parents)):
        for k in range(parents.shape[1]):
            line, shift, scale = parents[i, k, 0], parents[i, k, 1], states if k else 0
            if line >= 0:
                _add_digits(index, scale, lines[line], shift, outside)
            else:  # as if the line lay wholly to one side
                _add_digits(index, scale, lines[0], index.size, max(outside, 0))
        below = lines[first + i]
        for x in range(index.size):
            below[x] = table[index[x]]


class RowsRunner(Runner):
    cost = 0  # it stops at the bottom, so no run is long

    def __init__(self, form: Rows, grid: Grid, kind: Neighbourhood) -> None:
        height, tiles, self._width = grid.shape
        rows, parents = np.arange(height), np.empty((height, tiles, len(form.parents), 2), np.int64)
        for tile, others in enumerate(grid.stencil("touch")):
            for k, other in enumerate(others[place] for place in form.parents):
                parents[:, tile, k, 0] = (rows + other.v) * tiles + other.item
                parents[:, tile, k, 1] = grid.columns_to(other, rows)
        self._parents = parents.reshape(height * tiles, -1, 2)
        outside = -1 if grid.wraps else int(grid.boundary == "live")
        self._rule = np.frombuffer(form.table, np.uint8), form.states, outside
        self._index = np.zeros(grid.width, np.uint16)

    def changeable_cells(self, state: Cursor, steps: int) -> range:
        end = min(state.line + steps + 1, len(self._parents))
        return range(state.line * self._width, end * self._width)

    def run(
        self, cells: Bytes, state: Cursor, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        first = state.line + 1
        parents = self._parents[first : first + steps]
        _write_lines(cells.reshape(-1, self._width), first, parents, self._rule, self._index)
        state.line += len(parents)
