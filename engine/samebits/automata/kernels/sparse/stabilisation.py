"""Running a pattern in an arena until it is proved to have settled.

A steady population only proposes that. Then the cells that are ever alive in some generations are
cut into clusters that no cell reads two of. Each cluster must recur within those generations when
it is run alone, and no two that move differently may ever come near. Of a pattern that is given
up, only the ships are kept that are leaving all the rest behind.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from samebits.automata.kernels.simd.vectors import count_bits
from samebits.automata.kernels.sparse import arena as blocks
from samebits.automata.kernels.sparse.arena import AGE, FULL, USED, Arena
from samebits.automata.kernels.sparse.block_codegen import ACROSS, DOWN
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

SETTLED, UNSETTLED, OVERGROWN, NO_ROOM, _CHANGING, _CLOSE = range(6)
OPENING = 48
"""The generations before the first look."""
_EVER, _THEN = 2, 3
_STRIDE, _LAGS = 12, 16
_LAST_WINDOW = 60
_ONE, _YES, _NO = cast(tuple[int, bool, bool], (np.int64(1), np.True_, np.False_))
"""numba would compile a kernel again for a literal argument."""
_START, _PERIOD, _DU, _DV, _LOW, _HIGH, _KEPT = 0, 1, 2, 3, 4, 6, 8
COLUMNS = 9


class Bench(NamedTuple):
    main: Arena
    alone: Arena
    near: Ints32
    """Shape (tiles, most, 3): u, v and tile of the cells that share a reader, filled up with -1."""
    gap: tuple[int, int]
    """The largest u and v among those."""
    generations: int
    heaviest: int
    longest: int
    cells: Ints32
    """The result: the cells of each cluster in turn."""
    clusters: Ints32
    """The result: each one's first row there, period, displacement, box, and whether it counts."""
    spare: Ints32
    weights: Ints
    """The latest, and for each lag how many in a row have equalled the one so long before."""


@inline
def _claim(arena: Arena, block: int, u: int, v: int, tile: int) -> bool:
    """Take a cell out of those that were ever alive."""
    row = arena.rows[block, _EVER, tile * arena.bits, v % DOWN]
    arena.rows[block, _EVER, tile * arena.bits, v % DOWN] = row & ~(1 << u % ACROSS)
    return bool(row >> u % ACROSS & 1)


@inline
def _flood(bench: Bench, block: int, u: int, v: int, tile: int, count: int) -> int:
    """Add the cluster about a cell to the result. Gives the new count of cells, or -1."""
    arena, stack, depth = bench.main, bench.spare, 1
    _claim(arena, block, u, v, tile)
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = u, v, tile, block
    while depth:
        depth -= 1
        u, v, tile, block = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        near, state = bench.near[tile], blocks.state_in(arena, block, _THEN, u, v, tile)
        if count == len(bench.cells) or depth + len(near) > len(stack):
            return -1
        cell = bench.cells[count]
        cell[0], cell[1], cell[2], cell[3] = u, v, tile, state
        count += state > 0
        for k in range(len(near)):
            x, y, other = u + near[k, 0], v + near[k, 1], near[k, 2]
            link = 4 + x // ACROSS - u // ACROSS + 3 * (y // DOWN - v // DOWN)
            if other >= 0 and _claim(arena, arena.links[block, link], x, y, other):
                top, depth = stack[depth], depth + 1
                top[0], top[1], top[2], top[3] = x, y, other, arena.links[block, link]
    return count


@inline
def _widen(box: Ints32, cells: Ints32) -> tuple[int, int]:
    """Make a cluster's box hold some cells, and give their least u and v."""
    u = v = 1 << 30
    for i in range(len(cells)):
        u, v = min(u, cells[i, 0]), min(v, cells[i, 1])
        box[_HIGH], box[_HIGH + 1] = max(box[_HIGH], cells[i, 0]), max(box[_HIGH + 1], cells[i, 1])
    box[_LOW], box[_LOW + 1] = min(box[_LOW], u), min(box[_LOW + 1], v)
    return u, v


@kernel
def recurs(bench: Bench, cells: Ints32, within: int, cluster: Ints32) -> bool:
    """Whether the cells come back, perhaps moved. If so `cluster` says how, and they are moved to
    have a least u and v of 0."""
    arena, spare = bench.alone, bench.spare[: bench.heaviest]
    for axis in range(2):
        cluster[_LOW + axis] = cluster[_HIGH + axis] = cells[0, axis]
    left, top = _widen(cluster, cells)
    cluster[_PERIOD], cluster[_DU], cluster[_DV] = 1, 0, 0
    blocks.load(arena, cells)
    for period in range(1, within + 1):
        blocks.advance(arena, _ONE)
        count = blocks.listed(arena, spare)
        if count <= 0:
            arena.counts[FULL] |= count < 0 and len(spare) < bench.heaviest
            return False
        (u, v), same = _widen(cluster, spare[:count]), count == len(cells)
        for i in range(count * same):
            x, y = cells[i, 0] + u - left, cells[i, 1] + v - top
            block = blocks.block_of(arena, x, y)
            same &= blocks.state_in(arena, block, period & 1, x, y, cells[i, 2]) == cells[i, 3]
        if same:
            cluster[_PERIOD], cluster[_DU], cluster[_DV] = period, u - left, v - top
            for i in range(count):
                cells[i, 0], cells[i, 1] = cells[i, 0] - left, cells[i, 1] - top
            return True
    return False


@inline
def _never_meet(a: Ints32, b: Ints32, gap: tuple[int, int], window: int) -> bool:
    alike = True
    for axis in range(2):
        ours, theirs = a[_DU + axis], b[_DU + axis]
        gain, room = theirs * a[_PERIOD] - ours * b[_PERIOD], gap[axis] + abs(ours) + abs(theirs)
        if gain >= 0 and b[_LOW + axis] - a[_HIGH + axis] > room:
            return True
        if gain <= 0 and a[_LOW + axis] - b[_HIGH + axis] > room:
            return True
        alike &= gain == 0
    return bool(alike and a[_PERIOD] * b[_PERIOD] <= window * math.gcd(a[_PERIOD], b[_PERIOD]))


@inline
def _watch(bench: Bench, window: int, heaviest: int) -> bool:
    """Keep the present cells, and mark all that are alive in so many generations from now."""
    arena, size = bench.main, bench.main.words.shape[2]
    for block in range(1, arena.counts[USED]):
        words = arena.words[block]
        for i in range(size):
            words[_EVER, i], words[_THEN, i] = 0, words[arena.counts[AGE] & 1, i]
    for done in range(window + 1):
        for block in range(1, arena.counts[USED]):
            now, ever = arena.words[block, arena.counts[AGE] & 1], arena.words[block, _EVER]
            for first in range(0, size, arena.bits * DOWN // 2):
                for i in range(arena.bits * DOWN // 2):
                    ever[first + i % (DOWN // 2)] |= now[first + i]
        if done < window:
            blocks.advance(arena, _ONE)
        if done % _STRIDE == _STRIDE - 1 and blocks.weight(arena) > heaviest:
            return False
    return True


@kernel
def _look(bench: Bench, window: int, given_up: bool) -> tuple[int, int]:
    """What it shows, and the count of clusters."""
    arena, clusters, count = bench.main, bench.clusters, 0
    if not _watch(bench, window, 1 << 62 if given_up else bench.heaviest):
        return OVERGROWN, 0
    clusters[0, _START] = 0
    for block in range(1, arena.counts[USED]):
        if blocks.is_empty(arena, block, _THEN):
            continue
        left, top = blocks.corner(arena, block)
        for line in range(len(bench.near) * DOWN):
            tile, row = line // DOWN, line % DOWN
            while True:
                bits = blocks.occupied(arena, block, _THEN, tile, row)
                bits &= arena.rows[block, _EVER, tile * arena.bits, row]
                if not bits:
                    break
                u, start = left + count_bits(~bits & bits - 1), np.int64(clusters[count, _START])
                stop = _flood(bench, block, u, top + row, tile, int(start))
                if stop < 0:
                    return NO_ROOM, 0
                if not (
                    recurs(bench, bench.cells[start:stop], window, clusters[count]) or given_up
                ):
                    return _CHANGING, 0
                count += 1
                clusters[count, _START] = stop
    for i in range(count):
        is_clear = moves = clusters[i, _DU] != 0 or clusters[i, _DV] != 0
        for j in range(count * moves):
            is_clear &= i == j or _never_meet(clusters[i], clusters[j], bench.gap, window)
        if moves and not (is_clear or given_up):
            return _CLOSE, 0
        clusters[i, _KEPT] = is_clear or not given_up
    return SETTLED, count


@inline
def _steady_lag(weights: Ints, weight: int) -> int:
    found = 0
    for lag in range(_LAGS, 0, -1):
        weights[1, lag] = (weights[1, lag] + 1) * (weights[0, lag - 1] == weight)
        weights[0, lag] = weights[0, lag - 1]
        found = lag if weights[1, lag] > lag + 1 else found
    weights[0, 0] = weight
    return found


@inline
def _settle(bench: Bench, cells: Ints32, generation: int) -> tuple[int, int, int]:
    """From cells at a generation: their fate, the count of clusters, and when it was decided."""
    arena, weights, patience, tidy = bench.main, bench.weights, 1, 0
    blocks.load(arena, cells)
    stride, lag = max(OPENING - generation, 0), -1
    while True:
        if lag:
            for i in range(_LAGS + 1):
                weights[0, i], weights[1, i] = -1, 0
        blocks.advance(arena, stride)
        generation, stride, weight = generation + stride, _STRIDE, blocks.weight(arena)
        lag, is_last = _steady_lag(weights, weight), generation >= bench.generations
        fate, count, window = OVERGROWN if weight > bench.heaviest else _CLOSE, 0, 0
        if fate != OVERGROWN and (lag or is_last):
            window = bench.longest if is_last else min(_STRIDE * lag * patience, bench.longest)
            fate, count = _look(bench, window, _NO)
            patience = min(patience * (1 + (fate == _CHANGING)), bench.longest)
        if fate == OVERGROWN or (is_last and fate > NO_ROOM):
            found, count = _look(bench, min(_LAST_WINDOW, bench.longest), _YES)
            fate = NO_ROOM if found == NO_ROOM else OVERGROWN if fate == OVERGROWN else UNSETTLED
        if arena.counts[FULL] or bench.alone.counts[FULL]:
            fate = NO_ROOM
        if fate <= NO_ROOM:
            return fate, count, generation
        generation += window
        if arena.counts[USED] > 2 * tidy + 256:  # ships leave empty blocks behind them
            count = blocks.listed(arena, bench.spare)
            if count < 0:
                return NO_ROOM, 0, generation
            blocks.load(arena, bench.spare[:count])
            tidy = arena.counts[USED]


@kernel
def settle_each(
    bench: Bench, cells: Ints32, starts: Ints, generation: int, ends: Ints32
) -> tuple[int, bool]:
    """Settle patterns, whose cells begin at `starts`. Gives the rows written, and if all had room.

    In `ends` a pattern has a row of its count of clusters, a generation and its fate. Each cluster
    then has a row of its size, period and displacement, and then its cells.
    """
    used = 0
    for i in range(len(starts) - 1):
        fate, count, when = _settle(bench, cells[starts[i] : starts[i + 1]], generation)
        if fate == NO_ROOM or used + 1 + count + bench.clusters[count, _START] > len(ends):
            return used, fate != NO_ROOM and used > 0
        head, used = ends[used], used + 1
        head[0], head[1], head[2] = 0, when, fate
        for k in range(count):
            first, last = bench.clusters[k, _START], bench.clusters[k + 1, _START]
            if bench.clusters[k, _KEPT]:
                for column in range(4):
                    ends[used, column] = bench.clusters[k, column] if column else last - first
                    for row in range(last - first):
                        ends[used + 1 + row, column] = bench.cells[first + row, column]
                head[0], used = head[0] + 1, used + 1 + last - first
    return used, True
