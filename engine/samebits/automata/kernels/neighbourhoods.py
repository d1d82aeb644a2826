"""Which cells lie within a rule's range of each cell, and with what weights.

They are those of the endless tiling, whatever the boundary.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.lenia_tables import FINE, weights_of
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import Convolution, Window
from samebits.automata.tilings.domain import centroids, tile_length
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, Shifted
from samebits.base import heartbeat
from samebits.base.arrays import Floats, Ints, Ints32, Words32
from samebits.base.errors import InputError
from samebits.base.jit import kernel

MAX_WINDOW = (1 << 16) - 1
MAX_PAIRS = 1 << 27
_AT_ONCE = 256
_INDEX_BITS = 24


class Reach(NamedTuple):
    """For each cell of a patch, a row of others and one of their weights, filled up with 0.

    The number after the last cell's stands for all those past the rim.
    """

    cells: Words32
    weights: Words32


class Spans(NamedTuple):
    states: int
    spans: Words32
    """Rows of an interval of birth and one of survival, each its first count and its length."""


def spans_of(form: Window) -> Spans:
    spans = np.zeros((max(len(form.born), len(form.stay), 1), 2, 2), np.uint32)
    for half, own in enumerate((form.born, form.stay)):
        for row, (low, high) in enumerate(own):
            spans[row, half] = low, high + 1 - low
    return Spans(form.states, spans.reshape(-1, 4))


def _ball(form: Window, grid: Grid, kind: Neighbourhood, tile: int) -> set[Shifted]:
    r, stencil = form.radius, grid.stencil(kind)
    ball = ring = {Shifted(tile, 0, 0)}
    for _ in range(r):
        ring = {other.moved(u, v) for item, u, v in ring for other in stencil[item]} - ball
        if form.circular:
            ring = {at for at in ring if at.u * at.u + at.v * at.v <= r * (r + 1)}
        ball |= ring
        if len(ball) > MAX_WINDOW:
            raise InputError(f"a range of {r} holds more than {MAX_WINDOW:,} cells here")
    return ball


def _box(radius: int) -> Ints:
    ends = (radius, 1), (-radius - 1, -1)
    return np.array([(0, u, v, sign) for v in range(-radius, radius + 1) for u, sign in ends])


def is_box(form: Window, grid: Grid, kind: Neighbourhood) -> bool:
    return not form.circular and (grid.family, kind) == ("square", "touch")


def _edges(ball: set[Shifted]) -> Ints:
    """The ball's sum, from running sums along the lines."""
    ends = [(*at, 1) for at in ball if at.moved(1, 0) not in ball]
    starts = [(*at.moved(-1, 0), -1) for at in ball if at.moved(-1, 0) not in ball]
    return np.array(sorted(ends + starts))


def _squares(offsets: Floats, length: float) -> Ints:
    x, y = offsets[..., 0] / length, offsets[..., 1] / length
    return np.asarray(np.floor((x * x + y * y) * FINE + 0.5).astype(np.int64))


def _disc(form: Convolution, grid: Grid, tile: int) -> Ints:
    unit, length, middles = grid.unit, tile_length(grid), centroids(grid.unit)
    far = form.radius * length + np.ptp(middles, axis=0)
    rows, columns = math.ceil(far[1] / unit.height), math.ceil(far[0] / unit.width) + 1
    other, u, v = np.mgrid[: len(middles), -columns : columns + 1, -rows : rows + 1].reshape(3, -1)
    u = u - v * unit.shear.numerator // unit.shear.denominator
    steps = np.stack([u * unit.width + v * unit.lean, v * unit.height], axis=1)
    squares = _squares(middles[other] - middles[tile] + steps, length)
    order = np.argsort(squares, kind="stable")
    taps = np.stack(
        [other[order], u[order], v[order], weights_of(form, squares[None, order])[0]], 1
    )
    return np.asarray(taps[taps[:, 3] > 0])


@lru_cache(maxsize=8)
def lattice_taps(form: Window | Convolution, grid: Grid, kind: Neighbourhood) -> list[Ints]:
    """For each tile of the unit cell, rows of (tile, u, v, weight)."""
    taps = []
    for tile in range(grid.shape[1]):
        heartbeat.beat()
        if isinstance(form, Convolution):
            taps.append(_disc(form, grid, tile))
        elif is_box(form, grid, kind):
            taps.append(_box(form.radius))
        else:
            taps.append(_edges(_ball(form, grid, kind, tile)))
    return taps


@kernel
def _search(table: Ints32, radius: int, first: int, seen: Ints32, found: Words32) -> int:
    """Fill a row of `found` for each cell from `first` on. Gives the most that one needs."""
    most = 0
    for i in range(len(found)):
        row, start, count = found[i], 0, 1
        row[0] = seen[first + i] = first + i
        for _ in range(radius):
            start, ring = count, row[start:count]
            for cell in ring:
                for other in table[cell]:
                    if other >= 0 and seen[other] != first + i:
                        row[count], seen[other], count = other, first + i, count + 1
        most = max(most, count)
    return most


def _patch_balls(form: Window, patch: Patch, kind: Neighbourhood) -> Iterator[Reach]:
    table = patch.surroundings(steps=form.radius).contacts[kind].table
    seen, room = np.full(len(table), -1, np.int32), min(len(table), 40 * (form.radius + 1) ** 2)
    for first in range(0, patch.count, _AT_ONCE):
        found = np.full((min(_AT_ONCE, patch.count - first), room), len(table), np.uint32)
        found = found[:, : _search(table, form.radius, first, seen, found)]
        yield Reach(found, (found < len(table)).astype(np.uint32))


def _patch_discs(form: Convolution, patch: Patch) -> Iterator[Reach]:
    length = tile_length(patch)
    far = form.radius * length
    middles = centroids(patch.surroundings(distance=far))
    by_height = np.argsort(middles[:, 1])
    heights = middles[by_height, 1]
    for first in range(0, patch.count, _AT_ONCE):
        own = middles[first : min(first + _AT_ONCE, patch.count)]
        (left, top), (right, bottom) = own.min(axis=0) - far, own.max(axis=0) + far
        near = by_height[np.searchsorted(heights, top) : np.searchsorted(heights, bottom)]
        near = near[(middles[near, 0] >= left) & (middles[near, 0] <= right)]
        squares = np.minimum(_squares(middles[near] - own[:, None], length), 1 << 36)
        keys = np.sort(squares << _INDEX_BITS | near, axis=1)
        keys = keys[:, : (squares < form.radius * form.radius * FINE).sum(axis=1).max()]
        cells = (keys & (1 << _INDEX_BITS) - 1).astype(np.uint32)
        yield Reach(cells, weights_of(form, keys >> _INDEX_BITS))


@lru_cache(maxsize=1)
def patch_reach(form: Window | Convolution, patch: Patch, kind: Neighbourhood) -> Reach:
    def check(each: float) -> None:
        if patch.count * each > MAX_PAIRS:
            raise InputError(
                f"{patch.count:,} cells that each read {each:,.0f} others or more are past the "
                f"limit of {MAX_PAIRS:,} pairs on an aperiodic patch. Use fewer, or a smaller range"
            )

    check(1.5 * form.radius * form.radius)
    if form.radius > 100:
        raise InputError(f"a range on an aperiodic patch is at most 100, not {form.radius}")
    found = (
        _patch_balls(form, patch, kind) if isinstance(form, Window) else _patch_discs(form, patch)
    )
    parts = []
    for part in found:
        heartbeat.beat()
        check(part.cells.shape[1])
        parts.append(Reach(np.minimum(part.cells, patch.count), part.weights))
    cells, weights = np.zeros((2, patch.count, max(p.cells.shape[1] for p in parts)), np.uint32)
    for first in reversed(range(0, patch.count, _AT_ONCE)):
        part = parts.pop()
        where = slice(first, first + _AT_ONCE), slice(part.cells.shape[1])
        cells[where], weights[where] = part
    return Reach(cells, weights)


def reach_of(form: Form, grid: Grid) -> int:
    """How many unit cells along either direction of the lattice a step can read."""
    if isinstance(form, Convolution):
        return _disc_reach(form, grid)
    near = max(max(abs(at.u), abs(at.v)) for own in grid.stencil("touch") for at in own)
    return near * form.reach


@lru_cache(maxsize=8)
def _disc_reach(form: Convolution, grid: Grid) -> int:
    return max(
        int(np.abs(taps[:, 1:3]).max(initial=1)) for taps in lattice_taps(form, grid, "touch")
    )
