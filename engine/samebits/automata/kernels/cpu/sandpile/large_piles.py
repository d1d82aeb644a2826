"""Settling a pile that is far from any rim, on a plane that is wound up into one line of bits.

Each tile of the unit cell has such a line, cut into eight strips that share its bytes. So a circuit
steps the whole pile in one call, with every vector full, however narrow the pile is.
"""

import math
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.lattice import circuits
from samebits.automata.kernels.simd.codegen import step_at
from samebits.automata.kernels.simd.vectors import WIDTH, aligned_zeros
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import kernel

_BYTES_AT_ONCE = 1 << 35
_BETWEEN_LOOKS = 16


class _Winding(NamedTuple):
    span: int
    ghost: int
    """The bytes before and after each tile's line, which repeat the ends of the strips beside."""
    addresses: Ints
    offsets: Ints


@kernel
def _sweep(winding: _Winding, planes: Bytes, looks: int) -> bool:
    """`planes` has the shape (2, bits and a flag, bytes). True if the first is then stable."""
    span, ghost, addresses, offsets = winding
    starts = range(ghost, planes.shape[2], span + 2 * ghost)
    for _ in range(looks):
        for turn in range(_BETWEEN_LOOKS):
            old, new = planes[turn & 1], planes[~turn & 1]
            for at in starts:
                for b in range(len(old) - 1):
                    before, last = old[b][at - ghost :], old[b][at + span - ghost :]
                    first, after = old[b][at:], old[b][at + span :]
                    for i in range(ghost):
                        before[i] = last[i] << 1
                    for i in range(ghost):
                        after[i] = first[i] >> 1
            for tile, at in enumerate(starts):
                step_at(addresses[tile], old[0], new[0], at, offsets[tile], old.shape[1], span)
        same = np.uint8(255)
        for at in starts:
            flags = planes[0, -1][at:]
            for i in range(span):
                same &= flags[i]
        if same == 255:
            return True
    return False


def lean(grid: Grid, rows: Ints) -> Ints:
    """How many unit cells each of these rows is moved left, where row 0 is not moved."""
    return rows * grid.unit.shear.numerator // grid.unit.shear.denominator


def topple(heights: Bytes, grid: Grid, kind: Neighbourhood) -> tuple[Bytes, bool]:
    """Heights below twice their degrees, of shape (rows, tiles, columns) about a unit cell.

    Gives them after a second or so, and whether they are at rest. Only the tiling of `grid`
    matters. The result is true if it has all the grains and an empty rim.
    """
    (rows, tiles, columns), stencil = heights.shape, grid.stencil(kind)
    plan = circuits.plan_for(Toppling(0, False, False), grid, kind)
    assert plan is not None
    _code, lines = circuits.compiled(plan)
    pitch, down = columns + math.ceil(abs(grid.unit.shear)), np.arange(rows) - rows // 2
    starts = down * pitch - lean(grid, down)
    places = (starts - starts[0])[:, None] + np.arange(columns)
    far = max(abs(other.v * pitch + other.u) for others in stencil for other in others)
    ghost = -(-far // WIDTH) * WIDTH
    span = max(-(-(int(places.max()) + 1) // (8 * WIDTH)) * WIDTH, ghost)
    offsets = np.zeros((tiles, max(map(len, stencil))), np.int64)
    for tile, others in enumerate(stencil):
        for k, (other, u, v) in enumerate(others):
            offsets[tile, k] = (other - tile) * (span + 2 * ghost) + v * pitch + u
    planes = aligned_zeros(2 * (plan.bits + 1), tiles * (span + 2 * ghost))
    own = planes.reshape(len(planes), tiles, -1)[: plan.bits, :, ghost:-ghost]
    strips, bit = np.zeros((tiles, 8, span), np.uint8), np.arange(8, dtype=np.uint8)[:, None]
    strips.reshape(tiles, -1)[:, places] = heights.swapaxes(0, 1)
    for b, plane in enumerate(own):
        plane[:] = np.bitwise_or.reduce((strips >> b & 1) << bit, axis=1)
    winding, looks = (
        _Winding(span, ghost, lines.addresses[0], offsets),
        _BYTES_AT_ONCE // planes.size,
    )
    at_rest = _sweep(winding, planes.reshape(2, plan.bits + 1, -1), looks // _BETWEEN_LOOKS + 1)
    strips = np.bitwise_or.reduce([(plane[:, None] >> bit & 1) << b for b, plane in enumerate(own)])
    return np.asarray(strips.reshape(tiles, -1)[:, places].swapaxes(0, 1)), at_rest
