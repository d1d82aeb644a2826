"""Proving that an ant, alone on an empty periodic tiling, builds a highway or cycles for ever.

The ant's steps are recorded, Gusfield's Z algorithm finds the periods with which the last of them
repeat, and each such period is then tested by this argument. Say that a period moves the ant by d
and leaves it in the same pose, having read the cells C. Let R be C, C + d, C + 2d and so on. If
R + d is now as R was before that period, then the next period reads and writes the same, moved by
d, and the condition holds again after it.

A pose is a tile, a heading and a state, numbered so that pose + colour is a row of `moves`.

    moves[pose + colour]  u  v  tile  new pose  colour read  colour written
    cells[slot]           u  v  tile  1 + the last step there  the last candidate period seen there
    ant                   u  v  tile  least u  least v  greatest u  greatest v
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.serial.ants import tables_of
from samebits.automata.rules.forms import Walk
from samebits.automata.tilings.periodic.unit_cell import UnitCell
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

_FIRST_STEPS = _FIRST_SLOTS = 1 << 10
"""The count of slots must be a power of two."""
_U, _V, _TILE, _LAST, _MARK = range(5)
_POSE, _READ, _WRITTEN = range(3, 6)
_MIN_U, _MIN_V, _MAX_U, _MAX_V = range(3, 7)
_PROBE_STRIDE = 17
"""An odd stride visits every slot. This one also skips the 16 slots of a block of 4 by 4 cells."""


class Recurrence(NamedTuple):
    """From step `onset`, the ant moves by `displacement`, in unit cells, every `period` steps."""

    onset: int
    period: int
    displacement: tuple[int, int]
    """(0, 0) if the ant is trapped in a cycle."""


class _Trail(NamedTuple):
    history: Ints32
    """The row of `moves` that each step took, the latest first."""
    moves: Ints
    cells: Ints32
    """A hash table of the visited cells, with open addressing."""
    colours: Bytes
    """The colour of the cell in each slot."""
    ant: Ints


@inline
def _slot(cells: Ints32, u: int, v: int, tile: int) -> int:
    """Find a cell's slot, or the empty one where it belongs. The hash is multiplicative."""
    # Near cells go in near slots, which keeps the ant's surroundings in the cache.
    block = (((u >> 2) * 0x2545F491 + (v >> 2)) * 0x4F6CDD1D + tile) * 0x1E3779B97F4A7C15 >> 32
    slot = (16 * block + 4 * (v & 3) + (u & 3)) & (len(cells) - 1)
    while cells[slot, _LAST] and not (
        cells[slot, _U] == u and cells[slot, _V] == v and cells[slot, _TILE] == tile
    ):
        slot = (slot + _PROBE_STRIDE) & (len(cells) - 1)
    return slot


@kernel
def _walk(trail: _Trail, tile: int, pose: int) -> bool:
    """Record the ant's steps. Gives False if the hash table gets more than half full."""
    history, moves, cells, colours, ant = trail
    u = v = used = 0
    for step in range(history.size):
        slot = _slot(cells, u, v, tile)
        if not cells[slot, _LAST]:
            cells[slot, _U], cells[slot, _V], cells[slot, _TILE] = u, v, tile
            ant[_MIN_U], ant[_MIN_V] = min(ant[_MIN_U], u), min(ant[_MIN_V], v)
            ant[_MAX_U], ant[_MAX_V] = max(ant[_MAX_U], u), max(ant[_MAX_V], v)
            used += 1
            if 2 * used > len(cells):
                return False
        move = pose + colours[slot]
        history[history.size - 1 - step], cells[slot, _LAST] = move, step + 1
        u, v, tile = u + moves[move, _U], v + moves[move, _V], moves[move, _TILE]
        pose, colours[slot] = moves[move, _POSE], moves[move, _WRITTEN]
    ant[_U], ant[_V], ant[_TILE] = u, v, tile
    return True


@inline
def _repeats_for_ever(trail: _Trail, period: int, du: int, dv: int) -> bool:
    """Test the module's condition, along a ray from each cell that the last period read.

    A ray is at (x, y), in the same lattice coordinates as (u, v).
    """
    history, moves, cells, colours, ant = trail
    u, v, tile, since = ant[_U] - du, ant[_V] - dv, ant[_TILE], history.size - period
    for ago in range(period - 1, -1, -1):
        move, slot = moves[history[ago]], _slot(cells, u, v, tile)
        if cells[slot, _MARK] != period:  # the period's first reading of this cell
            cells[slot, _MARK], wanted, x, y = period, move[_READ], u + du, v + dv
            while True:
                slot = _slot(cells, x, y, tile)
                if colours[slot] != wanted:
                    return False
                # A ray ends where that of another cell of C begins, or where all is empty.
                is_inside = ant[_MIN_U] <= x <= ant[_MAX_U] and ant[_MIN_V] <= y <= ant[_MAX_V]
                if cells[slot, _LAST] > since or not is_inside:
                    break
                wanted, x, y = np.int64(colours[slot]), x + du, y + dv
        u, v, tile = u + move[_U], v + move[_V], move[_TILE]
    return True


@kernel
def _find_period(trail: _Trail, z: Ints32) -> tuple[int, int, int, int]:
    """Give the onset, the period, du and dv, or zeros if no period can be proved.

    `z[p]` becomes the count of latest steps that repeat those p steps before.
    """
    history, left, right, du, dv = trail.history, 0, 0, 0, 0
    for period in range(1, z.size):
        move = history[period - 1]
        du, dv = du + trail.moves[move, _U], dv + trail.moves[move, _V]
        same = max(min(right - period, int(np.int64(z[period - left]))), 0)
        while period + same < history.size and history[same] == history[period + same]:
            same += 1
        z[period] = same
        if period + same > right:  # else it is a multiple of a period that has failed
            left, right = period, period + same
            if same >= period and _repeats_for_ever(trail, period, du, dv):
                return history.size - right, period, du, dv
    return 0, 0, 0, 0


def _move_table(form: Walk, unit: UnitCell) -> Ints:
    """Build `moves`, in the shape (tiles, headings, states, colours, 6).

    `ants` gives the rule, by state and colour, and the geometry, by tile, heading and turn.
    """
    rule, geometry = tables_of(form, unit)
    written, turn, state = np.moveaxis(rule, -1, 0)
    u, v, tile, heading, _ = np.moveaxis(geometry[:, :, turn], -1, 0)
    pose = np.ravel_multi_index((tile, heading, state, 0), u.shape)
    parts = np.broadcast_arrays(u, v, tile, pose, np.arange(rule.shape[1]), written)
    return np.stack(parts, axis=-1)


def prove(form: Walk, unit: UnitCell, tile: int, heading: int, steps: int) -> Recurrence | None:
    """Find what an ant that starts in state 0 does for ever, if `steps` steps can prove it."""
    moves, slots, tried = _move_table(form, unit), _FIRST_SLOTS, min(_FIRST_STEPS, steps)
    pose = int(np.ravel_multi_index((tile, heading, 0, 0), moves.shape[:-1]))
    while True:
        heartbeat.beat()
        cells, colours = np.zeros((slots, 5), np.int32), np.zeros(slots, np.uint8)
        history, ant = np.empty(tried, np.int32), np.zeros(7, np.int64)
        trail = _Trail(history, moves.reshape(-1, 6), cells, colours, ant)
        if not _walk(trail, tile, pose):
            slots *= 4
            continue
        onset, period, du, dv = _find_period(trail, np.zeros(tried // 2 + 1, np.int32))
        if period or tried == steps:
            return Recurrence(onset, period, (du, dv)) if period else None
        tried = min(4 * tried, steps)
