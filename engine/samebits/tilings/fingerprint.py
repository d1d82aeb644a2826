"""Hashes of a tiling's geometry, for its pin."""

from functools import cache

import numpy as np

from samebits.exact.fnv import fnv1a
from samebits.tilings.grid import Grid


@cache
def fingerprint(family: str) -> tuple[str, str]:
    """A hash of the coordinates' bits, and one of both neighbour lists, on a torus of 6 by 5."""
    grid = Grid(family, 6, 5, "wrap")
    rows, columns = np.arange(grid.height), np.arange(grid.width)
    corners = [grid.corners(tile, rows, columns).astype("<f8") for tile in range(grid.shape[1])]
    lists = [grid.neighbours("edge", rows), grid.neighbours("touch", rows)]
    return (
        f"{fnv1a(*(part.tobytes() for part in corners)):016x}",
        f"{fnv1a(*(part.astype('<i8').tobytes() for part in lists)):016x}",
    )
