"""The part of the open plane that a figure shows, and how far it is zoomed out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from samebits.automata.kernels.unbounded.tree_statistics import Box
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.coordinates import centred
from samebits.automata.scene.keys import CellFigure
from samebits.base.errors import InputError
from samebits.drawing.sizes import check_size
from samebits.scenes.keys import Animation

Crop = tuple[int, int, int, int]
_SPARE = 3
"""Tiles reach out of their unit cells, so more are read than the crop has."""
_LEAST = 8


class Sight(NamedTuple):
    """`figure` is the one for the bounded state that it gives."""

    box: Box
    shrink: int
    figure: CellFigure

    def of(self, state: State) -> State:
        assert isinstance(state, OpenState)
        return state.seen(self.box, self.shrink)


def _reached(world: Simulation, animation: Animation | None) -> Box | None:
    later, box = world.fork(), None
    for frame in range(animation.frames if animation else 1):
        later.step(animation.every if animation and frame else 0)
        assert isinstance(later.state, OpenState)
        own = later.state.bounds(with_ants=True)
        box = own.union(box) if own else box
    return box


def frame_worlds(worlds: Sequence[Simulation], animation: Animation | None) -> list[CellFigure]:
    """Each world's figure. An open world with no crop or window is cropped to all it reaches.

    Panels of one start share theirs, so that a filmstrip shows motion.
    """
    free = [
        w
        for w in worlds
        if isinstance(w.state, OpenState) and not (w.scene.figure.crop or w.scene.figure.window)
    ]
    reached, found = [_reached(world, animation) for world in free], dict[int, Crop]()
    for world in free:
        state = world.state
        assert isinstance(state, OpenState)
        alike = [
            own
            for w, own in zip(free, reached, strict=True)
            if own and w.scene.starts_like(world.scene)
        ]
        box = alike[0] if alike else Box(*centred(state.grid, 0, 0) * 2)
        for own in alike:
            box = own.union(box)
        longest = max(box.width, box.height)
        box = box.widen(max(longest // 32 + 1, (_LEAST + 1 - longest) // 2))
        if state.grid.boundary != "open":
            box = (
                box._replace(top=0, bottom=state.grid.height)
                if state.grid.height
                else box._replace(left=0, right=state.grid.width)
            )
        found[id(world)] = box.left, box.top, box.width, box.height
    return [
        replace(world.scene.figure, crop=found.get(id(world), world.scene.figure.crop))
        for world in worlds
    ]


def sight_of(state: OpenState, figure: CellFigure, room: int) -> Sight:
    """Past a cell for each pixel, a block of two pixels or more shows its highest state."""
    unit = state.grid.unit
    if figure.window:
        width, height = (
            math.ceil(figure.window[0] / unit.width),
            math.ceil(figure.window[1] / unit.height),
        )
        figure = replace(
            figure, crop=(*centred(state.grid, width, height), width, height), window=None
        )
    assert figure.crop is not None
    x, y, width, height = figure.crop
    if min(width, height) < 1 or max(map(abs, figure.crop)) >> 300:
        raise InputError(f"figure.crop: {list(figure.crop)} is not [x, y, width, height]")
    shown = width * unit.width if figure.width else max(width * unit.width, height * unit.height)
    zoom = figure.zoom or (figure.width or room) / shown
    check_size(round(width * unit.width * zoom), round(height * unit.height * zoom))
    pixels, shrink = zoom * math.sqrt(unit.width * unit.height / state.grid.shape[1]), 0
    if pixels < 1:
        shrink = 2 - math.frexp(pixels)[1]
    box = Box(x, y, x + width, y + height).to_blocks(1 << shrink)
    crop, box = (_SPARE, _SPARE, box.width, box.height), box.widen(_SPARE)
    marked = (
        (own, state.local(own.cell[0], own.cell[1], box, shrink))
        for own in figure.highlight
        if len(own.cell) > 1
    )
    highlight = tuple(replace(own, cell=(*at, *own.cell[2:])) for own, at in marked if at)
    scaled = figure.zoom and figure.zoom * (1 << shrink)
    return Sight(box, shrink, replace(figure, crop=crop, zoom=scaled, highlight=highlight))
