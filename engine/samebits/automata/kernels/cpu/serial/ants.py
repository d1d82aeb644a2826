"""Stepping ants and turmites, which walk across the sides of tiles.

On a tile with an even number of sides, heading h faces side h. On one with an odd number it
faces the corner where side h begins, so side h is the first to the right.

    ants[a]                     x  y  tile  heading  state
    table[state, colour]        colour  turn  state
    moves[tile, heading, turn]  u  v  tile  heading  heading after bouncing off the boundary

On a grid, a turn in `table` is an index into `moves`. On a patch it is the turn itself.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import Ants
from samebits.automata.rules.forms import U_TURN, Walk
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import NeighbourTable, Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, UnitCell
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

_X, _Y, _TILE, _HEADING, _STATE = range(5)
_COLOUR, _TURN, _NEXT_STATE = range(3)
_U, _V, _ONTO, _ARRIVAL, _BOUNCE = range(5)


class _Lattice(NamedTuple):
    width: int
    height: int
    wraps: bool
    reach: int
    """The most rows that one move crosses."""
    shifts: Ints
    """The grid's shifts, from `reach` rows above the first."""
    moves: Ints


@kernel
def _walk_grid(cells: Bytes, ants: Ints, table: Ints, grid: _Lattice, steps: int) -> None:
    tiles, u64 = grid.moves.shape[0], np.uint64  # an unsigned index needs no check for its sign
    for _ in range(steps):
        for a in range(ants.shape[0]):
            ant = ants[a]
            x, y, tile = ant[_X], ant[_Y], ant[_TILE]
            cell = u64((y * tiles + tile) * grid.width + x)
            entry = table[u64(ant[_STATE]), cells[cell]]
            cells[cell], ant[_STATE] = entry[_COLOUR], entry[_NEXT_STATE]
            move = grid.moves[u64(tile), u64(ant[_HEADING]), u64(entry[_TURN])]
            row = y + grid.reach
            x += move[_U] + grid.shifts[u64(row + move[_V])] - grid.shifts[u64(row)]
            y += move[_V]
            if 0 <= x < grid.width and 0 <= y < grid.height:
                ant[_X], ant[_Y], ant[_TILE], ant[_HEADING] = x, y, move[_ONTO], move[_ARRIVAL]
            elif grid.wraps:
                ant[_X], ant[_Y] = x % grid.width, y % grid.height
                ant[_TILE], ant[_HEADING] = move[_ONTO], move[_ARRIVAL]
            else:
                ant[_HEADING] = move[_BOUNCE]


@inline
def _exit_side(sides: int, heading: int, turn: int) -> int:
    """Give the side by which an ant leaves a tile with the given count of `sides`."""
    if turn == U_TURN:
        return (heading + sides // 2) % sides
    return (heading + turn - (sides % 2 if turn > 0 else 0)) % sides


@inline
def _heading_from(sides: int, entered: int) -> int:
    """Give the heading of an ant that has come in by the side `entered`."""
    return (entered + (sides + 1) // 2) % sides


@inline
def _cross(neighbours: Ints32, degrees: Bytes, ant: Ints, turn: int) -> None:
    """Turn an ant on a patch and move it to the next cell, or bounce it off the boundary."""
    cell = ant[_X]
    side = _exit_side(int(degrees[cell]), ant[_HEADING], turn)
    if neighbours[cell, side] >= 0:
        ant[_X], side = neighbours[cell, side], 0
        while neighbours[ant[_X], side] != cell:
            side += 1
    ant[_HEADING] = _heading_from(int(degrees[ant[_X]]), side)


@kernel
def _walk_patch(cells: Bytes, ants: Ints, table: Ints, patch: NeighbourTable, steps: int) -> None:
    for _ in range(steps):
        for a in range(ants.shape[0]):
            ant = ants[a]
            entry = table[ant[_STATE], cells[ant[_X]]]
            cells[ant[_X]], ant[_STATE] = entry[_COLOUR], entry[_NEXT_STATE]
            _cross(patch.table, patch.degrees, ant, entry[_TURN])


class _AntRunner(Runner):
    def cost_with(self, state: Ants) -> int:
        """Give the cost of a step for all the ants. `cost` is that of one ant."""
        return self.cost * len(state.rows)


class PatchWalkRunner(_AntRunner):
    """Steps a Walk form on a patch, where a tile has a side for each of its edge neighbours."""

    cost = 30

    def __init__(self, form: Walk, patch: Patch, kind: Neighbourhood) -> None:
        self._table, self._patch = np.array(form.table), patch.tiles.neighbours["edge"]

    def run(self, cells: Bytes, state: Ants, steps: int, threads: int) -> None:
        """In each step, move every ant once, in order."""
        _walk_patch(cells, state.rows, self._table, self._patch, steps if len(state.rows) else 0)


def tables_of(form: Walk, unit: UnitCell) -> tuple[Ints, Ints]:
    """Build the arrays `table` and `moves` for a periodic tiling."""
    across, table = unit.across_edges, np.array(form.table)
    turns = sorted({turn for row in form.table for _, turn, _ in row})
    moves = np.zeros((len(across), max(map(len, across)), len(turns), 5), np.int64)
    for tile, sides in enumerate(across):
        for heading, t in np.ndindex(len(sides), len(turns)):
            side = _exit_side(len(sides), heading, turns[t])
            (onto, u, v), entered = sides[side]
            arrival = _heading_from(len(across[onto]), entered)
            moves[tile, heading, t] = u, v, onto, arrival, _heading_from(len(sides), side)
    table[..., _TURN] = np.searchsorted(turns, table[..., _TURN])
    return table, moves


class WalkRunner(_AntRunner):
    """Steps a Walk form on a periodic tiling."""

    cost = 6

    def __init__(self, form: Walk, grid: Grid, kind: Neighbourhood) -> None:
        self._table, moves = tables_of(form, grid.unit)
        reach = int(np.abs(moves[..., _V]).max())
        shifts = grid.row_shifts(np.arange(-reach, grid.height + reach))
        self._lattice = _Lattice(grid.width, grid.height, grid.wraps, reach, shifts, moves)
        self._row_size = grid.count // grid.height

    def changeable_cells(self, state: Ants, steps: int) -> range | None:
        """Give the rows that the ants could reach, or None if they could wrap round."""
        if not len(state.rows):
            return range(0)
        reach, height = steps * self._lattice.reach, self._lattice.height
        first, stop = int(state.y.min()) - reach, int(state.y.max()) + reach + 1
        if self._lattice.wraps and (first < 0 or stop > height):
            return None
        return range(max(first, 0) * self._row_size, min(stop, height) * self._row_size)

    def run(self, cells: Bytes, state: Ants, steps: int, threads: int) -> None:
        """In each step, move every ant once, in order."""
        _walk_grid(cells, state.rows, self._table, self._lattice, steps if len(state.rows) else 0)
