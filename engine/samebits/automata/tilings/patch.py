"""A finite piece of an aperiodic tiling, with a boundary.

A construction in `aperiodic` gives a `RawPatch`. This module merges its corners into shared
vertices, chooses and orders the cells, and tabulates their neighbours.

Cells are numbered in strips from the top, and from the left within a strip. A strip is about
eight tiles high, so that cells which are near in the order are near in the plane.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings import neighbour_kernels as kernels
from samebits.automata.tilings.aperiodic import ammann_beenker, monotiles, penrose, pinwheel
from samebits.automata.tilings.aperiodic.raw_patch import Centre, RawPatch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import APERIODIC
from samebits.base.arrays import Bools, Bytes, Floats, Ints, Ints32
from samebits.base.errors import InputError

_CHUNK_ROWS = 1 << 16
"""Large arrays are converted in chunks, which keeps the temporary arrays small."""
_RESOLUTION = 1024
"""Positions are compared after rounding to 1/1024 of a unit."""
_STRIP_TILES = 8
_CONSTRUCTIONS: dict[str, Callable[[int | None, float, float, Centre], RawPatch]] = {
    "penrose-kd": partial(penrose.construct, penrose.KITES),
    "penrose-rhomb": partial(penrose.construct, penrose.RHOMBS),
    "hat": partial(monotiles.construct, monotiles.HAT),
    "spectre": partial(monotiles.construct, monotiles.SPECTRE),
    "ammann-beenker": ammann_beenker.construct,
    "pinwheel": pinwheel.construct,
}


class NeighbourTable(NamedTuple):
    """The neighbours of a patch's cells, for one kind of neighbourhood."""

    table: Ints32
    """Shape (cells, largest degree), clockwise. -1 is a tile outside the patch, or padding."""
    degrees: Bytes
    """Each cell's number of neighbours in the endless tiling."""


NeighbourTables = dict[Neighbourhood, NeighbourTable]


class PatchGeometry(NamedTuple):
    """The geometry of a patch, as arrays in cell order. All its tiles have equally many sides."""

    points: Floats
    """Shape (vertices, 2), with the patch's centre at the origin. Some belong to no cell."""
    corners: Ints32
    """Shape (cells, sides): indices into `points`, clockwise."""
    middles: Floats
    """Shape (cells, 2): the mean of each tile's corners."""
    shape_classes: Bytes
    """Each tile's shape class, 0 or 1, such as kite or dart."""
    neighbours: NeighbourTables


def quantise(values: Floats, resolution: int) -> Ints:
    """Round to multiples of 1 / `resolution`, so that values equal but for rounding error tie.

    The offset is a quarter, because many exact values lie on whole or half multiples.
    """
    return np.floor(values * resolution + 0.25).astype(np.int64)


def _merge_vertices(keys: Ints, to_xy: Callable[[Ints], Floats]) -> tuple[Floats, Ints32]:
    """Return the distinct points, and each corner's index into them. This overwrites `keys`."""
    corners, flat = np.empty(keys.shape, np.int32), keys.reshape(-1)
    count = kernels.number_vertices(flat, np.full(keys.size + 1, -1, np.int32), corners.reshape(-1))
    points = np.empty((count, 2))
    for first in range(0, count, _CHUNK_ROWS):
        points[first : first + _CHUNK_ROWS] = to_xy(flat[first : min(first + _CHUNK_ROWS, count)])
    return points, corners


def _find_neighbours(corners: Ints32, chosen: Ints, most: int) -> NeighbourTables:
    """Tabulate up to `most` neighbours of each chosen tile, numbered by their place in `chosen`."""
    twins, sides = np.empty(corners.size, np.int32), corners.shape[1]
    heads = np.full(corners.max() + 1, -1, np.int32)
    kernels.find_twins(corners.ravel(), sides, heads, np.empty_like(twins), twins)
    cell_of = np.full(len(corners) + 1, -1, np.int32)  # the last item maps -1 to -1
    cell_of[chosen] = np.arange(len(chosen))
    found: NeighbourTables = {}
    for kind in ("edge", "touch"):
        table = np.full((len(chosen), most if kind == "touch" else min(most, sides)), -1, np.int32)
        degrees = np.empty(len(chosen), np.uint8)
        kernels.list_neighbours(twins, sides, chosen, kind == "touch", table, degrees)
        for first in range(0, len(table), _CHUNK_ROWS):
            table[first : first + _CHUNK_ROWS] = cell_of[table[first : first + _CHUNK_ROWS]]
        found[kind] = NeighbourTable(table, degrees)
    return found


def _cell_order(middles: Floats, tile_area: float) -> Ints:
    """Return the permutation that sorts tiles by strip, then by x, then by y."""
    x, y = quantise(middles.T, _RESOLUTION)
    height = round(_STRIP_TILES * _RESOLUTION * math.sqrt(tile_area))
    strip, y = np.divmod(y, height)
    return np.argsort(((strip << 32) + x) * height + y, kind="stable")


@lru_cache(maxsize=2)
def build(
    family: str, level: int | None, cells: int | None, centre: Centre = (0, 0), margin: float = 0
) -> PatchGeometry:
    """Build the supertile of `level`, or the smallest square about `centre` with `cells` tiles.

    With a `margin`, the arrays go on after the patch's cells with at least all the tiles that lie
    within that distance of them.
    """
    _, extent, tile_area, max_degree, _ = APERIODIC[family]
    half_side = math.sqrt((cells or 0) * tile_area) / 2 + 2 * math.sqrt(tile_area)
    if any(centre) and max(map(abs, centre)) + half_side + margin > extent:
        limit = f"{family} is built up to {extent:,} from its middle on each axis"
        advice = "Give a nearer centre, or fewer cells"
        raise InputError(f"{limit}, and a patch about {list(centre)} goes further. {advice}")
    keys, classes, inside, to_xy = _CONSTRUCTIONS[family](level, half_side, margin, centre)
    points, corners = _merge_vertices(keys, to_xy)
    del keys
    middles = np.zeros((len(corners), 2))
    for corner in corners.T:
        middles += points[corner]
    middles /= corners.shape[1]
    if inside is None:
        assert cells is not None
        distances = quantise(np.abs(middles).max(axis=1), _RESOLUTION)
        inside = distances <= np.partition(distances, cells - 1)[cells - 1]
    chosen = np.flatnonzero(inside)[_cell_order(middles[inside], tile_area)]
    if margin:
        chosen = np.concatenate([chosen, np.flatnonzero(~inside)])
    neighbours = _find_neighbours(corners, chosen, max_degree)
    assert neighbours["touch"].degrees[: inside.sum()].all(), "a cell is not surrounded by tiles"
    return PatchGeometry(points, corners[chosen], middles[chosen], classes[chosen], neighbours)


@dataclass(frozen=True)
class Patch:
    """The supertile of `level`, or a square of at least `cells` tiles about the point `centre`.

    One of `level` and `cells` is None, and `boundary` is "dead" or "live". To code that works on
    the rows of a `Grid`, a patch looks like a single row.
    """

    family: str
    level: int | None
    cells: int | None
    boundary: str
    centre: Centre = (0, 0)
    height = 1
    wraps = False

    @cached_property
    def tiles(self) -> PatchGeometry:
        """The patch's geometry, which is built on first use."""
        return build(self.family, self.level, self.cells, self.centre)

    def surroundings(self, distance: float = 0, steps: int = 0) -> PatchGeometry:
        """Return the geometry of the cells, followed by that of the tiles around the patch.

        Those include every tile that is within `distance`, or `steps` neighbours, of a cell.
        """
        margin = distance + (steps + 1) * APERIODIC[self.family].tile_diameter
        return build(self.family, self.level, self.cells, self.centre, margin)

    @property
    def count(self) -> int:
        """The number of cells."""
        return len(self.tiles.corners)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of an array of the cells: (1, 1, cells)."""
        return 1, 1, self.count

    @property
    def description(self) -> str:
        """The line of text that stands for the patch in the state hash."""
        size = f"cells {self.cells}" if self.level is None else f"level {self.level}"
        centre = " centre {} {}".format(*self.centre) if any(self.centre) else ""
        return f"{self.family} {size} {self.boundary}{centre}"

    def degrees(self, kind: Neighbourhood) -> Bytes:
        """Return each cell's number of neighbours in the endless tiling: shape (1, 1, cells)."""
        return self.tiles.neighbours[kind].degrees.reshape(self.shape)

    def neighbours(self, cells: Ints, kind: Neighbourhood) -> Ints:
        """Return these cells' neighbours, clockwise: shape (cells, largest degree), -1 for none."""
        return self.tiles.neighbours[kind].table[cells].astype(np.int64)

    def edge_starts(self, cell: int) -> list[int]:
        """Return, for each edge neighbour, the index of the corner where the shared sides begin."""
        tiles = self.surroundings()
        table, degrees = tiles.neighbours["edge"]
        starts = []
        for other in table[cell, : degrees[cell]]:
            shared = np.isin(tiles.corners[cell], tiles.corners[other])
            starts.append(int(np.flatnonzero(shared & ~np.roll(shared, 1))[0]))
        return starts

    def outline_batches(self, cells: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Yield these cells' outlines in batches, as a `Grid` does. Here one batch holds all."""
        yield np.arange(len(cells)), self.tiles.points[self.tiles.corners[cells]]

    def boundary_mask(self) -> Bools:
        """Return a flat mask of the cells that touch a tile outside the patch."""
        table, degrees = self.tiles.neighbours["touch"]
        return np.asarray((table >= 0).sum(axis=1) < degrees)

    def nearest_cell(self, x: float, y: float, rank: int) -> int:
        """Return the cell whose middle is nearest to (x, y) for `rank` 0, the next for 1, etc."""
        dx, dy = (self.tiles.middles - (x, y)).T
        # These stay floats, because a far point's squared distance would overflow an integer.
        distances = np.floor((dx * dx + dy * dy) * _RESOLUTION + 0.25)
        close = np.flatnonzero(distances <= np.partition(distances, rank)[rank])
        return int(close[np.argsort(distances[close], kind="stable")[rank]])

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The bounding box of all the tiles: left, top, right and bottom, in units of length."""
        used = np.zeros(len(self.tiles.points), bool)
        used[self.tiles.corners] = True
        points = self.tiles.points[used]
        return tuple(points.min(axis=0).tolist() + points.max(axis=0).tolist())
