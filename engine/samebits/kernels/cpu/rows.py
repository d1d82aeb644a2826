"""Running a rule that writes each row from the one above."""

import numpy as np

from samebits.arrays import Bytes, Ints
from samebits.jit import kernel
from samebits.rules.forms import Rows
from samebits.tilings.grid import Grid


@kernel
def _write_rows(
    rows: Bytes, table: Bytes, parents: Ints, states: int, outside: int, index: Bytes
) -> None:
    """Write each row but the first. `outside` is the state past the ends, or -1 to wrap."""
    width = rows.shape[1]
    for y in range(1, rows.shape[0]):
        above, below = rows[y - 1], rows[y]
        for k in range(parents.size):
            shift, scale = parents[k], np.uint8(states if k else 0)
            left = min(max(-shift, 0), width)
            right = max(min(width - shift, width), left)
            digits, within = above[left + shift : right + shift], index[left:right]
            for x in range(right - left):
                within[x] = within[x] * scale + digits[x]
            for end in range(left + width - right):
                x = end if end < left else right + end - left
                index[x] = index[x] * scale + (
                    above[(x + shift) % width] if outside < 0 else outside
                )
        for x in range(width):
            below[x] = table[index[x]]


class RowsRunner:
    """Steps a Rows form. `cursor` holds the row that was written last."""

    cost = 0  # it stops at the bottom, so no run is long

    def __init__(self, form: Rows, grid: Grid, cursor: Ints) -> None:
        assert len(form.table) <= 256
        self._grid, self._cursor = grid, cursor
        table = np.frombuffer(form.table, np.uint8)
        outside = -1 if grid.wraps else int(grid.boundary == "live")
        index = np.zeros(grid.width, np.uint8)
        self._arguments = table, np.array(form.parents), form.states, outside, index

    def rows_within(self, steps: int) -> range:
        first = int(self._cursor[0])
        return range(first, min(first + steps + 1, self._grid.height))

    def run(self, cells: Bytes, steps: int, threads: int) -> None:
        rows = self.rows_within(steps)
        _write_rows(cells.reshape(-1, self._grid.width)[rows.start : rows.stop], *self._arguments)
        self._cursor[0] = rows[-1]

    def compile(self, cells: Bytes) -> None:
        self.run(cells, 0, 1)
