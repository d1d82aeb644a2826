"""What is drawn over the cells: highlighted neighbourhoods, and ants."""

import math
from collections.abc import Iterator

import numpy as np

from samebits.automata.runtime.state import WorldState
from samebits.automata.scene.keys import CellFigure, Highlight
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.outlines import middle
from samebits.automata.tilings.patch import Patch
from samebits.automata.view import polygons
from samebits.automata.view.views import View
from samebits.base.arrays import Floats
from samebits.base.errors import error_context
from samebits.drawing.canvas import Fill
from samebits.drawing.palettes import ORANGE, VERMILION

_SMALLEST_ANT = 6.0
_ARROWHEAD = np.array([(1.0, 0.0), (-0.7, 0.7), (-0.3, 0.0), (-0.7, -0.7)])


def highlights(view: View, figure: CellFigure) -> list[Fill]:
    """Translucent fills over the neighbours of highlighted cells, and over the cells themselves."""
    centres, around = set[int](), set[int]()
    for i, highlight in enumerate(figure.highlight):
        with error_context(f"figure.highlight[{i}].cell"):
            cell = view.cell(highlight.cell)
        if cell is not None:
            centres.add(cell)
            around |= _neighbourhood(view.framing.domain, cell, highlight)
    neighbours = Fill(view.outlines(sorted(around - centres)), ORANGE, opacity=9)
    return [neighbours, Fill(view.outlines(sorted(centres)), VERMILION, opacity=12)]


def _neighbourhood(domain: Domain, cell: int, highlight: Highlight) -> set[int]:
    """The cells within a highlight's range, by breadth-first search."""
    if not highlight.neighbours:
        return set()
    found, newest = {cell}, {cell}
    for _ in range(highlight.range):
        rows = domain.neighbours(np.array(sorted(newest), np.int64), highlight.neighbours)
        found |= (newest := set(rows.ravel().tolist()) - found - {-1})
    if not highlight.circular:
        return found
    assert isinstance(domain, Grid)
    cells, size = np.array(sorted(found)), np.array([[domain.height], [domain.width]])
    apart = np.abs(np.subtract(np.divmod(cells, domain.width), np.divmod([cell], domain.width)))
    dy, dx = np.minimum(apart, size - apart) if domain.wraps else apart
    return set(cells[dx * dx + dy * dy <= highlight.range * (highlight.range + 1)].tolist())


def ants(view: View, halo: int) -> list[Fill]:
    """An arrowhead for each ant, over a slightly larger one in the colour `halo`."""
    arrowheads = list(_arrowheads(view, view.state))
    return [Fill([polygons.inset(a, -1.0) for a in arrowheads], halo), Fill(arrowheads, VERMILION)]


def _arrowheads(view: View, state: WorldState) -> Iterator[Floats]:
    """Yield an arrowhead for each ant in sight.

    An ant faces the middle of a side on a tile with an even number of sides, and otherwise a
    corner.
    """
    grid, (_, tiles, width) = state.grid, state.grid.shape
    for x, y, tile, heading, _ in (row for group in state.ants for row in group.rows.tolist()):
        if not (in_sight := view.outlines([cell := (y * tiles + tile) * width + x])):
            continue
        corners = grid.edge_starts(cell) if isinstance(grid, Patch) else grid.unit.corners[tile]
        shape = in_sight[0][corners]
        centre, faced = np.array(middle(shape.tolist())), shape[heading]
        if len(shape) % 2 == 0:
            faced = (faced + shape[(heading + 1) % len(shape)]) / 2
        dx, dy = (faced - centre).tolist()
        size = max(0.8 * polygons.clearance(shape), _SMALLEST_ANT) / math.sqrt(dx * dx + dy * dy)
        yield centre + (_ARROWHEAD[:, :1] * (dx, dy) + _ARROWHEAD[:, 1:] * (-dy, dx)) * size
