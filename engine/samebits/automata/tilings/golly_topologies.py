"""Golly's bounded grids, such as T30+5,20 and K40*,20: their notation, and how their edges join."""

import re
from typing import Any, NamedTuple

from samebits.base.errors import InputError

_SIDE = r"([0-9]{0,18})(\*?)([+-][0-9]{1,18})?"
_GRID = re.compile(rf"([PTKCS]){_SIDE}(?:(,){_SIDE})?")


class Joins(NamedTuple):
    """A side of 0 has no end. The first of each pair is that of the top and bottom edges."""

    kind: str
    size: tuple[int, int]
    twists: tuple[bool, bool] = (False, False)
    shifts: tuple[int, int] = (0, 0)

    @classmethod
    def read(cls, text: str) -> "Joins":
        if not (grid := _GRID.fullmatch("".join(text.upper().split()).removeprefix(":"))):
            raise _refusal(text, "it is not in Golly's notation")
        kind, width = grid[1], int(grid[2] or 0)
        size = width, int(grid[6] or 0) if grid[5] else width
        twists, shifts = (bool(grid[3]), bool(grid[7])), (int(grid[4] or 0), int(grid[8] or 0))
        if not all(size) and (kind in "KCS" or any(shifts)):
            raise _refusal(text, "only P and T without a shift can have a side of 0")
        if (any(twists) and kind != "K") or all(twists):
            raise _refusal(text, "only K has a twist, and only one")
        twists = (twists[0], not twists[0]) if kind == "K" else (kind == "C", kind == "C")
        if all(shifts) or (any(shifts) and kind not in "TK"):
            raise _refusal(text, "only T and K have a shift, and only one")
        if kind == "S" and size[0] != size[1]:
            raise _refusal(text, "a sphere is square")
        if kind == "K" and any(s and not twist for s, twist in zip(shifts, twists, strict=True)):
            raise _refusal(text, "K's shift goes on its twisted side")
        if kind == "K":  # every shift is as good as 1, and an odd side takes none
            shifts = int(shifts[0] != 0 == size[0] % 2), int(shifts[1] != 0 == size[1] % 2)
        return cls(kind, size, twists, (shifts[0] % (size[0] or 1), shifts[1] % (size[1] or 1)))

    def __str__(self) -> str:
        sides = (
            f"{side}{'*' * (twist and self.kind == 'K')}{f'+{shift}' * (shift > 0)}"
            for side, twist, shift in zip(self.size, self.twists, self.shifts, strict=True)
        )
        return f"S{self.size[0]}" if self.kind == "S" else self.kind + ",".join(sides)

    @property
    def is_plain(self) -> bool:
        """Whether it is a rectangle with dead edges, or a torus with no shift."""
        return self.kind in "PT" and all(self.size) and not any(self.shifts)

    def source(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The cells that stand for those at most one step outside the grid. It takes arrays."""
        width, height = self.size
        across, down = (x < 0) * -1 + (x >= width), (y < 0) * -1 + (y >= height)
        if self.kind == "S":
            # Top to left, and bottom to right. A corner sees itself.
            near_x, near_y, side = x - across, y - down, (across != 0) != (down != 0)
            return near_x + side * (near_y - near_x), near_y + side * (near_x - near_y)
        # Golly 3.3 shifts a Klein bottle this way, and its manual draws the other.
        sideways = (abs(down), abs(across)) if self.kind == "K" else (down, across)
        x, y = x + sideways[0] * self.shifts[0], y + sideways[1] * self.shifts[1]
        x = x + (down != 0) * self.twists[0] * (width - 1 - 2 * x)
        y = y + (across != 0) * self.twists[1] * (height - 1 - 2 * y)
        return x % width, y % height


def _refusal(text: str, cause: str) -> InputError:
    return InputError(
        f"the grid :{text.strip().removeprefix(':')[:40]} cannot be used: {cause}. "
        "Valid: P30,20 (dead edges), T30,20, T30+5,20, T0,20, K30*,20, C30,20 and S30"
    )
