"""The colour of each cell, by its state, its age or the shape of its tile."""

from functools import partial

import numpy as np

from samebits.arrays import Bytes, Ints
from samebits.render.palettes import Palette, palette_of
from samebits.render.view import View
from samebits.world.scene import Figure
from samebits.world.state import State

# Two shades for each doubling: young ages differ most, and few colours keep files small.
_AGE_SHADES = np.array([(age * age).bit_length() for age in range(256)])
_INK_OF_SIDES = {6: 0, 3: 1, 4: 2, 8: 3, 12: 4}


class Painter:
    """Draws the states of one world under one figure's settings."""

    def __init__(self, state: State, figure: Figure) -> None:
        self._palette = palette_of(figure)
        self._by_age = figure.colour == "age"
        self._view = View(state.grid, figure)
        colours = [self._palette.empty]
        self._shades: list[Ints] = []
        if not state.machines:
            colours = _tile_colours(state, self._palette)
        elif self._by_age:
            colours += self._palette.graded(int(_AGE_SHADES[-1]))
            self._shades = [_AGE_SHADES] * len(state.fields)
        else:
            self._add_state_colours(state, colours)
        self._colours = np.array(colours)

    def _add_state_colours(self, state: State, colours: list[int]) -> None:
        inks = list(self._palette.inks)
        for field in state.fields:
            count = field.states - 1
            self._shades.append(np.array([0, *range(len(colours), len(colours) + count)]))
            if count > len(inks) or (field.fading and count > 1):
                colours += self._palette.graded(count)
                count = 1  # a ramp begins with the first ink
            else:
                colours += inks[:count]
            inks = inks[count:] + inks[:count]

    def draw(self, state: State) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        shade = partial(self._shade, state)
        return self._view.draw(shade, self._colours, self._palette.background)

    def _shade(self, state: State, cells: Ints) -> Ints:
        if not state.machines:
            return cells // state.grid.width % state.grid.shape[1]
        result = None
        for field, shades in zip(state.fields, self._shades, strict=True):
            own = shades.take((field.ages if self._by_age else field.cells).take(cells))
            result = own if result is None else np.where(own, own, result)
        assert result is not None
        return result


def _tile_colours(state: State, palette: Palette) -> list[int]:
    inks = (_INK_OF_SIDES.get(len(tile), len(tile)) for tile in state.grid.unit.tiles)
    return [palette.inks[ink % len(palette.inks)] for ink in inks]
