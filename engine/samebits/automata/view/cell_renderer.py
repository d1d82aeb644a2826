"""Drawing one world in one picture: the colour of each cell, and the marks over the cells."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from samebits.automata.rules.family import Look
from samebits.automata.rules.forms import FULL
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.keys import CellFigure
from samebits.automata.tilings.domain import class_indices, orientation_classes, shape_classes
from samebits.automata.view.framing import frame
from samebits.automata.view.marks import ants, highlights
from samebits.automata.view.pixel_map import PixelMap
from samebits.automata.view.viewport import viewport_of
from samebits.base.arrays import Bytes, Ints
from samebits.base.heartbeat import Progress
from samebits.drawing import svg_shapes
from samebits.drawing.marks import Mark, overlay
from samebits.drawing.palettes import Palette, mix, resolve_palette
from samebits.drawing.raster_kernels import update_last_alive

# Two shades for each doubling: young ages differ most, and few colours keep files small.
_AGE_SHADES = np.array([(age * age).bit_length() for age in range(256)])
_TRAIL_SHADES = 6
_AMOUNT_SHADES = 51


def _shade_count(state: WorldState, number: int) -> int:
    """How many colours a field's non-zero states need. Heights past every degree share one."""
    field = state.fields[number]
    if field.look == "heights":
        kinds = [a.neighbours for a in state.automata if a.field == number] or ["edge"]
        return max(int(state.grid.degrees(kind).max()) for kind in kinds)
    return _AMOUNT_SHADES if field.look == "amounts" else field.states - 1


def _state_colours(
    palette: Palette, figure: CellFigure, look: Look, count: int, inks: list[int]
) -> tuple[list[int], int]:
    """The colours of a field's non-zero states, and how many of the inks that uses up."""
    named = isinstance(figure.palette, str)
    if look in ("levels", "heights", "amounts") and named:
        return palette.rising(count), 1
    if look == "cycle" and named and count > 2:
        return palette.ring(count), 1
    if look == "amounts":
        return replace(palette, ramp=(palette.empty, *inks)).gradient(count + 1)[1:], 1
    if count > len(inks) or (look == "fading" and count > 1 and named):
        return palette.gradient(count), 1  # a ramp begins with the first ink
    return inks[:count], count


class CellRenderer:
    """Draws a world as it steps. `colours` are 0xRRGGBB, and a *shade* is an index into them."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        state = world.state
        self._viewport = viewport_of(state, figure, room) if isinstance(state, OpenState) else None
        self._last_crop: tuple[WorldState, WorldState] | None = None
        """The last open state that was cropped, and its crop."""
        figure = self._viewport.figure if self._viewport else figure
        self.world, self._figure = world, figure
        self.framing = framing = frame(self._visible(world).grid, figure, room)
        self.size = framing.width, framing.height
        self.palette = palette = resolve_palette(figure)
        self._highlights = highlights(framing, figure)
        self._shades: list[Ints] = []
        """For each field, the shade of each state or age."""
        colours = [palette.empty]
        self._by_tile: Ints | None = None
        """The shade of each class of tile, if colours go by tile."""
        if figure.colour in ("tile", "orientation") or state.is_bare:
            classify = orientation_classes if figure.colour == "orientation" else shape_classes
            classes = classify(state.grid)
            count, self._by_tile = int(classes.max()) + 1, classes + 1
            has_enough_inks = count <= len(palette.inks)
            colours += palette.inks[:count] if has_enough_inks else palette.gradient(count)
        elif figure.colour == "age":
            colours += palette.gradient(int(_AGE_SHADES[-1]))
            self._shades = [_AGE_SHADES] * len(world.state.fields)
        else:
            self._add_state_colours(colours)
        self._first_trail_shade = len(colours)
        ink = palette.inks[:3][-1]
        colours += [mix(palette.empty, ink, n, 8) for n in range(_TRAIL_SHADES, 0, -1)]
        self.colours = np.array(colours)

    def _visible(self, world: Simulation) -> WorldState:
        """The world's state, which on the open plane is cropped to the viewport."""
        if not (self._viewport and isinstance(state := world.state, OpenState)):
            return world.state
        if self._last_crop is None or self._last_crop[0] is not state:
            self._last_crop = state, state.crop(self._viewport.box, self._viewport.shrink)
        return self._last_crop[1]

    def _add_state_colours(self, colours: list[int]) -> None:
        """Append the colours of each field's states. Later fields begin with inks not yet used.

        A rule's preferred colours apply only if the figure has the default palette.
        """
        inks, state = list(self.palette.inks), self.world.state
        for number, field in enumerate(state.fields):
            count = _shade_count(state, number)
            self._shades.append(np.array([0, *range(len(colours), len(colours) + count)]))
            usual, used = _state_colours(self.palette, self._figure, field.look, count, inks)
            asked = field.colours if self._figure.palette == CellFigure().palette else {}
            colours += (asked.get(i, colour) for i, colour in enumerate(usual, 1))
            colours[0] = asked.get(0, colours[0])
            inks = inks[used:] + inks[:used]

    @cached_property
    def _pixel_map(self) -> PixelMap:
        return PixelMap(self.framing, self._figure.smooth)

    @cached_property
    def _last_alive(self) -> Ints:
        """The last generation in which each cell was not 0. A world keeps no past, so replay it."""
        scene = self.world.as_scene()
        past = Simulation(scene, self.world.hardware)
        last_alive = np.full(self.framing.domain.count, -1 - self._figure.trail)
        self._step_with_trail(past, scene.steps, last_alive)
        return last_alive

    def _step_with_trail(self, world: Simulation, generations: int, last_alive: Ints) -> None:
        watched = min(generations, self._figure.trail)
        world.step(generations - watched)
        for _ in range(watched):
            for field in self._visible(world).fields:
                update_last_alive(field.cells, world.state.generation, last_alive)
            world.step(1)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Step the world, and keep the trail up to date if the figure has one."""
        if self._figure.trail:
            self._step_with_trail(self.world, generations, self._last_alive)
        else:
            self.world.step(generations, progress)

    def shade(self, cells: Ints) -> Ints:
        """The shade of each of some cells. A later field's non-zero cells cover an earlier's."""
        state, trail = self._visible(self.world), self._figure.trail
        by_age = self._figure.colour == "age"
        tiles = result = None
        if self._by_tile is not None:
            tiles = self._by_tile.take(class_indices(state.grid, cells))
            if state.is_bare:
                return tiles
        if trail:
            ago = state.generation - 1 - self._last_alive.take(cells)
            fading = self._first_trail_shade + ago * _TRAIL_SHADES // trail
            result = np.where(ago < trail, fading, 0)
        for i, field in enumerate(state.fields):
            values = (field.ages if by_age else field.cells).take(cells)
            if field.look == "amounts" and not by_age:
                values = (values * _AMOUNT_SHADES + FULL // 2) // FULL
            if tiles is None:
                top = self._shades[i].take(values, mode="clip")
            else:
                top = tiles * (values > 0)
            result = top if result is None else np.where(top, top, result)
        assert result is not None
        return result

    def marks(self) -> list[Mark]:
        """The highlights, and the ants if the figure shows them."""
        if not self._figure.ants:
            return self._highlights
        state = self._visible(self.world)
        return self._highlights + ants(self.framing, state, self.palette.background)

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        pixels = self._pixel_map.draw(self.shade, self.colours, self.palette.background)
        overlay(pixels, self.marks(), self._figure.smooth)
        return pixels

    def count_shapes(self) -> int:
        """How many cells might show."""
        return self.framing.count

    def svg_elements(self) -> Iterator[str]:
        """One path for each colour, so that viewers show no seams between tiles; then the marks."""
        paths: dict[int, list[str]] = {}
        for cells, corners in self.framing.polygons():
            colours = self.colours[self.shade(cells)]
            for colour in np.unique(colours).tolist():
                data = svg_shapes.path_data(corners.compress(colours == colour, 0))
                paths.setdefault(colour, []).append(data)
        for colour, outlines in sorted(paths.items()):
            yield f'<path fill="#{colour:06x}" d="{"".join(outlines)}"/>'
        yield from svg_shapes.elements(self.marks())
