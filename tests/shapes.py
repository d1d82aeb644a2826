"""The engine's polygons, handed to the reference, which finds their neighbours by itself."""

from functools import cache

import numpy as np

from samebits.tilings.grid import Grid
from tests.reference.geometry import Graph, middle


def polygons(family, width, height):
    grid = Grid(family, width, height, "dead")
    tiles = [grid.corners(t, np.arange(height), np.arange(width)) for t in range(grid.shape[1])]
    return [polygon for y in range(height) for tile in tiles for polygon in tile[y].tolist()]


@cache
def graph(family, width, height):
    """The rectangle repeats by the steps to the next column and the next row of a larger one."""
    larger = polygons(family, width + 1, height + 1)
    first, right, below = (
        middle(larger[i]) for i in (0, width, len(larger) // (height + 1) * height)
    )
    periods = [(x - first[0], y - first[1]) for x, y in (right, below)]
    return Graph(
        polygons(family, width, height), periods, copies=3 if min(width, height) < 3 else 1
    )
