"""The engine's polygons, handed to the reference, which finds their neighbours by itself."""

from functools import cache

import numpy as np

from samebits.automata.tilings.domain import cell_outlines
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from tests.reference.geometry import Graph, key, middle
from tests.reference.plane import Plane


def polygons(family, width, height):
    grid = Grid(family, width, height, "dead")
    tiles = [
        grid.tile_outlines(t, np.arange(height), np.arange(width)) for t in range(grid.shape[1])
    ]
    return [polygon for y in range(height) for tile in tiles for polygon in tile[y].tolist()]


def periods(family, width, height):
    """The rectangle repeats by the steps to the next column and the next row of a larger one."""
    larger = polygons(family, width + 1, height + 1)
    first, right, below = (
        middle(larger[i]) for i in (0, width, len(larger) // (height + 1) * height)
    )
    return [(x - first[0], y - first[1]) for x, y in (right, below)]


@cache
def graph(family, width, height):
    copies = 3 if min(width, height) < 3 else 1
    return Graph(polygons(family, width, height), periods(family, width, height), copies)


@cache
def plane(family, size):
    """A rectangle among its copies, or a patch of `size` cells within a much larger one."""
    if isinstance(size, int):
        own, around = (Patch(family, None, n, "dead") for n in (size, 12 * size))
        own, around = (cell_outlines(patch, np.arange(patch.count)) for patch in (own, around))
        taken = {key(middle(polygon)) for polygon in own}
        others = [polygon for polygon in around if key(middle(polygon)) not in taken]
        return Plane(own, others, [None] * len(others))
    own, ((ax, ay), (bx, by)) = polygons(family, *size), periods(family, *size)
    across, down = (-(-8 // side) for side in size)
    laps = [(i, j) for i in range(-across, across + 1) for j in range(-down, down + 1) if i or j]
    others = [
        [(x + i * ax + j * bx, y + i * ay + j * by) for x, y in polygon]
        for i, j in laps
        for polygon in own
    ]
    return Plane(own, others, list(range(len(own))) * len(laps))
