"""Weighted sums over a range on a periodic tiling, by direct convolution.

The values to sum lie in a plane of 16-bit numbers with a halo. Its lines are staggered as the
lattice leans, so that a tap has the same offset in every row:

    | halo |  row y, tile 0  | halo |      `pitch` values from one line to the next
    | halo |  row y, tile 1  | halo |
      | halo |  row y + 1, tile 0  | halo |

Two lines that have the same taps are folded, which means added, before the taps are taken. Taps of
equal weight are added before they are multiplied. For a `Window` the plane holds prefix sums along
each line, so that taps are needed only at the two ends of a run.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.ranges import sums
from samebits.automata.kernels.cpu.ranges.range_runner import RangeRunner, RunArrays, apply_sums
from samebits.automata.kernels.cpu.ranges.sums import read_line
from samebits.automata.kernels.cpu.thread_team import Share, wait_at_barrier
from samebits.automata.kernels.halo import halo_for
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
    broadcast_word,
    load,
    load_invariant,
    store,
)
from samebits.automata.rules.forms import Convolution, Window
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Cells, Ints, UInts16, UInts32
from samebits.base.jit import inline, kernel

_BLOCK, _LANES = 128, 32
"""The sums that stay in registers at once, and the 16-bit values in a vector."""
_MOST_PER_GROUP = 8
"""So many sums of two 12-bit values fit in 16 bits."""
_Profile = tuple[tuple[int, int], ...]
"""The taps of a line: columns from the first, and weights."""


class _Plane(NamedTuple):
    width: int
    height: int
    tiles: int
    pitch: int
    border: int
    """The halo's columns on either side."""
    reach: int
    """The halo's rows above and below."""
    outside: int
    """The value in the halo, or -1 to wrap."""
    prefix_sums: bool
    starts: Ints
    """Where each row's first cell is, from `reach` rows above the first."""


class _Taps(NamedTuple):
    folds: Ints
    """Rows of the offsets of two lines to add, and a mask for the second: -1, or 0 to omit it."""
    room: int
    """The length of a folded line."""
    offsets: Ints
    """The taps, as offsets into the folded lines."""
    groups: Ints
    """Flat triples: a start and a stop in `offsets`, and the weight of those taps."""
    firsts: Ints
    """Each tile's first fold and first group, and the ends of the last."""


@inline
def _load_line(rule: Any, shape: _Plane, cells: Cells, plane: UInts16, y: int, tile: int) -> None:
    """Write a line of cells to the plane with its halo, and to its copies above and below."""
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
        for x in range(line.size if shape.prefix_sums else 0):
            total = line[x] = np.uint16(total + line[x])


@kernel
def _load_plane(rule: Any, shape: _Plane, cells: Cells, plane: UInts16) -> None:
    for line in range(shape.height * shape.tiles):
        values = cells[line * shape.width : (line + 1) * shape.width]
        _load_line(rule, shape, values, plane, line // shape.tiles, line % shape.tiles)


@inline
def _fold(taps: _Taps, tile: int, plane: UInts16, at: int, folded: UInts16) -> None:
    """Add up the pairs of lines for one block of cells, which starts at `at` in the plane."""
    for i in range(taps.firsts[tile + 1, 0] - taps.firsts[tile, 0]):
        first, second, keep = taps.folds[taps.firsts[tile, 0] + i]
        for x in range(0, taps.room, _LANES):
            other = load(plane, at + second + x) & broadcast_word(keep)
            store(folded, i * taps.room + x, add_halves(load(plane, at + first + x), other))


@inline
def _add_products(
    total: tuple[Vector, Vector], halves: Vector, by: Vector
) -> tuple[Vector, Vector]:
    """Multiply 16-bit values by a weight, and add the products to two vectors of 32-bit sums."""
    first, last = first_products(halves, by), last_products(halves, by)
    return add_words(total[0], first), add_words(total[1], last)


@inline
def _sum(taps: _Taps, tile: int, plane: UInts16, out: UInts32, mask: Vector) -> None:
    """Write one block of sums to `out`, from the folded lines."""
    none = broadcast_word(0), broadcast_word(0)
    totals = none, none, none, none
    for group in range(taps.firsts[tile, 1], taps.firsts[tile + 1, 1]):
        a = b = c = d = broadcast_word(0)
        for k in range(
            load_invariant(taps.groups, 3 * group), load_invariant(taps.groups, 3 * group + 1)
        ):
            tap = load_invariant(taps.offsets, k)
            a, b = add_halves(a, load(plane, tap)), add_halves(b, load(plane, tap + _LANES))
            c = add_halves(c, load(plane, tap + 2 * _LANES))
            d = add_halves(d, load(plane, tap + 3 * _LANES))
        by = broadcast_word(load_invariant(taps.groups, 3 * group + 2) * EACH_WORD)
        totals = (
            _add_products(totals[0], a, by),
            _add_products(totals[1], b, by),
            _add_products(totals[2], c, by),
            _add_products(totals[3], d, by),
        )
    for i in range(4):
        store(out, _LANES * i, totals[i][0] & mask)
        store(out, _LANES * i + _LANES // 2, totals[i][1] & mask)


@kernel
def _step(
    rule: Any,
    geometry: tuple[_Plane, _Taps],
    field: RunArrays,
    scratch: tuple[UInts16, UInts16, UInts32],
    share: Share,
) -> int:
    """Take one thread's share of the steps. Gives the step at which it stopped."""
    (shape, taps), (planes, folded, totals) = geometry, scratch
    mask = broadcast_word(0xFFFF * EACH_WORD if shape.prefix_sums else -1)  # prefix sums wrap round
    for turn in range(share.turn, share.turns):
        if not wait_at_barrier(share, turn):
            return turn
        for line in range(share.first * shape.tiles, share.last * shape.tiles):
            (y, tile), first = divmod(line, shape.tiles), line * shape.width
            at = shape.starts[y + shape.reach] + tile * shape.pitch
            for x in range(0, shape.width, _BLOCK):
                _fold(taps, tile, planes[turn & 1], at + x, folded)
                _sum(taps, tile, folded, totals[x:], mask)
            apply_sums(rule, field, turn, totals, first, first + shape.width)
            new = field.cells[~turn & 1][first : first + shape.width]
            _load_line(rule, shape, new, planes[~turn & 1], y, tile)
    return share.turns


def _plane_for(grid: Grid, taps: list[Ints], outside: int, prefix_sums: bool) -> _Plane:
    columns, rows, pitch, starts = halo_for(grid, taps, grid.width)
    sizes = grid.width, grid.height, grid.shape[1], pitch, columns, rows
    return _Plane(*sizes, -1 if grid.wraps else outside, prefix_sums, starts)


def _lines_by_profile(rows: Ints, tile: int, shape: _Plane) -> dict[_Profile, list[int]]:
    """Group the lines that one tile reads by their taps. Each is the offset of its first tap."""
    lines, alike = defaultdict(list), defaultdict(list)
    for other, u, v, weight in sorted(rows.tolist()):
        lines[v * shape.tiles + other - tile].append((u, weight))
    for line, taps in lines.items():
        alike[tuple((u - taps[0][0], w) for u, w in taps)].append(line * shape.pitch + taps[0][0])
    return alike


def _group_taps(taps: list[Ints], shape: _Plane) -> _Taps:
    """Pair the lines that have the same taps, and group the taps by weight."""
    tiles = [_lines_by_profile(rows, tile, shape) for tile, rows in enumerate(taps)]
    widest = max((profile[-1][0] for alike in tiles for profile in alike), default=0)
    room = _BLOCK + -(-widest // _LANES) * _LANES
    folds, firsts = list[tuple[int, int, int]](), [(0, 0)]
    offsets, groups = list[int](), list[int]()
    for alike in tiles:
        by_weight = defaultdict(list)
        for profile, lines in alike.items():
            for pair in (lines[i : i + 2] for i in range(0, len(lines), 2)):
                for u, weight in profile:
                    by_weight[weight % (1 << 32)].append((len(folds) - firsts[-1][0]) * room + u)
                folds.append((pair[0], pair[-1], 1 - len(pair)))
        for weight, places in by_weight.items():
            most = len(places) if shape.prefix_sums else _MOST_PER_GROUP
            for some in (places[i : i + most] for i in range(0, len(places), most)):
                groups += len(offsets), len(offsets) + len(some), weight
                offsets += some
        firsts.append((len(folds), len(groups) // 3))
    pairs = np.array(folds, np.int64).reshape(-1, 3)
    return _Taps(
        pairs, room, np.array(offsets, np.int64), np.array(groups, np.int64), np.array(firsts)
    )


class TapsRunner(RangeRunner):
    """Steps a `Window` or a `Convolution` on a periodic tiling."""

    def __init__(self, form: Window | Convolution, grid: Grid, kind: Neighbourhood) -> None:
        taps, outside = lattice_taps(form, grid, kind), sums.outside_of(form, grid.boundary)
        self._rule = sums.prepare(form)
        shape = _plane_for(grid, taps, outside, prefix_sums=not form.is_continuous)
        self._geometry = shape, _group_taps(taps, shape)
        size = int(shape.starts[-1]) + shape.tiles * shape.pitch + 2 * self._geometry[1].room
        self._planes = np.full((2, size), outside, np.uint16)
        if shape.prefix_sums:
            np.cumsum(self._planes, axis=1, out=self._planes)
        vectors = grid.height * -(-grid.width // _BLOCK)
        self.cost, self.parts = vectors * sum(map(len, taps)) + grid.count, grid.height

    def prepare_buffers(self, cells: Cells, threads: int) -> None:
        """Make each thread's scratch space, and load the cells into the first plane."""
        self._totals = np.empty((threads, self._geometry[0].width + _BLOCK), np.uint32)
        taps = self._geometry[1]
        size = 2 * taps.room * int(np.diff(taps.firsts[:, 0]).max())
        self._folded = aligned_zeros(threads, size).view(np.uint16)
        _load_plane(self._rule, self._geometry[0], cells, self._planes[0])

    def take_steps(self, field: RunArrays, share: Share) -> int:
        """Step one thread's rows. Gives the step at which it stopped."""
        scratch = self._planes, self._folded[share.thread], self._totals[share.thread]
        return _step(self._rule, self._geometry, field, scratch, share)
