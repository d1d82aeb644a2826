"""Cells and rectangles as a scene gives them."""

from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.base.errors import InputError


def cell_at(entry: tuple[int, ...], land: Domain) -> int:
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
            return land.nearest_cell(x, y, tile)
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


def centred(grid: Grid, width: int, height: int) -> tuple[int, int]:
    return grid.width // 2 - width // 2, grid.height // 2 - height // 2


def check_fit(what: str, grid: Grid, left: int, top: int, right: int, bottom: int) -> None:
    across = grid.width and (left < 0 or right > grid.width)
    down = grid.height and (top < 0 or bottom > grid.height)
    if (across or down) and grid.boundary != "open":
        raise InputError(
            f"{what} reaches from [{left}, {top}] to [{right - 1}, {bottom - 1}], "
            f"which does not fit a grid of {grid.width or 'any'} by {grid.height or 'any'}"
        )
