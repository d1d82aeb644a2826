"""How the kernels of local rules lay a grid out in memory.

Each row of each tile of the unit cell is a line of bytes. With two states a line is cut into
eight strips that share its bytes, a bit each: cell x is bit x // span of byte x % span. So a
neighbour is always the same bit of another byte, and the kernel never shifts. With more states a
byte is a cell. Either way, spare "ghost" cells at both ends of a line stand for the boundary.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.vectors import WIDTH, aligned_zeros
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints


class Layout(NamedTuple):
    width: int
    height: int
    tiles: int
    span: int
    """The bytes of a line that hold cells. Vectors may run on into the ghosts after them."""
    pitch: int
    """The bytes from one line to the next."""
    margin: int
    """The spare bytes before the first line of a buffer."""
    reach: int
    """The most rows that lie between neighbours."""
    moore: bool
    """Whether the neighbours are the eight around a square."""
    wraps: bool
    outside: int
    """The byte that fills a row past a boundary that does not wrap."""
    degrees: Ints
    offsets: Ints
    """From a byte to its neighbours: shape (kinds of row, tiles, most neighbours)."""
    kinds: Ints
    """The kind of each row: rows of a leaning lattice find their neighbours in other columns."""
    ghosts: Ints
    """Rows of (to byte, from byte, left rotation, mask to take, mask to fill from outside)."""

    def plane_bytes(self, rows: int) -> int:
        return rows * self.tiles * self.pitch + 2 * self.margin

    def buffer(self, rows: int, planes: int = 1) -> Bytes:
        """Zeroed planes of so many rows, each aligned for vectors: shape (planes, bytes)."""
        return aligned_zeros(planes, self.plane_bytes(rows))


def lay_out(grid: Grid, kind: Neighbourhood, packed: bool, outside: int) -> Layout:
    """The layout of `grid`, with a bit for a cell if `packed` and else a byte.

    `outside` is the state of the cells past a boundary that does not wrap.
    """
    stencil = grid.stencil(kind)
    tiles = len(stencil)
    distinct = sorted({other._replace(item=0) for others in stencil for other in others})
    columns = np.stack(
        [grid.columns_to(other, np.arange(grid.height)) for other in distinct], axis=1
    )
    by_row = columns.view(f"V{columns.strides[0]}").ravel()
    _, examples, kinds = np.unique(by_row, return_index=True, return_inverse=True)
    sideways = int(np.abs(columns).max())
    least = -(-grid.width // 8) if packed else grid.width
    pitch, margin = _whole_vectors(least + 2 * sideways), _whole_vectors(2 * sideways)
    # Long strips of whole half vectors are the quickest to pack, where the same vectors hold them.
    room = min(_whole_vectors(least), pitch - 2 * sideways)
    span = max(room - room % (WIDTH // 2), least) if grid.width > room else room
    offsets = np.zeros((len(examples), tiles, max(map(len, stencil))), np.int64)
    for tile, others in enumerate(stencil):
        for k, other in enumerate(others):
            lines = other.v * tiles + other.item - tile
            along = columns[examples, distinct.index(other._replace(item=0))]
            offsets[:, tile, k] = lines * pitch + along
    return Layout(
        width=grid.width,
        height=grid.height,
        tiles=tiles,
        span=span,
        pitch=pitch,
        margin=margin,
        reach=max(abs(other.v) for other in distinct),
        moore=(grid.family, kind) == ("square", "touch"),
        wraps=grid.wraps,
        outside=0xFF * outside if packed else outside,
        degrees=np.array([len(others) for others in stencil]),
        offsets=offsets,
        kinds=kinds,
        ghosts=_ghosts(grid, span, sideways, packed),
    )


def _whole_vectors(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


def _ghosts(grid: Grid, span: int, sideways: int, packed: bool) -> Ints:
    """The moves that give each line's ghost cells their values."""
    moves: dict[tuple[int, int, int], list[int]] = defaultdict(lambda: [0, 0])
    outside: dict[int, int] = defaultdict(int)
    for strip in range(-(-grid.width // span)):
        bits = 1 << strip if packed else 0xFF
        used = min(span, grid.width - strip * span)
        for byte in (*range(-sideways, 0), *range(used, used + sideways)):
            x = strip * span + byte
            if grid.wraps or 0 <= x < grid.width:
                from_strip, from_byte = divmod(x % grid.width, span)
                moves[byte, from_byte, (strip - from_strip) % 8][0] |= bits
            else:
                outside[byte] |= bits
    for byte, bits in outside.items():
        # Each move costs a pass over the lines, so join one into the same byte if there is any.
        moves[next((move for move in moves if move[0] == byte), (byte, byte, 0))][1] = bits
    return np.array([(*where, *masks) for where, masks in moves.items()], np.int64)
