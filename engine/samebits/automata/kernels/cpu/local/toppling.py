"""One round of toppling on a line of cells that each hold less than twice their degree.

Such a cell gives each neighbour one grain at most, so the next round finds the same.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd.operations import at_most
from samebits.automata.kernels.simd.vectors import WIDTH, constant, load, repeat, store
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline


class Limits(NamedTuple):
    degrees: Ints
    """For each tile, its own degree and its neighbours', each in every byte of a word."""


def as_limits(grid: Grid, kind: Neighbourhood) -> Limits:
    stencil = grid.stencil(kind)
    degrees = np.zeros((len(stencil), 1 + max(map(len, stencil))), np.uint8)
    for row, others in zip(degrees, stencil, strict=True):
        row[: 1 + len(others)] = [len(others), *(len(stencil[other.item]) for other in others)]
    return Limits(degrees.repeat(8, axis=1).view(np.int64))


@inline
def step_toppling(rule: Limits, old: Bytes, new: Bytes, line: Line) -> None:
    degrees = rule.degrees[line.place[1]]
    for at in range(line.start, line.stop, WIDTH):
        own, limit = load(old, at), repeat(constant(degrees, 0))
        result = own - (at_most(limit, own) & limit)
        for k in range(line.degree):
            other = load(old, at + constant(line.offsets, k))
            result = result - at_most(repeat(constant(degrees, k + 1)), other)
        store(new, at, result)
