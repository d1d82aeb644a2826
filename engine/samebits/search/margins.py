"""Where a pattern on a bounded land stops behaving as it would on the endless tiling."""

import numpy as np

from samebits.automata.tilings.domain import Domain
from samebits.base.arrays import Ints32


def safe_rings(land: Domain, rings: Ints32) -> Ints32:
    """The rings, with -1 where a cell could set one whose neighbours are not all there."""
    rim, marked = np.flatnonzero(land.boundary_mask()), np.append(rings, np.int32(0))
    marked[rim] = marked[land.neighbours(rim, "touch")] = -1
    return marked[:-1]
