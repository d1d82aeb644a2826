"""Putting a start on a field of the open plane.

A tiling's size there is only a home for starts: they are centred on it, and a random one fills it.
"""

import dataclasses
import math
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from samebits.automata.kernels.unbounded import building, merging
from samebits.automata.kernels.unbounded.stepping import TreeContents
from samebits.automata.kernels.unbounded.store import Quadtree
from samebits.automata.kernels.unbounded.tree_statistics import Box, statistics_of
from samebits.automata.patterns import pattern_files, rle_kernels
from samebits.automata.patterns.macrocell import Macrocell
from samebits.automata.patterns.rle import Pattern
from samebits.automata.rules.form_states import Pile
from samebits.automata.runtime.backends.bounded import Backends
from samebits.automata.runtime.starts import bounded
from samebits.automata.runtime.state import AutomatonState
from samebits.automata.runtime.unbounded_state import (
    MAX_DENSE,
    MAX_LISTED,
    OpenState,
    points_of,
    rectangle,
    sparse,
)
from samebits.automata.scene.automaton_keys import Start
from samebits.automata.scene.coordinates import centred, check_fit
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Cells, Ints
from samebits.base.errors import InputError
from samebits.exact.streams import Stream


def place(
    start: Start, automaton: AutomatonState, state: OpenState, stream: Stream, backends: Backends
) -> None:
    plane, field = state.grid, sparse(state.fields[automaton.field])
    one = dataclasses.replace(plane, width=1, height=1, boundary="dead")
    if start.cells:
        x, y, tile = np.array([_place(entry, plane) for entry in start.cells]).T
        values = bounded.values(start.state, False, automaton, one, tile, stream)
        where, store, coding = (
            (x - plane.row_shifts(y), y, tile),
            field.cells.store,
            field.cells.coding,
        )
        emptied = merging.erase(
            field.cells, building.from_cells(store, coding, where, np.ones(1, "u1"))
        )
        field.cells = merging.paste_over(emptied, building.from_cells(store, coding, where, values))
    if start.random is not None:
        if not all(size := start.size or (plane.width, plane.height)):
            raise InputError("the plane has no end, so give it a size, or give the tiling one")
        whole, corner = replace(start, at=None, size=None), start.at or centred(plane, *size)
        _edit(
            field, plane, corner, size, lambda g, c: bounded.place(whole, automaton, g, c, stream)
        )
    if start.rle is not None:
        if (pattern := pattern_files.parse(start.rle)).nodes is not None:
            tree = _macrocell(pattern.nodes, start, automaton, plane, field.cells)
            field.cells = merging.paste_over(field.cells, tree)
        elif automaton.rule.look == "amounts":
            _creature(pattern, start, automaton, state, stream)
        else:
            _runs(pattern, start, automaton, plane, field)
    if start.pile is not None:
        _pile(start, automaton, plane, field, backends)
    ants = []
    for entry in start.ants or ():
        x, y, tile = _place(entry[:-1], plane)
        ants.append((x, y, *bounded.ant_at((0, 0, tile, entry[-1]), one)[2:]))
    if ants:
        bounded.add_ants(automaton, ants)


def _place(entry: tuple[int, ...], plane: Grid) -> tuple[int, int, int]:
    x, y, tile = (*entry, 0, 0, 0)[:3]
    if len(entry) not in (2, 3) or not 0 <= tile < plane.shape[1]:
        raise InputError(
            f"{list(entry)[:9]} should be [x, y], or [x, y, tile], tile below {plane.shape[1]}"
        )
    check_fit("a cell", plane, x, y, x + 1, y + 1)
    return x, y, tile


def _as_tree(like: Quadtree, grid: Grid, corner: tuple[int, int], cells: Cells) -> Quadtree:
    """The reverse of `rectangle`."""
    (u, v), cells = corner, cells.reshape(grid.shape)
    if grid.unit.shear:
        y, tile, x = np.nonzero(cells)
        where = x - grid.row_shifts(y) + u, y + v, tile
        return building.from_cells(like.store, like.coding, where, cells[y, tile, x])
    return building.from_leaves(
        like.store, like.coding, [building.dense_batch(like.coding, cells, u, v)]
    )


def _edit(
    field: TreeContents,
    plane: Grid,
    at: tuple[int, int],
    size: tuple[int, int],
    change: Callable[[Grid, Cells], object],
) -> None:
    """Let `change` work on a rectangle as on a bounded grid."""
    check_fit("it", plane, *at, at[0] + size[0], at[1] + size[1])
    grid = dataclasses.replace(plane, width=size[0], height=size[1], boundary="dead")
    if grid.count > MAX_DENSE:
        raise InputError(
            f"on the open plane a start may span {MAX_DENSE:,} cells, not {grid.count:,}"
        )
    corner = at[0] - plane.row_shift(at[1]), at[1]
    cells = rectangle(field.cells, grid, corner).ravel()
    kept = (
        merging.erase(field.cells, _as_tree(field.cells, grid, corner, cells))
        if field.cells
        else field.cells
    )
    change(grid, cells)
    field.cells = merging.paste_over(kept, _as_tree(field.cells, grid, corner, cells))


def _about(plane: Grid, x: int, y: int, reach: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The corner and the size of a square whose middle is this cell."""
    left = x - plane.row_shift(y) + plane.row_shift(y - reach) + plane.row_shift(reach) - reach
    return (left, y - reach), (2 * reach + 1, 2 * reach + 1)


def _creature(
    pattern: Pattern, start: Start, automaton: AutomatonState, state: OpenState, stream: Stream
) -> None:
    """It is sampled, so it may need a wide berth on another tiling."""
    plane, field = state.grid, sparse(state.fields[automaton.field])
    sides = *(pattern.size or ()), *rle_kernels.measure(pattern.runs)[2:4]
    reach = 2 * math.ceil(max(sides) * (start.scale or 1)) + 2
    own = replace(start, at=start.at and (reach, reach))
    square = _about(plane, *(start.at or centred(plane, 0, 0)), reach)
    _edit(field, plane, *square, lambda g, c: bounded.place(own, automaton, g, c, stream))


def _runs(
    pattern: Pattern, start: Start, automaton: AutomatonState, plane: Grid, field: TreeContents
) -> None:
    size = pattern.size or rle_kernels.measure(pattern.runs)[2:4]
    (left, top), coding = start.at or centred(plane, *size), field.cells.coding
    # A header is nearly always right, and then the runs are read once.
    box = Box(left, top, left + size[0], top + size[1]).to_blocks(coding.side).to_cells(coding.side)
    dense = box.width * box.height <= min(MAX_DENSE, 64 * len(pattern.runs) + (1 << 20))
    cells = np.zeros((box.height, box.width) if dense else (0, 0), coding.dtype)
    measures = rle_kernels.paint(pattern.runs, cells, left - box.left, top - box.top)
    first_x, first_y, right, bottom, highest, count = measures
    if not highest:
        return
    check_state(highest, automaton.rule)
    check_fit("the pattern", plane, left + first_x, top + first_y, left + right, top + bottom)
    building.check_coordinates(left + first_x, top + first_y, left + right, top + bottom)
    if dense and left + right <= box.right and top + bottom <= box.bottom:
        batch = building.dense_batch(coding, cells[:, None], box.left, box.top)
        tree = building.from_leaves(field.cells.store, coding, [batch])
    elif count <= MAX_LISTED:
        across, down, states = rle_kernels.decode_cell_list(pattern.runs, count).T
        tree = _from_points(field.cells, across + left, down + top, states)
    else:
        raise InputError(
            f"a pattern of long runs or wide gaps may have {MAX_LISTED:,} cells, and this has "
            f"{count:,}. A macrocell file may have more"
        )
    field.cells = merging.paste_over(field.cells, tree)


def _from_points(like: Quadtree, x: Ints, y: Ints, states: Ints) -> Quadtree:
    return building.from_cells(like.store, like.coding, (x, y, 0 * x), states.astype(np.uint8))


def _macrocell(
    nodes: str, start: Start, automaton: AutomatonState, plane: Grid, like: Quadtree
) -> Quadtree:
    check_state((read := Macrocell(nodes)).highest, automaton.rule)
    tree = read.tree(like.store, like.coding)
    if (start.at is None and plane.boundary == "open") or not (box := statistics_of(tree).bounds):
        return tree
    left, top = start.at or centred(plane, box.width, box.height)
    check_fit("the pattern", plane, left, top, left + box.width, top + box.height)
    y, x, _, states = points_of(statistics_of(tree)).T
    return _from_points(like, x + left, y + top, states)


def _pile(
    start: Start, automaton: AutomatonState, plane: Grid, field: TreeContents, backends: Backends
) -> None:
    """In a rectangle that holds all the field, and is doubled until no grain is lost."""
    x, y = start.at or centred(plane, 0, 0)
    reach, before = math.isqrt((start.pile or 0) // plane.shape[1]) // 2 + 4, field.cells
    if box := statistics_of(before).bounds:
        lean = max(abs(plane.row_shift(row)) for row in (box.top, box.bottom))
        reach += max(x - box.left, box.right - x, y - box.top, box.bottom - y) + lean
    while True:
        trial = dataclasses.replace(automaton, form_state=(pile := Pile()))

        def add(grid: Grid, cells: Cells, trial: AutomatonState = trial) -> None:
            bounded.add_pile(replace(start, at=None), trial, grid, cells, backends)

        _edit(field, plane, *_about(plane, x, y, reach), add)
        if not pile.lost:
            return
        field.cells, reach = before, 2 * reach
