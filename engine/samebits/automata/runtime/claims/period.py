"""The claims `period` and `displacement`: the state recurs, perhaps moved, and no sooner."""

import math
import operator

import numpy as np

from samebits.automata.kernels.unbounded.tree_statistics import statistics_of
from samebits.automata.rules.form_states import Ants
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import CellField, WorldState
from samebits.automata.runtime.unbounded_state import OpenState, list_cells, trees_of
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import LatticeSite
from samebits.base.arrays import Ints

_Move = tuple[int, int]
"""A translation (u, v) along the lattice."""


def check_period(world: Simulation, period: int) -> str | None:
    """Test the period and its divisors, since any shorter period would be a divisor.

    A displacement as large as a bounded grid is refused without a run.
    """
    shift = world.scene.claims.displacement or (0, 0)
    claimed = f"the scene claims a period of {period}"
    claimed += f" with a displacement of {list(shift)}" if any(shift) else ""
    first, later, (height, _, width) = world.state, world.fork(), world.state.grid.shape
    if not isinstance(first, OpenState) and (abs(shift[0]) >= width or abs(shift[1]) >= height):
        return f"{claimed}, which is as large as the grid"
    small = [n for n in range(1, math.isqrt(period) + 1) if period % n == 0]
    for divisor in sorted({*small, *(period // n for n in small)}):
        later.step(first.generation + divisor - later.generation)
        moves = [shift]
        if divisor < period and any(shift):
            moves = _partial_moves(first, later.state, shift, period // divisor)
        if any(_recurs(first, later.state, move) for move in moves):
            return None if divisor == period else f"{claimed}, and it repeats after {divisor}"
    return f"{claimed}, and it does not repeat in that way"


def _landmarks(state: WorldState, grid: Grid) -> Ints:
    """Where the ants are, or else the non-zero cells, as rows of (u, v)."""
    if ants := next((ants for ants in state.ants if len(ants.rows)), None):
        x, y = ants.x, ants.y
    elif isinstance(state, OpenState):
        # With no wrapping, a translation takes a pattern's corner to its corner.
        corners = [tree.bounds[:2] for tree in state.tree_statistics if tree.bounds]
        return np.array(corners[:1], object).reshape(-1, 2)
    else:
        y, _, x = np.nonzero(np.any([f.cells for f in state.fields], axis=0).reshape(grid.shape))
    return np.stack([x - grid.row_shifts(y), y], axis=1)


def _partial_moves(first: WorldState, later: WorldState, shift: _Move, times: int) -> list[_Move]:
    """The moves from a landmark to a later one that add up to `shift` when made `times` times.

    On a torus they need only add up to `shift` plus whole laps.
    """
    grid = first.grid
    assert isinstance(grid, Grid)
    if not len(was := _landmarks(first, grid)):
        return [(0, 0)]
    moves = _landmarks(later, grid) - was[0]
    u, v = (times * moves - shift).T
    if grid.wraps:
        laps, v = np.divmod(v, grid.height)
        u = (u + grid.row_shifts(laps * grid.height)) % grid.width
    return list(moves[(u == 0) & (v == 0)].tolist())


def _recurs(first: WorldState, later: WorldState, move: _Move) -> bool:
    """Whether `later` is the same state as `first`, once its cells and ants have been moved."""
    if not any(move):
        return first.is_same_as(later)
    grid, same_script = first.grid, first.script_state == later.script_state
    assert isinstance(grid, Grid)
    moved = (_is_moved(*pair, grid, move) for pair in zip(first.fields, later.fields, strict=True))
    if not (same_script and first.population == later.population and all(moved)):
        return False
    expected = [automaton.form_state.copy() for automaton in first.automata]
    for ants in expected:
        if isinstance(ants, Ants):
            ants.x[:], ants.y[:] = _translate(grid, ants.x, ants.y, move)
    return [form_state.cycle_key() for form_state in expected] == later.form_keys


def _translate(grid: Grid, x: Ints, y: Ints, move: _Move) -> tuple[Ints, Ints]:
    x, y = x + grid.column_offsets(LatticeSite(0, *move), y), y + move[1]
    return (x % grid.width, y % grid.height) if grid.wraps else (x, y)


def _is_moved(was: CellField, now: CellField, grid: Grid, move: _Move) -> bool:
    """Whether each non-zero cell of `was` is found in `now`, moved."""
    if grid.is_open:
        old, new = (statistics_of(trees_of(field).cells) for field in (was, now))
        moved = old.bounds and tuple(map(operator.add, old.bounds, (*move, *move), strict=True))
        return moved == new.bounds and np.array_equal(list_cells(old), list_cells(new))
    y, tile, x = np.nonzero(was.cells.reshape(grid.shape))
    x, y = _translate(grid, x, y, move)
    if np.any((x < 0) | (x >= grid.width) | (y < 0) | (y >= grid.height)):
        return False
    return np.array_equal(now.cells.reshape(grid.shape)[y, tile, x], was.cells[was.cells > 0])
