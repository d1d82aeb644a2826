"""The cells of a world, whichever kind of tiling they come from, and the classes of their tiles."""

import math

import numpy as np

from samebits.automata.tilings import outlines
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch, Tiles
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, Periodic
from samebits.base.arrays import Floats, Ints, Ints32

Land = Grid | Patch
"""Both have a shape, neighbours, shapes, a rim and bounds."""

_AT_ONCE = 1 << 14
_KIND_OF_SIDES = {6: 0, 3: 1, 4: 2, 8: 3, 12: 4}
"""A regular polygon is of the same kind in every tiling."""


def tile_of(land: Land, cells: Ints) -> Ints:
    """Where cells are in the arrays that `kinds` and `orientations` give."""
    return cells if isinstance(land, Patch) else cells // land.width % land.shape[1]


def centre(land: Land) -> int:
    """The cell in the middle."""
    if isinstance(land, Patch):
        return land.nearest(0, 0, 0)
    return land.height // 2 * land.shape[1] * land.width + land.width // 2


def outlines_of(land: Land, cells: Ints) -> list[list[list[float]]]:
    """These cells' points, clockwise."""
    found: dict[int, list[list[float]]] = {}
    for which, points in land.shapes(cells):
        found.update(zip(which.tolist(), points.tolist(), strict=True))
    return [found[i] for i in range(len(cells))]


def neighbour_table(land: Land, kind: Neighbourhood) -> Ints32:
    """Every cell's neighbours, clockwise: shape (cells, most), -1 for none."""
    if isinstance(land, Patch):
        return land.tiles.contacts[kind].table
    table = np.empty((land.count, int(land.degrees(kind).max())), np.int32)
    for first in range(0, land.count, _AT_ONCE):
        last = min(first + _AT_ONCE, land.count)
        table[first:last] = land.neighbours(np.arange(first, last), kind)
    return table


def _centroids(polygons: Floats) -> tuple[Floats, Floats]:
    """The centres of mass and the areas of polygons of shape (count, corners, 2)."""
    moment, area = np.zeros((len(polygons), 2)), np.zeros(len(polygons))
    for k in range(1, polygons.shape[1] - 1):
        p, q = (polygons[:, corner] - polygons[:, 0] for corner in (k, k + 1))
        part = (p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0]) / 2
        moment, area = moment + (p + q) * part[:, None], area + part
    return polygons[:, 0] + moment / (3 * area[:, None]), area


def centroids(tiles: Periodic | Tiles) -> Floats:
    """The centre of mass of each tile of a unit cell or a patch."""
    if isinstance(tiles, Tiles):
        return _centroids(tiles.points[tiles.corners])[0]
    shapes = (np.array([tiles.outline(tile)]) for tile in range(len(tiles.tiles)))
    return np.concatenate([_centroids(shape)[0] for shape in shapes])


def tile_length(land: Land) -> float:
    """The square root of the mean area of a tile."""
    if isinstance(land, Grid):
        return math.sqrt(land.unit.width * land.unit.height / land.shape[1])
    areas = _centroids(land.tiles.points[land.tiles.corners])[1]
    return math.sqrt(math.fsum(areas.tolist()) / land.count)


def _rounded(values: Floats) -> Ints:
    return np.floor(values * 256 + 0.25).astype(np.int64)


def kinds(land: Land) -> Ints:
    """A number for each shape of tile."""
    if isinstance(land, Patch):
        return land.tiles.kinds.astype(np.int64)
    shapes = [land.unit.outline(tile) for tile in range(land.shape[1])]
    measures = []
    for shape in shapes:
        lengths = [outlines.distance(*side) for side in outlines.sides(shape)]
        radii = [outlines.distance(outlines.middle(shape), point) for point in shape]
        measures.append([outlines.area(shape), math.fsum(lengths), np.ptp(lengths) + np.ptp(radii)])
    sizes = [tuple(row) for row in _rounded(np.array(measures)).tolist()]
    if all(not size[2] and len(s) in _KIND_OF_SIDES for size, s in zip(sizes, shapes, strict=True)):
        return np.array([_KIND_OF_SIDES[len(shape)] for shape in shapes])
    order = list(dict.fromkeys(size[:2] for size in sizes))
    return np.array([order.index(size[:2]) for size in sizes])


def orientations(land: Land) -> Ints:
    """A number for each set of tiles that are translates of one another."""
    if isinstance(land, Grid):
        shapes = (np.array(land.unit.outline(tile)) for tile in range(land.shape[1]))
        forms = [_rounded(shape - shape[0]).tobytes() for shape in shapes]
        order = list(dict.fromkeys(forms))
        return np.array([order.index(form) for form in forms])
    points, corners, middles, kind, _ = land.tiles
    # The way to the furthest corner, with opposite corners that are equally far taken as one.
    best, furthest = np.zeros(len(corners), np.int64), np.zeros(len(corners), np.int64)
    for corner in corners.T:
        x, y = (points[corner] - middles).T
        drop = y / (np.abs(x) + np.abs(y))
        bearing = _rounded(np.where(_rounded(x) < 0, 3 - drop, 1 + drop)) * 2 + kind
        far = _rounded(x * x + y * y)
        better = (far > furthest) | (far == furthest) & (bearing < best)
        best, furthest = np.where(better, bearing, best), np.maximum(far, furthest)
    return np.unique(best, return_inverse=True)[1]
