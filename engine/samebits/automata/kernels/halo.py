"""The layout of a plane with a halo, for rules that sum over a wide range. CPU and GPU share it.

The halo is a border of extra cells, filled from the boundary condition, so that a sum needs no
bounds checks. A *tap* is one term of the sum: a cell's (tile, u, v) from the centre, and a weight.

A grid moves the rows of a leaning lattice sideways so that they fill a rectangle, and a tap's
column would then depend on the row. This layout staggers the rows back. A tap then has the same
offset in every row: `pitch` for each line down, plus its u.

    |<------- pitch ------>|
       h h h h h h h h h h     `rows` rows of halo
       h h c c c c c c h h     `starts` points at each row's first c
     h h c c c c c c h h       `columns` cells of halo on either side
     h h h h h h h h h h

A row has one such line for each tile of the unit cell.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Ints


class Halo(NamedTuple):
    """The size of a halo, and where the rows lie within it. All distances are in cells."""

    columns: int
    """The halo's width on either side."""
    rows: int
    """The halo's height above and below."""
    pitch: int
    """The distance from one line of a row to the next."""
    starts: Ints
    """The index of column 0 in each row, the halo's rows included."""


def halo_for(grid: Grid, taps: list[Ints], width: int) -> Halo:
    """The smallest halo that holds every tap, around lines of `width` cells.

    `taps` has an array for each tile of the unit cell, with rows of (tile, u, v, weight).

    A tap at the centre is added, so that there is always at least one.
    """
    _, u, v, _ = np.concatenate([*taps, np.zeros((1, 4), np.int64)]).T
    rows, columns = int(np.abs(v).max()), 0
    shifts = grid.row_shifts(np.arange(-rows, grid.height + rows))
    for down in np.unique(v):
        lean = shifts[rows + down :][: grid.height] - shifts[rows:][: grid.height]
        along = u[v == down]
        columns = int(max(columns, lean.max() + along.max(), -lean.min() - along.min()))
    pitch = width + 2 * columns + int(np.abs(np.diff(shifts, append=shifts[-1])).max())
    starts = np.arange(len(shifts)) * grid.shape[1] * pitch - shifts + shifts[0] + columns
    return Halo(columns, rows, pitch, starts)


def group_by_weight(taps: Iterable[tuple[int, int]], most: int) -> list[tuple[int, list[int]]]:
    """Sort (offset, weight) pairs into groups: a weight, and up to `most` offsets that have it.

    The values of a group are added up before they are multiplied.
    """
    found = defaultdict(list)
    for offset, weight in taps:
        found[weight].append(offset)
    return [(w, same[i : i + most]) for w, same in found.items() for i in range(0, len(same), most)]
