"""Hashes of a tiling's geometry, for its pin."""

from functools import lru_cache

import numpy as np

from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.registry import LEVELS, PLAIN, Options
from samebits.exact.fnv import fnv1a


@lru_cache(maxsize=4096)
def fingerprint(family: str, options: Options = PLAIN) -> tuple[str, str]:
    """A hash of the coordinates' bits, and one of both neighbour lists.

    They are of a unit cell and its place in a grid, or of level 3 and a square of 500 cells.
    """
    if family in LEVELS:
        both = [Patch(family, 3, None, "dead").tiles, Patch(family, None, 500, "dead").tiles]
        points = [tiles.points[tiles.corners] for tiles in both]
        lists = [
            part for tiles in both for contacts in tiles.contacts.values() for part in contacts
        ]
    else:
        grid = Grid(family, 2, 3, "wrap", options)
        unit, tiles = grid.unit, range(grid.shape[1])
        points = [
            np.array([value for tile in tiles for point in unit.outline(tile) for value in point])
        ]
        points.append(grid.corners(0, np.arange(3), np.arange(2)))
        stencils = (*grid.stencil("edge"), *grid.stencil("touch"))
        lists = [np.array([n for others in stencils for other in (*others, (-1,)) for n in other])]
    return (
        f"{fnv1a(*(part.astype('<f8').tobytes() for part in points)):016x}",
        f"{fnv1a(*(part.astype('<i8').tobytes() for part in lists)):016x}",
    )
