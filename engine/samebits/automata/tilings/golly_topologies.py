"""Golly's bounded grids, such as T30+5,20 and K40*,20: their notation, and how their edges join.

The letter is P for a plane with dead edges, T for a torus, K for a Klein bottle, C for a
cross-surface and S for a sphere. The width and the height follow. A "*" marks the pair of edges
that is joined with a twist, and "+5" shifts a pair by five cells as it is joined.
"""

import re
from typing import Any, NamedTuple

from samebits.base.errors import InputError

_SIDE = r"([0-9]{0,18})(\*?)([+-][0-9]{1,18})?"
_GRID = re.compile(rf"([PTKCS]){_SIDE}(?:(,){_SIDE})?")


class GollyTopology(NamedTuple):
    """One of Golly's bounded grids of squares.

    `kind` is its letter. `size` is (width, height) in cells, where 0 means unbounded. In `twists`
    and `shifts`, the first item is for the top and bottom edges and the second for the sides.
    """

    kind: str
    size: tuple[int, int]
    twists: tuple[bool, bool] = (False, False)
    shifts: tuple[int, int] = (0, 0)

    @classmethod
    def parse(cls, text: str) -> GollyTopology:
        """Parse Golly's notation, in any case and with or without the colon, and normalise it."""
        if not (grid := _GRID.fullmatch("".join(text.upper().split()).removeprefix(":"))):
            raise _grid_error(text, "it is not in Golly's notation")
        kind, width = grid[1], int(grid[2] or 0)
        size = width, int(grid[6] or 0) if grid[5] else width
        twists, shifts = (bool(grid[3]), bool(grid[7])), (int(grid[4] or 0), int(grid[8] or 0))
        if not all(size) and (kind in "KCS" or any(shifts)):
            raise _grid_error(text, "only P and T without a shift can have a side of 0")
        if (any(twists) and kind != "K") or all(twists):
            raise _grid_error(text, "only K takes a twist (*), and on one side only")
        twists = (twists[0], not twists[0]) if kind == "K" else (kind == "C", kind == "C")
        if all(shifts) or (any(shifts) and kind not in "TK"):
            raise _grid_error(text, "only T and K take a shift (+ or -), and on one side only")
        if kind == "S" and size[0] != size[1]:
            raise _grid_error(text, "a sphere's width and height must be equal")
        if kind == "K":
            if shifts[1 if twists[0] else 0]:
                raise _grid_error(text, "K's shift must be on its twisted side")
            # Any shift is equivalent to 1 on a side of even length, and to 0 on an odd one.
            shifts = int(shifts[0] != 0 == size[0] % 2), int(shifts[1] != 0 == size[1] % 2)
        return cls(kind, size, twists, (shifts[0] % (size[0] or 1), shifts[1] % (size[1] or 1)))

    def __str__(self) -> str:
        sides = (
            f"{side}{'*' * (twist and self.kind == 'K')}{f'+{shift}' * (shift > 0)}"
            for side, twist, shift in zip(self.size, self.twists, self.shifts, strict=True)
        )
        return f"S{self.size[0]}" if self.kind == "S" else self.kind + ",".join(sides)

    @property
    def is_dead_or_wrap(self) -> bool:
        """Whether an ordinary rectangle with the boundary "dead" or "wrap" is the same grid."""
        return self.kind in "PT" and all(self.size) and not any(self.shifts)

    def joined_cells(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Map coordinates up to one cell outside the grid to the cells that are joined there.

        `x` and `y` are integers or integer arrays. Coordinates inside the grid are unchanged.
        """
        width, height = self.size
        past_x, past_y = (x < 0) * -1 + (x >= width), (y < 0) * -1 + (y >= height)
        if self.kind == "S":
            # The top is joined to the left, and the bottom to the right. A corner sees itself.
            inner_x, inner_y, swap = x - past_x, y - past_y, (past_x != 0) != (past_y != 0)
            return inner_x + swap * (inner_y - inner_x), inner_y + swap * (inner_x - inner_y)
        # Golly 3.3 shifts a Klein bottle this way, although its manual draws the opposite.
        signs = (abs(past_y), abs(past_x)) if self.kind == "K" else (past_y, past_x)
        x, y = x + signs[0] * self.shifts[0], y + signs[1] * self.shifts[1]
        x = x + (past_y != 0) * self.twists[0] * (width - 1 - 2 * x)
        y = y + (past_x != 0) * self.twists[1] * (height - 1 - 2 * y)
        return x % width, y % height


def _grid_error(text: str, cause: str) -> InputError:
    grid = text.strip().removeprefix(":")[:40]
    valid = "P30,20 (dead edges), T30,20, T30+5,20, T0,20, K30*,20, C30,20 and S30"
    return InputError(f"the grid :{grid} cannot be used: {cause}. Valid: {valid}")
