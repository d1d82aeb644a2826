"""Stepping a line of squares under a table on blocks of 2 by 2. Each cell finds its own part."""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd.operations import EACH_HALF, each, look_up, pick
from samebits.automata.kernels.simd.vectors import WIDTH, Vector, constant, load, repeat, store
from samebits.automata.rules.forms import Blocks
from samebits.base.arrays import Bytes
from samebits.base.jit import inline


class Corners(NamedTuple):
    table: Bytes
    """A cell's new state, by 16 times its corner plus its block."""


def as_corners(form: Blocks) -> Corners:
    return Corners(np.array([new >> k & 1 for k in range(4) for new in form.table], np.uint8))


@inline
def _pair(old: Bytes, at: int, on_left: Vector) -> Vector:
    """The half of its block that lies in a cell's row."""
    own = load(old, at)
    right = pick(on_left, load(old, at + 1), own)
    return pick(on_left, own, load(old, at - 1)) + right + right


@inline
def step_blocks(rule: Corners, old: Bytes, new: Bytes, line: Line) -> None:
    shifted = line.clock[1] & 1
    below = (line.place[0] + shifted) & 1
    on_left, pitch = repeat(255 * EACH_HALF << 8 * shifted), constant(line.offsets, 4)
    corner, table = pick(on_left, each(32 * below), each(32 * below + 16)), load(rule.table, 0)
    for at in range(line.start, line.stop, WIDTH):
        top = at - below * pitch
        lower = _pair(old, top + pitch, on_left)
        lower = lower + lower
        store(new, at, look_up(table, corner + _pair(old, top, on_left) + lower + lower))
