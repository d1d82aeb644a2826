"""HashLife (Gosper, 1984): the memoised recursion that gives a quadtree's middle at a later time.

A tree is cut into nine overlapping parts of half its side. Each is advanced, which leaves its
middle. Those nine results are joined into four parts, which are advanced in turn, and joined.

A *full* jump of a tree of level n is 2^(base_power + n - 1) generations, the most that its size
allows. A *partial* jump ends when the job does. Its second half is partial again, and its first is
either full or skipped, as one bit of `generations - 1` says. So all the partial jumps of a level
have one length, and a job of any length takes a single descent. A full jump of cells is memoised in
the tree's row, and any other in a memo.

A jump with ages gives a pair, as in `base_case`. Only its second half keeps ages at first. The
first half is then taken again, with ages, but only near cells that the second left still.

The recursion keeps an explicit stack, so that it can pause for more room, for garbage collection or
for Ctrl-C. A frame has 16 int32:

      0       1      2 ... 10     11       12 ... 15
    | state | tree | nine parts | unused | four parts |

    state   | the kind of jump | the stage | a bit for each column that waits for its result |

A part's result replaces it. One more row after the stack is scratch.
"""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.simd.vectors import broadcast_byte, lowest_bit, store
from samebits.automata.kernels.unbounded import merging, nodes
from samebits.automata.kernels.unbounded.hashlife.base_case import LeafRule, step_leaves
from samebits.automata.kernels.unbounded.nodes import (
    COLUMNS,
    RESULT,
    NodeTable,
    Quad,
    child,
    int_at,
    join,
    quad_at,
)
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

_FULL, _PARTIAL, _AGEING, _NO_TIME = 0, 1, 2, 4
"""The kinds of jump. The first two may have _AGEING added. The last only takes the middle."""
_DEPTH, _DONE, _LEVEL, _TOP_FULL, _BASE_POWER, _LOW, _KEYS, _TWICE = *range(7), 11
"""The items of a job. _DEPTH is that of the current frame, _DONE counts the iterations so far, and
_LEVEL is the root's. Up to level _TOP_FULL, a jump that ends with the job is full anyway. _LOW has
the low bits of `generations - 1`. Item _KEYS + k is the key of the memos of kind k. Item _TWICE + n
says whether a partial jump of level n advances the nine parts as well as the four."""
_STATE, TREE, _NINE, _FOUR, _FRAME_SIZE = 0, 1, 2, 12, 16
"""A frame's columns."""
_NEW, _FIRST_HALF, _SECOND_HALF, _FIRST_AGAIN, _MERGING = range(5)
"""A frame's stages."""
_STAGE_SHIFT, _KIND_SHIFT, _STAGE_MASK, _COLUMNS_MASK = 16, 20, 0xF, 0xFFFF
_CELLS, _AGES, _STILL = range(3)
"""The columns of a pair."""
_ALL_NINE, _ALL_FOUR = 0x1FF << _NINE, 0xF << _FOUR
_NEAR_NW = 0b11_011 << _NINE
"""Sets of columns. The last has the nine parts that overlap the first of the four."""
_NOT_CORNERS = 1, 3, 4, 5, 7
_GRID, _SCRATCH = 48, (0,) * 32
"""A job ends in scratch. As int32, that has keys for `join_each`, and from _GRID on the tree's
grandchildren, 4 by 4."""
_NEXT = np.uint64(1)
_LOW_MASK = 0xFFFF
_MIN_ITERATIONS, _MAX_ITERATIONS = 1 << 9, 1 << 14
"""Within these limits, each call takes a quarter of the iterations done so far. A short job then
pauses often enough to be given up in time, and a long one seldom."""


def make_job(level: int, steps: int, base_power: int, keys: Sequence[int]) -> Ints:
    """The job that advances a tree of `level` by `steps` generations.

    `keys` are those of the memos of its partial jumps, of full jumps with ages, and of middles.
    """
    (partial, ageing, middle), top_full = keys, (steps & -steps).bit_length() - base_power
    twice = [(steps - 1) >> (base_power + below) & 1 for below in range(level - 1)]
    start = 0, 0, level, top_full, base_power, (steps - 1) & _LOW_MASK
    return np.array([*start, 0, partial, ageing, partial, middle, 0, 0, *twice, *_SCRATCH])


def make_frames(level: int, root: int, ageing: bool) -> Ints32:
    """A stack for a tree of `level`, with `root` in its first frame."""
    frames = np.zeros((level + 2, _FRAME_SIZE), np.int32)
    frames[0, _STATE], frames[0, TREE] = (_PARTIAL + _AGEING * ageing) << _KIND_SHIFT, root
    return frames


@inline
def _unpair(table: NodeTable, pairs: Quad, column: int) -> Quad:
    """One column of four pairs."""
    nw, ne = child(table, pairs[0], column), child(table, pairs[1], column)
    return nw, ne, child(table, pairs[2], column), child(table, pairs[3], column)


@inline
def _put(numbers: Ints32, at: int, quad: Quad, pitch: int) -> None:
    """The inverse of `quad_at`."""
    north, south = np.uint64(at), np.uint64(at + pitch)
    numbers[north], numbers[north + _NEXT], numbers[south], numbers[south + _NEXT] = quad


@inline
def _list_nine(table: NodeTable, frame: Ints32, scratch: Ints32, middles: bool) -> int:
    """Write the keys of the nine parts that are not the tree's children or, with `middles`, those
    of the middles of all nine. Gives the count of keys."""
    for i in range(4):
        node = child(table, int_at(frame, TREE), i)
        frame[_NINE + 3 * (i & 2) + 2 * (i & 1)] = node
        _put(scratch, _GRID + 4 * (i & 2) + 2 * (i & 1), nodes.children(table, node), 4)
    if middles:
        for i in range(9):
            quad = quad_at(scratch, _GRID + i + i // 3, 4)
            _put(scratch, COLUMNS * i, nodes.centre(table, quad), 2)
        return 9
    for i in range(len(_NOT_CORNERS)):
        part = _NOT_CORNERS[i]
        _put(scratch, COLUMNS * i, quad_at(scratch, _GRID + part + part // 3, 4), 2)
    return len(_NOT_CORNERS)


@inline
def _make_parts(
    table: NodeTable, frame: Ints32, scratch: Ints32, count: int, middles: bool
) -> None:
    """Fill in the four parts, or the nine, or with `middles` the middles of the nine."""
    if count == 4:
        for i in range(4):
            _put(scratch, COLUMNS * i, quad_at(frame, _NINE + i + (i >> 1), 3), 2)
    else:
        count = _list_nine(table, frame, scratch, middles)
    nodes.join_each(table, scratch, count)
    if count == 4:
        for i in range(4):
            frame[_FOUR + i] = scratch[COLUMNS * i + RESULT]
    elif middles:
        for i in range(9):
            frame[_NINE + i] = scratch[COLUMNS * i + RESULT]
    else:
        for i in range(len(_NOT_CORNERS)):
            frame[_NINE + _NOT_CORNERS[i]] = scratch[COLUMNS * i + RESULT]


@inline
def _take_results(table: NodeTable, frame: Ints32, first: int, count: int) -> int:
    """Replace parts by their full jumps where those are known, and give the other columns."""
    waiting = 0
    for column in range(first, first + count):
        part = int_at(frame, column)
        result = nodes.result_of(table, part)
        frame[np.uint64(column)] = result + (part + 1 & result >> 63)  # the part if there is none
        waiting |= (result < 0) << column
        nodes.prefetch_row(table, result)
    return waiting


@inline
def _near_still_cells(table: NodeTable, frame: Ints32) -> int:
    """The columns of the nine parts whose ages matter, given the pairs of the four."""
    columns = 0
    for i in range(4):
        if child(table, int_at(frame, _FOUR + i), _STILL):
            columns |= _NEAR_NW << (i + (i >> 1))
    return columns


@inline
def _halfway_ages(table: NodeTable, frame: Ints32, out: Ints32, leaves: bool, job: Ints) -> int:
    """The ages in the tree's middle after the first half of its jump, in those quadrants that
    need them. `leaves` says that the nine results are leaves, and `job` is one of `merging`."""
    for i in range(4):
        quad = _unpair(table, quad_at(frame, _NINE + i + (i >> 1), 3), _AGES)
        if not child(table, int_at(frame, _FOUR + i), _STILL):
            out[i] = 0
        elif leaves:
            out[i] = merging.middle_ages(table, quad, job)
        else:
            out[i] = join(table, *nodes.centre(table, quad))
    return join(table, *quad_at(out, 0, 2))


@inline
def _generations(job: Ints, level: int, kind: int) -> int:
    """The length of a jump of `level`. Only base cases and jumps with ages ask, which fit _LOW."""
    mask = (1 << (job[_BASE_POWER] + level - 1)) - 1
    return 0 if kind == _NO_TIME else int(job[_LOW] & mask if kind & _PARTIAL else mask) + 1


@inline
def _finish_pair(table: NodeTable, frames: Ints32, level: int, job: Ints, ages_job: Ints) -> int:
    """Join the four pairs in `frames[0]` into one. The frames after it serve to merge the ages of
    the jump's two halves. Gives -1 if that merge has to pause."""
    frame, state = frames[0], int_at(frames[0], _STATE)
    pairs, stage = quad_at(frame, _FOUR, 2), state >> _STAGE_SHIFT & _STAGE_MASK
    ages, still = join(table, *_unpair(table, pairs, _AGES)), _near_still_cells(table, frame)
    cells = join(table, *_unpair(table, pairs, _CELLS))
    if stage == _FIRST_AGAIN:
        halfway = _halfway_ages(table, frame, frames[-1], level == 2, ages_job)
        elapsed = _generations(job, level - 1, state >> _KIND_SHIFT)
        merging.begin_chaining(frames[1], ages_job, (cells, halfway, ages), level - 1, elapsed)
        frame[_STATE] += 1 << _STAGE_SHIFT
    if stage >= _FIRST_AGAIN:
        if merging.merge(table, frames[1:], ages_job):
            return -1
        ages = int_at(frames[1], TREE)
        for column in range(_NINE, _NINE + 9):
            still &= ~((child(table, int_at(frame, column), _STILL) == 0) << column)
    return join(table, cells, ages, cells * (still != 0), 0)


@inline
def _memo_for(table: NodeTable, job: Ints, node: int, kind: int) -> int:
    """The row that memoises a jump of `node`: the node itself, or a memo."""
    if kind == _FULL or node == 0:
        return node
    if kind == _FULL + _AGEING and nodes.result_of(table, node) == 0:
        return 0  # where there are no cells, there are no ages
    return join(table, node, 0, 0, int(job[np.uint64(_KEYS + kind)]))


@inline
def _kind_of_parts(job: Ints, level: int, kind: int, stage: int) -> int:
    """The kind of jump that the parts take in a stage."""
    if stage == _SECOND_HALF:
        return kind & ~_PARTIAL if level - 1 <= job[_TOP_FULL] else kind
    if kind & _PARTIAL and not job[np.uint64(_TWICE + level)]:
        return _NO_TIME
    return _FULL if stage == _FIRST_HALF else _FULL + _AGEING


@inline
def _begin_stage(
    table: NodeTable, frame: Ints32, scratch: Ints32, kind: int, stage: int, level: int
) -> int:
    """Fill in the parts that take a `kind` of jump in a stage, and give the columns that wait."""
    middles = kind == _NO_TIME and level > 2  # leaves have no children to take a middle from
    _make_parts(table, frame, scratch, 4 if stage == _SECOND_HALF else 9, middles)
    if stage == _SECOND_HALF:
        return _take_results(table, frame, _FOUR, 4) if kind == _FULL else _ALL_FOUR
    if kind == _FULL:
        waiting = _take_results(table, frame, _NINE, 9)
        if waiting:
            for i in range(16):
                nodes.prefetch_row(table, int_at(scratch, _GRID + i))
        return waiting
    if stage == _FIRST_AGAIN:
        return _near_still_cells(table, frame)
    return 0 if middles else _ALL_NINE


@inline
def _work_on(
    rule: LeafRule, table: NodeTable, frame: Ints32, level: int, job: Ints
) -> tuple[int, int]:
    """Take a frame through its stages, as far as the memo and the base case allow.

    Gives a part whose result is missing, with its kind of jump. The part is 0 if none is.
    """
    state, scratch = int_at(frame, _STATE), job[-len(_SCRATCH) :].view(np.int32)
    kind, stage = state >> _KIND_SHIFT, state >> _STAGE_SHIFT & _STAGE_MASK
    waiting, below, part = state & _COLUMNS_MASK, _kind_of_parts(job, level, kind, stage), 0
    while True:
        if waiting:
            column = lowest_bit(waiting)
            part = int_at(frame, column)
            memo = _memo_for(table, job, part, below)
            result = nodes.result_of(table, memo)
            if result < 0 and level > 2:
                break
            if result < 0:
                quad, steps = nodes.children(table, part), _generations(job, 1, below)
                result = step_leaves(rule, table, quad, steps, below & _AGEING != 0)
                table.rows[np.uint64(memo), RESULT] = result + 1
            frame[np.uint64(column)], waiting = result, waiting & (waiting - 1)
            continue
        below = _kind_of_parts(job, level, kind, stage + 1)
        again = stage == _SECOND_HALF and kind & _AGEING != 0 and below != _NO_TIME
        if stage >= _SECOND_HALF and not (again and _near_still_cells(table, frame)):
            break
        stage += 1
        waiting = _begin_stage(table, frame, scratch, below, stage, level)
    frame[_STATE] = kind << _KIND_SHIFT | stage << _STAGE_SHIFT | waiting
    return part if waiting else 0, below


@kernel
def advance(rule: LeafRule, table: NodeTable, frames: Ints32, job: Ints, ages: Ints) -> int:
    """Start or resume a job. Gives the count of frames in use if it pauses, and else 0.

    The result replaces the root in the first frame. `ages` is the job of `merging` that chains the
    ages of two jumps.
    """
    depth = int(job[_DEPTH])
    for _ in range(min(max(job[_DONE] >> 2, _MIN_ITERATIONS), _MAX_ITERATIONS)):
        job[_DONE] += 1
        if nodes.is_nearly_full(table):
            break
        frame, level = frames[np.uint64(depth)], int(job[_LEVEL]) - depth
        part, kind = _work_on(rule, table, frame, level, job)
        if part:  # call: push a frame for the part that has no result yet
            depth += 1
            frame = frames[np.uint64(depth)]
            store(frame, 0, broadcast_byte(0))
            frame[_STATE], frame[TREE] = kind << _KIND_SHIFT, part
            continue
        kind = int_at(frame, _STATE) >> _KIND_SHIFT
        if kind & _AGEING:
            result = _finish_pair(table, frames[depth:], level, job, ages)
        else:
            result = join(table, *quad_at(frame, _FOUR, 2))
        if result < 0:
            break
        table.rows[np.uint64(_memo_for(table, job, int_at(frame, TREE), kind)), RESULT] = result + 1
        if depth == 0:
            frame[TREE] = result
            return 0
        depth -= 1
        frame = frames[np.uint64(depth)]
        state = int_at(frame, _STATE)
        frame[np.uint64(lowest_bit(state))], frame[_STATE] = result, state & (state - 1)
    job[_DEPTH] = depth
    is_merging = frames[depth, _STATE] >> _STAGE_SHIFT & _STAGE_MASK == _MERGING
    return depth + 1 + (merging.frames_in_use(ages) if is_merging else 0)
