"""A space-time diagram: one row or column of a world's cells, with time running down."""

import math
from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.unbounded.tree_statistics import Box
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import WorldState
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.coordinates import check_fit
from samebits.automata.scene.keys import CellFigure, Slice
from samebits.automata.tilings.grid import Grid
from samebits.automata.view.colouring import Colouring
from samebits.automata.view.viewport import crop_in_cells
from samebits.base.arrays import Bytes, Ints
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing import arrays
from samebits.drawing.canvas import Bitmap
from samebits.drawing.legends import Entry
from samebits.drawing.sizes import MAX_PIXELS


class SliceRenderer(arrays.PlainCoordinates):
    """Draws a figure's slice. A position is a place along the line, and a row of the diagram."""

    def __init__(self, world: Simulation, figure: CellFigure, room: int) -> None:
        grid, line = world.state.grid, figure.slice
        assert isinstance(grid, Grid)
        assert line is not None
        self._world, self._line, self._box = world, line, _line_box(grid, figure, line)
        extent = self._box.width * self._box.height * grid.shape[1], line.generations
        if math.prod(extent) > MAX_PIXELS:
            problem = f"{extent[0]:,} cells by {extent[1]:,} generations"
            raise InputError(f"figure.slice: {problem} is past the limit of {MAX_PIXELS:,} in all")
        self.size = arrays.fit(extent, figure, room, has_squares=True)
        self.scale = self.size[0] / extent[0]
        self.origin = (self._box.left if line.column is None else self._box.top) * grid.shape[1], 0
        self._colouring = Colouring(self._cut(world)[0], figure)
        self.palette = self._colouring.palette

    def _cut(self, world: Simulation) -> tuple[WorldState, Ints]:
        """A bounded state, and the line's cells in it."""
        state, box = world.state, self._box
        y, x = np.mgrid[: box.height, : box.width].reshape(2, -1, 1)
        if isinstance(state, OpenState):
            # Where rows lean, those of a crop may be shifted by a cell from the plane's.
            wider = box._replace(left=box.left - 1, right=box.right + 1)
            starts = [
                state.position_from(box.left, row, wider, 0)[0]
                for row in range(box.top, box.bottom)
            ]
            state, x = state.crop(wider), x + np.array(starts)[y]
        else:
            x, y = x + box.left, y + box.top
        tiles = np.arange(state.grid.shape[1])
        return state, np.ravel_multi_index((y, tiles, x), state.grid.shape).ravel()

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """A slice has no animation, so it is never asked to go on."""
        assert not generations

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        later, rows = self._world.fork(), []
        for i in range(self._line.generations):
            later.step(self._line.every if i else 0)
            state, cells = self._cut(later)
            rows.append(self._colouring.shade(state, None, cells).astype(np.uint16))
        shades = arrays.resample(np.array(rows), self.size)
        return arrays.as_pixels(shades, self._colouring.colours.tolist())

    def shapes(self) -> list[Bitmap]:
        """The pixels."""
        return [Bitmap(self.draw())]

    def legend(self, names: Sequence[str]) -> list[Entry]:
        """What the colours stand for."""
        return self._colouring.legend(names)


def _line_box(grid: Grid, figure: CellFigure, line: Slice) -> Box:
    """The unit cells of the line, across the figure's crop or window, or else the whole grid."""
    x, y, width, height = crop_in_cells(grid, figure) or (0, 0, grid.width, grid.height)
    if line.column is None:
        y, height = y + height // 2 if line.row is None else line.row, 1
    else:
        x, width = line.column, 1
    if min(width, height) < 1:
        raise InputError(f"figure.crop: {figure.crop} is not [x, y, width, height]")
    check_fit("figure.slice", grid, x, y, x + width, y + height)
    return Box(x, y, x + width, y + height)
