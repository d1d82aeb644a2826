"""Putting a pattern on a field: cell for cell on squares, or sampled if the field is continuous."""

import numpy as np

from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.tree_statistics import TreeStatistics
from samebits.automata.patterns import rle, rle_kernels
from samebits.automata.patterns.macrocell import Macrocell
from samebits.automata.rules.family import MAX_STATES, Rule
from samebits.automata.rules.forms import FULL
from samebits.automata.scene.automaton_keys import Start
from samebits.automata.scene.coordinates import cell_at, centred, check_fit
from samebits.automata.scene.normalise.starts import LEVELS, check_state
from samebits.automata.tilings.domain import Domain, central_cell, centroids, tile_length
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.base.arrays import Cells, Floats
from samebits.base.errors import InputError

_MAX_SAMPLED = 1 << 26


def place(pattern: rle.Pattern, start: Start, rule: Rule, land: Domain, cells: Cells) -> None:
    if pattern.nodes is not None:
        _place_tree(macrocell_census(pattern.nodes), start, rule, land, cells)
        return
    first_x, first_y, right, bottom, highest, _ = rle_kernels.measure(pattern.runs)
    if not highest:
        return
    check_state(highest, rule)
    size = pattern.size or (right, bottom)
    if rule.look == "amounts":
        if right * bottom > _MAX_SAMPLED:
            raise InputError(f"a Lenia pattern has at most {_MAX_SAMPLED:,} cells")
        levels = np.zeros((bottom, right), np.uint8)
        rle_kernels.paint(pattern.runs.replace("o", "yO"), levels, 0, 0)
        _sample(levels, size, start, land, cells)
        return
    assert isinstance(land, Grid)
    left, top = start.at or centred(land, *size)
    check_fit("the pattern", land, left + first_x, top + first_y, left + right, top + bottom)
    rle_kernels.paint(pattern.runs, cells.reshape(land.height, land.width), left, top)


def macrocell_census(nodes: str) -> TreeStatistics:
    read = Macrocell(nodes)
    if read.highest >= MAX_STATES:
        raise InputError(f"there is no state {read.highest}")
    empty = TreeContents.empty(LeafEncoding.for_states(read.highest + 1, 1, True)).cells
    return TreeStatistics(read.tree(empty.store, empty.coding))


def golly_position(pattern: rle.Pattern, size: tuple[int, int]) -> tuple[int, int] | None:
    """Where Golly puts a pattern that gives neither its place nor its size, on a bounded grid."""
    if pattern.nodes is not None:
        box = macrocell_census(pattern.nodes).bounds
        return box and (box.left, box.top + 1)  # it has a root's middle at (0, 1)
    if not pattern.placed_by_bounds:
        return -(size[0] // 2), -(size[1] // 2)
    left, top, right, bottom, highest, _ = rle_kernels.measure(pattern.runs)
    return (-((right - left) // 2), -((bottom - top) // 2)) if highest else None


def _place_tree(
    census: TreeStatistics, start: Start, rule: Rule, land: Domain, cells: Cells
) -> None:
    assert isinstance(land, Grid)
    if box := census.bounds:
        left, top = start.at or centred(land, box.width, box.height)
        check_fit("the pattern", land, left, top, left + box.width, top + box.height)
        check_state(int((own := census.read(box)[:, 0]).max()), rule)
        part = cells.reshape(land.height, -1)[top : top + box.height, left : left + box.width]
        np.copyto(part, own, where=own > 0)


def _positions(land: Domain) -> Floats:
    """Every cell's centre of mass."""
    if isinstance(land, Patch):
        return centroids(land.tiles)
    unit, rows = land.unit, np.arange(land.height)[:, None, None]
    x, y = centroids(unit).T[..., None]
    x = x + ((np.arange(land.width) - land.row_shifts(rows)) * unit.width + rows * unit.skew)
    return np.stack(np.broadcast_arrays(x, y + rows * unit.height), axis=-1).reshape(-1, 2)


def _sample(levels: Cells, size: tuple[int, int], start: Start, land: Domain, cells: Cells) -> None:
    """Each cell takes the level nearest to it, where a level is as large as a mean tile."""
    positions, length = _positions(land), tile_length(land) * (start.scale or 1)
    anchor = positions[cell_at(start.at, land) if start.at else central_cell(land)]
    places = (positions - anchor) / length + ((0, 0) if start.at else np.array(size) // 2)
    x, y = np.floor(places + 0.5 + 1e-6).astype(np.int64).T
    height, width = levels.shape
    beyond = max(width - 1 - x.max(), height - 1 - y.max(), x.min(), y.min())
    if beyond * (start.scale or 1) >= 1:
        raise InputError(
            f"the pattern is {width} by {height} cells, unscaled, and does not fit there"
        )
    where = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    found = levels[y[where], x[where]]
    cells[where[found > 0]] = found[found > 0] * np.uint32(FULL // LEVELS)
