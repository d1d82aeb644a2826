"""A plane with a border, whose lines are staggered as the lattice leans.

A tap then has one offset in every row: `pitch` for each line, plus its u.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Ints


class Border(NamedTuple):
    columns: int
    """On either side."""
    rows: int
    """Above and below."""
    pitch: int
    starts: Ints
    """Where each row's first cell is, from the top of the border."""


def border_for(grid: Grid, taps: list[Ints], width: int) -> Border:
    """For lines of so many cells, and each tile's rows of (tile, u, v, weight)."""
    _, u, v, _ = np.concatenate([*taps, np.zeros((1, 4), np.int64)]).T
    rows = int(np.abs(v).max())
    shifts = grid.shifts(np.arange(-rows, grid.height + rows))
    own, columns = shifts[rows : rows + grid.height], 0
    for down in np.unique(v):
        moved, along = shifts[rows + down :][: grid.height] - own, u[v == down]
        columns = int(max(columns, moved.max() + along.max(), -moved.min() - along.min()))
    pitch = width + 2 * columns + int(np.abs(np.diff(shifts, append=shifts[-1])).max())
    starts = np.arange(len(shifts)) * grid.shape[1] * pitch - shifts + shifts[0] + columns
    return Border(columns, rows, pitch, starts)
