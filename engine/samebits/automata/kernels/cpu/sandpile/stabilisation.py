"""Stabilising sandpiles. No boundary here wraps.

A pile on one cell is built by doubling: toppling is abelian, so the stable pile of 2n grains is
that of n grains, doubled and stabilised again.
"""

import numpy as np

from samebits.automata.kernels.cpu.sandpile import large_piles
from samebits.automata.kernels.cpu.sandpile.pile_runner import PileRunner
from samebits.automata.rules.form_states import Pile
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, UInts32

_ONE_ROUND = Toppling(grains=0, rain=False, settles=False)
_UNTIL_STABLE = Toppling(grains=0, rain=False, settles=True)
_COST_PER_CHECK = 200_000_000
"""Roughly the most nanoseconds of toppling between two checks of whether the pile is stable."""
_GROWTH = 0.21
"""Twice the grains need sides √2 times as long, which adds this share at either end."""


def stabilise(heights: UInts32, domain: Domain, kind: Neighbourhood, threads: int) -> UInts32:
    """Give the heights, in cell order, once nothing is left to topple.

    Grains diffuse, so the rounds needed grow with the area, and so do the rounds between checks.
    """
    runner = PileRunner(_ONE_ROUND, domain, kind)
    if not (isinstance(domain, Grid) and runner.is_low(heights)):
        runner.run_worklist(heights := heights.copy(), Pile(), 1, _UNTIL_STABLE)
        return heights
    low, degrees = heights.astype(np.uint8), domain.degrees(kind)
    steps = max(min(domain.width * domain.height // 128, _COST_PER_CHECK // (1 + runner.cost)), 8)
    runner.expect(domain.width * domain.height)
    while (low.reshape(domain.shape) >= degrees).any():
        runner.lattice.run(low, Pile(), steps, threads)
        heartbeat.beat()
    return low.astype(np.uint32)


def _margin(grid: Grid, kind: Neighbourhood) -> int:
    """Give the width of a window's edge, in unit cells, that grains must stay out of."""
    return 1 + max(abs(other.v) + abs(other.u) for others in grid.stencil(kind) for other in others)


def _widen(heights: Bytes, margin: int) -> Bytes:
    """Pad a window with enough room for twice its grains."""
    down, across = (int(_GROWTH * side) + margin + 1 for side in heights.shape[::2])
    return np.pad(heights, [(down, down), (0, 0), (across, across)])


def double_window(heights: Bytes, tile: int, digit: int, grid: Grid, kind: Neighbourhood) -> Bytes:
    """Double a window of shape (rows, tiles, columns), and add `digit` grains to its middle."""
    wider = _widen(2 * heights, _margin(grid, kind))
    wider[len(wider) // 2, tile, wider.shape[2] // 2] += digit
    return wider


def topple_window(heights: Bytes, grid: Grid, kind: Neighbourhood) -> tuple[Bytes, bool]:
    """Topple a window for a moment. Gives the window, and whether it is stable.

    A stable window is cropped. One that proved too small is given back untoppled, and wider.
    """
    margin, (after, is_stable) = _margin(grid, kind), large_piles.topple(heights, grid, kind)
    if after[margin:-margin, :, margin:-margin].sum() != heights.sum():
        return _widen(heights, margin), False
    if not is_stable:
        return after, False
    rows, columns = (np.flatnonzero(after.any(axis=axes)) for axes in ((1, 2), (0, 1)))
    top = min(rows[0], len(after) - 1 - rows[-1])
    left = min(columns[0], after.shape[2] - 1 - columns[-1])
    return after[top : len(after) - top, :, left : after.shape[2] - left], True


def _grow_in_window(digits: list[int], cell: int, grid: Grid, kind: Neighbourhood) -> UInts32:
    """Build a pile from its grains' binary `digits`, for as long as it is clear of the boundary.

    The digits that were used are removed from the front of the list. Gives the grid's heights.
    """
    row, tile, column = map(int, np.unravel_index(cell, grid.shape))
    heights, result = np.zeros((1, grid.shape[1], 1), np.uint8), np.zeros(grid.shape, np.uint32)
    while digits:
        heights, is_stable = double_window(heights, tile, digits[0], grid, kind), False
        while not is_stable:
            heights, is_stable = topple_window(heights, grid, kind)
            heartbeat.beat()
        down = np.arange(len(heights)) - len(heights) // 2
        lefts = grid.row_shifts(row + down) - grid.row_shifts(np.array(row))
        y = row + down
        x = lefts - large_piles.row_shear(grid, down) + column - heights.shape[2] // 2
        if min(y[0], x.min(), grid.height - 1 - y[-1], grid.width - heights.shape[2] - x.max()) < 1:
            break
        for top, left, line in zip(y.tolist(), x.tolist(), heights, strict=True):
            result[top, :, left : left + line.shape[1]] = line
        digits.pop(0)
    return result.ravel()


def stabilise_pile(
    grains: int, cell: int, domain: Domain, kind: Neighbourhood, threads: int
) -> UInts32:
    """Give the stable heights that result from `grains` grains on one cell."""
    digits, heights = list(map(int, f"{grains:b}")), np.zeros(domain.count, np.uint32)
    if isinstance(domain, Grid) and grains:
        heights = _grow_in_window(digits, cell, domain, kind)
    for digit in digits:
        heights *= 2
        heights[cell] += digit
        heights = stabilise(heights, domain, kind, threads)
    return heights
