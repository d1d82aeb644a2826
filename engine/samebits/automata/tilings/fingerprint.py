"""Hashes of a tiling's geometry.

The engine's pins, figures' pins and searches' records all store them: keep the sampling.
"""

from functools import lru_cache

import numpy as np

from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.registry import APERIODIC, NO_OPTIONS, TilingOptions
from samebits.exact.fnv import fnv1a


@lru_cache(maxsize=4096)
def fingerprint(family: str, options: TilingOptions = NO_OPTIONS) -> tuple[str, str]:
    """Return a hash of a tiling's coordinates and a hash of its neighbour lists, in hex.

    A periodic tiling is sampled by its unit cell and by where a small grid puts tile 0. An
    aperiodic one is sampled by two patches: level 3, and a square of 500 cells. A stencil is
    hashed as each tile's neighbours, (tile, u, v), with -1 after each tile.
    """
    if family in APERIODIC:
        patches = [Patch(family, 3, None, "dead").tiles, Patch(family, None, 500, "dead").tiles]
        points = [patch.points[patch.corners] for patch in patches]
        lists = [array for patch in patches for pair in patch.neighbours.values() for array in pair]
    else:
        grid = Grid(family, width=2, height=3, boundary="wrap", options=options)
        placed = grid.tile_outlines(0, np.arange(3), np.arange(2))
        points = [np.concatenate(grid.unit.polygons), placed]
        stencils = (*grid.stencil("edge"), *grid.stencil("touch"))
        lists = [np.array([n for others in stencils for other in (*others, (-1,)) for n in other])]
    coordinates = b"".join(array.astype("<f8").tobytes() for array in points)
    neighbours = b"".join(array.astype("<i8").tobytes() for array in lists)
    return f"{fnv1a(coordinates):016x}", f"{fnv1a(neighbours):016x}"
