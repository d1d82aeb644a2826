"""The argument that tells a row kernel which cells to step, and how it reads their neighbours.

A row kernel is called as `kernel(rule, old, new, line)`. `old` and `new` hold a byte for each cell.
The caller lays them out so that neighbour k is the same distance from every cell of the line. One
load then fetches neighbour k of 64 cells:

          start + offsets[k]        start             stop
          v                         v                 v
    old   | neighbour k of each |...| the line's cells |...
    new                             | their new states |~~~|  overrun, up to a whole vector

A lattice is stored like this already. A patch copies the neighbours into such lines first.
"""

from typing import NamedTuple

from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import Vector, broadcast_byte, load, load_invariant
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import inline

Clock = tuple[int, int]
"""The key of the rule's random stream, and the number of a step."""


class CellLine(NamedTuple):
    """The cells from byte `start` up to `stop`, each of which has `degree` neighbours."""

    start: int
    stop: int
    degree: int
    offsets: Ints
    """The distance in bytes from a cell to each of its neighbours, clockwise."""
    position: tuple[int, int, int]
    """The line's row, its tile of the unit cell, and its first cell's index in cell order."""
    clock: Clock
    scratch: Bytes
    """Working space for the kernel: at least two bytes for each cell, plus four vectors."""


@inline
def load_neighbour(old: Bytes, at: int, line: CellLine, k: int) -> Vector:
    """Neighbour k of each of the 64 cells from byte `at`."""
    return load(old, at + load_invariant(line.offsets, k))


@inline
def count_neighbours(old: Bytes, at: int, line: CellLine, wanted: Vector) -> Vector:
    """For 64 cells, how many neighbours are in the `wanted` state. `equal` gives -1 for each."""
    count = broadcast_byte(0)
    for k in range(line.degree):
        count = count - equal(load_neighbour(old, at, line, k), wanted)
    return count
