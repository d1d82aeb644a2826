"""How a leaf holds a square of unit cells."""

from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bools, Bytes, Cells

LEAST_SIDE = 64
"""Of a tree, in unit cells. It is part of the state hash."""


class Coding(NamedTuple):
    """With `unit` bytes for a cell, a leaf is rows of cells, tile after tile.

    With a `unit` of 0 it is 32 rows of 32 bits, and row 8l + k is word 4k + l.
    """

    side: int
    tiles: int
    unit: int

    @classmethod
    def of(cls, states: int, tiles: int, squares: bool) -> "Coding":
        return (
            cls(32, 1, 0) if states <= 2 and squares else cls(8, tiles, 1 if states <= 256 else 4)
        )

    @property
    def ages(self) -> "Coding":
        return self._replace(unit=1)

    @property
    def size(self) -> int:
        return self.side * self.side * self.tiles * (8 * self.unit or 1) // 8

    @property
    def lowest(self) -> int:
        return (LEAST_SIDE // self.side).bit_length() - 1

    @property
    def kind(self) -> str:
        return "u4" if self.unit == 4 else "u1"

    def spread(self, leaves: Bytes) -> Cells:
        """From (rows, columns, size) to cells of shape (height, tiles, width)."""
        (down, across, _), side = leaves.shape, self.side
        if self.unit:
            lines = leaves.view(f"V{side * self.unit}").reshape(down, across, self.tiles, side)
            cells = np.ascontiguousarray(lines.transpose(0, 3, 2, 1)).view(self.kind)
        else:
            words = leaves.view("u4").reshape(down, across, 8, 4).transpose(0, 3, 2, 1)
            cells = np.unpackbits(np.ascontiguousarray(words).view("u1"), bitorder="little")
        return cells.reshape(down * side, self.tiles, across * side)

    def packed(self, cells: Cells) -> Bytes:
        """The reverse."""
        side = self.side
        down, across = cells.shape[0] // side, cells.shape[2] // side
        if self.unit:
            lines = np.ascontiguousarray(cells, self.kind).view(f"V{side * self.unit}")
            parts = lines.reshape(down, side, self.tiles, across)
        else:
            parts = np.packbits(cells, -1, "little").view("u4").reshape(down, 4, 8, across)
        leaves = np.ascontiguousarray(parts.transpose(0, 3, 2, 1)).view("u1")
        return leaves.reshape(down, across, self.size)

    def apart(self, leaves: Bytes) -> Cells:
        """From (count, size) to cells of shape (count, side, tiles, side)."""
        return self.spread(leaves[:, None]).reshape(-1, self.side, self.tiles, self.side)

    def occupied(self, leaves: Bytes) -> tuple[Bools, Bools]:
        """For leaves of shape (count, size), which of their columns and rows hold anything."""
        if self.unit:
            cells = leaves.view(self.kind).reshape(-1, self.tiles, self.side, self.side)
            return cells.max((1, 2)) > 0, cells.max((1, 3)) > 0
        words = leaves.view("u4")
        columns = np.bitwise_or.reduce(words, 1, keepdims=True).view("u1")
        rows = words.reshape(-1, 8, 4).swapaxes(1, 2).reshape(-1, 32)
        return np.unpackbits(columns, 1, bitorder="little") > 0, rows > 0
