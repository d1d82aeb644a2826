"""The 11 tilings by regular polygons in which every vertex is alike (Kepler, 1619)."""

from typing import NamedTuple

from samebits.automata.tilings.periodic.regular import from_vertices
from samebits.automata.tilings.periodic.unit_cell import UnitCell
from samebits.exact.cyclotomic import EIGHTHS, TWELFTHS, Ring


class Archimedean(NamedTuple):
    """One polygon and two translations. Every vertex is a translate of one of its corners.

    A direction is a power of the ring's root of unity. The polygon has `sides` sides, the first in
    the direction `first_side`. The translations `a` and `b` are each the sum of unit steps in the
    directions listed.
    """

    aliases: tuple[str, ...]
    sides: int
    first_side: int
    a: tuple[int, ...]
    b: tuple[int, ...]
    ring: Ring = TWELFTHS

    def build(self) -> UnitCell:
        """Build the tiling's unit cell."""
        turn = self.ring.order // self.sides
        path = [self.first_side + k * turn for k in range(self.sides)]
        corners = [self.ring.walk(path[:k]) for k in range(self.sides)]
        return from_vertices(self.ring, self.ring.walk(self.a), self.ring.walk(self.b), corners)


TILINGS = {
    "square": Archimedean(("4.4.4.4",), 4, 0, (0,), (3,)),
    "hex": Archimedean(("6.6.6", "hexagon", "hexagonal"), 6, 1, (1, 11), (1, 3)),
    "triangle": Archimedean(("3.3.3.3.3.3", "triangular"), 3, 0, (0,), (2,)),
    "3.6.3.6": Archimedean(("kagome", "trihexagonal"), 6, 0, (0, 0), (2, 2)),
    "4.8.8": Archimedean(("truncated-square",), 8, 0, (0, 1, 7), (2, 3, 1), EIGHTHS),
    "3.12.12": Archimedean(("truncated-hexagonal",), 12, 0, (0, 0, 1, 11), (2, 2, 3, 1)),
    "3.4.6.4": Archimedean(("rhombitrihexagonal",), 6, 1, (0, 1, 11), (2, 3, 1)),
    "4.6.12": Archimedean(("truncated-trihexagonal",), 12, 0, (0, 0, 0, 1, 11), (2, 2, 2, 3, 1)),
    "3.3.3.4.4": Archimedean(("elongated-triangular",), 4, 0, (0,), (3, 2)),
    "3.3.4.3.4": Archimedean(("snub-square",), 4, 0, (0, 1), (3, 4)),
    "3.3.3.3.6": Archimedean(("snub-hexagonal",), 6, 0, (0, 0, 2), (2, 2, 4)),
}
