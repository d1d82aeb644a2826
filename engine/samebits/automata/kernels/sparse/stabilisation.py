"""Running a pattern in an arena until it is proved to have stabilised.

A periodic population only prompts an attempt at a proof. The pattern then runs for a *window* of
generations, and its *envelope*, the cells that are ever alive in that time, is cut into clusters
such that no cell has neighbours in two. Each cluster must recur within the window when it runs
alone, and no two that move differently may ever come near. When a pattern is given up, only the
ships that are escaping from all the rest are kept.

The clusters found are described in `Workspace.clusters`, and their cells are in `Workspace.cells`:

    | first row in `cells` | period | du | dv | least u, v | greatest u, v | whether it is kept |
"""

import math
from typing import NamedTuple, cast

import numpy as np

from samebits.automata.kernels.sparse import arena as arenas
from samebits.automata.kernels.sparse.arena import FULL, GENERATION, STATE, TILE, USED, Arena, U, V
from samebits.automata.kernels.sparse.block_codegen import ACROSS, DOWN
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

_SETTLED, _UNSETTLED, _OVERGROWN, _NO_ROOM, _CHANGING, _MAY_MEET = range(6)
"""The first three are fates. After the last two, which are failed proofs, the pattern runs on."""
FIRST_SAMPLE = 48
"""The generation at which the population is first sampled."""
_STRIDE, MAX_LAG = 12, 16
"""The generations between samples of the population, and the longest period sought, in samples."""
_ESCAPE_WINDOW = 60
"""The generations in which to find the ships of a pattern that is given up."""
_ENVELOPE, _SNAPSHOT = 2, 3
"""Layers of the arena. The envelope is in each tile's first plane."""
_START, _PERIOD, _DU, _DV, _LOW, _HIGH, _KEPT, COLUMNS = 0, 1, 2, 3, 4, 6, 8, 9
_SAMPLES, _MATCHES = range(2)
_PLANE_WORDS, _SPARE_BLOCKS = DOWN * ACROSS // 64, 256
_FAR, _NO_LIMIT = 1 << 30, 1 << 62
_ONE, _YES, _NO = cast(tuple[int, bool, bool], (np.int64(1), np.True_, np.False_))
"""Stand-ins for 1, True and False. numba would compile a kernel again for a literal argument."""


class Workspace(NamedTuple):
    """The limits of a search, and all the memory that one thread needs for it."""

    main: Arena
    alone: Arena
    """Where a single cluster runs."""
    near: Ints32
    """Shape (tiles, most, 3): du, dv and tile of the cells within two steps. Tile -1 is padding."""
    gap: tuple[int, int]
    """The largest du and dv in `near`."""
    max_generations: int
    max_population: int
    max_period: int
    cells: Ints32
    clusters: Ints32
    spare: Ints32
    """Scratch rows of cells."""
    history: Ints
    """The latest _SAMPLES of the population, and for each lag its run of _MATCHES so far."""


@inline
def _take(arena: Arena, block: int, u: int, v: int, tile: int) -> bool:
    """Remove a cell from the envelope, and say whether it was there."""
    row = arena.rows[block, _ENVELOPE, tile * arena.bits, v % DOWN]
    arena.rows[block, _ENVELOPE, tile * arena.bits, v % DOWN] = row & ~(1 << u % ACROSS)
    return bool(row >> u % ACROSS & 1)


@inline
def _flood_fill(work: Workspace, block: int, u: int, v: int, tile: int, count: int) -> int:
    """Take one cluster out of the envelope, and append its cells in the snapshot to the `count` in
    `work.cells`. Gives the new count, or -1 if there is no room."""
    arena, stack, depth = work.main, work.spare, 1
    _take(arena, block, u, v, tile)
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = u, v, tile, block
    while depth:
        depth -= 1
        u, v, tile, block = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        near, state = work.near[tile], arenas.state_in(arena, block, _SNAPSHOT, u, v, tile)
        if count == len(work.cells) or depth + len(near) > len(stack):
            return -1
        cell = work.cells[count]
        cell[U], cell[V], cell[TILE], cell[STATE] = u, v, tile, state
        count += state > 0
        for k in range(len(near)):
            x, y, other = u + near[k, U], v + near[k, V], near[k, TILE]
            link = arenas.SELF_LINK + x // ACROSS - u // ACROSS + 3 * (y // DOWN - v // DOWN)
            if other >= 0 and _take(arena, arena.links[block, link], x, y, other):
                top, depth = stack[depth], depth + 1
                top[0], top[1], top[2], top[3] = x, y, other, arena.links[block, link]
    return count


@inline
def _widen(box: Ints32, cells: Ints32) -> tuple[int, int]:
    """Widen the box in a cluster's row to hold `cells`, and give their least u and v."""
    u = v = _FAR
    for i in range(len(cells)):
        u, v = min(u, cells[i, U]), min(v, cells[i, V])
        box[_HIGH], box[_HIGH + V] = max(box[_HIGH], cells[i, U]), max(box[_HIGH + V], cells[i, V])
    box[_LOW], box[_LOW + V] = min(box[_LOW], u), min(box[_LOW + V], v)
    return u, v


@kernel
def recurs(work: Workspace, cells: Ints32, within: int, cluster: Ints32) -> bool:
    """Whether `cells`, run alone, come back in at most `within` generations, perhaps displaced.

    If so, the row `cluster` gets their period, their displacement and the box of all their phases,
    and `cells` are moved to a least u and v of 0.
    """
    arena, spare = work.alone, work.spare[: work.max_population]
    for axis in range(2):
        cluster[_LOW + axis] = cluster[_HIGH + axis] = cells[0, axis]
    left, top = _widen(cluster, cells)
    cluster[_PERIOD], cluster[_DU], cluster[_DV] = 1, 0, 0
    arenas.load(arena, cells)
    for period in range(1, within + 1):
        arenas.advance(arena, _ONE)
        count = arenas.list_cells(arena, spare)
        if count <= 0:
            arena.counts[FULL] |= count < 0 and len(spare) < work.max_population
            return False
        (u, v), same = _widen(cluster, spare[:count]), count == len(cells)
        for i in range(count * same):
            x, y, tile = cells[i, U] + u - left, cells[i, V] + v - top, cells[i, TILE]
            block = arenas.block_of(arena, x, y)
            same &= arenas.state_in(arena, block, period & 1, x, y, tile) == cells[i, STATE]
        if same:
            cluster[_PERIOD], cluster[_DU], cluster[_DV] = period, u - left, v - top
            for i in range(count):
                cells[i, U], cells[i, V] = cells[i, U] - left, cells[i, V] - top
            return True
    return False


@inline
def _never_meet(a: Ints32, b: Ints32, gap: tuple[int, int], window: int) -> bool:
    """Whether two clusters are apart on an axis along which they are not closing, or have one
    velocity and have been seen apart through a whole common period."""
    in_step = True
    for axis in range(2):
        shift_a, shift_b = a[_DU + axis], b[_DU + axis]
        gain = shift_b * a[_PERIOD] - shift_a * b[_PERIOD]
        clearance = gap[axis] + abs(shift_a) + abs(shift_b)
        if gain >= 0 and b[_LOW + axis] - a[_HIGH + axis] > clearance:
            return True
        if gain <= 0 and a[_LOW + axis] - b[_HIGH + axis] > clearance:
            return True
        in_step &= gain == 0
    return bool(in_step and a[_PERIOD] * b[_PERIOD] <= window * math.gcd(a[_PERIOD], b[_PERIOD]))


@inline
def _trace_envelope(arena: Arena, window: int, max_population: int) -> bool:
    """Take a snapshot, then run for `window` generations and record the envelope. Gives False if
    the population passes its limit."""
    size = arena.words.shape[2]
    for block in range(1, arena.counts[USED]):
        words = arena.words[block]
        for i in range(size):
            words[_ENVELOPE, i], words[_SNAPSHOT, i] = 0, words[arena.counts[GENERATION] & 1, i]
    for done in range(window + 1):
        layer = arena.counts[GENERATION] & 1
        for block in range(1, arena.counts[USED]):
            now, envelope = arena.words[block, layer], arena.words[block, _ENVELOPE]
            for first in range(0, size, arena.bits * _PLANE_WORDS):
                for i in range(arena.bits * _PLANE_WORDS):
                    envelope[first + i % _PLANE_WORDS] |= now[first + i]
        if done < window:
            arenas.advance(arena, _ONE)
        if done % _STRIDE == _STRIDE - 1 and arenas.population(arena) > max_population:
            return False
    return True


@kernel
def _try_proof(work: Workspace, window: int, given_up: bool) -> tuple[int, int]:
    """Run for `window` generations, and find the clusters. Gives the outcome and their count."""
    arena, clusters, count = work.main, work.clusters, 0
    if not _trace_envelope(arena, window, _NO_LIMIT if given_up else work.max_population):
        return _OVERGROWN, 0
    clusters[0, _START] = 0
    for block in range(1, arena.counts[USED]):
        if arenas.is_empty(arena, block, _SNAPSHOT):
            continue
        left, top = arenas.corner(arena, block)
        for line in range(len(work.near) * DOWN):
            tile, row = line // DOWN, line % DOWN
            alive = arenas.row_mask(arena, block, _SNAPSHOT, tile, row)
            while True:
                seeds = alive & arena.rows[block, _ENVELOPE, tile * arena.bits, row]
                if not seeds:
                    break
                u, start = left + arenas.lowest_bit(seeds), np.int64(clusters[count, _START])
                stop = _flood_fill(work, block, u, top + row, tile, int(start))
                if stop < 0:
                    return _NO_ROOM, 0
                if not (recurs(work, work.cells[start:stop], window, clusters[count]) or given_up):
                    return _CHANGING, 0
                count += 1
                clusters[count, _START] = stop
    for i in range(count):
        escapes = moves = clusters[i, _DU] != 0 or clusters[i, _DV] != 0
        for j in range(count * moves):
            escapes &= i == j or _never_meet(clusters[i], clusters[j], work.gap, window)
        if moves and not (escapes or given_up):
            return _MAY_MEET, 0
        clusters[i, _KEPT] = escapes or not given_up
    return _SETTLED, count


@inline
def _add_sample(history: Ints, population: int) -> int:
    """Record a population. Gives the least lag at which the samples have been repeating, or 0."""
    found = 0
    for lag in range(MAX_LAG, 0, -1):
        matches = history[_SAMPLES, lag - 1] == population
        history[_MATCHES, lag] = (history[_MATCHES, lag] + 1) * matches
        history[_SAMPLES, lag] = history[_SAMPLES, lag - 1]
        found = lag if history[_MATCHES, lag] > lag + 1 else found
    history[_SAMPLES, 0] = population
    return found


@inline
def _stabilise(work: Workspace, cells: Ints32, generation: int) -> tuple[int, int, int]:
    """Run `cells` on from `generation`. Gives their fate, the count of clusters, and the generation
    of those clusters. The window doubles each time that a cluster fails to recur in it."""
    arena, history, scale, needed_blocks = work.main, work.history, 1, 0
    arenas.load(arena, cells)
    stride, lag = max(FIRST_SAMPLE - generation, 0), -1
    while True:
        if lag:
            for i in range(MAX_LAG + 1):
                history[_SAMPLES, i], history[_MATCHES, i] = -1, 0
        arenas.advance(arena, stride)
        generation, stride, population = generation + stride, _STRIDE, arenas.population(arena)
        lag, is_last = _add_sample(history, population), generation >= work.max_generations
        fate, count, window = _OVERGROWN if population > work.max_population else _MAY_MEET, 0, 0
        if fate != _OVERGROWN and (lag or is_last):
            window = work.max_period if is_last else min(_STRIDE * lag * scale, work.max_period)
            fate, count = _try_proof(work, window, _NO)
            scale = min(scale * (1 + (fate == _CHANGING)), work.max_period)
        if fate == _OVERGROWN or (is_last and fate > _NO_ROOM):
            found, count = _try_proof(work, min(_ESCAPE_WINDOW, work.max_period), _YES)
            fate = found if found == _NO_ROOM else fate if fate == _OVERGROWN else _UNSETTLED
        if arena.counts[FULL] or work.alone.counts[FULL]:
            fate = _NO_ROOM
        if fate <= _NO_ROOM:
            return fate, count, generation
        generation += window
        if arena.counts[USED] > 2 * needed_blocks + _SPARE_BLOCKS:  # ships leave empty ones behind
            count = arenas.list_cells(arena, work.spare)
            if count < 0:
                return _NO_ROOM, 0, generation
            arenas.load(arena, work.spare[:count])
            needed_blocks = arena.counts[USED]


@kernel
def stabilise_each(
    work: Workspace, cells: Ints32, starts: Ints, generation: int, out: Ints32
) -> tuple[int, bool]:
    """Stabilise the patterns `cells[starts[i] : starts[i + 1]]`, for as long as `out` has room.

    Gives the count of rows written, and False if the next pattern needs a larger workspace.

        for each pattern    | clusters | generation | fate | unused |
          for each cluster  | cells    | period     | du   | dv     |
            for each cell   | u        | v          | tile | state  |
    """
    used = 0
    for i in range(len(starts) - 1):
        fate, count, when = _stabilise(work, cells[starts[i] : starts[i + 1]], generation)
        if fate == _NO_ROOM or used + 1 + count + work.clusters[count, _START] > len(out):
            return used, fate != _NO_ROOM and used > 0
        head, used = out[used], used + 1
        head[0], head[1], head[2] = 0, when, fate
        for k in range(count):
            first, stop = work.clusters[k, _START], work.clusters[k + 1, _START]
            if work.clusters[k, _KEPT]:
                for column in range(4):
                    out[used, column] = work.clusters[k, column] if column else stop - first
                    for row in range(stop - first):
                        out[used + 1 + row, column] = work.cells[first + row, column]
                head[0], used = head[0] + 1, used + 1 + stop - first
    return used, True
