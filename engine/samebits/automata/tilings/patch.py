"""A piece of an aperiodic tiling, with a boundary.

Cells go in strips from the top, each from the left. A strip is eight tiles high, so that cells
which are near in the order are near in the plane.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings import contact_kernels as contact
from samebits.automata.tilings.aperiodic import ammann_beenker, monotiles, penrose, pinwheel
from samebits.automata.tilings.aperiodic.raw_patch import Centre, Laid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import EXTENTS
from samebits.base.arrays import Bools, Bytes, Floats, Ints, Ints32
from samebits.base.errors import InputError

_AT_ONCE = 1 << 16


class _Family(NamedTuple):
    lay: Callable[[int | None, float, float, Centre], Laid]
    tile_area: float
    """On average, and rounded up."""
    most_neighbours: int
    diameter: float
    """Of its widest tile, rounded up."""


_FAMILIES = {
    "penrose-kd": _Family(partial(penrose.lay, penrose.KITES), 0.51, 10, 1.7),
    "penrose-rhomb": _Family(partial(penrose.lay, penrose.RHOMBS), 0.82, 11, 2),
    "hat": _Family(partial(monotiles.lay, monotiles.HAT), 13.9, 7, 7),
    "spectre": _Family(partial(monotiles.lay, monotiles.SPECTRE), 8.2, 7, 5),
    "ammann-beenker": _Family(ammann_beenker.lay, 0.83, 12, 2),
    "pinwheel": _Family(pinwheel.lay, 1.0, 17, 2.3),
}


class Contacts(NamedTuple):
    table: Ints32
    """Each cell's neighbours, clockwise. -1 is one past the rim, or fills the row."""
    degrees: Bytes
    """How many it has in the endless tiling."""


class Tiles(NamedTuple):
    points: Floats
    corners: Ints32
    """Shape (cells, sides): indices into `points`, clockwise."""
    middles: Floats
    kinds: Bytes
    contacts: dict[Neighbourhood, Contacts]


def _shared_vertices(keys: Ints, xy: Callable[[Ints], Floats]) -> tuple[Floats, Ints32]:
    corners, flat = np.empty(keys.shape, np.int32), keys.reshape(-1)
    count = contact.number_vertices(flat, np.full(keys.size + 1, -1, np.int32), corners.reshape(-1))
    points = np.empty((count, 2))
    for first in range(0, count, _AT_ONCE):
        points[first : first + _AT_ONCE] = xy(flat[first : min(first + _AT_ONCE, count)])
    return points, corners


def _contacts(
    corners: Ints32, vertices: int, chosen: Ints, most: int
) -> dict[Neighbourhood, Contacts]:
    twins, sides = np.empty(corners.size, np.int32), corners.shape[1]
    contact.pair_sides(
        corners.ravel(), sides, np.full(vertices, -1, np.int32), np.empty_like(twins), twins
    )
    numbers = np.full(len(corners) + 1, -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    found: dict[Neighbourhood, Contacts] = {}
    for kind in ("edge", "touch"):
        table = np.full((len(chosen), most if kind == "touch" else min(most, sides)), -1, np.int32)
        degrees = np.empty(len(chosen), np.uint8)
        contact.list_neighbours(twins, sides, chosen, kind == "touch", table, degrees)
        for first in range(0, len(table), _AT_ONCE):
            table[first : first + _AT_ONCE] = numbers[table[first : first + _AT_ONCE]]
        found[kind] = Contacts(table, degrees)
    return found


@lru_cache(maxsize=2)
def build(
    family: str, level: int | None, cells: int | None, centre: Centre = (0, 0), spare: float = 0
) -> Tiles:
    """A level of the tiling, or else the smallest square about its centre with so many cells.

    With a distance to `spare`, the tiles that are so near to those, and some more, follow them.
    """
    lay, area, most, _ = _FAMILIES[family]
    half = math.sqrt((cells or 0) * area) / 2 + 2 * math.sqrt(area)
    if any(centre) and max(map(abs, centre)) + half + spare > EXTENTS[family]:
        raise InputError(
            f"{family} is built up to {EXTENTS[family]:,} from its middle on each axis"
        )
    keys, kinds, inside, xy = lay(level, half, spare, centre)
    points, corners = _shared_vertices(keys, xy)
    del keys
    middles = np.zeros((len(corners), 2))
    for corner in corners.T:
        middles += points[corner]
    middles /= corners.shape[1]
    # Rounded, so that tiles which lie alike are treated alike.
    x, y = np.floor(middles.T * 1024 + 0.25).astype(np.int64)
    if inside is None:
        assert cells is not None
        far = np.floor(np.abs(middles).max(axis=1) * 1024 + 0.25)
        inside = far <= np.partition(far, cells - 1)[cells - 1]
    chosen, strip = np.flatnonzero(inside), round(8 * 1024 * math.sqrt(area))
    x, (strips, y) = x[chosen], np.divmod(y[chosen], strip)
    chosen = chosen[np.argsort(((strips << 32) + x) * strip + y, kind="stable")]
    del x, y, strips
    own = len(chosen)
    if spare:
        chosen = np.concatenate([chosen, np.flatnonzero(~inside)])
    contacts = _contacts(corners, len(points), chosen, most)
    assert contacts["touch"].degrees[:own].all(), "the construction left no ring to spare"
    return Tiles(points, corners[chosen], middles[chosen], kinds[chosen], contacts)


@dataclass(frozen=True)
class Patch:
    """To code that goes by rows, it is one row of cells."""

    family: str
    level: int | None
    cells: int | None
    boundary: str
    centre: Centre = (0, 0)
    height = 1
    wraps = False

    @cached_property
    def tiles(self) -> Tiles:
        return build(self.family, self.level, self.cells, self.centre)

    def surroundings(self, distance: float = 0, steps: int = 0) -> Tiles:
        """The cells, and then the endless tiling's others within a distance or so many steps."""
        spare = distance + (steps + 1) * _FAMILIES[self.family].diameter
        return build(self.family, self.level, self.cells, self.centre, spare)

    @property
    def count(self) -> int:
        return len(self.tiles.corners)

    @property
    def shape(self) -> tuple[int, int, int]:
        return 1, 1, self.count

    @property
    def description(self) -> str:
        size = f"cells {self.cells}" if self.level is None else f"level {self.level}"
        about = " centre {} {}".format(*self.centre) * any(self.centre)
        return f"{self.family} {size} {self.boundary}{about}"

    def degrees(self, kind: Neighbourhood) -> Bytes:
        """How many neighbours each cell has in the endless tiling, in the shape of the cells."""
        return self.tiles.contacts[kind].degrees.reshape(self.shape)

    def neighbours(self, cells: Ints, kind: Neighbourhood) -> Ints:
        """These cells' neighbours, clockwise: shape (cells, most), -1 for none."""
        return self.tiles.contacts[kind].table[cells].astype(np.int64)

    def corners_of(self, cell: int) -> list[int]:
        """For each edge neighbour, the point of the outline where the shared side begins."""
        tiles = self.surroundings()
        table, degrees = tiles.contacts["edge"]
        own, found = tiles.corners[cell], []
        for other in table[cell, : degrees[cell]]:
            shared = np.isin(own, tiles.corners[other])
            found.append(int(np.flatnonzero(shared & ~np.roll(shared, 1))[0]))
        return found

    def shapes(self, cells: Ints) -> Iterator[tuple[Ints, Floats]]:
        yield np.arange(len(cells)), self.tiles.points[self.tiles.corners[cells]]

    def rim(self) -> Bools:
        table, degrees = self.tiles.contacts["touch"]
        return np.asarray((table >= 0).sum(axis=1) < degrees)

    def nearest(self, x: float, y: float, rank: int) -> int:
        """The cell whose middle is nearest to a point, or the next nearest, and so on."""
        dx, dy = (self.tiles.middles - (x, y)).T
        far = np.floor((dx * dx + dy * dy) * 1024 + 0.25)
        close = np.flatnonzero(far <= np.partition(far, rank)[rank])
        return int(close[np.argsort(far[close], kind="stable")[rank]])

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        used = np.zeros(len(self.tiles.points), bool)
        used[self.tiles.corners] = True
        points = self.tiles.points[used]
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return left, top, right, bottom
