"""Which part of a world a picture shows as the world steps, and where a scene's coordinates fall.

A view's *state* is bounded, and its cells are those that are drawn. On the open plane it is a crop.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from samebits.automata.kernels.unbounded.tree_statistics import Box
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.coordinates import cell_at
from samebits.automata.scene.keys import CellFigure
from samebits.automata.tilings.domain import centroids
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.view.framing import Framing, frame
from samebits.automata.view.viewport import viewport_of
from samebits.base.arrays import Bools, Floats, Ints
from samebits.base.errors import InputError
from samebits.drawing import polygons
from samebits.drawing.polygons import Point, Rectangle

_MOST_TILES_IN_A_BOX = 20_000
"""A larger box is drawn as a rectangle, as its tiles are then too small to be seen."""


def view_of(world: Simulation, figure: CellFigure, room: int) -> View:
    """The view that a figure asks for, of a world as it is now."""
    if isinstance(world.state, OpenState):
        view: View = _OpenView(world, figure, room)
    elif figure.follow and isinstance(world.state.grid, Grid) and world.state.grid.wraps:
        view = _TorusView(world, figure, room)
    else:
        view = View(world, figure, room)
    view.update()
    return view


def _occupied(state: WorldState) -> Bools:
    """Which cells are non-zero in some field or hold an ant, in the grid's shape."""
    occupied = np.zeros(state.grid.shape, bool)
    for field in state.fields:
        occupied |= field.cells.reshape(occupied.shape) != 0
    for x, y, tile, *_ in (row for group in state.ants for row in group.rows.tolist()):
        occupied[y, tile, x] = True
    return occupied


class View:
    """A view of a bounded world. To follow the cells, it frames them anew."""

    block = 1
    """How many unit cells a side one of the state's stands for."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        self.world, self._figure, self._room = world, figure, room
        self._centre: Point | None = None
        self.framing = frame(self.state.grid, figure, room)
        self._whole_tiles: Framing | None = None

    @property
    def state(self) -> WorldState:
        """What is in view of the world."""
        return self.state_of(self.world)

    def state_of(self, world: Simulation) -> WorldState:
        """What would be in view of this world at another time."""
        return world.state

    def update(self) -> None:
        """Follow the cells after a step, if the figure does. This may replace `framing`."""
        if self._figure.follow:
            self._follow()

    def _follow(self) -> None:
        domain, occupied = self.state.grid, _occupied(self.state)
        if not occupied.any():
            centre = None
        elif isinstance(domain, Patch):
            middles = domain.tiles.middles[occupied.ravel()]
            centre = tuple(((middles.min(axis=0) + middles.max(axis=0)) / 2).tolist())
        else:
            y, x = (np.flatnonzero(occupied.any(axis=others)) for others in ((1, 2), (0, 1)))
            # Whole unit cells, so that the edges of squares stay where they were among the pixels.
            shift = (x[0] + x[-1] + 1 - domain.width) // 2, (y[0] + y[-1] + 1 - domain.height) // 2
            left, top, right, bottom = domain.bounds
            dx, dy = int(shift[0]) * domain.unit.width, int(shift[1]) * domain.unit.height
            centre = (left + right) / 2 + dx, (top + bottom) / 2 + dy
        if centre != self._centre:
            self._centre, self.framing = centre, frame(domain, self._figure, self._room, centre)
            self._whole_tiles = None

    @property
    def whole_tiles(self) -> Framing:
        """The framing again, with no gaps between its tiles."""
        if self._whole_tiles is None:
            figure = replace(self._figure, outline=0)
            self._whole_tiles = frame(self.state.grid, figure, self._room, self._centre)
        return self._whole_tiles

    def shown_at(self, places: Ints) -> Ints:
        """The state's cells that are drawn in the places of some of the framing's cells."""
        return places

    def _places_of(self, cells: Ints) -> Ints:
        """The inverse of `shown_at`."""
        return cells

    def _place_of(self, x: int, y: int) -> tuple[int, int]:
        """The unit cell of the framing in which one of the world's is drawn."""
        return x, y

    def cell(self, entry: Sequence[int]) -> int | None:
        """The state's index for a cell as a scene gives it, or None if the state lacks it."""
        return cell_at(tuple(entry), self.state.grid)

    def outlines(self, cells: Iterable[int], whole: bool = False) -> list[Floats]:
        """The points in pixels of those of the state's cells that might show.

        With `whole`, they reach to the middle of the lines between tiles.
        """
        places = self._places_of(np.fromiter(cells, np.int64)).tolist()
        found = map((self.whole_tiles if whole else self.framing).outline, places)
        return [outline for outline in found if outline is not None]

    def locate(self, position: Sequence[float]) -> Point:
        """Where the middle of a cell falls in the picture. Its x and y may be fractions."""
        (x, y, tile), domain = (*position, 0)[:3], self.framing.domain
        if isinstance(domain, Patch):
            if len(position) > 2:
                x, y = domain.tiles.middles[cell_at(_whole(position), domain)].tolist()
            return self.framing.to_pixels(x, y)
        if tile not in range(domain.shape[1]):
            raise InputError(f"the tile is from 0 to {domain.shape[1] - 1}, not {tile:g}")
        column, row = self._place_of(round(x), round(y))
        unit, (across, down) = domain.unit, centroids(domain.unit)[int(tile)].tolist()
        u = column - domain.row_shift(row) + (x - round(x)) / self.block
        v = row + (y - round(y)) / self.block
        return self.framing.to_pixels(
            across + u * unit.width + row * unit.skew, down + v * unit.height
        )

    def region(self, box: Rectangle | None, cells: Sequence[Sequence[float]]) -> list[Floats]:
        """The outlines of the tiles in a box, and of some more."""
        found = (self.cell(_whole(cell)) for cell in cells)
        outlines = self.outlines((cell for cell in found if cell is not None), whole=True)
        return self._box_outlines(box) + outlines if box else outlines

    def _box_outlines(self, box: Rectangle) -> list[Floats]:
        (x, y, width, height), domain, scale = box, self.framing.domain, self.framing.scale
        if isinstance(domain, Patch):
            across, down = (domain.tiles.middles - (x, y)).T
            inside = np.flatnonzero(
                (across >= 0) & (across < width) & (down >= 0) & (down < height)
            )
            if len(inside) <= _MOST_TILES_IN_A_BOX:
                return self.outlines(inside.tolist(), whole=True)
            return [polygons.rectangle(*self.locate((x, y)), width * scale, height * scale)]
        tiles, scale = range(domain.shape[1]), scale / self.block
        count = math.ceil(width) * math.ceil(height) * len(tiles)
        if domain.family == "square" or self.block > 1 or count > _MOST_TILES_IN_A_BOX:
            across, down = domain.unit.width * scale, domain.unit.height * scale
            left, top = np.subtract(self.locate((x, y)), (across / 2, down / 2)).tolist()
            return [polygons.rectangle(left, top, width * across, height * down)]
        columns, rows = (
            range(math.ceil(a), math.ceil(a + n)) for a, n in ((x, width), (y, height))
        )
        places = (self._place_of(column, row) for row in rows for column in columns)
        on_grid = [(c, r) for c, r in places if 0 <= c < domain.width and 0 <= r < domain.height]
        found = (
            self.whole_tiles.outline(cell_at((*at, t), domain)) for at in on_grid for t in tiles
        )
        return [outline for outline in found if outline is not None]


def _whole(position: Sequence[float]) -> tuple[int, ...]:
    if not all(float(number).is_integer() for number in position):
        raise InputError(f"a cell has whole coordinates, not {list(position)}")
    return tuple(map(int, position))


class _TorusView(View):
    """A view that follows on a torus, by moving the cells under a fixed framing."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        super().__init__(world, figure, room)
        assert isinstance(world.state.grid, Grid)
        self._grid, self._offset = world.state.grid, (0, 0)

    def _follow(self) -> None:
        grid, occupied = self._grid, _occupied(self.state)
        x, y = (_circular_middle(occupied.any(axis=others)) for others in ((0, 1), (1, 2)))
        column, row = grid.width // 2, grid.height // 2
        self._offset = x - grid.row_shift(y) - column + grid.row_shift(row), y - row

    def _translate(self, x: Ints, y: Ints, sign: int) -> tuple[Ints, Ints]:
        """Move unit cells by the offset, which is in lattice coordinates, or back."""
        grid, (du, dv) = self._grid, self._offset
        column = x - grid.row_shifts(y) + sign * du + grid.row_shifts(y + sign * dv)
        return column % grid.width, (y + sign * dv) % grid.height

    def _translate_cells(self, cells: Ints, sign: int) -> Ints:
        y, tile, x = np.unravel_index(cells, self._grid.shape)
        x, y = self._translate(x, y, sign)
        return np.asarray(np.ravel_multi_index((y, tile, x), self._grid.shape))

    def shown_at(self, places: Ints) -> Ints:
        return self._translate_cells(places, 1)

    def _place_of(self, x: int, y: int) -> tuple[int, int]:
        column, row = self._translate(np.array(x), np.array(y), -1)
        return int(column), int(row)

    def _places_of(self, cells: Ints) -> Ints:
        return self._translate_cells(cells, -1)


def _circular_middle(occupied: Bools) -> int:
    """The middle of the shortest arc of a ring that holds all of its occupied places."""
    places, size = np.flatnonzero(occupied), len(occupied)
    if len(places) in (0, size):
        return size // 2
    gaps = np.diff(places, prepend=places[-1] - size)
    first = int(gaps.argmax())
    return int(places[first] + (size - gaps[first] + 1) // 2) % size


class _OpenView(View):
    """A crop of the open plane. To follow the cells, it moves the crop."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        assert isinstance(world.state, OpenState)
        self._box, self._shrink, figure = viewport_of(world.state, figure, room)
        self.block = 1 << self._shrink
        self._last_crop: tuple[WorldState, Box, WorldState] | None = None
        """The last open state that was cropped, the box, and the crop."""
        super().__init__(world, figure, room)

    @property
    def _plane(self) -> OpenState:
        assert isinstance(self.world.state, OpenState)
        return self.world.state

    def state_of(self, world: Simulation) -> WorldState:
        state, last = world.state, self._last_crop
        assert isinstance(state, OpenState)
        if last is None or last[0] is not state or last[1] != self._box:
            last = self._last_crop = state, self._box, state.crop(self._box, self._shrink)
        return last[2]

    def _follow(self) -> None:
        box, plane = self._box, self._plane.grid
        if cells := self._plane.bounds(with_ants=True):
            left = (cells.left + cells.right - box.width * self.block) // 2 >> self._shrink
            top = (cells.top + cells.bottom - box.height * self.block) // 2 >> self._shrink
            if plane.boundary != "open":  # a tube, whose bounded side stays whole
                left, top = (left, box.top) if plane.height else (box.left, top)
            self._box = Box(left, top, left + box.width, top + box.height)

    def _place_of(self, x: int, y: int) -> tuple[int, int]:
        return self._plane.position_from(x, y, self._box, self._shrink)

    def cell(self, entry: Sequence[int]) -> int | None:
        if len(entry) < 2:
            return None
        place = self._plane.position_in_crop(entry[0], entry[1], self._box, self._shrink)
        return super().cell((*place, *entry[2:])) if place else None
