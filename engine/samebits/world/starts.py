"""Putting an automaton's start on its field."""

import numpy as np
from msgspec.structs import replace

from samebits.arrays import Bytes, Ints
from samebits.errors import InputError
from samebits.exact.streams import Stream
from samebits.formats import rle, rle_kernels
from samebits.rules.family import Rule
from samebits.rules.forms import Rows, Walk
from samebits.tilings.grid import Grid
from samebits.world.scene import Start


def start_of(written: Start | str | None, rule: Rule, grid: Grid) -> Start:
    """The start with what goes without saying: one ant, or a cell for a row rule to grow from."""
    start = written if isinstance(written, Start) else Start()
    if isinstance(rule.form, Walk) and start.ants is None and written != "empty":
        return replace(start, ants=((grid.width // 2, grid.height // 2, 0),))
    if isinstance(rule.form, Rows) and written is None:
        return Start(cells=((grid.width // 2, 0),))
    return start


def place(start: Start, rule: Rule, grid: Grid, cells: Bytes, stream: Stream) -> None:
    """Write the start's non-zero cells over whatever is there."""
    field = cells.reshape(grid.shape)
    _check_state(start.state, rule)
    for entry in start.cells or ():
        x, y, tile = cell_at(entry, grid)
        field[y, tile, x] = start.state
    if start.random is not None:
        width, height = start.size or (grid.width, grid.height)
        left, top = start.at or _centred(grid, width, height)
        _check_fit("the random patch", grid, left, top, left + width, top + height)
        patch = field[top : top + height, :, left : left + width]
        chosen = stream.flips(patch.size, start.random).reshape(patch.shape)
        patch *= 1 - chosen
        patch += chosen * np.uint8(start.state)
    if start.rle is not None:
        _place_pattern(rle.parse(start.rle), start.at, rule, grid, cells)


def first_memory(start: Start, rule: Rule, grid: Grid) -> Ints:
    """The automaton's own state: its ants, or its cursor, or nothing."""
    if not isinstance(rule.form, Walk):
        if start.ants is not None:
            raise InputError(f"ants need a rule such as 'Ant RL', not {rule.notation}")
        return np.zeros(int(isinstance(rule.form, Rows)), np.int64)
    ants = []
    for entry in start.ants or ():
        x, y, tile = cell_at(entry, grid, heading=True)
        sides = len(grid.unit.tiles[tile])
        if not 0 <= entry[-1] < sides:
            raise InputError(f"{list(entry)}: a heading on this tile is from 0 to {sides - 1}")
        ants.append((x, y, tile, entry[-1], 0))
    return np.array(ants, np.int64).reshape(-1, 5)


def cell_at(entry: tuple[int, ...], grid: Grid, heading: bool = False) -> tuple[int, int, int]:
    """The x, y and tile of a cell as a scene gives it. An ant's has a heading too."""
    where, more = (entry[:-1], ", heading") if heading else (entry, "")
    if len(where) not in (2, 3):
        raise InputError(f"{list(entry)[:9]} should be [x, y{more}] or [x, y, tile{more}]")
    x, y, tile = (*where, 0)[:3]
    if not (0 <= x < grid.width and 0 <= y < grid.height and 0 <= tile < grid.shape[1]):
        raise InputError(
            f"{list(entry)} is off the grid: x is from 0 to {grid.width - 1}, "
            f"y from 0 to {grid.height - 1}, and the tile from 0 to {grid.shape[1] - 1}"
        )
    return x, y, tile


def _place_pattern(
    pattern: rle.Pattern, at: tuple[int, int] | None, rule: Rule, grid: Grid, cells: Bytes
) -> None:
    if grid.family != "square":
        raise InputError(f"an RLE pattern needs the square tiling, not {grid.family}")
    first_x, first_y, right, bottom, highest = rle_kernels.measure(pattern.runs)
    if not highest:
        return
    _check_state(highest, rule)
    left, top = at or _centred(grid, *(pattern.size or (right, bottom)))
    _check_fit("the pattern", grid, left + first_x, top + first_y, left + right, top + bottom)
    rle_kernels.paint(pattern.runs, cells.reshape(grid.height, grid.width), left, top)


def _centred(grid: Grid, width: int, height: int) -> tuple[int, int]:
    return grid.width // 2 - width // 2, grid.height // 2 - height // 2


def _check_state(state: int, rule: Rule) -> None:
    if state >= rule.states:
        raise InputError(
            f"there is no state {state}: {rule.notation} has states 0 to {rule.states - 1}"
        )


def _check_fit(what: str, grid: Grid, left: int, top: int, right: int, bottom: int) -> None:
    if min(left, top) < 0 or right > grid.width or bottom > grid.height:
        raise InputError(
            f"{what} reaches from [{left}, {top}] to [{right - 1}, {bottom - 1}], "
            f"which does not fit a grid of {grid.width} by {grid.height}"
        )
