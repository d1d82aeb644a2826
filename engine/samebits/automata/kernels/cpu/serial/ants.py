"""Running ants that walk across the sides of tiles.

On a tile with an even number of sides, heading h faces side h. On one with an odd number it
faces the corner where side h begins, so side h is the first to the right.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import Ants
from samebits.automata.rules.forms import U_TURN, Walk
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Contacts, Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, Periodic
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

_X, _Y, _TILE, _HEADING, _STATE = range(5)
"""The columns of `Ants.rows`."""


class _Map(NamedTuple):
    width: int
    height: int
    wraps: bool
    reach: int
    shifts: Ints
    """The grid's shifts, from `reach` rows above the first."""
    moves: Ints
    """By tile, heading and turn: (u, v, tile and heading on arrival, heading if turned back)."""


@kernel
def _walk(cells: Bytes, ants: Ints, table: Ints, land: _Map, steps: int) -> None:
    tiles, u64 = land.moves.shape[0], np.uint64  # an unsigned index needs no check for its sign
    for _ in range(steps):
        for a in range(ants.shape[0]):
            ant = ants[a]
            x, y, tile = ant[_X], ant[_Y], ant[_TILE]
            cell = u64((y * tiles + tile) * land.width + x)
            entry = table[u64(ant[_STATE]), cells[cell]]
            cells[cell], ant[_STATE] = entry[0], entry[2]
            move = land.moves[u64(tile), u64(ant[_HEADING]), u64(entry[1])]
            row = y + land.reach
            x += move[0] + land.shifts[u64(row + move[1])] - land.shifts[u64(row)]
            y += move[1]
            if 0 <= x < land.width and 0 <= y < land.height:
                ant[_X], ant[_Y], ant[_TILE], ant[_HEADING] = x, y, move[2], move[3]
            elif land.wraps:
                ant[_X], ant[_Y] = x % land.width, y % land.height
                ant[_TILE], ant[_HEADING] = move[2], move[3]
            else:
                ant[_HEADING] = move[4]


@inline
def _exit_side(sides: int, heading: int, turn: int) -> int:
    if turn == U_TURN:
        return (heading + sides // 2) % sides
    return (heading + turn - (sides % 2 if turn > 0 else 0)) % sides


@inline
def _heading_from(sides: int, entered: int) -> int:
    return (entered + (sides + 1) // 2) % sides


@inline
def _cross(doors: Ints32, degrees: Bytes, ant: Ints, turn: int) -> None:
    cell = ant[_X]
    side = _exit_side(int(degrees[cell]), ant[_HEADING], turn)
    if doors[cell, side] >= 0:
        ant[_X], side = doors[cell, side], 0
        while doors[ant[_X], side] != cell:
            side += 1
    ant[_HEADING] = _heading_from(int(degrees[ant[_X]]), side)


@kernel
def _wander(cells: Bytes, ants: Ints, table: Ints, land: Contacts, steps: int) -> None:
    for _ in range(steps):
        for a in range(ants.shape[0]):
            ant = ants[a]
            entry = table[ant[_STATE], cells[ant[_X]]]
            cells[ant[_X]], ant[_STATE] = entry[0], entry[2]
            _cross(land.table, land.degrees, ant, entry[1])


class PatchWalkRunner(Runner):
    """Steps a Walk form on a patch, where a tile has a side for each of its edge neighbours."""

    cost = 30

    def __init__(self, form: Walk, patch: Patch, kind: Neighbourhood) -> None:
        self._table, self._land = np.array(form.table), patch.tiles.contacts["edge"]

    def cost_with(self, state: Ants) -> int:
        return self.cost * len(state.rows)

    def run(
        self, cells: Bytes, state: Ants, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        _wander(cells, state.rows, self._table, self._land, steps if len(state.rows) else 0)


def tables_of(form: Walk, unit: Periodic) -> tuple[Ints, Ints]:
    """The form's table with its turns numbered, and the `moves` of a map."""
    across, table = unit.doors, np.array(form.table)
    turns = sorted({turn for row in form.table for _, turn, _ in row})
    moves = np.zeros((len(across), max(map(len, across)), len(turns), 5), np.int64)
    for tile, sides in enumerate(across):
        for heading, t in np.ndindex(len(sides), len(turns)):
            side = _exit_side(len(sides), heading, turns[t])
            (onto, u, v), entered = sides[side]
            arrival = _heading_from(len(across[onto]), entered)
            moves[tile, heading, t] = u, v, onto, arrival, _heading_from(len(sides), side)
    table[..., 1] = np.searchsorted(turns, table[..., 1])
    return table, moves


class WalkRunner(Runner):
    """Steps a Walk form on a periodic tiling."""

    cost = 6

    def __init__(self, form: Walk, grid: Grid, kind: Neighbourhood) -> None:
        self._table, moves = tables_of(form, grid.unit)
        reach = int(np.abs(moves[..., 1]).max())
        shifts = grid.shifts(np.arange(-reach, grid.height + reach))
        self._map = _Map(grid.width, grid.height, grid.wraps, reach, shifts, moves)
        self._row = grid.count // grid.height

    def cost_with(self, state: Ants) -> int:
        return self.cost * len(state.rows)

    def changeable_cells(self, state: Ants, steps: int) -> range | None:
        if not len(state.rows):
            return range(0)
        far, height = steps * self._map.reach, self._map.height
        first, last = int(state.y.min()) - far, int(state.y.max()) + far + 1
        if self._map.wraps and (first < 0 or last > height):
            return None
        return range(max(first, 0) * self._row, min(last, height) * self._row)

    def run(
        self, cells: Bytes, state: Ants, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        _walk(cells, state.rows, self._table, self._map, steps if len(state.rows) else 0)
