"""HashLife (Gosper, 1984): the middle of a tree, many generations later, remembered for each tree.

Recursion is by frames of our own, so that it can stop for room, for a collection or for Ctrl-C.
"""

from collections.abc import Sequence

import numpy as np

from samebits.arrays import Ints, Ints32
from samebits.jit import inline, kernel
from samebits.kernels.cpu import lines
from samebits.kernels.plane import blocks, merging
from samebits.kernels.plane.bases import PITCH, PLANE, RIM, BitLaw, ByteLaw, base
from samebits.kernels.plane.coding import Coding
from samebits.kernels.plane.nodes import (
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
from samebits.kernels.plane.store import Tree
from samebits.rules.forms import Cases, Counts, Form, Infection, Table, turns_of
from samebits.rules.forms import Tree as RuleTree
from samebits.tilings.grid import Grid
from samebits.tilings.periodic import Neighbourhood, stencil_reach

_DEPTH, _LEVEL, _POWER, _BASE_POWER, _AGING, _KEY = range(6)
_NINE, _FOUR = 2, 11
"""A frame is its stage, its tree, nine overlapping parts of that, and four of the next size."""
_TURNS = 1 << 19


@inline
def _split(nodes: Nodes, frame: Ints32, parts: Ints32) -> None:
    """Write the tree's grandchildren in rows of four."""
    for i in range(4):
        at = 8 * (i >> 1) + 2 * (i & 1)
        a, b, c, d = children(nodes, item(nodes, number(frame, 1), i))
        parts[at], parts[at + 1], parts[at + 4], parts[at + 5] = a, b, c, d


@inline
def _quad(parts: Ints32, at: int, pitch: int) -> tuple[int, int, int, int]:
    return (
        number(parts, at),
        number(parts, at + 1),
        number(parts, at + pitch),
        number(parts, at + pitch + 1),
    )


@inline
def _join_keys(nodes: Nodes, keys: Ints32, count: int, out: Ints32) -> None:
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        expect(nodes, a, b, c, d)
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        expect_row(nodes, a, b, c, d)
    for i in range(count):
        a, b, c, d = _quad(keys[i], 0, 2)
        out[i] = join(nodes, a, b, c, d)


@kernel
def _jump(law: BitLaw | ByteLaw, nodes: Nodes, frames: Ints32, job: Ints) -> int:
    """A tree of level n is *full* if it takes two jumps of the level below, and not just one."""
    depth, aging, key = int(job[_DEPTH]), job[_AGING] > 0, int(job[_KEY])
    highest_full = 0 if aging else int(job[_POWER] - job[_BASE_POWER]) + 1
    generations, parts = 1 << int(min(job[_POWER], job[_BASE_POWER])), frames[-1]
    keys = frames[-10:]
    for _ in range(_TURNS):
        if is_tight(nodes):
            break
        frame, level = frames[depth], int(job[_LEVEL]) - depth
        stage, full = number(frame, 0), level <= highest_full
        if stage == 0:
            _split(nodes, frame, parts)
            if level == 2 and not full:
                for i in range(9):
                    a, b, c, d = _quad(parts, i + i // 3, 4)
                    frame[_NINE + i] = a | b | c | d and base(law, nodes, (a, b, c, d), 0, False)
            else:
                for i in range(9):
                    a, b, c, d = _quad(parts, i + i // 3, 4)
                    if not full:
                        a, b, c, d = (
                            item(nodes, a, 3),
                            item(nodes, b, 2),
                            item(nodes, c, 1),
                            item(nodes, d, 0),
                        )
                    keys[i, 0], keys[i, 1], keys[i, 2], keys[i, 3] = a, b, c, d
                _join_keys(nodes, keys, 9, frame[_NINE:])
            stage = _NINE if full else _FOUR
        while stage < _FOUR + 4:
            if stage == _FOUR and frame[0] != _FOUR:
                for i in range(4):
                    keys[i, 0], keys[i, 1], keys[i, 2], keys[i, 3] = _quad(
                        frame, _NINE + i + (i >> 1), 3
                    )
                _join_keys(nodes, keys, 4, frame[_FOUR:])
            node = holder = number(frame, stage)
            if node and level - 1 > highest_full:
                holder = join(nodes, node, 0, 0, key)
            result = item(nodes, holder, RESULT) - 1
            if result < 0 and level > 2:
                break
            if result < 0:
                result = base(law, nodes, children(nodes, node), generations, aging)
                nodes.rows[holder, RESULT] = result + 1
            frame[stage], stage = result, stage + 1
        frame[0] = stage
        if stage < _FOUR + 4:
            depth += 1
            frames[depth, :] = 0
            frames[depth, 1] = frame[stage]
            continue
        a, b, c, d = _quad(frame, _FOUR, 2)
        result, holder = join(nodes, a, b, c, d), number(frame, 1)
        nodes.rows[holder if full else join(nodes, holder, 0, 0, key), RESULT] = result + 1
        if depth == 0:
            frame[1] = result
            return 0
        depth -= 1
    job[_DEPTH] = depth
    return depth + 1


class _Same:
    """Equal for the same form, which can be too large to hash, and which this keeps alive."""

    def __init__(self, form: Form, kind: Neighbourhood) -> None:
        self._form, self._key = form, (id(form), kind)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._key == other._key


class Jumper:
    """HashLife under one rule. The smallest full jump is of 2^base_power generations."""

    def __init__(
        self, laws: Sequence[BitLaw | ByteLaw], base_power: int, rule: object, code: object
    ) -> None:
        self._laws, self.base_power, self._rule, self._code = laws, base_power, rule, code

    @classmethod
    def of(cls, form: Form, kind: Neighbourhood, grid: Grid, coding: Coding) -> "Jumper | None":
        """None unless the rule is deterministic, reads only near neighbours, and has no edge."""
        turns, rule = turns_of(form), _Same(form, kind)
        if grid.joins or (isinstance(form, Cases) and (form.is_random or len(form.passes) > 1)):
            return None
        if coding.unit == 0:
            simple = tuple(own for own in turns if isinstance(own, Counts | Cases))
            code = [blocks.compiled(simple[i:] + simple[:i], kind) for i in range(len(simple))]
            return cls([BitLaw(address) for _, address in code], 4, rule, code) if code else None
        if not isinstance(form, Counts | Cases | Table | RuleTree | Infection):
            return None
        local = lines.prepare(form, grid, kind)
        stencil = grid.stencil(local.kind)
        reach = max(stencil_reach(stencil))
        if reach > 4:
            return None
        offsets = np.zeros((len(stencil), max(map(len, stencil))), np.int64)
        for tile, own in enumerate(stencil):
            offsets[tile, : len(own)] = [(t - tile) * PLANE + v * PITCH + u for t, u, v in own]
        scratch = np.zeros((4, max(len(stencil), 4) * PLANE + 2 * RIM), np.uint8)
        law = ByteLaw(local.rule, np.array(list(map(len, stencil))), offsets, scratch)
        return cls([law], (4 // reach).bit_length() - 1, rule, None)

    def jump(self, tree: Tree, power: int, phase: int, aging: bool = False) -> Tree:
        """The cells 2^power generations on. Only a single generation may start in phase 1."""
        store, level = tree.store, max(tree.level + 2, power - self.base_power + 2)
        with store.lock:
            if power >= self.base_power and not aging:
                store.obey(self._rule)
            store.tidy()
            key = -2 - (power + 64 * aging + 128 * phase + 256 * store.number_of(self._rule))
            job = np.array([0, level, power, self.base_power, aging, key])
            frames = np.zeros((level + 10, 16), np.int32)  # the last ten are scratch
            frames[0, 1] = store.grown(tree, level)
            store.run(lambda nodes: _jump(self._laws[phase], nodes, frames, job), frames)
            coding = tree.coding.ages if aging else tree.coding
            return store.tree(coding, int(frames[0, 1]), level - 1)

    def run(
        self, cells: Tree, ages: Tree | None, steps: int, phase: int
    ) -> tuple[Tree, Tree | None]:
        """So many generations. With ages, jumps are no longer than the smallest full one."""
        while steps and cells:
            power = 0 if phase else steps.bit_length() - 1
            if ages is not None:
                power = min(power, self.base_power)
                ages = merging.followed(ages, self.jump(cells, power, phase, True), 1 << power)
            cells, steps = self.jump(cells, power, phase), steps - (1 << power)
            phase = (phase + (1 << power)) % len(self._laws)
        return cells, ages
