"""The argument that tells a row kernel which cells to step, and where their neighbours are.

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

from samebits.base.arrays import Bytes, Ints


class CellLine(NamedTuple):
    """The cells from byte `start` up to `stop`, each of which has `degree` neighbours."""

    start: int
    stop: int
    degree: int
    offsets: Ints
    """The distance in bytes from a cell to each of its neighbours, clockwise."""
    position: tuple[int, int, int]
    """The line's row, its tile of the unit cell, and its first cell's index in cell order."""
    clock: tuple[int, int]
    """The key of the rule's random stream, and the number of the step."""
    scratch: Bytes
    """Working space for the kernel: at least two bytes for each cell, plus four vectors."""
