"""What a local rule is told of the cells that it is to step."""

from typing import NamedTuple

from samebits.base.arrays import Bytes, Ints


class Line(NamedTuple):
    """Cells of one byte each, side by side. A rule may run on past them to a whole vector."""

    start: int
    stop: int
    degree: int
    offsets: Ints
    """From a cell to each of its neighbours."""
    place: tuple[int, int, int]
    """The row, the tile, and the first cell's number in cell order."""
    clock: tuple[int, int]
    """The key of the rule's stream, and the number of the step."""
    spare: Bytes
    """Scratch, of two bytes for a cell and four vectors more."""
