"""The part of the open plane that a figure shows, and how far it is zoomed out."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from samebits.automata.kernels.unbounded.tree_statistics import Box
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.unbounded_state import OpenState, bounding_box
from samebits.automata.scene.coordinates import centred
from samebits.automata.scene.keys import CellFigure
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError
from samebits.drawing.sizes import check_size
from samebits.scenes.figure_keys import Animation

_MARGIN = 3
"""Tiles reach out of their unit cells, so this many more are read on each side of a crop."""
_SMALLEST_CROP = 8
_MAX_CROP_BITS = 300


class Viewport(NamedTuple):
    """The arguments for `OpenState.crop`, and the figure that shows the bounded state it gives."""

    box: Box
    shrink: int
    figure: CellFigure


def _frame_bounds(world: Simulation, animation: Animation | None) -> Iterator[Box | None]:
    """The bounds of the cells and ants in each frame."""
    later = world.fork()
    for frame in range(animation.frames if animation else 1):
        later.step(animation.every if animation and frame else 0)
        assert isinstance(later.state, OpenState)
        yield later.state.bounds(with_ants=True)


def _crop_around(box: Box | None, plane: Grid) -> tuple[int, int, int, int]:
    """A crop with a margin round the box. It takes the whole of a side that is bounded."""
    box = box or Box(*centred(plane, 0, 0) * 2)
    longest = max(box.width, box.height)
    box = box.widen(max(longest // 32 + 1, (_SMALLEST_CROP + 1 - longest) // 2))
    if plane.boundary == "open":
        return box.left, box.top, box.width, box.height
    if plane.height:
        return box.left, 0, box.width, plane.height
    return 0, box.top, plane.width, box.height


def frame_worlds(worlds: Sequence[Simulation], animation: Animation | None) -> Iterator[CellFigure]:
    """Each world's figure. An open world with no crop or window is cropped to all it reaches.

    Panels with the same start share one crop, so that a filmstrip shows motion.
    """
    open_worlds = (world for world in worlds if isinstance(world.state, OpenState))
    uncropped = (w for w in open_worlds if not (w.scene.figure.crop or w.scene.figure.window))
    reached = {world: bounding_box(_frame_bounds(world, animation)) for world in uncropped}
    for world in worlds:
        figure = world.scene.figure
        if world in reached and isinstance(world.state, OpenState):
            alike = (box for other, box in reached.items() if other.scene.starts_like(world.scene))
            figure = replace(figure, crop=_crop_around(bounding_box(alike), world.state.grid))
        yield figure


def viewport_of(state: OpenState, figure: CellFigure, room: int) -> Viewport:
    """Choose the cells to read for a figure that has a crop or a window.

    Where a cell would be under a pixel, a block of two pixels or more shows its highest state.
    """
    unit, crop = state.grid.unit, figure.crop
    if window := figure.window:
        size = math.ceil(window[0] / unit.width), math.ceil(window[1] / unit.height)
        crop = *centred(state.grid, *size), *size
    assert crop is not None
    x, y, width, height = crop
    if min(width, height) < 1 or max(map(abs, crop)) >> _MAX_CROP_BITS:
        raise InputError(f"figure.crop: {list(crop)} is not [x, y, width, height]")
    shown = width * unit.width if figure.width else max(width * unit.width, height * unit.height)
    zoom = figure.zoom or (figure.width or room) / shown
    check_size(round(width * unit.width * zoom), round(height * unit.height * zoom))
    pixels = zoom * math.sqrt(unit.width * unit.height / state.grid.shape[1])
    shrink = 2 - math.frexp(pixels)[1] if pixels < 1 else 0
    box = Box(x, y, x + width, y + height).to_blocks(1 << shrink)
    crop, box = (_MARGIN, _MARGIN, box.width, box.height), box.widen(_MARGIN)
    marks = []
    for mark in figure.highlight:
        cell = mark.cell
        if len(cell) > 1 and (at := state.position_in_crop(cell[0], cell[1], box, shrink)):
            marks.append(replace(mark, cell=(*at, *cell[2:])))
    scaled = figure.zoom and figure.zoom * (1 << shrink)
    figure = replace(figure, crop=crop, window=None, zoom=scaled, highlight=tuple(marks))
    return Viewport(box, shrink, figure)
