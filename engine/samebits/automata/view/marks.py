"""What is drawn over the cells: highlighted neighbourhoods, and ants."""

import math
from collections.abc import Iterator

import numpy as np

from samebits.automata.runtime.state import WorldState
from samebits.automata.scene.coordinates import cell_at
from samebits.automata.scene.keys import CellFigure
from samebits.automata.tilings.outlines import middle
from samebits.automata.tilings.patch import Patch
from samebits.automata.view import polygons
from samebits.automata.view.framing import Framing
from samebits.base.arrays import Floats
from samebits.base.errors import error_context
from samebits.drawing.marks import Mark
from samebits.drawing.palettes import ORANGE, VERMILION

_SMALLEST_ANT = 6.0
_ARROWHEAD = np.array([(1.0, 0.0), (-0.7, 0.7), (-0.3, 0.0), (-0.7, -0.7)])


def highlights(framing: Framing, figure: CellFigure) -> list[Mark]:
    """Translucent marks over the neighbours of highlighted cells, and over the cells themselves."""
    domain, centres, around = framing.domain, set[int](), set[int]()
    for i, highlight in enumerate(figure.highlight):
        with error_context(f"figure.highlight[{i}].cell"):
            centres.add(cell := cell_at(highlight.cell, domain))
        if highlight.neighbours:
            around.update(domain.neighbours(np.array([cell]), highlight.neighbours)[0].tolist())

    def outlines(cells: set[int]) -> list[Floats]:
        return [shape for shape in map(framing.outline, sorted(cells)) if shape is not None]

    neighbours = Mark(outlines(around - centres - {-1}), ORANGE, opacity=9)
    return [neighbours, Mark(outlines(centres), VERMILION, opacity=12)]


def ants(framing: Framing, state: WorldState, halo: int) -> list[Mark]:
    """An arrowhead for each ant, over a slightly larger one in the colour `halo`."""
    arrowheads = list(_arrowheads(framing, state))
    return [Mark([polygons.inset(a, -1.0) for a in arrowheads], halo), Mark(arrowheads, VERMILION)]


def _arrowheads(framing: Framing, state: WorldState) -> Iterator[Floats]:
    """Yield an arrowhead for each ant in sight.

    An ant faces the middle of a side on a tile with an even number of sides, and otherwise a
    corner.
    """
    grid, (_, tiles, width) = state.grid, state.grid.shape
    for x, y, tile, heading, _ in (row for group in state.ants for row in group.rows.tolist()):
        if (points := framing.outline(cell := (y * tiles + tile) * width + x)) is None:
            continue
        corners = grid.edge_starts(cell) if isinstance(grid, Patch) else grid.unit.corners[tile]
        shape = points[corners]
        centre, faced = np.array(middle(shape.tolist())), shape[heading]
        if len(shape) % 2 == 0:
            faced = (faced + shape[(heading + 1) % len(shape)]) / 2
        dx, dy = (faced - centre).tolist()
        size = max(0.8 * polygons.clearance(shape), _SMALLEST_ANT) / math.sqrt(dx * dx + dy * dy)
        yield centre + (_ARROWHEAD[:, :1] * (dx, dy) + _ARROWHEAD[:, 1:] * (-dy, dx)) * size
