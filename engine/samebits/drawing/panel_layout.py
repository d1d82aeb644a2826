"""All that a figure shows: one world, or labelled panels of several in rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from samebits.automata.runtime.simulation import Progress, Simulation
from samebits.automata.view.cell_renderer import Painter
from samebits.automata.view.framing import USUAL_SIDE, check_size
from samebits.automata.view.viewport import crops
from samebits.base.arrays import Bytes
from samebits.base.errors import InputError, located
from samebits.drawing import font
from samebits.drawing.palettes import palette_of
from samebits.models.model_renderer import Sketcher
from samebits.models.model_run import Run
from samebits.scenes import placeholders
from samebits.scenes.keys import Figure
from samebits.scenes.stepping.world import panel_subjects

_GAP = 12
_MOST_IN_ONE_ROW = 6


class Place(NamedTuple):
    """A picture's top left corner, and the middle of the top of its label."""

    painter: Painter | Sketcher
    corner: tuple[int, int] = (0, 0)
    label: str = ""
    label_at: tuple[int, int] = (0, 0)

    def text(self) -> str:
        return filled(self.label, self.painter.world)


def filled(label: str, world: Simulation | Run) -> str:
    if "{" not in label:
        return label
    numbers = {**world.measures, "generation": world.generation}
    return placeholders.filled(
        label, {name: placeholders.worded(value) for name, value in numbers.items()}
    )


def _painter(world: Simulation | Run, figure: Figure, room: int) -> Painter | Sketcher:
    if isinstance(world, Run):
        return Sketcher(world, figure, room)
    return Painter(world, figure, room)


class Stage:
    def __init__(self, world: Simulation | Run, figure: Figure) -> None:
        palette = palette_of(figure)
        self.background, self.ink = palette.background, palette.text
        self.text_scale, self._alone = 2, not figure.panels
        if self._alone:
            [crop] = crops([world], figure.animation)
            self.places = [
                Place(_painter(world, replace(figure, crop=crop or figure.crop), USUAL_SIDE))
            ]
            self.size = self.places[0].painter.size
        else:
            self._lay_out(panel_subjects(world), figure)

    def _lay_out(self, worlds: Sequence[tuple[str, Simulation | Run]], figure: Figure) -> None:
        count = len(worlds)
        usual = count if count <= _MOST_IN_ONE_ROW else math.isqrt(count - 1) + 1
        columns = min(figure.columns or usual, count)
        room = ((figure.width or USUAL_SIDE) - _GAP) // columns - _GAP
        if room < 1:
            raise InputError(f"figure.width: there is no room for {columns} columns")
        painters = []
        shown = crops([world for _, world in worlds], figure.animation)
        for i, (_, world) in enumerate(worlds):
            own = world.scene.figure
            own = replace(
                own,
                crop=shown[i] or own.crop,
                zoom=figure.zoom,
                smooth=own.smooth and figure.smooth,
            )
            with located(f"figure.panels[{i}]"):
                painters.append(_painter(world, own, room))
        labels = [label for label, _ in worlds]
        longest = max(len(filled(*panel)) for panel in worlds) * font.ADVANCE
        widest = max(painter.size[0] for painter in painters)
        slot = room if figure.width else max(widest, min(2 * longest, room))
        self.text_scale = 2 if 2 * longest <= slot + _GAP // 2 else 1
        if longest > slot + _GAP // 2:
            raise InputError(
                f"figure: a label of {longest // font.ADVANCE} characters does not fit under a "
                f"panel {slot} pixels wide. Shorten it, or use fewer columns or a greater width"
            )
        caption = (font.HEIGHT + 3) * self.text_scale if any(labels) else 0
        width = figure.width or columns * (slot + _GAP) + _GAP
        self.places, top = [], _GAP
        for first in range(0, count, columns):
            row = painters[first : first + columns]
            bottom = top + max(painter.size[1] for painter in row)
            for i, painter in enumerate(row):
                middle = _GAP + i * (slot + _GAP) + slot // 2
                corner = middle - painter.size[0] // 2, bottom - painter.size[1]
                under = middle, bottom + 3 * self.text_scale
                self.places.append(Place(painter, corner, labels[first + i], under))
            top = bottom + caption + _GAP
        self.size = width, top
        check_size(*self.size)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        for place in self.places:
            place.painter.step(generations, progress if place is self.places[0] else None)

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        if self._alone:
            return self.places[0].painter.draw()
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        pixels[...] = (*self.background.to_bytes(3), 255)
        for place in self.places:
            picture, (left, top) = place.painter.draw(), place.corner
            pixels[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
            if place.label:
                font.write(pixels, place.text(), *place.label_at, self.text_scale, self.ink)
        return pixels
