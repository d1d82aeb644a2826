"""One tree from up to three others, cell by cell."""

import numpy as np

from samebits.automata.kernels.cpu.ages import older
from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.kernels.unbounded.leaf_encoding import Coding
from samebits.automata.kernels.unbounded.nodes import (
    RESULT,
    TOP,
    Nodes,
    intern,
    is_tight,
    item,
    join,
    number,
    start_of,
)
from samebits.automata.kernels.unbounded.store import Tree
from samebits.base.arrays import Bytes, Cells, Ints, Ints32, Words32
from samebits.base.jit import inline, kernel

_OVER, _ERASE, _FOLLOW, _AGE = range(4)
_MEMO, _MIDDLE = -(1 << 30), 1 - (1 << 30)
"""Below the keys of jumps."""
_DEPTH, _LEVEL, _OPERATION, _BY, _UNIT, _SIZE, _SIDE = range(7)
_TURNS = 1 << 20


@inline
def _cover(a: Cells, b: Cells, out: Cells, keeps_b: bool) -> None:
    for i in range(out.size):
        out[i] = a[i] if b[i] == 0 else b[i] * np.uint8(keeps_b)


@inline
def _age(before: Cells, after: Cells, ages: Bytes, out: Bytes, by: int) -> None:
    for i in range(out.size):
        out[i] = (older(ages[i], by) if after[i] == before[i] else np.uint8(1)) * (after[i] != 0)


@inline
def _age_bits(before: Words32, after: Words32, ages: Bytes, out: Bytes, by: int) -> None:
    for row in range(32):
        was, now = (
            np.int64(before[4 * (row & 7) + (row >> 3)]),
            np.int64(after[4 * (row & 7) + (row >> 3)]),
        )
        old, new = ages[32 * row :], out[32 * row :]
        for x in range(32):
            new[x] = (older(old[x], by) if was >> x & 1 else np.uint8(1)) * (now >> x & 1 != 0)


@inline
def _leaf(nodes: Nodes, job: Ints, first: int, second: int, third: int) -> int:
    a, b = nodes.arena[start_of(nodes, first) :], nodes.arena[start_of(nodes, second) :]
    operation, by, unit, size = job[_OPERATION], int(job[_BY]), job[_UNIT], int(job[_SIZE])
    ages, out = nodes.arena[start_of(nodes, third) :], nodes.arena[nodes.used[TOP] :][:size]
    wide_a, wide_b = a.view(np.uint32), b.view(np.uint32)
    if operation == _FOLLOW:
        for i in range(size):
            out[i] = older(a[i], by) if b[i] > by else b[i]
    elif operation == _AGE and unit == 0:
        _age_bits(wide_a, wide_b, ages, out, by)
    elif operation == _AGE and unit == 1:
        _age(a, b, ages, out, by)
    elif operation == _AGE:
        _age(wide_a, wide_b, ages, out, by)
    elif unit == 0:
        for i in range(size):
            out[i] = a[i] | b[i] if operation == _OVER else a[i] & ~b[i]
    elif unit == 1:
        _cover(a, b, out, operation == _OVER)
    else:
        _cover(wide_a, wide_b, out.view(np.uint32), operation == _OVER)
    return intern(nodes, size)


@kernel
def merge(nodes: Nodes, frames: Ints32, job: Ints) -> int:
    """A frame is its next child, the three trees, and four results."""
    depth, operation = int(job[_DEPTH]), job[_OPERATION]
    key = _MEMO - int(operation + 4 * job[_BY] + 1024 * job[_UNIT])
    for _ in range(_TURNS):
        if is_tight(nodes):
            break
        frame = frames[depth]
        turn, a, b, c = number(frame, 0), number(frame, 1), number(frame, 2), number(frame, 3)
        if b == 0 or (a == 0 and operation <= _ERASE):
            result = 0 if operation > _ERASE else a | b if operation == _OVER else a
        else:
            memo = join(nodes, a, b, c, key) if turn == 0 or turn == 4 else 0
            result = item(nodes, memo, RESULT) - 1 if turn == 0 else -1
            if result < 0 and turn < 4 and depth < job[_LEVEL]:
                below, depth = frames[depth + 1], depth + 1
                below[:] = 0
                for i in range(1, 4):
                    below[i] = item(nodes, number(frame, i), turn)
                continue
            if result < 0:
                if turn:
                    result = join(
                        nodes,
                        number(frame, 4),
                        number(frame, 5),
                        number(frame, 6),
                        number(frame, 7),
                    )
                else:
                    result = _leaf(nodes, job, a, b, c)
                nodes.rows[memo, RESULT] = result + 1
        if depth == 0:
            frame[1] = result
            return 0
        depth -= 1
        frames[depth, 4 + frames[depth, 0]] = result
        frames[depth, 0] += 1
    job[_DEPTH] = depth
    return depth + 1


def following(ages: Coding) -> Ints:
    """A job for a kernel that follows ages itself."""
    return np.array([0, 0, _FOLLOW, 0, 1, ages.size, ages.side])


@inline
def begin_following(frame: Ints32, job: Ints, trees: tuple[int, int], level: int, by: int) -> None:
    frame[:] = 0
    frame[1], frame[2] = trees
    job[_DEPTH], job[_LEVEL], job[_BY] = 0, level, by


@inline
def frames_in_use(job: Ints) -> int:
    return int(job[_DEPTH]) + 1


@inline
def middle_ages(nodes: Nodes, leaves: tuple[int, int, int, int], job: Ints) -> int:
    """The leaf in the middle of four leaves of ages."""
    square = join(nodes, leaves[0], leaves[1], leaves[2], leaves[3])
    memo = square and join(nodes, square, 0, 0, _MIDDLE)
    if not item(nodes, memo, RESULT):
        words, side = nodes.arena.view(np.uint32), int(job[_SIDE])
        across, down = side >> 3, side * side >> 3  # the words in half a row, and in half a tile
        for corner in range(4):
            to = down * (corner >> 1) + across * (corner & 1)
            source = (start_of(nodes, item(nodes, square, corner)) >> 2) + down + across - to
            to += nodes.used[TOP] >> 2
            for tile in range(0, job[_SIZE] >> 2, 2 * down):
                for row in range(tile, tile + down, 2 * across):
                    for at in range(row, row + across):
                        words[np.uint64(to + at)] = words[np.uint64(source + at)]
        nodes.rows[memo, RESULT] = intern(nodes, int(job[_SIZE])) + 1
    return item(nodes, memo, RESULT) - 1


def _merged(operation: int, by: int, *trees: Tree) -> Tree:
    store, level = trees[0].store, max(tree.level for tree in trees)
    coding = trees[-1].coding
    job = np.array([0, level, operation, min(by, MAX_AGE), trees[0].coding.unit, coding.size])
    with store.lock:
        store.tidy()
        frames = np.zeros((level + 1, 8), np.int32)
        frames[0, 1 : 1 + len(trees)] = [store.grown(tree, level) for tree in trees]
        store.run(lambda nodes: merge(nodes, frames, job), frames)
        return store.tree(coding, int(frames[0, 1]), level)


def over(below: Tree, above: Tree) -> Tree:
    """The non-zero cells of one tree, on top of another."""
    return _merged(_OVER, 0, below, above)


def erased(tree: Tree, where: Tree) -> Tree:
    return _merged(_ERASE, 0, tree, where)


def aged(before: Tree, after: Tree, ages: Tree, by: int) -> Tree:
    """The ages of `after`: so much older where a cell is as it was, and else 1."""
    return _merged(_AGE, by, before, after, ages)


def followed(ages: Tree, fresh: Tree, generations: int) -> Tree:
    """The ages after some generations, given those that cells of age 1 would have reached."""
    return fresh if generations >= MAX_AGE else _merged(_FOLLOW, generations, ages, fresh)
