"""HashLife's recursion (Gosper, 1984): the middle of a tree some generations later, remembered.

A tree takes one jump of the level below, or two. It is *full* if it takes all the generations that
its size allows. The others all end with the job, so those of a level take one and the same count,
and a jump of any length is a single pass. The frames are our own, so that it can stop for room,
for a collection or for Ctrl-C.
"""

import numpy as np

from samebits.automata.kernels.unbounded import merging
from samebits.automata.kernels.unbounded.base_case import BitLaw, ByteLaw, Quad, base
from samebits.automata.kernels.unbounded.nodes import (
    RESULT,
    Nodes,
    children,
    expect,
    expect_row,
    is_tight,
    item,
    join,
    number,
)
from samebits.base.arrays import Ints, Ints32
from samebits.base.jit import inline, kernel

_DEPTH, _LAST, _LEVEL, _HIGHEST_FULL, _BASE_POWER, _AGING, _KEY, _FULL_KEY, _LOW, _TWICE = range(10)
"""_LAST is the depth down to which the frames end with the job. _LOW has the low bits of the
generations less one, and from _TWICE on the levels say whether they take two jumps."""
_NINE, _BETWEEN, _FOUR, _DONE, _MERGING = 2, 11, 12, 16, 17
"""A frame is its stage, its tree, nine overlapping parts of that, and four of the next size. Each
part in turn is the stage, and gives way to its result."""
_NO_CORNERS = 1, 3, 4, 5, 7
_SCRATCH = 10
_TURNS = 1 << 19


def job_for(level: int, steps: int, base_power: int, aging: bool, keys: tuple[int, int]) -> Ints:
    """`keys` are for the memos of the trees that end with the job, and of full ones with ages."""
    highest_full = (steps & -steps).bit_length() - base_power
    twice = (steps - 1 >> base_power + below & 1 for below in range(level - 1))
    low = steps - 1 & 0xFFFF
    return np.array([0, 0, level, highest_full, base_power, aging, *keys, low, 0, 0, *twice])


def frames_for(level: int, root: int) -> Ints32:
    frames = np.zeros((level + 1 + _SCRATCH, 16), np.int32)
    frames[0, 1] = root
    return frames


@inline
def _quad(parts: Ints32, at: int, pitch: int) -> Quad:
    return (
        number(parts, at),
        number(parts, at + 1),
        number(parts, at + pitch),
        number(parts, at + pitch + 1),
    )


@inline
def _of_pairs(nodes: Nodes, quad: Quad, place: int) -> Quad:
    a, b, c, d = quad
    return (
        item(nodes, a, place),
        item(nodes, b, place),
        item(nodes, c, place),
        item(nodes, d, place),
    )


@inline
def _inner(nodes: Nodes, quad: Quad) -> Quad:
    a, b, c, d = quad
    return item(nodes, a, 3), item(nodes, b, 2), item(nodes, c, 1), item(nodes, d, 0)


@inline
def _join_keys(nodes: Nodes, keys: Ints32, count: int) -> None:
    """Each key has four trees, and gets their join for a fifth."""
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        expect(nodes, a, b, c, d)
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        expect_row(nodes, a, b, c, d)
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        keys[i, 4] = join(nodes, a, b, c, d)


@inline
def _split(nodes: Nodes, frame: Ints32, parts: Ints32) -> None:
    """Write the tree's grandchildren in rows of four."""
    for i in range(4):
        at = 8 * (i >> 1) + 2 * (i & 1)
        a, b, c, d = children(nodes, item(nodes, number(frame, 1), i))
        parts[at], parts[at + 1], parts[at + 4], parts[at + 5] = a, b, c, d


@inline
def _nine(nodes: Nodes, frame: Ints32, scratch: Ints32, twice: bool) -> None:
    """The nine parts or, if no time passes in them, their middles."""
    count = 5 if twice else 9  # the corners are the tree's own children
    for i in range(count):
        part = _NO_CORNERS[i] if twice else i
        quad = _quad(scratch[-1], part + part // 3, 4)
        key = scratch[i]
        key[0], key[1], key[2], key[3] = quad if twice else _inner(nodes, quad)
    _join_keys(nodes, scratch, count)
    for i in range(count):
        frame[_NINE + (_NO_CORNERS[i] if twice else i)] = scratch[i, 4]
    if twice:
        nine = frame[_NINE:]
        nine[0], nine[2], nine[6], nine[8] = children(nodes, number(frame, 1))


@inline
def _four(nodes: Nodes, frame: Ints32, scratch: Ints32, pairs: bool) -> None:
    for i in range(4):
        quad, key = _quad(frame, _NINE + i + (i >> 1), 3), scratch[i]
        key[0], key[1], key[2], key[3] = _of_pairs(nodes, quad, 0) if pairs else quad
    _join_keys(nodes, scratch, 4)
    for i in range(4):
        frame[_FOUR + i] = scratch[i, 4]


@inline
def _first_ages(nodes: Nodes, frame: Ints32, scratch: Ints32, leaves: bool, follow: Ints) -> int:
    """The ages in the tree's middle after its first jump, where the second leaves any cell."""
    for i in range(4):
        quad = _of_pairs(nodes, _quad(frame, _NINE + i + (i >> 1), 3), 1)
        if not frame[_FOUR + i]:
            scratch[i] = 0
        elif leaves:
            scratch[i] = merging.middle_ages(nodes, quad, follow)
        else:
            a, b, c, d = _inner(nodes, quad)
            scratch[i] = join(nodes, a, b, c, d)
    a, b, c, d = _quad(scratch, 0, 2)
    return join(nodes, a, b, c, d)


@inline
def _generations(job: Ints, level: int, full: bool) -> int:
    """Of a tree of a level, whose parent is full or not. It is for short jumps."""
    most = (1 << job[_BASE_POWER] + level - 1) - 1
    return int(most if full else job[_LOW] & most) + 1


@inline
def _result(nodes: Nodes, frames: Ints32, job: Ints, follow: Ints, twice: bool) -> int:
    """Of the first of these frames, whose four are done. It is -1 if the merge has to stop."""
    frame, level = frames[0], int(job[_LEVEL] - job[_DEPTH])
    quad, ages = _quad(frame, _FOUR, 2), 0
    if job[_AGING]:
        a, b, c, d = _of_pairs(nodes, quad, 1)
        quad, ages = _of_pairs(nodes, quad, 0), join(nodes, a, b, c, d)
    if ages and twice:
        if frame[0] == _DONE:
            first = _first_ages(nodes, frame, frames[-1], level == 2, follow)
            by = _generations(job, level - 1, job[_DEPTH] > job[_LAST])
            merging.begin_following(frames[1], follow, (first, ages), level - 1, by)
            frame[0] = _MERGING
        if merging.merge(nodes, frames[1:], follow):
            return -1
        ages = number(frames[1], 1)
    cells = join(nodes, quad[0], quad[1], quad[2], quad[3])
    return join(nodes, cells, ages, 0, 0) if job[_AGING] else cells


@inline
def _holder(nodes: Nodes, job: Ints, node: int, full: bool) -> int:
    """The row that remembers a tree's result: its own, or a memo."""
    if node and (job[_AGING] or not full):
        return join(nodes, node, 0, 0, int(job[_KEY + full]))
    return node


@kernel
def descend(law: BitLaw | ByteLaw, nodes: Nodes, frames: Ints32, job: Ints, follow: Ints) -> int:
    """With ages, a result is a pair: a row of the cells, and of the ages that those of age 1 reach.

    `follow` is a job of `merging`, for the ages of two jumps in a row.
    """
    scratch, aging = frames[-_SCRATCH:], job[_AGING] > 0
    for _ in range(_TURNS):
        if is_tight(nodes):
            break
        depth, last = int(job[_DEPTH]), int(job[_LAST])
        frame, level = frames[depth], int(job[_LEVEL]) - depth
        stage, twice, full = number(frame, 0), depth > last or job[_TWICE + level] > 0, True
        if stage == 0:
            _split(nodes, frame, scratch[-1])
            if level == 2 and not twice:
                for i in range(9):
                    a, b, c, d = quad = _quad(scratch[-1], i + i // 3, 4)
                    frame[_NINE + i] = a | b | c | d and base(law, nodes, quad, 0, False)
            else:
                _nine(nodes, frame, scratch, twice)
            stage = _NINE if twice else _BETWEEN
        while stage < _DONE:
            if stage == _BETWEEN:
                _four(nodes, frame, scratch, aging and twice)
                stage = _FOUR
            node = number(frame, stage)
            full = stage < _FOUR or depth > last or level - 1 <= job[_HIGHEST_FULL]
            holder = _holder(nodes, job, node, full)
            result = item(nodes, holder, RESULT) - 1
            if result < 0 and level > 2:
                break
            if result < 0:
                result = base(law, nodes, children(nodes, node), _generations(job, 1, full), aging)
                nodes.rows[holder, RESULT] = result + 1
            frame[stage], stage = result, stage + 1
        frame[0] = stage
        if stage < _DONE:
            job[_DEPTH], job[_LAST] = depth + 1, last + (not full)
            frames[depth + 1, :] = 0
            frames[depth + 1, 1] = frame[stage]
            continue
        result = _result(nodes, frames[depth:], job, follow, twice)
        if result < 0:
            break
        nodes.rows[_holder(nodes, job, number(frame, 1), depth > last), RESULT] = result + 1
        if depth == 0:
            frame[1] = result
            return 0
        job[_DEPTH], job[_LAST], frame = depth - 1, min(last, depth - 1), frames[depth - 1]
        frame[number(frame, 0)] = result
        frame[0] += 1
    merges = merging.frames_in_use(follow) if frames[job[_DEPTH], 0] == _MERGING else 0
    return int(job[_DEPTH]) + 1 + merges
