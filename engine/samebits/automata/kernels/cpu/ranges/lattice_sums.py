"""Weighted sums over a range, on a periodic tiling.

What is read of the cells lies in a plane of 16-bit numbers with a border. Two lines with the same
taps are added before those are taken, and taps of equal weight before they are weighed.
A window's plane holds running sums, so that it needs taps only at the ends of its lines.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ranges import sums
from samebits.automata.kernels.cpu.ranges.range_runner import Field, RangeRunner, finish
from samebits.automata.kernels.cpu.ranges.sums import read_line
from samebits.automata.kernels.cpu.thread_team import Share, may_begin
from samebits.automata.kernels.halo import border_for
from samebits.automata.kernels.neighbourhoods import lattice_taps
from samebits.automata.kernels.simd.operations import (
    EACH_WORD,
    add_halves,
    add_words,
    first_products,
    last_products,
)
from samebits.automata.kernels.simd.vectors import (
    Vector,
    aligned_zeros,
    constant,
    load,
    repeat,
    store,
)
from samebits.automata.rules.forms import Convolution, Window
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Cells, Halves, Ints, Words32
from samebits.base.jit import inline, kernel

_AT_ONCE = 128
_ADDED_FIRST = 8
"""So many sums of two values of 12 bits fit in 16."""
_Profile = tuple[tuple[int, int], ...]
"""The taps of a line: columns from the first, and weights."""


class _Plane(NamedTuple):
    width: int
    height: int
    tiles: int
    pitch: int
    border: int
    """The columns on either side."""
    reach: int
    """The rows above and below."""
    outside: int
    """What is read in the border, or -1 to wrap."""
    running: bool
    starts: Ints
    """Where each row's first cell is, from `reach` rows above the first."""


class _Taps(NamedTuple):
    folds: Ints
    """Rows of the offsets of two lines to add, and 0 if the second is to be left out, or -1."""
    room: int
    """The length of a folded line."""
    offsets: Ints
    """Into the folded lines."""
    groups: Ints
    """Rows of the first offset, the one after the last, and their weight."""
    firsts: Ints
    """Each tile's first fold and first group, and the ends of the last."""


@inline
def _lay_line(rule: Any, shape: _Plane, cells: Cells, plane: Halves, y: int, tile: int) -> None:
    border, width = shape.border, shape.width
    first = y - (y + shape.reach) // shape.height * shape.height if shape.outside < 0 else y
    last = shape.height + shape.reach if shape.outside < 0 else y + 1
    for row in range(first, last, shape.height):
        at = shape.starts[row + shape.reach] + tile * shape.pitch
        line = plane[at - border : at + width + border]
        read_line(rule, cells, line[border:])
        for i in range(border):
            left, right = border - 1 - i, border + width + i
            line[left] = line[left + width] if shape.outside < 0 else shape.outside
            line[right] = line[right - width] if shape.outside < 0 else shape.outside
        total = np.uint16(0)
        for x in range(line.size if shape.running else 0):
            total = line[x] = np.uint16(total + line[x])


@kernel
def _lay(rule: Any, shape: _Plane, cells: Cells, plane: Halves) -> None:
    for line in range(shape.height * shape.tiles):
        own = cells[line * shape.width : (line + 1) * shape.width]
        _lay_line(rule, shape, own, plane, line // shape.tiles, line % shape.tiles)


@inline
def _fold(taps: _Taps, tile: int, plane: Halves, at: int, folded: Halves) -> None:
    for i in range(taps.firsts[tile + 1, 0] - taps.firsts[tile, 0]):
        first, second, keep = taps.folds[taps.firsts[tile, 0] + i]
        for x in range(0, taps.room, 32):
            other = load(plane, at + second + x) & repeat(keep)
            store(folded, i * taps.room + x, add_halves(load(plane, at + first + x), other))


@inline
def _weighed(total: tuple[Vector, Vector], halves: Vector, by: Vector) -> tuple[Vector, Vector]:
    first, last = first_products(halves, by), last_products(halves, by)
    return add_words(total[0], first), add_words(total[1], last)


@inline
def _sum(taps: _Taps, tile: int, plane: Halves, out: Words32, mask: Vector) -> None:
    """128 sums, which is as many as stay in registers."""
    none = repeat(0), repeat(0)
    totals = none, none, none, none
    for group in range(taps.firsts[tile, 1], taps.firsts[tile + 1, 1]):
        a = b = c = d = repeat(0)
        for k in range(constant(taps.groups, 3 * group), constant(taps.groups, 3 * group + 1)):
            tap = constant(taps.offsets, k)
            a, b = add_halves(a, load(plane, tap)), add_halves(b, load(plane, tap + 32))
            c, d = add_halves(c, load(plane, tap + 64)), add_halves(d, load(plane, tap + 96))
        by = repeat(constant(taps.groups, 3 * group + 2) * EACH_WORD)
        totals = (
            _weighed(totals[0], a, by),
            _weighed(totals[1], b, by),
            _weighed(totals[2], c, by),
            _weighed(totals[3], d, by),
        )
    for i in range(4):
        store(out, 32 * i, totals[i][0] & mask)
        store(out, 32 * i + 16, totals[i][1] & mask)


@kernel
def _step(
    rule: Any,
    geometry: tuple[_Plane, _Taps],
    field: Field,
    scratch: tuple[Halves, Halves, Words32],
    share: Share,
) -> int:
    (shape, taps), (planes, folded, totals) = geometry, scratch
    mask = repeat(0xFFFF * EACH_WORD if shape.running else -1)  # running sums wrap round
    for turn in range(share.turn, share.turns):
        if not may_begin(share, turn):
            return turn
        for line in range(share.first * shape.tiles, share.last * shape.tiles):
            (y, tile), first = divmod(line, shape.tiles), line * shape.width
            at = shape.starts[y + shape.reach] + tile * shape.pitch
            for x in range(0, shape.width, _AT_ONCE):
                _fold(taps, tile, planes[turn & 1], at + x, folded)
                _sum(taps, tile, folded, totals[x:], mask)
            finish(rule, field, turn, totals, first, first + shape.width)
            new = field.cells[~turn & 1][first : first + shape.width]
            _lay_line(rule, shape, new, planes[~turn & 1], y, tile)
    return share.turns


def _plane(grid: Grid, taps: list[Ints], outside: int, running: bool) -> _Plane:
    columns, rows, pitch, starts = border_for(grid, taps, grid.width)
    sizes = grid.width, grid.height, grid.shape[1], pitch, columns, rows
    return _Plane(*sizes, -1 if grid.wraps else outside, running, starts)


def _alike(rows: Ints, tile: int, shape: _Plane) -> dict[_Profile, list[int]]:
    """The offsets of the first taps of lines, by the taps that follow."""
    lines, alike = defaultdict(list), defaultdict(list)
    for other, u, v, weight in sorted(rows.tolist()):
        lines[v * shape.tiles + other - tile].append((u, weight))
    for line, taps in lines.items():
        alike[tuple((u - taps[0][0], w) for u, w in taps)].append(line * shape.pitch + taps[0][0])
    return alike


def _grouped(taps: list[Ints], shape: _Plane) -> _Taps:
    tiles = [_alike(rows, tile, shape) for tile, rows in enumerate(taps)]
    room = _AT_ONCE + (max((own[-1][0] for alike in tiles for own in alike), default=0) + 31 & -32)
    folds, offsets, groups, firsts = (
        list[tuple[int, int, int]](),
        list[int](),
        list[int](),
        [(0, 0)],
    )
    for alike in tiles:
        weighed = defaultdict(list)
        for profile, lines in alike.items():
            for pair in (lines[i : i + 2] for i in range(0, len(lines), 2)):
                for u, weight in profile:
                    weighed[weight % (1 << 32)].append((len(folds) - firsts[-1][0]) * room + u)
                folds.append((pair[0], pair[-1], 1 - len(pair)))
        for weight, places in weighed.items():
            most = len(places) if shape.running else _ADDED_FIRST
            for some in (places[i : i + most] for i in range(0, len(places), most)):
                groups += len(offsets), len(offsets) + len(some), weight
                offsets += some
        firsts.append((len(folds), len(groups) // 3))
    pairs = np.array(folds, np.int64).reshape(-1, 3)
    return _Taps(
        pairs, room, np.array(offsets, np.int64), np.array(groups, np.int64), np.array(firsts)
    )


class TapsRunner(RangeRunner):
    def __init__(self, form: Window | Convolution, grid: Grid, kind: Neighbourhood) -> None:
        taps, outside = lattice_taps(form, grid, kind), sums.outside_of(form, grid.boundary)
        self._rule = sums.prepare(form)
        shape = _plane(grid, taps, outside, running=not form.is_continuous)
        self._geometry = shape, _grouped(taps, shape)
        size = int(shape.starts[-1]) + shape.tiles * shape.pitch + 2 * self._geometry[1].room
        self._planes = np.full((2, size), outside, np.uint16)
        if shape.running:
            np.cumsum(self._planes, axis=1, out=self._planes)
        vectors = grid.height * -(-grid.width // _AT_ONCE)
        self.cost, self.parts = vectors * sum(map(len, taps)) + grid.count, grid.height

    def begin(self, cells: Cells, threads: int) -> None:
        self._totals = np.empty((threads, self._geometry[0].width + _AT_ONCE), np.uint32)
        taps = self._geometry[1]
        size = 2 * taps.room * int(np.diff(taps.firsts[:, 0]).max())
        self._folded = aligned_zeros(threads, size).view(np.uint16)
        _lay(self._rule, self._geometry[0], cells, self._planes[0])

    def steps(self, field: Field, share: Share) -> int:
        scratch = self._planes, self._folded[share.thread], self._totals[share.thread]
        return _step(self._rule, self._geometry, field, scratch, share)
