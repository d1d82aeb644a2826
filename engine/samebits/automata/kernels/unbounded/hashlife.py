"""HashLife (Gosper, 1984): the memoised recursion that gives a quadtree's middle at a later time.

A tree is cut into nine overlapping parts of half its side. Each is advanced, which leaves its
middle. Those nine results are joined into four parts, which are advanced in turn, and joined.

A *full* jump of a tree of level n is 2^(base_power + n - 1) generations, the most that its size
allows. A *partial* jump ends when the job does. Its second half is partial again, and its first is
either full or skipped, as one bit of `generations - 1` says. So all the partial jumps of a level
have one length, and a job of any length takes a single descent. A full jump of cells is memoised in
the tree's row, and any other in a memo.

The recursion keeps an explicit stack, so that it can pause for more room, for garbage collection or
for Ctrl-C. A frame has 16 int32:

      0       1      2 ... 10     11       12 ... 15
    | stage | tree | nine parts | unused | four parts |

While a part is being advanced, the stage is its column, and then its result replaces it. Ten more
rows after the stack are scratch: nine for `_join_rows`, and one for the tree's 16 grandchildren.
"""

import numpy as np

from samebits.automata.kernels.unbounded import merging, nodes
from samebits.automata.kernels.unbounded.base_case import LeafRule, step_leaves
from samebits.automata.kernels.unbounded.nodes import NodeTable, Quad, child, int_at, join, quad_at
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

_DEPTH, _PARTIAL, _LEVEL, _TOP_FULL, _BASE_POWER, _AGEING, _KEY, _FULL_KEY, _LOW, _TWICE = range(10)
"""The items of a job. _DEPTH is that of the current frame, and those down to _PARTIAL make partial
jumps. _LEVEL is the root's. Up to level _TOP_FULL, a jump that ends with the job is full anyway.
_LOW has the low bits of `generations - 1`. Item _TWICE + n says whether a partial jump of level n
advances the nine parts as well as the four."""
_STAGE, TREE, _NINE, _BETWEEN, _FOUR, _DONE, _MERGING = 0, 1, 2, 11, 12, 16, 17
"""A frame's columns, and its stages. A new frame is at stage 0."""
_CELLS, _AGES = range(2)
"""The columns of a pair."""
_NOT_CORNERS = 1, 3, 4, 5, 7
_FRAME_SIZE, _SCRATCH_ROWS, _JOINED = 16, 10, 4
_LOW_MASK, _MAX_ITERATIONS = 0xFFFF, 1 << 19


def make_job(level: int, steps: int, base_power: int, ageing: bool, keys: tuple[int, int]) -> Ints:
    """The job that advances a tree of `level` by `steps` generations.

    `keys` are those of the memos of partial jumps, and of full jumps with ages.
    """
    top_full = (steps & -steps).bit_length() - base_power
    twice = ((steps - 1) >> (base_power + below) & 1 for below in range(level - 1))
    low = (steps - 1) & _LOW_MASK
    return np.array([0, 0, level, top_full, base_power, ageing, *keys, low, 0, 0, *twice])


def make_frames(level: int, root: int) -> Ints32:
    """A stack for a tree of `level`, with `root` in its first frame."""
    frames = np.zeros((level + 1 + _SCRATCH_ROWS, _FRAME_SIZE), np.int32)
    frames[0, TREE] = root
    return frames


@inline
def _unpair(table: NodeTable, pairs: Quad, half: int) -> Quad:
    """The _CELLS or the _AGES of four pairs."""
    nw, ne = child(table, pairs[0], half), child(table, pairs[1], half)
    return nw, ne, child(table, pairs[2], half), child(table, pairs[3], half)


@inline
def _join_rows(table: NodeTable, scratch: Ints32, count: int) -> None:
    """Join the four nodes that start each of `count` rows, into its column _JOINED."""
    for i in range(count):
        nodes.prefetch_slot(table, *quad_at(scratch[i], 0, 2))
    for i in range(count):
        nodes.prefetch_row(table, *quad_at(scratch[i], 0, 2))
    for i in range(count):
        scratch[i, _JOINED] = join(table, *quad_at(scratch[i], 0, 2))


@inline
def _list_grandchildren(table: NodeTable, frame: Ints32, grid: Ints32) -> None:
    """Write the grandchildren of a frame's tree as a flat grid of 4 by 4."""
    for i in range(4):
        at = 4 * (i & 2) + 2 * (i & 1)
        quad = nodes.children(table, child(table, int_at(frame, TREE), i))
        grid[at], grid[at + 1], grid[at + 4], grid[at + 5] = quad


@inline
def _make_nine(table: NodeTable, frame: Ints32, scratch: Ints32, twice: bool) -> None:
    """Fill in the nine parts or, if no time is to pass in them, their middles.

    `twice` says that the nine parts are to be advanced, as well as the four.
    """
    count = len(_NOT_CORNERS) if twice else 9  # the corners are the tree's children
    for i in range(count):
        part = _NOT_CORNERS[i] if twice else i
        quad, row = quad_at(scratch[-1], part + part // 3, 4), scratch[i]
        row[0], row[1], row[2], row[3] = quad if twice else nodes.centre(table, quad)
    _join_rows(table, scratch, count)
    for i in range(count):
        frame[_NINE + (_NOT_CORNERS[i] if twice else i)] = scratch[i, _JOINED]
    if twice:
        nine = frame[_NINE:]
        nine[0], nine[2], nine[6], nine[8] = nodes.children(table, int_at(frame, TREE))


@inline
def _make_four(table: NodeTable, frame: Ints32, scratch: Ints32, are_pairs: bool) -> None:
    """Fill in the four parts, from the results of the nine."""
    for i in range(4):
        quad, row = quad_at(frame, _NINE + i + (i >> 1), 3), scratch[i]
        row[0], row[1], row[2], row[3] = _unpair(table, quad, _CELLS) if are_pairs else quad
    _join_rows(table, scratch, 4)
    for i in range(4):
        frame[_FOUR + i] = scratch[i, _JOINED]


@inline
def _halfway_ages(table: NodeTable, frame: Ints32, out: Ints32, leaves: bool, job: Ints) -> int:
    """The ages in the tree's middle after the first half of its jump, but for quadrants that end
    empty. `leaves` says that the nine results are leaves, and `job` is one of `merging`."""
    for i in range(4):
        quad = _unpair(table, quad_at(frame, _NINE + i + (i >> 1), 3), _AGES)
        if not frame[_FOUR + i]:
            out[i] = 0
        elif leaves:
            out[i] = merging.middle_ages(table, quad, job)
        else:
            out[i] = join(table, *nodes.centre(table, quad))
    return join(table, *quad_at(out, 0, 2))


@inline
def _generations(job: Ints, level: int, full: bool) -> int:
    """The length of a jump of `level`. Only base cases and jumps with ages ask, which fit _LOW."""
    mask = (1 << (job[_BASE_POWER] + level - 1)) - 1
    return int(mask if full else job[_LOW] & mask) + 1


@inline
def _finish(table: NodeTable, frames: Ints32, job: Ints, ages_job: Ints, twice: bool) -> int:
    """Join the four results in `frames[0]`, and give the node. The frames after it serve to merge
    the ages of the jump's two halves. Gives -1 if that merge has to pause."""
    frame, level = frames[0], int(job[_LEVEL] - job[_DEPTH])
    quad, ages = quad_at(frame, _FOUR, 2), 0
    if job[_AGEING]:
        ages = join(table, *_unpair(table, quad, _AGES))
        quad = _unpair(table, quad, _CELLS)
    if ages and twice:
        if frame[_STAGE] == _DONE:
            halfway = _halfway_ages(table, frame, frames[-1], level == 2, ages_job)
            elapsed = _generations(job, level - 1, job[_DEPTH] > job[_PARTIAL])
            merging.begin_chaining(frames[1], ages_job, (halfway, ages), level - 1, elapsed)
            frame[_STAGE] = _MERGING
        if merging.merge(table, frames[1:], ages_job):
            return -1
        ages = int_at(frames[1], TREE)
    cells = join(table, *quad)
    return join(table, cells, ages, 0, 0) if job[_AGEING] else cells


@inline
def _memo_for(table: NodeTable, job: Ints, node: int, full: bool) -> int:
    """The row that memoises a jump of `node`: the node itself, or a memo."""
    if node and (job[_AGEING] or not full):
        return join(table, node, 0, 0, int(job[_KEY + full]))
    return node


@kernel
def advance(rule: LeafRule, table: NodeTable, frames: Ints32, job: Ints, ages: Ints) -> int:
    """Start or resume a job. Gives the count of frames in use if it pauses, and else 0.

    The result replaces the root in the first frame. If the job keeps ages, each result is a pair,
    as in `base_case`. `ages` is the job of `merging` that chains the ages of two jumps.
    """
    scratch, ageing = frames[-_SCRATCH_ROWS:], job[_AGEING] > 0
    for _ in range(_MAX_ITERATIONS):
        if nodes.is_nearly_full(table):
            break
        depth, partial = int(job[_DEPTH]), int(job[_PARTIAL])
        frame, level = frames[depth], int(job[_LEVEL]) - depth
        stage, twice, full = int_at(frame, _STAGE), depth > partial or job[_TWICE + level] > 0, True
        if stage == 0:
            _list_grandchildren(table, frame, scratch[-1])
            if level == 2 and not twice:  # leaves have no children to take a middle from
                for i in range(9):
                    a, b, c, d = quad = quad_at(scratch[-1], i + i // 3, 4)
                    frame[_NINE + i] = a | b | c | d and step_leaves(rule, table, quad, 0, False)
            else:
                _make_nine(table, frame, scratch, twice)
            stage = _NINE if twice else _BETWEEN
        while stage < _DONE:
            if stage == _BETWEEN:
                _make_four(table, frame, scratch, ageing and twice)
                stage = _FOUR
            node = int_at(frame, stage)
            full = stage < _FOUR or depth > partial or level - 1 <= job[_TOP_FULL]
            memo = _memo_for(table, job, node, full)
            result = nodes.result_of(table, memo)
            if result < 0 and level > 2:
                break
            if result < 0:
                generations = _generations(job, 1, full)
                result = step_leaves(rule, table, nodes.children(table, node), generations, ageing)
                table.rows[memo, nodes.RESULT] = result + 1
            frame[stage], stage = result, stage + 1
        frame[_STAGE] = stage
        if stage < _DONE:  # call: push a frame for the part that has no result yet
            job[_DEPTH], job[_PARTIAL] = depth + 1, partial + (not full)
            frames[depth + 1, :] = 0
            frames[depth + 1, TREE] = frame[stage]
            continue
        result = _finish(table, frames[depth:], job, ages, twice)
        if result < 0:
            break
        memo = _memo_for(table, job, int_at(frame, TREE), depth > partial)
        table.rows[memo, nodes.RESULT] = result + 1
        if depth == 0:
            frame[TREE] = result
            return 0
        job[_DEPTH], job[_PARTIAL], frame = depth - 1, min(partial, depth - 1), frames[depth - 1]
        frame[int_at(frame, _STAGE)] = result
        frame[_STAGE] += 1
    merges = merging.frames_in_use(ages) if frames[job[_DEPTH], _STAGE] == _MERGING else 0
    return int(job[_DEPTH]) + 1 + merges
