"""Sandpiles at rest: any heights, and a pile on one cell by doubling. No boundary here wraps."""

import numpy as np

from samebits.automata.kernels.cpu.sandpile import large_piles
from samebits.automata.kernels.cpu.sandpile.pile_runner import PileRunner
from samebits.automata.rules.form_states import Pile
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Words32

_ROUND, _TO_THE_END = Toppling(0, False, False), Toppling(0, False, True)
_COST_BETWEEN_LOOKS = 200_000_000


def settled(heights: Words32, land: Land, kind: Neighbourhood, threads: int) -> Words32:
    """The heights once nothing is left to topple."""
    runner = PileRunner(_ROUND, land, kind)
    if not (isinstance(land, Grid) and runner.is_low(heights)):
        runner.by_list(heights := heights.copy(), Pile(), 1, _TO_THE_END)
        return heights
    low, degrees = heights.astype(np.uint8), land.degrees(kind)
    # Grains wander at random, so the rounds go by the area.
    steps = max(min(land.width * land.height // 128, _COST_BETWEEN_LOOKS // (1 + runner.cost)), 8)
    runner.expect(land.width * land.height)
    while (low.reshape(land.shape) >= degrees).any():
        runner.lattice.run(low, Pile(), steps, threads)
        heartbeat.beat()
    return low.astype(np.uint32)


def _rim(land: Grid, kind: Neighbourhood) -> int:
    return 1 + max(abs(other.v) + abs(other.u) for others in land.stencil(kind) for other in others)


def _widened(heights: Bytes, rim: int) -> Bytes:
    """By as much as twice the grains need."""
    down, across = (int(0.21 * side) + rim + 1 for side in heights.shape[::2])
    return np.pad(heights, [(down, down), (0, 0), (across, across)])


def doubled(heights: Bytes, tile: int, digit: int, land: Grid, kind: Neighbourhood) -> Bytes:
    """The next pile on the endless tiling, yet to topple, in a window about its middle."""
    wider = _widened(2 * heights, _rim(land, kind))
    wider[len(wider) // 2, tile, wider.shape[2] // 2] += digit
    return wider


def toppled(heights: Bytes, land: Grid, kind: Neighbourhood) -> tuple[Bytes, bool]:
    """A window after a moment of toppling, and whether it is at rest, and so cut to fit."""
    rim, (later, at_rest) = _rim(land, kind), large_piles.topple(heights, land, kind)
    if later[rim:-rim, :, rim:-rim].sum() != heights.sum():
        return _widened(heights, rim), False
    if not at_rest:
        return later, False
    rows, columns = (np.flatnonzero(later.any(axis=axes)) for axes in ((1, 2), (0, 1)))
    top = min(rows[0], len(later) - 1 - rows[-1])
    left = min(columns[0], later.shape[2] - 1 - columns[-1])
    return later[top : len(later) - top, :, left : later.shape[2] - left], True


def _in_the_open(digits: list[int], cell: int, land: Grid, kind: Neighbourhood) -> Words32:
    """Use up the digits for as long as the pile is clear of the rim."""
    row, tile, column = map(int, np.unravel_index(cell, land.shape))
    heights, result = np.zeros((1, land.shape[1], 1), np.uint8), np.zeros(land.shape, np.uint32)
    while digits:
        heights, at_rest = doubled(heights, tile, digits[0], land, kind), False
        while not at_rest:
            heights, at_rest = toppled(heights, land, kind)
            heartbeat.beat()
        down = np.arange(len(heights)) - len(heights) // 2
        lefts = land.shifts(row + down) - land.shifts(np.array(row)) - large_piles.lean(land, down)
        y, x = row + down, lefts + column - heights.shape[2] // 2
        if min(y[0], x.min(), land.height - 1 - y[-1], land.width - heights.shape[2] - x.max()) < 1:
            break
        for top, left, line in zip(y.tolist(), x.tolist(), heights, strict=True):
            result[top, :, left : left + line.shape[1]] = line
        digits.pop(0)
    return result.ravel()


def pile(grains: int, cell: int, land: Land, kind: Neighbourhood, threads: int) -> Words32:
    """So many grains on one cell, settled: for each binary digit, double, add it and settle."""
    digits, heights = list(map(int, f"{grains:b}")), np.zeros(land.count, np.uint32)
    if isinstance(land, Grid) and grains:
        heights = _in_the_open(digits, cell, land, kind)
    for digit in digits:
        heights *= 2
        heights[cell] += digit
        heights = settled(heights, land, kind, threads)
    return heights
