"""Drawing one world in one picture: its cells, what is drawn over them, and any inset."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from samebits.automata.runtime.simulation import Simulation
from samebits.automata.scene.keys import CellFigure, Inset
from samebits.automata.view.colouring import Colouring
from samebits.automata.view.framing import Framing
from samebits.automata.view.marks import ants, highlights
from samebits.automata.view.pixel_map import PixelMap
from samebits.automata.view.views import view_of
from samebits.base.arrays import Bytes, Floats, Ints
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing import insets, painting
from samebits.drawing.canvas import Item, Shape, Tiles
from samebits.drawing.legends import Entry
from samebits.drawing.palettes import parse_colour
from samebits.drawing.polygons import Point, Rectangle
from samebits.drawing.raster_kernels import update_last_alive
from samebits.scenes.figures.world_renderer import lettering_of

_LINED_INSET_SCALE = 8
"""An inset with this many pixels for a unit of length has lines between its tiles."""


class CellRenderer:
    """Draws a world as it steps. `PanelRenderer` documents the public methods."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        self.world, self._figure, self._unit = world, figure, lettering_of(figure).unit
        if figure.print:
            figure = replace(figure, outline=figure.outline * self._unit)
        self.view = view = view_of(world, figure, room)
        self.size = view.framing.width, view.framing.height
        self.scale, self.is_following = view.framing.scale / view.block, figure.follow
        self.length_unit = "cells" if view.framing.domain.family == "square" else "units"
        self.colouring = Colouring(view.state, figure)
        self.palette = self.colouring.palette
        lines = figure.outline and figure.outline_colour
        self._line_colour = parse_colour(lines) if lines else None
        self._highlights = highlights(view, figure)
        self._pixel_map: tuple[Framing, PixelMap] | None = None
        self._inset = figure.inset and self._make_inset(figure.inset)

    def _make_inset(self, inset: Inset) -> CellRenderer:
        """A renderer of the inset's box, which is stepped by this one."""
        keys = {"window": None, "follow": False, "inset": None, "zoom": None, "width": None}
        figure, room = replace(self._figure, crop=inset.box, **keys), max(self.size)
        try:
            trial = CellRenderer(self.world, figure, room)
        except InputError as error:
            raise InputError(str(error).replace("figure.crop", "figure.inset.box")) from None
        share = inset.size * min(np.divide(self.size, trial.size).tolist())
        if trial.scale * share >= _LINED_INSET_SCALE * self._unit:
            figure = replace(figure, outline=figure.outline or 1)
        return CellRenderer(self.world, figure, max(int(max(trial.size) * share), 1))

    @cached_property
    def _last_alive(self) -> Ints:
        """The last generation in which each cell was not 0. A world keeps no past, so replay it."""
        scene = self.world.as_scene()
        past = Simulation(scene, self.world.hardware)
        last_alive = np.full(self.view.framing.domain.count, -1 - self._figure.trail)
        _step_with_trails(past, scene.steps, self._figure.trail, {self: last_alive})
        return last_alive

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the world, and keep the view and any trail up to date."""
        if trail := self._figure.trail:
            trails = {each: each._last_alive for each in (self, self._inset) if each}
            _step_with_trails(self.world, generations, trail, trails)
        else:
            self.world.step(generations, progress)
        if self.is_following:
            self.view.update()
            self._highlights = highlights(self.view, self._figure)

    def shade(self, places: Ints) -> Ints:
        """The shade that is drawn in each of some of the framing's cells."""
        last_alive = self._last_alive if self._figure.trail else None
        return self.colouring.shade(self.view.state, last_alive, self.view.shown_at(places))

    def _overlay(self) -> Iterator[Item]:
        """Yield the highlights and the ants."""
        yield from self._highlights
        if self._figure.ants:
            yield from ants(self.view, self.palette.background)

    def inset(self) -> list[Item]:
        """The inset, and the box round what it shows."""
        if not ((enlarged := self._inset) and (keys := self._figure.inset)):
            return []
        # The corner of the box is found from a cell that is in both pictures.
        cell, ratio = keys.box[:2], self.scale / enlarged.scale
        corner = np.subtract(self.locate(cell), np.multiply(enlarged.locate(cell), ratio))
        box = *corner.tolist(), *np.multiply(enlarged.size, ratio).tolist()
        return list(insets.items(self, enlarged, box, keys.corner, self._unit))

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        framing, smooth, lines = self.view.framing, self._figure.smooth, self._line_colour
        if self._pixel_map is None or self._pixel_map[0] is not framing:
            under = None if lines is None else self.view.whole_tiles
            self._pixel_map = framing, PixelMap(framing, under, smooth)
        paper, colours = self.palette.background, self.colouring.colours
        pixels = self._pixel_map[1].draw(
            self.shade, colours, paper, paper if lines is None else lines
        )
        return painting.paint(pixels, self._overlay(), smooth)

    def shapes(self) -> Iterator[Shape]:
        """Yield the tiles of each colour, and then what is over them."""
        if self._line_colour is not None:
            under = self.view.whole_tiles.polygons()
            yield Tiles([corners for _, corners in under], self._line_colour)
        by_colour: dict[int, list[Ints]] = {}
        for cells, corners in self.view.framing.polygons():
            colours = self.colouring.colours[self.shade(cells)]
            for colour in np.unique(colours).tolist():
                by_colour.setdefault(colour, []).append(corners.compress(colours == colour, 0))
        yield from (Tiles(by_colour[colour], colour) for colour in sorted(by_colour))
        yield from self._overlay()

    def count_cells(self) -> int:
        """How many cells might show."""
        return self.view.framing.count + (self._inset.count_cells() if self._inset else 0)

    def locate(self, position: Sequence[float]) -> Point:
        """Where the middle of a cell falls."""
        return self.view.locate(position)

    def region(self, box: Rectangle | None, cells: Sequence[Sequence[float]]) -> list[Floats]:
        """The outlines of the tiles in a box, and of some more."""
        return self.view.region(box, cells)

    def legend(self, names: Sequence[str]) -> list[Entry]:
        """What the colours stand for."""
        return self.colouring.legend(names)


def _step_with_trails(
    world: Simulation, generations: int, trail: int, trails: dict[CellRenderer, Ints]
) -> None:
    """Step a world, and note for each renderer when each of its cells was last not 0."""
    watched = min(generations, trail)
    world.step(generations - watched)
    for _ in range(watched):
        for renderer, last_alive in trails.items():
            for field in renderer.view.state_of(world).fields:
                update_last_alive(field.cells, world.state.generation, last_alive)
        world.step(1)
