"""Proving that an ant, alone on an empty periodic tiling, repeats itself for ever.

Say that a period moves the ant by d and leaves it in the same pose, having read the cells C. Let R
be C, C + d, C + 2d and so on. If R + d is now as R was before that period, then the next period
reads and writes the same, moved by d, and the condition holds again after it.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.serial.ants import tables_of
from samebits.automata.rules.forms import Walk
from samebits.automata.tilings.periodic.unit_cell import Periodic
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

_FIRST_STEPS = 1 << 10
_U, _V, _TILE, _LAST, _MARK = range(5)


class Proved(NamedTuple):
    onset: int
    period: int
    displacement: tuple[int, int]
    """(0, 0) if the ant is trapped in a cycle."""


class _Trail(NamedTuple):
    deeds: Ints32
    """For each step, the latest first: a row of `acts`."""
    acts: Ints
    """By pose and colour read: u, v and the tile moved to, the new pose, and both colours."""
    cells: Ints32
    """A hash table of u, v, tile, one more than the last step there, and a mark."""
    colours: Bytes
    end: Ints
    """The ant's u, v and tile, and then the least and greatest u and v that it has been at."""


@inline
def _slot(cells: Ints32, u: int, v: int, tile: int) -> int:
    # Near cells go in near slots, which keeps the ant's surroundings in the cache.
    block = (((u >> 2) * 0x2545F491 + (v >> 2)) * 0x4F6CDD1D + tile) * 0x1E3779B97F4A7C15 >> 32
    slot = (16 * block + 4 * (v & 3) + (u & 3)) & len(cells) - 1
    while cells[slot, _LAST] and not (
        cells[slot, _U] == u and cells[slot, _V] == v and cells[slot, _TILE] == tile
    ):
        slot = (slot + 17) & len(cells) - 1
    return slot


@kernel
def _walk(trail: _Trail, tile: int, pose: int) -> bool:
    """False if the table of cells is too small."""
    deeds, acts, cells, colours, end = trail
    u = v = used = 0
    for step in range(deeds.size):
        slot = _slot(cells, u, v, tile)
        if not cells[slot, _LAST]:
            cells[slot, _U], cells[slot, _V], cells[slot, _TILE] = u, v, tile
            end[3], end[4] = min(end[3], u), min(end[4], v)
            end[5], end[6] = max(end[5], u), max(end[6], v)
            used += 1
            if 2 * used > len(cells):
                return False
        deed = pose + colours[slot]
        deeds[deeds.size - 1 - step], cells[slot, _LAST] = deed, step + 1
        u, v, tile, pose = u + acts[deed, 0], v + acts[deed, 1], acts[deed, 2], acts[deed, 3]
        colours[slot] = acts[deed, 5]
    end[0], end[1], end[2] = u, v, tile
    return True


@inline
def _goes_on(trail: _Trail, period: int, du: int, dv: int) -> bool:
    deeds, acts, cells, colours, end = trail
    u, v, tile, since = end[0] - du, end[1] - dv, end[2], deeds.size - period
    for ago in range(period - 1, -1, -1):
        act, slot = acts[deeds[ago]], _slot(cells, u, v, tile)
        if cells[slot, _MARK] != period:  # the period's first reading of this cell
            cells[slot, _MARK], wanted, x, y = period, act[4], u + du, v + dv
            while True:
                slot = _slot(cells, x, y, tile)
                if colours[slot] != wanted:
                    return False
                # A ray ends where that of another cell of C begins, or where all is empty.
                if cells[slot, _LAST] > since or not (
                    end[3] <= x <= end[5] and end[4] <= y <= end[6]
                ):
                    break
                wanted, x, y = np.int64(colours[slot]), x + du, y + dv
        u, v, tile = u + act[0], v + act[1], act[2]
    return True


@kernel
def _prove(trail: _Trail, alike: Ints32) -> tuple[int, int, int, int]:
    """`alike[p]` becomes the count of latest deeds that repeat those p before (Gusfield's Z)."""
    deeds, left, right, du, dv = trail.deeds, 0, 0, 0, 0
    for period in range(1, alike.size):
        du, dv = du + trail.acts[deeds[period - 1], 0], dv + trail.acts[deeds[period - 1], 1]
        same = max(min(right - period, int(np.int64(alike[period - left]))), 0)
        while period + same < deeds.size and deeds[same] == deeds[period + same]:
            same += 1
        alike[period] = same
        if period + same > right:  # else it is a multiple of a period that has failed
            left, right = period, period + same
            if same >= period and _goes_on(trail, period, du, dv):
                return deeds.size - right, period, du, dv
    return 0, 0, 0, 0


def _acts(form: Walk, unit: Periodic) -> Ints:
    """Of shape (tiles, headings, own states, colours, 6)."""
    table, moves = tables_of(form, unit)
    u, v, tile, heading, _ = np.moveaxis(moves[:, :, table[..., 1]], -1, 0)
    pose = np.ravel_multi_index((tile, heading, table[..., 2], 0), u.shape)
    parts = np.broadcast_arrays(u, v, tile, pose, np.arange(table.shape[1]), table[..., 0])
    return np.stack(parts, axis=-1)


def prove(form: Walk, unit: Periodic, tile: int, heading: int, steps: int) -> Proved | None:
    """What the ant does for ever, if that can be proved within so many steps."""
    acts, slots, tried = _acts(form, unit), _FIRST_STEPS, min(_FIRST_STEPS, steps)
    pose = int(np.ravel_multi_index((tile, heading, 0, 0), acts.shape[:-1]))
    while True:
        heartbeat.beat()
        cells, colours = np.zeros((slots, 5), np.int32), np.zeros(slots, np.uint8)
        deeds, end = np.empty(tried, np.int32), np.zeros(7, np.int64)
        if not _walk(trail := _Trail(deeds, acts.reshape(-1, 6), cells, colours, end), tile, pose):
            slots *= 4
            continue
        onset, period, du, dv = _prove(trail, np.zeros(tried // 2 + 1, np.int32))
        if period or tried == steps:
            return Proved(onset, period, (du, dv)) if period else None
        tried = min(4 * tried, steps)
