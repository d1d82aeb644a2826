"""Stabilising a sandpile that is far from any boundary, by bit-slicing with helical boundaries.

The rows of a window are laid end to end, so that each neighbour is at one fixed offset. Each tile
of the unit cell has such a line. It is cut into eight strips, and strip k is bit k of each byte.
So one call of a circuit steps the whole pile with every vector full, however narrow the pile is.

    one plane, for each tile:  | halo |      span bytes      | halo |
                        bit 0:          strip 0               1 begins
                        bit 1:  0 ends  strip 1               2 begins

There is a plane for each bit of a height, and a last one that flags the cells that did not change.
"""

import math
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels import circuits
from samebits.automata.kernels.simd.codegen import step_at
from samebits.automata.kernels.simd.vectors import WIDTH, aligned_zeros
from samebits.automata.rules.forms import Toppling
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import kernel

_BYTES_AT_ONCE = 1 << 35
"""The work of one call, after which Python can handle Ctrl-C."""
_STEPS_PER_CHECK = 16
"""An even number, so that the result is always in the first set of planes."""


class _Helix(NamedTuple):
    span: int
    halo: int
    """The bytes before and after each tile's line, which repeat the ends of the strips beside."""
    addresses: Ints
    """The address of each tile's circuit."""
    offsets: Ints
    """For each tile, the bytes from a cell to its neighbours."""


@kernel
def _sweep(helix: _Helix, planes: Bytes, checks: int) -> bool:
    """Step `planes`, of shape (2, bits + 1, bytes). Gives whether the pile became stable.

    Each step first fills the halos. A shift by one bit moves to the strip before or after.
    """
    span, halo, addresses, offsets = helix
    starts = range(halo, planes.shape[2], span + 2 * halo)
    for _ in range(checks):
        for step in range(_STEPS_PER_CHECK):
            old, new = planes[step & 1], planes[~step & 1]
            for at in starts:
                for b in range(len(old) - 1):
                    before, last = old[b][at - halo :], old[b][at + span - halo :]
                    first, after = old[b][at:], old[b][at + span :]
                    for i in range(halo):
                        before[i] = last[i] << 1
                    for i in range(halo):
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


def row_shear(grid: Grid, rows: Ints) -> Ints:
    """Count the unit cells by which each of `rows` is moved left, where row 0 is not moved."""
    return rows * grid.unit.shear.numerator // grid.unit.shear.denominator


def topple(heights: Bytes, grid: Grid, kind: Neighbourhood) -> tuple[Bytes, bool]:
    """Topple a window for a second or so. Gives the new heights, and whether they are stable.

    `heights` has the shape (rows, tiles, columns), and each is below twice its degree. Only the
    tiling of `grid` matters. The result is valid only if no grain has reached the window's edge.
    """
    (rows, tiles, columns), stencil = heights.shape, grid.stencil(kind)
    plan = circuits.plan_for(Toppling(grains=0, rain=False, settles=False), grid, kind)
    assert plan is not None
    _code_owner, compiled = circuits.compile_plan(plan)
    pitch, down = columns + math.ceil(abs(grid.unit.shear)), np.arange(rows) - rows // 2
    starts = down * pitch - row_shear(grid, down)
    places = (starts - starts[0])[:, None] + np.arange(columns)
    reach = max(abs(other.v * pitch + other.u) for others in stencil for other in others)
    halo = -(-reach // WIDTH) * WIDTH
    span = max(-(-(int(places.max()) + 1) // (8 * WIDTH)) * WIDTH, halo)
    offsets = np.zeros((tiles, max(map(len, stencil))), np.int64)
    for tile, others in enumerate(stencil):
        for k, (other, u, v) in enumerate(others):
            offsets[tile, k] = (other - tile) * (span + 2 * halo) + v * pitch + u
    planes = aligned_zeros(2 * (plan.bits + 1), tiles * (span + 2 * halo))
    interior = planes.reshape(len(planes), tiles, -1)[: plan.bits, :, halo:-halo]
    strips, bit = np.zeros((tiles, 8, span), np.uint8), np.arange(8, dtype=np.uint8)[:, None]
    strips.reshape(tiles, -1)[:, places] = heights.swapaxes(0, 1)
    for b, plane in enumerate(interior):
        plane[:] = np.bitwise_or.reduce((strips >> b & 1) << bit, axis=1)
    helix = _Helix(span, halo, compiled.addresses[0], offsets)
    checks = _BYTES_AT_ONCE // planes.size // _STEPS_PER_CHECK + 1
    is_stable = _sweep(helix, planes.reshape(2, plan.bits + 1, -1), checks)
    strips = np.bitwise_or.reduce([(p[:, None] >> bit & 1) << b for b, p in enumerate(interior)])
    return np.asarray(strips.reshape(tiles, -1)[:, places].swapaxes(0, 1)), is_stable
