"""How a leaf of a quadtree stores a square of unit cells.

Two states on the square tiling take a *bit leaf*: 32 rows, each a uint32 with x = 0 in its low bit.
Its four bands of eight rows are interleaved, in the order that `block_codegen` needs:

    word   0   1   2   3 |  4   5   6   7 | ... | 28  29  30  31
    row    0   8  16  24 |  1   9  17  25 | ... |  7  15  23  31

Anything else takes a *byte leaf*, of 8 by 8 unit cells. A cell is 1 byte, or 4 past 256 states:

    | tile 0: row 0, row 1, ... row 7 | tile 1: row 0, ... row 7 | ...

Ages are laid out like a byte leaf, with the same side as their cells.
"""

from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bools, Bytes, Cells
from samebits.base.jit import inline

BIT_SIDE, BYTE_SIDE, WIDE_BYTES = 32, 8, 4
_BANDS, _BAND_ROWS = 4, 8
_MIN_TREE_SIDE = 64
"""The side of the smallest tree, in unit cells. The state hash depends on it."""


@inline
def word_of_row(row: int) -> int:
    """Which uint32 of a bit leaf holds a row."""
    return _BANDS * (row % _BAND_ROWS) + row // _BAND_ROWS


@inline
def row_of_word(word: int) -> int:
    """Which row a uint32 of a bit leaf holds."""
    return _BAND_ROWS * (word % _BANDS) + word // _BANDS


class LeafEncoding(NamedTuple):
    """The layout of one tree's leaves."""

    side: int
    """The side of a leaf, in unit cells."""
    tiles: int
    """The cells in a unit cell."""
    cell_bytes: int
    """The bytes in a cell, or 0 for a bit leaf."""

    @classmethod
    def for_states(cls, states: int, tiles: int, squares: bool) -> LeafEncoding:
        """The most compact layout for `states` states. `squares` says that the tiling is square."""
        if states <= 2 and squares:
            return cls(BIT_SIDE, 1, 0)
        return cls(BYTE_SIDE, tiles, 1 if states <= 256 else WIDE_BYTES)

    @property
    def ages(self) -> LeafEncoding:
        """The layout of these cells' ages. Its `size` is thus the count of cells in a leaf."""
        return self._replace(cell_bytes=1)

    @property
    def size(self) -> int:
        """The bytes in a leaf."""
        return self.side * self.side * self.tiles * (8 * self.cell_bytes or 1) // 8

    @property
    def min_level(self) -> int:
        """The level of the smallest tree."""
        return (_MIN_TREE_SIDE // self.side).bit_length() - 1

    @property
    def dtype(self) -> str:
        """The numpy dtype of a decoded cell."""
        return "u4" if self.cell_bytes == WIDE_BYTES else "u1"

    def decode(self, leaves: Bytes) -> Cells:
        """Turn leaves of shape (rows, columns, size) into cells of shape (height, tiles, width)."""
        (down, across, _), side = leaves.shape, self.side
        if self.cell_bytes:
            line_type = f"V{side * self.cell_bytes}"
            lines = leaves.view(line_type).reshape(down, across, self.tiles, side)
            cells = np.ascontiguousarray(lines.transpose(0, 3, 2, 1)).view(self.dtype)
        else:
            words = leaves.view("u4").reshape(down, across, _BAND_ROWS, _BANDS)
            rows = np.ascontiguousarray(words.transpose(0, 3, 2, 1))
            cells = np.unpackbits(rows.view("u1"), bitorder="little")
        return cells.reshape(down * side, self.tiles, across * side)

    def encode(self, cells: Cells) -> Bytes:
        """The inverse of `decode`. The height and the width must be multiples of `side`."""
        side = self.side
        down, across = cells.shape[0] // side, cells.shape[2] // side
        if self.cell_bytes:
            lines = np.ascontiguousarray(cells, self.dtype).view(f"V{side * self.cell_bytes}")
            parts = lines.reshape(down, side, self.tiles, across)
        else:
            words = np.packbits(cells, -1, "little").view("u4")
            parts = words.reshape(down, _BANDS, _BAND_ROWS, across)
        leaves = np.ascontiguousarray(parts.transpose(0, 3, 2, 1)).view("u1")
        return leaves.reshape(down, across, self.size)

    def decode_each(self, leaves: Bytes) -> Cells:
        """Turn leaves of shape (count, size) into cells of shape (count, side, tiles, side)."""
        return self.decode(leaves[:, None]).reshape(-1, self.side, self.tiles, self.side)

    def occupied_lines(self, leaves: Bytes) -> tuple[Bools, Bools]:
        """Which columns and which rows of each leaf hold a non-zero cell, each as (count, side)."""
        if self.cell_bytes:
            cells = leaves.view(self.dtype).reshape(-1, self.tiles, self.side, self.side)
            return cells.max((1, 2)) > 0, cells.max((1, 3)) > 0
        words = leaves.view("u4")
        columns = np.bitwise_or.reduce(words, 1, keepdims=True).view("u1")
        rows = words.reshape(-1, _BAND_ROWS, _BANDS).swapaxes(1, 2).reshape(-1, BIT_SIDE)
        return np.unpackbits(columns, 1, bitorder="little") > 0, rows > 0
