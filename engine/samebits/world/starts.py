"""Putting an automaton's start on its field."""

import numpy as np
from msgspec.structs import replace

from samebits.arrays import Bools, Bytes, Ints
from samebits.errors import InputError
from samebits.exact.streams import Stream
from samebits.formats import rle, rle_kernels
from samebits.rules.family import Rule
from samebits.rules.forms import Rows, Walk
from samebits.tilings.grid import Grid
from samebits.tilings.land import Land
from samebits.tilings.patch import Patch
from samebits.world.scene import Start


def start_of(written: Start | str | None, rule: Rule, land: Land) -> Start:
    """The start with what goes without saying: one ant, or a cell for a row rule to grow from."""
    start, (height, _, width) = written if isinstance(written, Start) else Start(), land.shape
    if isinstance(rule.form, Walk) and start.ants is None and written != "empty":
        return replace(start, ants=((width // 2, height // 2, 0),))
    if isinstance(rule.form, Rows) and written is None:
        return Start(cells=((width // 2, 0),))
    return start


def place(start: Start, rule: Rule, land: Land, cells: Bytes, stream: Stream) -> None:
    """Write the start's non-zero cells over whatever is there."""
    _check_state(start.state, rule)
    for entry in start.cells or ():
        cells[cell_at(entry, land)] = start.state
    if start.random is not None:
        field, where = cells.reshape(land.shape), _random_part(start, land)
        chosen = stream.flips(field[where].size, start.random).reshape(field[where].shape)
        field[where] = field[where] * (1 - chosen) + chosen * np.uint8(start.state)
    if start.rle is not None:
        if land.family != "square":
            raise InputError(f"an RLE pattern needs the square tiling, not {land.family}")
        assert isinstance(land, Grid)
        _place_pattern(rle.parse(start.rle), start.at, rule, land, cells)


def _random_part(start: Start, land: Land) -> tuple[slice | Bools, ...]:
    if isinstance(land, Grid):
        width, height = start.size or (land.width, land.height)
        left, top = start.at or _centred(land, width, height)
        _check_fit("the random patch", land, left, top, left + width, top + height)
        return slice(top, top + height), slice(None), slice(left, left + width)
    if start.size is None:
        if start.at:
            raise InputError("at needs a size")
        return (slice(None),)
    offsets = land.tiles.middles - (start.at or np.array(start.size) / -2)
    inside = ((offsets >= 0) & (offsets < start.size)).all(axis=1)
    if not inside.any():
        raise InputError(f"the random patch holds no tile. The centre of {land.family} is [0, 0]")
    return slice(None), slice(None), np.asarray(inside)


def first_memory(start: Start, rule: Rule, land: Land) -> Ints:
    """The automaton's own state: its ants, or its cursor, or nothing."""
    if not isinstance(rule.form, Walk):
        if start.ants is not None:
            raise InputError(f"ants need a rule such as 'Ant RL', not {rule.notation}")
        return np.zeros(int(isinstance(rule.form, Rows)), np.int64)
    assert isinstance(land, Grid)
    ants = []
    for entry in start.ants or ():
        if len(entry) not in (3, 4):
            raise InputError(
                f"{list(entry)[:9]} should be [x, y, heading] or [x, y, tile, heading]"
            )
        y, tile, x = np.unravel_index(cell_at(entry[:-1], land), land.shape)
        sides = len(land.unit.corners[tile])
        if not 0 <= entry[-1] < sides:
            raise InputError(f"{list(entry)}: a heading on this tile is from 0 to {sides - 1}")
        ants.append((x, y, tile, entry[-1], 0))
    return np.array(ants, np.int64).reshape(-1, 5)


def cell_at(entry: tuple[int, ...], land: Land) -> int:
    """The index of a cell as a scene gives it."""
    if len(entry) == 1 and 0 <= entry[0] < land.count:
        return entry[0]
    if len(entry) not in (2, 3):
        raise InputError(
            f"{list(entry)[:9]} should be [x, y], [x, y, tile], or [index] below {land.count}"
        )
    x, y, tile = (*entry, 0)[:3]
    if isinstance(land, Patch):
        left, top, right, bottom = land.bounds
        if left <= x <= right and top <= y <= bottom and 0 <= tile < land.count:
            return land.nearest(x, y, tile)
        ranges = (
            f"x is from {left:.1f} to {right:.1f}, y from {top:.1f} to {bottom:.1f}, "
            f"and the third number from 0 to {land.count - 1}"
        )
    elif 0 <= x < land.width and 0 <= y < land.height and 0 <= tile < land.shape[1]:
        return (y * land.shape[1] + tile) * land.width + x
    else:
        ranges = (
            f"x is from 0 to {land.width - 1}, y from 0 to {land.height - 1}, "
            f"and the tile from 0 to {land.shape[1] - 1}"
        )
    raise InputError(f"{list(entry)} is off the grid: {ranges}")


def _place_pattern(
    pattern: rle.Pattern, at: tuple[int, int] | None, rule: Rule, grid: Grid, cells: Bytes
) -> None:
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
