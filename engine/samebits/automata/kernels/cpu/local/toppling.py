"""The row kernel for `Toppling`: one parallel round of a sandpile whose heights are low.

Every cell must hold fewer grains than twice its degree. It then topples once at most, giving each
neighbour one grain, so the same bound holds after the round and a height always fits a byte.

A cell topples when its height reaches its degree. Degrees differ between the tiles of a unit cell,
so the kernel has a row of them for each tile, with each word holding one byte eight times:

    degrees[tile]   | the tile's degree | neighbour 0's degree | neighbour 1's | ... | 0 |
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import CellLine, load_neighbour
from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.operations import at_most
from samebits.automata.kernels.simd.vectors import WIDTH, broadcast_word, load, store
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline


class TopplingThresholds(NamedTuple):
    """The heights at which each tile and its neighbours topple."""

    degrees: Ints
    """Shape (tiles, 1 + most neighbours)."""


def as_toppling_thresholds(grid: Grid, kind: Neighbourhood) -> TopplingThresholds:
    """Tabulate the degrees of `grid` for `step_toppling`."""
    stencil = grid.stencil(kind)
    degrees = np.zeros((len(stencil), 1 + max(map(len, stencil))), np.uint8)
    for row, others in zip(degrees, stencil, strict=True):
        row[: 1 + len(others)] = [len(others), *(len(stencil[other.item]) for other in others)]
    return TopplingThresholds(degrees.repeat(8, axis=1).view(np.int64))


@inline
def step_toppling(rule: TopplingThresholds, old: Bytes, new: Bytes, line: CellLine) -> None:
    """Write the next heights of a line. `at_most` gives -1, so subtracting it adds a grain."""
    _, tile, _ = line.position
    degrees = rule.degrees[tile]
    for at in range(line.start, line.stop, WIDTH):
        heights, degree = load(old, at), broadcast_word(vectors.load_invariant(degrees, 0))
        result = heights - (at_most(degree, heights) & degree)
        for k in range(line.degree):
            other = load_neighbour(old, at, line, k)
            result = result - at_most(broadcast_word(vectors.load_invariant(degrees, k + 1)), other)
        store(new, at, result)
